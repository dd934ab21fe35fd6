//! The passes over data behind the `featsel` Python package. See `docs/architecture.md`.

pub mod bits;
pub mod buffer;
pub mod codes;
pub mod elimination;
pub mod error;
pub mod exec;
pub mod forest;
pub mod information;
pub mod linear;
pub mod matrix;
pub mod neighbours;
pub mod search;
pub mod summary;
pub mod svm;
pub mod text;
pub mod ties;
pub mod watermelon;

#[cfg(feature = "python")]
mod python;
#[cfg(test)]
mod testing;
