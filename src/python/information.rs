//! Discretisation, and the searches over discretised columns.

use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{Array, GroupingParts, MatrixParts, Out};
use super::job::Job;
use crate::codes::{self, Binning, Codes, Method, Rows};
use crate::error::Result;
use crate::exec::Context;
use crate::information::{self, Criterion, Fcbf, Greedy};
use crate::search::{Pick, drive};

/// The method's name, or nothing for one level a value, and any number of bins.
#[derive(FromPyObject)]
pub struct BinningParts(Option<String>, Option<usize>);

impl BinningParts {
    pub fn view(&self) -> Binning {
        let method = match self.0.as_deref() {
            None => Method::Distinct,
            Some("mdl") => Method::Mdl,
            Some("uniform") => Method::Uniform,
            Some(_) => Method::Quantile,
        };
        Binning { method, count: self.1 }
    }
}

pub fn criterion(name: &str, beta: f64) -> PyResult<Criterion> {
    Ok(match name {
        "MIFS" => Criterion::Mifs { beta },
        "MIFSU" => Criterion::MifsU { beta },
        "MRMR" => Criterion::Mrmr,
        "JMI" => Criterion::Jmi,
        "JMIM" => Criterion::Jmim,
        "CMIM" => Criterion::Cmim,
        "CIFE" => Criterion::Cife,
        "ICAP" => Criterion::Icap,
        "DISR" => Criterion::Disr,
        _ => return Err(PyValueError::new_err(format!("no criterion is named {name}"))),
    })
}

pub fn rows(grouping: &GroupingParts, ordered: bool) -> PyResult<Rows> {
    let grouping = grouping.view()?;
    Ok(Rows::new(grouping.class_of, grouping.classes, grouping.weights, ordered))
}

#[pyfunction]
pub fn find_cuts<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    grouping: GroupingParts,
    binning: BinningParts,
) -> PyResult<(Out<'py, f64>, Out<'py, usize>)> {
    let (matrix, rows, binning) = (matrix.view()?, rows(&grouping, false)?, binning.view());
    let (cuts, starts) = job.run(|ctx| codes::find_cuts(ctx, &matrix, &rows, binning))?;
    Ok((cuts.into_pyarray(job.py()), starts.into_pyarray(job.py())))
}

#[pyfunction]
pub fn apply_cuts<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    cuts: (Array<f64>, Array<usize>),
    origins: Array<i16>,
) -> PyResult<Out<'py, i16>> {
    let (matrix, origins) = (matrix.view()?, origins.as_slice()?);
    let cuts = (cuts.0.as_slice()?, cuts.1.as_slice()?);
    Ok(job.run(|ctx| codes::apply_cuts(ctx, &matrix, cuts, origins))?.into_pyarray(job.py()))
}

/// Columns and their gains.
type Picks = (Vec<usize>, Vec<f64>);

#[pyclass(frozen)]
pub struct BinnedTable(information::Table);

impl BinnedTable {
    fn each<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        of: impl Fn(usize) -> T,
    ) -> Out<'py, T> {
        (0..self.0.codes.columns()).map(of).collect::<Vec<_>>().into_pyarray(py)
    }
}

fn picks(job: Job, search: impl FnOnce(&Context) -> Result<Vec<Pick>> + Send) -> PyResult<Picks> {
    Ok(job.run(search)?.iter().map(|pick| (pick.column, pick.gain)).unzip())
}

#[pymethods]
impl BinnedTable {
    /// `kinds` holds the mask of the nominal columns, and the identifiers among them.
    #[new]
    fn new(
        job: Job,
        matrix: MatrixParts,
        grouping: GroupingParts,
        ordered: bool,
        binning: BinningParts,
        kinds: (Array<bool>, Vec<usize>),
    ) -> PyResult<Self> {
        let (matrix, binning) = (matrix.view()?, binning.view());
        let kinds = (kinds.0.as_slice()?, &kinds.1[..]);
        let rows = rows(&grouping, ordered)?;
        let table = |ctx: &Context| {
            information::Table::new(ctx, Codes::new(ctx, &matrix, rows, binning, kinds)?)
        };
        job.run(table).map(Self)
    }

    fn constant<'py>(&self, py: Python<'py>) -> Out<'py, bool> {
        self.each(py, |column| self.0.codes.is_constant(column))
    }

    /// The levels as a CSC matrix's values, indices and indptr. Each column's background is 0.
    fn codes<'py>(&self, py: Python<'py>) -> (Out<'py, u8>, Out<'py, u32>, Out<'py, usize>) {
        let (mut values, mut rows, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        for column in 0..self.0.codes.columns() {
            for ((_, level), code) in self.0.codes.levels(column).zip(1..=u8::MAX) {
                level.for_each(|row| rows.push(row as u32));
                values.resize(rows.len(), code);
            }
            starts.push(rows.len());
        }
        (values.into_pyarray(py), rows.into_pyarray(py), starts.into_pyarray(py))
    }

    fn relevance<'py>(&self, py: Python<'py>) -> Out<'py, f64> {
        self.each(py, |column| self.0.relevance(column))
    }

    fn correlation<'py>(&self, py: Python<'py>) -> Out<'py, f64> {
        self.each(py, |column| self.0.correlation(column))
    }

    fn greedy(
        &self,
        job: Job,
        keep: Vec<usize>,
        size: usize,
        name: &str,
        beta: f64,
    ) -> PyResult<Picks> {
        let criterion = criterion(name, beta)?;
        picks(job, |ctx| drive(ctx, &mut Greedy::new(&self.0, criterion), &keep, size))
    }

    fn fcbf(&self, job: Job, keep: Vec<usize>, threshold: f64) -> PyResult<Picks> {
        picks(job, |ctx| drive(ctx, &mut Fcbf::new(&self.0, threshold), &keep, usize::MAX))
    }

    fn cfs(&self, job: Job, keep: Vec<usize>, locally_predictive: bool) -> PyResult<Picks> {
        picks(job, |ctx| information::cfs(ctx, &self.0, &keep, locally_predictive))
    }

    fn consistency(&self, job: Job, keep: Vec<usize>) -> PyResult<Picks> {
        picks(job, |ctx| information::consistency(ctx, &self.0, &keep))
    }

    fn interact(&self, job: Job, keep: Vec<usize>, delta: f64) -> PyResult<Picks> {
        picks(job, |ctx| information::interact(ctx, &self.0, &keep, delta))
    }
}
