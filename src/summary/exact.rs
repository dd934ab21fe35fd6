//! The exact permutation test of a two-by-two table.

use crate::error::Result;
use crate::exec::Context;

/// For each `[rows, marked, drawn, hits]`: the chance that `drawn` random rows hold a number
/// of marked ones as far from its mean as `hits` is.
pub fn exact_pvalues(ctx: &Context, tables: &[[f64; 4]]) -> Result<Vec<f64>> {
    let blocks = ctx.map(50 * tables.len(), tables.chunks(4096), |tables| {
        Ok(tables.iter().map(|&table| two_sided(table.map(f64::round))).collect::<Vec<_>>())
    })?;
    Ok(blocks.concat())
}

/// Walks the hypergeometric law outwards from its mode, so that no factorial is needed.
fn two_sided([rows, marked, drawn, hits]: [f64; 4]) -> f64 {
    let spare = rows - marked - drawn;
    let (least, most) = ((-spare).max(0.0), marked.min(drawn));
    let mode = ((marked + 1.0) * (drawn + 1.0) / (rows + 2.0)).floor().max(least).min(most);
    // Multiplied by `rows`, so that equal distances compare equal.
    let distance = |count: f64| (count * rows - marked * drawn).abs();
    let observed = distance(hits.max(least).min(most));
    let rise =
        |count: f64| (marked - count) * (drawn - count) / ((count + 1.0) * (spare + count + 1.0));
    let (mut total, mut tail) = (1.0, f64::from(distance(mode) >= observed));
    for (step, end) in [(1.0, most), (-1.0, least)] {
        let (mut count, mut chance) = (mode, 1.0);
        while count != end && chance > 1e-17 * tail + 1e-300 {
            chance = if step > 0.0 { chance * rise(count) } else { chance / rise(count - 1.0) };
            count += step;
            total += chance;
            tail += if distance(count) >= observed { chance } else { 0.0 };
        }
    }
    tail / total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_tables_match_a_count_of_all_subsets() {
        for (marked, drawn) in [(0, 3), (3, 4), (5, 5), (8, 7), (10, 2)] {
            let subsets = || (0u32..1 << 10).filter(|subset| subset.count_ones() == drawn);
            let hits_in = |subset: u32| (subset & ((1 << marked) - 1)).count_ones();
            let distance = |hits: u32| (10 * hits).abs_diff(marked * drawn);
            for hits in subsets().map(hits_in) {
                let as_far = subsets().filter(|&s| distance(hits_in(s)) >= distance(hits)).count();
                let found = two_sided([10, marked, drawn, hits].map(f64::from));
                assert!((found - as_far as f64 / subsets().count() as f64).abs() < 1e-14);
            }
        }
    }
}
