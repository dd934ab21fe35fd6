//! Each scored row's nearest rows in each class.
//!
//! Distances come in tiles from rounded rows, each pair once, with a rigorous error bound.
//! Exact distances are computed only where the bounds cannot decide.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::Points;
use super::shortlist::{Candidate, Shortlist};
use crate::buffer::zeroed;
use crate::error::Result;
use crate::exec::{Context, blocks};
use crate::matrix::simd::{for_each_nonpositive, vectorized};
use crate::matrix::{Gram, Norm, Precision};

/// The state of a search. Positions number the scored rows by class, and then the others.
struct Search<'a, P> {
    points: &'a Points<'a>,
    k: usize,
    classes: usize,
    rows: &'a [u32],
    class_at: Vec<usize>,
    /// Where the run of each position ends. Within a run, rows are of one class and ascend.
    run_ends: Vec<usize>,
    own_products: Vec<f64>,
    errors: Vec<f64>,
    /// Scored positions x classes.
    shortlists: Vec<Mutex<Shortlist<'a>>>,
    /// Classes x positions: each shortlist's reach, readable without its lock.
    reaches: Vec<AtomicU64>,
    /// Likewise, the last row that each shortlist may take. This spares ties among duplicates.
    last_rows: Vec<AtomicU32>,
    precision: PhantomData<P>,
}

#[derive(Default)]
struct Scratch {
    /// The reaches of a tile's positions towards the class of the row being scanned.
    reaches: Vec<f64>,
    slack: Vec<f64>,
    values: Vec<f64>,
}

/// Runs `rule` on each scored row and its shortlists, one a class, which hold the `k` nearest
/// other rows of that class and perhaps some more. The results come in the order of the rows.
pub fn search<P: Precision, R: Send>(
    ctx: &Context,
    points: &Points,
    (class_of, classes): (&[u32], usize),
    k: usize,
    rule: impl Fn(usize, &mut [&mut [Candidate]], &mut dyn FnMut(u32) -> f64) -> R + Sync,
) -> Result<Vec<R>> {
    let (matrix, n, scored) = (&points.matrix, points.matrix.rows, points.scored.len());
    let mut runs: Vec<_> = class_of.iter().map(|&class| (true, class)).collect();
    points.scored.iter().for_each(|&row| runs[row as usize].0 = false);
    let mut rows: Vec<u32> = (0..n as u32).collect();
    rows.sort_by_key(|&row| runs[row as usize]);
    let mut run_ends = Vec::with_capacity(n);
    for run in rows.chunk_by(|&a, &b| runs[a as usize] == runs[b as usize]) {
        let end = run_ends.len() + run.len();
        run_ends.resize(end, end);
    }
    let mut slots = zeroed(&[scored, classes, Shortlist::capacity(k)])?;
    let gram = Gram::<P>::new(ctx, matrix, &rows, points.space)?;
    // This covers the f64 rounding of norms and products. Whole numbers have none.
    let noise = match (P::NORM, P::VALUES_PER_WORD) {
        (Norm::Euclidean, _) => 1e-6,
        (Norm::Manhattan, 1) => 1e-12,
        (Norm::Manhattan, _) => 0.0,
    };
    let mut search = Search::<P> {
        points,
        k,
        classes,
        rows: &rows,
        class_at: rows.iter().map(|&row| class_of[row as usize] as usize).collect(),
        run_ends,
        own_products: points.own_products(&gram, &rows),
        errors: (gram.measures.iter())
            .map(|row| row.error + noise * P::NORM.length(row.own_product))
            .collect(),
        shortlists: slots
            .chunks_mut(Shortlist::capacity(k))
            .map(Shortlist::new)
            .map(Mutex::new)
            .collect(),
        reaches: (0..scored * classes).map(|_| AtomicU64::new(f64::INFINITY.to_bits())).collect(),
        last_rows: (0..scored * classes).map(|_| AtomicU32::new(u32::MAX)).collect(),
        precision: PhantomData,
    };
    search.scan_all(ctx, &gram)?;
    drop(gram);

    let cost = matrix.stored() + 50 * scored * classes;
    let tasks = rows.chunks(64).zip(search.shortlists.chunks_mut(64 * classes));
    let results = ctx.map_with(cost, tasks, Vec::new, |values, (rows, shortlists)| {
        let results = rows.iter().zip(shortlists.chunks_mut(classes)).map(|(&row, shortlists)| {
            let mut lists: Vec<_> =
                shortlists.iter_mut().map(|list| list.get_mut().unwrap().candidates()).collect();
            let mut distance = |other| points.distance::<P>(row, other, values);
            (row, rule(row as usize, &mut lists, &mut distance))
        });
        Ok(results.collect::<Vec<_>>())
    })?;
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_by_key(|(row, _)| *row);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

impl<P: Precision> Search<'_, P> {
    fn scan_all(&self, ctx: &Context, gram: &Gram<P>) -> Result<()> {
        let (n, scored) = (self.rows.len(), self.points.scored.len());
        let cost = scored / 2 * (gram.cost_per_row() + 500);
        let (height, width) = gram.tile_shape();
        let height = height.min(scored.div_ceil(4 * ctx.threads_for(cost)));
        ctx.begin("finding neighbours", scored * n - scored * (scored + 1) / 2);
        ctx.map_with(
            cost,
            blocks(0..scored, height),
            <(Vec<f64>, Scratch)>::default,
            |(tile, scratch), strip| {
                let batch = gram.batch(&self.points.matrix, &self.rows[strip.clone()])?;
                // The padding keeps the tile's rows out of each other's cache sets.
                tile.resize(height * (width + 8), 0.0);
                let mut products: Vec<_> = tile.chunks_mut(width + 8).take(strip.len()).collect();
                for others in blocks(strip.start / gram.alignment() * gram.alignment()..n, width) {
                    gram.products(&batch, others.clone(), &mut products);
                    for (position, products) in strip.clone().zip(&products) {
                        if position == strip.start || self.run_ends[position - 1] == position {
                            scratch.reaches.clear();
                            scratch
                                .reaches
                                .extend(others.clone().map(|other| self.reach(other, position)));
                        }
                        self.scan(position, others.clone(), products, scratch);
                    }
                    ctx.advance(
                        strip
                            .clone()
                            .map(|p| others.end.saturating_sub(others.start.max(p + 1)))
                            .sum(),
                    )?;
                }
                Ok(())
            },
        )?;
        Ok(())
    }

    /// Offers a position and those of `others` that follow it to each other's shortlists.
    fn scan(&self, position: usize, others: Range<usize>, products: &[f64], scratch: &mut Scratch) {
        let Scratch { reaches, slack, values } = scratch;
        let (norm, error) = (self.own_products[position], self.errors[position]);
        let mut start = others.start.max(position + 1);
        while start < others.end {
            let run = start..others.end.min(self.run_ends[start]).min(start + 256);
            let in_tile = run.start - others.start..run.end - others.start;
            let (products, reaches) = (&products[in_tile.clone()], &mut reaches[in_tile]);
            let (norms, errors) = (&self.own_products[run.clone()], &self.errors[run.clone()]);
            let mut reach = self.reach(position, start);
            slack.resize(run.len(), 0.0);
            vectorized!(for (i, slack) in slack.iter_mut().enumerate() {
                let limit = if reaches[i] > reach { reaches[i] } else { reach } + error + errors[i];
                *slack = norm + norms[i] - 2.0 * products[i] - P::NORM.power(limit);
            });
            for_each_nonpositive(slack, &mut |i| {
                let distance = P::NORM.length(norm + norms[i] - 2.0 * products[i]);
                let bounds =
                    ((distance - error - errors[i]).max(0.0), distance + error + errors[i]);
                if bounds.0 <= reach {
                    reach = self.offer(position, start + i, bounds, values);
                }
                if bounds.0 <= reaches[i] {
                    reaches[i] = self.offer(start + i, position, bounds, values);
                }
            });
            start = run.end;
        }
    }

    /// The reach of a position towards `other` and the later positions of its run.
    fn reach(&self, position: usize, other: usize) -> f64 {
        let scored = self.points.scored.len();
        let list = self.class_at[other] * scored + position;
        if position >= scored || self.rows[other] > self.last_rows[list].load(Relaxed) {
            return f64::NEG_INFINITY;
        }
        f64::from_bits(self.reaches[list].load(Relaxed))
    }

    /// Offers `other` to a position's shortlist for its class, and returns that list's reach.
    fn offer(
        &self,
        position: usize,
        other: usize,
        (low, high): (f64, f64),
        values: &mut Vec<f64>,
    ) -> f64 {
        let (row, class) = (self.rows[position], self.class_at[other]);
        let mut shortlist = self.shortlists[position * self.classes + class].lock().unwrap();
        let distance = |other| self.points.distance::<P>(row, other, values);
        shortlist.offer(Candidate { low, high, row: self.rows[other] }, self.k, distance);
        let list = class * self.points.scored.len() + position;
        self.reaches[list].store(shortlist.reach(self.k).to_bits(), Relaxed);
        if let Some(last) = shortlist.last_duplicate(self.k) {
            self.last_rows[list].store(last, Relaxed);
        }
        self.reach(position, other)
    }
}

#[cfg(test)]
mod tests {
    use super::super::shortlist::{rows_of, settle};
    use super::*;
    use crate::matrix::{ExactManhattan, Rounded, RoundedManhattan, Space};
    use crate::testing::Sample;

    fn neighbours_are_those_of_a_full_sort<P: Precision>(step: usize) {
        // Three coarse columns give many ties, and overflow the shortlists.
        for (rows, columns) in [(300, 290), (600, 3)] {
            let sample = Sample::new(rows, columns, 3);
            let (shift, scale) = (vec![-1.6; columns], vec![100.1; columns]);
            let (offsets, scored) =
                (vec![0.0; rows], Vec::from_iter((0..rows as u32).step_by(step)));
            let nearest = |&row: &u32| {
                let mut others: Vec<u32> = (0..rows as u32).collect();
                others.retain(|&other| other != row && sample.class_of[other as usize] == 1);
                others.sort_by_cached_key(|&other| {
                    sample.distance(P::NORM, row as usize, other as usize).to_bits()
                });
                others.truncate(4);
                others.sort();
                others
            };
            for matrix in sample.with_rows() {
                let space = Space { shift: &shift, scale: &scale };
                let points = Points { matrix, space, offsets: &offsets, scored: &scored };
                let classes = (&sample.class_of[..], 3);
                let found =
                    search::<P, _>(&Context::new(3), &points, classes, 4, |_, lists, exact| {
                        let count = settle(lists[1], 4, exact);
                        rows_of(&lists[1][..count])
                    });
                assert_eq!(found.unwrap(), scored.iter().map(nearest).collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn neighbours_are_right_under_both_norms_and_for_a_sample() {
        for step in [1, 7] {
            neighbours_are_those_of_a_full_sort::<Rounded>(step);
            neighbours_are_those_of_a_full_sort::<RoundedManhattan>(step);
            neighbours_are_those_of_a_full_sort::<ExactManhattan>(step);
        }
    }
}
