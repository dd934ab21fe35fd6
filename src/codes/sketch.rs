//! A mergeable summary of each column's values, so that blocks of rows can agree on cuts.
//!
//! It is exact up to `EXACT` distinct values. Beyond, neighbours are joined into about `BUCKETS`.

use super::binning::{Binner, Run};
use super::{Binning, Method, Rows};
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::Matrix;

const EXACT: usize = 1024;
const BUCKETS: u64 = 512;

/// Each column's observed values in ascending order, with their whole weights.
#[derive(Default)]
pub struct Sketch {
    pub values: Vec<f64>,
    pub masses: Vec<u64>,
    /// Where each column's end.
    pub ends: Vec<usize>,
}

impl Sketch {
    pub fn of(ctx: &Context, matrix: &Matrix, rows: &Rows) -> Result<Self> {
        let binner = || Binner::new(ctx, rows, Binning { method: Method::Distinct, count: None });
        let stripes = matrix.map_columns(ctx, binner, |binner, out: &mut Self, _, entries| {
            binner.read(entries)?;
            out.push(&Vec::from_iter(binner.runs.iter().map(|run| (run.value, run.mass))));
            Ok(())
        })?;
        let mut all = Self::default();
        for stripe in stripes {
            all.ends.extend(stripe.ends.iter().map(|end| all.values.len() + end));
            all.values.extend(stripe.values);
            all.masses.extend(stripe.masses);
        }
        Ok(all)
    }

    /// Of the same columns in other rows.
    pub fn merge(ctx: &Context, parts: &[Self]) -> Result<Self> {
        let (mut merged, mut runs) = (Self::default(), Vec::new());
        for column in 0..parts[0].ends.len() {
            runs.clear();
            runs.extend(parts.iter().flat_map(|part| part.runs(column)));
            runs.sort_by(|a, b| a.0.total_cmp(&b.0));
            runs.dedup_by(|later, run| (later.0 == run.0).then(|| run.1 += later.1).is_some());
            merged.push(&runs);
            if column % 1024 == 0 {
                ctx.check()?;
            }
        }
        Ok(merged)
    }

    /// As [`super::find_cuts`] for rows of this `total` weight, which are worth `observations`.
    /// Also says which columns are constant.
    pub fn cuts(
        &self,
        ctx: &Context,
        total: f64,
        observations: f64,
        binning: Binning,
    ) -> Result<(Vec<f64>, Vec<usize>, Vec<bool>)> {
        let rows = Rows::new(&[0], 1, &[total], false).worth(observations);
        let mut binner = Binner::new(ctx, &rows, binning);
        let (mut cuts, mut starts, mut constant) = (Vec::new(), vec![0], Vec::new());
        for column in 0..self.ends.len() {
            binner.runs.clear();
            binner.runs.extend(self.runs(column).map(|(value, mass)| Run {
                value,
                mass,
                entries: 0..0,
            }));
            binner.cut(column, false)?;
            cuts.extend(&binner.cuts);
            starts.push(cuts.len());
            constant.push(binner.runs.first().is_none_or(|run| run.mass == rows.total));
        }
        Ok((cuts, starts, constant))
    }

    fn runs(&self, column: usize) -> impl Iterator<Item = (f64, u64)> {
        let own = column.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[column];
        own.map(|at| (self.values[at], self.masses[at]))
    }

    /// The least and the greatest value, and any common one, stay by themselves.
    fn push(&mut self, runs: &[(f64, u64)]) {
        let share = |most: u64| {
            runs.iter().map(|run| run.1).filter(|&mass| mass <= most).sum::<u64>() / BUCKETS
        };
        // Common values, such as a sparse column's zero, must not use up the buckets.
        let full = if runs.len() > EXACT { share(share(u64::MAX)) } else { 0 };
        let mut rest = runs;
        while let Some(&(_, mut mass)) = rest.first() {
            let (mut len, is_first) = (1, rest.len() == runs.len());
            while !is_first && len + 1 < rest.len() && mass + rest[len].1 <= full {
                mass += rest[len].1;
                len += 1;
            }
            self.values.push(rest[len / 2].0);
            self.masses.push(mass);
            rest = &rest[len..];
        }
        self.ends.push(self.values.len());
    }
}
