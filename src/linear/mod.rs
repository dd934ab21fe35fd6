//! Selection by linear models.

mod columns;
mod descent;
mod gram_schmidt;
mod group_lasso;
mod products;
mod rfe;

pub use descent::Problem;
pub use gram_schmidt::{EXPLAINED, GramSchmidt, SPENT};
pub use group_lasso::group_lasso;
pub use rfe::LinearSvm;
