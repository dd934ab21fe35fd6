//! Subsets by consistency: how far the rows that are equal on them have equal classes.
//! Consistency (Liu & Setiono, 1996) searches forwards, and INTERACT (Zhao & Liu, 2007) backwards.

use std::collections::HashMap;

use super::Table;
use super::best_first::{Merit, best_first, columns_of, gains};
use super::chance::Grade;
use super::support::supported;
use crate::codes::{Codes, Partner};
use crate::error::Result;
use crate::exec::Context;
use crate::search::Pick;
use crate::ties::tie_floor;

/// Visits each row outside a column's background with a random tag for its level.
///
/// A row's signature is the XOR of its tags over a subset, so rows that agree there share one.
/// Adding or removing a column thus touches only its stored rows. Two different rows get the
/// same 128 bits too rarely to matter.
pub(super) fn for_each_tag(codes: &Codes, column: usize, mut visit: impl FnMut(usize, u128)) {
    // The finaliser of SplitMix64 (Steele et al., 2014).
    let mix = |seed: u64| {
        let x = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        u128::from(x ^ x >> 31)
    };
    for ((_, level), code) in codes.levels(column).zip(1..) {
        let seed = (column as u64) << 16 | code << 1;
        let tag = mix(seed) << 64 | mix(seed + 1);
        level.for_each(|row| visit(row, tag));
    }
}

pub(super) fn signatures(codes: &Codes, subset: &[usize]) -> Vec<u128> {
    let mut signatures = vec![0; codes.rows.count()];
    for &column in subset {
        for_each_tag(codes, column, |row, tag| signatures[row] ^= tag);
    }
    signatures
}

/// A class of fewer observations counts for less in proportion, as chance decides where they fall.
const FULL_CLASS: f64 = 10.0;

/// Counts the consistent part of a block of equal rows, in whole votes, so that sums are exact.
///
/// The published count is the block's majority. A rare class is the majority nowhere, and a column
/// that turns no majority seems useless. So by default all classes have equal votes, and each row
/// counts by its class's share of its block, as in Goodman and Kruskal's (1954) tau.
struct Votes {
    /// The votes for a unit of each class's mass. Absent for the published count.
    per_mass: Option<Vec<f64>>,
    total: f64,
}

impl Votes {
    fn new(table: &Table) -> Self {
        const TOTAL: f64 = (1u64 << 60) as f64;
        let rows = &table.codes.rows;
        if table.chance.is_none() {
            return Self { per_mass: None, total: rows.total as f64 };
        }
        let size = |mass: u64| rows.observations(mass).max(FULL_CLASS);
        let sum: f64 = rows.classes.iter().map(|&mass| mass as f64 / size(mass)).sum();
        let per_mass = rows.classes.iter().map(|&mass| TOTAL / sum / size(mass));
        Self { per_mass: Some(per_mass.collect()), total: TOTAL }
    }

    /// Of a block with this mass in each of these classes.
    #[inline]
    fn consistent(&self, block: impl Iterator<Item = (u32, u64)>) -> u64 {
        let Some(per_mass) = &self.per_mass else {
            return block.map(|(_, mass)| mass).max().unwrap_or(0);
        };
        let votes = block.map(|(class, mass)| per_mass[class as usize] * mass as f64);
        let (sum, squares) = votes.fold((0.0, 0.0), |(sum, squares), v| (sum + v, squares + v * v));
        if sum > 0.0 { (squares / sum) as u64 } else { 0 }
    }

    fn share(&self, votes: u64) -> f64 {
        votes as f64 / self.total
    }
}

/// Searches the columns that are beyond chance, and goes on from there with the others, which
/// may matter together.
pub fn consistency(ctx: &Context, table: &Table, keep: &[usize]) -> Result<Vec<Pick>> {
    let votes = &Votes::new(table);
    let empty = votes.share(votes.consistent((0..).zip(table.codes.rows.classes.iter().copied())));
    let up_to = |last_grade| Consistency { table, votes, last_grade };
    if table.chance.is_none() {
        return best_first(ctx, up_to(Grade::MAX), empty, keep);
    }
    let sure = best_first(ctx, up_to(0), empty, keep)?;
    let all = best_first(ctx, up_to(Grade::MAX), empty, &columns_of(&sure))?;
    let picks = supported(ctx, table, all, keep.len())?;
    gains(ctx, up_to(Grade::MAX), empty, &columns_of(&picks))
}

struct Consistency<'a> {
    table: &'a Table,
    votes: &'a Votes,
    /// Columns of later grades are not tried.
    last_grade: Grade,
}

impl Consistency<'_> {
    fn merits(&self, ctx: &Context, subset: &[usize], columns: &[usize]) -> Result<Vec<f64>> {
        let (codes, rows) = (&self.table.codes, &self.table.codes.rows);
        let signatures = signatures(codes, subset);
        let mut order: Vec<_> =
            (0..rows.count()).map(|r| (signatures[r], rows.class_of[r], r)).collect();
        order.sort_unstable();

        // A group is one class of one mixed block of equal rows. Group 0 holds the pure blocks,
        // which no column can improve.
        let (mut group_of, mut consistent) = (vec![0; rows.count()], 0);
        // Each group's block and class, and each mixed block's groups and consistent votes.
        let (mut groups, mut blocks) = (vec![(0, 0)], Vec::new());
        for block in order.chunk_by(|a, b| a.0 == b.0) {
            let classes = block.chunk_by(|a, b| a.1 == b.1);
            let masses = classes.clone().map(|c| (c[0].1, rows.mass_of(c.iter().map(|m| m.2))));
            let (own, first) = (self.votes.consistent(masses), groups.len());
            consistent += own;
            if block[0].1 != block[block.len() - 1].1 {
                for class in classes {
                    class.iter().for_each(|member| group_of[member.2] = groups.len() as u32);
                    groups.push((blocks.len(), class[0].1));
                }
                blocks.push((first..groups.len(), own));
            }
        }
        let partner = Partner::new(rows, group_of, groups.len())?;
        self.table.map(ctx, columns, |column, tally| {
            let mut cells = Vec::new();
            codes.count(column, &partner, tally, |level, group, mass| {
                if group > 0 && (level == 0 || mass > 0) {
                    cells.push((groups[group].0, level, group, mass));
                }
            });
            cells.sort_unstable();
            let mut consistent = consistent;
            for parts in cells.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                let (block, level, ..) = parts[0];
                if level > 0 {
                    consistent += self.votes.consistent(parts.iter().map(|c| (groups[c.2].1, c.3)));
                    continue;
                }
                // The groups that the count did not visit lie wholly in level 0.
                let (mut visited, (members, before)) = (parts.iter().peekable(), &blocks[block]);
                consistent += self.votes.consistent(members.clone().map(|group| {
                    let cell = visited.next_if(|cell| cell.2 == group);
                    (groups[group].1, cell.map_or(partner.masses[group], |cell| cell.3))
                }));
                consistent -= before;
            }
            self.votes.share(consistent)
        })
    }
}

impl Merit for Consistency<'_> {
    fn with(&mut self, ctx: &Context, subset: &[usize], column: usize) -> Result<f64> {
        Ok(self.merits(ctx, subset, &[column])?[0])
    }

    fn extensions(
        &mut self,
        ctx: &Context,
        subset: &[usize],
        incumbent: f64,
    ) -> Result<Vec<(usize, f64)>> {
        let is_tried =
            |column| incumbent < tie_floor(1.0) && self.table.grade(column) <= self.last_grade;
        let mut others = Vec::from_iter((0..self.table.codes.columns()).map(is_tried));
        subset.iter().for_each(|&member| others[member] = false);
        let columns: Vec<usize> = (0..others.len()).filter(|&column| others[column]).collect();
        Ok(columns.iter().copied().zip(self.merits(ctx, subset, &columns)?).collect())
    }
}

/// The class masses of each block of equal rows, and their consistent votes.
struct Blocks<'a> {
    votes: &'a Votes,
    classes: HashMap<u128, Vec<(u32, u64)>>,
    consistent: u64,
}

impl Blocks<'_> {
    fn change(&mut self, signature: u128, class: u32, change: impl Fn(u64) -> u64) {
        let block = self.classes.entry(signature).or_default();
        self.consistent -= self.votes.consistent(block.iter().copied());
        match block.iter_mut().find(|cell| cell.0 == class) {
            Some(cell) => cell.1 = change(cell.1),
            None => block.push((class, change(0))),
        }
        self.consistent += self.votes.consistent(block.iter().copied());
        if block.iter().all(|&(_, mass)| mass == 0) {
            self.classes.remove(&signature);
        }
    }
}

/// From the least relevant up, drops each column whose removal costs at most `delta`.
/// The rest come most relevant first, after `keep`, with those costs as their gains.
pub fn interact(ctx: &Context, table: &Table, keep: &[usize], delta: f64) -> Result<Vec<Pick>> {
    let (codes, rows) = (&table.codes, &table.codes.rows);
    let mut columns = table.ranked(Table::correlation);
    columns.retain(|column| keep.binary_search(column).is_err());
    columns.splice(..0, keep.iter().copied());
    let (mut signatures, votes) = (signatures(codes, &columns), &Votes::new(table));
    let mut blocks = Blocks { votes, classes: HashMap::new(), consistent: 0 };
    for (row, &signature) in signatures.iter().enumerate() {
        blocks.change(signature, rows.class_of[row], |mass| mass + rows.mass(row));
    }
    let mut toggle = |column| {
        let before = blocks.consistent;
        for_each_tag(codes, column, |row, tag| {
            blocks.change(signatures[row], rows.class_of[row], |mass| mass - rows.mass(row));
            signatures[row] ^= tag;
            blocks.change(signatures[row], rows.class_of[row], |mass| mass + rows.mass(row));
        });
        votes.share(before.abs_diff(blocks.consistent))
    };
    let mut picks = Vec::new();
    ctx.begin("eliminating", columns.len());
    for (at, &column) in columns.iter().enumerate().rev() {
        let gain = toggle(column);
        if tie_floor(gain) > delta || at < keep.len() {
            toggle(column);
            picks.push(Pick { column, gain });
        }
        ctx.advance(1)?;
    }
    picks.reverse();
    supported(ctx, table, picks, keep.len())
}
