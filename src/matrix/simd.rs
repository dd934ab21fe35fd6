//! Runtime choice of the instruction set, and the leaf loops that compilers do not vectorise.

use std::ops::{Add, Mul, Sub};
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, f64x8, u64x8};

/// The processor's best level, or the lower one that `FEATSEL_SIMD` names.
#[inline]
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let best = Level::new();
        match std::env::var("FEATSEL_SIMD").as_deref() {
            Ok("baseline") => Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            Ok("sse4.2") => best.as_sse4_2().map_or(best, Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            Ok("avx2") => best.as_avx2().map_or(best, Level::Avx2),
            _ => best,
        }
    });
    *LEVEL
}

/// Compiles a plain loop once for each instruction set, and runs the best.
macro_rules! vectorized {
    ($body:expr) => {
        fearless_simd::dispatch!($crate::matrix::simd::level(), _simd => $body)
    };
}
pub(crate) use vectorized;

/// Asks for the cache line of `items[at]`, which need not exist.
#[inline(always)]
pub fn prefetch<T>(items: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch neither reads nor faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(at).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, at);
}

/// Runs `write(read(i))` for each `i` below `len`, with a few reads ahead of their writes.
///
/// Where speculative store bypass is off, as on many cloud hosts, a read waits for the address
/// of every earlier write. A plain loop that scatters would wait on each entry in turn.
#[inline(always)]
pub fn scatter<T>(len: usize, read: impl Fn(usize) -> T, mut write: impl FnMut(T)) {
    let mut i = 0;
    while i + 4 <= len {
        let (d, c, b, a) = (read(i + 3), read(i + 2), read(i + 1), read(i));
        write(a);
        write(b);
        write(c);
        write(d);
        i += 4;
    }
    (i..len).for_each(|i| write(read(i)));
}

/// One f64 or a vector of them, so that a formula is written once for sparse and dense data.
pub trait Real: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn constant(self, value: f64) -> Self;
    fn if_zero(self, then: Self, otherwise: Self) -> Self;
    fn if_nan(self, then: Self, otherwise: Self) -> Self;
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self;
}

/// Chooses by masking. Data-dependent branches would be mispredicted half the time.
#[inline(always)]
fn choose(condition: bool, then: f64, otherwise: f64) -> f64 {
    let mask = u64::from(condition).wrapping_neg();
    f64::from_bits(then.to_bits() & mask | otherwise.to_bits() & !mask)
}

impl Real for f64 {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn if_zero(self, then: Self, otherwise: Self) -> Self {
        choose(self == 0.0, then, otherwise)
    }
    #[inline(always)]
    fn if_nan(self, then: Self, otherwise: Self) -> Self {
        choose(self.is_nan(), then, otherwise)
    }
    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        choose(self < bound, then, otherwise)
    }
}

/// A native vector of f64.
#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd>(pub S::f64s);

macro_rules! forward {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd> $name for Vector<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}
forward!(Add add, Sub sub, Mul mul);

impl<S: Simd> Real for Vector<S> {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self(S::f64s::splat(self.0.token(), value))
    }
    #[inline(always)]
    fn if_zero(self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_eq(0.0).select(then.0, otherwise.0))
    }
    #[inline(always)]
    fn if_nan(self, then: Self, otherwise: Self) -> Self {
        Self(self.0.is_nan().select(then.0, otherwise.0))
    }
    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_lt(bound.0).select(then.0, otherwise.0))
    }
}

/// Folds `term` of each position's values in a fixed number of lanes, which gives the same
/// bits on every processor.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // `chunk` indexes every column, not `chunks` itself.
pub fn reduce<const N: usize>(
    columns: [&[f64]; N],
    start: f64,
    term: impl Fn([f64; N]) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> f64 {
    const LANES: usize = 16;
    let len = columns[0].len();
    let chunks = columns.map(|column| column[..len].as_chunks::<LANES>().0);
    let mut lanes = [start; LANES];
    for chunk in 0..len / LANES {
        let values: [&[f64; LANES]; N] = std::array::from_fn(|column| &chunks[column][chunk]);
        for (lane, total) in lanes.iter_mut().enumerate() {
            *total = combine(*total, term(std::array::from_fn(|column| values[column][lane])));
        }
    }
    let tail =
        (len / LANES * LANES..len).map(|i| term(std::array::from_fn(|column| columns[column][i])));
    lanes.into_iter().chain(tail).fold(start, &combine)
}

#[inline(always)]
pub(super) fn larger(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// The dot product of `a` with the start of `b`.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorized!(reduce([a, b], 0.0, |[a, b]| a * b, |a, b| a + b))
}

/// The first position of the largest value. NaN never wins.
pub fn argmax(values: &[f64]) -> usize {
    #[inline(always)]
    fn run<S: Simd>(simd: S, values: &[f64]) -> usize {
        let largest = reduce([values], f64::NEG_INFINITY, |[x]| x, larger);
        let differs =
            |chunk: &&[f64]| !S::f64s::from_slice(simd, chunk).simd_eq(largest).any_true();
        let mut skipped = 0;
        for chunk in values.chunks_exact(S::f64s::LEN) {
            if !differs(&chunk) {
                break;
            }
            skipped += chunk.len();
        }
        values[skipped..].iter().position(|&x| x == largest).map_or(0, |at| skipped + at)
    }
    dispatch!(level(), simd => run(simd, values))
}

/// Visits the positions of the values that are zero or less. Few are expected.
#[inline]
pub fn for_each_nonpositive(values: &[f64], visit: &mut dyn FnMut(usize)) {
    #[inline(always)]
    fn run<S: Simd>(simd: S, values: &[f64], visit: &mut dyn FnMut(usize)) {
        let whole = values.len() / S::f64s::LEN * S::f64s::LEN;
        for (i, chunk) in values.chunks_exact(S::f64s::LEN).enumerate() {
            let found = S::f64s::from_slice(simd, chunk).simd_le(0.0).to_bitmask();
            crate::bits::set_bits(found).for_each(|at| visit(i * S::f64s::LEN + at));
        }
        (whole..values.len()).filter(|&i| values[i] <= 0.0).for_each(visit);
    }
    dispatch!(level(), simd => run(simd, values, visit))
}

/// Takes a unit vector out of eight vectors that are held by row, and returns how much of it
/// each had. Products are weighted by row.
pub fn project_out(vectors: &mut [[f64; 8]], weights: &[f64], unit: &[f64]) -> [f64; 8] {
    dispatch!(level(), simd => {
        let mut sums = [f64x8::splat(simd, 0.0); 2];
        for ((row, weight), x) in vectors.iter().zip(weights).zip(unit) {
            sums = [sums[1], sums[0] + f64x8::from_slice(simd, row) * (weight * x)];
        }
        let overlaps = sums[0] + sums[1];
        for (row, &x) in vectors.iter_mut().zip(unit) {
            (f64x8::from_slice(simd, row) - overlaps * x).store_slice(row);
        }
        overlaps.into()
    })
}

/// Adds up to eight `vectors`, which lie end to end, to `out`. Lengths are multiples of 8.
pub fn add_combination(vectors: &[f64], weight: impl Fn(usize) -> f64, out: &mut [f64]) {
    let (len, count) = (out.len(), vectors.len() / out.len());
    let weights: [f64; 8] = std::array::from_fn(|i| if i < count { weight(i) } else { 0.0 });
    let vectors: [&[[f64; 8]]; 8] =
        std::array::from_fn(|i| vectors[i.min(count - 1) * len..][..len].as_chunks().0);
    dispatch!(level(), simd => for (at, out) in out.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let term = |sum, i: usize| f64x8::from_slice(simd, &vectors[i][at]).mul_add(weights[i], sum);
        let sum = f64x8::from_slice(simd, out);
        if count == 1 { term(sum, 0) } else { (0..8).fold(sum, term) }.store_slice(out);
    })
}

/// A dot product in single precision. Lengths are multiples of 16.
#[inline(always)]
pub fn dot_single<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        sum = f32x16::from_slice(simd, a).mul_add(f32x16::from_slice(simd, b), sum);
    }
    sum.reduce_sum()
}

/// A dot product of single with double precision.
#[inline]
pub fn dot_mixed(a: &[[f32; 16]], b: &[[f64; 16]]) -> f64 {
    dispatch!(level(), simd => {
        let mut sums = [f64x8::splat(simd, 0.0); 2];
        for (a, b) in a.iter().zip(b) {
            for (half, sum) in sums.iter_mut().enumerate() {
                let a = f64x8::from_fn(simd, |lane| a[8 * half + lane].into());
                *sum += a * f64x8::from_slice(simd, &b[8 * half..][..8]);
            }
        }
        (sums[0] + sums[1]).reduce_sum()
    })
}

pub const MASKS_AT_ONCE: usize = 8;

/// Counts the bits that `mask` shares with each of several others. Those come in blocks, and
/// a block interleaves its masks word by word, so that no sum runs across a vector.
pub fn count_shared_bits(mask: &[u64], others: &[[u64; MASKS_AT_ONCE]], counts: &mut [u64]) {
    dispatch!(level(), simd => {
        for (block, out) in others.chunks_exact(mask.len()).zip(counts.chunks_mut(MASKS_AT_ONCE)) {
            let mut counts = u64x8::splat(simd, 0);
            for (&word, others) in mask.iter().zip(block) {
                counts += (u64x8::from_slice(simd, others) & word).count_ones();
            }
            counts.store_slice(out);
        }
    })
}

/// Adding this to a number below 2^51 rounds it, and leaves the integer in the low bits.
pub(super) const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// e^x for x <= 0 to about 1e-15, in a form that vectorises. Tiny results become zero.
#[inline(always)]
pub fn exp_negative(x: f64) -> f64 {
    // ln 2 in two parts; the first has trailing zero bits, so multiples of it are exact.
    const LN_2_HIGH: f64 = 0.693_145_751_953_125;
    const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;
    const TAYLOR: [f64; 13] = {
        let (mut terms, mut i) = ([1.0; 13], 1);
        while i < terms.len() {
            terms[i] = terms[i - 1] / i as f64;
            i += 1;
        }
        terms
    };
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let rest = x - power * LN_2_HIGH - power * LN_2_LOW;
    let series = TAYLOR.iter().rev().fold(0.0, |sum, term| sum * rest + term);
    let two_to_power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    // Stopping well short of the subnormals keeps later products of the result fast.
    if x < -300.0 { 0.0 } else { series * two_to_power }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_matches_the_standard_library() {
        for x in (0..30_000).map(|i| f64::from(i) / -100.0) {
            assert!((exp_negative(x) / x.exp() - 1.0).abs() < 2e-15, "{x}");
        }
        assert_eq!(exp_negative(-1e300), 0.0);
    }

    #[test]
    fn searches_cover_vectors_and_tails() {
        for at in 0..37 {
            let mut values = vec![1.0; 37];
            values[at..].fill(2.0);
            assert_eq!(argmax(&values), at);

            values[at] = 0.0;
            let mut found = Vec::new();
            for_each_nonpositive(&values, &mut |i| found.push(i));
            assert_eq!(found, [at]);
        }
    }
}
