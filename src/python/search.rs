//! The drivers of forward searches and of eliminations, for methods that are written in Python.

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;

use super::arguments::{Array, Out};
use super::job::Job;
use crate::elimination::{self, Elimination, Learner};
use crate::error::{Error, Result};
use crate::exec::Context;
use crate::search::{Pick, Search, drive};

#[derive(FromPyObject)]
pub struct Plan {
    pub keep: Vec<usize>,
    pub size: usize,
}

#[derive(FromPyObject)]
pub struct Schedule<'py> {
    pub columns: Array<'py, usize>,
    pub keep: Vec<usize>,
    pub sizes: Vec<usize>,
}

#[derive(IntoPyObject)]
pub struct Picks<'py> {
    order: Out<'py, isize>,
    gains: Out<'py, f64>,
}

impl<'py> Picks<'py> {
    pub fn new(py: Python<'py>, picks: &[Pick]) -> Self {
        let (order, gains): (Vec<_>, Vec<_>) =
            picks.iter().map(|pick| (pick.column as isize, pick.gain)).unzip();
        Self { order: order.into_pyarray(py), gains: gains.into_pyarray(py) }
    }
}

/// Picks, and the score of each column before the first pick or the first round.
#[derive(IntoPyObject)]
pub struct ScoredPicks<'py> {
    picks: Picks<'py>,
    scores: Out<'py, f64>,
}

impl<'py> ScoredPicks<'py> {
    pub fn new(py: Python<'py>, picks: &[Pick], scores: Vec<f64>) -> Self {
        Self { picks: Picks::new(py, picks), scores: scores.into_pyarray(py) }
    }
}

/// A Python object that the core calls, and the exception that it raised.
struct Callback {
    object: Py<PyAny>,
    raised: Option<PyErr>,
}

impl Callback {
    fn call<R>(&mut self, call: impl FnOnce(&Bound<PyAny>) -> PyResult<R>) -> Result<R> {
        Python::attach(|py| call(self.object.bind(py))).map_err(|error| {
            self.raised = Some(error);
            Error::Cancelled
        })
    }

    /// Runs a driver over `object`, whose own exception comes before the driver's.
    fn drive<R: Send>(
        job: &Job,
        object: Py<PyAny>,
        driver: impl FnOnce(&Context, &mut Self) -> Result<R> + Send,
    ) -> PyResult<R> {
        let mut callback = Self { object, raised: None };
        let outcome = job.run(|ctx| driver(ctx, &mut callback));
        outcome.map_err(|error| callback.raised.unwrap_or(error))
    }
}

impl Search for Callback {
    fn propose(&mut self, _: &Context) -> Result<Option<usize>> {
        self.call(|searcher| searcher.call_method0("propose")?.extract())
    }

    fn accept(&mut self, _: &Context, column: usize) -> Result<f64> {
        self.call(|searcher| searcher.call_method1("accept", (column,))?.extract())
    }
}

impl Learner for Callback {
    fn weigh(&mut self, _: &Context, columns: &[usize], _: &[usize]) -> Result<Vec<f64>> {
        let columns: Vec<isize> = columns.iter().map(|&column| column as isize).collect();
        self.call(|weigh| {
            let weights = weigh.call1((columns.into_pyarray(weigh.py()),))?;
            Ok(weights.extract::<Array<f64>>()?.to_vec()?)
        })
    }
}

#[pyfunction]
pub fn search<'py>(job: Job<'py>, searcher: Py<PyAny>, plan: Plan) -> PyResult<Picks<'py>> {
    let picks = Callback::drive(&job, searcher, |ctx, own| drive(ctx, own, &plan.keep, plan.size))?;
    Ok(Picks::new(job.py(), &picks))
}

#[pyfunction]
pub fn eliminate<'py>(
    job: Job<'py>,
    weigh: Py<PyAny>,
    schedule: Schedule,
) -> PyResult<ScoredPicks<'py>> {
    let (columns, keep, sizes) = (schedule.columns.to_vec()?, schedule.keep, schedule.sizes);
    let Elimination { ranking, first } = Callback::drive(&job, weigh, |ctx, own| {
        elimination::eliminate(ctx, own, columns, &keep, &sizes)
    })?;
    Ok(ScoredPicks::new(job.py(), &ranking, first))
}

#[pyfunction]
pub fn tie_floor(best: f64) -> f64 {
    crate::ties::tie_floor(best)
}
