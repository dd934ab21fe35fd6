//! Gram-Schmidt: the whole search, and its steps for a search over shards of columns.

use numpy::PyArrayMethods;
use pyo3::prelude::*;

use super::arguments::{Array, MatrixParts};
use super::job::Job;
use super::search::{Plan, ScoredPicks};
use crate::buffer::Aligned;
use crate::linear::{self, Candidates, GramSchmidt, Remainders, Step, as_directions};
use crate::matrix::Compressed;
use crate::search::drive;

#[derive(FromPyObject)]
pub struct CandidateParts<'py> {
    matrix: MatrixParts<'py>,
    shift: Array<'py, f64>,
    norms: Array<'py, f64>,
    weights: Array<'py, f64>,
}

impl CandidateParts<'_> {
    fn view(&self) -> PyResult<Candidates<'_>> {
        Ok(Candidates {
            matrix: self.matrix.view()?,
            shift: self.shift.as_slice()?,
            norms: self.norms.as_slice()?,
            weights: self.weights.as_slice()?,
        })
    }
}

#[pyfunction]
pub fn gram_schmidt<'py>(
    job: Job<'py>,
    candidates: CandidateParts,
    outputs: Array<f64>,
    plan: Plan,
    center: bool,
) -> PyResult<ScoredPicks<'py>> {
    let (candidates, outputs) = (candidates.view()?, outputs.as_slice()?);
    let (scores, picks) = job.run(|ctx| {
        // A copy costs about as much as the passes of this many picks.
        let copy = if plan.size > 24 { Compressed::of(ctx, &candidates.matrix)? } else { None };
        let matrix = copy.as_ref().map_or(candidates.matrix, Compressed::view);
        let mut search =
            GramSchmidt::new(ctx, Candidates { matrix, ..candidates }, outputs, center)?;
        Ok((search.remainders.scores.clone(), drive(ctx, &mut search, &plan.keep, plan.size)?))
    })?;
    Ok(ScoredPicks::new(job.py(), &picks, scores))
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct RemainderParts<'py> {
    remaining: Array<'py, f64>,
    covariances: Array<'py, f64>,
    scores: Array<'py, f64>,
}

impl<'py> RemainderParts<'py> {
    fn new(py: Python<'py>, Remainders { remaining, covariances, scores }: Remainders) -> Self {
        let [remaining, covariances, scores] =
            [remaining, covariances, scores].map(|values| Array::new(py, values));
        Self { remaining, covariances, scores }
    }
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct StepParts<'py> {
    unit: Array<'py, f64>,
    explained: Array<'py, f64>,
}

#[pyclass]
pub struct Basis(linear::Basis);

#[pymethods]
impl Basis {
    #[new]
    fn new(weights: Array<f64>, outputs: Array<f64>, center: bool) -> PyResult<Self> {
        Ok(Self(linear::Basis::new(weights.as_slice()?, outputs.as_slice()?, center)))
    }

    fn explains_all(&self) -> bool {
        self.0.explains_all()
    }

    fn add<'py>(&mut self, job: Job<'py>, values: Array<f64>) -> PyResult<StepParts<'py>> {
        let (basis, values) = (&mut self.0, values.as_slice()?);
        let Step { explained, .. } = job.run(|ctx| {
            let mut directions = as_directions(values, values.len());
            basis.orthogonalize(ctx, &mut directions, 2)?;
            Ok(basis.add(&mut directions, 0))
        })?;
        let [unit, explained] =
            [basis.newest().to_vec(), explained].map(|own| Array::new(job.py(), own));
        Ok(StepParts { unit, explained })
    }
}

#[pyfunction]
pub fn first_remainders<'py>(
    job: Job<'py>,
    candidates: CandidateParts,
    outputs: Array<f64>,
) -> PyResult<RemainderParts<'py>> {
    let (candidates, outputs) = (candidates.view()?, outputs.as_slice()?);
    let remainders = job.run(|ctx| {
        let mut products = Aligned::zeroed(&[candidates.matrix.columns, 8])?;
        Remainders::new(ctx, &candidates, outputs, &mut products)
    })?;
    Ok(RemainderParts::new(job.py(), remainders))
}

/// `taken` is the picked column, if it is among these candidates.
#[pyfunction]
pub fn next_remainders<'py>(
    job: Job<'py>,
    candidates: CandidateParts,
    earlier: RemainderParts,
    step: StepParts,
    taken: Option<usize>,
) -> PyResult<RemainderParts<'py>> {
    let mut remainders = Remainders {
        remaining: earlier.remaining.to_vec()?,
        covariances: earlier.covariances.to_vec()?,
        scores: earlier.scores.to_vec()?,
    };
    let (candidates, unit) = (candidates.view()?, step.unit.as_slice()?);
    let step = Step::alone(step.explained.to_vec()?);
    job.run(|ctx| {
        let mut products = Aligned::zeroed(&[candidates.matrix.columns, 8])?;
        candidates.multiply(ctx, &as_directions(unit, unit.len()), &mut products)?;
        if let Some(column) = taken {
            remainders.remaining[column] = 0.0;
        }
        remainders.deflate(ctx, candidates.norms, &mut products, &step)
    })?;
    Ok(RemainderParts::new(job.py(), remainders))
}
