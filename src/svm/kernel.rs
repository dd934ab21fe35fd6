//! CLOP's kernel, `(coef0 + x.z)^degree * exp(-gamma |x - z|^2)`, between sets of rows.

use std::ops::Range;

use crate::buffer::zeroed;
use crate::error::{Error, Result};
use crate::exec::{Context, blocks};
use crate::matrix::simd::{dot, exp_negative, vectorized};
use crate::matrix::{Batch, Exact, Gram, Matrix, Space, for_each_mirrored};

#[derive(Clone, Copy)]
pub struct Kernel {
    pub coef0: f64,
    pub degree: u32,
    pub gamma: f64,
}

impl Kernel {
    /// Turns the dot products of a row with others into kernel values, in place.
    pub fn apply(self, products: &mut [f64], squared_norm: f64, squared_norms: &[f64]) {
        const PIECE: usize = 256;
        let mut powers = [0.0; PIECE];
        vectorized!(for (products, norms) in
            products.chunks_mut(PIECE).zip(squared_norms.chunks(PIECE))
        {
            let powers = &mut powers[..products.len()];
            powers.fill(1.0);
            for _ in 0..self.degree {
                for (power, product) in powers.iter_mut().zip(&*products) {
                    *power *= self.coef0 + product;
                }
            }
            if self.gamma == 0.0 {
                products.copy_from_slice(powers);
                continue;
            }
            for ((product, norm), power) in products.iter_mut().zip(norms).zip(powers) {
                let squared_distance = (squared_norm + norm - 2.0 * *product).max(0.0);
                *product = *power * exp_negative(-self.gamma * squared_distance);
            }
        })
    }
}

/// The kernel between any rows and the rows of one matrix, its basis.
pub struct KernelMatrix<'a> {
    pub basis: Matrix<'a>,
    pub diagonal: Vec<f64>,
    kernel: Kernel,
    gram: Gram<'a, Exact>,
    squared_norms: Vec<f64>,
}

impl<'a> KernelMatrix<'a> {
    /// `space` may have a shift only if the degree is 0.
    pub fn new(ctx: &Context, basis: Matrix<'a>, kernel: Kernel, space: Space<'a>) -> Result<Self> {
        let gram = Gram::new(ctx, &basis, &(0..basis.rows as u32).collect::<Vec<_>>(), space)?;
        let squared_norms: Vec<f64> = gram.measures.iter().map(|row| row.own_product).collect();
        let own = |norm: &f64| (kernel.coef0 + norm).powf(f64::from(kernel.degree));
        let diagonal: Vec<f64> = squared_norms.iter().map(own).collect();
        if let Some(row) = diagonal.iter().position(|value| value.abs() > 1e150) {
            let advice = "scale the data with Normalize or Standardize, or lower the degree";
            return Err(Error::Invalid(format!("the kernel overflows on row {row}; {advice}")));
        }
        Ok(Self { basis, diagonal, kernel, gram, squared_norms })
    }

    /// Fills `out` with the kernel between the given `rows` of the basis and all of it.
    pub fn fill(&self, ctx: &Context, rows: &[u32], out: &mut [&mut [f64]]) -> Result<()> {
        self.fill_from(ctx, rows, out, |_| 0)
    }

    /// Rows x rows of the basis.
    pub fn whole(&self, ctx: &Context) -> Result<Vec<f64>> {
        let (n, step) = (self.basis.rows, self.gram.alignment());
        let (mut values, rows) = (zeroed(&[n, n])?, Vec::from_iter(0..n as u32));
        let mut out: Vec<_> = values.chunks_mut(n).collect();
        self.fill_from(ctx, &rows, &mut out, |row| row / step * step)?;
        for_each_mirrored(ctx, &mut values, (n, n), |upper, lower| *lower = *upper)?;
        Ok(values)
    }

    /// Each batch of rows starts at the place that `start` gives for its first.
    fn fill_from(
        &self,
        ctx: &Context,
        rows: &[u32],
        out: &mut [&mut [f64]],
        start: impl Fn(usize) -> usize + Sync,
    ) -> Result<()> {
        let (cost, height) = self.plan(ctx, rows.len());
        ctx.map(cost, rows.chunks(height).zip(out.chunks_mut(height)), |(rows, out)| {
            let batch = self.gram.batch(&self.basis, rows)?;
            for range in blocks(start(rows[0] as usize)..self.basis.rows, self.gram.tile_shape().1)
            {
                let mut tile: Vec<_> = out.iter_mut().map(|row| &mut row[range.clone()]).collect();
                self.tile(&batch, range, &mut tile);
                ctx.check()?;
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Rows x outputs: each row's kernel values, weighted by `coefficients` (outputs x basis).
    pub fn expand(&self, ctx: &Context, matrix: &Matrix, coefficients: &[f64]) -> Result<Vec<f64>> {
        let outputs = coefficients.len() / self.basis.rows;
        let mut sums: Vec<f64> = zeroed(&[matrix.rows, outputs])?;
        let ((cost, height), width) = (self.plan(ctx, matrix.rows), self.gram.tile_shape().1);
        let rows: Vec<u32> = (0..matrix.rows as u32).collect();
        ctx.begin("predicting", matrix.rows);
        let tasks = rows.chunks(height).zip(sums.chunks_mut(height * outputs));
        ctx.map_with(cost, tasks, Vec::new, |scratch, (rows, sums)| {
            let batch = self.gram.batch(matrix, rows)?;
            scratch.resize(rows.len() * (width + 8), 0.0);
            let mut tile: Vec<_> = scratch.chunks_mut(width + 8).collect();
            for range in blocks(0..self.basis.rows, width) {
                self.tile(&batch, range.clone(), &mut tile);
                for (values, sums) in tile.iter().zip(sums.chunks_mut(outputs)) {
                    for (sum, coefficients) in
                        sums.iter_mut().zip(coefficients.chunks(self.basis.rows))
                    {
                        *sum += dot(&coefficients[range.clone()], values);
                    }
                }
                ctx.check()?;
            }
            ctx.advance(rows.len())
        })?;
        Ok(sums)
    }

    /// The cost of the kernel of so many rows, and how many of them make one task.
    fn plan(&self, ctx: &Context, rows: usize) -> (usize, usize) {
        let cost = rows
            * (self.gram.cost_per_row() + usize::from(self.kernel.gamma > 0.0) * self.basis.rows);
        let tasks = rows.div_ceil(self.gram.tile_shape().0).next_multiple_of(ctx.threads_for(cost));
        (cost, rows.div_ceil(tasks.max(1)).max(1))
    }

    fn tile(&self, batch: &Batch<Exact>, range: Range<usize>, out: &mut [&mut [f64]]) {
        self.gram.products(batch, range.clone(), out);
        for (out, row) in out.iter_mut().zip(&batch.measures) {
            self.kernel.apply(
                &mut out[..range.len()],
                row.own_product,
                &self.squared_norms[range.clone()],
            );
        }
    }
}
