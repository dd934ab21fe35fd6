//! Large allocations: a refusal is an error, where a plain `Vec` would abort the interpreter.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Zeroable;

use crate::error::{Error, Result};

const CACHE_LINE: usize = 64;

/// A zeroed vector with the product of `shape` as its length.
pub fn zeroed<T: Zeroable>(shape: &[usize]) -> Result<Vec<T>> {
    allocate(shape, 0)
}

fn allocate<T: Zeroable>(shape: &[usize], spare: usize) -> Result<Vec<T>> {
    let mut items = (shape.iter().try_fold(1, |len: usize, &n| len.checked_mul(n)))
        .and_then(|len| bytemuck::allocation::try_zeroed_vec(len.checked_add(spare)?).ok())
        .ok_or_else(|| Error::OutOfMemory {
            bytes: shape.iter().map(|&n| n as f64).product::<f64>() * size_of::<T>() as f64,
        })?;
    prefer_huge_pages(&mut items);
    Ok(items)
}

/// With 4 KiB pages, faults and TLB misses cost more than a scatter over a million columns.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(items: &mut [T]) {
    const PAGE: usize = 4096;
    let bytes = size_of_val(items);
    if bytes >= 4 << 20 {
        let start = items.as_mut_ptr().cast::<u8>();
        let skip = start.align_offset(PAGE);
        // SAFETY: the range lies within `items`, and this advice leaves its contents alone.
        unsafe { libc::madvise(start.add(skip).cast(), bytes - skip, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}

/// A zeroed slice that starts on a cache line, so that no vector load straddles two.
pub struct Aligned<T> {
    items: Vec<T>,
    used: Range<usize>,
}

impl<T: Zeroable> Aligned<T> {
    pub fn zeroed(shape: &[usize]) -> Result<Self> {
        let spare = CACHE_LINE / size_of::<T>();
        let items = allocate::<T>(shape, spare)?;
        let start = items.as_ptr().align_offset(CACHE_LINE).min(spare);
        let used = start..start + items.len() - spare;
        Ok(Self { items, used })
    }

    pub fn truncate(&mut self, len: usize) {
        self.used.end = self.used.end.min(self.used.start + len);
    }

    /// The allocation, and the part of it that is in use.
    pub fn into_parts(self) -> (Vec<T>, Range<usize>) {
        (self.items, self.used)
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[self.used.clone()]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[self.used.clone()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impossible_size_is_an_error() {
        for shape in [[usize::MAX, 2], [1 << 30, 1 << 28]] {
            assert!(matches!(zeroed::<f64>(&shape), Err(Error::OutOfMemory { .. })));
        }
    }

    #[test]
    fn aligned_slices_start_on_a_cache_line() {
        let items = Aligned::<f64>::zeroed(&[3, 5]).unwrap();
        assert_eq!((items.len(), items.as_ptr() as usize % CACHE_LINE), (15, 0));
    }
}
