//! Sorting a column's entries by value.

use super::Entry;
use super::lists::counts_to_starts;
use super::simd::scatter;

/// Scratch space.
#[derive(Default)]
pub struct Sorter {
    keys: [Vec<(u32, u32)>; 2],
    places: Vec<u32>,
    copy: Vec<Entry>,
}

impl Sorter {
    /// Puts entries without NaN in ascending order of value. Equal ones keep their order.
    pub fn sort(&mut self, entries: &mut [Entry]) {
        if entries.len() <= 32 {
            sort_by_comparing(entries);
        } else if !entries.is_sorted_by_key(|entry| entry.value) {
            entries.clone_into(&mut self.copy);
            if !self.sort_by_counting(entries) {
                self.sort_by_digits(entries);
            }
        }
    }

    /// Serves whole numbers in a narrow range, and returns whether they are such.
    fn sort_by_counting(&mut self, out: &mut [Entry]) -> bool {
        let (entries, places) = (&self.copy[..], &mut self.places);
        let (mut least, mut most) = (i32::MAX, i32::MIN);
        for block in entries.chunks(64) {
            let mut whole = true;
            for entry in block {
                let integer = entry.value as i32;
                whole &= f64::from(integer) == { entry.value };
                (least, most) = (least.min(integer), most.max(integer));
            }
            if !whole || most.abs_diff(least) as usize > 8 * entries.len() {
                return false;
            }
        }
        places.clear();
        places.resize(most.abs_diff(least) as usize + 1, 0);
        let slot = |i: usize| (entries[i].value as i32).wrapping_sub(least) as u32 as usize;
        scatter(entries.len(), slot, |slot| places[slot] += 1);
        counts_to_starts(places);
        let read = |i: usize| (slot(i), entries[i]);
        distribute(read, places, out);
        true
    }

    /// A radix sort on two digits of the distance from the least value. Its float's bits space
    /// the keys logarithmically, so that skewed columns spread too. Equal keys are then compared.
    fn sort_by_digits(&mut self, out: &mut [Entry]) {
        /// The keys cover 16 octaves, of 23 bits each.
        const KEY_BITS: u32 = 27;
        let Self { keys: [keys, halfway], places, copy: entries } = self;
        let (least, most) = entries.iter().fold((f64::MAX, f64::MIN), |(least, most), entry| {
            let value = entry.value;
            (if value < least { value } else { least }, if value > most { value } else { most })
        });
        let (bits, scale) = ((entries.len().ilog2() + 1).clamp(7, 11), 0.999 / (most - least));
        let key = |entry: &Entry| {
            let share = ((entry.value - least) * scale) as f32;
            let key = share.to_bits().saturating_sub(1f32.to_bits() - (1 << KEY_BITS));
            // A range that overflows leaves one key for all.
            if scale.is_normal() { key >> (KEY_BITS - 2 * bits) } else { 0 }
        };
        keys.clear();
        keys.extend(entries.iter().map(key).zip(0..entries.len() as u32));
        let digits = |key: u32| ((key % (1 << bits)) as usize, (key >> bits) as usize);
        places.clear();
        places.resize(2 << bits, 0);
        let (lows, highs) = places.split_at_mut(1 << bits);
        scatter(
            keys.len(),
            |i| digits(keys[i].0),
            |(low, high)| {
                lows[low] += 1;
                highs[high] += 1;
            },
        );
        counts_to_starts(lows);
        counts_to_starts(highs);
        halfway.resize(keys.len(), (0, 0));
        distribute(|i| (digits(keys[i].0).0, keys[i]), lows, halfway);
        distribute(|i| (digits(halfway[i].0).1, entries[halfway[i].1 as usize]), highs, out);

        let mut rest = out;
        while let Some(at) = rest.windows(2).position(|pair| { pair[1].value } < { pair[0].value })
        {
            let shared = key(&rest[at]);
            let start = at - rest[..at].iter().rev().take_while(|e| key(e) == shared).count();
            let end = at + rest[at..].iter().take_while(|e| key(e) == shared).count();
            sort_by_comparing(&mut rest[start..end]);
            rest = &mut rest[end..];
        }
    }
}

fn sort_by_comparing(entries: &mut [Entry]) {
    entries.sort_by(|a, b| { a.value }.total_cmp(&{ b.value }));
}

/// Fills `out` with the items that `read` gives, each at the next place of its slot.
#[inline(always)]
fn distribute<T>(read: impl Fn(usize) -> (usize, T), places: &mut [u32], out: &mut [T]) {
    scatter(out.len(), read, |(slot, item)| {
        let place = places[slot];
        (places[slot], out[place as usize]) = (place + 1, item);
    });
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn every_way_agrees_with_a_stable_sort() {
        let shapes: [fn(f64) -> f64; 7] = [
            |u| (40.0 * u).round() - 9.0,
            |u| u - 0.5,
            |u| (60.0 * u).exp(),
            |u| (20.0 * u).round() / 7.0,
            |u| if u < 0.01 { -1e9 } else { u },
            |u| (2.0 * u - 1.0) * f64::MAX,
            |u| 5e-324 * (1.0 + 99.0 * u),
        ];
        let (mut rng, mut sorter) = (rand_pcg::Pcg64::seed_from_u64(0), Sorter::default());
        for len in [0, 5, 33, 5000, 300] {
            for shape in shapes {
                let mut entries =
                    Vec::from_iter((0..len).map(|i| Entry::new(i, shape(rng.random()))));
                let mut expected = entries.clone();
                sort_by_comparing(&mut expected);
                sorter.sort(&mut entries);
                assert!(entries.iter().map(|e| e.index).eq(expected.iter().map(|e| e.index)));
            }
        }
    }
}
