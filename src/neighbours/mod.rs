//! The rows near each row, by count or by radius, and the selectors that rest on them.

mod points;
mod radius;
mod relief;
mod relieff;
mod search;
mod shortlist;

pub use points::{Points, Sums};
pub use radius::{Radius, surf};
pub use relief::relief_sums;
pub use relieff::{relieff, rrelieff};
