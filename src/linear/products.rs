//! Three ways to multiply a row with a weighted sum of rows, over the surviving columns.

use std::cell::Cell;

use super::columns::{Column, Columns, PADDING};
use crate::buffer::{Aligned, zeroed};
use crate::error::Result;
use crate::exec::{Context, blocks, split};
use crate::matrix::simd::{add_combination, dot_mixed, scatter};

/// `sum` stands for a weighted sum of rows, in whatever form suits the implementation.
pub(super) trait Products: Sync {
    fn sum_len(&self) -> usize;
    fn dot(&self, row: usize, sum: &[f64]) -> f64;
    fn add(&self, row: usize, weight: f64, sum: &mut [f64]);
}

/// The products of all pairs of rows. A sum is held as its product with each row.
pub(super) struct Pairs {
    width: usize,
    products: Aligned<f64>,
}

impl Pairs {
    pub fn new(ctx: &Context, store: &Columns, columns: &[usize]) -> Result<Self> {
        let width = store.rows.next_multiple_of(PADDING);
        let mut pairs = Self { width, products: Aligned::zeroed(&[store.rows, width])? };
        pairs.change(ctx, store, columns, 1.0)?;
        Ok(pairs)
    }

    /// Adds columns, or takes them away if `sign` is -1.
    pub fn change(
        &mut self,
        ctx: &Context,
        store: &Columns,
        columns: &[usize],
        sign: f64,
    ) -> Result<()> {
        let width = self.width;
        let size = |&column: &usize| store.nonzeros(column).min(width / 2);
        let cost = columns.iter().map(|column| size(column).pow(2)).sum();
        let height = store.rows.div_ceil(ctx.threads_for(cost));
        let bands = self.products.chunks_mut(height * width).enumerate();
        ctx.map(cost, bands, |(band, products)| {
            let own = band * height..band * height + products.len() / width;
            let mut waiting: Vec<f64> = Vec::new();
            for (at, &column) in columns.iter().enumerate() {
                match store.get(column) {
                    Column::Dense(values) => waiting.extend(values.iter().map(|&x| f64::from(x))),
                    Column::Sparse(rows, values) => {
                        for (&row, &value) in rows.iter().zip(values) {
                            if own.contains(&(row as usize)) {
                                let out =
                                    &mut products[(row as usize - own.start) * width..][..width];
                                add_sparse(rows, values, sign * f64::from(value), out);
                            }
                        }
                    }
                }
                if waiting.len() == 8 * width || (at + 1 == columns.len() && !waiting.is_empty()) {
                    for (row, out) in own.clone().zip(products.chunks_mut(width)) {
                        add_combination(
                            &waiting,
                            |vector| sign * waiting[vector * width + row],
                            out,
                        );
                    }
                    waiting.clear();
                }
                if at % 1024 == 1023 {
                    ctx.check()?;
                }
            }
            Ok(())
        })?;
        Ok(())
    }
}

impl Products for Pairs {
    fn sum_len(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn dot(&self, row: usize, sum: &[f64]) -> f64 {
        sum[row]
    }

    #[inline(always)]
    fn add(&self, row: usize, weight: f64, sum: &mut [f64]) {
        let products = self.products[row * self.width..][..self.width].as_chunks::<PADDING>().0;
        for (sum, products) in sum.as_chunks_mut::<PADDING>().0.iter_mut().zip(products) {
            *sum = std::array::from_fn(|i| sum[i] + weight * products[i]);
        }
    }
}

/// Well-filled rows. A sum is held as a value for each column.
pub(super) struct DenseRows {
    width: usize,
    values: Aligned<f32>,
}

impl DenseRows {
    pub fn new(ctx: &Context, store: &Columns, columns: &[usize]) -> Result<Self> {
        const HEIGHT: usize = 64;
        let width = columns.len().next_multiple_of(PADDING);
        let mut values = Aligned::zeroed(&[store.rows, width])?;
        let bands = blocks(0..store.rows, HEIGHT).zip(values.chunks_mut(HEIGHT * width));
        ctx.map(store.rows * width, bands, |(band, out)| {
            for (at, &column) in columns.iter().enumerate() {
                let set =
                    |(row, &value): (usize, &f32)| out[(row - band.start) * width + at] = value;
                match store.get(column) {
                    Column::Dense(values) => band.clone().zip(&values[band.clone()]).for_each(set),
                    Column::Sparse(rows, values) => {
                        let first = rows.partition_point(|&row| (row as usize) < band.start);
                        let rows = rows[first..].iter().map(|&row| row as usize);
                        rows.take_while(|&row| row < band.end).zip(&values[first..]).for_each(set);
                    }
                }
            }
            Ok(())
        })?;
        Ok(Self { width, values })
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[[f32; PADDING]] {
        self.values[row * self.width..][..self.width].as_chunks().0
    }
}

impl Products for DenseRows {
    fn sum_len(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn dot(&self, row: usize, sum: &[f64]) -> f64 {
        dot_mixed(self.row(row), sum.as_chunks().0)
    }

    #[inline(always)]
    fn add(&self, row: usize, weight: f64, sum: &mut [f64]) {
        for (sum, &value) in sum.iter_mut().zip(self.row(row).as_flattened()) {
            *sum += weight * f64::from(value);
        }
    }
}

/// Sparse rows. A sum is held as a value for each column that they began with.
pub(super) struct SparseRows {
    columns: Vec<usize>,
    /// The places among `columns` that are left, as a list and as a mask.
    pub survivors: Vec<u32>,
    alive: Vec<bool>,
    /// Where each row's entries start, and how many are left.
    spans: Vec<(usize, usize)>,
    places: Vec<u32>,
    values: Vec<f32>,
}

impl SparseRows {
    pub fn new(ctx: &Context, store: &Columns, columns: &[usize]) -> Result<Self> {
        let mut spans = vec![(0, 0); store.rows];
        columns.iter().for_each(|&column| store.get(column).for_each(|row, _| spans[row].1 += 1));
        let mut total = 0;
        for span in &mut spans {
            (*span, total) = ((total, 0), total + span.1);
        }
        let (mut places, mut values) = (zeroed(&[total])?, zeroed(&[total])?);
        for (place, &column) in columns.iter().enumerate() {
            store.get(column).for_each(|row, value| {
                let (start, len) = &mut spans[row];
                (places[*start + *len], values[*start + *len]) = (place as u32, value);
                *len += 1;
            });
            if place % 4096 == 0 {
                ctx.check()?;
            }
        }
        let (survivors, alive) = ((0..columns.len() as u32).collect(), vec![true; columns.len()]);
        Ok(Self { columns: columns.to_vec(), survivors, alive, spans, places, values })
    }

    /// Takes out the `dropped` columns, which ascend.
    pub fn remove(&mut self, ctx: &Context, dropped: &[usize]) -> Result<()> {
        const HEIGHT: usize = 128;
        let mut next = 0;
        self.survivors.retain(|&place| {
            let stays = dropped.get(next) != Some(&self.columns[place as usize]);
            (self.alive[place as usize], next) = (stays, next + usize::from(!stays));
            stays
        });
        let alive = &self.alive[..];
        let (total, firsts) = (self.places.len(), self.spans.iter().step_by(HEIGHT));
        let starts: Vec<usize> = firsts.map(|span| span.0).chain([total]).collect();
        let lens = || starts.windows(2).map(|pair| pair[1] - pair[0]);
        let entries = split(&mut self.places, lens()).zip(split(&mut self.values, lens()));
        ctx.map(total, self.spans.chunks_mut(HEIGHT).zip(entries), |(spans, (places, values))| {
            let first = spans[0].0;
            for (start, len) in spans {
                let (places, values) =
                    (&mut places[*start - first..][..*len], &mut values[*start - first..][..*len]);
                let (places, values) = (
                    Cell::from_mut(places).as_slice_of_cells(),
                    Cell::from_mut(values).as_slice_of_cells(),
                );
                let read =
                    |i: usize| (places[i].get(), values[i].get(), alive[places[i].get() as usize]);
                let mut kept = 0;
                scatter(*len, read, |(place, value, is_alive)| {
                    places[kept].set(place);
                    values[kept].set(value);
                    kept += usize::from(is_alive);
                });
                *len = kept;
            }
            Ok(())
        })?;
        Ok(())
    }

    #[inline(always)]
    fn row(&self, row: usize) -> (&[u32], &[f32]) {
        let (start, len) = self.spans[row];
        (&self.places[start..][..len], &self.values[start..][..len])
    }
}

impl Products for SparseRows {
    fn sum_len(&self) -> usize {
        self.columns.len()
    }

    #[inline(always)]
    fn dot(&self, row: usize, sum: &[f64]) -> f64 {
        let (places, values) = self.row(row);
        dot_sparse(places, values, sum)
    }

    #[inline(always)]
    fn add(&self, row: usize, weight: f64, sum: &mut [f64]) {
        let (places, values) = self.row(row);
        add_sparse(places, values, weight, sum);
    }
}

#[inline(always)]
pub(super) fn dot_sparse(places: &[u32], values: &[f32], dense: &[f64]) -> f64 {
    let term = |place: u32, value: f32| f64::from(value) * dense[place as usize];
    let ((places, last_places), (values, last_values)) =
        (places.as_chunks::<4>(), values.as_chunks::<4>());
    let mut sum: f64 = last_places.iter().zip(last_values).map(|(&p, &v)| term(p, v)).sum();
    for (p, v) in places.iter().zip(values) {
        sum += (term(p[0], v[0]) + term(p[1], v[1])) + (term(p[2], v[2]) + term(p[3], v[3]));
    }
    sum
}

#[inline(always)]
fn add_sparse(places: &[u32], values: &[f32], weight: f64, dense: &mut [f64]) {
    let read = |i: usize| (places[i] as usize, weight * f64::from(values[i]));
    scatter(places.len().min(values.len()), read, |(place, change)| dense[place] += change);
}
