//! Symmetric tables, of which half is computed.

use crate::error::Result;
use crate::exec::{Context, blocks};

/// Visits each cell above the diagonal of a table of `n` x `n`, and its mirror image. Rows lie
/// `stride` apart.
pub fn for_each_mirrored(
    ctx: &Context,
    table: &mut [f64],
    (n, stride): (usize, usize),
    visit: impl Fn(&mut f64, &mut f64),
) -> Result<()> {
    for rows in blocks(0..n, 64) {
        for columns in blocks(0..rows.end, 32) {
            for row in rows.clone() {
                let (above, own) = table.split_at_mut(row * stride);
                for column in columns.start..columns.end.min(row) {
                    visit(&mut above[column * stride + row], &mut own[column]);
                }
            }
        }
        ctx.check()?;
    }
    Ok(())
}
