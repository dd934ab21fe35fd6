//! The parsers.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arguments::Out;
use super::job::Job;
use crate::text::nips::{self, Format};
use crate::text::{Rows, libsvm};

type RowParts<'py> = (Out<'py, f64>, Out<'py, i32>, Out<'py, i64>);

fn parts(py: Python<'_>, rows: Rows) -> RowParts<'_> {
    (rows.values.into_pyarray(py), rows.indices.into_pyarray(py), rows.starts.into_pyarray(py))
}

#[pyfunction]
pub fn parse_nips<'py>(
    job: Job<'py>,
    text: &[u8],
    data_type: &str,
    shape: (usize, usize),
) -> PyResult<RowParts<'py>> {
    let format = match data_type {
        "sparse-integer" => Format::Pairs,
        "sparse-binary" => Format::Binary,
        "labels" => Format::Labels,
        _ => Format::Dense,
    };
    Ok(parts(job.py(), job.run(|ctx| nips::parse(ctx, text, format, shape))?))
}

/// The labels, and the rows with their indices as the file has them.
#[pyfunction]
pub fn parse_libsvm<'py>(job: Job<'py>, text: &[u8]) -> PyResult<(Out<'py, f64>, RowParts<'py>)> {
    let (labels, rows) = job.run(|ctx| libsvm::parse(ctx, text))?;
    Ok((labels.into_pyarray(job.py()), parts(job.py(), rows)))
}
