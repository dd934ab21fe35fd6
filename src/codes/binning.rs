//! Where to cut a column. A value equal to a cut goes to the lower bin.

use std::ops::Range;

use super::Rows;
use crate::error::{Error, Result};
use crate::exec::Context;
use crate::matrix::{Entry, Matrix, Sorter};

pub const MOST_BINS: usize = 255;
/// The most bins, where their number follows from the rows.
pub const USUAL_BINS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Quantile,
    Uniform,
    Mdl,
    /// Every value is a level.
    Distinct,
}

#[derive(Clone, Copy)]
pub struct Binning {
    pub method: Method,
    /// The number of quantile or uniform bins, where it is not to follow from the rows.
    pub count: Option<usize>,
}

/// The rows that share one value.
#[derive(Clone)]
pub(crate) struct Run {
    pub value: f64,
    pub mass: u64,
    /// Empty for the zeros, which have no entries.
    pub entries: Range<usize>,
}

impl Run {
    /// The entries of a bin. Adjacent runs are one slice, unless a nominal column's were reordered.
    pub fn slices(bin: &[Self]) -> impl Iterator<Item = Range<usize>> + Clone {
        let slices = bin.chunk_by(|a, b| a.entries.end == b.entries.start);
        slices.map(|runs| runs[0].entries.start..runs[runs.len() - 1].entries.end)
    }
}

/// Bins one column after another.
pub(crate) struct Binner<'a> {
    pub ctx: &'a Context<'a>,
    pub rows: &'a Rows,
    binning: Binning,
    /// The observed non-zeros in ascending order.
    pub entries: Vec<Entry>,
    pub missing: Vec<Entry>,
    pub runs: Vec<Run>,
    pub cuts: Vec<f64>,
    sorter: Sorter,
    pub class_masses: [Vec<u64>; 3],
}

impl<'a> Binner<'a> {
    pub fn new(ctx: &'a Context, rows: &'a Rows, binning: Binning) -> Self {
        let (entries, missing, runs, cuts, sorter, class_masses) = Default::default();
        Self { ctx, rows, binning, entries, missing, runs, cuts, sorter, class_masses }
    }

    /// Sets `runs` and `cuts`. The runs of a nominal column may be reordered and revalued.
    pub fn bin(&mut self, column: usize, entries: &[Entry], nominal: bool) -> Result<()> {
        self.read(entries)?;
        self.cut(column, nominal)
    }

    /// Sets `cuts` from `runs`.
    pub fn cut(&mut self, column: usize, nominal: bool) -> Result<()> {
        self.cuts.clear();
        let (values, Binning { method, count }) = (self.runs.len(), self.binning);
        let rows = self.rows.observations(self.rows.total);
        let bins = count.unwrap_or_else(|| suited_bins(rows).max(2));
        let few = match method {
            Method::Distinct => MOST_BINS,
            _ if nominal => {
                ((rows / 10.0).min(10.0).max(rows.sqrt() / 4.0) as usize).clamp(5, MOST_BINS)
            }
            // Two values must survive, or the inputs of XOR would be flattened.
            Method::Mdl => 2,
            _ => count.unwrap_or_else(|| ((rows / 5.0) as usize).clamp(bins, USUAL_BINS)),
        };
        match method {
            _ if values <= few => {
                self.cuts.extend((1..values).map(|at| cut_before(&self.runs, at)))
            }
            Method::Distinct => {
                return Err(Error::Invalid(format!(
                    "column {column} has {values} distinct values, but bins=None takes at most \
                     {MOST_BINS}"
                )));
            }
            _ if nominal => self.group_levels()?,
            Method::Mdl => self.cut_by_mdl(|runs| ((runs.len() - 1) as f64).log2())?,
            Method::Quantile => self.cut_by_quantiles(bins),
            Method::Uniform => {
                let (least, most) = (self.runs[0].value, self.runs[values - 1].value);
                let width = most / bins as f64 - least / bins as f64;
                self.cuts.extend((1..bins).map(|bin| least + width * bin as f64));
            }
        }
        Ok(())
    }

    /// Sets `runs`, and leaves no cuts.
    pub fn read(&mut self, entries: &[Entry]) -> Result<()> {
        let rows = self.rows;
        let mass = |entries: &[Entry]| rows.mass_of(entries.iter().map(|e| e.index as usize));
        let zeros = rows.total - mass(entries);
        entries.clone_into(&mut self.entries);
        self.missing.clear();
        if rows.is_weighted() {
            self.entries.retain(|entry| rows.mass(entry.index as usize) > 0);
        }
        if !self.entries.iter().all(|entry| entry.value.is_finite()) {
            self.missing.extend(self.entries.extract_if(.., |entry| !entry.value.is_finite()));
            if self.missing.iter().any(|entry| entry.value.is_infinite()) {
                return Err(Error::Infinite);
            }
        }
        self.sorter.sort(&mut self.entries);
        check_if_long(self.ctx, entries.len())?;
        self.runs.clear();
        self.cuts.clear();
        let mut start = 0;
        for run in self.entries.chunk_by(|a, b| a.value == b.value) {
            let entries = start..start + run.len();
            start = entries.end;
            self.runs.push(Run { value: run[0].value, mass: mass(run), entries });
        }
        if zeros > 0 {
            let place = self.runs.partition_point(|run| run.value < 0.0);
            self.runs.insert(place, Run { value: 0.0, mass: zeros, entries: 0..0 });
        }
        Ok(())
    }

    /// The runs of each bin that has any.
    pub fn bins(&self) -> impl Iterator<Item = &[Run]> {
        let mut rest = &self.runs[..];
        let bins = self.cuts.iter().chain(&[f64::INFINITY]).map(move |&cut| {
            rest.split_off(..rest.partition_point(|run| run.value <= cut)).unwrap_or_default()
        });
        bins.filter(|bin| !bin.is_empty())
    }

    /// Whether the column has one value, even before it is cut. A gap counts as a value.
    pub fn is_constant(&self) -> bool {
        self.runs.len() + usize::from(!self.missing.is_empty()) < 2
    }

    /// A value that would fill a bin, zero above all, gets one to itself. The others share the rest.
    fn cut_by_quantiles(&mut self, bins: usize) {
        let (runs, cuts) = (&self.runs[..], &mut self.cuts);
        let mass = |runs: &[Run]| runs.iter().map(|run| run.mass).sum::<u64>();
        let total = mass(runs);
        let common = (0..runs.len()).filter(|&at| runs[at].mass * bins as u64 >= total);
        let common = common.max_by_key(|&at| (runs[at].value == 0.0, runs[at].mass));
        let Some(place) = common.filter(|&at| bins > 2 || at == 0 || at + 1 == runs.len()) else {
            return quantile_cuts(runs, bins, cuts);
        };
        let (below, above, others) = (&runs[..place], &runs[place + 1..], total - runs[place].mass);
        // Two such columns leave their common values together in this many rows.
        let shared = self.rows.observations(others) * others as f64 / total as f64;
        let left = (bins - 1).min(self.binning.count.unwrap_or_else(|| suited_bins(shared)));
        let mut lower = (left as f64 * mass(below) as f64 / others as f64).round() as usize;
        if !below.is_empty() {
            lower = lower.min(left - usize::from(!above.is_empty())).max(1);
            quantile_cuts(below, lower, cuts);
            cuts.push(runs[place].value.next_down());
        }
        if !above.is_empty() {
            cuts.push(runs[place].value);
            quantile_cuts(above, left.saturating_sub(lower), cuts);
        }
    }
}

/// One column of millions of rows is itself a long job.
pub(super) fn check_if_long(ctx: &Context, len: usize) -> Result<()> {
    if len > 1 << 16 { ctx.check() } else { Ok(()) }
}

/// Measures of two columns and the class fill a table of bins squared, so bins grow slowly.
fn suited_bins(rows: f64) -> usize {
    ((0.75 * rows.cbrt()).round() as usize).clamp(1, USUAL_BINS)
}

pub(crate) fn cut_before(runs: &[Run], at: usize) -> f64 {
    let (low, high) = (runs[at - 1].value, runs[at].value);
    let middle = low.midpoint(high);
    if middle < high { middle } else { low }
}

/// Cuts at the boundary between values that is nearest to each quantile.
fn quantile_cuts(runs: &[Run], bins: usize, cuts: &mut Vec<f64>) {
    let total: u64 = runs.iter().map(|run| run.mass).sum();
    let (mut at, mut below, mut last) = (1, runs[0].mass, 0);
    for bin in (1..bins as u64).filter(|_| runs.len() > 1) {
        while at + 1 < runs.len() && (2 * below + runs[at].mass) * (bins as u64) < 2 * bin * total {
            below += runs[at].mass;
            at += 1;
        }
        if std::mem::replace(&mut last, at) != at {
            cuts.push(cut_before(runs, at));
        }
    }
}

/// All columns' cuts, and where each column's begin and end.
pub fn find_cuts(
    ctx: &Context,
    matrix: &Matrix,
    rows: &Rows,
    binning: Binning,
) -> Result<(Vec<f64>, Vec<usize>)> {
    ctx.begin("binning", matrix.columns);
    let stripes = matrix.map_columns(
        ctx,
        || Binner::new(ctx, rows, binning),
        |binner, (cuts, counts): &mut (Vec<f64>, Vec<usize>), column, entries| {
            binner.bin(column, entries, false)?;
            cuts.extend(&binner.cuts);
            counts.push(binner.cuts.len());
            Ok(())
        },
    )?;
    let (mut cuts, mut starts) = (Vec::new(), vec![0]);
    for (more, counts) in stripes {
        cuts.extend(more);
        counts.iter().for_each(|count| starts.push(starts[starts.len() - 1] + count));
    }
    Ok((cuts, starts))
}

/// Each stored value's bin, less its column's `origin`. NaN comes after the last bin.
pub fn apply_cuts(
    ctx: &Context,
    matrix: &Matrix,
    (cuts, starts): (&[f64], &[usize]),
    origins: &[i16],
) -> Result<Vec<i16>> {
    matrix.map_stored(ctx, |column, value| {
        let cuts = &cuts[starts[column]..starts[column + 1]];
        let bin =
            if value.is_nan() { cuts.len() + 1 } else { cuts.partition_point(|&cut| cut < value) };
        bin as i16 - origins[column]
    })
}
