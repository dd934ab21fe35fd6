//! Products between rows.
//!
//! Well-filled ("heavy") columns go through the dense kernel, and the others ("light") through
//! an inverted index, so that neither time nor memory is spent on a sparse matrix's zeros.

use std::ops::Range;

use super::product::{TILE_ROWS, multiply, panel_rows};
use super::simd::{reduce, vectorized};
use super::{Entry, Lists, Matrix, Norm, Precision};
use crate::buffer::{Aligned, zeroed};
use crate::error::Result;
use crate::exec::Context;

/// The coordinates `(x - shift) * scale` in which rows are compared.
///
/// The shift only keeps distances from cancelling, and light columns go without it. So with
/// a shift, distances mean something and dot products alone do not. A column whose scale is
/// negative takes away from Manhattan distances.
#[derive(Clone, Copy)]
pub struct Space<'a> {
    pub shift: &'a [f64],
    pub scale: &'a [f64],
}

/// What is known of each row as stored.
#[derive(Clone, Copy, Default)]
pub struct RowMeasure {
    pub own_product: f64,
    /// The distance from the stored row to the true one.
    pub error: f64,
    /// What a stored 1 stands for.
    unit: f64,
}

/// The right operand: rows prepared once, to be multiplied with many batches.
pub struct Gram<'a, P: Precision> {
    columns: Columns<'a>,
    panels: Aligned<P::Word>,
    /// For each light column, the positions of the rows that have it.
    index: Lists<Entry>,
    units: Vec<f64>,
    pub measures: Vec<RowMeasure>,
}

/// The left operand: a few rows, of the same matrix or another.
pub struct Batch<P: Precision> {
    tiles: Vec<P::Word>,
    light: Vec<Vec<Entry>>,
    pub measures: Vec<RowMeasure>,
}

struct Columns<'a> {
    space: Space<'a>,
    /// Each column's place among the heavy ones, or [`LIGHT`].
    places: Vec<u32>,
    /// A row of zeros in the heavy coordinates, padded to whole words.
    origin: Vec<f64>,
    all_heavy: bool,
    /// Whether any scale is negative.
    subtracts: bool,
}

const LIGHT: u32 = u32::MAX;

impl<'a, P: Precision> Gram<'a, P> {
    /// Prepares the given `rows` of a matrix; positions below count along that list.
    pub fn new(ctx: &Context, matrix: &Matrix, rows: &[u32], space: Space<'a>) -> Result<Self> {
        let columns = Columns::new::<P>(matrix, space)?;
        let (width, depth) = (panel_rows::<P>(), columns.depth::<P>());
        let mut panels = Aligned::zeroed(&[rows.len().next_multiple_of(width), depth.max(1)])?;
        let tasks = rows.chunks(width).zip(panels.chunks_mut(width * depth.max(1)));
        let measures = ctx.map(matrix.stored(), tasks, |(rows, panel)| {
            Ok(columns.interleave::<P>(matrix, rows, width, panel, |_, _| ()))
        })?;
        let measures = measures.concat();

        let light_columns = if columns.all_heavy { 0 } else { matrix.columns };
        let index = Lists::collect(light_columns, |index| {
            for (position, &row) in rows.iter().enumerate().filter(|_| light_columns > 0) {
                matrix.row(row as usize).for_each(|column, value| {
                    if columns.places[column] == LIGHT && value != 0.0 {
                        let (value, _) = P::round(value * space.scale[column]);
                        index.push(column, Entry::new(position, value));
                    }
                });
                if position % 1024 == 0 {
                    ctx.check()?;
                }
            }
            Ok(())
        })?;
        let units = measures.iter().map(|measure| measure.unit).collect();
        Ok(Self { columns, panels, index, units, measures })
    }

    pub fn batch(&self, matrix: &Matrix, rows: &[u32]) -> Result<Batch<P>> {
        let tile_words = TILE_ROWS * self.columns.depth::<P>().max(1);
        let mut tiles = zeroed(&[rows.len().div_ceil(TILE_ROWS), tile_words])?;
        let mut light = vec![Vec::new(); rows.len()];
        let mut measures = Vec::with_capacity(rows.len());
        for ((rows, tile), light) in rows
            .chunks(TILE_ROWS)
            .zip(tiles.chunks_mut(tile_words))
            .zip(light.chunks_mut(TILE_ROWS))
        {
            let keep = |row: usize, entry| light[row].push(entry);
            measures.extend(self.columns.interleave::<P>(matrix, rows, TILE_ROWS, tile, keep));
        }
        Ok(Batch { tiles, light, measures })
    }

    /// A range of positions must start at a multiple of this.
    pub fn alignment(&self) -> usize {
        panel_rows::<P>()
    }

    /// About how many simple operations the products of one row with all positions take.
    pub fn cost_per_row(&self) -> usize {
        let positions = self.measures.len();
        positions * (1 + self.columns.depth::<P>() / 8)
            + 8 * self.index.items().len() / positions.max(1)
    }

    /// A good number of rows for one batch, and of positions for one call of [`Self::products`].
    pub fn tile_shape(&self) -> (usize, usize) {
        let rows = |most: usize| (most / TILE_ROWS).clamp(1, 32) * TILE_ROWS;
        let depth = self.columns.depth::<P>().max(1);
        if self.index.items().is_empty() {
            return (rows((1 << 22) / depth), 256);
        }
        // Each call walks the batch's light entries, so the calls should be few and wide.
        let positions = self.measures.len().min(1 << 17).next_multiple_of(256);
        (rows((1 << 17) / positions).max(rows(depth.min(48))), positions)
    }

    /// Sets `out[i][p - range.start]` to the product of the batch's row `i` with position `p`.
    pub fn products(&self, batch: &Batch<P>, range: Range<usize>, out: &mut [&mut [f64]]) {
        for out in out.iter_mut() {
            out[..range.len()].fill(0.0);
        }
        multiply::<P>(&batch.tiles, &self.panels, self.columns.depth::<P>(), range.clone(), out);
        for ((out, measure), light) in out.iter_mut().zip(&batch.measures).zip(&batch.light) {
            let (out, units, unit) =
                (&mut out[..range.len()], &self.units[range.clone()], measure.unit);
            if P::VALUES_PER_WORD > 1 && P::NORM == Norm::Euclidean {
                vectorized!(for (product, other) in out.iter_mut().zip(units) {
                    *product *= unit * other;
                });
            }
            for (at, entry) in light.iter().enumerate() {
                self.index.prefetch(|ahead| Some(light.get(at + ahead)?.index as usize));
                let sign = if P::NORM == Norm::Manhattan { self.columns.sign(entry) } else { 1.0 };
                let mut others = &self.index[entry.index as usize];
                if range.end < self.measures.len() {
                    others = &others
                        [..others.partition_point(|other| (other.index as usize) < range.end)];
                }
                for other in others.iter().rev() {
                    let Some(out) = out.get_mut((other.index as usize).wrapping_sub(range.start))
                    else {
                        break;
                    };
                    *out += sign * P::NORM.product(entry.value, other.value);
                }
            }
        }
    }
}

impl<'a> Columns<'a> {
    fn new<P: Precision>(matrix: &Matrix, space: Space<'a>) -> Result<Self> {
        let mut places: Vec<u32> = zeroed(&[matrix.columns])?;
        let mut least = 0;
        if matrix.pattern.is_some() {
            (0..matrix.rows)
                .for_each(|row| matrix.row(row).for_each(|column, _| places[column] += 1));
            least = (P::DENSE_SHARE * matrix.rows as f64).ceil() as u32;
        }
        let mut origin = Vec::new();
        for (column, place) in places.iter_mut().enumerate() {
            let stored = std::mem::replace(place, LIGHT);
            if stored >= least && space.scale[column] >= 0.0 {
                *place = origin.len() as u32;
                origin.push(-space.shift[column] * space.scale[column]);
            }
        }
        let all_heavy = origin.len() == matrix.columns;
        origin.resize(origin.len().next_multiple_of(P::VALUES_PER_WORD), 0.0);
        let subtracts = space.scale.iter().any(|&scale| scale < 0.0);
        Ok(Self { space, places, origin, all_heavy, subtracts })
    }

    #[inline(always)]
    fn sign(&self, entry: &Entry) -> f64 {
        if self.subtracts { self.space.scale[entry.index as usize].signum() } else { 1.0 }
    }

    fn depth<P: Precision>(&self) -> usize {
        self.origin.len() / P::VALUES_PER_WORD
    }

    /// Encodes up to `width` rows into `out`, word by word, and hands on their light entries.
    fn interleave<P: Precision>(
        &self,
        matrix: &Matrix,
        rows: &[u32],
        width: usize,
        out: &mut [P::Word],
        mut keep_light: impl FnMut(usize, Entry),
    ) -> Vec<RowMeasure> {
        /// Interleaving this many rows at once fills whole cache lines.
        const GROUP: usize = 16;
        let Space { shift, scale } = self.space;
        let depth = self.depth::<P>();
        let mut heavy = self.origin.clone();
        let mut words = vec![bytemuck::Zeroable::zeroed(); GROUP.min(rows.len()) * depth];
        let mut measures = Vec::with_capacity(rows.len());
        for group in rows.chunks(GROUP) {
            let first = measures.len();
            for (i, &row) in group.iter().enumerate() {
                let (lane, mut light_norm, mut light_error) = (matrix.row(row as usize), 0.0, 0.0);
                if self.all_heavy && matrix.pattern.is_none() {
                    lane.copy_to(&mut heavy[..matrix.columns]);
                    vectorized!(for ((value, shift), scale) in
                        heavy.iter_mut().zip(shift).zip(scale)
                    {
                        *value = (*value - shift) * scale;
                    });
                } else {
                    heavy.copy_from_slice(&self.origin);
                    lane.for_each(|column, value| match self.places[column] {
                        LIGHT if value == 0.0 => {}
                        LIGHT => {
                            let (value, error) = P::round(value * scale[column]);
                            light_norm += P::NORM.power(value.abs().copysign(scale[column]));
                            light_error += error;
                            keep_light(first + i, Entry::new(column, value));
                        }
                        place => heavy[place as usize] = (value - shift[column]) * scale[column],
                    });
                }
                let (unit, error) = P::encode(&mut heavy, &mut words[i * depth..][..depth]);
                let heavy_norm =
                    vectorized!(reduce([&heavy], 0.0, |[x]| P::NORM.power(x.abs()), |a, b| a + b));
                let (own_product, error) = (heavy_norm + light_norm, error + light_error);
                measures.push(RowMeasure { own_product, error, unit });
            }
            for (word, out) in out.chunks_exact_mut(width).take(depth).enumerate() {
                for (i, out) in out[first..][..group.len()].iter_mut().enumerate() {
                    *out = words[i * depth + word];
                }
            }
        }
        measures
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::{Exact, ExactManhattan, Rounded, RoundedManhattan};
    use crate::testing::Sample;

    fn distances_are_within_their_errors<P: Precision>(largest_error: f64) {
        let sample = Sample::new(70, 531, 1);
        let (shift, scale) = (vec![-1.5; 531], vec![7001.3; 531]);
        let rows: Vec<u32> = (0..70).rev().collect();
        for matrix in sample.with_rows() {
            let space = Space { shift: &shift, scale: &scale };
            let gram = Gram::<P>::new(&Context::new(2), &matrix, &rows, space).unwrap();
            let batch = gram.batch(&matrix, &rows[..13]).unwrap();
            let mut products = vec![0.0; 13 * 70];
            gram.products(&batch, 0..70, &mut products.chunks_mut(70).collect::<Vec<_>>());
            for (at, product) in products.iter().enumerate().filter(|(at, _)| at / 70 != at % 70) {
                let (a, b) = (batch.measures[at / 70], gram.measures[at % 70]);
                let found = P::NORM.length(a.own_product + b.own_product - 2.0 * product);
                let exact = 7001.3 * sample.distance(P::NORM, 69 - at / 70, 69 - at % 70);
                assert!((found - exact).abs() <= a.error + b.error + 1e-12 * exact);
                assert!(a.error <= largest_error * exact);
            }
        }
    }

    #[test]
    fn exact_products_give_the_distances() {
        distances_are_within_their_errors::<Exact>(0.0);
        distances_are_within_their_errors::<ExactManhattan>(0.0);
    }

    #[test]
    fn rounded_products_bound_the_distances() {
        distances_are_within_their_errors::<Rounded>(1e-3);
        distances_are_within_their_errors::<RoundedManhattan>(1e-3);
    }
}
