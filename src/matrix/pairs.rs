//! Exact differences between given pairs of rows.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use super::simd::{level, reduce, vectorized};
use super::{Entry, Matrix, Precision};
use crate::buffer::{Aligned, zeroed};
use crate::error::Result;
use crate::exec::{Context, blocks, regroup, split};

#[derive(Clone, Copy)]
pub struct Pair {
    pub row: u32,
    pub other: u32,
    pub weight: f64,
}

const WIDTH: usize = 32;

/// A row's part of a stripe.
type Piece = [f64; WIDTH];

impl Matrix<'_> {
    /// The exact distance of two rows, with the columns multiplied by `scale`.
    pub fn distance<P: Precision>(
        &self,
        a: usize,
        b: usize,
        scale: &[f64],
        scratch: &mut Vec<f64>,
    ) -> f64 {
        if self.pattern.is_some() {
            return self.sparse_distance::<P>(a, b, scale);
        }
        let width = self.columns.min(1024);
        scratch.resize(2 * width, 0.0);
        let (scratch_a, scratch_b) = scratch.split_at_mut(width);
        let pieces = blocks(0..self.columns, width).map(|piece| {
            let a = self.row(a).within(piece.clone()).read(scratch_a);
            let b = self.row(b).within(piece.clone()).read(scratch_b);
            let term = |[a, b, scale]: [f64; 3]| P::NORM.power((a - b).abs() * scale);
            vectorized!(reduce([a, b, &scale[piece]], 0.0, term, |a, b| a + b))
        });
        P::NORM.length(pieces.sum())
    }

    fn sparse_distance<P: Precision>(&self, a: usize, b: usize, scale: &[f64]) -> f64 {
        let entries = |row| {
            let mut entries = Vec::with_capacity(self.row(row).stored() + 1);
            self.row(row).for_each(|column, value| entries.push(Entry::new(column, value)));
            entries.push(Entry::new(self.columns, 0.0));
            entries
        };
        let (a, b) = (entries(a), entries(b));
        let (mut i, mut j, mut sum) = (0, 0, 0.0);
        while let Some(scale) = scale.get(a[i].index.min(b[j].index) as usize) {
            let (in_a, in_b) = ({ a[i].index } <= { b[j].index }, { b[j].index } <= { a[i].index });
            let difference = a[i].value * f64::from(in_a) - b[j].value * f64::from(in_b);
            sum += P::NORM.power(difference.abs() * scale);
            (i, j) = (i + usize::from(in_a), j + usize::from(in_b));
        }
        P::NORM.length(sum)
    }

    fn is_well_filled(&self) -> bool {
        self.stored() > self.rows * (self.columns / 20)
    }

    /// Where pairs are many, they are best ordered by blocks of so many partners, which then stay
    /// in the L1 cache.
    pub fn partners_at_once(&self) -> usize {
        if self.is_well_filled() { 128 } else { self.rows }
    }

    /// For each set of pairs, each column's weighted sum of absolute differences.
    /// It is fastest where pairs of the same `row` are adjacent.
    pub fn absolute_differences(&self, ctx: &Context, sets: &[Vec<Pair>]) -> Result<Vec<f64>> {
        let mut sums = zeroed(&[sets.len(), self.columns])?;
        let pairs: usize = sets.iter().map(Vec::len).sum();
        let cost = pairs * (self.stored() / self.rows + 1);
        // Many pairs of well-filled sparse rows repay spreading them out, a stripe at a time.
        let is_spread = pairs > 32 * self.rows && self.is_well_filled();
        if self.pattern.is_some() && !is_spread {
            let stripes = self.stripes(ctx.threads_for(cost).div_ceil(sets.len()));
            let tasks = sets.iter().zip(sums.chunks_mut(self.columns)).flat_map(|(pairs, sums)| {
                let sums = split(sums, stripes.iter().map(|stripe| stripe.len()));
                stripes.iter().zip(sums).map(move |(stripe, sums)| (pairs, stripe.start, sums))
            });
            ctx.map(cost, tasks, |(pairs, first, sums)| {
                self.sparse_differences(ctx, pairs, first, sums)
            })?;
        } else {
            // A narrow stripe of all the rows stays in cache while every pair reads it.
            let tasks = regroup(sums.chunks_mut(self.columns).map(|sums| sums.chunks_mut(WIDTH)));
            // Where stripes are too few to share out, the sets are.
            let size = sets.len().div_ceil((4 * ctx.threads_for(cost) / tasks.len()).max(1));
            let mut tasks: Vec<_> = blocks(0..self.columns, WIDTH).zip(tasks).collect();
            let tasks = tasks.iter_mut().flat_map(|(stripe, sums)| {
                sets.chunks(size).zip(sums.chunks_mut(size)).map(|part| (stripe.clone(), part))
            });
            let tile = || Aligned::zeroed(&[self.rows, WIDTH]);
            ctx.map_with(cost, tasks, tile, |tile, (stripe, (sets, sums))| {
                let tile: &mut [Piece] =
                    tile.as_mut().map_err(|error| error.clone())?.as_chunks_mut().0;
                for (row, values) in tile.iter_mut().enumerate() {
                    let lane = self.row(row).within(stripe.clone());
                    if self.pattern.is_some() {
                        values.fill(0.0);
                        lane.for_each(|column, value| values[column - stripe.start] = value);
                    } else {
                        lane.copy_to(&mut values[..stripe.len()]);
                    }
                    if row % 65_536 == 65_535 {
                        ctx.check()?;
                    }
                }
                for (pairs, sums) in sets.iter().zip(sums) {
                    ctx.check()?;
                    sums.copy_from_slice(&tile_differences(tile, pairs)[..stripe.len()]);
                }
                Ok(())
            })?;
        }
        Ok(sums)
    }

    fn sparse_differences(
        &self,
        ctx: &Context,
        pairs: &[Pair],
        first: usize,
        sums: &mut [f64],
    ) -> Result<()> {
        let stripe = first..first + sums.len();
        // For each column: the sum, the current row's value, and the weight of its partners with one.
        let mut cells: Vec<[f64; 3]> = zeroed(&[sums.len()])?;
        for pairs in pairs.chunk_by(|a, b| a.row == b.row) {
            let own = self.row(pairs[0].row as usize).within(stripe.clone());
            let total: f64 = pairs.iter().map(|pair| pair.weight).sum();
            own.for_each(|column, value| {
                cells[column - first] = [cells[column - first][0], value, 0.0]
            });
            for pair in pairs {
                self.row(pair.other as usize).within(stripe.clone()).for_each(|column, value| {
                    let [sum, own, shared] = &mut cells[column - first];
                    *sum += pair.weight * (value - *own).abs();
                    *shared += pair.weight;
                });
            }
            own.for_each(|column, _| {
                let [sum, own, shared] = &mut cells[column - first];
                *sum += (total - *shared) * std::mem::take(own).abs();
            });
            ctx.check()?;
        }
        for (sum, cell) in sums.iter_mut().zip(cells) {
            *sum = cell[0];
        }
        Ok(())
    }
}

fn tile_differences(tile: &[Piece], pairs: &[Pair]) -> [f64; WIDTH] {
    #[inline(always)]
    fn load<S: Simd>(simd: S, values: &Piece) -> [f64x8<S>; WIDTH / 8] {
        let [a, b, c, d] = values.as_chunks::<8>().0 else { unreachable!("WIDTH is 32") };
        [
            f64x8::from_slice(simd, a),
            f64x8::from_slice(simd, b),
            f64x8::from_slice(simd, c),
            f64x8::from_slice(simd, d),
        ]
    }
    let mut out = [0.0; WIDTH];
    dispatch!(level(), simd => {
        let mut sums = [f64x8::splat(simd, 0.0); WIDTH / 8];
        let (mut own, mut row) = (sums, u32::MAX);
        for pair in pairs {
            if pair.row != row {
                (own, row) = (load(simd, &tile[pair.row as usize]), pair.row);
            }
            let other = load(simd, &tile[pair.other as usize]);
            for at in 0..WIDTH / 8 {
                sums[at] = (own[at] - other[at]).abs().mul_add(pair.weight, sums[at]);
            }
        }
        for (sum, out) in sums.iter().zip(out.chunks_mut(8)) {
            sum.store_slice(out);
        }
    });
    out
}
