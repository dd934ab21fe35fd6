//! Whether a member of a subset tells anything of the class that the other members do not.

use super::Table;
use super::best_first::columns_of;
use super::chance::{PLAUSIBLE, POSSIBLE};
use super::consistency::{for_each_tag, signatures};
use crate::codes::Rows;
use crate::error::Result;
use crate::exec::Context;
use crate::search::Pick;

/// Drops the picks that are at chance both alone and beside the others. Those that tell least go
/// first, since each one that goes leaves larger blocks to test the rest in.
/// The first `kept` picks stay, and so do all if the rows are too few to support any.
pub(super) fn supported(
    ctx: &Context,
    table: &Table,
    picks: Vec<Pick>,
    kept: usize,
) -> Result<Vec<Pick>> {
    let Some(chance) = &table.chance else { return Ok(picks) };
    let (codes, mut left) = (&table.codes, picks.clone());
    let mut blocks = signatures(codes, &columns_of(&picks));
    let toggle = |blocks: &mut [u128], column| {
        for_each_tag(codes, column, |row, tag| blocks[row] ^= tag);
    };
    let test_beside_others = |blocks: &mut [u128], column| {
        toggle(blocks, column);
        let test = test_within(&codes.rows, blocks, &signatures(codes, &[column]));
        toggle(blocks, column);
        ctx.check().map(|()| test)
    };
    let mut doubtful = Vec::new();
    for pick in picks[kept..].iter().filter(|pick| table.grade(pick.column) > POSSIBLE) {
        let (statistic, _) = test_beside_others(&mut blocks, pick.column)?;
        doubtful.push((statistic, pick.column));
    }
    doubtful.sort_by(|a, b| a.0.total_cmp(&b.0));

    for (_, column) in doubtful {
        let (statistic, freedom) = test_beside_others(&mut blocks, column)?;
        if chance.of_statistic(statistic, freedom, 1.0) > PLAUSIBLE {
            left.retain(|pick| pick.column != column);
            toggle(&mut blocks, column);
        }
    }
    Ok(if left.is_empty() { picks } else { left })
}

/// The rows that share a block, a level and a class.
struct Cell {
    block: u128,
    level: u128,
    class: usize,
    size: f64,
}

/// Tests each row's level against its class, within blocks of rows. Gives a chi-squared statistic
/// and its degrees of freedom.
fn test_within(rows: &Rows, blocks: &[u128], levels: &[u128]) -> (f64, f64) {
    let key = |row: usize| (blocks[row], levels[row], rows.class_of[row] as usize);
    // A block that lies wholly in the background level adds nothing, and most do in sparse data.
    let mut split =
        Vec::from_iter((0..rows.count()).filter(|&row| levels[row] != 0).map(|row| blocks[row]));
    split.sort_unstable();
    let counts = |&row: &usize| rows.mass(row) > 0 && split.binary_search(&blocks[row]).is_ok();
    let mut order = Vec::from_iter((0..rows.count()).filter(counts));
    order.sort_unstable_by_key(|&row| key(row));
    let cells = Vec::from_iter(order.chunk_by(|&a, &b| key(a) == key(b)).map(|equal| {
        let (block, level, class) = key(equal[0]);
        Cell { block, level, class, size: rows.observations(rows.mass_of(equal.iter().copied())) }
    }));

    let (mut statistic, mut freedom, mut classes) = (0.0, 0, vec![0.0; rows.classes.len()]);
    let size_of = |cells: &[Cell]| cells.iter().map(|cell| cell.size).sum::<f64>();
    for block in cells.chunk_by(|a, b| a.block == b.block) {
        block.iter().for_each(|cell| classes[cell.class] += cell.size);
        let (size, levels) = (size_of(block), block.chunk_by(|a, b| a.level == b.level));
        let (mut g, mut pearson) = (0.0, -size);
        for level in levels.clone() {
            let share = size_of(level) / size;
            for cell in level {
                let lift = cell.size / (share * classes[cell.class]);
                g += 2.0 * cell.size * lift.ln();
                pearson += cell.size * lift;
            }
        }
        // G is too large in blocks of a few rows, where Pearson's times (n - 1) / n has the exact
        // mean. Pearson's is too large where a rare level meets a rare class.
        statistic += f64::min(g, pearson * (1.0 - 1.0 / size)).max(0.0);
        let present = block.iter().filter(|cell| std::mem::take(&mut classes[cell.class]) > 0.0);
        freedom += (present.count() - 1) * (levels.count() - 1);
    }
    (statistic, freedom as f64)
}
