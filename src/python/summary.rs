//! Statistics of each column by itself.

use numpy::IntoPyArray;
use numpy::ndarray::{Array1, Axis};
use pyo3::prelude::*;

use super::arguments::{Array, GroupingParts, MatrixParts, Out};
use super::job::Job;
use crate::buffer::Aligned;
use crate::summary;

pub fn hand_over(py: Python<'_>, values: Aligned<f64>) -> Out<'_, f64> {
    let (values, used) = values.into_parts();
    Array1::from_vec(values).slice_axis_move(Axis(0), used.into()).into_pyarray(py)
}

#[derive(IntoPyObject)]
pub struct Summary<'py> {
    cells: Out<'py, f64>,
    origin: Out<'py, f64>,
    constant: Out<'py, bool>,
    in_range: bool,
}

#[pyfunction]
pub fn summarize<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    grouping: GroupingParts,
) -> PyResult<Summary<'py>> {
    let (py, matrix, grouping) = (job.py(), matrix.view()?, grouping.view()?);
    let found = job.run(|ctx| summary::summarize(ctx, &matrix, grouping))?;
    let (origin, constant) = (found.origin.into_pyarray(py), found.constant.into_pyarray(py));
    Ok(Summary { cells: hand_over(py, found.cells), origin, constant, in_range: found.in_range })
}

#[pyfunction]
pub fn extent<'py>(job: Job<'py>, matrix: MatrixParts) -> PyResult<Out<'py, f64>> {
    let matrix = matrix.view()?;
    Ok(hand_over(job.py(), job.run(|ctx| summary::extent(ctx, &matrix))?))
}

#[pyfunction]
pub fn count_between<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    grouping: GroupingParts,
    low: f64,
    high: f64,
) -> PyResult<Out<'py, f64>> {
    let (matrix, grouping) = (matrix.view()?, grouping.view()?);
    Ok(hand_over(
        job.py(),
        job.run(|ctx| summary::count_between(ctx, &matrix, grouping, (low, high)))?,
    ))
}

#[pyfunction]
pub fn gini_gains<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    grouping: GroupingParts,
    nominal: Array<bool>,
) -> PyResult<Out<'py, f64>> {
    let (matrix, grouping, nominal) = (matrix.view()?, grouping.view()?, nominal.as_slice()?);
    Ok(job.run(|ctx| summary::gini_gains(ctx, &matrix, grouping, nominal))?.into_pyarray(job.py()))
}

#[pyfunction]
pub fn exact_pvalues<'py>(job: Job<'py>, tables: Array<f64>) -> PyResult<Out<'py, f64>> {
    let tables = tables.as_slice()?.as_chunks().0;
    Ok(job.run(|ctx| summary::exact_pvalues(ctx, tables))?.into_pyarray(job.py()))
}
