//! Kernels, and the dual solver of the squared-slack support vector machine.

mod cache;
mod kernel;
mod smo;

pub use cache::KernelCache;
pub use kernel::{Kernel, KernelMatrix};
pub use smo::{Solution, Stopping, solve};
