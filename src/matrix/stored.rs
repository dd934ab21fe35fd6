//! Passes over the stored values as they lie, whatever their rows and columns.

use super::lane::with_indices;
use super::simd::{larger, reduce, vectorized};
use super::{Indices, Lane, Major, Matrix, Pattern};
use crate::buffer::zeroed;
use crate::error::Result;
use crate::exec::{Context, blocks};

/// Of the stored values but NaN. Without any, the least is above the greatest.
#[derive(Debug, PartialEq)]
pub struct Bounds {
    pub least: f64,
    pub greatest: f64,
    pub has_gaps: bool,
}

impl Matrix<'_> {
    fn all_stored(&self) -> Lane<'_> {
        Lane::dense(self.values, 0, self.stored(), 1)
    }

    /// Places among the stored values. A golden-ratio stride cannot fall in step with the lanes.
    pub(super) fn sample(&self, count: usize) -> impl Iterator<Item = usize> {
        let share = |i: usize| (i as f64 * 0.618_033_988_749_895).fract();
        (0..count).map(move |i| (share(i) * self.stored() as f64) as usize)
    }

    /// About the share of all cells that are not zero.
    pub fn density(&self) -> f64 {
        let mut nonzeros = 0.0;
        for at in self.sample(self.stored().min(512)) {
            self.all_stored().within(at..at + 1).for_each(|_, x| nonzeros += f64::from(x != 0.0));
        }
        nonzeros * (self.stored() as f64 / 512.0).max(1.0) / (self.rows * self.columns) as f64
    }

    /// Whether NaN is among the first few thousand stored values.
    pub fn starts_with_gaps(&self) -> bool {
        let (start, mut found) = (0..self.stored().min(4096), false);
        self.all_stored().within(start).for_each(|_, value| found |= value.is_nan());
        found
    }

    pub fn bounds(&self, ctx: &Context) -> Result<Bounds> {
        const PIECE: usize = 512;
        let (parts, lowest) = (blocks(0..self.stored(), 256 * PIECE), f64::NEG_INFINITY);
        let join = |a: [f64; 3], b: [f64; 3]| std::array::from_fn(|i| larger(a[i], b[i]));
        let found = ctx.map(self.stored() / 8, parts, |part| {
            let (mut scratch, mut found) = ([0.0; PIECE], [lowest; 3]);
            vectorized!(for piece in blocks(part, PIECE) {
                let values = [self.all_stored().within(piece).read(&mut scratch)];
                let own = [
                    reduce(values, lowest, |[x]| -x, larger),
                    reduce(values, lowest, |[x]| x, larger),
                    reduce(values, lowest, |[x]| f64::from(x.is_nan()), larger),
                ];
                found = join(found, own);
            });
            Ok(found)
        })?;
        let [negated, greatest, gaps] = found.into_iter().fold([lowest; 3], join);
        Ok(Bounds { least: -negated, greatest, has_gaps: gaps > 0.0 })
    }

    /// A number for each row of a dense matrix that depends on all its values, and on nothing else.
    pub fn row_hashes(&self, ctx: &Context) -> Result<Vec<u64>> {
        let mut hashes: Vec<u64> = crate::buffer::zeroed(&[self.rows])?;
        for column in 0..self.columns {
            self.visit_column(column, |row, value| {
                // An odd multiplier carries each bit upwards, and the shift brings it down again.
                let mixed = (hashes[row] ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                hashes[row] = (mixed ^ (mixed >> 32)).wrapping_add(1);
            });
            ctx.check()?;
        }
        Ok(hashes)
    }

    /// Of a CSR matrix with sound indices: where the entries of `columns` are stored, and how many
    /// of them each row has.
    pub fn find_columns(&self, ctx: &Context, columns: &[usize]) -> Result<(Vec<i64>, Vec<i64>)> {
        let (Major::Rows, Some(Pattern { indices, starts })) = (self.major, self.pattern) else {
            unreachable!("the matrix is CSR")
        };
        let mut wanted: Vec<u64> = zeroed(&[self.columns.div_ceil(64)])?;
        columns.iter().for_each(|column| wanted[column / 64] |= 1 << (column % 64));
        let mut counts = zeroed(&[self.rows])?;
        let height = self.rows.div_ceil(1 + self.stored() / (1 << 16)).max(1);
        let tasks = blocks(0..self.rows, height).zip(counts.chunks_mut(height));
        let places = ctx.map(self.stored(), tasks, |(rows, counts)| {
            let mut places = Vec::new();
            with_indices!(indices, all => for (row, count) in rows.zip(counts) {
                let (before, stored) = (places.len(), starts.at(row)..starts.at(row + 1));
                for (&index, place) in all[stored.clone()].iter().zip(stored) {
                    if wanted[index as usize / 64] >> (index as usize % 64) & 1 == 1 {
                        places.push(place as i64);
                    }
                }
                *count = (places.len() - before) as i64;
            });
            Ok(places)
        })?;
        Ok((places.concat(), counts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Values;
    use crate::testing::Sample;

    #[test]
    fn bounds_pass_over_gaps() {
        let mut values = vec![0.5; 300_000];
        (values[7], values[200_001], values[299_999]) = (-3.0, f32::NAN, 8.0);
        let matrix = Matrix::new((3, 100_000), Major::Rows, Values::F32(&values), None).unwrap();
        let expected = Bounds { least: -3.0, greatest: 8.0, has_gaps: true };
        assert_eq!(matrix.bounds(&Context::new(2)), Ok(expected));
    }

    #[test]
    fn density_is_alike_in_every_layout() {
        for matrix in Sample::new(200, 90, 2).layouts() {
            assert!((matrix.density() - 0.51).abs() < 0.05);
        }
    }
}
