//! The three data formats of the NIPS 2003 feature selection challenge (Guyon, 2003).

use super::fields::{Rows, complaint, line_end, parse_digits, parse_number, sort_entries};
use crate::buffer::zeroed;
use crate::error::{Error, Result};
use crate::exec::{Context, split};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// Every value of a row.
    Dense,
    /// `index:value` pairs.
    Pairs,
    /// The indices of the ones.
    Binary,
    /// 1 or -1.
    Labels,
}

impl Format {
    fn is_sparse(self) -> bool {
        matches!(self, Self::Pairs | Self::Binary)
    }
}

struct Line<'a> {
    number: usize,
    text: &'a [u8],
}

/// Reads a file that should hold `rows` x `columns`.
pub fn parse(
    ctx: &Context,
    text: &[u8],
    format: Format,
    (rows, columns): (usize, usize),
) -> Result<Rows> {
    const LINES_PER_TASK: usize = 32;
    let lines = data_lines(text, format, rows);
    let counts = ctx.map(text.len() / 4, lines.chunks(LINES_PER_TASK), |lines| {
        Ok(lines.iter().map(|line| count_fields(line.text)).collect::<Vec<_>>())
    })?;
    let mut starts = vec![0];
    starts.extend(counts.iter().flatten().scan(0, |end, &count| {
        *end += count as i64;
        Some(*end)
    }));

    let indexed = usize::from(format.is_sparse());
    let sizes = || counts.iter().map(|counts| counts.iter().sum::<usize>());
    let total: usize = sizes().sum();
    let (mut values, mut indices) = (zeroed(&[total])?, zeroed(&[total, indexed])?);
    let outputs =
        split(&mut values, sizes()).zip(split(&mut indices, sizes().map(|size| size * indexed)));
    let tasks = lines.chunks(LINES_PER_TASK).zip(&counts).zip(outputs);
    ctx.map(text.len(), tasks, |((lines, counts), (values, indices))| {
        let indices = split(indices, counts.iter().map(|count| count * indexed));
        for ((line, values), indices) in
            lines.iter().zip(split(values, counts.iter().copied())).zip(indices)
        {
            parse_line(line.text, format, columns, values, indices)
                .map_err(|problem| Error::Parse { line: line.number, problem })?;
        }
        Ok(())
    })?;

    if lines.len() != rows {
        let line = lines.get(rows).or(lines.last()).map_or(1, |line| line.number);
        let problem =
            format!("the file has {} rows, but the .param file gives {rows}", lines.len());
        return Err(Error::Parse { line, problem });
    }
    Ok(Rows { values, indices, starts })
}

/// The lines that are rows. An empty line of a sparse file is a row of zeros, unless the
/// file has its `rows` rows without it.
fn data_lines(text: &[u8], format: Format, rows: usize) -> Vec<Line<'_>> {
    let line_end = line_end(text);
    let unterminated = text.last().is_some_and(|&last| last != line_end).then_some(text.len());
    let (mut lines, mut start) = (Vec::new(), 0);
    for end in memchr::memchr_iter(line_end, text).chain(unterminated) {
        lines.push(Line { number: lines.len() + 1, text: &text[start..end] });
        start = end + 1;
    }
    let is_empty = |line: &Line| line.text.iter().all(is_separator);
    if !format.is_sparse() || lines.iter().filter(|line| !is_empty(line)).count() >= rows {
        lines.retain(|line| !is_empty(line));
    }
    while lines.len() > rows && lines.pop_if(|line| is_empty(line)).is_some() {}
    lines
}

#[inline]
fn is_separator(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b',' | b';')
}

fn count_fields(line: &[u8]) -> usize {
    let ends =
        line.iter().zip(line.iter().skip(1)).filter(|(a, b)| !is_separator(a) & is_separator(b));
    ends.count() + usize::from(line.last().is_some_and(|last| !is_separator(last)))
}

fn parse_line(
    line: &[u8],
    format: Format,
    columns: usize,
    values: &mut [f64],
    indices: &mut [i32],
) -> std::result::Result<(), String> {
    let fields = line.split(is_separator).filter(|field| !field.is_empty());
    for (at, (field, value)) in fields.zip(values.iter_mut()).enumerate() {
        let not = |expected: &str| complaint(field, expected);
        let (index, number) = match format {
            Format::Labels if at > 0 => return Err("more than one label".into()),
            Format::Labels if parse_number(field).is_none_or(|label| label.abs() != 1.0) => {
                return Err(not("the label 1 or -1"));
            }
            Format::Dense | Format::Labels => (None, field),
            Format::Binary => (Some(field), &b"1"[..]),
            Format::Pairs => {
                let colon = field
                    .iter()
                    .position(|&byte| byte == b':')
                    .ok_or_else(|| not("index:value"))?;
                (Some(&field[..colon]), &field[colon + 1..])
            }
        };
        *value = parse_number(number)
            .ok_or_else(|| not(if index.is_some() { "index:value" } else { "a number" }))?;
        if let Some(index) = index {
            let index = parse_digits(index).filter(|index| (1..=columns as u64).contains(index));
            indices[at] =
                (index.ok_or_else(|| not(&format!("a feature from 1 to {columns}")))? - 1) as i32;
        }
    }
    if format == Format::Dense && values.len() != columns {
        return Err(format!(
            "{} values, but the .param file gives {columns} features",
            values.len()
        ));
    }
    sort_entries(indices, values, 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, format: Format, rows: usize) -> Result<Rows> {
        parse(&Context::new(1), text.as_bytes(), format, (rows, 3))
    }

    #[test]
    fn an_empty_sparse_line_is_a_row_if_one_is_needed() {
        let rows = read("3:1.5 1:-2 \r\n\r\n2:7\r\n\r\n", Format::Pairs, 3).unwrap();
        let expected =
            Rows { values: vec![-2.0, 1.5, 7.0], indices: vec![0, 2, 1], starts: vec![0, 2, 2, 3] };
        assert_eq!(rows, expected);
        assert_eq!(read("1 3\n\n2", Format::Binary, 2).unwrap().starts, [0, 2, 3]);
    }

    #[test]
    fn damage_is_reported_with_its_line() {
        let message = |text, format| read(text, format, 2).unwrap_err().to_string();
        assert_eq!(message("1 2 3\n\n4 x 6\n", Format::Dense), "line 3: \"x\" is not a number");
        assert!(message("1 2 3\n4 5\n", Format::Dense).starts_with("line 2: 2 values"));
        assert_eq!(message("1\n4\n", Format::Binary), "line 2: \"4\" is not a feature from 1 to 3");
        assert_eq!(message("2 1 2\n3\n", Format::Binary), "line 1: feature 2 appears twice");
        assert!(message("1:1\n", Format::Pairs).starts_with("line 1: the file has 1 rows"));
    }
}
