//! The one error type of the crate.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("line {line}: {problem}")]
    Parse { line: usize, problem: String },
    #[error("cannot allocate {:.1} GiB", .bytes / f64::from(1 << 30))]
    OutOfMemory { bytes: f64 },
    /// Python finds the place, and names it as the user knows it.
    #[error("X has an infinity")]
    Infinite,
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;
