//! The driver of every forward search.

use crate::error::Result;
use crate::exec::Context;

/// A column, and what the search's criterion made of it when it was taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    pub column: usize,
    pub gain: f64,
}

pub trait Search {
    /// The best column that is left, if any.
    fn propose(&mut self, ctx: &Context) -> Result<Option<usize>>;
    /// Takes a column, proposed or not, and returns its gain.
    fn accept(&mut self, ctx: &Context, column: usize) -> Result<f64>;
}

/// Takes the columns of `keep`, and then the search's own until there are `size` or it ends.
pub fn drive(
    ctx: &Context,
    search: &mut impl Search,
    keep: &[usize],
    size: usize,
) -> Result<Vec<Pick>> {
    let (mut picks, size) = (Vec::new(), size.max(keep.len()));
    ctx.begin("selecting", if size == usize::MAX { 0 } else { size });
    while picks.len() < size {
        let next =
            keep.get(picks.len()).map_or_else(|| search.propose(ctx), |&kept| Ok(Some(kept)));
        let Some(column) = next? else { break };
        picks.push(Pick { column, gain: search.accept(ctx, column)? });
        ctx.advance(1)?;
    }
    Ok(picks)
}
