//! Greedy forward least squares (Stoppiglia et al., 2003).
//!
//! X is never changed: each column keeps only its remaining squared norm and its products with
//! the residuals. A pick updates them from its products with all columns, and as a pass over X
//! serves eight vectors, the seven next best columns ride along in the hope of being picked.

use std::array::from_fn;

use crate::buffer::{Aligned, zeroed};
use crate::error::Result;
use crate::exec::{Context, blocks};
use crate::matrix::simd::{argmax, project_out, vectorized};
use crate::matrix::{Matrix, Octet};
use crate::search::{Search, tie_floor};

/// A column with less than this share of its squared norm left is spent.
pub const SPENT: f64 = 1e-10;
/// The search ends when no more than this is left of the targets.
pub const EXPLAINED: f64 = 1e-13;

pub struct GramSchmidt<'a> {
    matrix: Matrix<'a>,
    shift: &'a [f64],
    weights: &'a [f64],
    /// Outputs x rows, orthonormal.
    targets: &'a [f64],
    unexplained: f64,
    /// Orthonormal, under the weights like all else.
    basis: Vec<Vec<f64>>,
    norms: &'a [f64],
    remaining: Vec<f64>,
    /// Columns x outputs.
    covariances: Vec<f64>,
    /// What each column would explain. Negative if it is spent.
    pub scores: Vec<f64>,
    /// The columns that ride along, and their squared norms when they were loaded.
    riders: Vec<(usize, f64)>,
    /// What is left of the riders, by row, and its products with the columns.
    directions: Vec<Octet>,
    products: Aligned<f64>,
}

impl<'a> GramSchmidt<'a> {
    /// `norms` are the columns' squared norms, about their means if `center`.
    pub fn new(
        ctx: &Context,
        matrix: Matrix<'a>,
        (shift, norms): (&'a [f64], &'a [f64]),
        (weights, targets): (&'a [f64], &'a [f64]),
        center: bool,
    ) -> Result<Self> {
        let (rows, outputs) = (matrix.rows, targets.len() / matrix.rows);
        let constant = vec![weights.iter().sum::<f64>().sqrt().recip(); rows];
        let mut search = Self {
            matrix,
            shift,
            weights,
            targets,
            unexplained: outputs as f64,
            basis: center.then_some(constant).into_iter().collect(),
            norms,
            remaining: norms.to_vec(),
            covariances: zeroed(&[matrix.columns, outputs])?,
            scores: zeroed(&[matrix.columns])?,
            riders: Vec::new(),
            directions: zeroed(&[rows])?,
            products: Aligned::zeroed(&[matrix.columns, 8])?,
        };
        for some in blocks(0..outputs, 8) {
            for (row, octet) in search.directions.iter_mut().enumerate() {
                *octet = from_fn(|i| *targets.get((some.start + i) * rows + row).unwrap_or(&0.0));
            }
            search.multiply(ctx)?;
            for (out, products) in
                search.covariances.chunks_mut(outputs).zip(search.products.chunks(8))
            {
                out[some.clone()].copy_from_slice(&products[..some.len()]);
            }
        }
        search.deflate(ctx, 0, 0.0, [0.0; 8], &vec![0.0; outputs])?;
        Ok(search)
    }

    fn multiply(&mut self, ctx: &Context) -> Result<()> {
        let mut weighted = Aligned::zeroed(&[self.matrix.rows, 8])?;
        let weighted = weighted.as_chunks_mut().0;
        for ((out, octet), weight) in weighted.iter_mut().zip(&self.directions).zip(self.weights) {
            *out = octet.map(|x| x * weight);
        }
        self.matrix.transposed_product(ctx, self.shift, weighted, self.products.as_chunks_mut().0)
    }

    fn squared_norm(&self, slot: usize) -> f64 {
        self.directions.iter().zip(self.weights).map(|(x, weight)| x[slot] * x[slot] * weight).sum()
    }

    /// Loads a column into slot 0, and the best of the others behind it.
    fn load(&mut self, ctx: &Context, column: usize) -> Result<()> {
        let mut best = vec![(f64::INFINITY, column)];
        for (other, &score) in self.scores.iter().enumerate() {
            if score > best.get(7).map_or(0.0, |last| last.0) && other != column {
                best.insert(best.partition_point(|ahead| ahead.0 >= score), (score, other));
                best.truncate(8);
            }
        }
        let loaded = ctx.map(40 * 8 * self.matrix.rows, &best, |&(_, column)| {
            let mut values = vec![0.0; self.matrix.rows];
            self.matrix.visit_column(column, |row, value| values[row] = value - self.shift[column]);
            Ok(values)
        })?;
        for (row, octet) in self.directions.iter_mut().enumerate() {
            *octet = from_fn(|slot| loaded.get(slot).map_or(0.0, |values| values[row]));
        }
        // Where much of a column goes, the rounding of the first sweep takes a second.
        let shrinks = best.iter().any(|&(_, c)| self.remaining[c] < 1e-3 * self.norms[c]);
        for _ in 0..1 + usize::from(shrinks) {
            for unit in &self.basis {
                project_out(&mut self.directions, self.weights, unit);
            }
            ctx.check()?;
        }
        self.riders = best.iter().map(|&(_, column)| (column, self.remaining[column])).collect();
        self.multiply(ctx)
    }

    /// Takes the unit vector `scale` times direction `slot` out of every column. `overlaps` and
    /// `explained` are its products with the directions and with the targets.
    fn deflate(
        &mut self,
        ctx: &Context,
        slot: usize,
        scale: f64,
        overlaps: Octet,
        explained: &[f64],
    ) -> Result<()> {
        const WIDTH: usize = 4096;
        let outputs = explained.len();
        let tasks = (self
            .products
            .as_chunks_mut::<8>()
            .0
            .chunks_mut(WIDTH)
            .zip(self.covariances.chunks_mut(WIDTH * outputs)))
        .zip(self.remaining.chunks_mut(WIDTH).zip(self.norms.chunks(WIDTH)))
        .zip(self.scores.chunks_mut(WIDTH));
        let cost = self.matrix.columns * (4 + outputs);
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

impl Search for GramSchmidt<'_> {
    fn propose(&mut self, _: &Context) -> Result<Option<usize>> {
        let best = self.scores[argmax(&self.scores)];
        let floor = tie_floor(best);
        let is_open = best >= 0.0 && self.unexplained > EXPLAINED;
        Ok(self.scores.iter().position(|&score| score >= floor).filter(|_| is_open))
    }

    fn accept(&mut self, ctx: &Context, column: usize) -> Result<f64> {
        if self.scores[column] < 0.0 {
            return Ok(0.0);
        }
        // A rider that has mostly cancelled has lost its digits.
        let is_sound =
            |&(rider, norm): &(usize, f64)| rider == column && self.remaining[column] > 1e-3 * norm;
        let slot = match self.riders.iter().position(is_sound) {
            Some(slot) => slot,
            None => self.load(ctx, column).map(|()| 0)?,
        };
        let scale = self.squared_norm(slot).sqrt().recip();
        let unit: Vec<f64> = self.directions.iter().map(|octet| octet[slot] * scale).collect();
        let along = |target: &[f64]| {
            target.iter().zip(&unit).zip(self.weights).map(|((y, q), w)| y * q * w).sum()
        };
        let explained: Vec<f64> = self.targets.chunks(unit.len()).map(along).collect();
        let overlaps = project_out(&mut self.directions, self.weights, &unit);
        self.basis.push(unit);
        self.remaining[column] = 0.0;
        self.deflate(ctx, slot, scale, overlaps, &explained)?;
        let gain: f64 = explained.iter().map(|part| part * part).sum();
        self.unexplained -= gain;
        Ok(gain)
    }
}
