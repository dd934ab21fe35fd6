//! Growing one tree on a bootstrap sample.

use std::ops::Range;

use rand::Rng;

use super::columns::{Column, Storage};
use super::split::{Histogram, Split};
use super::{Columns, Forest, Generator, Target, partition};
use crate::error::Result;
use crate::exec::{Context, blocks};
use crate::matrix::simd::{argmax, scatter};

/// A regression node with fewer rows than this is a leaf.
const LEAST_NUMERIC_NODE: usize = 5;
const LEFT_OUT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) enum Node {
    /// The class or the number that it predicts.
    Leaf(f64),
    /// The right child follows the left. `gain` is the fall in impurity, per row of the tree.
    Branch { column: usize, left: u64, child: usize, gain: f64 },
}

impl Node {
    pub fn credit(&self) -> Option<(usize, f64)> {
        match *self {
            Self::Leaf(_) => None,
            Self::Branch { column, gain, .. } => Some((column, gain)),
        }
    }
}

/// A row of the sample. It adds its weight to a cell's first slot, and `sum` to `slot`.
#[derive(Clone, Copy)]
struct Draw {
    row: u32,
    slot: u32,
    weight: f64,
    sum: f64,
}

impl Draw {
    #[inline(always)]
    fn add_to(self, cell: &mut [f64]) {
        cell[0] += self.weight;
        cell[if cell.len() == 2 { 1 } else { self.slot as usize }] += self.sum;
    }
}

pub(super) struct Grower<'a> {
    forest: &'a Forest<'a>,
    columns: &'a Columns,
    width: usize,
    /// Each node owns a range of them.
    draws: Vec<Draw>,
    /// Each row's place among the draws.
    places: Vec<u32>,
    candidates: Vec<u32>,
    histogram: Histogram,
}

impl<'a> Grower<'a> {
    pub fn new(forest: &'a Forest, columns: &'a Columns) -> Self {
        let width = match forest.target {
            Target::Classes(_, weights) if weights.len() > 2 => 1 + weights.len(),
            _ => 2,
        };
        let (draws, places, candidates) = Default::default();
        Self { forest, columns, width, draws, places, candidates, histogram: Histogram::new(width) }
    }

    /// The rows that the last tree did not see.
    pub fn left_out(&self) -> Vec<u32> {
        (0..).zip(&self.places).filter(|&(_, &at)| at == LEFT_OUT).map(|(row, _)| row).collect()
    }

    pub fn grow(&mut self, ctx: &Context, rng: &mut Generator) -> Result<Vec<Node>> {
        self.draw_sample(rng);
        self.candidates.clear();
        self.candidates.extend(0..self.columns.count() as u32);
        let total = self.total(0..self.draws.len());
        let (weight, mut work) = (total[0], 0);
        let (mut tree, mut open) =
            (vec![Node::Leaf(0.0)], vec![(0, 0..self.draws.len(), total, 0)]);
        while let Some((node, range, total, depth)) = open.pop() {
            work += range.len() * self.forest.tries;
            if work > 1 << 20 {
                work = 0;
                ctx.check()?;
            }
            let best = match total[..] {
                _ if depth == self.forest.max_depth || self.is_settled(range.clone()) => None,
                // The common width gets its own copy of the loops.
                [weight, sum] => self.best_split(range.clone(), &[weight, sum], rng),
                _ => self.best_split(range.clone(), &total, rng),
            };
            let Some((column, split)) = best else {
                tree[node] = Node::Leaf(self.prediction(&total));
                continue;
            };
            let (left, middle) = self.divide(range.clone(), self.columns.get(column), split.left);
            let (child, gain) = (tree.len(), split.gain / total[0] / weight);
            tree[node] = Node::Branch { column, left, child, gain };
            tree.extend([Node::Leaf(0.0); 2]);
            let right = self.total(middle..range.end);
            let rest = total.iter().zip(&right).map(|(all, right)| all - right).collect();
            open.push((child, range.start..middle, rest, depth + 1));
            open.push((child + 1, middle..range.end, right, depth + 1));
        }
        Ok(tree)
    }

    fn draw_sample(&mut self, rng: &mut Generator) {
        let rows = self.columns.rows as u32;
        self.places.clear();
        self.places.resize(rows as usize, 0);
        (0..rows).for_each(|_| self.places[rng.random_range(0..rows) as usize] += 1);
        self.draws.clear();
        for (row, place) in (0..).zip(&mut self.places) {
            let times = f64::from(std::mem::replace(place, LEFT_OUT));
            let (slot, weight, value) = match self.forest.target {
                Target::Classes(class_of, weights) => {
                    let class = class_of[row as usize];
                    let value = if self.width == 2 { f64::from(class) } else { 1.0 };
                    (1 + class, times * weights[class as usize], value)
                }
                Target::Numbers(values) => (1, times, values[row as usize]),
            };
            if times > 0.0 {
                *place = self.draws.len() as u32;
                self.draws.push(Draw { row, slot, weight, sum: weight * value });
            }
        }
    }

    fn total(&self, range: Range<usize>) -> Vec<f64> {
        let mut total = vec![0.0; self.width];
        self.draws[range].iter().for_each(|draw| draw.add_to(&mut total));
        total
    }

    fn is_settled(&self, range: Range<usize>) -> bool {
        let draws = &self.draws[range];
        match self.forest.target {
            Target::Classes(..) => draws.iter().all(|draw| draw.slot == draws[0].slot),
            Target::Numbers(values) => {
                let value = |draw: &Draw| values[draw.row as usize];
                draws.len() < LEAST_NUMERIC_NODE
                    || draws.iter().all(|d| value(d) == value(&draws[0]))
            }
        }
    }

    fn prediction(&self, total: &[f64]) -> f64 {
        match (self.forest.target, total) {
            (Target::Numbers(_), _) => total[1] / total[0],
            (_, &[weight, second]) => f64::from(2.0 * second > weight),
            _ => argmax(&total[1..]) as f64,
        }
    }

    /// Among random columns. While none of them varies in the node, a few more are drawn.
    #[inline(always)]
    fn best_split(
        &mut self,
        range: Range<usize>,
        total: &[f64],
        rng: &mut Generator,
    ) -> Option<(usize, Split)> {
        let (count, tries, mut best) = (self.candidates.len(), self.forest.tries, None);
        for batch in blocks(0..count.min(4 * tries), tries) {
            for at in batch.clone() {
                self.candidates.swap(at, rng.random_range(at as u32..count as u32) as usize);
            }
            for at in batch {
                self.columns.prefetch(&self.candidates[at..], self.draws[range.start].row);
                let place = self.candidates[at] as usize;
                let column = self.columns.get(place);
                self.count(range.clone(), column, total);
                let bar = best.map_or(-1.0, |(_, split): (_, Split)| split.gain);
                let split = self.histogram.take_best(total, column.nominal, bar);
                best = split.map(|split| (place, split)).or(best);
            }
            if best.is_some() {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn count(&mut self, range: Range<usize>, column: &Column, total: &[f64]) {
        let (draws, width, mut occupied) = (&self.draws[range.clone()], total.len(), 0);
        let cells = &mut self.histogram.cells[..64 * width];
        let mut add = |(code, draw): (u8, Draw)| {
            occupied |= 1 << (code % 64);
            draw.add_to(&mut cells[usize::from(code % 64) * width..][..width]);
        };
        let list = column.as_list(draws.len());
        match (list, &column.codes) {
            (Some((_, others)), _) => {
                for &(row, code) in others {
                    let at = (self.places[row as usize] as usize).wrapping_sub(range.start);
                    draws.get(at).inspect(|&&draw| add((code, draw)));
                }
            }
            (_, Storage::Dense(codes)) => {
                scatter(draws.len(), |at| (codes[draws[at].row as usize], draws[at]), add)
            }
            _ => draws.iter().for_each(|&draw| add((column.code(draw.row), draw))),
        }
        self.histogram.occupied = occupied;
        if let Some((background, _)) = list.filter(|_| occupied != 0) {
            self.histogram.fill_background(background, total);
        }
    }

    /// Parts a node's draws. Returns the codes that went left, which may be the other side of
    /// `left`, and where the right side starts.
    fn divide(&mut self, range: Range<usize>, column: &Column, left: u64) -> (u64, usize) {
        let Some((background, others)) = column.as_list(range.len()) else {
            let draws = &mut self.draws[range.clone()];
            let count = partition(draws, |draw| left >> column.code(draw.row) & 1 == 1);
            range
                .clone()
                .zip(draws)
                .for_each(|(at, draw)| self.places[draw.row as usize] = at as u32);
            return (left, range.start + count);
        };
        // The background stays where it is, so the time does not grow with it.
        let (left, mut end) = (if left >> background & 1 == 1 { left } else { !left }, range.end);
        for &(row, code) in others {
            let at = self.places[row as usize] as usize;
            if left >> code & 1 == 0 && (range.start..end).contains(&at) {
                end -= 1;
                self.draws.swap(at, end);
                self.places[self.draws[at].row as usize] = at as u32;
                self.places[row as usize] = end as u32;
            }
        }
        (left, end)
    }
}
