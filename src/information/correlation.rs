//! Subsets by symmetric uncertainty: FCBF (Yu & Liu, 2003) and CFS (Hall, 1999).

use std::collections::{HashMap, HashSet};

use super::Table;
use super::best_first::{Merit, PATIENCE, best_first, columns_of};
use super::chance::POSSIBLE;
use crate::error::Result;
use crate::exec::Context;
use crate::search::{Pick, Search, drive};
use crate::ties::tie_floor;

/// Takes the most relevant column, and drops those that are nearer to it than to the class.
pub struct Fcbf<'a> {
    table: &'a Table,
    candidates: Vec<usize>,
    /// Whether a column survives that is exactly as near to a pick as to the class.
    spare_ties: bool,
}

impl<'a> Fcbf<'a> {
    pub fn new(table: &'a Table, threshold: f64) -> Self {
        Self { table, candidates: relevant(table, threshold), spare_ties: false }
    }
}

impl Search for Fcbf<'_> {
    fn propose(&mut self, _: &Context) -> Result<Option<usize>> {
        Ok(self.candidates.first().copied())
    }

    fn accept(&mut self, ctx: &Context, column: usize) -> Result<f64> {
        let mut to_pick = self.table.correlations(ctx, column, &self.candidates)?.into_iter();
        self.candidates.retain(|&other| {
            let (pick, class) = (to_pick.next().unwrap_or_default(), self.table.correlation(other));
            let survives =
                if self.spare_ties { tie_floor(pick) <= class } else { pick < tie_floor(class) };
            survives && other != column
        });
        Ok(self.table.correlation(column))
    }
}

/// The columns above `threshold` up to the grade [`POSSIBLE`], or else of the best there is.
fn relevant(table: &Table, threshold: f64) -> Vec<usize> {
    let mut columns = table.ranked(Table::correlation);
    columns.retain(|&column| table.correlation(column) > threshold);
    let last = columns.first().map_or(0, |&best| table.grade(best)).max(POSSIBLE);
    columns.retain(|&column| table.grade(column) <= last);
    columns
}

/// Searches the columns of the best grade, and goes on from there with the doubtful ones, which
/// come last. Columns that the locally predictive step adds have a gain of zero.
pub fn cfs(
    ctx: &Context,
    table: &Table,
    keep: &[usize],
    locally_predictive: bool,
) -> Result<Vec<Pick>> {
    let candidates = relevant(table, 0.0);
    let best = candidates.chunk_by(|&a, &b| table.grade(a) == table.grade(b)).next();
    let best = best.unwrap_or_default();
    let mut picks = best_first(ctx, Hall::new(table, best), 0.0, keep)?;
    if best.len() < candidates.len() {
        let mut all = candidates.clone();
        all.sort_by(|&a, &b| table.correlation(b).total_cmp(&table.correlation(a)));
        picks = best_first(ctx, Hall::new(table, &all), 0.0, &columns_of(&picks))?;
    }
    if locally_predictive {
        let found = columns_of(&picks);
        let all =
            drive(ctx, &mut Fcbf { table, candidates, spare_ties: true }, &found, usize::MAX)?;
        picks.extend(all[found.len()..].iter().map(|pick| Pick { gain: 0.0, ..*pick }));
    }
    picks[keep.len()..].sort_by_key(|pick| table.grade(pick.column));
    Ok(picks)
}

/// Hall's merit: the summed correlation with the class, over the root of the summed
/// correlations within the subset.
struct Hall<'a> {
    table: &'a Table,
    /// The most relevant first.
    candidates: &'a [usize],
    /// The later candidates could not matter even if they had no redundancy.
    reach: usize,
    /// Each member's correlations with the candidates within reach.
    rows: HashMap<usize, Vec<f64>>,
    /// The redundancy of a subset's last member with the others.
    pairs: HashMap<Vec<usize>, f64>,
}

impl<'a> Hall<'a> {
    fn new(table: &'a Table, candidates: &'a [usize]) -> Self {
        Self { table, candidates, reach: 64, rows: HashMap::new(), pairs: HashMap::new() }
    }

    /// The numerator of a subset's merit, and the square of its denominator.
    fn sums(&mut self, ctx: &Context, subset: &[usize]) -> Result<(f64, f64)> {
        let mut within = subset.len() as f64;
        for (at, &member) in subset.iter().enumerate() {
            if !self.pairs.contains_key(&subset[..=at]) {
                let sum = self.table.correlations(ctx, member, &subset[..at])?.iter().sum();
                self.pairs.insert(subset[..=at].to_vec(), sum);
            }
            within += 2.0 * self.pairs[&subset[..=at]];
        }
        Ok((subset.iter().map(|&member| self.table.correlation(member)).sum(), within))
    }

    fn redundancies(&mut self, ctx: &Context, subset: &[usize], reach: usize) -> Result<Vec<f64>> {
        let mut sums = vec![0.0; reach];
        for &member in subset {
            let row = self.rows.entry(member).or_default();
            if row.len() < reach {
                row.extend(self.table.correlations(
                    ctx,
                    member,
                    &self.candidates[row.len()..reach],
                )?);
            }
            for (sum, &correlation) in sums.iter_mut().zip(&*row) {
                // Hall's merit can rise with a column whose bins are those of a strong member.
                let is_barred = self.table.chance.is_some() && correlation >= tie_floor(1.0);
                *sum += if is_barred { f64::INFINITY } else { correlation };
            }
        }
        Ok(sums)
    }
}

impl Merit for Hall<'_> {
    fn with(&mut self, ctx: &Context, subset: &[usize], column: usize) -> Result<f64> {
        let (with_class, within) = self.sums(ctx, &[subset, &[column]].concat())?;
        Ok(with_class / within.sqrt())
    }

    fn extensions(
        &mut self,
        ctx: &Context,
        subset: &[usize],
        incumbent: f64,
    ) -> Result<Vec<(usize, f64)>> {
        let (table, (with_class, within)) = (self.table, self.sums(ctx, subset)?);
        let merit = |column, redundancy: f64| {
            (with_class + table.correlation(column)) / (within + 1.0 + 2.0 * redundancy).sqrt()
        };
        let members: HashSet<usize> = subset.iter().copied().collect();
        loop {
            let reach = self.reach.min(self.candidates.len());
            let mut merits: Vec<_> = (self
                .candidates
                .iter()
                .zip(self.redundancies(ctx, subset, reach)?))
            .filter(|(column, redundancy)| redundancy.is_finite() && !members.contains(column))
            .map(|(&column, redundancy)| (column, merit(column, redundancy)))
            .collect();
            let hope = self.candidates.get(reach).map(|&next| merit(next, 0.0));
            let beats = |hope| merits.iter().filter(|(_, merit)| tie_floor(*merit) > hope).count();
            if hope.is_none_or(|hope| hope <= incumbent && beats(hope) >= PATIENCE) {
                merits.sort_unstable_by_key(|&(column, _)| column);
                return Ok(merits);
            }
            self.reach *= 2;
        }
    }
}
