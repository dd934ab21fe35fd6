//! Watermelon.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arguments::{GroupingParts, MatrixParts, Out};
use super::job::Job;
use super::search::{Picks, Plan};
use crate::search::drive;
use crate::watermelon::{Estimate, Profiles, Rules, Watermelon};

#[derive(FromPyObject)]
pub struct EstimateParts {
    discrete: bool,
    against_rest: bool,
    corrected: bool,
    min_bandwidth: f64,
    grid_size: usize,
    min_edges: usize,
}

#[derive(FromPyObject)]
pub struct RuleParts {
    correlation_threshold: f64,
    information_threshold: f64,
    balances: bool,
}

#[derive(IntoPyObject)]
pub struct Found<'py> {
    picks: Picks<'py>,
    errors: Out<'py, f64>,
    mean_errors: Out<'py, f64>,
}

#[pyfunction]
pub fn watermelon<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    grouping: GroupingParts,
    estimate: EstimateParts,
    rules: RuleParts,
    plan: Plan,
) -> PyResult<Found<'py>> {
    let EstimateParts { discrete, against_rest, corrected, min_bandwidth, grid_size, min_edges } =
        estimate;
    let estimate =
        Estimate { discrete, against_rest, corrected, min_bandwidth, grid_size, min_edges };
    let RuleParts { correlation_threshold, information_threshold, balances } = rules;
    let rules = Rules { correlation_threshold, information_threshold, balances };
    let (py, matrix, grouping) = (job.py(), matrix.view()?, grouping.view()?);
    let (picks, errors, means) = job.run(|ctx| {
        let profiles =
            Profiles::new(ctx, &matrix, (grouping.class_of, grouping.classes), estimate)?;
        let mut search = Watermelon::new(&profiles, rules);
        let picks = drive(ctx, &mut search, &plan.keep, plan.size)?;
        let mean = |column| profiles.errors(column).iter().sum::<f64>() / profiles.tasks as f64;
        Ok((picks, search.errors(), Vec::from_iter((0..matrix.columns).map(mean))))
    })?;
    let (errors, mean_errors) = (errors.into_pyarray(py), means.into_pyarray(py));
    Ok(Found { picks: Picks::new(py, &picks), errors, mean_errors })
}
