//! What a distributed fit runs on each block, and on what the blocks give.

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;

use super::arguments::{Array, GroupingParts, MatrixParts, Out};
use super::information::{BinningParts, criterion, rows};
use super::job::Job;
use crate::codes::Sketch;
use crate::information::{self, Entropies};

#[derive(FromPyObject)]
pub struct SketchParts<'py>(Array<'py, f64>, Array<'py, u64>, Array<'py, usize>);
type SketchOut<'py> = (Out<'py, f64>, Out<'py, u64>, Out<'py, usize>);

impl SketchParts<'_> {
    fn copy(&self) -> PyResult<Sketch> {
        Ok(Sketch { values: self.0.to_vec()?, masses: self.1.to_vec()?, ends: self.2.to_vec()? })
    }
}

fn hand_over(py: Python<'_>, Sketch { values, masses, ends }: Sketch) -> SketchOut<'_> {
    (values.into_pyarray(py), masses.into_pyarray(py), ends.into_pyarray(py))
}

#[pyfunction]
pub fn sketch<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    grouping: GroupingParts,
) -> PyResult<SketchOut<'py>> {
    let (matrix, rows) = (matrix.view()?, rows(&grouping, true)?);
    Ok(hand_over(job.py(), job.run(|ctx| Sketch::of(ctx, &matrix, &rows))?))
}

#[pyfunction]
pub fn merge_sketches<'py>(job: Job<'py>, parts: Vec<SketchParts>) -> PyResult<SketchOut<'py>> {
    let parts = parts.iter().map(SketchParts::copy).collect::<PyResult<Vec<_>>>()?;
    Ok(hand_over(job.py(), job.run(|ctx| Sketch::merge(ctx, &parts))?))
}

#[pyfunction]
#[allow(clippy::type_complexity)]
pub fn cuts_of_sketch<'py>(
    job: Job<'py>,
    sketch: SketchParts,
    total: f64,
    binning: BinningParts,
) -> PyResult<(Out<'py, f64>, Out<'py, usize>, Out<'py, bool>)> {
    let (py, sketch, binning) = (job.py(), sketch.copy()?, binning.view());
    let (cuts, starts, constant) = job.run(|ctx| sketch.cuts(ctx, total, binning))?;
    Ok((cuts.into_pyarray(py), starts.into_pyarray(py), constant.into_pyarray(py)))
}

#[pyfunction]
pub fn count_tables<'py>(
    job: Job<'py>,
    codes: MatrixParts,
    grouping: GroupingParts,
    levels: usize,
) -> PyResult<Out<'py, f64>> {
    let (codes, grouping) = (codes.view()?, grouping.view()?);
    Ok(job
        .run(|ctx| information::count_tables(ctx, &codes, grouping, levels))?
        .into_pyarray(job.py()))
}

/// Of tables of `size` cells that lie end to end.
#[pyfunction]
pub fn entropies<'py>(py: Python<'py>, tables: Array<f64>, size: usize) -> PyResult<Out<'py, i64>> {
    Ok(Vec::from_iter(tables.as_slice()?.chunks(size).map(information::entropy_of))
        .into_pyarray(py))
}

/// The totals so far, the entropies beside the pick, the pick's own, and the number of picks.
#[derive(FromPyObject)]
pub struct Step<'py>(Array<'py, f64>, Array<'py, i64>, [i64; 2], usize);

/// Each column's total and score. Entropies come as all those alone, then all with the class.
#[pyfunction]
pub fn advance_criterion<'py>(
    py: Python<'py>,
    rule: (String, f64, i64),
    alone: Array<i64>,
    step: Option<Step>,
) -> PyResult<(Out<'py, f64>, Out<'py, f64>)> {
    let (criterion, class, alone) = (criterion(&rule.0, rule.1)?, rule.2, alone.as_slice()?);
    let (columns, at) =
        (0..alone.len() / 2, |all: &[i64], i: usize| Entropies(all[i], all[all.len() / 2 + i]));
    let (totals, scores): (Vec<_>, Vec<_>) = match step {
        None => columns.map(|i| criterion.first(class, at(alone, i))).unzip(),
        Some(Step(totals, both, pick, count)) => {
            let (totals, both) = (totals.as_slice()?, both.as_slice()?);
            let parts = |i| [at(alone, i), at(&pick, 0), at(both, i)];
            columns.map(|i| criterion.next(class, parts(i), totals[i], count)).unzip()
        }
    };
    Ok((totals.into_pyarray(py), scores.into_pyarray(py)))
}

#[pyfunction]
pub fn tie_floor(best: f64) -> f64 {
    crate::search::tie_floor(best)
}

#[pyfunction]
pub fn are_repeats(weights: Array<f64>) -> PyResult<bool> {
    Ok(crate::codes::are_repeats(weights.as_slice()?))
}
