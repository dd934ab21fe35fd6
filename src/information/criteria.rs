//! The greedy criteria (Brown et al., 2012): each is a term for a pair of columns, and a fold.

use super::chance::{Chance, Grade, SPENT};
use crate::codes::{Entropy, bits};

#[derive(Clone, Copy, PartialEq)]
pub enum Criterion {
    Mifs { beta: f64 },
    MifsU { beta: f64 },
    Mrmr,
    Jmi,
    Jmim,
    Cmim,
    Cife,
    Icap,
    Disr,
}

use Criterion::*;

/// What is known of a picked column s, in bits.
#[derive(Clone, Copy)]
pub(super) struct Picked {
    /// I(s; Y)
    pub relevance: f64,
    /// H(s)
    pub entropy: f64,
    /// H(s, Y)
    pub entropy_with_class: f64,
    pub levels: usize,
    /// Its place among the picks, from 1.
    pub nth: usize,
}

/// What is known of a candidate f beside s. The last two need [`Criterion::is_conditional`].
#[derive(Clone, Copy)]
pub(super) struct Pair {
    /// I(f; Y)
    pub relevance: f64,
    /// Whether H(f | s) is zero.
    pub is_determined: bool,
    /// I(f; s)
    pub redundancy: f64,
    /// I(f; Y | s)
    pub news: f64,
    /// H(f | s, Y)
    pub unexplained: f64,
}

impl Pair {
    /// From H(f), H(f | s) and H(f | s, Y).
    #[inline(always)]
    pub fn new(relevance: f64, alone: Entropy, given_pick: Entropy, given_both: Entropy) -> Self {
        let (redundancy, news) = (bits(alone - given_pick), bits(given_pick - given_both));
        let is_determined = bits(given_pick) == 0.0;
        Self { relevance, is_determined, redundancy, news, unexplained: bits(given_both) }
    }
}

impl Criterion {
    pub(super) fn is_conditional(self) -> bool {
        !matches!(self, Mifs { .. } | MifsU { .. } | Mrmr)
    }

    /// Whether a column can score by what it tells only beside a pick. CMIM and ICAP never
    /// give a column more than its relevance.
    pub(super) fn rewards_interaction(self) -> bool {
        matches!(self, Jmi | Jmim | Cife | Disr)
    }

    /// The grade of a candidate f of this many `levels`, once s is picked.
    #[inline]
    pub(super) fn regrade(
        self,
        chance: &Chance,
        grade: Grade,
        levels: usize,
        s: Picked,
        f: Pair,
    ) -> Grade {
        if f.is_determined || grade == SPENT {
            SPENT
        } else if grade > 0 && self.rewards_interaction() {
            chance.beside(f.news, levels, s.levels, s.nth, grade)
        } else {
            grade
        }
    }

    #[inline]
    pub(super) fn term(self, s: Picked, f: Pair) -> f64 {
        match self {
            Mifs { beta } => -beta * f.redundancy,
            MifsU { beta } => -beta * s.relevance / s.entropy.max(1e-300) * f.redundancy,
            Mrmr => -f.redundancy,
            Jmi | Jmim => s.relevance + f.news,
            Cmim => f.news,
            Cife => f.news - f.relevance,
            Icap => (f.news - f.relevance).min(0.0),
            Disr => (s.relevance + f.news) / (s.entropy_with_class + f.unexplained),
        }
    }

    /// The total of a candidate before any term.
    pub(super) fn start(self, relevance: f64) -> f64 {
        match self {
            Jmim => f64::INFINITY,
            Cmim => relevance,
            _ => 0.0,
        }
    }

    #[inline]
    pub(super) fn fold(self, total: f64, term: f64) -> f64 {
        if matches!(self, Jmim | Cmim) { total.min(term) } else { total + term }
    }

    #[inline]
    pub(super) fn score(self, relevance: f64, total: f64, picks: usize) -> f64 {
        match self {
            _ if picks == 0 => relevance,
            Mrmr => relevance + total / picks as f64,
            Mifs { .. } | MifsU { .. } | Cife | Icap => relevance + total,
            Jmi | Jmim | Cmim | Disr => total,
        }
    }

    /// `[a, b]` such that the term for s raises no total by more than a + b min(H(f), H(Y)).
    pub(super) fn ceiling(self, s: Picked) -> [f64; 2] {
        match self {
            Jmi => [s.relevance, 1.0],
            Cife => [0.0, 1.0],
            Disr => [s.relevance / s.entropy_with_class, 1.0 / s.entropy_with_class],
            _ => [0.0, 0.0],
        }
    }
}
