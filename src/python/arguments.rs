//! Borrowing Python's arrays as the core's types.

use std::ops::Deref;

use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::matrix::{Grouping, Indices, Major, Matrix, Pattern, Space, Values};
use crate::svm::Kernel;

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

/// The shape, whether rows are the stored lanes, the values, and any indices and indptr.
#[derive(FromPyObject)]
pub struct MatrixParts<'py>(
    (usize, usize),
    bool,
    AnyValues<'py>,
    Option<(AnyIndices<'py>, AnyIndices<'py>)>,
);

impl MatrixParts<'_> {
    pub fn view(&self) -> PyResult<Matrix<'_>> {
        let Self(shape, by_rows, values, pattern) = self;
        let pattern = match pattern {
            Some((indices, starts)) => {
                Some(Pattern { indices: indices.view()?, starts: starts.view()? })
            }
            None => None,
        };
        let major = if *by_rows { Major::Rows } else { Major::Columns };
        Ok(Matrix::new(*shape, major, values.view()?, pattern)?)
    }
}

/// Each row's class, the number of classes, and the layers of weights.
#[derive(FromPyObject)]
pub struct GroupingParts<'py>(Array<'py, u32>, usize, Array<'py, f64>);

impl GroupingParts<'_> {
    pub fn view(&self) -> PyResult<Grouping<'_>> {
        Ok(Grouping { class_of: self.0.as_slice()?, classes: self.1, weights: self.2.as_slice()? })
    }
}

/// Each column's shift and scale.
#[derive(FromPyObject)]
pub struct SpaceParts<'py>(Array<'py, f64>, Array<'py, f64>);

impl SpaceParts<'_> {
    pub fn view(&self) -> PyResult<Space<'_>> {
        Ok(Space { shift: self.0.as_slice()?, scale: self.1.as_slice()? })
    }
}

/// coef0, degree and gamma.
#[derive(Clone, Copy, FromPyObject)]
pub struct KernelParts(f64, u32, f64);

impl KernelParts {
    pub fn view(self) -> Kernel {
        Kernel { coef0: self.0, degree: self.1, gamma: self.2 }
    }
}
