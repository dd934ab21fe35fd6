//! The parsers.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arguments::Out;
use super::job::Job;
use crate::text::nips::{self, Format};
use crate::text::{Rows, libsvm};

#[derive(IntoPyObject)]
pub struct RowParts<'py> {
    values: Out<'py, f64>,
    indices: Out<'py, i32>,
    starts: Out<'py, i64>,
}

#[derive(IntoPyObject)]
pub struct LabelledRows<'py> {
    labels: Out<'py, f64>,
    rows: RowParts<'py>,
}

fn parts(py: Python<'_>, rows: Rows) -> RowParts<'_> {
    RowParts {
        values: rows.values.into_pyarray(py),
        indices: rows.indices.into_pyarray(py),
        starts: rows.starts.into_pyarray(py),
    }
}

#[pyfunction]
pub fn parse_nips<'py>(
    job: Job<'py>,
    text: &[u8],
    data_type: &str,
    rows: usize,
    columns: usize,
) -> PyResult<RowParts<'py>> {
    let format = match data_type {
        "sparse-integer" => Format::Pairs,
        "sparse-binary" => Format::Binary,
        "labels" => Format::Labels,
        _ => Format::Dense,
    };
    Ok(parts(job.py(), job.run(|ctx| nips::parse(ctx, text, format, (rows, columns)))?))
}

/// The labels, and the rows with their indices as the file has them.
#[pyfunction]
pub fn parse_libsvm<'py>(job: Job<'py>, text: &[u8]) -> PyResult<LabelledRows<'py>> {
    let (labels, rows) = job.run(|ctx| libsvm::parse(ctx, text))?;
    Ok(LabelledRows { labels: labels.into_pyarray(job.py()), rows: parts(job.py(), rows) })
}
