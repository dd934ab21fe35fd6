//! A random forest (Breiman, 2001) that ranks columns, and is not kept.

mod columns;
mod grow;
mod permute;
mod split;

pub use columns::Columns;
use grow::Grower;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg as Generator;

use crate::error::Result;
use crate::exec::{Context, blocks};

/// What is to be predicted of each row.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// Each row's class, and each class's weight, a whole number.
    Classes(&'a [u32], &'a [f64]),
    Numbers(&'a [f64]),
}

#[derive(Clone, Copy)]
pub struct Forest<'a> {
    pub target: Target<'a>,
    pub trees: usize,
    /// How many columns each node tries.
    pub tries: usize,
    pub max_depth: usize,
    /// Whether to measure out-of-bag permutation, or else impurity.
    pub permutes: bool,
    pub seed: u64,
}

impl Forest<'_> {
    /// Of each of `columns`, averaged over the trees.
    pub fn importances(&self, ctx: &Context, columns: &Columns) -> Result<Vec<f64>> {
        let mut totals = vec![0.0; columns.count()];
        let cost = self.trees.saturating_mul(columns.rows * (20 + self.tries));
        ctx.begin("growing trees", self.trees);
        // Batches bound the memory of the trees' results.
        for trees in blocks(0..self.trees, 256) {
            let scratch = || Grower::new(self, columns);
            let credits = ctx.map_with(cost, trees, scratch, |grower, number| {
                let mut rng = Generator::seed_from_u64(self.seed ^ (number as u64) << 32);
                let tree = grower.grow(ctx, &mut rng)?;
                let credits = if self.permutes {
                    permute::rises(ctx, &tree, columns, self.target, grower.left_out(), &mut rng)?
                } else {
                    tree.iter().filter_map(grow::Node::credit).collect()
                };
                ctx.advance(1).map(|()| credits)
            })?;
            for (column, credit) in credits.into_iter().flatten() {
                totals[column] += credit / self.trees as f64;
            }
        }
        Ok(totals)
    }
}

/// Moves the items that go left to the front, without a branch, and counts them.
#[inline(always)]
fn partition<T: Copy>(items: &mut [T], goes_left: impl Fn(&T) -> bool) -> usize {
    let mut left = 0;
    for start in (0..items.len()).step_by(64) {
        // Deciding first keeps the reads from waiting for the swaps.
        let block = items[start..].iter().take(64).enumerate();
        let sides = block.fold(0, |word, (bit, item)| word | u64::from(goes_left(item)) << bit);
        for at in crate::bits::set_bits(sides) {
            items.swap(left, start + at);
            left += 1;
        }
    }
    left
}
