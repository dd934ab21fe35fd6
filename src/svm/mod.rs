//! Kernels, and the dual solver of the squared-slack support vector machine.

mod cache;
mod kernel;
mod saliency;
mod smo;

pub use cache::KernelCache;
pub use kernel::{Kernel, KernelMatrix};
pub use saliency::saliency;
pub use smo::{Solution, Stopping, solve, solve_given};
