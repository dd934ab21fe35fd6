//! Each row's nearest rows in each class, by Euclidean distance.
//!
//! Distances come in tiles from rounded rows, each pair once, with a rigorous error bound.
//! Exact distances are computed only where the bounds cannot decide.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::shortlist::{Candidate, Shortlist};
use crate::buffer::zeroed;
use crate::error::Result;
use crate::exec::{Context, blocks};
use crate::matrix::simd::{for_each_nonpositive, vectorized};
use crate::matrix::{Gram, Matrix, Rounded, Space};

/// The state of a search. Positions number the rows sorted by class.
struct Search<'a> {
    matrix: &'a Matrix<'a>,
    scale: &'a [f64],
    k: usize,
    rows: &'a [u32],
    class_at: Vec<usize>,
    class_ends: Vec<usize>,
    squared_norms: Vec<f64>,
    errors: Vec<f64>,
    /// Positions x classes.
    shortlists: Vec<Mutex<Shortlist<'a>>>,
    /// Classes x positions: each shortlist's reach, readable without its lock.
    reaches: Vec<AtomicU64>,
    /// Likewise, the last row that each shortlist may take. This spares ties among duplicates.
    last_rows: Vec<AtomicU32>,
}

#[derive(Default)]
struct Scratch {
    /// The reaches of a tile's positions towards the class of the row being scanned.
    reaches: Vec<f64>,
    slack: Vec<f64>,
    values: Vec<f64>,
}

/// Runs `rule` on each row and its shortlists, one a class, which hold the `k` nearest other
/// rows of that class and perhaps some more. The results come in the order of the rows.
pub fn search<R: Send>(
    ctx: &Context,
    matrix: &Matrix,
    space: Space,
    (class_of, classes): (&[u32], usize),
    k: usize,
    rule: impl Fn(usize, &mut [&mut [Candidate]], &mut dyn FnMut(u32) -> f64) -> R + Sync,
) -> Result<Vec<R>> {
    let n = matrix.rows;
    let mut rows: Vec<u32> = (0..n as u32).collect();
    rows.sort_by_key(|&row| class_of[row as usize]);
    let class_at: Vec<usize> = rows.iter().map(|&row| class_of[row as usize] as usize).collect();
    let mut slots = zeroed(&[n, classes, Shortlist::capacity(k)])?;
    let gram = Gram::<Rounded>::new(ctx, matrix, &rows, space)?;
    let mut search = Search {
        matrix,
        scale: space.scale,
        k,
        rows: &rows,
        class_ends: (0..classes).map(|class| class_at.partition_point(|&c| c <= class)).collect(),
        class_at,
        squared_norms: gram.measures.iter().map(|row| row.squared_norm).collect(),
        // The second term covers the f64 rounding of norms and products.
        errors: gram
            .measures
            .iter()
            .map(|row| row.error + 1e-6 * row.squared_norm.sqrt())
            .collect(),
        shortlists: slots
            .chunks_mut(Shortlist::capacity(k))
            .map(Shortlist::new)
            .map(Mutex::new)
            .collect(),
        reaches: (0..n * classes).map(|_| AtomicU64::new(f64::INFINITY.to_bits())).collect(),
        last_rows: (0..n * classes).map(|_| AtomicU32::new(u32::MAX)).collect(),
    };
    search.scan_all(ctx, &gram)?;
    drop(gram);

    let cost = matrix.stored() + 50 * n * classes;
    let tasks = rows.chunks(64).zip(search.shortlists.chunks_mut(64 * classes));
    let results = ctx.map_with(cost, tasks, Vec::new, |values, (rows, shortlists)| {
        let results = rows.iter().zip(shortlists.chunks_mut(classes)).map(|(&row, shortlists)| {
            let mut lists: Vec<_> =
                shortlists.iter_mut().map(|list| list.get_mut().unwrap().candidates()).collect();
            let mut distance =
                |other| matrix.distance(row as usize, other as usize, space.scale, values);
            (row, rule(row as usize, &mut lists, &mut distance))
        });
        Ok(results.collect::<Vec<_>>())
    })?;
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_by_key(|(row, _)| *row);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

impl Search<'_> {
    fn scan_all(&self, ctx: &Context, gram: &Gram<Rounded>) -> Result<()> {
        let n = self.rows.len();
        let cost = n / 2 * (gram.cost_per_row() + 500);
        let (height, width) = gram.tile_shape();
        let height = height.min(n.div_ceil(4 * ctx.threads_for(cost)));
        ctx.begin("finding neighbours", n * (n - 1) / 2);
        ctx.map_with(
            cost,
            blocks(0..n, height),
            <(Vec<f64>, Scratch)>::default,
            |(tile, scratch), strip| {
                let batch = gram.batch(self.matrix, &self.rows[strip.clone()])?;
                // The padding keeps the tile's rows out of each other's cache sets.
                tile.resize(height * (width + 8), 0.0);
                let mut products: Vec<_> = tile.chunks_mut(width + 8).take(strip.len()).collect();
                for others in blocks(strip.start / gram.alignment() * gram.alignment()..n, width) {
                    gram.products(&batch, others.clone(), &mut products);
                    for (position, products) in strip.clone().zip(&products) {
                        let class = self.class_at[position];
                        if position == strip.start || class != self.class_at[position - 1] {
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
        let (norm, error) = (self.squared_norms[position], self.errors[position]);
        let mut start = others.start.max(position + 1);
        while start < others.end {
            let other_class = self.class_at[start];
            let run = start..others.end.min(self.class_ends[other_class]).min(start + 256);
            let in_tile = run.start - others.start..run.end - others.start;
            let (products, reaches) = (&products[in_tile.clone()], &mut reaches[in_tile]);
            let (norms, errors) = (&self.squared_norms[run.clone()], &self.errors[run.clone()]);
            let mut reach = self.reach(position, start);
            slack.resize(run.len(), 0.0);
            vectorized!(for (i, slack) in slack.iter_mut().enumerate() {
                let limit = if reaches[i] > reach { reaches[i] } else { reach } + error + errors[i];
                *slack = norm + norms[i] - 2.0 * products[i] - limit * limit.abs();
            });
            for_each_nonpositive(slack, &mut |i| {
                let distance = (norm + norms[i] - 2.0 * products[i]).max(0.0).sqrt();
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

    /// The reach of a position towards `other` and the later positions of the same class.
    fn reach(&self, position: usize, other: usize) -> f64 {
        let list = self.class_at[other] * self.rows.len() + position;
        if self.rows[other] > self.last_rows[list].load(Relaxed) {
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
        let (row, class) = (self.rows[position] as usize, self.class_at[other]);
        let mut shortlist =
            self.shortlists[position * self.class_ends.len() + class].lock().unwrap();
        let distance = |other| self.matrix.distance(row, other as usize, self.scale, values);
        shortlist.offer(Candidate { low, high, row: self.rows[other] }, self.k, distance);
        let list = class * self.rows.len() + position;
        self.reaches[list].store(shortlist.reach(self.k).to_bits(), Relaxed);
        if let Some(last) = shortlist.last_duplicate(self.k) {
            self.last_rows[list].store(last, Relaxed);
        }
        self.reach(position, other)
    }
}

#[cfg(test)]
mod tests {
    use super::super::shortlist::settle;
    use super::*;
    use crate::testing::Sample;

    #[test]
    fn the_neighbours_are_those_of_a_full_sort() {
        // Three coarse columns give many ties, and overflow the shortlists.
        for (rows, columns) in [(300, 290), (600, 3)] {
            let sample = Sample::new(rows, columns, 3);
            let (shift, scale) = (vec![0.1; columns], vec![1.0; columns]);
            let nearest = |row: usize, class: u32| {
                let mut others: Vec<u32> = (0..rows as u32).collect();
                others.retain(|&other| {
                    other as usize != row && sample.class_of[other as usize] == class
                });
                others.sort_by_cached_key(|&other| sample.distance(row, other as usize).to_bits());
                others.truncate(4);
                others.sort();
                others
            };
            for matrix in sample.with_rows() {
                let space = Space { shift: &shift, scale: &scale };
                let found = search(
                    &Context::new(3),
                    &matrix,
                    space,
                    (&sample.class_of, 3),
                    4,
                    |_, lists, distance| {
                        let count = settle(lists[1], 4, distance);
                        let mut found: Vec<u32> = lists[1][..count].iter().map(|c| c.row).collect();
                        found.sort();
                        found
                    },
                );
                assert_eq!(
                    found.unwrap(),
                    (0..rows).map(|row| nearest(row, 1)).collect::<Vec<_>>()
                );
            }
        }
    }
}
