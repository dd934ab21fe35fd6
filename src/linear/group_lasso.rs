//! Block coordinate descent on a quadratic with a penalty on the norm of each row of weights.

use crate::error::Result;
use crate::exec::Context;
use crate::matrix::simd::vectorized;

/// Minimises `tr(D' gram D) / 2 - <slopes, D> + penalty * sum of row norms of (weights + D)`
/// over the change D, and adds it to `weights`. Both are held as outputs x columns.
/// It stops when no step would have moved a slope by `tolerance`, or after `max_sweeps`.
pub fn group_lasso(
    ctx: &Context,
    gram: &[f64],
    (weights, slopes): (&mut [f64], &mut [f64]),
    penalty: f64,
    (tolerance, max_sweeps): (f64, usize),
) -> Result<()> {
    let n = gram.len().isqrt();
    let mut aim = vec![0.0; weights.len() / n];
    for _ in 0..max_sweeps {
        let mut largest = 0.0f64;
        vectorized!(for (column, products) in gram.chunks_exact(n).enumerate() {
            let curvature = products[column];
            for (output, aim) in aim.iter_mut().enumerate() {
                *aim = slopes[output * n + column] + curvature * weights[output * n + column];
            }
            let norm = aim.iter().map(|x| x * x).sum::<f64>().sqrt();
            // The margin keeps an exact copy of an active column out.
            let shrink = if norm > penalty * (1.0 + 1e-12) {
                (1.0 - penalty / norm) / curvature
            } else {
                0.0
            };
            for ((aim, weights), slopes) in
                aim.iter().zip(weights.chunks_mut(n)).zip(slopes.chunks_mut(n))
            {
                let step = shrink * aim - std::mem::replace(&mut weights[column], shrink * aim);
                if step != 0.0 {
                    largest = largest.max((step * curvature).abs());
                    slopes
                        .iter_mut()
                        .zip(products)
                        .for_each(|(slope, product)| *slope -= step * product);
                }
            }
        });
        if largest <= tolerance {
            break;
        }
        ctx.check()?;
    }
    Ok(())
}
