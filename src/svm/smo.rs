//! Maximises `y.a - a'(K + shrinkage I)a / 2` subject to `sum(a) = 0` and `y_i a_i >= 0`.
//!
//! Each round takes a working set of the worst violators, whose kernel rows are computed as
//! one batch, and improves it by pairwise steps with second-order selection (Fan et al., 2005).

use super::KernelCache;
use crate::error::Result;
use crate::exec::{Context, blocks};
use crate::matrix::simd::{argmax, dot, vectorized};

const WORKING_SET: usize = 512;
/// Violators that join in one round. More would compute rows that end up unused.
const NEWCOMERS: usize = 192;

#[derive(Clone, Copy)]
pub struct Stopping {
    /// The largest violation of the optimality conditions that may remain.
    pub tolerance: f64,
    pub max_steps: usize,
}

pub struct Solution {
    pub coefficients: Vec<f64>,
    pub intercept: f64,
    pub steps: usize,
    pub converged: bool,
}

/// The variables of the whole problem, or of a working set.
struct State {
    positive: Vec<bool>,
    coefficients: Vec<f64>,
    /// The gradient. At the optimum it equals the intercept on every support vector.
    residuals: Vec<f64>,
}

impl State {
    fn may_rise(&self, i: usize) -> bool {
        self.positive[i] || self.coefficients[i] < 0.0
    }

    fn may_fall(&self, i: usize) -> bool {
        !self.positive[i] || self.coefficients[i] > 0.0
    }

    /// The greatest residual that may rise and the least that may fall. Their gap is the violation.
    fn extremes(&self) -> (f64, f64) {
        let all = || self.residuals.iter().copied().enumerate();
        let top = all().filter(|&(i, _)| self.may_rise(i)).fold(f64::MIN, |top, (_, r)| top.max(r));
        let bottom =
            all().filter(|&(i, _)| self.may_fall(i)).fold(f64::MAX, |low, (_, r)| low.min(r));
        (top, bottom)
    }

    /// Up to `count` variables, the worst from each end in turn, while they violate as a pair.
    fn violators(&self, count: usize) -> Vec<u32> {
        let worst = |sign: f64, may_move: fn(&Self, usize) -> bool| {
            let movable = (0..self.residuals.len()).filter(|&i| may_move(self, i));
            let mut keys: Vec<_> = movable.map(|i| (sign * self.residuals[i], i as u32)).collect();
            let order = |a: &(f64, u32), b: &(f64, u32)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
            if keys.len() > count / 2 {
                keys.select_nth_unstable_by(count / 2, order);
                keys.truncate(count / 2);
            }
            keys.sort_unstable_by(order);
            keys
        };
        let pairs = worst(-1.0, Self::may_rise).into_iter().zip(worst(1.0, Self::may_fall));
        pairs
            .take_while(|(top, bottom)| -top.0 > bottom.0)
            .flat_map(|(top, bottom)| [top.1, bottom.1])
            .collect()
    }

    fn subset(&self, rows: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| values[row as usize]).collect()
        }
        Self {
            positive: pick(&self.positive, rows),
            coefficients: pick(&self.coefficients, rows),
            residuals: pick(&self.residuals, rows),
        }
    }

    /// Takes pairwise steps on the square `matrix`, and returns how many.
    fn improve(&mut self, matrix: &[f64], Stopping { tolerance, max_steps }: Stopping) -> usize {
        let n = self.residuals.len();
        let diagonal: Vec<f64> = (0..n).map(|i| matrix[i * n + i]).collect();
        let least_curvature = 1e-14 * diagonal.iter().fold(1e-100, |most, &value| value.max(most));
        // Adding these keeps a variable at its bound out of the searches without a branch.
        let barrier = |allowed: bool| if allowed { 0.0 } else { f64::NEG_INFINITY };
        let mut rise: Vec<f64> = (0..n).map(|i| barrier(self.may_rise(i))).collect();
        let mut fall: Vec<f64> = (0..n).map(|i| barrier(self.may_fall(i))).collect();
        let mut keys: Vec<f64> =
            self.residuals.iter().zip(&rise).map(|(r, rise)| r + rise).collect();
        for steps in 0..max_steps {
            let i = argmax(&keys);
            let (top, row_i) = (self.residuals[i], &matrix[i * n..][..n]);
            let curvature = |own: f64, cross: f64| {
                let curvature = row_i[i] + own - 2.0 * cross;
                if curvature > least_curvature { curvature } else { least_curvature }
            };
            let terms = self.residuals.iter().zip(&fall).zip(diagonal.iter().zip(row_i));
            vectorized!(
                for (key, ((residual, fall), (&own, &cross))) in keys.iter_mut().zip(terms) {
                    let gap = top - residual + fall;
                    let gain = gap * gap / curvature(own, cross);
                    *key = if gap > tolerance { gain } else { 0.0 };
                }
            );
            let j = argmax(&keys);
            if keys[j] == 0.0 {
                return steps;
            }
            let room_i = if self.positive[i] { f64::MAX } else { -self.coefficients[i] };
            let room_j = if self.positive[j] { self.coefficients[j] } else { f64::MAX };
            let step = ((top - self.residuals[j]) / curvature(diagonal[j], row_i[j]))
                .min(room_i)
                .min(room_j);
            self.coefficients[i] += step;
            self.coefficients[j] -= step;
            for moved in [i, j] {
                (rise[moved], fall[moved]) =
                    (barrier(self.may_rise(moved)), barrier(self.may_fall(moved)));
            }
            let terms =
                self.residuals.iter_mut().zip(&rise).zip(row_i.iter().zip(&matrix[j * n..][..n]));
            vectorized!(for (key, ((residual, rise), (a, b))) in keys.iter_mut().zip(terms) {
                *residual -= step * (a - b);
                *key = *residual + rise;
            });
        }
        max_steps
    }
}

pub fn solve(
    ctx: &Context,
    cache: &mut KernelCache,
    positive: Vec<bool>,
    shrinkage: f64,
    stopping: Stopping,
) -> Result<Solution> {
    let n = positive.len();
    let residuals = positive.iter().map(|&positive| if positive { 1.0 } else { -1.0 }).collect();
    let mut state = State { positive, coefficients: vec![0.0; n], residuals };
    let size = WORKING_SET.min(cache.capacity());
    let (mut working, mut matrix, mut steps) = (Vec::new(), Vec::new(), 0);
    ctx.begin("training", 0);
    loop {
        let (top, bottom) = state.extremes();
        let converged = top - bottom <= stopping.tolerance;
        if converged || steps >= stopping.max_steps {
            let intercept = (top + bottom) / 2.0;
            return Ok(Solution { coefficients: state.coefficients, intercept, steps, converged });
        }
        working = if n <= size { (0..n as u32).collect() } else { renewed(&state, working, size) };
        cache.load(ctx, &working)?;
        working_matrix(ctx, cache, &working, shrinkage, &mut matrix)?;

        // A part of the problem is worth solving only roughly, as the rest will shift it.
        let slack = if n <= size { 0.0 } else { 0.1 * (top - bottom) };
        let round = Stopping {
            tolerance: slack.max(0.9 * stopping.tolerance),
            max_steps: (stopping.max_steps - steps).min(20 * size),
        };
        let mut part = state.subset(&working);
        let taken = part.improve(&matrix, round).max(1);
        absorb(ctx, cache, &mut state, &working, &part.coefficients, shrinkage)?;
        steps += taken;
        ctx.advance(taken)?;
    }
}

/// Maximises `linear.a - a'(matrix)a / 2` from the given `coefficients`, whose sum stays.
/// Returns whether it converged.
pub fn solve_given(
    ctx: &Context,
    matrix: &[f64],
    linear: &[f64],
    positive: Vec<bool>,
    coefficients: &mut [f64],
    stopping: Stopping,
) -> Result<bool> {
    let rows = matrix.chunks(linear.len()).zip(linear);
    let residuals = rows.map(|(row, linear)| linear - dot(row, coefficients)).collect();
    let mut state = State { positive, coefficients: coefficients.to_vec(), residuals };
    let round = Stopping { max_steps: 1 + (1 << 24) / linear.len(), ..stopping };
    let (mut steps, mut converged) = (0, false);
    while !converged && steps < stopping.max_steps {
        converged = state.improve(matrix, round) < round.max_steps;
        steps += round.max_steps;
        ctx.check()?;
    }
    coefficients.copy_from_slice(&state.coefficients);
    Ok(converged)
}

/// The worst violators, then the most recent support vectors of the last working set.
fn renewed(state: &State, last: Vec<u32>, size: usize) -> Vec<u32> {
    let mut working = state.violators(NEWCOMERS.min(size / 2));
    working.extend(last.into_iter().filter(|&row| state.coefficients[row as usize] != 0.0));
    let mut seen = vec![false; state.positive.len()];
    working.retain(|&row| !std::mem::replace(&mut seen[row as usize], true));
    working.truncate(size);
    working
}

fn working_matrix(
    ctx: &Context,
    cache: &KernelCache,
    working: &[u32],
    shrinkage: f64,
    matrix: &mut Vec<f64>,
) -> Result<()> {
    let n = working.len();
    matrix.resize(n * n, 0.0);
    ctx.map(2 * n * n, blocks(0..n, 32).zip(matrix.chunks_mut(32 * n)), |(block, out)| {
        for (i, out) in block.zip(out.chunks_mut(n)) {
            let row = cache.row(working[i]);
            out.iter_mut().zip(working).for_each(|(out, &other)| *out = row[other as usize]);
            out[i] += shrinkage;
        }
        Ok(())
    })?;
    Ok(())
}

/// Moves the working set to its new `coefficients`, and every residual with it.
fn absorb(
    ctx: &Context,
    cache: &KernelCache,
    state: &mut State,
    working: &[u32],
    coefficients: &[f64],
    shrinkage: f64,
) -> Result<()> {
    let mut changes = Vec::new();
    for (&row, &new) in working.iter().zip(coefficients) {
        let change = new - std::mem::replace(&mut state.coefficients[row as usize], new);
        if change != 0.0 {
            state.residuals[row as usize] -= shrinkage * change;
            changes.push((cache.row(row), change));
        }
    }
    let n = state.residuals.len();
    let cost = n * changes.len() / 4;
    let width = n.div_ceil(ctx.threads_for(cost)).min(4096);
    ctx.map(
        cost,
        blocks(0..n, width).zip(state.residuals.chunks_mut(width)),
        |(block, residuals)| {
            vectorized!(for &(row, change) in &changes {
                for (residual, value) in residuals.iter_mut().zip(&row[block.clone()]) {
                    *residual -= change * value;
                }
            });
            Ok(())
        },
    )?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Space;
    use crate::svm::{Kernel, KernelMatrix};
    use crate::testing::Sample;

    #[test]
    fn the_solution_is_optimal_whatever_the_cache_holds() {
        let (sample, ctx) = (Sample::new(600, 12, 2), Context::new(2));
        let space = Space { shift: &[0.0; 12], scale: &[1.0; 12] };
        let kernel = Kernel { coef0: 1.0, degree: 1, gamma: 0.3 };
        let slow_kernel = |a, b| {
            let product: f64 =
                (0..12).map(|column| sample.at(a, column) * sample.at(b, column)).sum();
            (1.0 + product)
                * (-0.3 * sample.distance(crate::matrix::Norm::Euclidean, a, b).powi(2)).exp()
        };
        for (matrix, bytes) in sample.with_rows().into_iter().zip([0, 1 << 30, 1 << 20]) {
            let kernel = KernelMatrix::new(&ctx, matrix, kernel, space).unwrap();
            let positive: Vec<bool> = sample.class_of.iter().map(|&class| class == 1).collect();
            let stopping = Stopping { tolerance: 1e-8, max_steps: 1 << 22 };
            let mut cache = KernelCache::new(&kernel, bytes).unwrap();
            let Solution { coefficients, intercept, converged, .. } =
                solve(&ctx, &mut cache, positive.clone(), 0.5, stopping).unwrap();
            assert!(converged && coefficients.iter().sum::<f64>().abs() < 1e-9);
            let outputs = kernel.expand(&ctx, &matrix, &coefficients).unwrap();
            for (row, output) in outputs.iter().enumerate() {
                let slow: f64 =
                    (0..600).map(|other| coefficients[other] * slow_kernel(row, other)).sum();
                let sign = if positive[row] { 1.0 } else { -1.0 };
                let slack = (1.0 - sign * (slow + intercept)).max(0.0);
                assert!(
                    (output - slow).abs() < 1e-9
                        && (0.5 * sign * coefficients[row] - slack).abs() < 1e-7
                );
            }
        }
    }
}
