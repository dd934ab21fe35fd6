//! Counting a column against a partner: another column, the class, or any grouping of rows.

use super::store::Level;
use super::{Codes, Entropy, Rows};
use crate::bits::for_each_bit;
use crate::buffer::zeroed;
use crate::error::Result;
use crate::matrix::simd::{MASKS_AT_ONCE as LANES, count_shared_bits, scatter};

/// A grouping of the rows, prepared for counting many columns against it.
pub struct Partner {
    group_of: Vec<u32>,
    pub masses: Vec<u64>,
    pub entropy: Entropy,
    /// The rows outside group 0.
    foreground: Vec<u64>,
    /// The masks of groups 1 and up, by blocks of [`LANES`]. Empty where they would not pay.
    masks: Vec<[u64; LANES]>,
}

impl Partner {
    /// Counting is fastest if group 0 is the largest.
    pub fn new(rows: &Rows, group_of: Vec<u32>, groups: usize) -> Result<Self> {
        let words = rows.count().div_ceil(64);
        let (mut masses, mut foreground) = (zeroed(&[groups])?, vec![0; words]);
        let blocks =
            if rows.is_weighted() || groups > 65 { 0 } else { (groups - 1).div_ceil(LANES) };
        let mut masks: Vec<[u64; LANES]> = zeroed(&[blocks, words])?;
        for (row, &group) in group_of.iter().enumerate() {
            let (group, bit) = (group as usize, 1 << (row % 64));
            masses[group] += rows.mass(row);
            if group > 0 {
                foreground[row / 64] |= bit;
                if blocks > 0 {
                    masks[(group - 1) / LANES * words + row / 64][(group - 1) % LANES] |= bit;
                }
            }
        }
        Ok(Self { entropy: rows.entropy(&masses), group_of, masses, foreground, masks })
    }

    pub fn of_classes(rows: &Rows) -> Result<Self> {
        Self::new(rows, rows.class_of.clone(), rows.classes.len())
    }

    pub fn of_column(codes: &Codes, column: usize) -> Result<Self> {
        let mut group_of = zeroed(&[codes.rows.count()])?;
        for ((_, level), group) in codes.levels(column).zip(1..) {
            level.for_each(|row| group_of[row] = group);
        }
        Self::new(&codes.rows, group_of, codes.levels(column).len() + 1)
    }

    /// Splits every group by class.
    pub fn and_classes(&self, rows: &Rows) -> Result<Self> {
        let classes = rows.classes.len();
        let split = |(group, class): (&u32, &u32)| group * classes as u32 + class;
        let group_of = self.group_of.iter().zip(&rows.class_of).map(split).collect();
        Self::new(rows, group_of, self.masses.len() * classes)
    }
}

/// Scratch space for counting. Both tables are all zero between calls.
#[derive(Default)]
pub struct Tally {
    cells: Vec<u64>,
    /// Each group's mass outside the column's background.
    used: Vec<u64>,
    touched: Vec<u32>,
}

impl Codes {
    /// Visits `(level, group, mass)` for the cells that a column takes out of the partner's
    /// groups, and last, as level 0, for what is left of those groups. Groups that are not
    /// visited lie wholly in level 0, so the time does not grow with their number.
    #[inline(always)]
    pub fn count(
        &self,
        column: usize,
        partner: &Partner,
        Tally { cells, used, touched }: &mut Tally,
        mut visit: impl FnMut(usize, usize, u64),
    ) {
        let (rows, groups) = (&self.rows, partner.masses.len());
        if cells.len() < groups + LANES {
            cells.resize(groups + LANES, 0);
            used.resize(groups, 0);
        }
        let small = groups <= 32;
        for ((mass, level), code) in self.levels(column).zip(1..) {
            let group_of = |row: usize| partner.group_of[row] as usize;
            let mut add = |(group, mass): (usize, u64)| cells[group] += mass;
            match level {
                Level::List(list) => scatter(
                    list.len(),
                    |i| (group_of(list[i] as usize), rows.mass(list[i] as usize)),
                    add,
                ),
                Level::Mask(mask) if partner.masks.is_empty() => {
                    let outside = mask.iter().zip(&partner.foreground).map(|(a, b)| a & b);
                    for_each_bit(outside, |row| add((group_of(row), rows.mass(row))));
                }
                Level::Mask(mask) => count_shared_bits(mask, &partner.masks, &mut cells[1..]),
            }
            let mut rest = mass;
            let mut report = |group: usize, mass: u64| {
                if !small && used[group] == 0 && mass > 0 {
                    touched.push(group as u32);
                }
                used[group] += mass;
                visit(code, group, mass);
            };
            let mut take = |group: usize| {
                let mass = std::mem::take(&mut cells[group]);
                rest -= mass;
                report(group, mass);
            };
            match level {
                Level::List(list) if !small && list.len() < groups => {
                    list.iter().map(|&row| group_of(row as usize)).filter(|&g| g > 0).for_each(take)
                }
                _ => (1..groups).for_each(&mut take),
            }
            cells[0] = 0;
            report(0, rest);
        }
        for at in 0..if small { groups } else { touched.len() } {
            let group = touched.get(at).map_or(at, |&group| group as usize);
            visit(0, group, partner.masses[group] - std::mem::take(&mut used[group]));
        }
        touched.clear();
    }

    /// The entropy of a column that is left when the partner is known.
    pub fn entropy_given(&self, column: usize, partner: &Partner, tally: &mut Tally) -> Entropy {
        let mut entropy = 0;
        self.count(column, partner, tally, |level, group, mass| {
            entropy += self.rows.term(mass);
            if level == 0 {
                entropy -= self.rows.term(partner.masses[group]);
            }
        });
        entropy
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::codes::{Binning, Method, bits};
    use crate::exec::Context;
    use crate::testing::Sample;

    #[test]
    fn conditional_entropies_match_a_plain_count() {
        for (classes, weighted) in [(2, false), (3, true), (40, false), (100, false)] {
            let sample = Sample::new(500, 7, classes);
            let weights: Vec<f64> =
                (0..500).map(|row| if weighted { f64::from(row % 3) * 0.7 } else { 1.0 }).collect();
            let plain = |key: &dyn Fn(usize) -> (u32, u64)| -> f64 {
                let (mut cells, total) = (HashMap::new(), weights.iter().sum::<f64>());
                for row in (0..500).filter(|&row| weights[row] > 0.0) {
                    *cells.entry(key(row)).or_insert(0.0) += weights[row] / total;
                }
                cells.values().map(|share: &f64| -share * share.log2()).sum()
            };
            for matrix in sample.layouts() {
                let rows = Rows::new(&sample.class_of, classes as usize, &weights, false);
                let binning = Binning { method: Method::Distinct, count: None };
                let codes =
                    Codes::new(&Context::new(2), &matrix, rows, binning, (&[false; 7], &[]))
                        .unwrap();
                let (partner, mut tally) =
                    (Partner::of_classes(&codes.rows).unwrap(), Tally::default());
                for column in 0..7 {
                    let both =
                        plain(&|row| (sample.class_of[row], sample.at(row, column).to_bits()));
                    let expected = both - plain(&|row| (sample.class_of[row], 0));
                    let found = bits(codes.entropy_given(column, &partner, &mut tally));
                    assert!((found - expected).abs() < 1e-12);
                }
            }
        }
    }
}
