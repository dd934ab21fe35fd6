//! The Relief family.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arguments::{Array, GroupingParts, MatrixParts, Out, SpaceParts};
use super::job::Job;
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::{Pair, RoundedManhattan, Space};
use crate::neighbours::{self, Points, Radius, Sums};

#[derive(IntoPyObject)]
pub struct ReliefSums<'py> {
    columns: Out<'py, f64>,
    neighbours: Out<'py, u32>,
}

#[pyfunction]
pub fn relief_sums<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    space: SpaceParts,
    grouping: GroupingParts,
    contrasts: Vec<u32>,
    k: usize,
    balances: bool,
) -> PyResult<ReliefSums<'py>> {
    let (matrix, space, grouping) = (matrix.view()?, space.view()?, grouping.view()?);
    let classes = (grouping.class_of, grouping.classes);
    let (sums, near) = job.run(|ctx| {
        neighbours::relief_sums(ctx, &matrix, space, classes, &contrasts, k, balances)
    })?;
    Ok(ReliefSums { columns: sums.into_pyarray(job.py()), neighbours: near.into_pyarray(job.py()) })
}

/// `partners` is sets x `rows`. For each set, each column's summed absolute differences.
#[pyfunction]
pub fn pair_differences<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    rows: Array<u32>,
    partners: Array<u32>,
) -> PyResult<Out<'py, f64>> {
    let (matrix, rows) = (matrix.view()?, rows.as_slice()?);
    let pair = |(&row, &other)| Pair { row, other, weight: 1.0 };
    let sets = partners.as_slice()?.chunks(rows.len());
    let sets: Vec<_> = sets.map(|others| rows.iter().zip(others).map(pair).collect()).collect();
    let sums = job.run(|ctx| matrix.absolute_differences(ctx, &sets))?;
    Ok(sums.into_pyarray(job.py()))
}

#[derive(FromPyObject)]
pub struct PointsParts<'py> {
    matrix: MatrixParts<'py>,
    space: SpaceParts<'py>,
    offsets: Array<'py, f64>,
    scored: Array<'py, u32>,
}

#[derive(IntoPyObject)]
pub struct SumsParts<'py> {
    columns: Out<'py, f64>,
    rows: Out<'py, f64>,
    constant: f64,
    neighbours: Out<'py, u32>,
}

impl PointsParts<'_> {
    fn sums<'py>(
        &self,
        job: Job<'py>,
        rule: impl FnOnce(&Context, &Points) -> Result<Sums> + Send,
    ) -> PyResult<SumsParts<'py>> {
        let stretch = |all: &[f64]| Vec::from_iter(all.iter().map(|x| x * RoundedManhattan::SPAN));
        let Space { shift, scale } = self.space.view()?;
        let points = Points {
            matrix: self.matrix.view()?,
            space: Space { shift, scale: &stretch(scale) },
            offsets: &stretch(self.offsets.as_slice()?),
            scored: self.scored.as_slice()?,
        };
        let (py, sums) = (job.py(), job.run(|ctx| rule(ctx, &points))?);
        let (columns, rows) = (sums.columns.into_pyarray(py), sums.rows.into_pyarray(py));
        let neighbours = sums.neighbours.into_pyarray(py);
        Ok(SumsParts { columns, rows, constant: sums.constant, neighbours })
    }
}

#[pyfunction]
pub fn relieff<'py>(
    job: Job<'py>,
    points: PointsParts,
    grouping: GroupingParts,
    k: usize,
    shares: Array<f64>,
    priors: Array<f64>,
) -> PyResult<SumsParts<'py>> {
    let (grouping, shares, priors) = (grouping.view()?, shares.as_slice()?, priors.as_slice()?);
    let classes = (grouping.class_of, grouping.classes);
    points.sums(job, |ctx, points| neighbours::relieff(ctx, points, classes, k, shares, priors))
}

#[pyfunction]
pub fn rrelieff<'py>(
    job: Job<'py>,
    points: PointsParts,
    target: Array<f64>,
    k: usize,
) -> PyResult<SumsParts<'py>> {
    let target = target.as_slice()?;
    points.sums(job, |ctx, points| neighbours::rrelieff(ctx, points, target, k))
}

#[pyfunction]
pub fn surf<'py>(
    job: Job<'py>,
    points: PointsParts,
    target: Array<f64>,
    shares: Array<f64>,
    adaptive: bool,
    starred: bool,
    paired: bool,
) -> PyResult<SumsParts<'py>> {
    let (target, shares) = (target.as_slice()?, shares.as_slice()?);
    let radius = Radius { adaptive, starred, target, shares, paired };
    points.sums(job, |ctx, points| neighbours::surf(ctx, points, radius))
}
