//! What one sort of a column gives: its errors, its ranks and its bins.

use std::ops::Range;

use super::density::{Density, Sample};
use crate::buffer::zeroed;
use crate::codes::{Binner, Binning, Codes, Method, Rows, cut_before};
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::Matrix;

/// The error of guessing between two groups that count alike.
const GUESS: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Estimate {
    /// Whether every value is a level, in place of densities and bins.
    pub discrete: bool,
    /// Whether each class is set against the rest, or else against each other class.
    pub against_rest: bool,
    /// Whether both groups of a task count alike, and a task by the rows behind it.
    pub corrected: bool,
    /// In standard deviations of the column.
    pub min_bandwidth: f64,
    pub grid_size: usize,
    pub min_edges: usize,
}

pub struct Profiles {
    pub codes: Codes,
    pub tasks: usize,
    stripes: Vec<Stripe>,
    /// Each column's stripe, and its place there.
    places: Vec<(u32, u32)>,
}

#[derive(Default)]
struct Stripe {
    /// Columns x tasks.
    errors: Vec<f64>,
    /// The non-zeros' rows, and twice how far their ranks lie above that of the zeros.
    ranks: Vec<(u32, i32)>,
    /// Of each column: where its ranks lie, and the norm that they have once centred.
    extents: Vec<(Range<usize>, f64)>,
}

impl Profiles {
    /// Tasks come in the order of `class_of`'s numbers.
    pub fn new(
        ctx: &Context,
        matrix: &Matrix,
        (class_of, classes): (&[u32], usize),
        estimate: Estimate,
    ) -> Result<Self> {
        let rows = Rows::new(class_of, classes, &vec![1.0; matrix.rows], true);
        let tasks = if estimate.against_rest { classes } else { classes * (classes - 1) / 2 };
        // Growing the stripes would abort where this fails with an error.
        drop(zeroed::<f64>(&[matrix.columns, tasks])?);
        let binning = Binning { method: Method::Distinct, count: None };
        let describe =
            |binner: &mut Binner, scratch: &mut Scratch, stripe: &mut Stripe, _, entries: &_| {
                binner.read(entries)?;
                stripe.push_ranks(binner);
                if binner.is_constant() {
                    stripe.errors.extend(std::iter::repeat_n(1.0, tasks));
                } else {
                    scratch.describe(binner, estimate, &mut stripe.errors);
                }
                if tasks > 100 { ctx.check() } else { Ok(()) }
            };
        let extra = (classes + tasks) * estimate.grid_size;
        let (codes, stripes) = Codes::with(ctx, matrix, rows, binning, extra, describe)?;
        let places = stripes.iter().zip(0..).flat_map(|(stripe, number): (&Stripe, u32)| {
            (0..stripe.extents.len() as u32).map(move |place| (number, place))
        });
        Ok(Self { codes, tasks, places: places.collect(), stripes })
    }

    fn find(&self, column: usize) -> (&Stripe, usize) {
        let (stripe, place) = self.places[column];
        (&self.stripes[stripe as usize], place as usize)
    }

    /// On each task.
    pub fn errors(&self, column: usize) -> &[f64] {
        let (stripe, place) = self.find(column);
        &stripe.errors[place * self.tasks..][..self.tasks]
    }

    fn ranks(&self, column: usize) -> (&[(u32, i32)], f64) {
        let (stripe, place) = self.find(column);
        let (range, norm) = stripe.extents[place].clone();
        (&stripe.ranks[range], norm)
    }

    /// A column's ranks by row, centred and of norm 1.
    pub(super) fn unit_ranks(&self, column: usize) -> Vec<f64> {
        let ((ranks, norm), rows) = (self.ranks(column), self.codes.rows.count());
        let mean = ranks.iter().map(|&(_, rank)| f64::from(rank)).sum::<f64>() / rows as f64;
        let mut unit = vec![-mean / norm; rows];
        ranks.iter().for_each(|&(row, rank)| unit[row as usize] = (f64::from(rank) - mean) / norm);
        unit
    }

    /// The size of Spearman's correlation with the column that gave `unit`.
    pub(super) fn correlation(&self, column: usize, unit: &[f64]) -> f64 {
        let (ranks, norm) = self.ranks(column);
        let term = |&(row, rank): &(u32, i32)| unit[row as usize] * f64::from(rank);
        let ((blocks, rest), mut sums) = (ranks.as_chunks::<4>(), [0.0; 4]);
        for block in blocks {
            sums.iter_mut().zip(block).for_each(|(sum, rank)| *sum += term(rank));
        }
        (sums.into_iter().chain(rest.iter().map(term)).sum::<f64>() / norm).abs()
    }
}

impl Stripe {
    fn push_ranks(&mut self, Binner { rows, runs, entries, .. }: &Binner) {
        let ranks = runs.iter().scan(0, |below, run| {
            *below += run.mass as i64;
            Some((run, 2 * *below - run.mass as i64 - rows.total as i64))
        });
        let zero =
            ranks.clone().find(|(run, _)| run.entries.is_empty()).map_or(0, |(_, rank)| rank);
        let (start, mut squares) = (self.ranks.len(), 0.0);
        for (run, rank) in ranks {
            squares += run.mass as f64 * (rank as f64).powi(2);
            let entries = entries[run.entries.clone()].iter();
            self.ranks.extend(entries.map(|entry| (entry.index, (rank - zero) as i32)));
        }
        self.extents.push((start..self.ranks.len(), squares.sqrt()));
    }
}

#[derive(Default)]
struct Scratch {
    all: Sample,
    by_class: Vec<Sample>,
    rest: Sample,
    /// One for each class, and one for the rest.
    densities: Vec<Density>,
    zeros: Vec<f64>,
}

impl Scratch {
    /// Appends the column's errors, and sets its cuts.
    fn describe(&mut self, binner: &mut Binner, estimate: Estimate, errors: &mut Vec<f64>) {
        let (sizes, total) = (&binner.rows.classes, binner.rows.total as f64);
        let deviation = self.place_on_grid(binner, estimate);
        self.sort_into_classes(binner);
        let Self { all, by_class, rest, densities, .. } = self;
        let fit = |density: &mut Density, sample: &Sample, size: f64| {
            if estimate.discrete {
                return density.count(sample, size, all.values.len());
            }
            let bandwidth = sample.bandwidth(size).max(estimate.min_bandwidth * deviation);
            density.estimate(sample, bandwidth, estimate.grid_size)
        };
        let most = most_evidence(sizes, total, estimate.against_rest);
        let error = |(a, size_a): (&Density, f64), (b, size_b): (&Density, f64)| {
            let (of_a, of_b) = a.overlap(b);
            if !estimate.corrected {
                return (size_a * of_a + size_b * of_b) / (size_a + size_b);
            }
            // Drawn towards a guess, a task of few rows varies by luck no more than the largest.
            GUESS - (GUESS - of_a.midpoint(of_b)) * (evidence(size_a, size_b) / most).sqrt()
        };
        densities.resize(sizes.len() + 1, Density::default());
        let (of_rest, densities) = densities.split_last_mut().expect("there are classes");
        for ((density, sample), &size) in densities.iter_mut().zip(by_class.iter()).zip(sizes) {
            fit(density, sample, size as f64);
        }
        let groups = || densities.iter().zip(sizes.iter().map(|&size| size as f64));
        for (class, a) in groups().enumerate() {
            if estimate.against_rest {
                subtract(all, &by_class[class], rest);
                fit(of_rest, rest, total - a.1);
                errors.push(error(a, (of_rest, total - a.1)));
            } else {
                // Ties count against the first group, so labels must not decide which that is.
                let others = groups().skip(class + 1);
                errors.extend(others.map(|b| if a.1 < b.1 { error(b, a) } else { error(a, b) }));
            }
        }
        self.cut(binner, estimate);
    }

    /// Sets `all`, with a value for each run. Returns the standard deviation in grid steps.
    fn place_on_grid(&mut self, Binner { runs, rows, .. }: &Binner, estimate: Estimate) -> f64 {
        let all = &mut self.all;
        all.clear();
        all.counts.extend(runs.iter().map(|run| run.mass as f64));
        if estimate.discrete {
            all.values.extend((0..runs.len()).map(|level| level as f64));
            return 0.0;
        }
        // The grid spans the mean plus and minus the range.
        let (least, half) = (runs[0].value, (estimate.grid_size - 1) as f64 / 2.0);
        let range = runs[runs.len() - 1].value - least;
        all.values.extend(runs.iter().map(|run| (run.value - least) / range * half));
        let (mean, deviation) = all.moments(rows.total as f64);
        all.values.iter_mut().for_each(|value| *value += half - mean);
        deviation
    }

    fn sort_into_classes(&mut self, Binner { runs, rows, entries, .. }: &Binner) {
        let class = |row: u32| rows.class_of[row as usize] as usize;
        self.by_class.resize(rows.classes.len(), Sample::default());
        self.by_class.iter_mut().for_each(Sample::clear);
        for (run, &value) in runs.iter().zip(&self.all.values) {
            for entry in &entries[run.entries.clone()] {
                self.by_class[class(entry.index)].push(value, 1.0);
            }
            if run.entries.is_empty() {
                self.zeros.clear();
                self.zeros.extend(rows.classes.iter().map(|&size| size as f64));
                entries.iter().for_each(|entry| self.zeros[class(entry.index)] -= 1.0);
                let present = self.by_class.iter_mut().zip(&self.zeros).filter(|(_, n)| **n > 0.0);
                present.for_each(|(sample, &count)| sample.push(value, count));
            }
        }
    }

    /// Evenly spaced edges, as many as Freedman and Diaconis (1981) or Sturges (1926) ask for.
    fn cut(&self, Binner { runs, rows, cuts, .. }: &mut Binner, estimate: Estimate) {
        // Whole numbers often lie on an edge, and rounding must not put them below it.
        const SLACK: f64 = 1e-9;
        let (values, size) = (&self.all.values, rows.total as f64);
        let [lower, upper] = [0.25, 0.75].map(|quantile| {
            let (low, high, _) = self.all.around(size, quantile);
            low.midpoint(high)
        });
        let (range, width) =
            (values[values.len() - 1] - values[0], 2.0 * (upper - lower) / size.cbrt());
        let wanted = (estimate.min_edges as f64).max(size.log2() + 1.0);
        let edges =
            (wanted.max(if width > 0.0 { range / width } else { 0.0 }).min(size) - SLACK).ceil();
        let code =
            |at: usize| ((values[at] - values[0]) * ((edges - 1.0) / range) + SLACK) as usize;
        let starts = (1..runs.len()).filter(|&at| estimate.discrete || code(at) != code(at - 1));
        cuts.extend(starts.map(|at| cut_before(runs, at)));
    }
}

/// The variance of a contrast between groups of these sizes falls in proportion to this.
fn evidence(a: f64, b: f64) -> f64 {
    a * b / (a + b)
}

/// The evidence of the task that has the most.
fn most_evidence(sizes: &[u64], total: f64, against_rest: bool) -> f64 {
    let [first, second] = sizes.iter().fold([0.0_f64; 2], |[first, second], &size| {
        [first.max(size as f64), second.max(first.min(size as f64))]
    });
    evidence(first, if against_rest { total - first } else { second })
}

/// Sets `rest` to what `all` has beyond `part`.
fn subtract(all: &Sample, part: &Sample, rest: &mut Sample) {
    let mut part = part.values.iter().zip(part.counts.iter().copied()).peekable();
    rest.clear();
    for (&value, &count) in all.values.iter().zip(&all.counts) {
        rest.push(value, count - part.next_if(|(own, _)| **own == value).map_or(0.0, |own| own.1));
    }
}
