//! Selection by linear models.

mod columns;
mod descent;
mod gram_schmidt;
mod group_lasso;
mod products;
mod projection;
mod rfe;

pub use descent::Problem;
pub use gram_schmidt::GramSchmidt;
pub use group_lasso::group_lasso;
pub use projection::{Basis, Candidates, Remainders, Step, as_directions};
pub use rfe::LinearSvm;
