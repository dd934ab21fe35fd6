//! Binned columns whose code can be looked up by row.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::codes::{Binner, Binning, Method, Rows, Run};
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::simd::prefetch;
use crate::matrix::{Entry, Matrix};

/// Codes number 64, so that a set of them is one word. This is the last.
pub(super) const MISSING: u8 = 63;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Column {
    pub nominal: bool,
    pub codes: Storage,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Storage {
    Dense(Box<[u8]>),
    /// The code of most rows, and the other rows in ascending order with theirs.
    Sparse(u8, Box<[(u32, u8)]>),
}

/// The distinct columns that vary. Copies would share out their importance by chance.
pub struct Columns {
    pub rows: usize,
    distinct: Vec<Column>,
    /// For each column of the matrix, its place among the distinct ones.
    pub places: Vec<Option<usize>>,
}

impl Columns {
    /// The columns in `ignored`, which ascend, are taken as constant.
    pub fn new(
        ctx: &Context,
        matrix: &Matrix,
        rows: &Rows,
        (nominal, ignored): (&[bool], &[usize]),
    ) -> Result<Self> {
        let binning = Binning { method: Method::Quantile, count: Some(MISSING.into()) };
        ctx.begin("binning", matrix.columns);
        let stripes = matrix.map_columns(
            ctx,
            || Binner::new(ctx, rows, binning),
            |binner, out: &mut Vec<Option<Column>>, column, entries| {
                binner.bin(column, entries, nominal[column])?;
                let varies = !binner.is_constant() && ignored.binary_search(&column).is_err();
                out.push(varies.then(|| Column::new(binner, nominal[column])));
                Ok(())
            },
        )?;
        let mut seen = HashMap::with_capacity(matrix.columns);
        let places = stripes.iter().flatten().map(|column| {
            let next = seen.len();
            column.as_ref().map(|column| *seen.entry(column).or_insert(next))
        });
        let (places, mut distinct): (Vec<_>, _) = (places.collect(), Vec::new());
        for (column, &place) in stripes.into_iter().flatten().zip(&places) {
            distinct.extend(column.filter(|_| place == Some(distinct.len())));
        }
        Ok(Self { rows: matrix.rows, distinct, places })
    }

    pub fn count(&self) -> usize {
        self.distinct.len()
    }

    /// Asks for the columns that come a little later in `upcoming`, at about `row`.
    #[inline(always)]
    pub(super) fn prefetch(&self, upcoming: &[u32], row: u32) {
        if let Some(&[near, .., far]) = upcoming.get(4..9) {
            prefetch(&self.distinct, far as usize);
            match &self.distinct[near as usize].codes {
                Storage::Dense(codes) => prefetch(codes, row as usize),
                Storage::Sparse(_, others) => prefetch(others, 0),
            }
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, place: usize) -> &Column {
        &self.distinct[place]
    }
}

impl Column {
    fn new(binner: &Binner, nominal: bool) -> Self {
        let (rows, entries) = (binner.rows.count(), &binner.entries);
        let mut bins: Vec<&[Run]> = binner.bins().collect();
        if nominal {
            // An order that does not depend on how the levels are coded.
            let first_row =
                |run: &Run| entries[run.entries.clone()].first().map(|entry| entry.index);
            let mass = |bin: &[Run]| bin.iter().map(|run| run.mass).sum::<u64>();
            bins.sort_by_key(|bin| (Reverse(mass(bin)), bin.iter().map(first_row).min()));
        }
        let code = |place: usize| place.min(usize::from(MISSING) - 1) as u8;
        let zeros = bins.iter().position(|bin| bin.iter().any(|run| run.entries.is_empty()));
        let background = zeros.map_or(0, code);
        let visit = |set: &mut dyn FnMut(&[Entry], u8)| {
            for (place, bin) in bins.iter().enumerate().filter(|&(at, _)| code(at) != background) {
                Run::slices(bin).for_each(|slice| set(&entries[slice], code(place)));
            }
            set(&binner.missing, MISSING);
        };
        let stored = entries.len() + binner.missing.len();
        let codes = if 32 * stored >= rows {
            let mut codes = vec![background; rows];
            visit(&mut |entries, code| entries.iter().for_each(|e| codes[e.index as usize] = code));
            Storage::Dense(codes.into())
        } else {
            let mut others = Vec::with_capacity(stored);
            visit(&mut |entries, code| others.extend(entries.iter().map(|e| (e.index, code))));
            others.sort_unstable();
            Storage::Sparse(background, others.into())
        };
        Self { nominal, codes }
    }

    #[inline(always)]
    pub fn code(&self, row: u32) -> u8 {
        match &self.codes {
            Storage::Dense(codes) => codes[row as usize],
            Storage::Sparse(background, others) => others
                .binary_search_by_key(&row, |&(row, _)| row)
                .map_or(*background, |at| others[at].1),
        }
    }

    /// The background and the other rows, if reading them beats looking up `count` rows.
    #[inline(always)]
    pub fn as_list(&self, count: usize) -> Option<(u8, &[(u32, u8)])> {
        match &self.codes {
            Storage::Sparse(background, others) if others.len() < 8 * count => {
                Some((*background, others))
            }
            _ => None,
        }
    }
}
