//! The check of a sparse matrix's indices, which scipy leaves to its callers.

use super::lane::with_indices;
use super::simd::vectorized;
use super::{Indices, Major, Matrix, Pattern};
use crate::error::{Error, Result};
use crate::exec::Context;

impl Matrix<'_> {
    /// Whether each lane's indices ascend without repeats. Corrupt indices are an error.
    pub fn is_canonical(&self, ctx: &Context) -> Result<bool> {
        let Some(Pattern { indices, starts }) = self.pattern else { return Ok(true) };
        let (lanes, len) = self.lane_shape();
        let (lane_name, index_name) = match self.major {
            Major::Rows => ("row", "column"),
            Major::Columns => ("column", "row"),
        };
        let corrupt = |problem| Error::Invalid(format!("X is a corrupt sparse matrix: {problem}"));
        if starts.at(0) != 0 {
            return Err(corrupt("indptr does not start at 0".into()));
        }

        let cost = self.stored() / 8 + lanes;
        let parts = crate::exec::blocks(0..lanes, lanes.div_ceil(4 * ctx.threads_for(cost)));
        let canonical = ctx.map(cost, parts, |part| {
            // A negative number wraps to a huge one, so one comparison covers both ends.
            let sound = |&lane: &usize| {
                starts.at(lane) <= starts.at(lane + 1) && starts.at(lane + 1) <= self.stored()
            };
            if let Some(lane) = part.clone().find(|lane| !sound(lane)) {
                return Err(corrupt(format!("indptr falls or passes the data at {lane_name} {lane}")));
            }
            let stored = starts.at(part.start)..starts.at(part.end);
            with_indices!(indices, all => {
                let indices = &all[stored.clone()];
                let (largest, falls) = largest_and_falls(indices, |index| index as usize);
                if largest >= len && !indices.is_empty() {
                    let at = stored.start + indices.iter().position(|&i| i as usize >= len).unwrap();
                    let lane = starts.first_at_least(part.clone(), at + 1) - 1;
                    return Err(corrupt(format!(
                        "{lane_name} {lane} has {index_name} index {}, outside 0..{len}",
                        all[at]
                    )));
                }
                // The indices may fall only where a new lane begins.
                let falls_at_start = |&lane: &usize| {
                    let at = starts.at(lane);
                    at > stored.start && at < starts.at(lane + 1) && all[at] <= all[at - 1]
                };
                Ok(falls == part.filter(falls_at_start).count())
            })
        })?;
        Ok(canonical.into_iter().all(|part| part) && starts.at(lanes) == self.stored())
    }
}

/// The largest index after `widen`, and how many indices fail to exceed the one before.
fn largest_and_falls<I: Copy + Ord>(indices: &[I], widen: impl Fn(I) -> usize) -> (usize, usize) {
    let Some(&first) = indices.first() else { return (0, 0) };
    let (mut least, mut most, mut falls) = (first, first, 0);
    // Counting in 32 bits keeps the vectors full.
    for (before, block) in indices.chunks(1 << 20).zip(indices[1..].chunks(1 << 20)) {
        let (low, high, count) = vectorized!(before.iter().zip(block).fold(
            (least, most, 0u32),
            |(low, high, count), (&a, &b)| {
                (low.min(b), high.max(b), count.wrapping_add(u32::from(b <= a)))
            }
        ));
        (least, most, falls) = (low, high, falls + count as usize);
    }
    (widen(least).max(widen(most)), falls)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Values;

    fn check(indices: &[i32], starts: &[i64]) -> Result<bool> {
        let pattern = Pattern { indices: Indices::I32(indices), starts: Indices::I64(starts) };
        let values = vec![1; indices.len()];
        Matrix::new((3, 4), Major::Rows, Values::U8(&values), Some(pattern))?
            .is_canonical(&Context::new(1))
    }

    #[test]
    fn order_is_judged_within_each_lane() {
        assert_eq!(check(&[1, 3, 0, 2], &[0, 2, 2, 4]), Ok(true));
        assert_eq!(check(&[], &[0, 0, 0, 0]), Ok(true));
        assert_eq!(check(&[3, 1, 0, 2], &[0, 2, 2, 4]), Ok(false));
        assert_eq!(check(&[1, 1, 2, 3], &[0, 2, 2, 4]), Ok(false));
    }

    #[test]
    fn corrupt_indices_are_named() {
        let message = |indices, starts| check(indices, starts).unwrap_err().to_string();
        assert!(message(&[1, 3, 0, 4], &[0, 2, 2, 4]).contains("row 2 has column index 4"));
        assert!(message(&[-1, 3, 0, 2], &[0, 2, 2, 4]).contains("row 0 has column index -1"));
        assert!(message(&[1, 3, 0, 2], &[0, 3, 2, 4]).contains("at row 1"));
        assert!(message(&[1, 3, 0, 2], &[0, -2, 2, 4]).contains("at row 0"));
        assert!(message(&[1, 3, 0, 2], &[0, 2, 4]).contains("lengths"));
    }
}
