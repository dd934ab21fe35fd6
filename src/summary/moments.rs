//! Counts and centred moments for each group and column, from one pass.

use crate::buffer::{Aligned, zeroed};
use crate::error::Result;
use crate::exec::{Context, regroup};
use crate::matrix::simd::{Real, vectorized};
use crate::matrix::{Fold, Grouping, Matrix};

/// The sizes between which a column's largest value must lie, so that its squares add up.
pub const SMALLEST: f64 = 1e-140;
pub const LARGEST: f64 = 1e140;

pub struct Summary {
    /// Groups x columns x 4, or 5 where X has NaN. The first four are the weight of the observed rows,
    /// their mean less `origin`, their sum of squared deviations, and the weight of non-zeros.
    pub cells: Aligned<f64>,
    /// Keeps the digits of differences between means that lie far from zero.
    pub origin: Vec<f64>,
    pub constant: Vec<bool>,
    /// False if some column holds an infinity, or values too large or all too small to square.
    pub in_range: bool,
}

/// The moments of the non-zero values about the first of them: `[first, weight, sum, squares]`.
/// Equal values thus give a variance of exactly zero, and a large offset does not cancel.
struct Moments;

impl Fold<4> for Moments {
    #[inline(always)]
    fn add<T: Real>(&self, [first, count, sum, squares]: [T; 4], value: T, weight: T) -> [T; 4] {
        let first = first.if_zero(value, first);
        let weight = value.if_zero(value, weight);
        let deviation = value - first;
        let weighted = weight * deviation;
        [first, count + weight, sum + weighted, squares + weighted * deviation]
    }

    fn merge(&self, a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
        let first = a[0].if_zero(b[0], a[0]);
        let step = b[0] - first;
        let moved = b[2] + b[1] * step;
        [first, a[1] + b[1], a[2] + moved, a[3] + b[3] + step * (b[2] + moved)]
    }
}

/// [`Moments`] of the observed values, with the weight of the missing ones in a fifth slot.
struct ObservedMoments;

impl Fold<5> for ObservedMoments {
    #[inline(always)]
    fn add<T: Real>(&self, [a, b, c, d, missing]: [T; 5], value: T, weight: T) -> [T; 5] {
        let zero = value.constant(0.0);
        let [a, b, c, d] = Moments.add([a, b, c, d], value.if_nan(zero, value), weight);
        [a, b, c, d, missing + value.if_nan(weight, zero)]
    }

    fn merge(&self, [x @ .., x_missing]: [f64; 5], [y @ .., y_missing]: [f64; 5]) -> [f64; 5] {
        let [a, b, c, d] = Moments.merge(x, y);
        [a, b, c, d, x_missing + y_missing]
    }
}

pub fn summarize(ctx: &Context, matrix: &Matrix, grouping: Grouping) -> Result<Summary> {
    // Four slots fill half a cache line, so the fifth is paid for only where NaN turns up.
    if !matrix.starts_with_gaps() {
        let summary = summarize_with(ctx, matrix, grouping, &Moments)?;
        if summary.in_range {
            return Ok(summary);
        }
    }
    summarize_with(ctx, matrix, grouping, &ObservedMoments)
}

fn summarize_with<const N: usize>(
    ctx: &Context,
    matrix: &Matrix,
    grouping: Grouping,
    fold: &impl Fold<N>,
) -> Result<Summary> {
    const WIDTH: usize = 2048;
    let mut cells = matrix.fold(ctx, grouping, fold)?;
    let (mut origin, mut constant) = (zeroed(&[matrix.columns])?, zeroed(&[matrix.columns])?);
    let totals = grouping.totals();
    let groups = cells.as_chunks_mut::<N>().0.chunks_mut(matrix.columns);
    let tasks = regroup(groups.map(|cells| cells.chunks_mut(WIDTH)));
    let tasks = tasks.into_iter().zip(origin.chunks_mut(WIDTH).zip(constant.chunks_mut(WIDTH)));
    let in_range =
        ctx.map(2 * totals.len() * matrix.columns, tasks, |(cells, (origin, constant))| {
            Ok(vectorized!(finish(cells, &totals, origin, constant)))
        })?;
    Ok(Summary { cells, origin, constant, in_range: in_range.into_iter().all(|part| part) })
}

/// Brings the zeros into some columns' cells, in place. Returns whether all are in range.
#[inline(always)]
fn finish<const N: usize>(
    groups: Vec<&mut [[f64; N]]>,
    totals: &[f64],
    origin: &mut [f64],
    constant: &mut [bool],
) -> bool {
    // The weights of the observed rows and of their zeros, less the rounding of the sums.
    let weights = |cell: &[f64; N], total: f64| {
        let zeros = total - cell[1] - cell.get(4).unwrap_or(&0.0);
        let zeros = if zeros > 1e-11 * total { zeros } else { 0.0 };
        (cell[1] + zeros, zeros)
    };
    for (origin, cell) in origin.iter_mut().zip(&*groups[0]) {
        *origin = if weights(cell, totals[0]).1 == 0.0 { cell[0] } else { 0.0 };
    }
    // The least and greatest mean of each column, pushed apart by any spread within a group.
    let (mut least, mut most) = (vec![f64::MAX; origin.len()], vec![f64::MIN; origin.len()]);
    // Tells whether a column has a non-zero, and whether it has one of at least `SMALLEST`.
    let (mut sizes, mut finite) = (vec![0.0; origin.len()], true);
    for (cells, &total) in groups.into_iter().zip(totals) {
        for ((((cell, origin), least), most), size) in
            cells.iter_mut().zip(&*origin).zip(&mut least).zip(&mut most).zip(&mut sizes)
        {
            let [first, nonzeros, sum, squares] = [cell[0], cell[1], cell[2], cell[3]];
            let (count, zeros) = weights(cell, total);
            let offset = sum / nonzeros.max(f64::MIN_POSITIVE);
            let share = nonzeros / count.max(f64::MIN_POSITIVE);
            let mean = (first - origin + offset) * share - origin * (1.0 - share);
            let spread = squares - sum * offset;
            let level = first + offset;
            let spread = spread.max(0.0) + level * level * share * zeros;
            finite &= (squares < 1e300) & (level * level * count < 1e300);
            *size += first.abs() + squares * LARGEST;
            let observed = count > 0.0;
            *least = if observed & (mean < *least) { mean } else { *least };
            *most = if observed & (mean > *most) { mean } else { *most };
            *most = if spread > 0.0 { f64::MAX } else { *most };
            cell[..4].copy_from_slice(&[
                count,
                if observed { mean } else { 0.0 },
                spread,
                nonzeros,
            ]);
        }
    }
    for ((constant, least), most) in constant.iter_mut().zip(least).zip(most) {
        *constant = most <= least;
    }
    sizes.into_iter().fold(finite, |all, size| all & ((size == 0.0) | (size >= SMALLEST)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Sample;

    #[test]
    fn every_layout_gives_the_bits_of_one_right_answer() {
        for (rows, columns) in [(61, 43), (30, 4500), (17_000, 11)] {
            let sample = Sample::new(rows, columns, 3);
            let weights: Vec<f64> = (0..rows).map(|row| (row % 4) as f64 * 0.3).collect();
            let grouping = Grouping { class_of: &sample.class_of, classes: 3, weights: &weights };
            let expected = summarize(&Context::new(1), &sample.layouts()[0], grouping).unwrap();
            for matrix in sample.layouts() {
                assert_eq!(
                    *summarize(&Context::new(3), &matrix, grouping).unwrap().cells,
                    *expected.cells
                );
            }
            for (at, cell) in expected.cells.chunks(4).enumerate() {
                let (class, column) = ((at / columns) as u32, at % columns);
                let total = |term: &dyn Fn(f64) -> f64| -> f64 {
                    let members = (0..rows).filter(|&row| sample.class_of[row] == class);
                    members.map(|row| weights[row] * term(sample.at(row, column))).sum()
                };
                let mean = total(&|x| x) / total(&|_| 1.0);
                let slow = [
                    total(&|_| 1.0),
                    mean - expected.origin[column],
                    total(&|x| (x - mean).powi(2)),
                    total(&|x| f64::from(x != 0.0)),
                ];
                assert!(
                    cell.iter().zip(slow).all(|(a, b)| (a - b).abs() < 1e-10 * (1.0 + b.abs()))
                );
            }
        }
    }
}
