//! Discretised columns, and the one counting operation that every measure on them reads.

mod binning;
mod joint;
mod mass;
mod mdl;
mod sketch;
mod store;

pub(crate) use binning::{Binner, Run, cut_before};
pub use binning::{Binning, MOST_BINS, Method, USUAL_BINS, apply_cuts, find_cuts};
pub use joint::{Partner, Tally};
pub use mass::{Entropy, Rows, are_repeats, bits, observations_of, symmetric_uncertainty, term_of};
pub use sketch::Sketch;
pub use store::Codes;
