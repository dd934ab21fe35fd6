//! The linear SVM as a learner for elimination (Guyon et al., 2002). Each round starts from the
//! duals of the last.

use super::columns::{Columns, is_dense};
use super::descent::{Centring, Machine, Problem};
use super::products::{DenseRows, Pairs, Products, SparseRows};
use crate::elimination::Learner;
use crate::error::Result;
use crate::exec::Context;
use crate::matrix::{Matrix, Space};

pub struct LinearSvm<'a> {
    problem: Problem<'a>,
    store: Columns,
    machines: Vec<Machine>,
    centring: Centring,
    engine: Option<Engine>,
    /// The survivors' non-zeros; and those, and their sum of squares, when the engine was built.
    nonzeros: usize,
    built: (usize, f64),
    pub converged: bool,
}

enum Engine {
    Pairs(Pairs),
    Dense(DenseRows),
    Rows(SparseRows),
}

impl<'a> LinearSvm<'a> {
    pub fn new(ctx: &Context, matrix: &Matrix, space: Space, problem: Problem<'a>) -> Result<Self> {
        let zeros = vec![0.0; matrix.rows];
        Ok(Self {
            store: Columns::new(ctx, matrix, space)?,
            machines: problem
                .contrasts
                .iter()
                .map(|&class| Machine::new(&problem, class))
                .collect(),
            centring: Centring {
                squared_norms: zeros.clone(),
                along_means: zeros,
                means_squared: 0.0,
            },
            problem,
            engine: None,
            nonzeros: 0,
            built: (0, 0.0),
            converged: true,
        })
    }

    fn account(&mut self, columns: &[usize], sign: f64) {
        let Centring { squared_norms, along_means, means_squared } = &mut self.centring;
        for (at, &column) in columns.iter().enumerate() {
            self.store.prefetch(|ahead| columns.get(at + ahead).copied());
            let mean = self.problem.means[column];
            *means_squared += sign * mean * mean;
            self.store.get(column).add_moments(sign, sign * mean, squared_norms, along_means);
        }
    }

    /// A step on the products of pairs costs a vector of rows, and one on the rows their entries.
    fn prefers_pairs(&self, columns: usize) -> bool {
        let pairs = self.store.rows.pow(2);
        // Making the pairs costs as much as a sweep over dense rows for every few of them.
        if self.is_dense(columns) && self.store.rows > 50 * self.problem.passes.max(8) {
            return false;
        }
        // Beyond the L2 cache, a pair costs as much as an entry.
        if pairs <= 100_000 { pairs <= 16 * self.nonzeros } else { 2 * pairs <= self.nonzeros }
    }

    fn is_dense(&self, columns: usize) -> bool {
        is_dense(self.nonzeros, self.store.rows * columns)
    }

    fn build(&mut self, ctx: &Context, columns: &[usize]) -> Result<()> {
        self.centring.squared_norms.fill(0.0);
        self.centring.along_means.fill(0.0);
        (self.centring.means_squared, self.engine) = (0.0, None);
        self.account(columns, 1.0);
        self.nonzeros = columns.iter().map(|&column| self.store.nonzeros(column)).sum();
        self.built = (self.nonzeros, self.centring.squared_norms.iter().sum());
        self.engine = Some(if self.prefers_pairs(columns.len()) {
            Engine::Pairs(Pairs::new(ctx, &self.store, columns)?)
        } else if self.is_dense(columns.len()) {
            Engine::Dense(DenseRows::new(ctx, &self.store, columns)?)
        } else {
            Engine::Rows(SparseRows::new(ctx, &self.store, columns)?)
        });
        Ok(())
    }

    /// Brings the engine to the surviving columns, and returns whether the sums still hold.
    fn shrink(&mut self, ctx: &Context, columns: &[usize], dropped: &[usize]) -> Result<bool> {
        self.account(dropped, -1.0);
        self.nonzeros -= dropped.iter().map(|&column| self.store.nonzeros(column)).sum::<usize>();
        // Taking away much larger columns than remain leaves mostly rounding.
        let is_sound = self.centring.squared_norms.iter().sum::<f64>() > 1e-6 * self.built.1;
        let (prefers_pairs, is_compact) =
            (self.prefers_pairs(columns.len()), 8 * self.nonzeros > self.built.0);
        match &mut self.engine {
            Some(Engine::Pairs(pairs)) if is_sound && prefers_pairs => {
                pairs.change(ctx, &self.store, dropped, -1.0).map(|()| false)
            }
            Some(Engine::Rows(rows)) if is_sound && is_compact => {
                rows.remove(ctx, dropped).map(|()| true)
            }
            _ => self.build(ctx, columns).map(|()| false),
        }
    }
}

fn train(
    ctx: &Context,
    (problem, centring): (&Problem, &Centring),
    machines: &mut [Machine],
    products: &impl Products,
    (cost, sums_hold): (usize, bool),
) -> Result<bool> {
    let converged = ctx.map(10 * cost * machines.len(), machines, |machine| {
        if !sums_hold {
            machine.recompute_sum(products);
        }
        machine.train(ctx, (problem, centring), products, cost)
    })?;
    Ok(converged.into_iter().all(|machine| machine))
}

impl Learner for LinearSvm<'_> {
    fn weigh(&mut self, ctx: &Context, columns: &[usize], dropped: &[usize]) -> Result<Vec<f64>> {
        let sums_hold = self.shrink(ctx, columns, dropped)?;
        let (given, rows) = ((&self.problem, &self.centring), self.store.rows);
        let (engine, machines) = (self.engine.as_ref().expect("built above"), &mut self.machines);
        self.converged &= match engine {
            Engine::Pairs(pairs) => train(ctx, given, machines, pairs, (10 * rows, sums_hold))?,
            Engine::Dense(all) => {
                train(ctx, given, machines, all, (self.nonzeros / 4 + 10 * rows, sums_hold))?
            }
            Engine::Rows(all) => {
                train(ctx, given, machines, all, (self.nonzeros + 10 * rows, sums_hold))?
            }
        };

        let mut squares = vec![0.0; columns.len()];
        for machine in &self.machines {
            let sums = match engine {
                Engine::Pairs(_) => {
                    self.store.products(ctx, columns, &machine.duals, self.nonzeros)?
                }
                Engine::Dense(_) => machine.sum.clone(),
                Engine::Rows(all) => {
                    all.survivors.iter().map(|&at| machine.sum[at as usize]).collect()
                }
            };
            let total: f64 = machine.duals.iter().sum();
            for ((square, &column), sum) in squares.iter_mut().zip(columns).zip(sums) {
                *square += (sum - total * self.problem.means[column]).powi(2) / 2.0;
            }
        }
        Ok(squares)
    }
}
