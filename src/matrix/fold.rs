//! One pass that folds each column into a small cell for each group of rows.
//!
//! Every layout adds a column's values in row order, and zeros change nothing. So the cells
//! have the same bits whatever the layout, the instruction set and the number of threads.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::lane::LOOKAHEAD;
use super::simd::{Real, Vector, level};
use super::{Lists, Major, Matrix};
use crate::buffer::Aligned;
use crate::error::Result;
use crate::exec::{Context, blocks, regroup, split};

/// A statistic held in `N` numbers, all zero at the start.
pub trait Fold<const N: usize>: Sync {
    /// Takes in one value. A value of zero must leave the cell as it is.
    fn add<T: Real>(&self, cell: [T; N], value: T, weight: T) -> [T; N];

    /// Joins the cells of two blocks of rows.
    fn merge(&self, first: [f64; N], second: [f64; N]) -> [f64; N] {
        from_fn(|slot| first[slot] + second[slot])
    }
}

/// Each row's class, and its weight in each layer. Group `layer * classes + class` holds
/// the rows of that class whose weight in that layer is positive.
#[derive(Clone, Copy)]
pub struct Grouping<'a> {
    pub class_of: &'a [u32],
    pub classes: usize,
    /// Layers x rows.
    pub weights: &'a [f64],
}

impl<'a> Grouping<'a> {
    pub fn groups(&self) -> usize {
        self.layers().len() * self.classes
    }

    /// The weight of each group.
    pub fn totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.groups()];
        for (weights, totals) in self.layers().zip(totals.chunks_mut(self.classes)) {
            for (&class, weight) in self.class_of.iter().zip(weights) {
                totals[class as usize] += weight;
            }
        }
        totals
    }

    fn layers(&self) -> std::slice::Chunks<'a, f64> {
        self.weights.chunks(self.class_of.len())
    }
}

/// One layer of one block of rows.
struct Part<'a> {
    rows: Range<usize>,
    class_of: &'a [u32],
    weights: &'a [f64],
    /// The rows of each class.
    members: Lists<u32>,
}

/// Some columns of some classes of a part, with the cells of each of those classes.
struct Task<'a, const N: usize> {
    part: &'a Part<'a>,
    first_class: usize,
    columns: Range<usize>,
    cells: Vec<&'a mut [[f64; N]]>,
}

/// Dense lanes are read this many at a time, which keeps the cells in registers.
const LANES_AT_ONCE: usize = 8;
/// Dense lanes are read in pieces of this length, which keeps converted values in cache.
const PIECE: usize = 2048;

impl Matrix<'_> {
    /// The cells of every group and column, as groups x columns x `N`.
    pub fn fold<const N: usize>(
        &self,
        ctx: &Context,
        grouping: Grouping,
        fold: &impl Fold<N>,
    ) -> Result<Aligned<f64>> {
        let row_blocks = self.row_blocks(grouping.groups());
        let mut cells = Aligned::zeroed(&[row_blocks.len(), grouping.groups(), self.columns, N])?;
        let parts = (row_blocks.iter())
            .flat_map(|rows| {
                grouping.layers().map(|weights| Part::new(rows.clone(), grouping, weights))
            })
            .collect::<Result<Vec<_>>>()?;

        let cost =
            self.stored() * grouping.layers().len() / if self.pattern.is_some() { 1 } else { 4 };
        let tasks_per_part = ctx.threads_for(cost).div_ceil(parts.len());
        let cells_of_parts = cells.as_chunks_mut().0.chunks_mut(grouping.classes * self.columns);
        let tasks = (parts.iter().zip(cells_of_parts))
            .flat_map(|(part, cells)| self.tasks(part, cells, tasks_per_part));
        ctx.begin("scanning", self.rows * self.columns * grouping.layers().len());
        ctx.map_with(cost, tasks, Vec::new, |scratch, task| match (self.pattern, self.major) {
            (Some(_), Major::Rows) => self.fold_sparse_rows(ctx, fold, task),
            (Some(_), Major::Columns) => self.fold_sparse_columns(ctx, fold, task),
            (None, Major::Rows) => self.fold_dense_rows(ctx, fold, task, scratch),
            (None, Major::Columns) => self.fold_dense_columns(ctx, fold, task, scratch),
        })?;

        let len = grouping.groups() * self.columns;
        let (merged, later) = cells.as_chunks_mut().0.split_at_mut(len);
        for block in later.chunks(len) {
            for (cell, &other) in merged.iter_mut().zip(block) {
                *cell = fold.merge(*cell, other);
            }
        }
        cells.truncate(len * N);
        Ok(cells)
    }

    /// Narrow data has too few columns to share out, so its rows are cut, by shape alone.
    fn row_blocks(&self, groups: usize) -> Vec<Range<usize>> {
        let count = (self.rows / 8192).min(8192 / self.columns / groups).clamp(1, 64);
        blocks(0..self.rows, self.rows.div_ceil(count)).collect()
    }

    fn tasks<'a, const N: usize>(
        &self,
        part: &'a Part,
        cells: &'a mut [[f64; N]],
        threads: usize,
    ) -> Vec<Task<'a, N>> {
        let tasks = |first_class, cells: &'a mut [[f64; N]], stripes: Vec<Range<usize>>| {
            let widths = || stripes.iter().map(Range::len);
            let cells = regroup(cells.chunks_mut(self.columns).map(|class| split(class, widths())));
            (stripes.into_iter().zip(cells)).map(move |(columns, cells)| Task {
                part,
                first_class,
                columns,
                cells,
            })
        };
        match (self.pattern, self.major) {
            // One class at a time, so that a thread scatters over as little memory as it can.
            (Some(_), Major::Rows) => (cells.chunks_mut(self.columns).enumerate())
                .flat_map(|(class, cells)| {
                    let share = part.members[class].len() as f64 / part.rows.len() as f64;
                    tasks(class, cells, self.stripes((share * threads as f64).round() as usize))
                })
                .collect(),
            (Some(_), Major::Columns) => tasks(0, cells, self.stripes(4 * threads)).collect(),
            (None, _) => {
                let count = self.columns.div_ceil(PIECE).next_multiple_of(threads);
                let width = self.columns.div_ceil(count).next_multiple_of(LANES_AT_ONCE);
                tasks(0, cells, blocks(0..self.columns, width).collect()).collect()
            }
        }
    }

    fn fold_sparse_rows<const N: usize>(
        &self,
        ctx: &Context,
        fold: &impl Fold<N>,
        Task { part, first_class, columns, mut cells }: Task<N>,
    ) -> Result<()> {
        let (cells, members) = (&mut *cells[0], &part.members[first_class]);
        let lane = |at: usize| self.row(members[at.min(members.len() - 1)] as usize);
        let lead = LOOKAHEAD.div_ceil(self.stored() / self.rows + 1);
        for block in blocks(0..members.len(), 256) {
            for at in block.clone() {
                let weight = part.weights[members[at] as usize];
                let [own, later] = [at, at + lead].map(|at| lane(at).within(columns.clone()));
                lane(at + 2 * lead).prefetch();
                own.scatter(later, columns.start, cells, |cell, value| {
                    fold.add(cell, value, weight)
                });
            }
            ctx.advance(block.len() * columns.len())?;
        }
        Ok(())
    }

    fn fold_sparse_columns<const N: usize>(
        &self,
        ctx: &Context,
        fold: &impl Fold<N>,
        Task { part, columns, mut cells, .. }: Task<N>,
    ) -> Result<()> {
        for block in blocks(columns.clone(), 1024) {
            for column in block.clone() {
                self.column(column).within(part.rows.clone()).for_each(|row, value| {
                    if part.weights[row] > 0.0 {
                        let cell = &mut cells[part.class_of[row] as usize][column - columns.start];
                        *cell = fold.add(*cell, value, part.weights[row]);
                    }
                });
            }
            ctx.advance(part.rows.len() * block.len())?;
        }
        Ok(())
    }

    fn fold_dense_rows<const N: usize>(
        &self,
        ctx: &Context,
        fold: &impl Fold<N>,
        Task { part, columns, cells, .. }: Task<N>,
        scratch: &mut Vec<f64>,
    ) -> Result<()> {
        let width = columns.len();
        scratch.resize((N + LANES_AT_ONCE) * width, 0.0);
        let (slots, converted) = scratch.split_at_mut(N * width);
        for (class, cells) in cells.into_iter().enumerate() {
            slots.fill(0.0);
            for block in part.members[class].chunks(64 * LANES_AT_ONCE) {
                for rows in block.chunks(LANES_AT_ONCE) {
                    // A short last group is filled up with its first row at weight zero.
                    let row = |i: usize| *rows.get(i).unwrap_or(&rows[0]) as usize;
                    let weights =
                        from_fn(|i| if i < rows.len() { part.weights[row(i)] } else { 0.0 });
                    let lanes = from_fn(|i| self.row(row(i)).within(columns.clone()));
                    if lanes[0].singles().is_some() {
                        let values = lanes.map(|lane| lane.singles().unwrap_or_default());
                        dispatch!(level(), simd => add_rows(simd, fold, slots, values, weights));
                        continue;
                    }
                    let mut converted = converted.chunks_mut(width);
                    let values = lanes.map(|lane| lane.read(converted.next().unwrap()));
                    dispatch!(level(), simd => add_rows(simd, fold, slots, values, weights));
                }
                ctx.advance(block.len() * width)?;
            }
            for (column, cell) in cells.iter_mut().enumerate() {
                *cell = from_fn(|slot| slots[slot * width + column]);
            }
        }
        Ok(())
    }

    fn fold_dense_columns<const N: usize>(
        &self,
        ctx: &Context,
        fold: &impl Fold<N>,
        Task { part, columns, mut cells, .. }: Task<N>,
        scratch: &mut Vec<f64>,
    ) -> Result<()> {
        let height = PIECE.min(part.rows.len());
        scratch.resize(LANES_AT_ONCE * height, 0.0);
        for band in blocks(columns.clone(), LANES_AT_ONCE) {
            let mut pending: Vec<&[u32]> =
                (0..cells.len()).map(|class| &part.members[class]).collect();
            for rows in blocks(part.rows.clone(), height) {
                let mut converted = scratch.chunks_mut(height);
                let values = from_fn(|i| {
                    let column = self.column((band.start + i).min(band.end - 1));
                    column.within(rows.clone()).read(converted.next().unwrap())
                });
                for (cells, pending) in cells.iter_mut().zip(&mut pending) {
                    let members;
                    (members, *pending) =
                        pending.split_at(pending.partition_point(|&row| (row as usize) < rows.end));
                    let cells = &mut cells[band.start - columns.start..][..band.len()];
                    let weights = &part.weights[rows.clone()];
                    dispatch!(level(), simd =>
                        add_columns(simd, fold, cells, values, members, rows.start, weights));
                }
            }
            ctx.advance(part.rows.len() * band.len())?;
        }
        Ok(())
    }
}

impl<'a> Part<'a> {
    fn new(rows: Range<usize>, grouping: Grouping<'a>, weights: &'a [f64]) -> Result<Self> {
        let class_of = grouping.class_of;
        let members = Lists::collect(grouping.classes, |members| {
            for row in rows.clone().filter(|&row| weights[row] > 0.0) {
                members.push(class_of[row] as usize, row as u32);
            }
            Ok(())
        })?;
        Ok(Self { rows, class_of, weights, members })
    }
}

/// Adds whole rows to cells that are stored slot by slot.
#[inline(always)]
fn add_rows<S: Simd, T: Copy + Into<f64>, const N: usize>(
    simd: S,
    fold: &impl Fold<N>,
    slots: &mut [f64],
    rows: [&[T]; LANES_AT_ONCE],
    weights: [f64; LANES_AT_ONCE],
) {
    let (width, lanes) = (rows[0].len(), S::f64s::LEN);
    let zero = Vector::<S>(S::f64s::splat(simd, 0.0));
    let whole = width / lanes * lanes;
    for at in (0..whole).step_by(lanes) {
        let mut cell = [zero; N];
        for (slot, vector) in cell.iter_mut().enumerate() {
            vector.0 = S::f64s::from_slice(simd, &slots[slot * width + at..][..lanes]);
        }
        for (row, weight) in rows.iter().zip(weights) {
            let row = &row[at..at + lanes];
            let values = Vector(S::f64s::from_fn(simd, |lane| row[lane].into()));
            cell = fold.add(cell, values, zero.constant(weight));
        }
        for (slot, vector) in cell.iter().enumerate() {
            vector.0.store_slice(&mut slots[slot * width + at..][..lanes]);
        }
    }
    for at in whole..width {
        let mut cell = from_fn(|slot| slots[slot * width + at]);
        for (row, weight) in rows.iter().zip(weights) {
            cell = fold.add(cell, row[at].into(), weight);
        }
        for (slot, value) in cell.into_iter().enumerate() {
            slots[slot * width + at] = value;
        }
    }
}

/// Adds the `members` of pieces of columns, which start at `first_row`, to those columns' cells.
#[inline(always)]
fn add_columns<S: Simd, const N: usize>(
    simd: S,
    fold: &impl Fold<N>,
    cells: &mut [[f64; N]],
    columns: [&[f64]; LANES_AT_ONCE],
    members: &[u32],
    first_row: usize,
    weights: &[f64],
) {
    let lanes = S::f64s::LEN;
    let zero = Vector::<S>(S::f64s::splat(simd, 0.0));
    let columns = columns.map(|column| &column[..weights.len()]);
    for (cells, columns) in cells.chunks_mut(lanes).zip(columns.chunks_exact(lanes)) {
        let mut cell = [zero; N];
        for (slot, vector) in cell.iter_mut().enumerate() {
            vector.0 =
                S::f64s::from_fn(simd, |lane| cells.get(lane).map_or(0.0, |cell| cell[slot]));
        }
        for &row in members {
            let row = row as usize - first_row;
            let weight = zero.constant(weights[row]);
            cell =
                fold.add(cell, Vector(S::f64s::from_fn(simd, |lane| columns[lane][row])), weight);
        }
        for (lane, out) in cells.iter_mut().enumerate() {
            *out = from_fn(|slot| cell[slot].0.as_slice()[lane]);
        }
    }
}
