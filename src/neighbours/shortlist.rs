//! Choosing the `k` nearest rows when most distances are known only within bounds.

use bytemuck::Zeroable;

/// Distances within this factor of each other are ties, and ties go to the lower row.
const TIE: f64 = 1.0 + crate::ties::TIE;

#[derive(Clone, Copy, Zeroable)]
pub struct Candidate {
    pub low: f64,
    pub high: f64,
    pub row: u32,
}

/// Moves the `k` nearest to the front, and returns how many there are.
/// `distance` is asked only about those whose bounds leave the choice open.
pub fn settle(
    candidates: &mut [Candidate],
    k: usize,
    mut distance: impl FnMut(u32) -> f64,
) -> usize {
    if candidates.len() <= k {
        return candidates.len();
    }
    let by_high = |a: &Candidate, b: &Candidate| a.high.total_cmp(&b.high);
    let reach = candidates.select_nth_unstable_by(k - 1, by_high).1.high * TIE;
    let first_loser = candidates.select_nth_unstable_by(k, |a, b| a.low.total_cmp(&b.low)).1.low;
    if first_loser > reach {
        return k;
    }
    for candidate in candidates.iter_mut() {
        let open = candidate.low <= reach && candidate.high * TIE >= first_loser;
        if open && candidate.low < candidate.high {
            candidate.low = distance(candidate.row);
            candidate.high = candidate.low;
        }
    }
    let last = candidates.select_nth_unstable_by(k - 1, by_high).1.high;
    let key =
        |c: &Candidate| if c.high <= last * TIE && last <= c.high * TIE { last } else { c.high };
    candidates.sort_unstable_by(|a, b| key(a).total_cmp(&key(b)).then(a.row.cmp(&b.row)));
    k
}

/// In ascending order, so that sums do not depend on the order in which threads met them.
pub fn rows_of(candidates: &[Candidate]) -> Vec<u32> {
    let mut rows: Vec<u32> = candidates.iter().map(|candidate| candidate.row).collect();
    rows.sort_unstable();
    rows
}

/// The rows that may yet be among the `k` nearest, in ascending order of their upper bounds.
pub struct Shortlist<'a> {
    slots: &'a mut [Candidate],
    len: usize,
}

impl<'a> Shortlist<'a> {
    pub fn capacity(k: usize) -> usize {
        2 * k + 4
    }

    pub fn new(slots: &'a mut [Candidate]) -> Self {
        Self { slots, len: 0 }
    }

    pub fn candidates(&mut self) -> &mut [Candidate] {
        &mut self.slots[..self.len]
    }

    /// A row that is surely farther than this is of no interest.
    pub fn reach(&self, k: usize) -> f64 {
        if self.len < k { f64::INFINITY } else { self.slots[k - 1].high * TIE }
    }

    /// Where `k` rows are at distance zero, the last of them. No later row can displace one.
    pub fn last_duplicate(&self, k: usize) -> Option<u32> {
        let nearest = self.slots[..self.len].get(..k).filter(|nearest| nearest[k - 1].high == 0.0);
        nearest?.iter().map(|candidate| candidate.row).max()
    }

    pub fn offer(&mut self, candidate: Candidate, k: usize, distance: impl FnMut(u32) -> f64) {
        let mut at = self.len;
        while at > 0 && self.slots[at - 1].high > candidate.high {
            self.slots[at] = self.slots[at - 1];
            at -= 1;
        }
        self.slots[at] = candidate;
        self.len += 1;
        while self.slots[self.len - 1].low > self.reach(k) {
            self.len -= 1;
        }
        if self.len == self.slots.len() {
            self.len = settle(self.slots, k, distance);
            self.candidates().sort_unstable_by(|a, b| a.high.total_cmp(&b.high));
        }
    }
}
