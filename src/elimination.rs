//! The driver of every backward elimination.

use crate::error::Result;
use crate::exec::Context;
use crate::search::Pick;
use crate::ties::sort_key;

pub trait Learner {
    /// Trains on `columns`, which ascend, and says how much each matters. `dropped` holds those
    /// that have gone since the last call.
    fn weigh(&mut self, ctx: &Context, columns: &[usize], dropped: &[usize]) -> Result<Vec<f64>>;
}

pub struct Elimination {
    /// The last survivor first, each with its weight in the round that dropped it.
    pub ranking: Vec<Pick>,
    /// The weights of the first round.
    pub first: Vec<f64>,
}

/// Shrinks `columns` through the falling `sizes`. Those in `keep`, which ascend, stay.
pub fn eliminate(
    ctx: &Context,
    learner: &mut impl Learner,
    mut columns: Vec<usize>,
    keep: &[usize],
    sizes: &[usize],
) -> Result<Elimination> {
    let (mut ranking, mut dropped, mut first) = (Vec::new(), Vec::new(), None);
    let mut keys = Vec::new();
    ctx.begin("eliminating", sizes.len());
    for &size in sizes.iter().skip(1).chain(&[0]) {
        let weights = learner.weigh(ctx, &columns, &dropped)?;
        keys.clear();
        // The weakest first. Of equals, the later column goes.
        keys.extend(weights.iter().enumerate().map(|(at, &weight)| (sort_key(weight), !at)));
        for at in keep.iter().filter_map(|column| columns.binary_search(column).ok()) {
            keys[at].0 = i64::MAX;
        }
        let count = columns.len() - size;
        keys.select_nth_unstable(count - 1);
        keys[..count].sort_unstable();
        let pick = |&(_, at): &(i64, usize)| Pick { column: columns[!at], gain: weights[!at] };
        ranking.extend(keys[..count].iter().map(pick));
        dropped.clear();
        dropped.extend(
            keys[..count].iter().map(|&(_, at)| std::mem::replace(&mut columns[!at], usize::MAX)),
        );
        dropped.sort_unstable();
        columns.retain(|&column| column != usize::MAX);
        first.get_or_insert(weights);
        ctx.advance(1)?;
    }
    ranking.reverse();
    Ok(Elimination { ranking, first: first.unwrap_or_default() })
}
