//! Watermelon (Xie & Stork, 2020), as the authors' program has it from November 2020 on.

mod density;
mod describe;
mod greedy;

pub use describe::{Estimate, Profiles};
pub use greedy::{Rules, Watermelon};
