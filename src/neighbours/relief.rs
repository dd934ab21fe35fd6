//! Relief in Guyon's ratio form (Kira & Rendell, 1992; Guyon et al., 2006).

use super::Points;
use super::points::one_for_each_row;
use super::search::search;
use super::shortlist::{Candidate, rows_of, settle};
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::{Matrix, Pair, Rounded, Space};

/// For each class in `contrasts`, set against all the others: each column's absolute
/// differences from the `k` nearest hits, then from the `k` nearest misses, summed over the rows.
/// With them comes one neighbour of each row.
///
/// If it `balances`, a row counts by twice the share of the other side, so both sides count alike.
pub fn relief_sums(
    ctx: &Context,
    matrix: &Matrix,
    space: Space,
    (class_of, classes): (&[u32], usize),
    contrasts: &[u32],
    k: usize,
    balances: bool,
) -> Result<(Vec<f64>, Vec<u32>)> {
    let (offsets, scored) = (vec![0.0; matrix.rows], Vec::from_iter(0..matrix.rows as u32));
    let points = Points { matrix: *matrix, space, offsets: &offsets, scored: &scored };
    let neighbours =
        search::<Rounded, _>(ctx, &points, (class_of, classes), k, |row, lists, distance| {
            let mut nearest = |candidates: &mut [Candidate]| {
                let count = settle(candidates, k, &mut *distance);
                candidates[..count].to_vec()
            };
            let by_class: Vec<_> = lists.iter_mut().map(|list| nearest(list)).collect();
            let mut outside = |class: u32| {
                let others =
                    by_class.iter().enumerate().filter(|&(other, _)| other != class as usize);
                nearest(&mut others.flat_map(|(_, list)| list.iter().copied()).collect::<Vec<_>>())
            };
            // Leaving out a class that has none of the overall nearest changes nothing.
            let overall = (classes > 2).then(|| outside(classes as u32));
            let sides = contrasts.iter().flat_map(|&class| {
                let inside = rows_of(&by_class[class as usize]);
                let rest = match &overall {
                    Some(overall) if overall.iter().all(|c| class_of[c.row as usize] != class) => {
                        rows_of(overall)
                    }
                    _ => rows_of(&outside(class)),
                };
                if class_of[row] == class { [inside, rest] } else { [rest, inside] }
            });
            sides.collect::<Vec<_>>()
        })?;

    let pairs_of = |side: usize| {
        let is_inside = |row: usize| class_of[row] == contrasts[side / 2];
        let inside = (0..matrix.rows).filter(|&row| is_inside(row)).count();
        let pairs = neighbours.iter().zip(0..).flat_map(|(sides, row)| {
            let opposite = if is_inside(row as usize) { matrix.rows - inside } else { inside };
            let share = if balances { 2.0 * opposite as f64 / matrix.rows as f64 } else { 1.0 };
            // A class with fewer than `k` rows to offer still counts in full.
            let weight = share * k as f64 / sides[side].len() as f64;
            sides[side].iter().map(move |&other| Pair { row, other, weight })
        });
        pairs.collect()
    };
    let sets: Vec<Vec<Pair>> = (0..2 * contrasts.len()).map(pairs_of).collect();
    Ok((matrix.absolute_differences(ctx, &sets)?, one_for_each_row(&sets[0]).collect()))
}
