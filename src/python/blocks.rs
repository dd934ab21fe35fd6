//! What a distributed fit runs on each block, and on what the blocks give.

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;

use super::arguments::{Array, GroupingParts, MatrixParts, Out};
use super::information::{BinningParts, Cuts, criterion, rows};
use super::job::Job;
use crate::codes::Sketch;
use crate::information::{self, Chance, Entropies, Rule};

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct SketchParts<'py> {
    values: Array<'py, f64>,
    masses: Array<'py, u64>,
    ends: Array<'py, usize>,
}

impl<'py> SketchParts<'py> {
    fn new(py: Python<'py>, Sketch { values, masses, ends }: Sketch) -> Self {
        Self {
            values: Array::new(py, values),
            masses: Array::new(py, masses),
            ends: Array::new(py, ends),
        }
    }

    fn copy(&self) -> PyResult<Sketch> {
        Ok(Sketch {
            values: self.values.to_vec()?,
            masses: self.masses.to_vec()?,
            ends: self.ends.to_vec()?,
        })
    }
}

#[derive(IntoPyObject)]
pub struct SketchedCuts<'py> {
    cuts: Cuts<'py>,
    constant: Out<'py, bool>,
}

#[pyfunction]
pub fn sketch<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    grouping: GroupingParts,
) -> PyResult<SketchParts<'py>> {
    let (matrix, rows) = (matrix.view()?, rows(&grouping, true, false)?);
    Ok(SketchParts::new(job.py(), job.run(|ctx| Sketch::of(ctx, &matrix, &rows))?))
}

#[pyfunction]
pub fn merge_sketches<'py>(job: Job<'py>, parts: Vec<SketchParts>) -> PyResult<SketchParts<'py>> {
    let parts = parts.iter().map(SketchParts::copy).collect::<PyResult<Vec<_>>>()?;
    Ok(SketchParts::new(job.py(), job.run(|ctx| Sketch::merge(ctx, &parts))?))
}

#[pyfunction]
pub fn cuts_of_sketch<'py>(
    job: Job<'py>,
    sketch: SketchParts,
    total: f64,
    observations: f64,
    binning: BinningParts,
) -> PyResult<SketchedCuts<'py>> {
    let (py, sketch, binning) = (job.py(), sketch.copy()?, binning.view());
    let (cuts, starts, constant) = job.run(|ctx| sketch.cuts(ctx, total, observations, binning))?;
    let cuts = Cuts { values: Array::new(py, cuts), starts: Array::new(py, starts) };
    Ok(SketchedCuts { cuts, constant: constant.into_pyarray(py) })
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

#[derive(FromPyObject)]
pub struct CriterionParts {
    name: String,
    beta: f64,
    class_entropy: i64,
    class_sizes: Vec<f64>,
    columns: usize,
    textbook: bool,
}

#[derive(FromPyObject)]
pub struct LastPick<'py> {
    totals: Array<'py, f64>,
    grades: Array<'py, u8>,
    beside: Array<'py, i64>,
    alone: [i64; 3],
    picks: usize,
}

#[derive(IntoPyObject)]
pub struct Standing<'py> {
    totals: Out<'py, f64>,
    scores: Out<'py, f64>,
    grades: Out<'py, u8>,
}

/// Entropies come as those of all columns without the class, then those with it, and then the
/// numbers of levels.
#[pyfunction]
pub fn advance_criterion<'py>(
    py: Python<'py>,
    rule: CriterionParts,
    alone: Array<i64>,
    last: Option<LastPick>,
) -> PyResult<Standing<'py>> {
    let rule = Rule {
        criterion: criterion(&rule.name, rule.beta)?,
        class_entropy: rule.class_entropy,
        chance: (!rule.textbook).then(|| Chance::new(rule.class_sizes.into_iter(), rule.columns)),
    };
    let at = |all: &[i64], i: usize| {
        let [alone, with_class, levels] = [0, 1, 2].map(|part| all[part * all.len() / 3 + i]);
        Entropies { alone, with_class, levels: levels as usize }
    };
    let alone = alone.as_slice()?;
    let columns = 0..alone.len() / 3;
    let all: Vec<_> = match last {
        None => columns.map(|i| rule.first(at(alone, i))).collect(),
        Some(LastPick { totals, grades, beside, alone: pick, picks }) => {
            let (totals, grades) = (totals.as_slice()?, grades.as_slice()?);
            let beside = beside.as_slice()?;
            let parts = |i| [at(alone, i), at(&pick, 0), at(beside, i)];
            columns.map(|i| rule.next(parts(i), totals[i], grades[i], picks)).collect()
        }
    };
    Ok(Standing {
        totals: Vec::from_iter(all.iter().map(|own| own.total)).into_pyarray(py),
        scores: Vec::from_iter(all.iter().map(|own| own.score)).into_pyarray(py),
        grades: Vec::from_iter(all.iter().map(|own| own.grade)).into_pyarray(py),
    })
}

#[pyfunction]
pub fn observations_of(weights: Array<f64>, textbook: bool) -> PyResult<f64> {
    Ok(crate::codes::observations_of(weights.as_slice()?, textbook))
}

#[pyfunction]
pub fn are_repeats(weights: Array<f64>) -> PyResult<bool> {
    Ok(crate::codes::are_repeats(weights.as_slice()?))
}
