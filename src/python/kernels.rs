//! Kernels, and the machines that rest on them.

use numpy::{IntoPyArray, PyReadwriteArray1};
use pyo3::prelude::*;

use super::arguments::{Array, KernelParts, MatrixParts, Out, SpaceParts, StoppingParts};
use super::job::Job;
use super::models::Machines;
use crate::svm::{self, KernelCache, KernelMatrix};

#[derive(IntoPyObject)]
pub struct Solution<'py> {
    coefficients: Out<'py, f64>,
    intercept: f64,
    steps: usize,
    converged: bool,
}

/// Trains the machines on one cache.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
pub fn train_svm<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    space: SpaceParts,
    kernel: KernelParts,
    machines: Machines,
    shrinkage: f64,
    stopping: StoppingParts,
    cache_bytes: usize,
) -> PyResult<Vec<Solution<'py>>> {
    let (matrix, space) = (matrix.view()?, space.view()?);
    let (class_of, contrasts) = (machines.class_of.as_slice()?, &machines.contrasts);
    let solutions: Vec<_> = job.run(|ctx| {
        let kernel = KernelMatrix::new(ctx, matrix, kernel.view(), space)?;
        let mut cache = KernelCache::new(&kernel, cache_bytes)?;
        let members = |class| class_of.iter().map(|&own| own == class).collect();
        contrasts
            .iter()
            .map(|&class| svm::solve(ctx, &mut cache, members(class), shrinkage, stopping.view()))
            .collect()
    })?;
    let parts = |svm::Solution { coefficients, intercept, steps, converged }| Solution {
        coefficients: coefficients.into_pyarray(job.py()),
        intercept,
        steps,
        converged,
    };
    Ok(solutions.into_iter().map(parts).collect())
}

#[pyfunction]
pub fn kernel_matrix<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    space: SpaceParts,
    kernel: KernelParts,
) -> PyResult<Out<'py, f64>> {
    let (matrix, space) = (matrix.view()?, space.view()?);
    let values = job.run(|ctx| KernelMatrix::new(ctx, matrix, kernel.view(), space)?.whole(ctx))?;
    Ok(values.into_pyarray(job.py()))
}

#[pyfunction]
pub fn kernel_expansion<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    space: SpaceParts,
    kernel: KernelParts,
    basis: MatrixParts,
    coefficients: Array<f64>,
) -> PyResult<Out<'py, f64>> {
    let (matrix, space, basis) = (matrix.view()?, space.view()?, basis.view()?);
    let coefficients = coefficients.as_slice()?;
    let sums = job.run(|ctx| {
        KernelMatrix::new(ctx, basis, kernel.view(), space)?.expand(ctx, &matrix, coefficients)
    })?;
    Ok(sums.into_pyarray(job.py()))
}

/// Improves `coefficients` in place, and returns whether they converged.
#[pyfunction]
pub fn solve_dual(
    job: Job,
    matrix: Array<f64>,
    linear: Array<f64>,
    positive: Vec<bool>,
    mut coefficients: PyReadwriteArray1<f64>,
    stopping: StoppingParts,
) -> PyResult<bool> {
    let (matrix, linear, start) =
        (matrix.as_slice()?, linear.as_slice()?, coefficients.as_slice_mut()?);
    job.run(|ctx| svm::solve_given(ctx, matrix, linear, positive, start, stopping.view()))
}

#[pyfunction]
pub fn saliency<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    means: Array<f64>,
    kernel: KernelParts,
    row_products: Array<f64>,
    dual_products: Array<f64>,
) -> PyResult<Out<'py, f64>> {
    let (matrix, means, pairs) =
        (matrix.view()?, means.as_slice()?, (row_products.as_slice()?, dual_products.as_slice()?));
    Ok(job
        .run(|ctx| svm::saliency(ctx, &matrix, means, kernel.view(), pairs))?
        .into_pyarray(job.py()))
}

/// Turns the products of rows with others into kernel values, in place.
#[pyfunction]
pub fn apply_kernel(
    kernel: KernelParts,
    mut products: PyReadwriteArray1<f64>,
    row_norms: Array<f64>,
    other_norms: Array<f64>,
) -> PyResult<()> {
    let others = other_norms.as_slice()?;
    for (row, &norm) in products.as_slice_mut()?.chunks_mut(others.len()).zip(row_norms.as_slice()?)
    {
        kernel.view().apply(row, norm, others);
    }
    Ok(())
}
