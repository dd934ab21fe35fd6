//! The selectors that rest on a model.

use numpy::{IntoPyArray, PyArrayMethods, PyReadwriteArray1};
use pyo3::prelude::*;

use super::arguments::{Array, MatrixParts, Out, SpaceParts};
use super::job::Job;
use crate::elimination::{self, Elimination, Learner};
use crate::error::{Error, Result};
use crate::exec::Context;
use crate::linear::{self, GramSchmidt, LinearSvm, Problem};
use crate::matrix::Compressed;
use crate::search::drive;

/// Returns the picks, their gains, and what each column explains by itself.
#[pyfunction]
pub fn gram_schmidt<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    columns: (Array<f64>, Array<f64>),
    rows: (Array<f64>, Array<f64>),
    center: bool,
    plan: (Vec<usize>, usize),
) -> PyResult<(Vec<usize>, Vec<f64>, Out<'py, f64>)> {
    let (matrix, columns) = (matrix.view()?, (columns.0.as_slice()?, columns.1.as_slice()?));
    let rows = (rows.0.as_slice()?, rows.1.as_slice()?);
    let (alone, picks) = job.run(|ctx| {
        // A copy costs about as much as the passes of this many picks.
        let copy = if plan.1 > 24 { Compressed::of(ctx, &matrix)? } else { None };
        let matrix = copy.as_ref().map_or(matrix, Compressed::view);
        let mut search = GramSchmidt::new(ctx, matrix, columns, rows, center)?;
        Ok((search.scores.clone(), drive(ctx, &mut search, &plan.0, plan.1)?))
    })?;
    let (picks, gains) = picks.iter().map(|pick| (pick.column, pick.gain)).unzip();
    Ok((picks, gains, alone.into_pyarray(job.py())))
}

/// The columns, those of them to keep, and the sizes to go through.
#[derive(FromPyObject)]
pub struct Schedule<'py>(Array<'py, usize>, Vec<usize>, Vec<usize>);

/// The ranking, its gains, and the weights of the first round.
type Ranking<'py> = (Out<'py, usize>, Out<'py, f64>, Out<'py, f64>);

fn to_arrays(py: Python<'_>, Elimination { ranking, first }: Elimination) -> Ranking<'_> {
    let (order, gains): (Vec<_>, Vec<_>) =
        ranking.iter().map(|pick| (pick.column, pick.gain)).unzip();
    (order.into_pyarray(py), gains.into_pyarray(py), first.into_pyarray(py))
}

/// A Python function from columns to their weights, and the exception that it raised.
struct Callback(Py<PyAny>, Option<PyErr>);

impl Learner for Callback {
    fn weigh(&mut self, _: &Context, columns: &[usize], _: &[usize]) -> Result<Vec<f64>> {
        let call = |py: Python| -> PyResult<Vec<f64>> {
            let columns: Vec<isize> = columns.iter().map(|&column| column as isize).collect();
            let weights = self.0.bind(py).call1((columns.into_pyarray(py),))?;
            Ok(weights.extract::<Array<f64>>()?.to_vec()?)
        };
        Python::attach(call).map_err(|error| {
            self.1 = Some(error);
            Error::Cancelled
        })
    }
}

#[pyfunction]
pub fn eliminate<'py>(
    job: Job<'py>,
    weigh: Py<PyAny>,
    schedule: Schedule,
) -> PyResult<Ranking<'py>> {
    let (mut learner, Schedule(columns, keep, sizes)) = (Callback(weigh, None), schedule);
    let columns = columns.to_vec()?;
    let found = job.run(|ctx| elimination::eliminate(ctx, &mut learner, columns, &keep, &sizes));
    Ok(to_arrays(job.py(), found.map_err(|error| learner.1.unwrap_or(error))?))
}

/// Also returns whether every round converged.
#[pyfunction]
pub fn eliminate_by_linear_svm<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    scaling: (SpaceParts, Array<f64>),
    rows: (Array<u32>, Vec<u32>, Array<f64>),
    stopping: (f64, usize),
    schedule: Schedule,
) -> PyResult<(Ranking<'py>, bool)> {
    let ((space, means), (class_of, contrasts, ridges), (tolerance, max_sweeps)) =
        (scaling, rows, stopping);
    let (matrix, space, columns) = (matrix.view()?, space.view()?, schedule.0.to_vec()?);
    let (class_of, ridges, means) = (class_of.as_slice()?, ridges.as_slice()?, means.as_slice()?);
    let (keep, sizes) = (&schedule.1, &schedule.2);
    let passes = sizes.iter().sum::<usize>() / columns.len();
    let problem =
        Problem { class_of, contrasts: &contrasts, ridges, means, tolerance, max_sweeps, passes };
    let (found, converged) = job.run(|ctx| {
        let mut learner = LinearSvm::new(ctx, &matrix, space, problem)?;
        Ok((elimination::eliminate(ctx, &mut learner, columns, keep, sizes)?, learner.converged))
    })?;
    Ok((to_arrays(job.py(), found), converged))
}

/// Changes `weights` and `slopes` in place.
#[pyfunction]
pub fn group_lasso(
    job: Job,
    gram: Array<f64>,
    mut weights: PyReadwriteArray1<f64>,
    mut slopes: PyReadwriteArray1<f64>,
    penalty: f64,
    stopping: (f64, usize),
) -> PyResult<()> {
    let (gram, state) = (gram.as_slice()?, (weights.as_slice_mut()?, slopes.as_slice_mut()?));
    job.run(|ctx| linear::group_lasso(ctx, gram, state, penalty, stopping))
}
