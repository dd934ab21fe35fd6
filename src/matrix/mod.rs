//! One borrowed view over dense, CSR and CSC storage, and the passes that depend on storage.

mod check;
mod columns;
mod compressed;
mod fold;
mod gram;
mod lane;
mod lists;
mod pairs;
mod precision;
mod product;
pub mod simd;
mod sort;
mod square;
mod stored;
mod transposed;

use std::ops::Range;

pub use columns::Entry;
pub use compressed::Compressed;
pub use fold::{Fold, Grouping};
pub use gram::{Batch, Gram, RowMeasure, Space};
pub use lane::{Indices, Lane, Values};
pub use lists::Lists;
pub use pairs::Pair;
pub use precision::{Exact, ExactManhattan, Norm, Precision, Rounded, RoundedManhattan};
pub use sort::Sorter;
pub use square::for_each_mirrored;
pub use stored::Bounds;
pub use transposed::Octet;

use crate::error::{Error, Result};
use crate::exec::blocks;

/// Which lanes are stored one after another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Major {
    Rows,
    Columns,
}

/// Where the stored values of a CSR or CSC matrix lie.
#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    pub indices: Indices<'a>,
    pub starts: Indices<'a>,
}

#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub rows: usize,
    pub columns: usize,
    major: Major,
    values: Values<'a>,
    pattern: Option<Pattern<'a>>,
}

impl<'a> Matrix<'a> {
    /// Checks the lengths alone. Passes expect a pattern that [`Self::is_canonical`] accepted.
    pub fn new(
        (rows, columns): (usize, usize),
        major: Major,
        values: Values<'a>,
        pattern: Option<Pattern<'a>>,
    ) -> Result<Self> {
        if rows.max(columns) >= u32::MAX as usize {
            let shape = format!("X is {rows} x {columns}");
            return Err(Error::Invalid(format!("{shape}; the limit is 2^32 - 2 on each side")));
        }
        let matrix = Self { rows, columns, major, values, pattern };
        let lengths_agree = match pattern {
            None => rows.checked_mul(columns) == Some(values.len()),
            Some(Pattern { indices, starts }) => {
                indices.len() == values.len() && starts.len() == matrix.lane_shape().0 + 1
            }
        };
        if !lengths_agree {
            let problem =
                "X is corrupt: the lengths of data, indices and indptr do not fit its shape";
            return Err(Error::Invalid(problem.into()));
        }
        Ok(matrix)
    }

    /// The number of stored values, which is what one pass costs.
    pub fn stored(&self) -> usize {
        self.values.len()
    }

    /// A row of any matrix but a CSC one.
    #[inline]
    pub fn row(&self, row: usize) -> Lane<'a> {
        self.lane(Major::Rows, row)
    }

    /// A column of any matrix but a CSR one.
    #[inline]
    pub fn column(&self, column: usize) -> Lane<'a> {
        self.lane(Major::Columns, column)
    }

    #[inline]
    fn lane(&self, direction: Major, index: usize) -> Lane<'a> {
        let (lanes, len) = self.lane_shape();
        match self.pattern {
            None if direction == self.major => Lane::dense(self.values, index * len, len, 1),
            None => Lane::dense(self.values, index, lanes, len),
            Some(Pattern { indices, starts }) => {
                assert_eq!(direction, self.major, "a sparse matrix is read along its lanes");
                Lane::sparse(self.values, indices, starts.at(index)..starts.at(index + 1))
            }
        }
    }

    /// The number of stored lanes, and the length of each.
    #[inline]
    fn lane_shape(&self) -> (usize, usize) {
        match self.major {
            Major::Rows => (self.rows, self.columns),
            Major::Columns => (self.columns, self.rows),
        }
    }

    /// Cuts the columns into at most `parts` ranges that hold similar numbers of stored values.
    fn stripes(&self, parts: usize) -> Vec<Range<usize>> {
        const SAMPLES_PER_PART: usize = 256;
        let parts = parts.clamp(1, self.columns.max(1));
        let Some(pattern) = self.pattern.filter(|_| parts > 1 && self.stored() > 0) else {
            return blocks(0..self.columns, self.columns.div_ceil(parts)).collect();
        };
        let mut cuts: Vec<usize> = if self.major == Major::Columns {
            let share = |part| self.stored() * part / parts;
            (1..parts)
                .map(|part| pattern.starts.first_at_least(0..self.columns, share(part)))
                .collect()
        } else {
            let places = self.sample(parts * SAMPLES_PER_PART);
            let mut sample: Vec<usize> = places.map(|at| pattern.indices.at(at)).collect();
            sample.sort_unstable();
            (1..parts).map(|part| sample[part * SAMPLES_PER_PART]).collect()
        };
        cuts.insert(0, 0);
        cuts.push(self.columns);
        cuts.dedup();
        cuts.windows(2).map(|cut| cut[0]..cut[1]).collect()
    }
}
