//! Running the core without the GIL, while Ctrl-C and progress still reach Python.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use pyo3::exceptions::{PyFloatingPointError, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::exec::{Context, Progress};

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            Error::Infinite => PyFloatingPointError::new_err(error.to_string()),
            Error::Cancelled => PyRuntimeError::new_err(error.to_string()),
            Error::Invalid(_) | Error::Parse { .. } => PyValueError::new_err(error.to_string()),
        }
    }
}

/// The number of threads, and a callable that takes `(stage, done, total)`.
#[derive(FromPyObject)]
pub struct Job<'py> {
    #[pyo3(attribute)]
    threads: Bound<'py, PyAny>,
    #[pyo3(attribute)]
    progress: Option<Py<PyAny>>,
}

impl<'py> Job<'py> {
    pub fn py(&self) -> Python<'py> {
        self.threads.py()
    }

    pub fn run<R: Send>(&self, work: impl FnOnce(&Context) -> Result<R> + Send) -> PyResult<R> {
        let (threads, progress) = (self.threads.extract()?, &self.progress);
        let report = |py: Python, Progress { stage, done, total }| match progress {
            Some(progress) if !stage.is_empty() => {
                progress.call1(py, (stage, done, total)).map(drop)
            }
            _ => Ok(()),
        };
        let interruption = OnceLock::new();
        let watcher = |now| {
            let outcome = Python::attach(|py| py.check_signals().and_then(|()| report(py, now)));
            outcome.map_err(|error| interruption.set(error)).is_ok()
        };
        let ctx = Context::watched(threads, &watcher);
        // pyo3's own panic exception would escape `except Exception`.
        let outcome = self.py().detach(|| catch_unwind(AssertUnwindSafe(|| work(&ctx))));
        if let Some(error) = interruption.get() {
            return Err(error.clone_ref(self.py()));
        }
        let result =
            outcome.map_err(|_| PyRuntimeError::new_err("internal error in featsel's core"))??;
        report(self.py(), ctx.progress())?;
        Ok(result)
    }
}
