//! The products of every column with a few vectors, in one pass.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use super::simd::level;
use super::{Major, Matrix};
use crate::error::Result;
use crate::exec::{Context, blocks, split};

/// Eight numbers for one row or column. Eight vectors cost about as much as one.
pub type Octet = [f64; 8];
/// Rows and columns.
type Tile = (Range<usize>, Range<usize>);

impl Matrix<'_> {
    /// Sets `out` to the transpose of `X - shift` times `vectors`. Only a column without zeros
    /// may have a shift. Each column is summed in row order, whatever the layout.
    pub fn transposed_product(
        &self,
        ctx: &Context,
        shift: &[f64],
        vectors: &[Octet],
        out: &mut [Octet],
    ) -> Result<()> {
        let threads = ctx.threads_for(self.stored());
        let stripes = match (self.major, self.pattern) {
            (Major::Rows, Some(_)) => self.stripes(threads),
            // A stripe's sums stay in cache.
            _ => self.stripes(self.columns.div_ceil(4096).next_multiple_of(threads)),
        };
        let shifted = shift.iter().any(|&shift| shift != 0.0);
        let tasks = stripes.iter().cloned().zip(split(out, stripes.iter().map(Range::len)));
        ctx.map(self.stored(), tasks, |(stripe, out)| {
            out.fill([0.0; 8]);
            let height = if self.major == Major::Rows { 4096 } else { self.rows };
            for rows in blocks(0..self.rows, height) {
                let tile = (rows, stripe.clone());
                dispatch!(level(), simd => match (self.major, self.pattern) {
                    (Major::Rows, None) => self.add_dense_rows(simd, shift, vectors, tile, out),
                    _ => self.add_lanes(simd, shifted.then_some(shift), vectors, tile, out),
                });
                ctx.check()?;
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Eight rows at a time, so that each sum is loaded and stored less often.
    #[inline(always)]
    fn add_dense_rows<S: Simd>(
        &self,
        simd: S,
        shift: &[f64],
        vectors: &[Octet],
        (rows, stripe): Tile,
        out: &mut [Octet],
    ) {
        let (width, shift) = (out.len(), &shift[stripe.clone()]);
        let mut scratch = vec![0.0; 8 * width];
        for rows in blocks(rows, 8) {
            // A short last group is filled up with its first row and a vector of zeros.
            let row = |i: usize| Some(rows.start + i).filter(|&row| row < rows.end);
            let factors: [_; 8] =
                from_fn(|i| f64x8::from_slice(simd, &row(i).map_or([0.0; 8], |row| vectors[row])));
            let mut scratch = scratch.chunks_mut(width);
            let values: [_; 8] = from_fn(|i| {
                let lane = self.row(row(i).unwrap_or(rows.start)).within(stripe.clone());
                &lane.read(scratch.next().unwrap())[..width]
            });
            for (at, (out, &shift)) in out.iter_mut().zip(shift).enumerate() {
                let mut sum = f64x8::from_slice(simd, out);
                for (values, factor) in values.iter().zip(factors) {
                    sum += factor * (f64x8::splat(simd, values[at]) - shift);
                }
                sum.store_slice(out);
            }
        }
    }

    #[inline(always)]
    fn add_lanes<S: Simd>(
        &self,
        simd: S,
        shift: Option<&[f64]>,
        vectors: &[Octet],
        (rows, stripe): Tile,
        out: &mut [Octet],
    ) {
        let centred =
            |column: usize, value: f64| shift.map_or(value, |shift| value - shift[column]);
        if self.major == Major::Columns {
            for (column, out) in stripe.zip(out) {
                let mut sum = f64x8::splat(simd, 0.0);
                let shift = shift.map_or(0.0, |shift| shift[column]);
                self.column(column).for_each(
                    #[inline(always)]
                    |row, value| {
                        sum += f64x8::from_slice(simd, &vectors[row]) * (value - shift);
                    },
                );
                sum.store_slice(out);
            }
            return;
        }
        for row in rows {
            let vector = f64x8::from_slice(simd, &vectors[row]);
            self.row(row).within(stripe.clone()).for_each(
                #[inline(always)]
                |column, value| {
                    let sum = &mut out[column - stripe.start];
                    (f64x8::from_slice(simd, sum) + vector * centred(column, value))
                        .store_slice(sum);
                },
            );
        }
    }

    /// Visits the stored entries of one column of any layout.
    pub fn visit_column(&self, column: usize, mut visit: impl FnMut(usize, f64)) {
        if self.major == Major::Columns || self.pattern.is_none() {
            return self.column(column).for_each(visit);
        }
        for row in 0..self.rows {
            self.row(row).within(column..column + 1).for_each(|_, value| visit(row, value));
        }
    }
}
