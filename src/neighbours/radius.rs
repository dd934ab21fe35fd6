//! SURF (Greene et al., 2009), MultiSURF (Urbanowicz et al., 2018) and their starred forms.
//!
//! A radius needs all of a row's distances exactly, so they come a strip of whole rows at a time.

use super::{Points, Sums};
use crate::error::Result;
use crate::exec::{Context, blocks};
use crate::matrix::simd::{reduce, vectorized};
use crate::matrix::{ExactManhattan, Gram, Pair, Precision, RoundedManhattan};

/// The distances, and so the pairs, that are held at once.
const DISTANCES_AT_ONCE: usize = 1 << 22;
/// A distance this near the radius, in relation, lies on it.
const TIE: f64 = 1e-11;

#[derive(Clone, Copy)]
pub struct Radius<'a> {
    /// Whether each row has its own radius, as in MultiSURF.
    pub adaptive: bool,
    /// Whether far rows count too.
    pub starred: bool,
    /// Two rows are a hit if their `target` differs by less than 1.
    pub target: &'a [f64],
}

pub fn surf(ctx: &Context, points: &Points, radius: Radius) -> Result<Sums> {
    let rows: Vec<u32> = (0..points.matrix.rows as u32).collect();
    let rounded = Gram::<RoundedManhattan>::new(ctx, &points.matrix, &rows, points.space)?;
    if rounded.measures.iter().all(|row| row.error == 0.0) {
        return Distances::new(points, rounded, &rows).sums(ctx, radius);
    }
    drop(rounded);
    let exact = Gram::<ExactManhattan>::new(ctx, &points.matrix, &rows, points.space)?;
    Distances::new(points, exact, &rows).sums(ctx, radius)
}

struct Distances<'a, P: Precision> {
    points: &'a Points<'a>,
    gram: Gram<'a, P>,
    own_products: Vec<f64>,
}

impl<'a, P: Precision> Distances<'a, P> {
    fn new(points: &'a Points, gram: Gram<'a, P>, rows: &[u32]) -> Self {
        Self { points, own_products: points.own_products(&gram, rows), gram }
    }

    fn sums(&self, ctx: &Context, radius: Radius) -> Result<Sums> {
        let (scored, n) = (self.points.scored, self.own_products.len());
        ctx.begin("comparing rows", scored.len() * if radius.adaptive { 1 } else { 2 });
        let overall = if radius.adaptive {
            None
        } else {
            let strips = self.map(ctx, scored, |sum: &mut f64, _, all| *sum += mean(all))?;
            Some((strips.iter().sum::<f64>() / scored.len() as f64, 0.0))
        };
        let mut sums = Sums::new(self.points)?;
        for rows in scored.chunks((DISTANCES_AT_ONCE / n).max(24)) {
            let strips = self.map(ctx, rows, |(pairs, constant): &mut (_, f64), row, all| {
                let (centre, margin) = overall.unwrap_or_else(|| centre_and_margin(row, all));
                let margin = margin + TIE * centre;
                let share = (scored.len() as f64).recip();
                contrast(radius, row, all, |distance| distance < centre - margin, share, pairs);
                if radius.starred {
                    let is_far = |distance| distance > centre + margin;
                    let total = contrast(radius, row, all, is_far, -share, pairs);
                    // MultiSURF* scores far rows by their likeness, which is 1 less the difference.
                    *constant -= if radius.adaptive { total } else { 0.0 };
                }
            })?;
            sums.constant += strips.iter().map(|(_, constant)| constant).sum::<f64>();
            let sets: Vec<_> = strips.into_iter().map(|(pairs, _)| pairs).collect();
            sums.add(ctx, self.points, &sets)?;
        }
        Ok(sums)
    }

    /// Runs `work` on each of `rows` and its distances to all rows, itself at 0.
    /// Each strip of rows fills one output.
    fn map<Out: Default + Send>(
        &self,
        ctx: &Context,
        rows: &[u32],
        work: impl Fn(&mut Out, usize, &[f64]) + Sync,
    ) -> Result<Vec<Out>> {
        let n = self.own_products.len();
        let height =
            (DISTANCES_AT_ONCE / n).min(rows.len()).div_ceil(8).clamp(12, 96).next_multiple_of(6);
        let cost = rows.len() * (self.gram.cost_per_row() + 4 * n);
        ctx.map_with(cost, rows.chunks(height), Vec::new, |tile, rows| {
            let batch = self.gram.batch(&self.points.matrix, rows)?;
            // The padding keeps the rows out of each other's cache sets.
            tile.resize(rows.len() * (n + 8), 0.0);
            for others in blocks(0..n, self.gram.tile_shape().1) {
                let parts = tile.chunks_mut(n + 8).map(|products| &mut products[others.clone()]);
                self.gram.products(&batch, others.clone(), &mut parts.collect::<Vec<_>>());
                ctx.check()?;
            }
            let mut out = Out::default();
            for (&row, products) in rows.iter().zip(tile.chunks_mut(n + 8)) {
                let (row, own) = (row as usize, self.own_products[row as usize]);
                vectorized!(for (product, other) in products.iter_mut().zip(&self.own_products) {
                    *product = own + other - 2.0 * *product;
                });
                products[row] = 0.0;
                work(&mut out, row, &products[..n]);
            }
            ctx.advance(rows.len())?;
            Ok(out)
        })
    }
}

fn mean(distances: &[f64]) -> f64 {
    vectorized!(reduce([distances], 0.0, |[x]| x, |a, b| a + b)) / (distances.len() - 1) as f64
}

/// The mean of a row's distances to the others, and half their standard deviation.
fn centre_and_margin(row: usize, distances: &[f64]) -> (f64, f64) {
    let mean = mean(distances);
    let squares =
        |part| vectorized!(reduce([part], 0.0, |[x]| (x - mean) * (x - mean), |a, b| a + b));
    let squares = squares(&distances[..row]) + squares(&distances[row + 1..]);
    (mean, 0.5 * (squares / (distances.len() - 1) as f64).sqrt())
}

/// Adds the pairs that make `weight` times the mean over the chosen misses less that over the
/// chosen hits. Returns their total weight.
fn contrast(
    Radius { target, .. }: Radius,
    row: usize,
    distances: &[f64],
    chooses: impl Fn(f64) -> bool,
    weight: f64,
    pairs: &mut Vec<Pair>,
) -> f64 {
    let (own, mut total) = (target[row], 0.0);
    for (is_hit, weight) in [(true, -weight), (false, weight)] {
        let takes = |(&distance, &other): (&f64, &f64)| {
            chooses(distance) & (((other - own).abs() < 1.0) == is_hit)
        };
        let start = pairs.len();
        vectorized!(for (at, (distances, target)) in
            distances.chunks(64).zip(target.chunks(64)).enumerate()
        {
            let bits = distances.iter().zip(target).map(takes).enumerate();
            let mut word = bits.fold(0, |word, (bit, takes)| word | u64::from(takes) << bit);
            word &= !(u64::from(at == row / 64) << (row % 64));
            pairs.extend((0..word.count_ones()).map(|_| {
                let other = 64 * at as u32 + word.trailing_zeros();
                word &= word - 1;
                Pair { row: row as u32, other, weight }
            }));
        });
        let count = pairs.len() - start;
        pairs[start..].iter_mut().for_each(|pair| pair.weight /= count as f64);
        total += if count > 0 { weight } else { 0.0 };
    }
    total
}
