//! One row or column. The value type and index width are matched here, once a lane.

use std::ops::Range;

use super::simd::{prefetch, scatter, vectorized};

/// How many entries ahead a scatter asks for its cells, to hide the latency of main memory.
pub(super) const LOOKAHEAD: usize = 128;

#[derive(Clone, Copy)]
pub enum Values<'a> {
    F64(&'a [f64]),
    F32(&'a [f32]),
    I64(&'a [i64]),
    I32(&'a [i32]),
    I16(&'a [i16]),
    I8(&'a [i8]),
    U64(&'a [u64]),
    U32(&'a [u32]),
    U16(&'a [u16]),
    U8(&'a [u8]),
}

#[derive(Clone, Copy)]
pub enum Indices<'a> {
    I32(&'a [i32]),
    I64(&'a [i64]),
}

macro_rules! with_values {
    ($values:expr, $slice:ident => $body:expr) => {
        with_values!(@ $values, $slice, $body, F64 F32 I64 I32 I16 I8 U64 U32 U16 U8)
    };
    (@ $values:expr, $slice:ident, $body:expr, $($kind:ident)*) => {
        match $values {
            $(#[allow(clippy::unnecessary_cast)] Values::$kind($slice) => $body,)*
        }
    };
}

macro_rules! with_indices {
    ($indices:expr, $slice:ident => $body:expr) => {
        match $indices {
            Indices::I32($slice) => $body,
            Indices::I64($slice) => $body,
        }
    };
}
pub(super) use with_indices;

impl Values<'_> {
    pub(super) fn len(&self) -> usize {
        with_values!(self, values => values.len())
    }
}

impl Indices<'_> {
    pub(super) fn len(&self) -> usize {
        with_indices!(self, indices => indices.len())
    }

    #[inline]
    pub(super) fn at(&self, position: usize) -> usize {
        with_indices!(self, indices => indices[position] as usize)
    }

    /// The first position in an ascending `range` that holds `bound` or more, else its end.
    #[inline]
    pub(super) fn first_at_least(&self, range: Range<usize>, bound: usize) -> usize {
        if range.is_empty() || self.at(range.start) >= bound {
            range.start
        } else if self.at(range.end - 1) < bound {
            range.end
        } else {
            range.start
                + with_indices!(self, all => all[range].partition_point(|&i| (i as usize) < bound))
        }
    }
}

#[derive(Clone, Copy)]
pub struct Lane<'a> {
    values: Values<'a>,
    start: usize,
    len: usize,
    places: Places<'a>,
}

#[derive(Clone, Copy)]
enum Places<'a> {
    /// Every index from `first` on, with the values `step` apart.
    Dense {
        first: usize,
        step: usize,
    },
    Sparse(Indices<'a>),
}

impl<'a> Lane<'a> {
    #[inline]
    pub(super) fn dense(values: Values<'a>, start: usize, len: usize, step: usize) -> Self {
        Self { values, start, len, places: Places::Dense { first: 0, step } }
    }

    #[inline]
    pub(super) fn sparse(values: Values<'a>, indices: Indices<'a>, stored: Range<usize>) -> Self {
        Self { values, start: stored.start, len: stored.len(), places: Places::Sparse(indices) }
    }

    pub(super) fn stored(&self) -> usize {
        self.len
    }

    /// The part of a whole lane whose indices lie in `range`.
    #[inline]
    pub fn within(self, range: Range<usize>) -> Self {
        match self.places {
            Places::Dense { step, .. } => Self {
                start: self.start + range.start * step,
                len: range.len(),
                places: Places::Dense { first: range.start, step },
                ..self
            },
            Places::Sparse(indices) => {
                let end = self.start + self.len;
                let start = indices.first_at_least(self.start..end, range.start);
                Self { start, len: indices.first_at_least(start..end, range.end) - start, ..self }
            }
        }
    }

    /// Visits the index and value of each stored entry, stored zeros included.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, f64)) {
        let stored = self.start..self.start + self.len;
        with_values!(self.values, values => match self.places {
            Places::Dense { first, step } => {
                for i in 0..self.len {
                    visit(first + i, values[self.start + i * step] as f64);
                }
            }
            Places::Sparse(indices) => with_indices!(indices, indices => {
                let (indices, values) = (&indices[stored.clone()], &values[stored]);
                let read = |i: usize| (indices[i] as usize, values[i] as f64);
                scatter(self.len, read, |(index, value)| visit(index, value));
            }),
        })
    }

    /// Runs `write(read(index, code))` on the stored entries of a lane of small whole numbers.
    #[inline(always)]
    pub fn scatter_codes<T>(&self, read: impl Fn(usize, usize) -> T, mut write: impl FnMut(T)) {
        if let (Values::U8(codes), Places::Dense { first, step: 1 }) = (self.values, self.places) {
            let codes = &codes[self.start..][..self.len];
            return scatter(codes.len(), |at| read(first + at, codes[at].into()), write);
        }
        self.for_each(|index, code| write(read(index, code as usize)));
    }

    /// Updates `cells[index - first]` with each entry of a sparse lane, and meanwhile asks for
    /// the cells of its further entries and then those of the lane `later`.
    #[inline(always)]
    pub(super) fn scatter<C: Copy>(
        &self,
        later: Self,
        first: usize,
        cells: &mut [C],
        update: impl Fn(C, f64) -> C,
    ) {
        let Places::Sparse(indices) = self.places else { unreachable!("the lane is sparse") };
        let split = self.len.saturating_sub(LOOKAHEAD);
        let runs = [(0..split, self.start + LOOKAHEAD), (split..self.len, later.start)];
        with_values!(self.values, values => with_indices!(indices, all => vectorized!(
            for (run, ahead) in runs {
                let (len, start) = (run.len(), self.start + run.start);
                // Rows come class by class, so the processor cannot foresee their values.
                let ahead = ahead.min(all.len() - len);
                let (later, values) = (&values[ahead..], &values[start..][..len]);
                let (indices, ahead) = (&all[start..][..len], &all[ahead..][..len]);
                let slot = |index| (index as usize).wrapping_sub(first);
                let read = |i: usize| (i, slot(indices[i]), values[i] as f64, slot(ahead[i]));
                scatter(len, read, |(i, slot, value, ahead)| {
                    if i % 4 == 0 {
                        prefetch(later, i);
                    }
                    prefetch(cells, ahead);
                    cells[slot] = update(cells[slot], value);
                });
            }
        )))
    }

    /// Asks for the start of the lane.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        let start = self.start..self.start + self.len.min(2 * LOOKAHEAD);
        match self.places {
            Places::Sparse(indices) => {
                with_indices!(indices, all => start.step_by(16).for_each(|at| prefetch(all, at)));
                with_values!(self.values, values => prefetch(values, self.start));
            }
            Places::Dense { .. } => with_values!(self.values, values => {
                (start.start..start.end + 7).step_by(8).for_each(|at| prefetch(values, at))
            }),
        }
    }

    /// The stored values, borrowed if they are adjacent f64 and else converted into `scratch`.
    #[inline]
    pub(super) fn read<'s>(&self, scratch: &'s mut [f64]) -> &'s [f64]
    where
        'a: 's,
    {
        if let (Values::F64(values), 1) = (self.values, self.step()) {
            return &values[self.start..][..self.len];
        }
        self.copy_to(&mut scratch[..self.len]);
        &scratch[..self.len]
    }

    /// The stored values, if they are adjacent f32.
    #[inline]
    pub(super) fn singles(&self) -> Option<&'a [f32]> {
        let (Values::F32(values), 1) = (self.values, self.step()) else { return None };
        Some(&values[self.start..][..self.len])
    }

    /// Fills `out` with the stored values.
    pub(super) fn copy_to(&self, out: &mut [f64]) {
        let step = self.step();
        with_values!(self.values, values => {
            let values = &values[self.start..];
            if step == 1 {
                vectorized!(for (out, &value) in out.iter_mut().zip(values) {
                    *out = value as f64;
                })
            } else {
                for (i, out) in out.iter_mut().enumerate() {
                    *out = values[i * step] as f64;
                }
            }
        })
    }

    #[inline]
    fn step(&self) -> usize {
        match self.places {
            Places::Dense { step, .. } => step,
            Places::Sparse(_) => 1,
        }
    }
}
