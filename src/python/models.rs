//! The selectors that rest on a linear model.

use numpy::{PyArrayMethods, PyReadwriteArray1};
use pyo3::prelude::*;

use super::arguments::{Array, MatrixParts, SpaceParts, StoppingParts};
use super::job::Job;
use super::search::{Schedule, ScoredPicks};
use crate::elimination::{self, Elimination};
use crate::linear::{self, LinearSvm, Problem};

#[derive(FromPyObject)]
pub struct Machines<'py> {
    pub class_of: Array<'py, u32>,
    pub contrasts: Vec<u32>,
}

#[derive(IntoPyObject)]
pub struct SvmRanking<'py> {
    ranking: ScoredPicks<'py>,
    converged: bool,
}

#[pyfunction]
#[allow(clippy::too_many_arguments)]
pub fn eliminate_by_linear_svm<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    space: SpaceParts,
    means: Array<f64>,
    machines: Machines,
    ridges: Array<f64>,
    stopping: StoppingParts,
    schedule: Schedule,
) -> PyResult<SvmRanking<'py>> {
    let (matrix, space) = (matrix.view()?, space.view()?);
    let (columns, keep, sizes) = (schedule.columns.to_vec()?, schedule.keep, schedule.sizes);
    let problem = Problem {
        class_of: machines.class_of.as_slice()?,
        contrasts: &machines.contrasts,
        ridges: ridges.as_slice()?,
        means: means.as_slice()?,
        tolerance: stopping.tolerance,
        max_sweeps: stopping.max_steps,
        passes: sizes.iter().sum::<usize>() / columns.len(),
    };
    let (Elimination { ranking, first }, converged) = job.run(|ctx| {
        let mut learner = LinearSvm::new(ctx, &matrix, space, problem)?;
        Ok((elimination::eliminate(ctx, &mut learner, columns, &keep, &sizes)?, learner.converged))
    })?;
    Ok(SvmRanking { ranking: ScoredPicks::new(job.py(), &ranking, first), converged })
}

/// Changes `weights` and `slopes` in place.
#[pyfunction]
pub fn group_lasso(
    job: Job,
    gram: Array<f64>,
    mut weights: PyReadwriteArray1<f64>,
    mut slopes: PyReadwriteArray1<f64>,
    penalty: f64,
    stopping: StoppingParts,
) -> PyResult<()> {
    let (gram, state) = (gram.as_slice()?, (weights.as_slice_mut()?, slopes.as_slice_mut()?));
    let stopping = (stopping.tolerance, stopping.max_steps);
    job.run(|ctx| linear::group_lasso(ctx, gram, state, penalty, stopping))
}
