//! Subsets by consistency: the share of rows in the majority class of the rows that they equal.
//! Consistency (Liu & Setiono, 1996) searches forwards, and INTERACT (Zhao & Liu, 2007) backwards.

use std::collections::HashMap;

use super::Table;
use super::best_first::{Merit, best_first};
use crate::codes::{Codes, Partner};
use crate::error::Result;
use crate::exec::Context;
use crate::search::Pick;

/// Visits each row outside a column's background with a random tag for its level.
///
/// A row's signature is the XOR of its tags over a subset, so rows that agree there share one.
/// Adding or removing a column thus touches only its stored rows. Two different rows get the
/// same 128 bits too rarely to matter.
fn for_each_tag(codes: &Codes, column: usize, mut visit: impl FnMut(usize, u128)) {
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

fn signatures(codes: &Codes, subset: &[usize]) -> Vec<u128> {
    let mut signatures = vec![0; codes.rows.count()];
    for &column in subset {
        for_each_tag(codes, column, |row, tag| signatures[row] ^= tag);
    }
    signatures
}

pub fn consistency(ctx: &Context, table: &Table, keep: &[usize]) -> Result<Vec<Pick>> {
    let rows = &table.codes.rows;
    let majority = rows.classes.iter().max().map_or(0.0, |&mass| mass as f64 / rows.total as f64);
    best_first(ctx, Consistency(table), majority, keep)
}

struct Consistency<'a>(&'a Table);

impl Consistency<'_> {
    fn merits(&self, ctx: &Context, subset: &[usize], columns: &[usize]) -> Result<Vec<f64>> {
        let (codes, rows) = (&self.0.codes, &self.0.codes.rows);
        let signatures = signatures(codes, subset);
        let mut order: Vec<_> =
            (0..rows.count()).map(|r| (signatures[r], rows.class_of[r], r)).collect();
        order.sort_unstable();

        // A group is one class of one mixed block of equal rows. Group 0 holds the pure blocks,
        // which no column can improve. A block's groups are adjacent, and the largest is first.
        let (mut group_of, mut block_of, mut consistent) = (vec![0; rows.count()], vec![0], 0);
        for block in order.chunk_by(|a, b| a.0 == b.0) {
            let mass =
                |class: &[(u128, u32, usize)]| class.iter().map(|m| rows.mass(m.2)).sum::<u64>();
            let mut classes: Vec<_> =
                block.chunk_by(|a, b| a.1 == b.1).map(|c| (mass(c), c)).collect();
            classes.sort_by_key(|&(mass, _)| u64::MAX - mass);
            consistent += classes[0].0;
            let first = block_of.len();
            for (_, class) in classes.iter().filter(|_| classes.len() > 1) {
                class.iter().for_each(|member| group_of[member.2] = block_of.len() as u32);
                block_of.push(first);
            }
        }
        let partner = Partner::new(rows, group_of, block_of.len())?;
        self.0.map(ctx, columns, |column, tally| {
            let mut cells = Vec::new();
            codes.count(column, &partner, tally, |level, group, mass| {
                if group > 0 && (level == 0 || mass > 0) {
                    cells.push((block_of[group], level, group, mass));
                }
            });
            cells.sort_unstable();
            let mut consistent = consistent;
            for parts in cells.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                let (block, level, ..) = parts[0];
                consistent += parts.iter().map(|cell| cell.3).max().unwrap_or(0);
                if level == 0 {
                    // The largest class that the column leaves whole may hold the majority now.
                    let whole =
                        block + parts.iter().zip(block..).take_while(|(c, g)| c.2 == *g).count();
                    let rival =
                        if block_of.get(whole) == Some(&block) { partner.masses[whole] } else { 0 };
                    consistent +=
                        rival.saturating_sub(parts.iter().map(|c| c.3).max().unwrap_or(0));
                    consistent -= partner.masses[block];
                }
            }
            consistent as f64 / rows.total as f64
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
        let mut others = vec![incumbent < 1.0; self.0.codes.columns()];
        subset.iter().for_each(|&member| others[member] = false);
        let columns: Vec<usize> = (0..others.len()).filter(|&column| others[column]).collect();
        Ok(columns.iter().copied().zip(self.merits(ctx, subset, &columns)?).collect())
    }
}

/// The class masses of each block of equal rows, and the mass of their majorities.
#[derive(Default)]
struct Blocks {
    classes: HashMap<u128, Vec<(u32, u64)>>,
    consistent: u64,
}

impl Blocks {
    fn change(&mut self, signature: u128, class: u32, change: impl Fn(u64) -> u64) {
        let block = self.classes.entry(signature).or_default();
        let majority = |block: &[(u32, u64)]| block.iter().map(|cell| cell.1).max().unwrap_or(0);
        self.consistent -= majority(block);
        match block.iter_mut().find(|cell| cell.0 == class) {
            Some(cell) => cell.1 = change(cell.1),
            None => block.push((class, change(0))),
        }
        self.consistent += majority(block);
        if majority(block) == 0 {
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
    let (mut signatures, mut blocks) = (signatures(codes, &columns), Blocks::default());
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
        before.abs_diff(blocks.consistent) as f64 / rows.total as f64
    };
    let mut picks = Vec::new();
    ctx.begin("eliminating", columns.len());
    for (at, &column) in columns.iter().enumerate().rev() {
        let gain = toggle(column);
        if gain > delta || at < keep.len() {
            toggle(column);
            picks.push(Pick { column, gain });
        }
        ctx.advance(1)?;
    }
    picks.reverse();
    Ok(picks)
}
