//! Column-by-column access to any layout, a stripe at a time.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{Lists, Major, Matrix};
use crate::error::Result;
use crate::exec::{Context, blocks};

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

impl Matrix<'_> {
    /// Runs `work` on each column's index and non-zero entries, which come in row order.
    pub fn map_columns<R: Send, S>(
        &self,
        ctx: &Context,
        scratch: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, usize, &mut [Entry]) -> R + Sync,
    ) -> Result<Vec<R>> {
        const STRIPE_ENTRIES: usize = 1 << 16;
        // Each stripe of a row-major matrix visits every row, so it must find enough there.
        let most = match self.major {
            Major::Rows => (self.stored() / self.rows.max(1) / 8).max(16),
            Major::Columns => usize::MAX,
        };
        let stripes = self.stripes(self.stored().div_ceil(STRIPE_ENTRIES).min(most));
        let results = ctx.map_with(8 * self.stored(), stripes, scratch, |scratch, stripe| {
            let mut columns = self.gather(ctx, stripe.clone())?;
            let mut results = Vec::with_capacity(stripe.len());
            let mut unchecked = 0;
            for (at, column) in stripe.clone().enumerate() {
                unchecked += columns[at].len();
                results.push(work(scratch, column, &mut columns[at]));
                if unchecked > STRIPE_ENTRIES {
                    unchecked = 0;
                    ctx.check()?;
                }
            }
            ctx.advance(stripe.len())?;
            Ok(results)
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    fn gather(&self, ctx: &Context, stripe: Range<usize>) -> Result<Lists<Entry>> {
        Lists::collect(stripe.len(), |columns| {
            let mut push = |row, column: usize, value| {
                if value != 0.0 {
                    columns.push(column - stripe.start, Entry::new(row, value));
                }
            };
            if self.major == Major::Columns {
                for column in stripe.clone() {
                    self.column(column).for_each(|row, value| push(row, column, value));
                }
                return Ok(());
            }
            for rows in blocks(0..self.rows, 1 << 14) {
                for row in rows {
                    self.row(row)
                        .within(stripe.clone())
                        .for_each(|column, value| push(row, column, value));
                }
                ctx.check()?;
            }
            Ok(())
        })
    }
}
