//! The register-tiled kernel behind dense row products, in two precisions.

use std::ops::Range;

use bytemuck::Pod;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::simd::{ROUNDER, larger, level, reduce, vectorized};
use crate::exec::blocks;

/// Rows of the left operand in one register tile.
pub(super) const TILE_ROWS: usize = 6;
/// Words multiplied before the sums move to f64. A panel of this depth fits the L1 cache.
pub(super) const DEPTH: usize = 128;

/// How rows are stored for multiplying.
pub trait Precision: Sync {
    type Word: Pod + Send + Sync;
    type Vector<S: Simd>: SimdBase<S, Element = Self::Word>;
    const VALUES_PER_WORD: usize;
    /// The share of non-zeros above which this kernel beats an inverted index on a column.
    const DENSE_SHARE: f64;

    /// Stores a row, whose length is a whole number of words. Returns what a stored 1 stands
    /// for, and the Euclidean error. `values` become the values that were stored.
    fn encode(values: &mut [f64], words: &mut [Self::Word]) -> (f64, f64);
    fn multiply_add<S: Simd>(
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        sum: Self::Vector<S>,
    ) -> Self::Vector<S>;
    fn to_f64(sum: Self::Word) -> f64;
}

/// Rows as f64.
pub struct Exact;

impl Precision for Exact {
    type Word = f64;
    type Vector<S: Simd> = S::f64s;
    const VALUES_PER_WORD: usize = 1;
    const DENSE_SHARE: f64 = 0.15;

    fn encode(values: &mut [f64], words: &mut [f64]) -> (f64, f64) {
        words.copy_from_slice(values);
        (1.0, 0.0)
    }

    #[inline(always)]
    fn multiply_add<S: Simd>(a: S::f64s, b: S::f64s, sum: S::f64s) -> S::f64s {
        a.mul_add(b, sum)
    }

    #[inline(always)]
    fn to_f64(sum: f64) -> f64 {
        sum
    }
}

/// Rows rounded to 16-bit integers, each on its own scale: a quarter of the time and memory.
pub struct Rounded;

impl Precision for Rounded {
    type Word = i32;
    type Vector<S: Simd> = S::i32s;
    const VALUES_PER_WORD: usize = 2;
    const DENSE_SHARE: f64 = 0.07;

    fn encode(values: &mut [f64], words: &mut [i32]) -> (f64, f64) {
        // Runs of norm 46,000, plus rounding, have products below 2^31 (Cauchy-Schwarz).
        const RUN_NORM: f64 = 46_000.0;
        let integers: &mut [i16] = bytemuck::cast_slice_mut(words);
        vectorized!({
            let mut unit = f64::MIN_POSITIVE;
            for run in values.chunks(2 * DEPTH) {
                let norm = reduce([run], 0.0, |[x]| x * x, |a, b| a + b).sqrt();
                let peak = reduce([run], 0.0, |[x]| x.abs(), larger);
                unit = unit.max(norm / RUN_NORM).max(peak / f64::from(i16::MAX));
            }
            let per_unit = 1.0 / unit;
            let rounded = |x: f64| (x * per_unit + ROUNDER - ROUNDER) * unit;
            let error =
                reduce([values], 0.0, |[x]| (x - rounded(x)) * (x - rounded(x)), |a, b| a + b);
            for (integer, value) in integers.iter_mut().zip(values.iter_mut()) {
                *integer = (*value * per_unit + ROUNDER).to_bits() as i16;
                *value = rounded(*value);
            }
            (unit, error.sqrt())
        })
    }

    #[inline(always)]
    fn multiply_add<S: Simd>(a: S::i32s, b: S::i32s, sum: S::i32s) -> S::i32s {
        sum + a.bitcast::<S::i16s>().pairwise_dot_product(b.bitcast::<S::i16s>())
    }

    #[inline(always)]
    fn to_f64(sum: i32) -> f64 {
        f64::from(sum)
    }
}

/// Vectors across one register tile: AVX-512 and NEON have 32 registers, the others 16.
#[inline(always)]
fn tile_vectors<S: Simd>() -> usize {
    if S::u8s::LEN == 64 || cfg!(target_arch = "aarch64") { 4 } else { 2 }
}

/// Rows of the right operand that are interleaved into one panel.
pub(super) fn panel_rows<P: Precision>() -> usize {
    fn rows<P: Precision, S: Simd>(_: S) -> usize {
        tile_vectors::<S>() * P::Vector::<S>::LEN
    }
    dispatch!(level(), simd => rows::<P, _>(simd))
}

/// Adds the products of the rows of `left` with the rows `range` of `panels` to `out`.
///
/// Both operands interleave their rows, `left` by [`TILE_ROWS`] and `panels` by [`panel_rows`].
/// Each row has `depth` words, and `range` starts with a panel.
pub(super) fn multiply<P: Precision>(
    left: &[P::Word],
    panels: &[P::Word],
    depth: usize,
    range: Range<usize>,
    out: &mut [&mut [f64]],
) {
    /// The sums of this many rows stay in the L2 cache from one depth block to the next.
    const BAND: usize = 256;
    let width = panel_rows::<P>();
    assert_eq!(range.start % width, 0);
    for band in blocks(range.clone(), BAND) {
        for words in blocks(0..depth, DEPTH) {
            for rows in blocks(band.clone(), width) {
                let panel = &panels[rows.start * depth..][words.start * width..words.end * width];
                let place = rows.start - range.start..rows.end - range.start;
                for (left, out) in left.chunks(TILE_ROWS * depth).zip(out.chunks_mut(TILE_ROWS)) {
                    let left = &left[words.start * TILE_ROWS..words.end * TILE_ROWS];
                    dispatch!(level(), simd => tile::<P, _>(simd, left, panel, out, place.clone()));
                }
            }
        }
    }
}

#[inline(always)]
fn tile<P: Precision, S: Simd>(
    simd: S,
    left: &[P::Word],
    panel: &[P::Word],
    out: &mut [&mut [f64]],
    place: Range<usize>,
) {
    let (vectors, lanes) = (tile_vectors::<S>(), P::Vector::<S>::LEN);
    let zero = P::Vector::<S>::splat(simd, bytemuck::Zeroable::zeroed());
    let mut sums = [[zero; 4]; TILE_ROWS];
    for (left, right) in
        left.as_chunks::<TILE_ROWS>().0.iter().zip(panel.chunks_exact(vectors * lanes))
    {
        for row in 0..TILE_ROWS {
            let a = P::Vector::<S>::splat(simd, left[row]);
            for vector in 0..vectors {
                let b = P::Vector::<S>::from_slice(simd, &right[vector * lanes..][..lanes]);
                sums[row][vector] = P::multiply_add::<S>(a, b, sums[row][vector]);
            }
        }
    }
    // Indexing `sums` by a runtime value would move it out of the registers.
    let mut spilled = [[bytemuck::Zeroable::zeroed(); 64]; TILE_ROWS];
    for row in 0..TILE_ROWS {
        for vector in 0..vectors {
            sums[row][vector].store_slice(&mut spilled[row][vector * lanes..][..lanes]);
        }
    }
    for (out, sums) in out.iter_mut().zip(&spilled) {
        for (out, &sum) in out[place.clone()].iter_mut().zip(sums) {
            *out += P::to_f64(sum);
        }
    }
}
