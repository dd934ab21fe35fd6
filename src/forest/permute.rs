//! How much worse a tree predicts the rows that it has not seen, with one column shuffled.
//!
//! All rows go down the tree together. Where a shuffled value would send a row the other way,
//! a stray copy of it sets out from there, so only rows whose path changes are routed again.

use std::collections::HashMap;

use rand::Rng;
use rand::seq::SliceRandom;

use super::columns::{Column, Storage};
use super::grow::Node;
use super::{Columns, Generator, Target, partition};
use crate::error::Result;
use crate::exec::Context;

/// One column's shuffle: each row takes the value of the row `shift` places on.
#[derive(Clone, Copy)]
struct Shuffle {
    column: usize,
    shift: usize,
    /// The codes that lead from the root to the present node.
    on_path: u64,
    rise: f64,
}

#[derive(Clone, Copy)]
struct Stray {
    place: u32,
    shuffle: u32,
}

enum Step {
    /// A node, and the places of the rows and the strays that reach it.
    Visit(usize, Vec<u32>, Vec<Stray>),
    /// Sets a shuffle's `on_path`.
    Narrow(usize, u64),
}

/// The rise in the mean loss over `rows`, for each column that the tree uses.
pub(super) fn rises(
    ctx: &Context,
    tree: &[Node],
    columns: &Columns,
    target: Target,
    mut rows: Vec<u32>,
    rng: &mut Generator,
) -> Result<Vec<(usize, f64)>> {
    let count = rows.len();
    if count < 2 {
        return Ok(Vec::new());
    }
    rows.shuffle(rng);
    // Twice over, so that a shift needs no remainder.
    rows.extend_from_within(..);
    let (mut shuffles, mut numbers) = (Vec::<Shuffle>::new(), HashMap::new());
    let (mut losses, mut arrived) = (vec![0.0; count], Vec::new());
    let mut reader = Reader { codes: vec![0; columns.rows] };
    let mut steps = vec![Step::Visit(0, (0..count as u32).collect(), Vec::new())];
    while let Some(step) = steps.pop() {
        let (node, mut own, mut strays) = match step {
            Step::Visit(node, own, strays) if own.len() + strays.len() > 0 => (node, own, strays),
            Step::Visit(..) => continue,
            Step::Narrow(number, codes) => {
                shuffles[number].on_path = codes;
                continue;
            }
        };
        if own.len() + strays.len() > 1 << 10 {
            ctx.check()?;
        }
        let (column, left, child) = match tree[node] {
            Node::Branch { column, left, child, .. } => (column, left, child),
            Node::Leaf(prediction) => {
                let loss = |place: u32| target.loss(rows[place as usize], prediction);
                own.iter().for_each(|&place| losses[place as usize] = loss(place));
                strays.iter().for_each(|s| shuffles[s.shuffle as usize].rise += loss(s.place));
                arrived.append(&mut strays);
                continue;
            }
        };
        let number = *numbers.entry(column).or_insert_with(|| {
            shuffles.push(Shuffle {
                column,
                shift: rng.random_range(1..count),
                on_path: !0,
                rise: 0.0,
            });
            shuffles.len() - 1
        });
        let (Shuffle { shift, on_path, .. }, shuffle) = (shuffles[number], number as u32);
        let (right_own, right_strays) =
            reader.with(columns.get(column), own.len() + strays.len(), |code| {
                let is_in = |codes: u64, place: usize| codes >> code.of(rows[place]) & 1 == 1;
                let shift_of = |stray: &Stray| if stray.shuffle == shuffle { shift } else { 0 };
                let end = partition(&mut strays, |s| is_in(left, s.place as usize + shift_of(s)));
                let mut right_strays = strays.split_off(end);
                let end = partition(&mut own, |&place| is_in(left, place as usize));
                let mut right_own = own.split_off(end);
                for (own, codes, strays) in
                    [(&mut own, !left, &mut right_strays), (&mut right_own, left, &mut strays)]
                {
                    let end =
                        partition(own, |&place| is_in(codes & on_path, place as usize + shift));
                    strays.extend(own[..end].iter().map(|&place| Stray { place, shuffle }));
                }
                (right_own, right_strays)
            });
        steps.extend([
            Step::Narrow(number, on_path),
            Step::Visit(child, own, strays),
            Step::Narrow(number, on_path & left),
            Step::Visit(child + 1, right_own, right_strays),
            Step::Narrow(number, on_path & !left),
        ]);
    }
    for Stray { place, shuffle } in arrived {
        shuffles[shuffle as usize].rise -= losses[place as usize];
    }
    let weight: f64 = rows[..count].iter().map(|&row| target.weight(row)).sum();
    Ok(shuffles.iter().map(|shuffle| (shuffle.column, shuffle.rise / weight)).collect())
}

impl Target<'_> {
    fn weight(self, row: u32) -> f64 {
        match self {
            Self::Classes(class_of, weights) => weights[class_of[row as usize] as usize],
            Self::Numbers(_) => 1.0,
        }
    }

    fn loss(self, row: u32, prediction: f64) -> f64 {
        match self {
            Self::Classes(class_of, _) => {
                self.weight(row) * f64::from(f64::from(class_of[row as usize]) != prediction)
            }
            Self::Numbers(values) => (values[row as usize] - prediction).powi(2),
        }
    }
}

/// Spreads a sparse column out by row, where enough rows will ask for it.
struct Reader {
    /// All zero between uses.
    codes: Vec<u8>,
}

enum Lookup<'a> {
    /// Each row's code, exclusive-or a background.
    Spread(&'a [u8], u8),
    Search(&'a Column),
}

impl Lookup<'_> {
    #[inline(always)]
    fn of(&self, row: u32) -> u8 {
        match *self {
            Self::Spread(codes, background) => codes[row as usize] ^ background,
            Self::Search(column) => column.code(row),
        }
    }
}

impl Reader {
    #[inline(always)]
    fn with<R>(&mut self, column: &Column, count: usize, work: impl FnOnce(Lookup) -> R) -> R {
        let (background, others) = column.as_list(count).unwrap_or_default();
        others.iter().for_each(|&(row, code)| self.codes[row as usize] = code ^ background);
        let result = work(match &column.codes {
            Storage::Dense(codes) => Lookup::Spread(codes, 0),
            _ if others.is_empty() => Lookup::Search(column),
            _ => Lookup::Spread(&self.codes, background),
        });
        others.iter().for_each(|&(row, _)| self.codes[row as usize] = 0);
        result
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::super::{Forest, Grower};
    use super::*;
    use crate::codes::Rows;
    use crate::testing::Sample;

    #[test]
    fn each_rise_is_that_of_routing_every_row_again() {
        let (sample, ctx) = (Sample::new(400, 12, 3), Context::new(1));
        let rows = Rows::new(&sample.class_of, 3, &[1.0; 400], false);
        let columns = Columns::new(&ctx, &sample.layouts()[0], &rows, (&[false; 12], &[])).unwrap();
        let numbers: Vec<f64> =
            (0..400).map(|row| (row as f64).sin() + sample.at(row, 2)).collect();
        let target = Target::Numbers(&numbers);
        let forest = Forest { target, trees: 1, tries: 3, max_depth: 99, permutes: true, seed: 0 };
        let (mut grower, mut rng) = (Grower::new(&forest, &columns), Generator::seed_from_u64(0));
        let (tree, mut rows) = (grower.grow(&ctx, &mut rng).unwrap(), grower.left_out());
        let found = rises(&ctx, &tree, &columns, target, rows.clone(), &mut rng.clone()).unwrap();

        rows.shuffle(&mut rng);
        let loss = |shuffled: usize, shift: usize, place: usize| {
            let mut node = 0;
            loop {
                match tree[node] {
                    Node::Leaf(prediction) => return target.loss(rows[place], prediction),
                    Node::Branch { column, left, child, .. } => {
                        let row =
                            rows[(place + shift * usize::from(column == shuffled)) % rows.len()];
                        node = child + usize::from(left >> columns.get(column).code(row) & 1 == 0);
                    }
                }
            }
        };
        assert!(found.len() > 8);
        for (column, rise) in found {
            let shift = rng.random_range(1..rows.len());
            let rises = (0..rows.len()).map(|at| loss(column, shift, at) - loss(column, 0, at));
            assert!((rise - rises.sum::<f64>() / rows.len() as f64).abs() < 1e-12);
        }
    }
}
