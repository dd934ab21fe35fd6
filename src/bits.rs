//! Sets of rows as bit masks.

/// The places of a word's set bits, ascending. Its length is known, so `extend` reserves once.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    (0..word.count_ones()).map(move |_| {
        let place = word.trailing_zeros() as usize;
        word &= word - 1;
        place
    })
}

#[inline(always)]
pub fn for_each_bit(words: impl Iterator<Item = u64>, mut visit: impl FnMut(usize)) {
    for (at, word) in words.enumerate() {
        set_bits(word).for_each(|place| visit(64 * at + place));
    }
}
