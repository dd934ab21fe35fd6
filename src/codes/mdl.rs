//! Cuts that pay for their own description (Fayyad & Irani, 1993).

use std::collections::VecDeque;
use std::ops::Range;

use super::binning::{Binner, MOST_BINS, Run, check_if_long, cut_before};
use super::{Entropy, Rows, bits};
use crate::error::Result;
use crate::matrix::Entry;

/// A column's rows by run, with their classes.
struct Members<'a> {
    rows: &'a Rows,
    entries: &'a [Entry],
    /// The mass of each class among the zeros.
    zeros: &'a [u64],
}

impl<'a> Members<'a> {
    fn new(
        rows: &'a Rows,
        entries: &'a [Entry],
        missing: &[Entry],
        zeros: &'a mut Vec<u64>,
    ) -> Self {
        zeros.clone_from(&rows.classes);
        for entry in entries.iter().chain(missing) {
            zeros[rows.class_of[entry.index as usize] as usize] -= rows.mass(entry.index as usize);
        }
        Self { rows, entries, zeros }
    }

    #[inline(always)]
    fn for_each(&self, run: &Run, mut visit: impl FnMut(usize, u64)) {
        if run.entries.is_empty() {
            self.zeros.iter().enumerate().for_each(|(class, &mass)| visit(class, mass));
        }
        for row in self.entries[run.entries.clone()].iter().map(|entry| entry.index as usize) {
            visit(self.rows.class_of[row] as usize, self.rows.mass(row));
        }
    }

    fn count(&self, runs: &[Run], masses: &mut Vec<u64>) {
        masses.clear();
        masses.resize(self.zeros.len(), 0);
        runs.iter().for_each(|run| self.for_each(run, |class, mass| masses[class] += mass));
    }

    /// The best place to split `runs`, if it is worth its cost.
    fn split(
        &self,
        runs: &[Run],
        [whole, left]: [&mut Vec<u64>; 2],
        choice_bits: fn(&[Run]) -> f64,
    ) -> Option<usize> {
        let rows = self.rows;
        self.count(runs, whole);
        self.count(&[], left);
        let total: u64 = whole.iter().sum();
        let (mut cells, mut below) = (rows.entropy(whole), 0);
        let unsplit = cells - rows.term(total);
        let (mut least, mut best) = (unsplit, None);
        for at in 1..runs.len() {
            self.for_each(&runs[at - 1], |class, mass| {
                let both_sides = |left: u64| rows.term(left) + rows.term(whole[class] - left);
                cells += both_sides(left[class] + mass) - both_sides(left[class]);
                left[class] += mass;
            });
            below += runs[at - 1].mass;
            let entropy = cells - rows.term(below) - rows.term(total - below);
            // The margin lets the leftmost of equal cuts win, whatever their rounding.
            if entropy < least - 256 && runs[at - 1].value < runs[at].value {
                (least, best) = (entropy, Some(at));
            }
        }
        let best = best?;

        // The number of classes present, and that times their entropy.
        let describe = |masses: &[u64]| {
            let (mass, present) = (masses.iter().sum(), masses.iter().filter(|&&m| m > 0).count());
            let entropy: Entropy = rows.entropy(masses) - rows.term(mass);
            (present as f64, present as f64 * bits(entropy) * rows.total as f64 / mass as f64)
        };
        let (classes, before) = describe(whole);
        self.count(&runs[..best], left);
        whole.iter_mut().zip(&*left).for_each(|(right, left)| *right -= left);
        let subsets = classes * 3f64.log2() + (1.0 - 2.0 * 3f64.powf(-classes)).log2();
        let cost = choice_bits(runs) + subsets - before + (describe(left).1 + describe(whole).1);
        (bits(unsplit - least) * rows.observations(rows.total) > cost).then_some(best)
    }
}

impl Binner<'_> {
    /// `choice_bits` is the cost of naming the chosen split of some runs.
    pub(super) fn cut_by_mdl(&mut self, choice_bits: fn(&[Run]) -> f64) -> Result<()> {
        let [zeros, whole, left] = &mut self.class_masses;
        let members = Members::new(self.rows, &self.entries, &self.missing, zeros);
        // Breadth first, so that the limit on bins drops the finest cuts.
        let (mut next, mut waiting) = (Some(0..self.runs.len()), VecDeque::new());
        while let Some(Range { start, end }) = next.filter(|_| self.cuts.len() + 1 < MOST_BINS) {
            if let Some(at) = members.split(&self.runs[start..end], [whole, left], choice_bits) {
                self.cuts.push(cut_before(&self.runs, start + at));
                waiting.extend([start..start + at, start + at..end]);
            }
            check_if_long(self.ctx, end - start)?;
            next = waiting.pop_front();
        }
        self.cuts.sort_unstable_by(f64::total_cmp);
        Ok(())
    }

    /// Merges the many levels of a nominal column into groups that differ in their classes.
    ///
    /// Levels are lined up by their classes and then cut. As the classes chose that order, a
    /// split costs a bit for each level, which is more than chance can gain from it. Rare levels
    /// stay together, as a few copies of one row would look like a pure level.
    pub(super) fn group_levels(&mut self) -> Result<()> {
        let (rows, [zeros, masses, _]) = (self.rows, &mut self.class_masses);
        let members = Members::new(rows, &self.entries, &self.missing, zeros);
        const LEAST_ROWS: usize = 5;
        const RARE: f64 = -1.0;
        let zero_rows = rows.carriers - self.entries.len() - self.missing.len();
        self.runs.iter_mut().for_each(|run| {
            if (if run.entries.is_empty() { zero_rows } else { run.entries.len() }) < LEAST_ROWS {
                run.value = RARE;
                return;
            }
            members.count(std::slice::from_ref(run), masses);
            let share = |class: usize| masses[class] as f64 / run.mass as f64;
            run.value = if rows.ordered || masses.len() == 2 {
                (0..masses.len()).map(|class| class as f64 * share(class)).sum()
            } else {
                let lift = |&class: &usize| share(class) / rows.classes[class] as f64;
                let likeliest = (0..masses.len()).max_by(|a, b| lift(a).total_cmp(&lift(b)));
                likeliest.map_or(0.0, |class| 2.0 * class as f64 + share(class))
            };
        });
        self.runs.sort_by(|a, b| a.value.total_cmp(&b.value));
        self.cut_by_mdl(|runs| 1.0 + runs.iter().filter(|run| run.value != RARE).count() as f64)
    }
}
