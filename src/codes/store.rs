//! Each column as the sets of rows that hold its levels.
//!
//! One level, the background, is not stored: the one that holds the zeros, or else the
//! commonest. So a sparse column costs its non-zeros, and a dense one a bit a level and row.

use super::binning::{Binner, Run};
use super::{Binning, Entropy, Rows};
use crate::bits::for_each_bit;
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::simd::scatter;
use crate::matrix::{Entry, Matrix};

pub struct Codes {
    pub rows: Rows,
    columns: Vec<Column>,
    stripes: Vec<Stripe>,
}

#[derive(Clone, Copy)]
struct Column {
    entropy: Entropy,
    stripe: u32,
    first_level: u32,
    levels: u32,
    constant: bool,
}

#[derive(Default)]
struct Stripe {
    columns: Vec<Column>,
    levels: Vec<StoredLevel>,
    lists: Vec<u32>,
    masks: Vec<u64>,
}

struct StoredLevel {
    mass: u64,
    start: usize,
    len: usize,
}

/// The rows of one level.
#[derive(Clone, Copy)]
pub enum Level<'a> {
    List(&'a [u32]),
    Mask(&'a [u64]),
}

impl Level<'_> {
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        match self {
            Self::List(rows) => rows.iter().for_each(|&row| visit(row as usize)),
            Self::Mask(words) => for_each_bit(words.iter().copied(), visit),
        }
    }
}

/// A level is a mask once it averages a row to a word.
fn is_mask(len: usize, rows: usize) -> bool {
    64 * len >= rows
}

impl Codes {
    /// The columns in `ignored`, which ascend, are taken as constant.
    pub fn new(
        ctx: &Context,
        matrix: &Matrix,
        rows: Rows,
        binning: Binning,
        (nominal, ignored): (&[bool], &[usize]),
    ) -> Result<Self> {
        let bin = |binner: &mut Binner, (): &mut (), (): &mut (), column, entries: &[Entry]| {
            let entries = if ignored.binary_search(&column).is_ok() { &[] } else { entries };
            binner.bin(column, entries, nominal[column])
        };
        Ok(Self::with(ctx, matrix, rows, binning, 0, bin)?.0)
    }

    /// For a method that cuts the columns itself, and learns more of them meanwhile at an `extra`
    /// cost each. `bin` has a scratch value, and an output for each stripe of columns.
    pub(crate) fn with<S: Default, Out: Default + Send>(
        ctx: &Context,
        matrix: &Matrix,
        rows: Rows,
        binning: Binning,
        extra: usize,
        bin: impl Fn(&mut Binner, &mut S, &mut Out, usize, &[Entry]) -> Result<()> + Sync,
    ) -> Result<(Self, Vec<Out>)> {
        ctx.begin("binning", matrix.columns);
        let stripes = matrix.map_columns_costing(
            ctx,
            extra,
            || (Binner::new(ctx, &rows, binning), S::default()),
            |(binner, scratch), (stripe, out): &mut (Stripe, Out), column, entries| {
                bin(binner, scratch, out, column, entries)?;
                stripe.push(binner);
                Ok(())
            },
        )?;
        let (mut stripes, outs): (Vec<_>, _) = stripes.into_iter().unzip();
        let columns = stripes.iter_mut().zip(0..).flat_map(|(own, stripe)| {
            std::mem::take(&mut own.columns).into_iter().map(move |c| Column { stripe, ..c })
        });
        Ok((Self { rows, columns: columns.collect(), stripes }, outs))
    }

    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    pub fn entropy(&self, column: usize) -> Entropy {
        self.columns[column].entropy
    }

    /// The number of levels that have mass.
    pub fn level_count(&self, column: usize) -> usize {
        self.columns[column].levels as usize + 1
    }

    /// Whether the column had one value even before it was binned.
    pub fn is_constant(&self, column: usize) -> bool {
        self.columns[column].constant
    }

    /// About how many simple operations one count over a typical column takes.
    pub fn cost_per_column(&self) -> usize {
        let cost = |s: &Stripe| 30 * s.levels.len() + 3 * s.lists.len() + s.masks.len();
        20 + self.stripes.iter().map(cost).sum::<usize>() / self.columns()
    }

    /// The mass and rows of each level but the background.
    #[inline(always)]
    pub fn levels(&self, column: usize) -> impl ExactSizeIterator<Item = (u64, Level<'_>)> {
        let Column { stripe, first_level, levels, .. } = self.columns[column];
        let (stripe, rows) = (&self.stripes[stripe as usize], self.rows.count());
        stripe.levels[first_level as usize..][..levels as usize].iter().map(move |level| {
            if is_mask(level.len, rows) {
                (level.mass, Level::Mask(&stripe.masks[level.start..][..rows.div_ceil(64)]))
            } else {
                (level.mass, Level::List(&stripe.lists[level.start..][..level.len]))
            }
        })
    }
}

impl Stripe {
    fn push(&mut self, binner: &Binner) {
        let Binner { rows, entries, missing, .. } = binner;
        let mass = |bin: &[Run]| bin.iter().map(|run| run.mass).sum::<u64>();
        let has_zeros = |bin: &[Run]| bin.iter().any(|run| run.entries.is_empty());
        let background = binner.bins().max_by_key(|bin| (has_zeros(bin), mass(bin)));

        let first_level = self.levels.len();
        if let Some(background) = background {
            for bin in binner.bins().filter(|&bin| !std::ptr::eq(bin, background)) {
                self.push_level(rows, mass(bin), Run::slices(bin).map(|slice| &entries[slice]));
            }
            if !missing.is_empty() {
                let mass = rows.mass_of(missing.iter().map(|entry| entry.index as usize));
                self.push_level(rows, mass, [&missing[..]].into_iter());
            }
        }
        let masses = || self.levels[first_level..].iter().map(|level| level.mass);
        let cells = masses().chain([rows.total - masses().sum::<u64>()]);
        self.columns.push(Column {
            entropy: cells.map(|mass| rows.term(mass)).sum(),
            stripe: 0,
            first_level: first_level as u32,
            levels: masses().len() as u32,
            constant: binner.is_constant(),
        });
    }

    fn push_level<'a>(
        &mut self,
        rows: &Rows,
        mass: u64,
        slices: impl Iterator<Item = &'a [Entry]> + Clone,
    ) {
        let weighted = rows.is_weighted();
        let len = if weighted { slices.clone().map(<[Entry]>::len).sum() } else { mass as usize };
        let start;
        if is_mask(len, rows.count()) {
            start = self.masks.len();
            self.masks.resize(start + rows.count().div_ceil(64), 0);
            let mask = &mut self.masks[start..];
            for entries in slices {
                let row = |i: usize| entries[i].index as usize;
                scatter(entries.len(), row, |row| mask[row / 64] |= 1 << (row % 64));
            }
        } else {
            start = self.lists.len();
            slices.for_each(|entries| self.lists.extend(entries.iter().map(|entry| entry.index)));
        }
        self.levels.push(StoredLevel { mass, start, len });
    }
}
