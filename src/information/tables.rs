//! The criteria from plain tables of counts, which add up over blocks of rows.

use super::chance::{Chance, Grade};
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

/// The entropy of a column or a pair, alone and together with the class, and its filled levels.
#[derive(Clone, Copy)]
pub struct Entropies {
    pub alone: Entropy,
    pub with_class: Entropy,
    pub levels: usize,
}

/// Where a column stands after some picks.
#[derive(Clone, Copy)]
pub struct Standing {
    pub total: f64,
    pub score: f64,
    pub grade: Grade,
}

/// A criterion, and what it must know of the whole table.
pub struct Rule {
    pub criterion: Criterion,
    pub class_entropy: Entropy,
    /// Absent for the published formula.
    pub chance: Option<Chance>,
}

impl Rule {
    /// A column's standing before any pick.
    pub fn first(&self, own: Entropies) -> Standing {
        let score = self.relevance(own);
        let grade = self.chance.as_ref().map_or(0, |chance| chance.alone(score, own.levels));
        Standing { total: self.criterion.start(score), score, grade }
    }

    /// Its standing after the `nth` pick, from the entropies of the column, the pick and both.
    pub fn next(
        &self,
        [own, pick, both]: [Entropies; 3],
        total: f64,
        grade: Grade,
        nth: usize,
    ) -> Standing {
        let (criterion, relevance) = (self.criterion, self.relevance(own));
        let picked = Picked {
            relevance: self.relevance(pick),
            entropy: bits(pick.alone),
            entropy_with_class: bits(pick.with_class),
            levels: pick.levels,
            nth,
        };
        let (given_pick, given_both) = (both.alone - pick.alone, both.with_class - pick.with_class);
        let pair = Pair::new(relevance, own.alone, given_pick, given_both);
        let total = criterion.fold(total, criterion.term(picked, pair));
        let regrade = |chance| criterion.regrade(chance, grade, own.levels, picked, pair);
        let grade = self.chance.as_ref().map_or(grade, regrade);
        Standing { total, score: criterion.score(relevance, total, nth), grade }
    }

    fn relevance(&self, own: Entropies) -> f64 {
        bits(own.alone + self.class_entropy - own.with_class)
    }
}
