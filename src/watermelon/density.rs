//! A Gaussian kernel density on a grid, in a time that grows with the rows or the grid, and not
//! with their product.
//!
//! Nearby values are expanded about one centre (Greengard & Strain, 1991):
//! exp(-(t - s)²/2) = exp(-t²/2) Σ tᵏ · exp(-s²/2) sᵏ/k!.

use std::ops::Range;

use crate::matrix::simd::{exp_negative, reduce, vectorized};

/// In bandwidths: the width of the values that share a centre, and how far a kernel matters.
const CLUSTER: f64 = 1.0;
const REACH: f64 = 8.5;
/// The first term left out is below 0.5^TERMS / √TERMS!, or 5e-14.
const TERMS: usize = 18;

/// The values of one group of rows in ascending order, in steps of the grid, and their counts.
#[derive(Clone, Default)]
pub(super) struct Sample {
    pub values: Vec<f64>,
    pub counts: Vec<f64>,
}

/// Shares that sum to 1, and are zero outside `support`.
#[derive(Clone, Default)]
pub(super) struct Density {
    pub shares: Vec<f64>,
    pub support: Range<usize>,
}

impl Sample {
    pub fn clear(&mut self) {
        self.values.clear();
        self.counts.clear();
    }

    #[inline]
    pub fn push(&mut self, value: f64, count: f64) {
        match (self.values.last(), self.counts.last_mut()) {
            (Some(&last), Some(total)) if last == value => *total += count,
            _ => {
                self.values.push(value);
                self.counts.push(count);
            }
        }
    }

    /// The two order statistics around a quantile, and how far it lies from the lower.
    pub fn around(&self, size: f64, quantile: f64) -> (f64, f64, f64) {
        let (position, mut at, mut seen) = (quantile * (size - 1.0), 0, self.counts[0]);
        let [low, high] = [position.floor(), position.ceil()].map(|rank| {
            while seen <= rank {
                at += 1;
                seen += self.counts[at];
            }
            self.values[at]
        });
        (low, high, position.fract())
    }

    /// The mean and the population standard deviation.
    pub fn moments(&self, size: f64) -> (f64, f64) {
        let (both, add) = ([&self.values[..], &self.counts[..]], |a, b| a + b);
        let mean = reduce(both, 0.0, |[x, count]| x * count, add) / size;
        let squares = reduce(both, 0.0, |[x, count]| (x - mean) * (x - mean) * count, add);
        (mean, (squares / size).sqrt())
    }

    /// Silverman's (1986) rule.
    pub fn bandwidth(&self, size: f64) -> f64 {
        let [lower, upper] = [0.25, 0.75].map(|quantile| {
            let (low, high, share) = self.around(size, quantile);
            low + share * (high - low)
        });
        1.06 * self.moments(size).1.min((upper - lower) / 1.34) * size.powf(-0.2)
    }
}

impl Density {
    fn reset(&mut self, points: usize) {
        self.shares[self.support.clone()].fill(0.0);
        self.shares.resize(points.max(self.shares.len()), 0.0);
    }

    /// For a sample whose values are grid points.
    pub fn count(&mut self, sample: &Sample, size: f64, points: usize) {
        self.reset(points);
        self.support = 0..points;
        for (&value, count) in sample.values.iter().zip(&sample.counts) {
            self.shares[value as usize] = count / size;
        }
    }

    pub fn estimate(&mut self, sample: &Sample, bandwidth: f64, points: usize) {
        self.reset(points);
        // A narrower kernel could fall between the grid's points.
        let bandwidth = bandwidth.max(0.125);
        let (reach, per_step) = ((REACH + CLUSTER / 2.0) * bandwidth, bandwidth.recip());
        let near = |low: f64, high: f64| {
            ((low - reach).ceil() as usize).min(points)..((high + reach + 1.0) as usize).min(points)
        };
        let (mut values, mut counts) = (&sample.values[..], &sample.counts[..]);
        self.support = near(values[0], values[values.len() - 1]);
        while let Some(first) = values.first() {
            let len = values.partition_point(|value| *value <= first + CLUSTER * bandwidth);
            let centre = first.midpoint(values[len - 1]);
            let (range, cluster) = (near(centre, centre), (&values[..len], &counts[..len]));
            let start = (range.start as f64 - centre) * per_step;
            let out = &mut self.shares[range];
            if len == 1 {
                add_series(out, start, per_step, [counts[0]]);
            } else {
                add_series(out, start, per_step, expand(cluster, centre, per_step));
            }
            (values, counts) = (&values[len..], &counts[len..]);
        }
        let shares = &mut self.shares[self.support.clone()];
        vectorized!({
            let factor = reduce([shares], 0.0, |[x]| x, |a, b| a + b).recip();
            shares.iter_mut().for_each(|share| *share *= factor);
        })
    }

    /// The share of this density where the other is as high, and of the other where it is lower.
    pub fn overlap(&self, other: &Self) -> (f64, f64) {
        // Rounding must not decide between equal densities.
        const TIE: f64 = 1.0 + 1e-11;
        let start = self.support.start.max(other.support.start);
        let both = start..self.support.end.min(other.support.end).max(start);
        let (both, add) = ([&self.shares[both.clone()], &other.shares[both]], |a, b| a + b);
        vectorized!((
            reduce(both, 0.0, |[p, q]| if p > q * TIE { 0.0 } else { p }, add),
            reduce(both, 0.0, |[p, q]| if p > q * TIE { q } else { 0.0 }, add),
        ))
    }
}

/// The coefficients of the series in t.
fn expand((values, counts): (&[f64], &[f64]), centre: f64, per_step: f64) -> [f64; TERMS] {
    const LANES: usize = 8;
    let mut sums = [[0.0; LANES]; TERMS];
    vectorized!(for (values, counts) in values.chunks(LANES).zip(counts.chunks(LANES)) {
        let (mut offsets, mut terms) = ([centre; LANES], [0.0; LANES]);
        offsets[..values.len()].copy_from_slice(values);
        terms[..counts.len()].copy_from_slice(counts);
        for (offset, term) in offsets.iter_mut().zip(&mut terms) {
            *offset = (*offset - centre) * per_step;
            *term *= exp_negative(-0.5 * *offset * *offset);
        }
        for sums in &mut sums {
            for lane in 0..LANES {
                sums[lane] += terms[lane];
                terms[lane] *= offsets[lane];
            }
        }
    });
    let mut factorial = 1.0;
    std::array::from_fn(|power| {
        factorial *= power.max(1) as f64;
        sums[power].iter().sum::<f64>() / factorial
    })
}

fn add_series<const N: usize>(out: &mut [f64], start: f64, step: f64, coefficients: [f64; N]) {
    vectorized!(for (out, at) in out.iter_mut().zip(0i32..) {
        let t = start + f64::from(at) * step;
        let series = coefficients.iter().rev().fold(0.0, |sum, term| sum * t + term);
        *out += series * exp_negative(-0.5 * t * t);
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_expansion_matches_a_plain_sum() {
        let values: Vec<f64> = (0..300).map(|i| 100.0 + f64::from(i).powi(3) / 4e4).collect();
        let counts: Vec<f64> = (0..300).map(|i| f64::from(1 + i % 3)).collect();
        let (sample, mut density) = (Sample { values, counts }, Density::default());
        for bandwidth in [90.0, 11.0, 0.5] {
            density.estimate(&sample, bandwidth, 1000);
            let at = |point: usize| -> f64 {
                let kernel = |x: &f64| (-0.5 * ((point as f64 - x) / bandwidth).powi(2)).exp();
                sample.values.iter().zip(&sample.counts).map(|(x, count)| kernel(x) * count).sum()
            };
            let total: f64 = (0..1000).map(at).sum();
            assert!(
                (0..1000).all(|point| (density.shares[point] - at(point) / total).abs() < 1e-13)
            );
        }
    }
}
