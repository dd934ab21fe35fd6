//! The random forest.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arguments::{Array, GroupingParts, MatrixParts, Out};
use super::information::Kinds;
use super::job::Job;
use crate::codes::Rows;
use crate::forest::{Columns, Forest, Target};

#[derive(FromPyObject)]
pub struct ForestParts {
    trees: usize,
    max_depth: usize,
    balances: bool,
    permutes: bool,
    seed: u64,
}

/// Each column's importance, or NaN for a constant. A numeric target comes as `numbers`, and
/// binned as the grouping. `tries` turns the number of distinct columns into those of a node.
#[pyfunction]
pub fn forest_importances<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    kinds: Kinds,
    grouping: GroupingParts,
    numbers: Option<Array<f64>>,
    tries: Bound<'py, PyAny>,
    forest: ForestParts,
) -> PyResult<Out<'py, f64>> {
    let ForestParts { trees, max_depth, balances, permutes, seed } = forest;
    let (matrix, kinds, grouping) = (matrix.view()?, kinds.view()?, grouping.view()?);
    let numbers = numbers.as_ref().map(|numbers| numbers.as_slice()).transpose()?;
    let rows = Rows::new(grouping.class_of, grouping.classes, grouping.weights, numbers.is_some());
    let columns = job.run(|ctx| Columns::new(ctx, &matrix, &rows, kinds))?;

    // Whole weights keep the sums exact.
    let balanced = |&size: &u64| (1024.0 * rows.total as f64 / size as f64).round();
    let weights: Vec<f64> =
        rows.classes.iter().map(|size| if balances { balanced(size) } else { 1.0 }).collect();
    let target = numbers.map_or(Target::Classes(&rows.class_of, &weights), Target::Numbers);
    let tries = tries.call1((columns.count(),))?.extract()?;
    let forest = Forest { target, trees, tries, max_depth, permutes, seed };
    let importances = job.run(|ctx| forest.importances(ctx, &columns))?;
    let scores = columns.places.iter().map(|place| place.map_or(f64::NAN, |at| importances[at]));
    Ok(scores.collect::<Vec<_>>().into_pyarray(job.py()))
}
