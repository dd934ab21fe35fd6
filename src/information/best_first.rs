//! Forward best-first search over subsets (Kohavi & John, 1997), with Weka's rules.

use crate::error::Result;
use crate::exec::Context;
use crate::search::Pick;
use crate::ties::tie_floor;

/// The search ends after this many expansions without a gain. The queue is as long.
pub(super) const PATIENCE: usize = 5;
/// A subset must beat the incumbent by more than this.
const MARGIN: f64 = 1e-5;

pub(super) trait Merit {
    /// The merit of `subset` and the one column more.
    fn with(&mut self, ctx: &Context, subset: &[usize], column: usize) -> Result<f64>;

    /// The merits of the subsets with one column more, in ascending order of that column.
    /// Those that neither beat `incumbent` nor are among the best [`PATIENCE`] may be left out.
    fn extensions(
        &mut self,
        ctx: &Context,
        subset: &[usize],
        incumbent: f64,
    ) -> Result<Vec<(usize, f64)>>;
}

pub(super) fn columns_of(picks: &[Pick]) -> Vec<usize> {
    picks.iter().map(|pick| pick.column).collect()
}

/// A subset in the order of its growth, and its merit.
#[derive(Clone)]
struct Node(Vec<Pick>, f64);

impl Node {
    fn with(&self, column: usize, merit: f64) -> Self {
        Self([&self.0[..], &[Pick { column, gain: merit - self.1 }]].concat(), merit)
    }
}

/// Takes `columns` in turn.
fn grow(
    ctx: &Context,
    merit: &mut impl Merit,
    empty_merit: f64,
    columns: &[usize],
) -> Result<Node> {
    let mut node = Node(Vec::new(), empty_merit);
    for (at, &column) in columns.iter().enumerate() {
        node = node.with(column, merit.with(ctx, &columns[..at], column)?);
    }
    Ok(node)
}

/// Each of `columns` with the rise in merit from those before it.
pub(super) fn gains(
    ctx: &Context,
    mut merit: impl Merit,
    empty_merit: f64,
    columns: &[usize],
) -> Result<Vec<Pick>> {
    Ok(grow(ctx, &mut merit, empty_merit, columns)?.0)
}

/// The best subset that holds `keep`. Each gain is the rise in merit from the subset before.
pub(super) fn best_first(
    ctx: &Context,
    mut merit: impl Merit,
    empty_merit: f64,
    keep: &[usize],
) -> Result<Vec<Pick>> {
    let mut incumbent = grow(ctx, &mut merit, empty_merit, keep)?;
    let (mut queue, mut stale) = (vec![incumbent.clone()], 0);
    ctx.begin("searching", 0);
    while stale < PATIENCE && !queue.is_empty() {
        let parent = queue.remove(0);
        stale += 1;
        for (column, merit) in merit.extensions(ctx, &columns_of(&parent.0), incumbent.1)? {
            if merit > incumbent.1 + MARGIN {
                (incumbent, stale) = (parent.with(column, merit), 0);
            }
            let place = queue.partition_point(|node| node.1 >= tie_floor(merit));
            if place < PATIENCE {
                queue.insert(place, parent.with(column, merit));
                queue.truncate(PATIENCE);
            }
        }
        ctx.advance(1)?;
    }
    Ok(incumbent.0)
}
