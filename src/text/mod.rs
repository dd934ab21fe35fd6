//! Parsers of text formats.

mod fields;
pub mod libsvm;
pub mod nips;

pub use fields::Rows;
