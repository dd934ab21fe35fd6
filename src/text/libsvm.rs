//! LIBSVM's format: on each line a label, then `index:value` pairs, then perhaps a `#` comment.
//!
//! Pieces of the text are counted on threads, and then parsed straight into the final arrays.

use memchr::{memchr, memchr_iter};

use super::fields::{Rows, complaint, line_end, parse_digits, parse_number, sort_entries};
use crate::buffer::zeroed;
use crate::error::{Error, Result};
use crate::exec::{Context, split};

const PIECE_BYTES: usize = 1 << 18;

/// A line that holds a row.
struct Line<'a> {
    label: &'a [u8],
    pairs: &'a [u8],
    count: usize,
}

/// The labels, and the rows with their indices as the file has them.
pub fn parse(ctx: &Context, text: &[u8]) -> Result<(Vec<f64>, Rows)> {
    let end = line_end(text);
    let pieces = ctx.map(text.len() / 8, pieces(text, end), |piece| Ok(lines(piece, end)))?;
    let mut starts = vec![0];
    for line in pieces.iter().flatten() {
        starts.push(starts[starts.len() - 1] + line.count as i64);
    }
    let (rows, total) = (starts.len() - 1, starts[starts.len() - 1] as usize);
    let (mut labels, mut values, mut indices) =
        (zeroed(&[rows])?, zeroed(&[total])?, zeroed(&[total])?);
    let sizes = || pieces.iter().map(|lines| lines.iter().map(|line| line.count).sum());
    let outputs = split(&mut labels, pieces.iter().map(Vec::len))
        .zip(split(&mut values, sizes()).zip(split(&mut indices, sizes())));
    ctx.map(text.len(), pieces.iter().zip(outputs), |(lines, (labels, (values, indices)))| {
        let counts = || lines.iter().map(|line| line.count);
        let entries = split(values, counts()).zip(split(indices, counts()));
        for ((line, label), (values, indices)) in lines.iter().zip(labels).zip(entries) {
            *label = line.parse(values, indices).map_err(|problem| {
                let before = &text[..line.label.as_ptr().addr() - text.as_ptr().addr()];
                Error::Parse { line: 1 + memchr_iter(end, before).count(), problem }
            })?;
        }
        Ok(())
    })?;
    Ok((labels, Rows { values, indices, starts }))
}

fn pieces(mut text: &[u8], end: u8) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let least = PIECE_BYTES.min(text.len());
        let len = memchr(end, &text[least..]).map_or(text.len(), |at| least + at + 1);
        text.split_off(..len).filter(|piece| !piece.is_empty())
    })
}

fn lines(piece: &[u8], end: u8) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for stop in memchr_iter(end, piece).chain([piece.len()]) {
        let line = &piece[start..stop];
        let mut pairs = line[..memchr(b'#', line).unwrap_or(line.len())].trim_ascii();
        let label = take_field(&mut pairs);
        // A query's number groups rows for ranking, and is no feature.
        if pairs.starts_with(b"qid:") {
            take_field(&mut pairs);
        }
        if !label.is_empty() {
            lines.push(Line { label, pairs, count: memchr_iter(b':', pairs).count() });
        }
        start = stop + 1;
    }
    lines
}

/// Takes what comes before the next blanks, and those too.
#[inline]
fn take_field<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let (field, rest) =
        text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    *text = rest.trim_ascii_start();
    field
}

impl Line<'_> {
    /// Returns the label.
    fn parse(&self, values: &mut [f64], indices: &mut [i32]) -> std::result::Result<f64, String> {
        let label =
            parse_number(self.label).ok_or_else(|| complaint(self.label, "one numeric label"))?;
        let (mut rest, mut at) = (self.pairs, 0);
        while !rest.is_empty() {
            // Each pair has a colon, so there is room for it.
            (indices[at], values[at]) = match take_plain_pair(&mut rest) {
                Some(pair) => pair,
                None => any_pair(take_field(&mut rest))?,
            };
            at += 1;
        }
        sort_entries(indices, values, 0).map(|()| label)
    }
}

/// The usual pair, in one pass: up to 15 digits over a power of ten are exact (Clinger, 1990).
#[inline(always)]
fn take_plain_pair(text: &mut &[u8]) -> Option<(i32, f64)> {
    const TENS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let digits = |mut number: u64, mut at: usize| {
        while let Some(digit) = text.get(at).map(|byte| byte.wrapping_sub(b'0')).filter(|&d| d < 10)
        {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        (number, at)
    };
    let (index, colon) = digits(0, 0);
    let negative = text.get(colon + 1) == Some(&b'-');
    let start = colon + 1 + usize::from(negative);
    let (whole, point) = digits(0, start);
    let (number, end) =
        if text.get(point) == Some(&b'.') { digits(whole, point + 1) } else { (whole, point) };
    let is_plain = (1..10).contains(&colon) && text.get(colon) == Some(&b':') && point > start;
    if !is_plain || end - start > 15 || text.get(end).is_some_and(|&byte| byte != b' ') {
        return None;
    }
    let value = number as f64 / TENS[(end - point).saturating_sub(1)];
    *text = text[end..].trim_ascii_start();
    Some((index as i32, if negative { -value } else { value }))
}

fn any_pair(field: &[u8]) -> std::result::Result<(i32, f64), String> {
    let not = |expected: &str| complaint(field, expected);
    let colon = field.iter().position(|&byte| byte == b':').ok_or_else(|| not("index:value"))?;
    let (index, value) = (&field[..colon], &field[colon + 1..]);
    let gap = || value.eq_ignore_ascii_case(b"nan").then_some(f64::NAN);
    let value = parse_number(value).or_else(gap).ok_or_else(|| not("index:value"))?;
    let index = parse_digits(index).filter(|&index| index < i32::MAX as u64);
    Ok((index.ok_or_else(|| not("a feature from 0 to 2147483646"))? as i32, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_queries_and_blank_lines_are_passed_over() {
        let text = b"# a:b\n+1 qid:3 7:-0.25\t2:1e3 # c:d\r\n\n-1\n2.5 0:12. ";
        let (labels, rows) = parse(&Context::new(1), text).unwrap();
        assert_eq!(labels, [1.0, -1.0, 2.5]);
        let expected = Rows {
            values: vec![1e3, -0.25, 12.0],
            indices: vec![2, 7, 0],
            starts: vec![0, 2, 2, 3],
        };
        assert_eq!(rows, expected);
    }

    #[test]
    fn damage_is_reported_with_its_line() {
        let message = |line: &str| {
            let text = "1 1:1\n".repeat(99_999) + line;
            parse(&Context::new(2), text.as_bytes()).unwrap_err().to_string()
        };
        assert_eq!(message("1 2:3 4"), "line 100000: \"4\" is not index:value");
        assert!(message("1 2:3:4").ends_with("\"2:3:4\" is not index:value"));
        assert!(message("1 2:1 2:1").ends_with("feature 2 appears twice"));
        assert!(message("1:1 2:1").ends_with("\"1:1\" is not one numeric label"));
        assert!(message("1 1099511627776:1").ends_with("from 0 to 2147483646"));
    }
}
