//! The check of sparse indices agrees with the plain one, and what it passes can be read.

#![no_main]

use featsel::exec::Context;
use featsel::matrix::{Indices, Major, Matrix, Pattern, Values};

/// Mostly small numbers, and a few at the ends of the range.
fn widen(byte: u8) -> i64 {
    match byte {
        255 => i64::MAX,
        254 => i64::MIN,
        253 => 1 << 32,
        _ => i64::from(byte) - 2,
    }
}

/// Nothing if the indices are corrupt.
fn is_canonical(starts: &[i64], indices: &[i64], len: i64) -> Option<bool> {
    let mut canonical = starts.last() == Some(&(indices.len() as i64));
    for ends in starts.windows(2) {
        let lane = indices.get(ends[0] as usize..ends[1] as usize)?;
        lane.iter().all(|index| (0..len).contains(index)).then_some(())?;
        canonical &= lane.is_sorted_by(|a, b| a < b);
    }
    (starts[0] == 0).then_some(canonical)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [flags, lanes, len, rest @ ..] = bytes else { return };
    let (lanes, len, is_narrow) = (usize::from(*lanes), usize::from(*len), flags & 1 == 1);
    let cast = |number: i64| if is_narrow { i64::from(number as i32) } else { number };
    let wide: Vec<i64> = rest.iter().map(|&byte| cast(widen(byte))).collect();
    let narrow: Vec<i32> = wide.iter().map(|&number| number as i32).collect();
    let Some((starts, indices)) = wide.split_at_checked(lanes + 1) else { return };
    let pattern = if is_narrow {
        let (starts, indices) = narrow.split_at(lanes + 1);
        Pattern { starts: Indices::I32(starts), indices: Indices::I32(indices) }
    } else {
        Pattern { starts: Indices::I64(starts), indices: Indices::I64(indices) }
    };
    let (shape, major) =
        if flags & 2 == 0 { ((lanes, len), Major::Rows) } else { ((len, lanes), Major::Columns) };
    let (values, ctx) = (vec![1; indices.len()], Context::new(1));
    let matrix = Matrix::new(shape, major, Values::U8(&values), Some(pattern)).unwrap();

    let verdict = matrix.is_canonical(&ctx).ok();
    assert_eq!(verdict, is_canonical(starts, indices, len as i64));
    if verdict == Some(true) && lanes * len > 0 {
        let extent = featsel::summary::extent(&ctx, &matrix).unwrap();
        assert_eq!(extent.iter().step_by(4).sum::<f64>(), indices.len() as f64);
    }
});
