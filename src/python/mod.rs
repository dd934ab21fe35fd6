//! The `featsel._featsel` module. `python/featsel/_featsel.pyi` gives its types.

mod arguments;
mod blocks;
mod forest;
mod information;
mod job;
mod models;
mod neighbours;
mod text;
mod watermelon;

use pyo3::prelude::*;

#[pymodule]
mod _featsel {
    use numpy::IntoPyArray;
    use numpy::ndarray::{Array1, Axis};
    use pyo3::prelude::*;

    use super::arguments::{Array, GroupingParts, KernelParts, MatrixParts, Out, SpaceParts};
    #[pymodule_export]
    use super::blocks::{
        advance_criterion, count_tables, cuts_of_sketch, entropies, merge_sketches, sketch,
        tie_floor,
    };
    #[pymodule_export]
    use super::information::{BinnedTable, apply_cuts, find_cuts};
    use super::job::Job;
    #[pymodule_export]
    use super::models::{
        apply_kernel, eliminate, eliminate_by_linear_svm, gram_schmidt, group_lasso, saliency,
        solve_dual,
    };
    #[pymodule_export]
    use super::neighbours::{relief_sums, relieff, rrelieff, surf};
    #[pymodule_export]
    use super::text::{parse_libsvm, parse_nips};
    #[pymodule_export]
    use super::{forest::forest_importances, watermelon::watermelon};
    use crate::buffer::{Aligned, zeroed};
    use crate::svm::{KernelCache, KernelMatrix, Stopping};
    use crate::{summary, svm};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    fn hand_over(py: Python<'_>, values: Aligned<f64>) -> Out<'_, f64> {
        let (values, used) = values.into_parts();
        Array1::from_vec(values).slice_axis_move(Axis(0), used.into()).into_pyarray(py)
    }

    #[pyfunction]
    fn is_canonical(job: Job, matrix: MatrixParts) -> PyResult<bool> {
        let matrix = matrix.view()?;
        job.run(|ctx| matrix.is_canonical(ctx))
    }

    #[pyfunction]
    #[allow(clippy::type_complexity)]
    fn summarize<'py>(
        job: Job<'py>,
        matrix: MatrixParts,
        grouping: GroupingParts,
    ) -> PyResult<(Out<'py, f64>, Out<'py, f64>, Out<'py, bool>, bool)> {
        let (py, matrix, grouping) = (job.py(), matrix.view()?, grouping.view()?);
        let found = job.run(|ctx| summary::summarize(ctx, &matrix, grouping))?;
        let (origin, constant) = (found.origin.into_pyarray(py), found.constant.into_pyarray(py));
        Ok((hand_over(py, found.cells), origin, constant, found.finite))
    }

    #[pyfunction]
    fn extent<'py>(job: Job<'py>, matrix: MatrixParts) -> PyResult<Out<'py, f64>> {
        let matrix = matrix.view()?;
        Ok(hand_over(job.py(), job.run(|ctx| summary::extent(ctx, &matrix))?))
    }

    #[pyfunction]
    fn count_between<'py>(
        job: Job<'py>,
        matrix: MatrixParts,
        grouping: GroupingParts,
        bounds: (f64, f64),
    ) -> PyResult<Out<'py, f64>> {
        let (matrix, grouping) = (matrix.view()?, grouping.view()?);
        Ok(hand_over(
            job.py(),
            job.run(|ctx| summary::count_between(ctx, &matrix, grouping, bounds))?,
        ))
    }

    #[pyfunction]
    fn gini_gains<'py>(
        job: Job<'py>,
        matrix: MatrixParts,
        grouping: GroupingParts,
        nominal: Array<bool>,
    ) -> PyResult<Out<'py, f64>> {
        let (matrix, grouping, nominal) = (matrix.view()?, grouping.view()?, nominal.as_slice()?);
        Ok(job
            .run(|ctx| summary::gini_gains(ctx, &matrix, grouping, nominal))?
            .into_pyarray(job.py()))
    }

    #[pyfunction]
    fn exact_pvalues<'py>(job: Job<'py>, tables: Array<f64>) -> PyResult<Out<'py, f64>> {
        let tables = tables.as_slice()?.as_chunks().0;
        Ok(job.run(|ctx| summary::exact_pvalues(ctx, tables))?.into_pyarray(job.py()))
    }

    /// Trains one machine for each class in `contrasts` against the others, on one cache.
    #[pyfunction]
    #[allow(clippy::too_many_arguments, clippy::type_complexity)]
    fn train_svm<'py>(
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
    fn kernel_matrix<'py>(
        job: Job<'py>,
        matrix: MatrixParts,
        space: SpaceParts,
        kernel: KernelParts,
    ) -> PyResult<Out<'py, f64>> {
        let (matrix, space) = (matrix.view()?, space.view()?);
        let values = job.run(|ctx| {
            let mut values = zeroed(&[matrix.rows, matrix.rows])?;
            let rows: Vec<u32> = (0..matrix.rows as u32).collect();
            let mut out: Vec<_> = values.chunks_mut(matrix.rows).collect();
            KernelMatrix::new(ctx, matrix, kernel.view(), space)?
                .fill(ctx, &matrix, &rows, &mut out)?;
            Ok(values)
        })?;
        Ok(values.into_pyarray(job.py()))
    }

    #[pyfunction]
    fn kernel_expansion<'py>(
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
}
