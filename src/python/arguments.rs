//! Borrowing Python's arrays as the core's types. `runtime/records.py` describes the records.

use std::convert::Infallible;
use std::ops::Deref;

use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::matrix::{Grouping, Indices, Major, Matrix, Pattern, Space, Values};
use crate::svm::{Kernel, Stopping};

pub type Out<'py, T> = Bound<'py, PyArray1<T>>;

/// A flat array that can be read as a slice.
pub struct Array<'py, T: Element>(PyReadonlyArray1<'py, T>);

impl<'py, T: Element> FromPyObject<'_, 'py> for Array<'py, T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array = object.cast::<PyArray1<T>>()?.try_readonly()?;
        if array.as_slice().is_ok() {
            return Ok(Self(array));
        }
        // One that came over a network may lie anywhere in its message.
        Ok(Self(object.call_method0("copy")?.cast::<PyArray1<T>>()?.try_readonly()?))
    }
}

impl<'py, T: Element> Array<'py, T> {
    /// For a record that goes to Python, and comes back in a later call.
    pub fn new(py: Python<'py>, values: Vec<T>) -> Self {
        Self(PyArray1::from_vec(py, values).readonly())
    }
}

impl<'py, T: Element> IntoPyObject<'py> for Array<'py, T> {
    type Target = PyArray1<T>;
    type Output = Out<'py, T>;
    type Error = Infallible;

    fn into_pyobject(self, _: Python<'py>) -> Result<Self::Output, Infallible> {
        Ok((*self.0).clone())
    }
}

impl<'py, T: Element> Deref for Array<'py, T> {
    type Target = PyReadonlyArray1<'py, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Declares an argument that is a flat array of any of the given types.
macro_rules! any_array {
    ($name:ident as $view:ident: $($kind:ident $type:ty),*) => {
        pub enum $name<'py> {
            $($kind(Array<'py, $type>),)*
        }

        impl<'py> FromPyObject<'_, 'py> for $name<'py> {
            type Error = PyErr;

            fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
                $(if object.is_instance_of::<PyArray1<$type>>() {
                    return Ok(Self::$kind(object.extract()?));
                })*
                Err(PyTypeError::new_err("expected a flat array of a native numeric type"))
            }
        }

        impl $name<'_> {
            fn view(&self) -> PyResult<$view<'_>> {
                Ok(match self {
                    $(Self::$kind(array) => $view::$kind(array.as_slice()?),)*
                })
            }
        }
    };
}

any_array!(AnyValues as Values: F64 f64, F32 f32, I64 i64, I32 i32, I16 i16, I8 i8, U64 u64, U32 u32, U16 u16, U8 u8);
any_array!(AnyIndices as Indices: I32 i32, I64 i64);

#[derive(FromPyObject)]
pub struct MatrixParts<'py> {
    rows: usize,
    columns: usize,
    by_rows: bool,
    values: AnyValues<'py>,
    indices: Option<AnyIndices<'py>>,
    starts: Option<AnyIndices<'py>>,
}

impl MatrixParts<'_> {
    pub fn view(&self) -> PyResult<Matrix<'_>> {
        let pattern = match (&self.indices, &self.starts) {
            (Some(indices), Some(starts)) => {
                Some(Pattern { indices: indices.view()?, starts: starts.view()? })
            }
            _ => None,
        };
        let major = if self.by_rows { Major::Rows } else { Major::Columns };
        Ok(Matrix::new((self.rows, self.columns), major, self.values.view()?, pattern)?)
    }
}

#[derive(FromPyObject)]
pub struct GroupingParts<'py> {
    class_of: Array<'py, u32>,
    classes: usize,
    weights: Array<'py, f64>,
}

impl GroupingParts<'_> {
    pub fn view(&self) -> PyResult<Grouping<'_>> {
        let (class_of, weights) = (self.class_of.as_slice()?, self.weights.as_slice()?);
        Ok(Grouping { class_of, classes: self.classes, weights })
    }
}

#[derive(FromPyObject)]
pub struct SpaceParts<'py> {
    shift: Array<'py, f64>,
    scale: Array<'py, f64>,
}

impl SpaceParts<'_> {
    pub fn view(&self) -> PyResult<Space<'_>> {
        Ok(Space { shift: self.shift.as_slice()?, scale: self.scale.as_slice()? })
    }
}

#[derive(Clone, Copy, FromPyObject)]
pub struct KernelParts {
    coef0: f64,
    degree: u32,
    gamma: f64,
}

impl KernelParts {
    pub fn view(self) -> Kernel {
        Kernel { coef0: self.coef0, degree: self.degree, gamma: self.gamma }
    }
}

#[derive(Clone, Copy, FromPyObject)]
pub struct StoppingParts {
    pub tolerance: f64,
    pub max_steps: usize,
}

impl StoppingParts {
    pub fn view(self) -> Stopping {
        Stopping { tolerance: self.tolerance, max_steps: self.max_steps }
    }
}
