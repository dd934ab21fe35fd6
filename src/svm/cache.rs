//! Rows of a kernel matrix, computed in batches on demand and kept within a memory budget.

use super::KernelMatrix;
use crate::buffer::Aligned;
use crate::error::Result;
use crate::exec::Context;

pub struct KernelCache<'a> {
    pub kernel: &'a KernelMatrix<'a>,
    values: Aligned<f64>,
    /// The distance between slots: an odd number of cache lines, to spread them over the sets.
    stride: usize,
    slot_of: Vec<Option<usize>>,
    /// Each slot's last use, and the row that it holds.
    slots: Vec<(u64, Option<u32>)>,
    clock: u64,
}

impl<'a> KernelCache<'a> {
    /// Holds as many rows as `bytes` allow, and at least 64. Unused slots take no real memory.
    pub fn new(kernel: &'a KernelMatrix, bytes: usize) -> Result<Self> {
        let n = kernel.basis.rows;
        let stride = (n.div_ceil(8) | 1) * 8;
        let capacity = (bytes / (8 * stride)).max(64).min(n);
        let values = Aligned::zeroed(&[capacity, stride])?;
        Ok(Self {
            kernel,
            values,
            stride,
            slot_of: vec![None; n],
            slots: vec![(0, None); capacity],
            clock: 0,
        })
    }

    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    /// Makes these rows, at most [`Self::capacity`] of them, available to [`Self::row`].
    pub fn load(&mut self, ctx: &Context, rows: &[u32]) -> Result<()> {
        self.clock += 1;
        let mut missing = Vec::new();
        for &row in rows {
            match self.slot_of[row as usize] {
                Some(slot) => self.slots[slot].0 = self.clock,
                None => missing.push(row),
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        let mut oldest: Vec<_> = self.values.chunks_mut(self.stride).enumerate().collect();
        oldest
            .select_nth_unstable_by_key(missing.len() - 1, |&(slot, _)| (self.slots[slot].0, slot));
        let mut out = Vec::with_capacity(missing.len());
        for (&row, (slot, values)) in missing.iter().zip(oldest) {
            if let (_, Some(evicted)) =
                std::mem::replace(&mut self.slots[slot], (self.clock, Some(row)))
            {
                self.slot_of[evicted as usize] = None;
            }
            self.slot_of[row as usize] = Some(slot);
            out.push(values);
        }
        self.kernel.fill(ctx, &missing, &mut out)
    }

    pub fn row(&self, row: u32) -> &[f64] {
        let slot = self.slot_of[row as usize].expect("the row was loaded");
        &self.values[slot * self.stride..][..self.slot_of.len()]
    }
}
