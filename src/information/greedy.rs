//! Forward selection by a pairwise criterion.
//!
//! The candidates of the best grade compete, so that noise, which is redundant with nothing,
//! cannot pass a useful column that repeats part of the picks.
//!
//! A candidate's terms are counted only while it might still win. Its total always takes them
//! in the order of the picks, so how the threads race changes the work and never the result.

use std::sync::Mutex;

use super::chance::{Grade, SPENT};
use super::criteria::{Criterion, Pair, Picked};
use super::{Table, block};
use crate::codes::{Partner, Tally, bits};
use crate::error::Result;
use crate::exec::Context;
use crate::search::Search;
use crate::ties::tie_floor;

pub struct Greedy<'a> {
    picks: Picks<'a>,
    /// The most relevant come first and set a high bar. The rest follow as they lie in memory.
    candidates: Vec<Candidate>,
}

struct Candidate {
    column: u32,
    /// How many picks `total` covers.
    seen: u32,
    grade: Grade,
    total: f64,
    relevance: f64,
    /// The most that the column can tell of the class.
    capacity: f64,
}

struct Picks<'a> {
    table: &'a Table,
    criterion: Criterion,
    /// Each pick, as a partner alone and, where the criterion needs it, with the class.
    partners: Vec<(Picked, Partner, Option<Partner>)>,
    /// The running sums of the picks' ceilings, from zero.
    ceilings: Vec<[f64; 2]>,
}

const TAKEN: u32 = u32::MAX;

/// A candidate's grade, which counts first, and its score.
#[derive(Clone, Copy)]
struct Mark {
    grade: Grade,
    score: f64,
}

impl Mark {
    const WORST: Self = Self { grade: SPENT, score: f64::MIN };

    #[inline(always)]
    fn reaches(self, other: Self) -> bool {
        self.grade < other.grade || self.grade == other.grade && self.score >= other.score
    }

    fn max(self, other: Self) -> Self {
        if self.reaches(other) { self } else { other }
    }

    /// The least mark that ties with this one.
    fn floor(self) -> Self {
        Self { score: tie_floor(self.score), ..self }
    }
}

impl<'a> Greedy<'a> {
    pub fn new(table: &'a Table, criterion: Criterion) -> Self {
        let picks = Picks { table, criterion, partners: Vec::new(), ceilings: vec![[0.0; 2]] };
        let mut columns = table.ranked(Table::relevance);
        let leaders = columns.len().min(256 + columns.len() / 64);
        columns[leaders..].sort_unstable();
        Self { candidates: columns.iter().map(|&column| picks.candidate(column)).collect(), picks }
    }
}

impl Search for Greedy<'_> {
    fn propose(&mut self, ctx: &Context) -> Result<Option<usize>> {
        let (picks, size) = (&self.picks, block(&self.candidates));
        let cost = self.candidates.len() * picks.table.cost_per_column;
        let bar = Mutex::new(Mark::WORST);
        let blocks = self.candidates.chunks_mut(size);
        let finalists = ctx.map_with(cost, blocks, Tally::default, |tally, candidates| {
            let (mut best, mut finalists) = (*bar.lock().unwrap(), Vec::new());
            for candidate in candidates.iter_mut().filter(|candidate| candidate.seen != TAKEN) {
                if let Some(mark) = picks.mark(candidate, best.floor(), tally) {
                    finalists.push((candidate.column as usize, mark));
                    best = best.max(mark);
                }
            }
            let mut bar = bar.lock().unwrap();
            *bar = bar.max(best);
            Ok(finalists)
        })?;
        let floor = bar.into_inner().unwrap().floor();
        let winners = finalists.into_iter().flatten().filter(|&(_, mark)| mark.reaches(floor));
        Ok(winners.map(|(column, _)| column).min())
    }

    fn accept(&mut self, _: &Context, column: usize) -> Result<f64> {
        let mut flat = self.picks.candidate(column);
        let candidate = self.candidates.iter_mut().find(|c| c.column as usize == column);
        let candidate = candidate.unwrap_or(&mut flat);
        let mark = self.picks.mark(candidate, Mark::WORST.floor(), &mut Tally::default());
        candidate.seen = TAKEN;
        self.picks.push(column)?;
        Ok(mark.map_or(0.0, |mark| mark.score))
    }
}

impl Picks<'_> {
    fn candidate(&self, column: usize) -> Candidate {
        let (table, relevance) = (self.table, self.table.relevance(column));
        let capacity = bits(table.codes.entropy(column).min(table.class_entropy));
        let total = self.criterion.start(relevance);
        Candidate {
            column: column as u32,
            seen: 0,
            grade: table.grade(column),
            total,
            relevance,
            capacity,
        }
    }

    fn push(&mut self, column: usize) -> Result<()> {
        let (table, alone) = (self.table, Partner::of_column(&self.table.codes, column)?);
        let picked = Picked {
            relevance: table.relevance(column),
            entropy: bits(alone.entropy),
            entropy_with_class: bits(alone.entropy + table.class_entropy - table.relevance[column]),
            levels: table.codes.level_count(column),
            nth: self.partners.len() + 1,
        };
        let with_class =
            self.criterion.is_conditional().then(|| alone.and_classes(&table.codes.rows));
        let ([a, b], [sum_a, sum_b]) =
            (self.criterion.ceiling(picked), self.ceilings[self.partners.len()]);
        self.ceilings.push([sum_a + a, sum_b + b]);
        self.partners.push((picked, alone, with_class.transpose()?));
        Ok(())
    }

    /// The candidate's mark, or nothing as soon as it is sure to fall short of `floor`.
    #[inline(always)]
    fn mark(&self, candidate: &mut Candidate, floor: Mark, tally: &mut Tally) -> Option<Mark> {
        let count = self.partners.len();
        loop {
            let seen = candidate.seen as usize;
            let [a, b] = [0, 1].map(|i| self.ceilings[count][i] - self.ceilings[seen][i]);
            let total = candidate.total + (a + b * candidate.capacity);
            let may_rise = seen < count && self.criterion.rewards_interaction();
            let most = Mark {
                grade: if may_rise { 0 } else { candidate.grade },
                score: self.criterion.score(candidate.relevance, total, count),
            };
            if !most.reaches(floor) || seen == count {
                return most.reaches(floor).then_some(most);
            }
            self.advance(candidate, tally);
        }
    }

    fn advance(&self, candidate: &mut Candidate, tally: &mut Tally) {
        let (codes, column) = (&self.table.codes, candidate.column as usize);
        let (picked, alone, with_class) = &self.partners[candidate.seen as usize];
        let given_pick = codes.entropy_given(column, alone, tally);
        let given_both =
            with_class.as_ref().map_or(0, |both| codes.entropy_given(column, both, tally));
        let pair = Pair::new(candidate.relevance, codes.entropy(column), given_pick, given_both);
        candidate.total = self.criterion.fold(candidate.total, self.criterion.term(*picked, pair));
        if let Some(chance) = &self.table.chance {
            let levels = codes.level_count(column);
            candidate.grade =
                self.criterion.regrade(chance, candidate.grade, levels, *picked, pair);
        }
        candidate.seen += 1;
    }
}
