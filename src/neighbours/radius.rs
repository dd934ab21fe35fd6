//! SURF (Greene et al., 2009), MultiSURF (Urbanowicz et al., 2018) and their starred forms.
//!
//! A radius needs all of a row's distances exactly, so they come as a table of whole rows. Each
//! row's distances turn into weights in place. Where one table holds all rows, each pair is
//! measured once.

use super::{Points, Sums};
use crate::bits::set_bits;
use crate::buffer::zeroed;
use crate::error::Result;
use crate::exec::{Context, blocks};
use crate::matrix::simd::{reduce, vectorized};
use crate::matrix::{ExactManhattan, Gram, Pair, Precision, RoundedManhattan, for_each_mirrored};

/// The distances, and so the pairs, that are held at once.
const DISTANCES_AT_ONCE: usize = 1 << 22;
/// A table of all rows may grow to this, if it stays within twice the matrix.
const MOST_DISTANCES: usize = 40_000_000;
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
    /// How much each row counts.
    pub shares: &'a [f64],
    /// Whether hits are always set against misses. The published rule lets either stand alone.
    pub paired: bool,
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
    /// Whether one table holds all rows.
    is_whole: bool,
}

impl<'a, P: Precision> Distances<'a, P> {
    fn new(points: &'a Points, gram: Gram<'a, P>, rows: &[u32]) -> Self {
        let n = rows.len();
        let room = (2 * points.matrix.stored()).clamp(DISTANCES_AT_ONCE, MOST_DISTANCES);
        // Mirroring a distance costs as much as measuring a short row.
        let is_whole = points.scored.len() == n && n * n <= room && gram.cost_per_row() > 12 * n;
        Self { points, own_products: points.own_products(&gram, rows), gram, is_whole }
    }

    fn sums(&self, ctx: &Context, radius: Radius) -> Result<Sums> {
        let (scored, n, stride) = (self.points.scored, self.own_products.len(), self.stride());
        let batch = self.batch_size();
        // The rows of a task that reads each once.
        let strip = (1usize << 16).div_ceil(n);
        let height = if self.is_whole { n } else { batch };
        let mut table = zeroed(&[height.min(scored.len()), stride])?;
        let is_kept = height >= scored.len() && !radius.adaptive;
        ctx.begin("comparing rows", scored.len() * (2 + usize::from(!radius.adaptive && !is_kept)));
        let overall =
            if radius.adaptive { 0.0 } else { self.mean_distance(ctx, height, &mut table)? };

        let mut sums = Sums::new(self.points)?;
        for rows in scored.chunks(height) {
            if !is_kept {
                self.fill(ctx, rows, &mut table)?;
            }
            let strips = rows.chunks(strip).zip(table.chunks_mut(strip * stride));
            let weighed = ctx.map(rows.len() * n, strips, |(rows, table)| {
                let each = rows.iter().zip(table.chunks_mut(stride));
                Ok(each
                    .map(|(&row, all)| radius.weigh(row as usize, &mut all[..n], overall))
                    .collect::<Vec<_>>())
            })?;
            for (constant, neighbour) in weighed.into_iter().flatten() {
                sums.constant += constant;
                sums.neighbours.push(neighbour);
            }
            if self.is_whole {
                for_each_mirrored(ctx, &mut table, (n, stride), |a, b| *a += std::mem::take(b))?;
            }
            for (rows, table) in rows.chunks(batch).zip(table.chunks(batch * stride)) {
                let band = rows.len().div_ceil(8).max(strip);
                let bands = rows.chunks(band).zip(table.chunks(band * stride));
                let sets =
                    ctx.map(rows.len() * n, bands, |(rows, table)| Ok(self.pairs(rows, table)))?;
                sums.add(ctx, self.points, &sets)?;
                ctx.advance(rows.len())?;
            }
        }
        Ok(sums)
    }

    /// How many rows' pairs are summed at once. Each batch reads the whole matrix once more.
    fn batch_size(&self) -> usize {
        let matrix = &self.points.matrix;
        let at_once = (128 * matrix.rows.max(matrix.columns)).max(matrix.stored());
        (at_once.clamp(1 << 20, DISTANCES_AT_ONCE) / matrix.rows).max(6)
    }

    /// SURF's radius. It takes `height` scored rows at a time, and leaves the last in the table.
    fn mean_distance(&self, ctx: &Context, height: usize, table: &mut [f64]) -> Result<f64> {
        let (scored, n, mut overall) = (self.points.scored, self.own_products.len(), 0.0);
        for rows in scored.chunks(height) {
            self.fill(ctx, rows, table)?;
            let means = table.chunks(self.stride()).take(rows.len()).map(|all| mean(&all[..n]));
            overall += means.sum::<f64>() / scored.len() as f64;
        }
        Ok(overall)
    }

    /// The padding keeps a table's rows out of each other's cache sets.
    fn stride(&self) -> usize {
        self.own_products.len() + 8
    }

    /// Fills a table with the distances from each of `rows` to all rows, itself at 0.
    fn fill(&self, ctx: &Context, rows: &[u32], table: &mut [f64]) -> Result<()> {
        let (n, stride, step) = (self.own_products.len(), self.stride(), self.gram.alignment());
        let height = rows.len().div_ceil(8).min(96).next_multiple_of(6);
        let (is_whole, cost) = (self.is_whole, rows.len() * (self.gram.cost_per_row() + n));
        ctx.map(
            cost,
            rows.chunks(height).zip(table.chunks_mut(height * stride)),
            |(rows, strip)| {
                let batch = self.gram.batch(&self.points.matrix, rows)?;
                let first = if is_whole { rows[0] as usize / step * step } else { 0 };
                for others in blocks(first..n, self.gram.tile_shape().1) {
                    let parts = strip.chunks_mut(stride).take(rows.len());
                    let mut tile: Vec<_> = parts.map(|all| &mut all[others.clone()]).collect();
                    self.gram.products(&batch, others.clone(), &mut tile);
                    vectorized!(for (&row, products) in rows.iter().zip(tile) {
                        let own = self.own_products[row as usize];
                        for (product, other) in
                            products.iter_mut().zip(&self.own_products[others.clone()])
                        {
                            *product = own + other - 2.0 * *product;
                        }
                    });
                    ctx.check()?;
                }
                rows.iter()
                    .zip(strip.chunks_mut(stride))
                    .for_each(|(&row, all)| all[row as usize] = 0.0);
                ctx.advance(rows.len())
            },
        )?;
        if is_whole {
            for_each_mirrored(ctx, table, (n, stride), |upper, lower| *lower = *upper)?;
        }
        Ok(())
    }

    /// Those that have a weight in the table.
    fn pairs(&self, rows: &[u32], table: &[f64]) -> Vec<Pair> {
        let (matrix, mut pairs) = (&self.points.matrix, Vec::new());
        vectorized!(for others in blocks(0..matrix.rows, matrix.partners_at_once()) {
            for (&row, weights) in rows.iter().zip(table.chunks(self.stride())) {
                for (weights, first) in
                    weights[others.clone()].chunks(64).zip(others.clone().step_by(64))
                {
                    let bit = |(at, &weight): (usize, &f64)| u64::from(weight != 0.0) << at;
                    let weighted: u64 = weights.iter().enumerate().map(bit).sum();
                    let pair = |at| Pair { row, other: (first + at) as u32, weight: weights[at] };
                    pairs.extend(set_bits(weighted).map(pair));
                }
            }
        });
        pairs
    }
}

impl Radius<'_> {
    /// Turns a row's distances into the weights that make its share of its mean difference from
    /// near misses, less that from near hits. Returns what it adds to every column, and a neighbour.
    fn weigh(self, row: usize, distances: &mut [f64], overall: f64) -> (f64, u32) {
        let (centre, margin) =
            if self.adaptive { centre_and_margin(row, distances) } else { (overall, 0.0) };
        let near = centre - (margin + TIE * centre);
        let far = if self.starred { centre + (margin + TIE * centre) } else { f64::INFINITY };
        // The row itself is neither.
        distances[row] = f64::NAN;
        let (own, share, mut others) =
            (self.target[row], self.shares[row], (row..distances.len()).chain(0..row));
        let neighbour = others.find(|&other| distances[other] < near).unwrap_or(row);
        if self.paired {
            for hit in [true, false] {
                let is_of_side = |other: usize| ((self.target[other] - own).abs() < 1.0) == hit;
                bring_one_within(near, distances, is_of_side);
            }
        }
        let kinds = |distance: f64, other: f64| {
            let (is_hit, is_near, is_far) =
                ((other - own).abs() < 1.0, distance < near, distance > far);
            [is_near & is_hit, is_near & !is_hit, is_far & is_hit, is_far & !is_hit]
        };
        let constant = vectorized!({
            let mut counts = [0u64; 4];
            for (&distance, &other) in distances.iter().zip(self.target) {
                let kinds = kinds(distance, other);
                counts = std::array::from_fn(|kind| counts[kind] + u64::from(kinds[kind]));
            }
            let [near, far] = [0, 2].map(|hits| {
                if self.paired && counts[hits].min(counts[hits + 1]) == 0 { 0.0 } else { share }
            });
            let totals = [-near, near, far, -far];
            let weights: [f64; 4] =
                std::array::from_fn(|kind| totals[kind] / counts[kind].max(1) as f64);
            for (distance, &other) in distances.iter_mut().zip(self.target) {
                let each = kinds(*distance, other).into_iter().zip(weights);
                *distance = each.fold(0.0, |chosen, (is, weight)| if is { weight } else { chosen });
            }
            // MultiSURF* scores far rows by their likeness, which is 1 less the difference.
            let far_total = far * (f64::from(counts[2] > 0) - f64::from(counts[3] > 0));
            if self.adaptive { -far_total } else { 0.0 }
        });
        (constant, neighbour as u32)
    }
}

/// If no row of a side lies within the `radius`, moves the nearest there, with any that tie.
fn bring_one_within(radius: f64, distances: &mut [f64], is_of_side: impl Fn(usize) -> bool) {
    let side = (0..distances.len()).filter(|&other| is_of_side(other));
    if side.clone().any(|other| distances[other] < radius) {
        return;
    }
    let least = side.clone().map(|other| distances[other]).fold(f64::INFINITY, f64::min);
    let reach = least + TIE * RoundedManhattan::SPAN.max(least);
    for other in side {
        if distances[other] < reach {
            distances[other] = f64::NEG_INFINITY;
        }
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
