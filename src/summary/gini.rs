//! How much the best split of each column lowers the Gini impurity of the classes.

use crate::error::Result;
use crate::exec::Context;
use crate::matrix::{Entry, Grouping, Matrix, Sorter};

/// The weight of each class on one side of a split.
#[derive(Clone)]
struct Side {
    classes: Vec<f64>,
    weight: f64,
    squares: f64,
}

impl Side {
    fn new(classes: usize) -> Self {
        Self { classes: vec![0.0; classes], weight: 0.0, squares: 0.0 }
    }

    fn clear(&mut self) {
        self.classes.fill(0.0);
        (self.weight, self.squares) = (0.0, 0.0);
    }

    #[inline]
    fn add(&mut self, class: usize, weight: f64) {
        self.squares += weight * (2.0 * self.classes[class] + weight);
        self.classes[class] += weight;
        self.weight += weight;
    }

    /// The weight times one minus the impurity.
    #[inline]
    fn purity(&self) -> f64 {
        self.squares / self.weight
    }
}

/// One column's observed rows: the non-zeros in ascending order, and the zeros as a block.
struct Column<'a> {
    grouping: Grouping<'a>,
    negative: &'a [Entry],
    zeros: &'a [f64],
    positive: &'a [Entry],
}

/// Each column's gain, over its observed rows. `grouping` has one layer.
pub fn gini_gains(
    ctx: &Context,
    matrix: &Matrix,
    grouping: Grouping,
    nominal: &[bool],
) -> Result<Vec<f64>> {
    let totals = grouping.totals();
    let scratch = || (totals.clone(), Side::new(grouping.classes), Vec::new(), Sorter::default());
    ctx.begin("splitting", matrix.columns);
    let gains =
        matrix.map_columns(ctx, scratch, |scratch, gains: &mut Vec<f64>, column, entries| {
            let (zeros, side, purities, sorter) = scratch;
            zeros.copy_from_slice(&totals);
            let mut observed = 0;
            for at in 0..entries.len() {
                let (entry, row) = (entries[at], entries[at].index as usize);
                zeros[grouping.class_of[row] as usize] -= grouping.weights[row];
                entries[observed] = entry;
                observed += usize::from(!entry.value.is_nan() && grouping.weights[row] > 0.0);
            }
            for (zeros, total) in zeros.iter_mut().zip(&totals) {
                // Fractional weights leave rounding where a class has no zeros.
                *zeros = if *zeros > 1e-11 * total { *zeros } else { 0.0 };
            }
            let entries = &mut entries[..observed];
            sorter.sort(entries);
            let (negative, positive) =
                entries.split_at(entries.partition_point(|entry| entry.value < 0.0));
            let column_rows = Column { grouping, negative, zeros, positive };
            let gain = if nominal[column] {
                column_rows.gain_by_level(side)
            } else {
                column_rows.gain_at_best_cut(side, purities)
            };
            // Rounding must not tell apart columns that gain nothing.
            gains.push(if gain > 1e-14 { gain } else { 0.0 });
            Ok(())
        })?;
    Ok(gains.concat())
}

impl Column<'_> {
    /// Adds the rows to `side` value by value, and visits it after each distinct value.
    #[inline(always)]
    fn sweep(&self, descending: bool, side: &mut Side, mut visit: impl FnMut(&mut Side)) {
        side.clear();
        let halves = if descending {
            [self.positive, self.negative]
        } else {
            [self.negative, self.positive]
        };
        for (half, entries) in halves.into_iter().enumerate() {
            let entry = |i: usize| entries[if descending { entries.len() - 1 - i } else { i }];
            for i in 0..entries.len() {
                let row = entry(i).index as usize;
                side.add(self.grouping.class_of[row] as usize, self.grouping.weights[row]);
                if i + 1 == entries.len() || entry(i + 1).value != entry(i).value {
                    visit(side);
                }
            }
            if half == 0 && self.zeros.iter().any(|&weight| weight > 0.0) {
                self.zeros.iter().enumerate().for_each(|(class, &weight)| side.add(class, weight));
                visit(side);
            }
        }
    }

    /// Both sides are summed from their own end, so that neither is a difference of large sums.
    fn gain_at_best_cut(&self, side: &mut Side, above: &mut Vec<f64>) -> f64 {
        above.clear();
        self.sweep(true, side, |side| above.push(side.purity()));
        let Some(unsplit) = above.pop() else { return 0.0 };
        let mut best = unsplit;
        self.sweep(false, side, |below| {
            best = best.max(above.pop().map_or(0.0, |above| above + below.purity()));
        });
        (best - unsplit) / side.weight
    }

    /// One branch a level, less what the levels beyond two would gain by chance.
    fn gain_by_level(&self, side: &mut Side) -> f64 {
        let (mut purity, mut levels) = (0.0, 0.0);
        self.sweep(false, side, |level| {
            (purity, levels) = (purity + level.purity(), levels + 1.0);
            level.clear();
        });
        self.sweep(false, side, |_| ());
        // Weights count as repeats, unless they sum to less than the rows that carry them.
        let rows = side.weight.max((self.negative.len() + self.positive.len()) as f64);
        if levels < 2.0 || rows <= levels {
            return 0.0;
        }
        let chance = (levels - 2.0) * (side.weight - purity) / (rows - levels);
        (purity - side.purity() - chance) / side.weight
    }
}
