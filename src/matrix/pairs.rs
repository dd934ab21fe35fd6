//! Exact differences between given pairs of rows.

use super::simd::{reduce, vectorized};
use super::{Entry, Matrix, Precision};
use crate::buffer::zeroed;
use crate::error::Result;
use crate::exec::{Context, blocks, regroup, split};

#[derive(Clone, Copy)]
pub struct Pair {
    pub row: u32,
    pub other: u32,
    pub weight: f64,
}

const WIDTH: usize = 32;

/// A row's part of a stripe, on whole cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Piece([f64; WIDTH]);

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

    /// For each set of pairs, each column's weighted sum of absolute differences.
    /// It is fastest where pairs of the same `row` and weight are adjacent.
    pub fn absolute_differences(&self, ctx: &Context, sets: &[Vec<Pair>]) -> Result<Vec<f64>> {
        let mut sums = zeroed(&[sets.len(), self.columns])?;
        let pairs: usize = sets.iter().map(Vec::len).sum();
        let cost = pairs * (self.stored() / self.rows + 1);
        if self.pattern.is_some() {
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
            let tasks = blocks(0..self.columns, WIDTH).zip(tasks);
            ctx.map_with(cost, tasks, Vec::new, |tile: &mut Vec<Piece>, (stripe, sums)| {
                tile.resize(self.rows, Piece([0.0; WIDTH]));
                for (row, Piece(values)) in tile.iter_mut().enumerate() {
                    self.row(row).within(stripe.clone()).copy_to(&mut values[..stripe.len()]);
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
        // For each column: the sum, the current row's value, and how many of its partners have one.
        let mut cells: Vec<[f64; 3]> = zeroed(&[sums.len()])?;
        for pairs in pairs.chunk_by(|a, b| a.row == b.row && a.weight == b.weight) {
            let (own, weight) =
                (self.row(pairs[0].row as usize).within(stripe.clone()), pairs[0].weight);
            own.for_each(|column, value| {
                cells[column - first] = [cells[column - first][0], value, 0.0]
            });
            for pair in pairs {
                self.row(pair.other as usize).within(stripe.clone()).for_each(|column, value| {
                    let [sum, own, shared] = &mut cells[column - first];
                    *sum += weight * (value - *own).abs();
                    *shared += 1.0;
                });
            }
            own.for_each(|column, _| {
                let [sum, own, shared] = &mut cells[column - first];
                *sum += weight * (pairs.len() as f64 - *shared) * std::mem::take(own).abs();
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
    vectorized!({
        let (mut sums, mut rest) = ([0.0; WIDTH], pairs);
        while let Some(&Pair { row, .. }) = rest.first() {
            let Piece(own) = tile[row as usize];
            while let Some((pair, later)) = rest.split_first().filter(|(pair, _)| pair.row == row) {
                let Piece(other) = &tile[pair.other as usize];
                for column in 0..WIDTH {
                    sums[column] += pair.weight * (own[column] - other[column]).abs();
                }
                rest = later;
            }
        }
        sums
    })
}
