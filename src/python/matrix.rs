//! Checking a matrix, and taking its columns.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arguments::{Array, MatrixParts, Out};
use super::job::Job;
use super::summary::hand_over;
use crate::buffer::{Aligned, zeroed};

#[pyfunction]
pub fn is_canonical(job: Job, matrix: MatrixParts) -> PyResult<bool> {
    let matrix = matrix.view()?;
    job.run(|ctx| matrix.is_canonical(ctx))
}

#[derive(IntoPyObject)]
pub struct Bounds {
    least: f64,
    greatest: f64,
    has_gaps: bool,
}

#[pyfunction]
pub fn bounds(job: Job, matrix: MatrixParts) -> PyResult<Bounds> {
    let matrix = matrix.view()?;
    let found = job.run(|ctx| matrix.bounds(ctx))?;
    Ok(Bounds { least: found.least, greatest: found.greatest, has_gaps: found.has_gaps })
}

#[derive(IntoPyObject)]
pub struct Entries<'py> {
    places: Out<'py, i64>,
    counts: Out<'py, i64>,
}

#[pyfunction]
pub fn find_columns<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    columns: Array<usize>,
) -> PyResult<Entries<'py>> {
    let (matrix, columns) = (matrix.view()?, columns.as_slice()?);
    let (places, counts) = job.run(|ctx| matrix.find_columns(ctx, columns))?;
    Ok(Entries { places: places.into_pyarray(job.py()), counts: counts.into_pyarray(job.py()) })
}

#[pyfunction]
pub fn row_hashes<'py>(job: Job<'py>, matrix: MatrixParts) -> PyResult<Out<'py, u64>> {
    let matrix = matrix.view()?;
    Ok(job.run(|ctx| matrix.row_hashes(ctx))?.into_pyarray(job.py()))
}

/// Each column's products with eight vectors, which come by row.
#[pyfunction]
pub fn project<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    vectors: Array<f64>,
) -> PyResult<Out<'py, f64>> {
    let (matrix, vectors) = (matrix.view()?, vectors.as_slice()?.as_chunks().0);
    let products = job.run(|ctx| {
        let (shift, mut products) =
            (zeroed(&[matrix.columns])?, Aligned::zeroed(&[matrix.columns, 8])?);
        matrix.transposed_product(ctx, &shift, vectors, products.as_chunks_mut().0)?;
        Ok(products)
    })?;
    Ok(hand_over(job.py(), products))
}
