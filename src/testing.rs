//! Seeded matrices in every layout, for the kernels' tests.

use rand::{Rng, SeedableRng};

use crate::matrix::{Indices, Major, Matrix, Norm, Pattern, Values};

pub struct Sample {
    pub class_of: Vec<u32>,
    shape: (usize, usize),
    by_rows: Vec<f64>,
    by_columns: Vec<f32>,
    csr: (Vec<f32>, Vec<i32>, Vec<i32>),
    csc: (Vec<f32>, Vec<i32>, Vec<i32>),
}

impl Sample {
    /// Odd multiples of 1/8, exact in every type, in columns from nearly empty to full.
    pub fn new(rows: usize, columns: usize, classes: u32) -> Self {
        let mut rng = rand_pcg::Pcg64::seed_from_u64((rows * columns) as u64);
        let mut value = |at: usize| {
            let present = rng.random_bool([1.0, 0.5, 0.03][at % columns % 3]);
            if present { f64::from(rng.random_range(-6..10)) / 4.0 + 0.125 } else { 0.0 }
        };
        let by_rows: Vec<f64> = (0..rows * columns).map(&mut value).collect();
        let by_columns: Vec<f32> =
            (0..rows * columns).map(|at| by_rows[at % rows * columns + at / rows] as f32).collect();
        Self {
            class_of: (0..rows).map(|_| rng.random_range(0..classes)).collect(),
            shape: (rows, columns),
            csr: compress(&by_rows.iter().map(|&x| x as f32).collect::<Vec<_>>(), columns),
            csc: compress(&by_columns, rows),
            by_rows,
            by_columns,
        }
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.by_rows[row * self.shape.1 + column]
    }

    pub fn distance(&self, norm: Norm, a: usize, b: usize) -> f64 {
        let gaps = (0..self.shape.1).map(|column| (self.at(a, column) - self.at(b, column)).abs());
        match norm {
            Norm::Euclidean => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
            Norm::Manhattan => gaps.sum(),
        }
    }

    /// C order, Fortran order, CSR and CSC.
    pub fn layouts(&self) -> Vec<Matrix<'_>> {
        let dense = [
            (Major::Rows, Values::F64(&self.by_rows), None),
            (Major::Columns, Values::F32(&self.by_columns), None),
        ];
        let sparse = [(Major::Rows, &self.csr), (Major::Columns, &self.csc)].map(
            |(major, (values, indices, starts))| {
                let pattern =
                    Pattern { indices: Indices::I32(indices), starts: Indices::I32(starts) };
                (major, Values::F32(values), Some(pattern))
            },
        );
        let view =
            |(major, values, pattern)| Matrix::new(self.shape, major, values, pattern).unwrap();
        dense.into_iter().chain(sparse).map(view).collect()
    }

    /// The layouts that can be read by rows.
    pub fn with_rows(&self) -> Vec<Matrix<'_>> {
        self.layouts()[..3].to_vec()
    }
}

fn compress(dense: &[f32], len: usize) -> (Vec<f32>, Vec<i32>, Vec<i32>) {
    let (mut values, mut indices, mut starts) = (Vec::new(), Vec::new(), vec![0]);
    for lane in dense.chunks(len) {
        for (&value, index) in lane.iter().zip(0..).filter(|&(&value, _)| value != 0.0) {
            values.push(value);
            indices.push(index);
        }
        starts.push(values.len() as i32);
    }
    (values, indices, starts)
}
