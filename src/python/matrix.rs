//! Checking a matrix, and taking its columns.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arguments::{Array, MatrixParts, Out};
use super::job::Job;

#[pyfunction]
pub fn is_canonical(job: Job, matrix: MatrixParts) -> PyResult<bool> {
    let matrix = matrix.view()?;
    job.run(|ctx| matrix.is_canonical(ctx))
}

/// The least and the greatest stored value, and whether any is NaN.
#[pyfunction]
pub fn bounds(job: Job, matrix: MatrixParts) -> PyResult<(f64, f64, bool)> {
    let matrix = matrix.view()?;
    job.run(|ctx| matrix.bounds(ctx)).map(|found| (found.least, found.greatest, found.has_gaps))
}

#[pyfunction]
pub fn find_columns<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    columns: Array<usize>,
) -> PyResult<(Out<'py, i64>, Out<'py, i64>)> {
    let (matrix, columns) = (matrix.view()?, columns.as_slice()?);
    let (places, counts) = job.run(|ctx| matrix.find_columns(ctx, columns))?;
    Ok((places.into_pyarray(job.py()), counts.into_pyarray(job.py())))
}
