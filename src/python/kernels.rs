//! Kernels, and the machines that rest on them.

use numpy::{IntoPyArray, PyReadwriteArray1};
use pyo3::prelude::*;

use super::arguments::{Array, KernelParts, MatrixParts, Out, SpaceParts};
use super::job::Job;
use crate::svm::{self, KernelCache, KernelMatrix, Stopping};

/// Trains one machine for each class in `contrasts` against the others, on one cache.
#[pyfunction]
#[allow(clippy::too_many_arguments, clippy::type_complexity)]
pub fn train_svm<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    space: SpaceParts,
    kernel: KernelParts,
    class_of: Array<u32>,
    contrasts: Vec<u32>,
    shrinkage: f64,
    stopping: (f64, usize),
    cache_bytes: usize,
) -> PyResult<Vec<(Out<'py, f64>, f64, usize, bool)>> {
    let (matrix, space, class_of) = (matrix.view()?, space.view()?, class_of.as_slice()?);
    let stopping = Stopping { tolerance: stopping.0, max_steps: stopping.1 };
    let solutions: Vec<_> = job.run(|ctx| {
        let kernel = KernelMatrix::new(ctx, matrix, kernel.view(), space)?;
        let mut cache = KernelCache::new(&kernel, cache_bytes)?;
        let members = |class| class_of.iter().map(|&own| own == class).collect();
        contrasts
            .iter()
            .map(|&class| svm::solve(ctx, &mut cache, members(class), shrinkage, stopping))
            .collect()
    })?;
    let parts = |s: svm::Solution| {
        (s.coefficients.into_pyarray(job.py()), s.intercept, s.steps, s.converged)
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
    stopping: (f64, usize),
) -> PyResult<bool> {
    let (matrix, linear, start) =
        (matrix.as_slice()?, linear.as_slice()?, coefficients.as_slice_mut()?);
    let stopping = Stopping { tolerance: stopping.0, max_steps: stopping.1 };
    job.run(|ctx| svm::solve_given(ctx, matrix, linear, positive, start, stopping))
}

#[pyfunction]
pub fn saliency<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    means: Array<f64>,
    kernel: KernelParts,
    pairs: (Array<f64>, Array<f64>),
) -> PyResult<Out<'py, f64>> {
    let (matrix, means, pairs) =
        (matrix.view()?, means.as_slice()?, (pairs.0.as_slice()?, pairs.1.as_slice()?));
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
