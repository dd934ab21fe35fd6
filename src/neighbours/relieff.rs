//! ReliefF (Kononenko, 1994) and RReliefF (Robnik-Šikonja & Kononenko, 1997).

use super::search::search;
use super::shortlist::{Candidate, rows_of, settle};
use super::{Points, Sums};
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::{Pair, RoundedManhattan};

/// Each scored row's `k` nearest hits count against a column, and its nearest misses for it.
pub fn relieff(
    ctx: &Context,
    points: &Points,
    (class_of, classes): (&[u32], usize),
    k: usize,
) -> Result<Sums> {
    let mut sizes = vec![0; classes];
    class_of.iter().for_each(|&class| sizes[class as usize] += 1);
    let mut pairs = nearest(ctx, points, (class_of, classes), k)?;
    for Pair { row, other, weight } in &mut pairs {
        let [own, other] = [*row, *other].map(|row| class_of[row as usize] as usize);
        let others = (class_of.len() - sizes[own]) as f64;
        *weight *= if other == own { -1.0 } else { sizes[other] as f64 / others };
    }
    sum(ctx, points, pairs)
}

/// A neighbour is a miss as far as its `target`, which lies between 0 and 1, differs.
pub fn rrelieff(ctx: &Context, points: &Points, target: &[f64], k: usize) -> Result<Sums> {
    let mut pairs = nearest(ctx, points, (&vec![0; target.len()], 1), k)?;
    let step = |pair: &Pair| (target[pair.row as usize] - target[pair.other as usize]).abs();
    let misses: f64 = pairs.iter().map(|pair| pair.weight * step(pair)).sum();
    let hits: f64 = pairs.iter().map(|pair| pair.weight * (1.0 - step(pair))).sum();
    let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
    for pair in &mut pairs {
        pair.weight *= share(step(pair), misses) - share(1.0 - step(pair), hits);
    }
    sum(ctx, points, pairs)
}

/// Each scored row's nearest of each class, weighted so as to average over both.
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
            let (row, weight) = (row as u32, ((count * points.scored.len()) as f64).recip());
            pairs.extend(rows_of(&list[..count]).iter().map(|&other| Pair { row, other, weight }));
        }
        pairs
    };
    Ok(search::<RoundedManhattan, _>(ctx, points, classes, k, rule)?.concat())
}

fn sum(ctx: &Context, points: &Points, pairs: Vec<Pair>) -> Result<Sums> {
    let mut sums = Sums::new(points)?;
    sums.add(ctx, points, &[pairs])?;
    Ok(sums)
}
