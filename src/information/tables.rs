//! The criteria from plain tables of counts, which add up over blocks of rows.

use super::criteria::{Criterion, Pair, Picked};
use crate::buffer::zeroed;
use crate::codes::{Entropy, bits, term_of};
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::{Grouping, Matrix};

/// Columns x `levels` x groups, for a matrix of codes that is stored by columns.
pub fn count_tables(
    ctx: &Context,
    codes: &Matrix,
    grouping: Grouping,
    levels: usize,
) -> Result<Vec<f64>> {
    let (Grouping { class_of, classes: groups, weights }, totals) = (grouping, grouping.totals());
    let mut tables: Vec<f64> = zeroed(&[codes.columns, levels, groups])?;
    let tasks = tables.chunks_mut(16 * levels * groups).zip((0..).step_by(16));
    ctx.map(2 * codes.stored(), tasks, |(tables, first)| {
        for (table, column) in tables.chunks_mut(levels * groups).zip(first..) {
            let cell =
                |row: usize, code: usize| (code * groups + class_of[row] as usize, weights[row]);
            codes.column(column).scatter_codes(cell, |(cell, weight)| table[cell] += weight);
            // Zeros need not be stored.
            for (group, total) in totals.iter().enumerate() {
                let left = total - table[group..].iter().step_by(groups).skip(1).sum::<f64>();
                table[group] = if left > 1e-12 * total { left } else { 0.0 };
            }
        }
        Ok(())
    })?;
    Ok(tables)
}

pub fn entropy_of(table: &[f64]) -> Entropy {
    let total: f64 = table.iter().sum();
    table.iter().map(|cell| term_of(cell / total)).sum()
}

/// The entropy of something, and of it together with the class.
#[derive(Clone, Copy)]
pub struct Entropies(pub Entropy, pub Entropy);

impl Entropies {
    fn relevance(self, class: Entropy) -> f64 {
        bits(self.0 + class - self.1)
    }
}

impl Criterion {
    /// A column's total and score before any pick. `class` is the entropy of the class.
    pub fn first(self, class: Entropy, own: Entropies) -> (f64, f64) {
        (self.start(own.relevance(class)), own.relevance(class))
    }

    /// Likewise after the `count`th pick, given the entropies of the column, the pick and both.
    pub fn next(
        self,
        class: Entropy,
        [own, pick, both]: [Entropies; 3],
        total: f64,
        count: usize,
    ) -> (f64, f64) {
        let (given_pick, given_both) = (both.0 - pick.0, both.1 - pick.1);
        let picked = Picked {
            relevance: pick.relevance(class),
            entropy: bits(pick.0),
            entropy_with_class: bits(pick.1),
        };
        let pair = Pair::new(own.relevance(class), own.0, given_pick, given_both);
        let total = self.fold(total, self.term(picked, pair));
        (total, self.score(own.relevance(class), total, count))
    }
}
