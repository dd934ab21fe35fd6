//! Dual coordinate descent for the linear SVM with squared hinge loss (Hsieh et al., 2008).
//!
//! The rows are centred implicitly, and have a last column of ones that gives the intercept.

use super::products::Products;
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::simd::vectorized;

pub struct Problem<'a> {
    pub class_of: &'a [u32],
    /// The classes that are set against the rest.
    pub contrasts: &'a [u32],
    /// For each row, 1 / (2 C weight).
    pub ridges: &'a [f64],
    /// The columns' means, after scaling.
    pub means: &'a [f64],
    /// The largest error in a margin that may remain.
    pub tolerance: f64,
    pub max_sweeps: usize,
    /// The columns of all rounds, over those of the first.
    pub passes: usize,
}

/// What centring needs to know of the rows, over the surviving columns.
pub(super) struct Centring {
    pub squared_norms: Vec<f64>,
    /// Each row's product with the means.
    pub along_means: Vec<f64>,
    pub means_squared: f64,
}

/// One class against the rest.
pub(super) struct Machine {
    signs: Vec<f64>,
    /// Each has its row's sign, or is zero.
    pub duals: Vec<f64>,
    /// The sum of the rows, weighted by the duals.
    pub sum: Vec<f64>,
    random: u64,
}

/// The sum of the duals, and of the duals times `along_means`.
#[derive(Clone, Copy)]
struct Totals(f64, f64);

impl Machine {
    pub fn new(problem: &Problem, class: u32) -> Self {
        let signs: Vec<f64> =
            problem.class_of.iter().map(|&own| if own == class { 1.0 } else { -1.0 }).collect();
        Self { duals: vec![0.0; signs.len()], signs, sum: Vec::new(), random: 1 }
    }

    pub fn recompute_sum(&mut self, products: &impl Products) {
        self.sum.clear();
        self.sum.resize(products.sum_len(), 0.0);
        vectorized!(for (row, &dual) in self.duals.iter().enumerate() {
            if dual != 0.0 {
                products.add(row, dual, &mut self.sum);
            }
        })
    }

    /// Goes on from the present duals, and returns whether it converged. `cost` is a full pass's.
    pub fn train(
        &mut self,
        ctx: &Context,
        (problem, centring): (&Problem, &Centring),
        products: &impl Products,
        cost: usize,
    ) -> Result<bool> {
        let rows = self.duals.len();
        let along = self.duals.iter().zip(&centring.along_means).map(|(a, b)| a * b).sum();
        let mut totals = Totals(self.duals.iter().sum(), along);
        let mut active: Vec<u32> =
            (0..rows as u32).filter(|&row| self.duals[row as usize] != 0.0).collect();
        let (mut sweeps, mut error) = (0, f64::INFINITY);
        loop {
            // A rough solution tells well enough which rows are about to matter.
            let goal = if sweeps == 0 { problem.tolerance.max(0.1) } else { problem.tolerance };
            while !active.is_empty() && error > goal {
                if sweeps == problem.max_sweeps {
                    return Ok(false);
                }
                sweeps += 1;
                error = vectorized!(self.sweep(
                    (problem, centring),
                    products,
                    &mut active,
                    &mut totals
                ));
                if cost > 1 << 16 || sweeps % 64 == 0 {
                    ctx.check()?;
                }
            }
            let mut is_active = vec![false; rows];
            active.iter().for_each(|&row| is_active[row as usize] = true);
            let blocks = crate::exec::blocks(0..rows, 512);
            let violators = ctx.map(cost, blocks, |block| {
                let violates = |&row: &usize| {
                    !is_active[row]
                        && problem.ridges[row].is_finite()
                        && self.signs[row] * self.residual(row, centring, products, totals)
                            > problem.tolerance
                };
                Ok(block.filter(violates).map(|row| row as u32).collect::<Vec<_>>())
            })?;
            let before = active.len();
            active.extend(violators.into_iter().flatten());
            if active.len() > before {
                error = f64::INFINITY;
            } else if error <= problem.tolerance || active.is_empty() {
                return Ok(true);
            }
        }
    }

    /// The row's sign less its output.
    #[inline(always)]
    fn residual(
        &self,
        row: usize,
        centring: &Centring,
        products: &impl Products,
        totals: Totals,
    ) -> f64 {
        let constant =
            totals.0 * (centring.means_squared + 1.0 - centring.along_means[row]) - totals.1;
        self.signs[row] - products.dot(row, &self.sum) - constant
    }

    /// One step on each active row, in a fresh order. Returns the largest error that it met.
    #[inline(always)]
    fn sweep(
        &mut self,
        (problem, centring): (&Problem, &Centring),
        products: &impl Products,
        active: &mut Vec<u32>,
        totals: &mut Totals,
    ) -> f64 {
        for at in 1..active.len() {
            self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            active.swap(at, (((self.random >> 32) * (at as u64 + 1)) >> 32) as usize);
        }
        let (mut error, mut kept) = (0.0f64, 0);
        for at in 0..active.len() {
            let row = active[at] as usize;
            let (dual, sign, ridge) = (self.duals[row], self.signs[row], problem.ridges[row]);
            let own = centring.squared_norms[row] - 2.0 * centring.along_means[row]
                + centring.means_squared;
            let (curvature, per_curvature) = (own + 1.0 + ridge, (own + 1.0 + ridge).recip());
            let gradient = self.residual(row, centring, products, *totals) - ridge * dual;
            let moved = sign * (sign * (dual + gradient * per_curvature)).max(0.0);
            if moved != dual {
                let step = moved - dual;
                error = error.max((step * curvature).abs());
                self.duals[row] = moved;
                products.add(row, step, &mut self.sum);
                *totals = Totals(totals.0 + step, totals.1 + step * centring.along_means[row]);
            }
            // A row well outside the margin waits for the next full check.
            active[kept] = row as u32;
            kept += usize::from(moved != 0.0 || sign * gradient > -0.1);
        }
        active.truncate(kept);
        error
    }
}
