//! Statistics of each column by itself.

mod counts;
mod exact;
mod gini;
mod moments;

pub use counts::{count_between, extent};
pub use exact::exact_pvalues;
pub use gini::gini_gains;
pub use moments::{LARGEST, SMALLEST, Summary, summarize};
