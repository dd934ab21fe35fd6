//! Parsers of text formats.

pub mod nips;
