//! What the parsers share.

/// Rows as in CSR. Dense rows have no `indices`.
#[derive(Debug, PartialEq)]
pub struct Rows {
    pub values: Vec<f64>,
    pub indices: Vec<i32>,
    pub starts: Vec<i64>,
}

/// The file counts its features from `first`, where `indices` count from 0.
pub(super) fn sort_entries(
    indices: &mut [i32],
    values: &mut [f64],
    first: i32,
) -> Result<(), String> {
    if !indices.is_sorted() {
        let mut entries: Vec<_> = indices.iter().copied().zip(values.iter().copied()).collect();
        entries.sort_by_key(|&(index, _)| index);
        for (at, entry) in entries.into_iter().enumerate() {
            (indices[at], values[at]) = entry;
        }
    }
    match indices.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(format!("feature {} appears twice", pair[0] + first)),
        None => Ok(()),
    }
}

/// Up to 15 digits, which an f64 holds exactly.
#[inline]
pub(super) fn parse_digits(field: &[u8]) -> Option<u64> {
    let digit =
        |number, byte: &u8| byte.is_ascii_digit().then(|| 10 * number + u64::from(byte - b'0'));
    (1..16).contains(&field.len()).then(|| field.iter().try_fold(0, digit))?
}

#[inline]
pub(super) fn parse_number(field: &[u8]) -> Option<f64> {
    let general =
        || str::from_utf8(field).ok()?.parse().ok().filter(|number: &f64| number.is_finite());
    parse_digits(field).map(|number| number as f64).or_else(general)
}

pub(super) fn complaint(field: &[u8], expected: &str) -> String {
    format!("{:?} is not {expected}", String::from_utf8_lossy(&field[..field.len().min(40)]))
}

/// Old Macs end lines with a carriage return alone.
pub(super) fn line_end(text: &[u8]) -> u8 {
    if memchr::memchr(b'\n', text).is_some() { b'\n' } else { b'\r' }
}
