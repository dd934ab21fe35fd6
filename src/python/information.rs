//! Discretisation, and the searches over discretised columns.

use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{Array, GroupingParts, MatrixParts, Out};
use super::job::Job;
use super::search::{Picks, Plan};
use crate::codes::{self, Binning, Codes, Method, Rows};
use crate::error::Result;
use crate::exec::Context;
use crate::information::{self, Criterion, Fcbf, Greedy};
use crate::search::{Pick, drive};

#[derive(FromPyObject)]
pub struct Kinds<'py> {
    nominal: Array<'py, bool>,
    identifiers: Vec<usize>,
}

impl Kinds<'_> {
    pub fn view(&self) -> PyResult<(&[bool], &[usize])> {
        Ok((self.nominal.as_slice()?, &self.identifiers))
    }
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Cuts<'py> {
    pub values: Array<'py, f64>,
    pub starts: Array<'py, usize>,
}

#[derive(IntoPyObject)]
pub struct CodeParts<'py> {
    values: Out<'py, u8>,
    indices: Out<'py, u32>,
    starts: Out<'py, usize>,
}

#[derive(FromPyObject)]
pub struct BinningParts {
    method: Option<String>,
    bins: Option<usize>,
    textbook: bool,
}

impl BinningParts {
    pub fn view(&self) -> Binning {
        let method = match self.method.as_deref() {
            None => Method::Distinct,
            Some("mdl") => Method::Mdl,
            Some("uniform") => Method::Uniform,
            Some(_) => Method::Quantile,
        };
        Binning { method, count: self.bins }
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

pub fn rows(grouping: &GroupingParts, ordered: bool, textbook: bool) -> PyResult<Rows> {
    let grouping = grouping.view()?;
    let rows = Rows::new(grouping.class_of, grouping.classes, grouping.weights, ordered);
    Ok(if textbook { rows.worth(codes::observations_of(grouping.weights, true)) } else { rows })
}

#[pyfunction]
pub fn find_cuts<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    grouping: GroupingParts,
    binning: BinningParts,
) -> PyResult<Cuts<'py>> {
    let (matrix, rows, binning) =
        (matrix.view()?, rows(&grouping, false, binning.textbook)?, binning.view());
    let (cuts, starts) = job.run(|ctx| codes::find_cuts(ctx, &matrix, &rows, binning))?;
    Ok(Cuts { values: Array::new(job.py(), cuts), starts: Array::new(job.py(), starts) })
}

#[pyfunction]
pub fn apply_cuts<'py>(
    job: Job<'py>,
    matrix: MatrixParts,
    cuts: Cuts,
    origins: Array<i16>,
) -> PyResult<Out<'py, i16>> {
    let (matrix, origins) = (matrix.view()?, origins.as_slice()?);
    let cuts = (cuts.values.as_slice()?, cuts.starts.as_slice()?);
    Ok(job.run(|ctx| codes::apply_cuts(ctx, &matrix, cuts, origins))?.into_pyarray(job.py()))
}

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

fn picks<'py>(
    job: Job<'py>,
    search: impl FnOnce(&Context) -> Result<Vec<Pick>> + Send,
) -> PyResult<Picks<'py>> {
    Ok(Picks::new(job.py(), &job.run(search)?))
}

#[pymethods]
impl BinnedTable {
    /// `ordered` says that the classes are the bins of a quantity.
    #[new]
    fn new(
        job: Job,
        matrix: MatrixParts,
        grouping: GroupingParts,
        ordered: bool,
        binning: BinningParts,
        kinds: Kinds,
    ) -> PyResult<Self> {
        let (matrix, textbook, binning) = (matrix.view()?, binning.textbook, binning.view());
        let kinds = kinds.view()?;
        let rows = rows(&grouping, ordered, textbook)?;
        let table = |ctx: &Context| {
            information::Table::new(ctx, Codes::new(ctx, &matrix, rows, binning, kinds)?, textbook)
        };
        job.run(table).map(Self)
    }

    fn constant<'py>(&self, py: Python<'py>) -> Out<'py, bool> {
        self.each(py, |column| self.0.codes.is_constant(column))
    }

    /// The levels as a CSC matrix's values, indices and indptr. Each column's background is 0.
    fn codes<'py>(&self, py: Python<'py>) -> CodeParts<'py> {
        let (mut values, mut rows, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        for column in 0..self.0.codes.columns() {
            for ((_, level), code) in self.0.codes.levels(column).zip(1..=u8::MAX) {
                level.for_each(|row| rows.push(row as u32));
                values.resize(rows.len(), code);
            }
            starts.push(rows.len());
        }
        CodeParts {
            values: values.into_pyarray(py),
            indices: rows.into_pyarray(py),
            starts: starts.into_pyarray(py),
        }
    }

    fn relevance<'py>(&self, py: Python<'py>) -> Out<'py, f64> {
        self.each(py, |column| self.0.relevance(column))
    }

    fn grades<'py>(&self, py: Python<'py>) -> Out<'py, u8> {
        self.each(py, |column| self.0.grade(column))
    }

    fn correlation<'py>(&self, py: Python<'py>) -> Out<'py, f64> {
        self.each(py, |column| self.0.correlation(column))
    }

    fn greedy<'py>(
        &self,
        job: Job<'py>,
        plan: Plan,
        name: &str,
        beta: f64,
    ) -> PyResult<Picks<'py>> {
        let criterion = criterion(name, beta)?;
        picks(job, |ctx| drive(ctx, &mut Greedy::new(&self.0, criterion), &plan.keep, plan.size))
    }

    fn fcbf<'py>(&self, job: Job<'py>, keep: Vec<usize>, threshold: f64) -> PyResult<Picks<'py>> {
        picks(job, |ctx| drive(ctx, &mut Fcbf::new(&self.0, threshold), &keep, usize::MAX))
    }

    fn cfs<'py>(
        &self,
        job: Job<'py>,
        keep: Vec<usize>,
        locally_predictive: bool,
    ) -> PyResult<Picks<'py>> {
        picks(job, |ctx| information::cfs(ctx, &self.0, &keep, locally_predictive))
    }

    fn consistency<'py>(&self, job: Job<'py>, keep: Vec<usize>) -> PyResult<Picks<'py>> {
        picks(job, |ctx| information::consistency(ctx, &self.0, &keep))
    }

    fn interact<'py>(&self, job: Job<'py>, keep: Vec<usize>, delta: f64) -> PyResult<Picks<'py>> {
        picks(job, |ctx| information::interact(ctx, &self.0, &keep, delta))
    }
}
