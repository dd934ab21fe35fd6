//! The forms in which rows are multiplied: exact or rounded, under either norm.

use bytemuck::Pod;
use fearless_simd::prelude::*;

use super::simd::{ROUNDER, larger, reduce, vectorized};

/// Words multiplied before the sums move to f64. A panel of this depth fits the L1 cache.
pub(super) const DEPTH: usize = 128;

/// Under both, two rows are `length(a·a + b·b - 2 a·b)` apart. The Manhattan "product" of
/// two values is their overlap: how far they go the same way.
#[derive(Clone, Copy, PartialEq)]
pub enum Norm {
    Euclidean,
    Manhattan,
}

impl Norm {
    #[inline(always)]
    pub fn product(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Euclidean => a * b,
            Self::Manhattan => (b * a.signum()).max(0.0).min(a.abs()),
        }
    }

    /// A value's product with itself, with the value's sign.
    #[inline(always)]
    pub fn power(self, value: f64) -> f64 {
        if self == Self::Euclidean { value * value.abs() } else { value }
    }

    #[inline(always)]
    pub fn length(self, power: f64) -> f64 {
        if self == Self::Euclidean { power.max(0.0).sqrt() } else { power.max(0.0) }
    }
}

/// How rows are stored for multiplying.
pub trait Precision: Sync {
    type Word: Pod + Send + Sync + Into<f64>;
    type Vector<S: Simd>: SimdBase<S, Element = Self::Word>;
    const NORM: Norm;
    const VALUES_PER_WORD: usize;
    /// The share of non-zeros above which this kernel beats an inverted index on a column.
    const DENSE_SHARE: f64;

    /// Stores a row, whose length is a whole number of words. Returns what a stored 1 stands
    /// for, and the length of the error. `values` become the values that were stored.
    fn encode(values: &mut [f64], words: &mut [Self::Word]) -> (f64, f64);
    fn multiply_add<S: Simd>(
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        sum: Self::Vector<S>,
    ) -> Self::Vector<S>;

    /// A value of a light column as it is stored, and its error.
    #[inline(always)]
    fn round(value: f64) -> (f64, f64) {
        (value, 0.0)
    }
}

/// Rows as f64.
pub struct Exact;

impl Precision for Exact {
    type Word = f64;
    type Vector<S: Simd> = S::f64s;
    const NORM: Norm = Norm::Euclidean;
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
}

/// Rows rounded to 16-bit integers, each on its own scale: a quarter of the time and memory.
pub struct Rounded;

impl Precision for Rounded {
    type Word = i32;
    type Vector<S: Simd> = S::i32s;
    const NORM: Norm = Norm::Euclidean;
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
}

/// Rows as f64, under the Manhattan norm. Coordinates must not be negative.
pub struct ExactManhattan;

impl Precision for ExactManhattan {
    type Word = f64;
    type Vector<S: Simd> = S::f64s;
    const NORM: Norm = Norm::Manhattan;
    const VALUES_PER_WORD: usize = 1;
    const DENSE_SHARE: f64 = Exact::DENSE_SHARE;

    fn encode(values: &mut [f64], words: &mut [f64]) -> (f64, f64) {
        words.iter_mut().zip(values).for_each(|(word, value)| *word = *value / 4.0);
        (1.0, 0.0)
    }

    #[inline(always)]
    fn multiply_add<S: Simd>(a: S::f64s, b: S::f64s, sum: S::f64s) -> S::f64s {
        // Quarters are stored, so that the sum can be a fused one: minima occupy the adders.
        a.min(b).mul_add(4.0, sum)
    }
}

/// Rows rounded to whole numbers from 0 to [`Self::SPAN`], under the Manhattan norm.
/// Their sums are exact, so rows that needed no rounding have exact distances.
pub struct RoundedManhattan;

impl RoundedManhattan {
    /// Every number up to 12 divides it, so columns of few even steps need no rounding.
    pub const SPAN: f64 = 27_720.0;
}

impl Precision for RoundedManhattan {
    type Word = i32;
    type Vector<S: Simd> = S::i32s;
    const NORM: Norm = Norm::Manhattan;
    const VALUES_PER_WORD: usize = 2;
    const DENSE_SHARE: f64 = Rounded::DENSE_SHARE;

    fn encode(values: &mut [f64], words: &mut [i32]) -> (f64, f64) {
        let integers: &mut [i16] = bytemuck::cast_slice_mut(words);
        vectorized!({
            let error = reduce([values], 0.0, |[x]| Self::round(x).1, |a, b| a + b);
            for (integer, value) in integers.iter_mut().zip(values.iter_mut()) {
                *integer = (*value + ROUNDER).to_bits() as i16;
                *value = Self::round(*value).0;
            }
            (1.0, error)
        })
    }

    #[inline(always)]
    fn round(value: f64) -> (f64, f64) {
        // Scaling alone leaves a whole number this far off.
        const NOISE: f64 = 4.0 * f64::EPSILON * RoundedManhattan::SPAN;
        let whole = value + ROUNDER - ROUNDER;
        let error = (value - whole).abs();
        (whole, if error > NOISE { error } else { 0.0 })
    }

    #[inline(always)]
    fn multiply_add<S: Simd>(a: S::i32s, b: S::i32s, sum: S::i32s) -> S::i32s {
        let least = a.bitcast::<S::i16s>().min(b.bitcast::<S::i16s>());
        sum + least.pairwise_dot_product(S::i16s::splat(sum.token(), 1))
    }
}
