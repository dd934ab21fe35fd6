//! Greedy forward least squares (Stoppiglia et al., 2003).
//!
//! A pick needs its products with all columns. As a pass over X serves eight vectors, the seven
//! next best columns ride along in the hope of being picked.

use std::array::from_fn;

use super::projection::{Basis, Candidates, Remainders};
use crate::buffer::{Aligned, zeroed};
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::Octet;
use crate::matrix::simd::argmax;
use crate::search::Search;
use crate::ties::tie_floor;

pub struct GramSchmidt<'a> {
    candidates: Candidates<'a>,
    basis: Basis,
    pub remainders: Remainders,
    /// The columns that ride along, and their squared norms when they were loaded.
    riders: Vec<(usize, f64)>,
    /// What is left of the riders, by row, and its products with the columns.
    directions: Vec<Octet>,
    products: Aligned<f64>,
}

impl<'a> GramSchmidt<'a> {
    /// `outputs` are orthonormal, and lie end to end.
    pub fn new(
        ctx: &Context,
        candidates: Candidates<'a>,
        outputs: &[f64],
        center: bool,
    ) -> Result<Self> {
        let mut products = Aligned::zeroed(&[candidates.matrix.columns, 8])?;
        Ok(Self {
            candidates,
            basis: Basis::new(candidates.weights, outputs, center),
            remainders: Remainders::new(ctx, &candidates, outputs, &mut products)?,
            riders: Vec::new(),
            directions: zeroed(&[candidates.matrix.rows])?,
            products,
        })
    }

    /// Loads a column into slot 0, and the best of the others behind it.
    fn load(&mut self, ctx: &Context, column: usize) -> Result<()> {
        let Candidates { matrix, shift, norms, .. } = self.candidates;
        let Remainders { remaining, scores, .. } = &self.remainders;
        let mut best = vec![(f64::INFINITY, column)];
        for (other, &score) in scores.iter().enumerate() {
            if score > best.get(7).map_or(0.0, |last| last.0) && other != column {
                best.insert(best.partition_point(|ahead| ahead.0 >= score), (score, other));
                best.truncate(8);
            }
        }
        let loaded = ctx.map(40 * 8 * matrix.rows, &best, |&(_, column)| {
            let mut values = vec![0.0; matrix.rows];
            matrix.visit_column(column, |row, value| values[row] = value - shift[column]);
            Ok(values)
        })?;
        for (row, octet) in self.directions.iter_mut().enumerate() {
            *octet = from_fn(|slot| loaded.get(slot).map_or(0.0, |values| values[row]));
        }
        // Where much of a column goes, the rounding of the first sweep takes a second.
        let shrinks = best.iter().any(|&(_, c)| remaining[c] < 1e-3 * norms[c]);
        self.basis.orthogonalize(ctx, &mut self.directions, 1 + usize::from(shrinks))?;
        self.riders = best.iter().map(|&(_, column)| (column, remaining[column])).collect();
        self.candidates.multiply(ctx, &self.directions, &mut self.products)
    }
}

impl Search for GramSchmidt<'_> {
    fn propose(&mut self, _: &Context) -> Result<Option<usize>> {
        let scores = &self.remainders.scores;
        let best = scores[argmax(scores)];
        let floor = tie_floor(best);
        let is_open = best >= 0.0 && !self.basis.explains_all();
        Ok(scores.iter().position(|&score| score >= floor).filter(|_| is_open))
    }

    fn accept(&mut self, ctx: &Context, column: usize) -> Result<f64> {
        if self.remainders.scores[column] < 0.0 {
            return Ok(0.0);
        }
        // A rider that has mostly cancelled has lost its digits.
        let remaining = self.remainders.remaining[column];
        let is_sound = |&(rider, norm): &(usize, f64)| rider == column && remaining > 1e-3 * norm;
        let slot = match self.riders.iter().position(is_sound) {
            Some(slot) => slot,
            None => self.load(ctx, column).map(|()| 0)?,
        };
        let step = self.basis.add(&mut self.directions, slot);
        self.remainders.remaining[column] = 0.0;
        self.remainders.deflate(ctx, self.candidates.norms, &mut self.products, &step)?;
        Ok(step.gain())
    }
}
