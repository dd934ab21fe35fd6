//! The best way to part one column's codes.
//!
//! A cell holds a weight, and then the weighted sum of each output. Gini impurity is the
//! variance of the classes' indicators, so one formula serves classes and numbers.

use super::columns::MISSING;
use crate::bits::set_bits;

#[derive(Clone, Copy)]
pub(super) struct Split {
    /// The fall in the sum of squares, times the node's weight.
    pub gain: f64,
    /// The set of codes that go left.
    pub left: u64,
}

pub(super) struct Histogram {
    /// Codes x `width`, all zero between uses.
    pub cells: Vec<f64>,
    /// The set of codes that have weight.
    pub occupied: u64,
    below: Vec<f64>,
}

impl Histogram {
    pub fn new(width: usize) -> Self {
        Self { cells: vec![0.0; 64 * width], occupied: 0, below: vec![0.0; width] }
    }

    /// Gives the code `background` whatever the other codes leave of `total`.
    #[inline(always)]
    pub fn fill_background(&mut self, background: u8, total: &[f64]) {
        let (width, at) = (total.len(), usize::from(background) * total.len());
        for (slot, total) in total.iter().enumerate() {
            let taken: f64 = set_bits(self.occupied).map(|c| self.cells[c * width + slot]).sum();
            self.cells[at + slot] = total - taken;
        }
        self.occupied |= u64::from(self.cells[at] > 0.0) << background;
    }

    /// The best split, if it gains more than `bar`. Leaves the histogram empty.
    #[inline(always)]
    pub fn take_best(&mut self, total: &[f64], nominal: bool, bar: f64) -> Option<Split> {
        let (width, occupied) = (total.len(), std::mem::take(&mut self.occupied));
        let best = if nominal {
            self.best_subset(total, occupied, bar)
        } else {
            let observed = occupied & !(1 << MISSING);
            let mut best = self.scan(total, set_bits(occupied), bar);
            if observed != occupied {
                let gaps_first = std::iter::once(MISSING.into()).chain(set_bits(observed));
                best = self.scan(total, gaps_first, best.map_or(bar, |best| best.gain)).or(best);
            }
            best.map(|Split { gain, left }| Split { gain, left: up_to_midpoint(left, observed) })
        };
        set_bits(occupied).for_each(|code| self.cells[code * width..][..width].fill(0.0));
        best
    }

    /// Orders the levels by the largest output, which is exact where there is only one.
    fn best_subset(&mut self, total: &[f64], occupied: u64, bar: f64) -> Option<Split> {
        let slot = (1..total.len()).max_by(|&a, &b| total[a].total_cmp(&total[b]))?;
        let mean = |code: usize| {
            let cell = &self.cells[code * total.len()..];
            cell[slot] / cell[0]
        };
        let mut order: Vec<usize> = set_bits(occupied).collect();
        order.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)));
        self.scan(total, order.into_iter(), bar)
    }

    /// Tries each start of `order` as the left side.
    #[inline(always)]
    fn scan(
        &mut self,
        total: &[f64],
        order: impl Iterator<Item = usize>,
        bar: f64,
    ) -> Option<Split> {
        let (width, mut pair) = (total.len(), [0.0; 2]);
        // The pair stays in registers.
        let below = if width == 2 { &mut pair } else { &mut self.below[..width] };
        below.fill(0.0);
        let (mut best, mut left) = (Split { gain: bar, left: 0 }, 0);
        for code in order {
            let cell = &self.cells[code * width..][..width];
            below.iter_mut().zip(cell).for_each(|(sum, part)| *sum += part);
            left |= 1 << code;
            let excess = |(sum, all): (&f64, &f64)| (sum * total[0] - all * below[0]).powi(2);
            let squares: f64 = below[1..].iter().zip(&total[1..]).map(excess).sum();
            let sizes = below[0] * (total[0] - below[0]);
            if squares > best.gain * sizes && sizes > 0.0 {
                best = Split { gain: squares / sizes, left };
            }
        }
        (best.left != 0).then_some(best)
    }
}

/// Adds the codes that the node has not seen, up to halfway to the first one on the right.
fn up_to_midpoint(left: u64, observed: u64) -> u64 {
    let Some(last) = (left & observed).checked_ilog2() else { return left };
    let next = (observed & !left).trailing_zeros();
    let end = if next == 64 { MISSING.into() } else { (last + next) / 2 + 1 };
    left | ((1 << end) - 1)
}
