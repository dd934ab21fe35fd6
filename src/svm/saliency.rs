//! How much a kernel machine's cost `a'Ka / 2` falls without each column (Guyon et al., 2002).

use super::Kernel;
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::Matrix;
use crate::matrix::simd::{dot, vectorized};

/// `products` is rows x rows, of the columns less their `means`. `weights` is rows x rows too:
/// the sum of `a a'` over the machines.
pub fn saliency(
    ctx: &Context,
    matrix: &Matrix,
    means: &[f64],
    kernel: Kernel,
    (products, weights): (&[f64], &[f64]),
) -> Result<Vec<f64>> {
    let n = matrix.rows;
    let norms: Vec<f64> = (0..n).map(|row| products[row * n + row]).collect();
    let mut whole = products.to_vec();
    whole.chunks_mut(n).zip(&norms).for_each(|(row, &norm)| kernel.apply(row, norm, &norms));
    let scratch = || [(); 3].map(|()| vec![0.0; n]);
    let stripes = matrix.map_columns_costing(
        ctx,
        n * n,
        scratch,
        |[values, less, row], out: &mut Vec<f64>, column, entries| {
            // A Gaussian kernel does not see the means, so pairs of zeros can be left out.
            let skips_zeros = (kernel.degree == 0 || means[column] == 0.0) && 2 * entries.len() < n;
            values.fill(-means[column]);
            entries.iter().for_each(|entry| values[entry.index as usize] += entry.value);
            less.iter_mut()
                .zip(&norms)
                .zip(&*values)
                .for_each(|((less, norm), x)| *less = norm - x * x);
            let mut fall = 0.0;
            for at in 0..if skips_zeros { entries.len() } else { n } {
                let own = if skips_zeros { entries[at].index as usize } else { at };
                let (span, x) =
                    (own * n..own * n + if skips_zeros { n } else { own + 1 }, values[own]);
                let row = &mut row[..span.len()];
                vectorized!(for ((out, product), other) in
                    row.iter_mut().zip(&products[span.clone()]).zip(&*values)
                {
                    *out = product - x * other;
                });
                kernel.apply(row, less[own], less);
                vectorized!(
                    row.iter_mut().zip(&whole[span.clone()]).for_each(|(out, k)| *out = k - *out)
                );
                // Each pair counts once. Those met from both ends, and the diagonal, count half.
                if skips_zeros {
                    entries.iter().for_each(|entry| row[entry.index as usize] *= 0.5);
                } else {
                    row[own] *= 0.5;
                }
                fall += dot(row, &weights[span]);
            }
            out.push(fall);
            if n > 64 { ctx.check() } else { Ok(()) }
        },
    )?;
    Ok(stripes.concat())
}
