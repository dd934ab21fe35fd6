//! Rows as points, and weighted sums over pairs of them.

use crate::buffer::zeroed;
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::{Gram, Matrix, Pair, Precision, Space};

pub struct Points<'a> {
    pub matrix: Matrix<'a>,
    /// Under the Manhattan norm, it must put every column between 0 and `RoundedManhattan::SPAN`.
    pub space: Space<'a>,
    /// What each row adds to all its Manhattan distances. Gaps are expressed so.
    pub offsets: &'a [f64],
    /// The rows whose neighbours are wanted, in ascending order.
    pub scored: &'a [u32],
}

impl Points<'_> {
    pub(super) fn distance<P: Precision>(&self, a: u32, b: u32, scratch: &mut Vec<f64>) -> f64 {
        let (a, b) = (a as usize, b as usize);
        self.matrix.distance::<P>(a, b, self.space.scale, scratch)
            + self.offsets[a]
            + self.offsets[b]
    }

    /// Of the `rows` that `gram` was made of, with their offsets.
    pub(super) fn own_products<P: Precision>(&self, gram: &Gram<P>, rows: &[u32]) -> Vec<f64> {
        let measures = gram.measures.iter().zip(rows);
        measures.map(|(measure, &row)| measure.own_product + self.offsets[row as usize]).collect()
    }
}

/// What a rule's weighted pairs add up to.
pub struct Sums {
    /// Each column's absolute differences, in the units of the matrix.
    pub columns: Vec<f64>,
    /// The weight of the pairs that each row is in, where any row has an offset.
    pub rows: Vec<f64>,
    /// What the rule adds to every column.
    pub constant: f64,
    /// One neighbour of each scored row, which shows how much neighbours differ.
    pub neighbours: Vec<u32>,
}

impl Sums {
    pub(super) fn new(points: &Points) -> Result<Self> {
        let Matrix { rows, columns, .. } = points.matrix;
        let (columns, rows) = (zeroed(&[columns])?, zeroed(&[rows])?);
        Ok(Self { columns, rows, constant: 0.0, neighbours: Vec::new() })
    }

    pub(super) fn add(&mut self, ctx: &Context, points: &Points, sets: &[Vec<Pair>]) -> Result<()> {
        for sums in points.matrix.absolute_differences(ctx, sets)?.chunks(self.columns.len()) {
            self.columns.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        }
        if points.offsets.iter().any(|&offset| offset != 0.0) {
            for pair in sets.iter().flatten() {
                self.rows[pair.row as usize] += pair.weight;
                self.rows[pair.other as usize] += pair.weight;
            }
        }
        Ok(())
    }
}

/// One partner of each row, from the class that gives it the most. A row's pairs must be adjacent.
pub(super) fn one_for_each_row(pairs: &[Pair]) -> impl Iterator<Item = u32> {
    pairs.chunk_by(|a, b| a.row == b.row).map(|own| {
        // Starting at another place for each row gives classes of equal weight their turns.
        let (before, after) = own.split_at(own[0].row as usize % own.len());
        let lightest = after.iter().chain(before).min_by(|a, b| a.weight.total_cmp(&b.weight));
        lightest.expect("a chunk is not empty").other
    })
}
