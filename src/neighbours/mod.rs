//! Nearest neighbours by class, and the selectors that rest on them.

mod relief;
mod search;
mod shortlist;

pub use relief::relief_sums;
