//! A copy of the non-zeros by columns, for a method that reads them many times.

use super::{Indices, Major, Matrix, Pattern, Values};
use crate::buffer::zeroed;
use crate::error::Result;
use crate::exec::Context;

pub struct Compressed {
    shape: (usize, usize),
    values: Vec<f64>,
    rows: Vec<i32>,
    starts: Vec<i64>,
}

impl Compressed {
    /// Nothing where the copy would be no quicker to read than the matrix.
    pub fn of(ctx: &Context, matrix: &Matrix) -> Result<Option<Self>> {
        let is_csc = matrix.major == Major::Columns && matrix.pattern.is_some();
        if is_csc || matrix.rows > i32::MAX as usize || matrix.density() > 0.25 {
            return Ok(None);
        }
        ctx.begin("copying", matrix.columns);
        type Stripe = (Vec<f64>, Vec<i32>, Vec<usize>);
        let stripes = matrix.map_columns(
            ctx,
            || (),
            |(), out: &mut Stripe, _, entries| {
                out.0.extend(entries.iter().map(|entry| entry.value));
                out.1.extend(entries.iter().map(|entry| entry.index as i32));
                out.2.push(out.0.len());
                Ok(())
            },
        )?;
        let total = [stripes.iter().map(|stripe| stripe.0.len()).sum()];
        let (mut values, mut rows, mut starts) = (zeroed(&total)?, zeroed(&total)?, vec![0]);
        for (own_values, own_rows, ends) in stripes {
            let start = starts[starts.len() - 1] as usize;
            values[start..][..own_values.len()].copy_from_slice(&own_values);
            rows[start..][..own_rows.len()].copy_from_slice(&own_rows);
            starts.extend(ends.iter().map(|end| (start + end) as i64));
            ctx.check()?;
        }
        Ok(Some(Self { shape: (matrix.rows, matrix.columns), values, rows, starts }))
    }

    pub fn view(&self) -> Matrix<'_> {
        let (indices, starts) = (Indices::I32(&self.rows), Indices::I64(&self.starts));
        let ((rows, columns), values) = (self.shape, Values::F64(&self.values));
        Matrix {
            rows,
            columns,
            major: Major::Columns,
            values,
            pattern: Some(Pattern { indices, starts }),
        }
    }
}
