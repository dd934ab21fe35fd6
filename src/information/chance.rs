//! How far what a column tells of the class is from luck.
//!
//! Mutual information is the G statistic in other units, so its tail is close to a chi-square's.

use std::f64::consts::{LN_2, LN_10, PI};

/// Searches use up the columns of one grade before they turn to the next. Grade 0 is beyond
/// chance, and each further grade lets ten times as many unrelated columns through.
pub type Grade = u8;

/// How many of a table's columns reach grade 0 if all are noise: the usual level of a test.
const FALSE_COLUMNS: f64 = 0.05;
/// The last grade that most tables of noise do not reach.
pub(super) const PLAUSIBLE: Grade = 1;
/// The last grade that only a handful of noise columns reach, however wide the table. Weak true
/// columns lie here too, so a subset may end with these.
pub(super) const POSSIBLE: Grade = 2;
/// The grade of a column that an earlier pick determines, and that thus can add nothing.
pub(super) const SPENT: Grade = Grade::MAX;
/// The most by which a sparsely filled cell raises the mean of G, as a share. A Poisson count's
/// deviance peaks just below this, at a mean near 1.
const MOST_EXCESS: f64 = 1.0 / 6.0;

pub struct Chance {
    /// The observations of each class that has any.
    classes: Vec<f64>,
    observations: f64,
    /// How many columns had the chance to be lucky.
    columns: f64,
}

impl Chance {
    pub fn new(classes: impl Iterator<Item = f64>, columns: usize) -> Self {
        let classes: Vec<f64> = classes.filter(|&size| size > 0.0).collect();
        Self { observations: classes.iter().sum(), classes, columns: columns as f64 }
    }

    /// The grade of I(f; Y), in bits, for a column f of this many levels.
    pub fn alone(&self, relevance: f64, levels: usize) -> Grade {
        self.of_information(relevance, levels, 1, 1.0)
    }

    /// The better of `grade` and the grade of I(f; Y | s), where s is the `nth` pick, counted
    /// from 1, and has `strata` levels.
    #[inline]
    pub(super) fn beside(
        &self,
        news: f64,
        levels: usize,
        strata: usize,
        nth: usize,
        grade: Grade,
    ) -> Grade {
        // Most pairs are below the mean of G, which spares them the logarithms.
        if self.g(news) <= ((levels - 1) * strata * (self.classes.len() - 1)) as f64 {
            return grade;
        }
        // The reciprocals of n (n + 1) sum to 1, so all picks together give luck one more try.
        grade.min(self.of_information(news, levels, strata, (nth * (nth + 1)) as f64))
    }

    /// The grade of a chi-square statistic, of which each column had this many `tries`.
    pub(super) fn of_statistic(&self, statistic: f64, freedom: f64, tries: f64) -> Grade {
        // The cast turns all that is below zero into grade 0.
        let lucky = log_tail(statistic, freedom) + (self.columns * tries / FALSE_COLUMNS).ln();
        (lucky / LN_10).ceil() as Grade
    }

    fn of_information(&self, bits: f64, levels: usize, strata: usize, tries: f64) -> Grade {
        let cells = (levels * strata) as f64;
        // Cells of few rows raise G (Williams, 1976), which counts here as more freedom.
        let freedom_of = |&size: &f64| {
            let sparseness = cells / size;
            let excess = (sparseness * (1.0 + sparseness) / 6.0).min(MOST_EXCESS);
            (1.0 - size / self.observations) * (1.0 + excess)
        };
        let freedom = (cells - strata as f64) * self.classes.iter().map(freedom_of).sum::<f64>();
        self.of_statistic(self.g(bits), freedom, tries)
    }

    fn g(&self, bits: f64) -> f64 {
        2.0 * LN_2 * self.observations * bits
    }
}

/// The log of a chi-square's upper tail, by its saddle point. Up to the mean it is a half.
fn log_tail(statistic: f64, freedom: f64) -> f64 {
    let excess = statistic - freedom;
    if excess <= 0.0 || freedom <= 0.0 {
        return -LN_2;
    }
    let exponent = (excess - freedom * (statistic / freedom).ln()) / 2.0;
    -exponent - (2.0 + excess * (PI / freedom).sqrt()).ln()
}

#[cfg(test)]
mod tests {
    use super::log_tail;

    #[test]
    fn the_tail_is_near_the_tables() {
        let tabled = [
            (10.828, 1.0, 1e-3),
            (27.877, 9.0, 1e-3),
            (135.807, 100.0, 0.01),
            (46.052, 2.0, 1e-10),
        ];
        for (statistic, freedom, tail) in tabled {
            assert!((0.75..1.3).contains(&(log_tail(statistic, freedom).exp() / tail)));
        }
    }
}
