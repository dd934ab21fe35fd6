//! Each column's range, and how often it falls in an interval.

use crate::buffer::Aligned;
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::simd::Real;
use crate::matrix::{Fold, Grouping, Matrix};

/// `[count, sum, least, greatest]` of the non-zero values.
struct Extent;

impl Fold<4> for Extent {
    #[inline(always)]
    fn add<T: Real>(&self, [count, sum, least, most]: [T; 4], value: T, weight: T) -> [T; 4] {
        // Zero stands for "none yet" in the cell, and a zero value or NaN takes no part.
        let seen = value.if_nan(value.constant(0.0), value);
        let (low, high) = (seen.if_zero(least, seen), seen.if_zero(most, seen));
        [
            count + value.if_zero(value, weight),
            sum + value * weight,
            least.if_zero(low, low.if_below(least, low, least)),
            most.if_zero(high, most.if_below(high, high, most)),
        ]
    }

    fn merge(&self, first: [f64; 4], [count, sum, least, most]: [f64; 4]) -> [f64; 4] {
        let widened = self.add(self.add(first, least, 0.0), most, 0.0);
        [first[0] + count, first[1] + sum, widened[2], widened[3]]
    }
}

/// Columns x `[non-zeros, mean, least, greatest]`. NaN or an infinity leaves no finite mean.
pub fn extent(ctx: &Context, matrix: &Matrix) -> Result<Aligned<f64>> {
    let (class_of, weights) = (vec![0; matrix.rows], vec![1.0; matrix.rows]);
    let all_rows = Grouping { class_of: &class_of, classes: 1, weights: &weights };
    let mut cells = matrix.fold(ctx, all_rows, &Extent)?;
    for [count, sum, least, most] in cells.as_chunks_mut().0 {
        *sum /= matrix.rows as f64;
        if *count < matrix.rows as f64 {
            (*least, *most) = (least.min(0.0), most.max(0.0));
        }
    }
    Ok(cells)
}

struct Between(f64, f64);

impl Fold<1> for Between {
    #[inline(always)]
    fn add<T: Real>(&self, [count]: [T; 1], value: T, weight: T) -> [T; 1] {
        let zero = value.constant(0.0);
        let weight = value.if_below(value.constant(self.1), value.if_zero(zero, weight), zero);
        [count + value.constant(self.0).if_below(value, weight, zero)]
    }
}

/// Groups x columns: the weight of the non-zero values strictly between `low` and `high`.
pub fn count_between(
    ctx: &Context,
    matrix: &Matrix,
    grouping: Grouping,
    (low, high): (f64, f64),
) -> Result<Aligned<f64>> {
    matrix.fold(ctx, grouping, &Between(low, high))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Sample;

    #[test]
    fn ranges_and_counts_match_plain_loops() {
        for (rows, columns) in [(9, 43), (17_000, 11)] {
            let (sample, ctx) = (Sample::new(rows, columns, 1), Context::new(2));
            let weights = vec![1.0; rows];
            let grouping = Grouping { class_of: &sample.class_of, classes: 1, weights: &weights };
            for matrix in sample.layouts() {
                let extents = extent(&ctx, &matrix).unwrap();
                let counts = count_between(&ctx, &matrix, grouping, (-0.5, 1.0)).unwrap();
                for column in 0..columns {
                    let values = || (0..rows).map(|row| sample.at(row, column));
                    assert_eq!(Some(extents[4 * column + 2]), values().reduce(f64::min));
                    assert_eq!(Some(extents[4 * column + 3]), values().reduce(f64::max));
                    let inside = values().filter(|&x| x != 0.0 && -0.5 < x && x < 1.0);
                    assert_eq!(counts[column], inside.count() as f64);
                }
            }
        }
    }
}
