//! Watermelon.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arguments::{GroupingParts, MatrixParts, Out};
use super::job::Job;
use crate::search::drive;
use crate::watermelon::{Estimate, Profiles, Rules, Watermelon};

/// The picks, their gains, their errors by task, and each column's mean error: 1 for a constant.
#[pyfunction]
#[allow(clippy::type_complexity)]
pub fn watermelon<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    grouping: GroupingParts,
    estimate: (bool, bool, f64, usize, usize),
    rules: (f64, f64, bool),
    plan: (Vec<usize>, usize),
) -> PyResult<(Vec<usize>, Vec<f64>, Out<'py, f64>, Out<'py, f64>)> {
    let (discrete, against_rest, min_bandwidth, grid_size, min_edges) = estimate;
    let estimate = Estimate { discrete, against_rest, min_bandwidth, grid_size, min_edges };
    let (correlation_threshold, information_threshold, balances) = rules;
    let rules = Rules { correlation_threshold, information_threshold, balances };
    let (py, matrix, grouping) = (job.py(), matrix.view()?, grouping.view()?);
    let (picks, errors, means) = job.run(|ctx| {
        let profiles =
            Profiles::new(ctx, &matrix, (grouping.class_of, grouping.classes), estimate)?;
        let mut search = Watermelon::new(&profiles, rules);
        let picks = drive(ctx, &mut search, &plan.0, plan.1)?;
        let mean = |column| profiles.errors(column).iter().sum::<f64>() / profiles.tasks as f64;
        Ok((picks, search.errors(), Vec::from_iter((0..matrix.columns).map(mean))))
    })?;
    let (columns, gains) = picks.iter().map(|pick| (pick.column, pick.gain)).unzip();
    Ok((columns, gains, errors.into_pyarray(py), means.into_pyarray(py)))
}
