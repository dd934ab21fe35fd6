//! The register-tiled kernel behind dense row products.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::precision::{DEPTH, Precision};
use super::simd::level;
use crate::exec::blocks;

/// Rows of the left operand in one register tile.
pub(super) const TILE_ROWS: usize = 6;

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
            *out += sum.into();
        }
    }
}
