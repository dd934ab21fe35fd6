//! Any text is refused, or gives a sound matrix of the stated shape. Two bytes choose that shape.

#![no_main]

use featsel::exec::Context;
use featsel::matrix::{Indices, Major, Matrix, Pattern, Values};
use featsel::text::nips::{Format, parse};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [first, second, text @ ..] = bytes else { return };
    let formats = [Format::Dense, Format::Labels, Format::Pairs, Format::Binary];
    let (format, ctx) = (formats[usize::from(first % 4)], Context::new(1));
    let columns = if format == Format::Labels { 1 } else { 1 + usize::from(*second) };
    let shape = (usize::from(first / 4), columns);
    let Ok(rows) = parse(&ctx, text, format, shape) else { return };

    assert!(rows.values.iter().all(|value| value.is_finite()));
    let pattern = matches!(format, Format::Pairs | Format::Binary).then_some(Pattern {
        indices: Indices::I32(&rows.indices),
        starts: Indices::I64(&rows.starts),
    });
    let matrix = Matrix::new(shape, Major::Rows, Values::F64(&rows.values), pattern).unwrap();
    assert_eq!(matrix.is_canonical(&ctx), Ok(true));
});
