//! Column-by-column access to any layout, a stripe at a time.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{Lists, Major, Matrix};
use crate::buffer::zeroed;
use crate::error::Result;
use crate::exec::{Context, blocks, split};

/// A non-zero value (NaN included) and its index along the lane.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed(4))]
pub struct Entry {
    pub value: f64,
    pub index: u32,
}

impl Entry {
    #[inline(always)]
    pub fn new(index: usize, value: f64) -> Self {
        Self { value, index: index as u32 }
    }
}

/// The entries that one task gathers. They should stay in the L2 cache.
const STRIPE_ENTRIES: usize = 1 << 16;

impl Matrix<'_> {
    /// Runs `work` on each column's index and non-zero entries, which come in row order.
    /// Each stripe of adjacent columns fills one output, and the outputs come in order.
    pub fn map_columns<Out: Default + Send, S>(
        &self,
        ctx: &Context,
        scratch: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &mut Out, usize, &mut [Entry]) -> Result<()> + Sync,
    ) -> Result<Vec<Out>> {
        self.map_columns_costing(ctx, 0, scratch, work)
    }

    /// As [`Self::map_columns`], where each column takes `extra` simple operations more.
    pub fn map_columns_costing<Out: Default + Send, S>(
        &self,
        ctx: &Context,
        extra: usize,
        scratch: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &mut Out, usize, &mut [Entry]) -> Result<()> + Sync,
    ) -> Result<Vec<Out>> {
        // Each stripe of a row-major matrix visits every row, so it must find enough there.
        let most = match (self.major, self.pattern) {
            (Major::Rows, Some(_)) => (self.stored() / self.rows / 8).max(16),
            (Major::Rows, None) => (self.columns / 32).max(self.columns.min(8)),
            (Major::Columns, _) => usize::MAX,
        };
        let cost = 16 * self.stored() + extra * self.columns;
        let count = self.stored().div_ceil(STRIPE_ENTRIES).max(ctx.threads_for(cost)).min(most);
        let scratch = || (scratch(), Vec::new());
        ctx.map_with(cost, self.stripes(count), scratch, |(scratch, buffer), stripe| {
            let (mut out, mut unchecked) = (Out::default(), 0);
            let mut visit = |at: usize, entries: &mut [Entry]| {
                unchecked += entries.len();
                if unchecked > STRIPE_ENTRIES {
                    unchecked = 0;
                    ctx.check()?;
                }
                work(scratch, &mut out, stripe.start + at, entries)
            };
            if self.major == Major::Rows && self.pattern.is_some() {
                let mut columns = self.gather_sparse_rows(ctx, stripe.clone())?;
                (0..stripe.len()).try_for_each(|at| visit(at, &mut columns[at]))?;
            } else {
                let width = if self.major == Major::Rows { stripe.len() } else { 1 };
                for band in blocks(stripe.clone(), width) {
                    for (column, entries) in band.clone().zip(self.gather(ctx, band, buffer)?) {
                        visit(column - stripe.start, entries)?;
                    }
                }
            }
            ctx.advance(stripe.len())?;
            Ok(out)
        })
    }

    /// Several columns of dense rows, or one stored column.
    fn gather<'b>(
        &self,
        ctx: &Context,
        columns: Range<usize>,
        buffer: &'b mut Vec<Entry>,
    ) -> Result<impl Iterator<Item = &'b mut [Entry]> + use<'b>> {
        const HEIGHT: usize = 64;
        let by_rows = self.major == Major::Rows;
        let room = 1 + if by_rows { self.rows } else { self.column(columns.start).stored() };
        if buffer.len() < room * columns.len() {
            *buffer = zeroed(&[room, columns.len()])?;
        }
        // A zero is written too, and then overwritten, which spares a branch.
        let push = |entries: &mut [Entry], len: &mut usize, row, value| {
            entries[*len] = Entry::new(row, value);
            *len += usize::from(value != 0.0);
        };
        let mut lens = vec![0; columns.len()];
        if by_rows {
            let mut tile = vec![0.0; HEIGHT * columns.len()];
            for rows in blocks(0..self.rows, HEIGHT) {
                for (row, values) in rows.clone().zip(tile.chunks_mut(columns.len())) {
                    self.row((row + 16).min(self.rows - 1)).within(columns.clone()).prefetch();
                    self.row(row).within(columns.clone()).copy_to(values);
                }
                for (at, (entries, len)) in buffer.chunks_mut(room).zip(&mut lens).enumerate() {
                    let (values, mut end) = (tile[at..].iter().step_by(columns.len()), *len);
                    rows.clone().zip(values).for_each(|(row, &x)| push(entries, &mut end, row, x));
                    *len = end;
                }
                if rows.end % STRIPE_ENTRIES == 0 {
                    ctx.check()?;
                }
            }
        } else {
            let mut len = 0;
            self.column(columns.start).for_each(|row, value| push(buffer, &mut len, row, value));
            lens[0] = len;
        }
        Ok(buffer.chunks_mut(room).zip(lens).map(|(entries, len)| &mut entries[..len]))
    }

    fn gather_sparse_rows(&self, ctx: &Context, stripe: Range<usize>) -> Result<Lists<Entry>> {
        // Finding a row's part of the stripe costs more than reading it, so that is done once.
        let mut found = Vec::new();
        for rows in blocks(0..self.rows, 1 << 14) {
            for row in rows {
                self.row((row + 4).min(self.rows - 1)).prefetch();
                self.row(row).within(stripe.clone()).for_each(|column, value| {
                    if value != 0.0 {
                        found.push(((column - stripe.start) as u32, Entry::new(row, value)));
                    }
                });
            }
            ctx.check()?;
        }
        Lists::collect(stripe.len(), |columns| {
            found.iter().for_each(|&(column, entry)| columns.push(column as usize, entry));
            Ok(())
        })
    }

    /// `convert(column, value)` of each stored value, in the order of storage.
    pub fn map_stored<T: Zeroable + Send>(
        &self,
        ctx: &Context,
        convert: impl Fn(usize, f64) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut out = zeroed(&[self.stored()])?;
        let (lanes, _) = self.lane_shape();
        let parts = blocks(0..lanes, lanes.div_ceil(self.stored() / STRIPE_ENTRIES + 1));
        let size = |part: Range<usize>| part.map(|at| self.lane(self.major, at).stored()).sum();
        let tasks = parts.clone().zip(split(&mut out, parts.map(size)));
        ctx.map(4 * self.stored(), tasks, |(part, out)| {
            let mut at = 0;
            for lane in part {
                self.lane(self.major, lane).for_each(|index, value| {
                    out[at] = convert(if self.major == Major::Rows { index } else { lane }, value);
                    at += 1;
                });
            }
            Ok(())
        })?;
        Ok(out)
    }
}
