//! Many short lists in one allocation.

use std::ops::{AddAssign, Index, IndexMut};

use bytemuck::Zeroable;

use super::simd::prefetch;
use crate::buffer::zeroed;
use crate::error::Result;

/// Replaces each count by the sum of those before it, and returns the sum of all.
pub(super) fn counts_to_starts<T: AddAssign + Copy + Default>(counts: &mut [T]) -> T {
    let mut total = T::default();
    for count in counts {
        total += std::mem::replace(count, total);
    }
    total
}

pub struct Lists<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

/// Takes the items of a [`Lists::collect`].
pub struct Collector<T> {
    ends: Vec<usize>,
    /// Absent on the first run, which only counts.
    items: Option<Vec<T>>,
}

impl<T> Collector<T> {
    #[inline(always)]
    pub fn push(&mut self, list: usize, item: T) {
        let end = &mut self.ends[list + 1];
        if let Some(items) = &mut self.items {
            items[*end] = item;
        }
        *end += 1;
    }
}

impl<T: Zeroable> Lists<T> {
    /// A counting sort. `produce` runs twice, and must push the same items both times.
    pub fn collect(
        lists: usize,
        produce: impl Fn(&mut Collector<T>) -> Result<()>,
    ) -> Result<Self> {
        let mut collector = Collector { ends: zeroed(&[lists + 1])?, items: None };
        produce(&mut collector)?;
        let total = counts_to_starts(&mut collector.ends);
        collector.items = Some(zeroed(&[total])?);
        produce(&mut collector)?;
        Ok(Self { starts: collector.ends, items: collector.items.unwrap_or_default() })
    }
}

impl<T> Lists<T> {
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Asks for lists that will be read soon. `upcoming(n)` is the list of `n` steps from now.
    #[inline(always)]
    pub fn prefetch(&self, upcoming: impl Fn(usize) -> Option<usize>) {
        if let (Some(near), Some(far)) = (upcoming(8), upcoming(16)) {
            prefetch(&self.starts, far);
            let (start, end) = (self.starts[near], self.starts[near + 1]);
            for at in [start, (start + end) / 2, end.wrapping_sub(1)] {
                prefetch(&self.items, at);
            }
        }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.starts[list]..self.starts[list + 1]]
    }
}

impl<T> IndexMut<usize> for Lists<T> {
    #[inline]
    fn index_mut(&mut self, list: usize) -> &mut [T] {
        &mut self.items[self.starts[list]..self.starts[list + 1]]
    }
}
