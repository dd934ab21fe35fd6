//! The Relief family.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arguments::{Array, GroupingParts, MatrixParts, Out, SpaceParts};
use super::job::Job;
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::{RoundedManhattan, Space};
use crate::neighbours::{self, Points, Radius, Sums};

#[pyfunction]
pub fn relief_sums<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    space: SpaceParts,
    grouping: GroupingParts,
    contrasts: Vec<u32>,
    k: usize,
) -> PyResult<Out<'py, f64>> {
    let (matrix, space, grouping) = (matrix.view()?, space.view()?, grouping.view()?);
    let classes = (grouping.class_of, grouping.classes);
    let sums =
        job.run(|ctx| neighbours::relief_sums(ctx, &matrix, space, classes, &contrasts, k))?;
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
        Ok(SumsParts { columns, rows, constant: sums.constant })
    }
}

#[pyfunction]
pub fn relieff<'py>(
    job: Job<'py>,
    points: PointsParts,
    grouping: GroupingParts,
    k: usize,
) -> PyResult<SumsParts<'py>> {
    let grouping = grouping.view()?;
    let classes = (grouping.class_of, grouping.classes);
    points.sums(job, |ctx, points| neighbours::relieff(ctx, points, classes, k))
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
    adaptive: bool,
    starred: bool,
) -> PyResult<SumsParts<'py>> {
    let radius = Radius { adaptive, starred, target: target.as_slice()? };
    points.sums(job, |ctx, points| neighbours::surf(ctx, points, radius))
}
