//! ReliefF (Kononenko, 1994) and RReliefF (Robnik-Šikonja & Kononenko, 1997).

use super::points::one_for_each_row;
use super::search::search;
use super::shortlist::{Candidate, rows_of, settle};
use super::{Points, Sums};
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::{ExactManhattan, Pair, RoundedManhattan};

/// Rows times classes. Each takes about a kilobyte.
const LISTS_AT_ONCE: usize = 1 << 18;

/// Each scored row's `k` nearest hits count against a column, and its nearest misses for it.
///
/// A row counts by its entry in `shares`, and the misses of a class by its entry in `priors`.
pub fn relieff(
    ctx: &Context,
    points: &Points,
    (class_of, classes): (&[u32], usize),
    k: usize,
    shares: &[f64],
    priors: &[f64],
) -> Result<Sums> {
    let mut sums = Sums::new(points)?;
    for scored in points.scored.chunks((LISTS_AT_ONCE / classes).max(1)) {
        let mut pairs = nearest(ctx, &Points { scored, ..*points }, (class_of, classes), k)?;
        sums.neighbours.extend(one_for_each_row(&pairs));
        for Pair { row, other, weight } in &mut pairs {
            let [own, other] = [*row, *other].map(|row| class_of[row as usize] as usize);
            *weight *= if other == own { -1.0 } else { priors[other] / (1.0 - priors[own]) };
            *weight *= shares[*row as usize];
        }
        sums.add(ctx, points, &[pairs])?;
    }
    Ok(sums)
}

/// A neighbour is a miss as far as its `target`, which lies between 0 and 1, differs.
pub fn rrelieff(ctx: &Context, points: &Points, target: &[f64], k: usize) -> Result<Sums> {
    let mut pairs = nearest(ctx, points, (&vec![0; target.len()], 1), k)?;
    let step = |pair: &Pair| (target[pair.row as usize] - target[pair.other as usize]).abs();
    let misses: f64 = pairs.iter().map(|pair| pair.weight * step(pair)).sum();
    let hits: f64 = pairs.iter().map(|pair| pair.weight * (1.0 - step(pair))).sum();
    let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
    let mut sums = Sums::new(points)?;
    sums.neighbours.extend(one_for_each_row(&pairs));
    for pair in &mut pairs {
        pair.weight *= share(step(pair), misses) - share(1.0 - step(pair), hits);
    }
    sums.add(ctx, points, &[pairs])?;
    Ok(sums)
}

/// Each scored row's nearest of each class, weighted so as to give their mean.
fn nearest(
    ctx: &Context,
    points: &Points,
    classes: (&[u32], usize),
    k: usize,
) -> Result<Vec<Pair>> {
    let rule = |row: usize, lists: &mut [&mut [Candidate]], exact: &mut dyn FnMut(u32) -> f64| {
        let mut pairs = Vec::new();
        for list in lists {
            let count = settle(list, k, &mut *exact);
            let (row, weight) = (row as u32, (count as f64).recip());
            pairs.extend(rows_of(&list[..count]).iter().map(|&other| Pair { row, other, weight }));
        }
        pairs
    };
    let pairs = if rounding_blurs(points) {
        search::<ExactManhattan, _>(ctx, points, classes, k, rule)
    } else {
        search::<RoundedManhattan, _>(ctx, points, classes, k, rule)
    };
    Ok(pairs?.concat())
}

/// Outliers can squeeze the other rows into a few steps of the range, where bounds decide nothing.
fn rounding_blurs(points: &Points) -> bool {
    const LEAST_STEPS_PER_VALUE: f64 = 100.0;
    let (rows, mut scratch) = (points.matrix.rows, Vec::new());
    let mut distances: [f64; 9] = std::array::from_fn(|at| {
        let (a, b) = (rows * at / 18, rows * (at + 9) / 18);
        points.distance::<ExactManhattan>(a as u32, b as u32, &mut scratch)
    });
    distances.sort_by(f64::total_cmp);
    distances[4] > 0.0
        && distances[4] < LEAST_STEPS_PER_VALUE * (points.matrix.stored() / rows) as f64
}
