//! Any text is refused, or read as splitting it at blanks and colons would read it.

#![no_main]

use featsel::exec::Context;
use featsel::text::libsvm::parse;

fn number(field: &[u8]) -> f64 {
    str::from_utf8(field).unwrap().parse().unwrap()
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok((labels, rows)) = parse(&Context::new(1), text) else { return };
    let end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let mut found = labels.iter().zip(rows.starts.windows(2));
    for line in text.split(|&byte| byte == end) {
        let line = line.split(|&byte| byte == b'#').next().unwrap();
        let mut fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
        let Some(label) = fields.next() else { continue };
        let mut pairs: Vec<_> = (fields.filter(|field| !field.starts_with(b"qid:")))
            .map(|field| field.split_at(field.iter().position(|&byte| byte == b':').unwrap()))
            .map(|(index, value)| (number(index) as i32, number(&value[1..]).to_bits()))
            .collect();
        pairs.sort_unstable();

        let (&own_label, ends) = found.next().unwrap();
        let own = (ends[0] as usize..ends[1] as usize)
            .map(|at| (rows.indices[at], rows.values[at].to_bits()));
        assert_eq!((own_label, own.collect()), (number(label), pairs));
    }
    assert!(found.next().is_none());
});
