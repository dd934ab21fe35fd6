//! A compact copy of the scaled columns, the same whatever the input's layout.

use fearless_simd::dispatch;

use super::products::dot_sparse;
use crate::bits::set_bits;
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::simd::{dot_single, level, prefetch, vectorized};
use crate::matrix::{Matrix, Space};

/// Dense columns are padded with zeros to a multiple of this.
pub(super) const PADDING: usize = 16;

pub(super) struct Columns {
    pub rows: usize,
    places: Vec<Place>,
    stripes: Vec<Stripe>,
}

#[derive(Clone, Copy)]
struct Place {
    stripe: u32,
    nonzeros: u32,
    values: usize,
    rows: usize,
}

#[derive(Default)]
struct Stripe {
    places: Vec<Place>,
    values: Vec<f32>,
    rows: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) enum Column<'a> {
    Dense(&'a [f32]),
    Sparse(&'a [u32], &'a [f32]),
}

impl Column<'_> {
    /// Adds the squared values times `a` to `squares`, and the values times `b` to `sums`.
    pub fn add_moments(self, a: f64, b: f64, squares: &mut [f64], sums: &mut [f64]) {
        match self {
            Self::Dense(values) => {
                vectorized!(for ((&x, square), sum) in values.iter().zip(squares).zip(sums) {
                    (*square, *sum) =
                        (*square + a * f64::from(x) * f64::from(x), *sum + b * f64::from(x));
                })
            }
            Self::Sparse(..) => self.for_each(|row, x| {
                let x = f64::from(x);
                (squares[row], sums[row]) = (squares[row] + a * x * x, sums[row] + b * x);
            }),
        }
    }

    /// Visits the rows that are not zero.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize, f32)) {
        match self {
            Self::Dense(values) => {
                for (block, values) in values.chunks(64).enumerate() {
                    let bit = |(at, &value): (usize, &f32)| u64::from(value != 0.0) << at;
                    let nonzero: u64 = values.iter().enumerate().map(bit).sum();
                    set_bits(nonzero).for_each(|at| visit(64 * block + at, values[at]));
                }
            }
            Self::Sparse(rows, values) => {
                rows.iter().zip(values).for_each(|(&row, &value)| visit(row as usize, value));
            }
        }
    }
}

/// Whether reading all the values is quicker than reading the non-zeros with their indices.
pub fn is_dense(nonzeros: usize, values: usize) -> bool {
    4 * nonzeros >= values
}

impl Columns {
    /// Only a column without zeros may have a shift.
    pub fn new(ctx: &Context, matrix: &Matrix, space: Space) -> Result<Self> {
        let rows = matrix.rows;
        ctx.begin("copying", matrix.columns);
        let mut stripes = matrix.map_columns(
            ctx,
            || (),
            |(), out: &mut Stripe, column, entries| {
                let (start, nonzeros) = (out.values.len(), entries.len() as u32);
                out.places.push(Place { stripe: 0, nonzeros, values: start, rows: out.rows.len() });
                let scaled =
                    |value: f64| ((value - space.shift[column]) * space.scale[column]) as f32;
                if is_dense(entries.len(), rows) {
                    out.values.resize(start + rows.next_multiple_of(PADDING), 0.0);
                    let values = &mut out.values[start..];
                    entries
                        .iter()
                        .for_each(|entry| values[entry.index as usize] = scaled(entry.value));
                } else {
                    out.values.extend(entries.iter().map(|entry| scaled(entry.value)));
                    out.rows.extend(entries.iter().map(|entry| entry.index));
                }
                Ok(())
            },
        )?;
        let places = stripes.iter_mut().zip(0..).flat_map(|(own, stripe)| {
            std::mem::take(&mut own.places).into_iter().map(move |place| Place { stripe, ..place })
        });
        Ok(Self { rows, places: places.collect(), stripes })
    }

    /// Asks for columns that will be read soon. `upcoming(n)` is the column of `n` steps from now.
    #[inline(always)]
    pub fn prefetch(&self, upcoming: impl Fn(usize) -> Option<usize>) {
        if let (Some(near), Some(far)) = (upcoming(6), upcoming(12)) {
            let Place { stripe, values, rows, .. } = self.places[near];
            prefetch(&self.places, far);
            prefetch(&self.stripes[stripe as usize].values, values);
            prefetch(&self.stripes[stripe as usize].rows, rows);
        }
    }

    /// Each of `columns` times a vector, where they have these `nonzeros` in all.
    pub fn products(
        &self,
        ctx: &Context,
        columns: &[usize],
        vector: &[f64],
        nonzeros: usize,
    ) -> Result<Vec<f64>> {
        let mut singles: Vec<f32> = vector.iter().map(|&value| value as f32).collect();
        singles.resize(self.rows.next_multiple_of(PADDING), 0.0);
        let mut products = vec![0.0; columns.len()];
        ctx.map(
            nonzeros / 2,
            columns.chunks(2048).zip(products.chunks_mut(2048)),
            |(columns, out)| {
                dispatch!(level(), simd => for (&column, out) in columns.iter().zip(out) {
                    *out = match self.get(column) {
                        Column::Dense(values) => dot_single(simd, values, &singles).into(),
                        Column::Sparse(rows, values) => dot_sparse(rows, values, vector),
                    };
                });
                Ok(())
            },
        )?;
        Ok(products)
    }

    pub fn nonzeros(&self, column: usize) -> usize {
        self.places[column].nonzeros as usize
    }

    #[inline(always)]
    pub fn get(&self, column: usize) -> Column<'_> {
        let Place { stripe, nonzeros, values, rows } = self.places[column];
        let (stripe, len) = (&self.stripes[stripe as usize], nonzeros as usize);
        if is_dense(len, self.rows) {
            Column::Dense(&stripe.values[values..][..self.rows.next_multiple_of(PADDING)])
        } else {
            Column::Sparse(&stripe.rows[rows..][..len], &stripe.values[values..][..len])
        }
    }
}
