//! Sorting a column's entries by value.

use super::Entry;
use super::simd::scatter;

/// Scratch space.
#[derive(Default)]
pub struct Sorter {
    keys: Vec<u64>,
    places: Vec<u32>,
    copy: Vec<Entry>,
}

impl Sorter {
    /// Puts entries without NaN in ascending order of value. Equal ones keep their order.
    pub fn sort(&mut self, entries: &mut [Entry]) {
        if entries.len() > 20 && !entries.is_sorted_by_key(|entry| entry.value) {
            entries.clone_into(&mut self.copy);
            if self.sort_by_counting(entries) {
                return;
            }
            self.sort_nearly(entries);
        }
        // This takes one pass where they are in order already.
        entries.sort_by(|a, b| { a.value }.total_cmp(&{ b.value }));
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
        let mut total = 0;
        for place in places.iter_mut() {
            total += std::mem::replace(place, total);
        }
        let read = |i: usize| (slot(i), entries[i]);
        scatter(entries.len(), read, |(slot, entry)| {
            let place = places[slot];
            (places[slot], out[place as usize]) = (place + 1, entry);
        });
        true
    }

    /// Plain integers sort three times as fast, so the position takes the value's last bits.
    fn sort_nearly(&mut self, out: &mut [Entry]) {
        let positions = out.len().next_power_of_two() as u64 - 1;
        self.keys.clear();
        self.keys.extend(self.copy.iter().zip(0..).map(|(entry, position)| {
            let bits = entry.value.to_bits();
            (bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)) & !positions | position
        }));
        self.keys.sort_unstable();
        for (entry, key) in out.iter_mut().zip(&self.keys) {
            *entry = self.copy[(key & positions) as usize];
        }
    }
}
