//! Gram-Schmidt's update, in two halves that may run on different machines.
//!
//! The [`Basis`] holds the picks as orthonormal vectors. [`Remainders`] hold what the picks leave
//! of each column: only its squared norm and its products with the outputs, so X never changes.
//! Every product is weighted by row.

use std::array::from_fn;

use crate::buffer::{Aligned, zeroed};
use crate::error::Result;
use crate::exec::{Context, blocks};
use crate::matrix::simd::{project_out, vectorized};
use crate::matrix::{Matrix, Octet};

/// A column with less than this share of its squared norm left is a combination of the picks.
const SPENT: f64 = 1e-10;
/// The outputs are explained when no more than this is left of them.
const EXPLAINED: f64 = 1e-13;

pub struct Basis {
    weights: Vec<f64>,
    /// Outputs x rows, orthonormal.
    outputs: Vec<f64>,
    units: Vec<Vec<f64>>,
    unexplained: f64,
}

/// A new unit vector of the basis, which is `scale` times the direction in `slot`.
pub struct Step {
    pub slot: usize,
    pub scale: f64,
    /// Its products with the eight directions, and with the outputs.
    pub overlaps: Octet,
    pub explained: Vec<f64>,
}

impl Step {
    /// The step to a unit vector that is the only direction.
    pub fn alone(explained: Vec<f64>) -> Self {
        Self { slot: 0, scale: 1.0, overlaps: [0.0; 8], explained }
    }

    /// The rise in R^2.
    pub fn gain(&self) -> f64 {
        self.explained.iter().map(|part| part * part).sum()
    }
}

impl Basis {
    /// With `center`, it starts from the constant vector.
    pub fn new(weights: &[f64], outputs: &[f64], center: bool) -> Self {
        let constant = vec![weights.iter().sum::<f64>().sqrt().recip(); weights.len()];
        Self {
            weights: weights.to_vec(),
            outputs: outputs.to_vec(),
            units: center.then_some(constant).into_iter().collect(),
            unexplained: (outputs.len() / weights.len()) as f64,
        }
    }

    pub fn explains_all(&self) -> bool {
        self.unexplained <= EXPLAINED
    }

    pub fn newest(&self) -> &[f64] {
        self.units.last().map_or(&[], |unit| unit)
    }

    /// Takes the basis out of eight directions. A second sweep removes the first one's rounding.
    pub fn orthogonalize(
        &self,
        ctx: &Context,
        directions: &mut [Octet],
        sweeps: usize,
    ) -> Result<()> {
        for _ in 0..sweeps {
            for unit in &self.units {
                project_out(directions, &self.weights, unit);
            }
            ctx.check()?;
        }
        Ok(())
    }

    /// Adds the direction in `slot`, which is orthogonal to the basis, and takes it out of all.
    pub fn add(&mut self, directions: &mut [Octet], slot: usize) -> Step {
        let squares = directions.iter().zip(&self.weights).map(|(x, w)| x[slot] * x[slot] * w);
        let scale = squares.sum::<f64>().sqrt().recip();
        let unit: Vec<f64> = directions.iter().map(|octet| octet[slot] * scale).collect();
        let along = |output: &[f64]| {
            output.iter().zip(&unit).zip(&self.weights).map(|((y, q), w)| y * q * w).sum()
        };
        let explained = self.outputs.chunks(unit.len()).map(along).collect();
        let overlaps = project_out(directions, &self.weights, &unit);
        let step = Step { slot, scale, overlaps, explained };
        self.units.push(unit);
        self.unexplained -= step.gain();
        step
    }
}

/// Up to eight vectors, which lie end to end, by row.
pub fn as_directions(vectors: &[f64], rows: usize) -> Vec<Octet> {
    let value = |slot: usize, row| *vectors.get(slot * rows + row).unwrap_or(&0.0);
    (0..rows).map(|row| from_fn(|slot| value(slot, row))).collect()
}

/// The columns to pick from.
#[derive(Clone, Copy)]
pub struct Candidates<'a> {
    pub matrix: Matrix<'a>,
    /// What is taken off each column, so that a large offset does not cancel.
    pub shift: &'a [f64],
    /// The columns' squared norms, about their means if the basis is centred.
    pub norms: &'a [f64],
    pub weights: &'a [f64],
}

impl Candidates<'_> {
    /// Fills `products` with those of each column and eight directions, in one pass.
    pub fn multiply(
        &self,
        ctx: &Context,
        directions: &[Octet],
        products: &mut [f64],
    ) -> Result<()> {
        let mut weighted = Aligned::zeroed(&[self.matrix.rows, 8])?;
        let weighted = weighted.as_chunks_mut().0;
        for ((out, octet), weight) in weighted.iter_mut().zip(directions).zip(self.weights) {
            *out = octet.map(|x| x * weight);
        }
        self.matrix.transposed_product(ctx, self.shift, weighted, products.as_chunks_mut().0)
    }
}

pub struct Remainders {
    /// Each column's squared norm.
    pub remaining: Vec<f64>,
    /// Columns x outputs.
    pub covariances: Vec<f64>,
    /// What each column would explain. Negative if it is spent.
    pub scores: Vec<f64>,
}

impl Remainders {
    /// Before any pick. `products` is room for eight numbers a column.
    pub fn new(
        ctx: &Context,
        candidates: &Candidates,
        outputs: &[f64],
        products: &mut [f64],
    ) -> Result<Self> {
        let Matrix { rows, columns, .. } = candidates.matrix;
        let count = outputs.len() / rows;
        let mut covariances = zeroed(&[columns, count])?;
        for some in blocks(0..count, 8) {
            candidates.multiply(
                ctx,
                &as_directions(&outputs[some.start * rows..], rows),
                products,
            )?;
            for (out, products) in covariances.chunks_mut(count).zip(products.chunks(8)) {
                out[some.clone()].copy_from_slice(&products[..some.len()]);
            }
        }
        let (remaining, scores) = (candidates.norms.to_vec(), zeroed(&[columns])?);
        let mut remainders = Self { remaining, covariances, scores };
        // A step of no length sets the scores.
        let step = Step { scale: 0.0, ..Step::alone(vec![0.0; count]) };
        remainders.deflate(ctx, candidates.norms, products, &step)?;
        Ok(remainders)
    }

    /// Takes a step's unit vector out of every column, and out of its `products`.
    pub fn deflate(
        &mut self,
        ctx: &Context,
        norms: &[f64],
        products: &mut [f64],
        step: &Step,
    ) -> Result<()> {
        const WIDTH: usize = 4096;
        let &Step { slot, scale, overlaps, ref explained } = step;
        let (outputs, products) = (explained.len(), products.as_chunks_mut::<8>().0);
        let tasks = (products.chunks_mut(WIDTH).zip(self.covariances.chunks_mut(WIDTH * outputs)))
            .zip(self.remaining.chunks_mut(WIDTH).zip(norms.chunks(WIDTH)))
            .zip(self.scores.chunks_mut(WIDTH));
        let cost = norms.len() * (4 + outputs);
        ctx.map(cost, tasks, |(((products, covariances), (remaining, norms)), scores)| {
            vectorized!(
                for (at, covariances) in covariances.chunks_exact_mut(outputs).enumerate() {
                    let (along, mut squares) = (products[at][slot] * scale, 0.0);
                    products[at] = from_fn(|i| products[at][i] - along * overlaps[i]);
                    for (covariance, explained) in covariances.iter_mut().zip(explained) {
                        *covariance -= along * explained;
                        squares += *covariance * *covariance;
                    }
                    remaining[at] -= along * along;
                    let spent = remaining[at] <= SPENT * norms[at];
                    scores[at] = if spent { -1.0 } else { squares / remaining[at] };
                }
            );
            Ok(())
        })?;
        Ok(())
    }
}
