//! Selection by entropy and by consistency, over discretised columns.

mod best_first;
mod chance;
mod consistency;
mod correlation;
mod criteria;
mod greedy;
mod support;
mod tables;

pub use chance::{Chance, Grade};
pub use consistency::{consistency, interact};
pub use correlation::{Fcbf, cfs};
pub use criteria::Criterion;
pub use greedy::Greedy;
pub use tables::{Entropies, Rule, Standing, count_tables, entropy_of};

use crate::codes::{Codes, Entropy, Partner, Tally, bits, symmetric_uncertainty};
use crate::error::Result;
use crate::exec::Context;

/// Discretised columns, and what each says of the class.
pub struct Table {
    pub codes: Codes,
    class_entropy: Entropy,
    relevance: Vec<Entropy>,
    cost_per_column: usize,
    /// Absent where the searches follow their published formulas. All grades are then 0.
    chance: Option<Chance>,
    grades: Vec<Grade>,
}

impl Table {
    pub fn new(ctx: &Context, codes: Codes, textbook: bool) -> Result<Self> {
        let (classes, cost_per_column) =
            (Partner::of_classes(&codes.rows)?, codes.cost_per_column());
        let (rows, columns) = (&codes.rows, Vec::from_iter(0..codes.columns()));
        let varied = columns.iter().filter(|&&column| !codes.is_constant(column)).count();
        let sizes = rows.classes.iter().map(|&mass| rows.observations(mass));
        let mut table = Self {
            chance: (!textbook).then(|| Chance::new(sizes, varied)),
            grades: vec![0; columns.len()],
            codes,
            class_entropy: classes.entropy,
            relevance: Vec::new(),
            cost_per_column,
        };
        table.relevance =
            table.map(ctx, &columns, |column, tally| table.shared(column, &classes, tally))?;
        if let Some(chance) = &table.chance {
            table.grades = table.map(ctx, &columns, |column, _| {
                chance.alone(table.relevance(column), table.codes.level_count(column))
            })?;
        }
        Ok(table)
    }

    /// How far a column's relevance is from chance.
    pub fn grade(&self, column: usize) -> Grade {
        self.grades[column]
    }

    /// The mutual information of a column and the class, in bits.
    pub fn relevance(&self, column: usize) -> f64 {
        bits(self.relevance[column])
    }

    /// The symmetric uncertainty of a column and the class.
    pub fn correlation(&self, column: usize) -> f64 {
        symmetric_uncertainty(
            self.relevance[column],
            self.codes.entropy(column) + self.class_entropy,
        )
    }

    /// The mutual information of a column and a partner.
    fn shared(&self, column: usize, partner: &Partner, tally: &mut Tally) -> Entropy {
        self.codes.entropy(column) - self.codes.entropy_given(column, partner, tally)
    }

    /// The symmetric uncertainty of `member` and each of `columns`.
    fn correlations(&self, ctx: &Context, member: usize, columns: &[usize]) -> Result<Vec<f64>> {
        let partner = Partner::of_column(&self.codes, member)?;
        self.map(ctx, columns, |column, tally| {
            let entropies = self.codes.entropy(column) + partner.entropy;
            symmetric_uncertainty(self.shared(column, &partner, tally), entropies)
        })
    }

    /// The columns with more than one level, by grade, then by descending `score`, and then by index.
    fn ranked(&self, score: fn(&Self, usize) -> f64) -> Vec<usize> {
        let varied = (0..self.codes.columns()).filter(|&column| self.codes.entropy(column) > 0);
        // Scores are not negative, so their bits are in order. The last are rounding.
        let mut keys: Vec<_> = varied
            .map(|c| (u64::from(self.grade(c)) << 52 | !score(self, c).to_bits() >> 12, c))
            .collect();
        keys.sort_unstable();
        keys.into_iter().map(|(_, column)| column).collect()
    }

    fn map<R: Send + Copy>(
        &self,
        ctx: &Context,
        columns: &[usize],
        measure: impl Fn(usize, &mut Tally) -> R + Sync,
    ) -> Result<Vec<R>> {
        let (cost, blocks) = (columns.len() * self.cost_per_column, columns.chunks(block(columns)));
        let results = ctx.map_with(cost, blocks, Tally::default, |tally, columns| {
            Ok(columns.iter().map(|&column| measure(column, tally)).collect::<Vec<_>>())
        })?;
        Ok(results.concat())
    }
}

/// How many candidates make one task.
fn block<T>(candidates: &[T]) -> usize {
    (candidates.len() / 32).clamp(1, 4096)
}
