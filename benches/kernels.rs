//! The core's kernels by themselves. `benches/compare` times whole fits beside their peers.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use featsel::codes::{Binning, Codes, Method, Rows, Sketch};
use featsel::elimination::eliminate;
use featsel::exec::Context;
use featsel::forest::{Columns, Forest, Target};
use featsel::information::{self, Greedy, Table};
use featsel::linear::{LinearSvm, Problem};
use featsel::matrix::{Grouping, Indices, Major, Matrix, Pattern, RoundedManhattan, Space, Values};
use featsel::neighbours::{Points, Radius, Sums};
use featsel::search::drive;
use featsel::svm::{Kernel, KernelCache, KernelMatrix, Stopping};
use featsel::text::libsvm;
use featsel::text::nips::{self, Format};
use featsel::watermelon::{Estimate, Profiles, Rules, Watermelon};
use featsel::{neighbours, summary, svm};
use rand::{Rng, SeedableRng};

/// Random values in rows of equal length, with two classes.
struct Input {
    name: &'static str,
    shape: (usize, usize),
    values: Vec<f64>,
    pattern: Option<(Vec<i32>, Vec<i32>)>,
    class_of: Vec<u32>,
    weights: Vec<f64>,
    shift: Vec<f64>,
    scale: Vec<f64>,
}

impl Input {
    fn new(name: &'static str, shape @ (rows, columns): (usize, usize), per_row: usize) -> Self {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
        let gap = columns / per_row;
        let pattern = (gap > 1).then(|| {
            let index = |at| (at % per_row * gap + rng.random_range(0..gap)) as i32;
            let indices = (0..rows * per_row).map(index).collect();
            (indices, (0..=rows).map(|row| (row * per_row) as i32).collect())
        });
        Self {
            name,
            shape,
            values: (0..rows * per_row).map(|_| rng.random()).collect(),
            pattern,
            class_of: (0..rows).map(|_| rng.random_range(0..2)).collect(),
            weights: vec![1.0; rows],
            shift: vec![0.0; columns],
            scale: vec![1.0; columns],
        }
    }

    fn matrix(&self) -> Matrix<'_> {
        let pattern = self.pattern.as_ref().map(|(indices, starts)| Pattern {
            indices: Indices::I32(indices),
            starts: Indices::I32(starts),
        });
        Matrix::new(self.shape, Major::Rows, Values::F64(&self.values), pattern).unwrap()
    }

    fn grouping(&self) -> Grouping<'_> {
        Grouping { class_of: &self.class_of, classes: 2, weights: &self.weights }
    }

    fn space(&self) -> Space<'_> {
        Space { shift: &self.shift, scale: &self.scale }
    }
}

fn context() -> Context<'static> {
    Context::new(std::thread::available_parallelism().map_or(1, usize::from))
}

/// Times a kernel on a dense and on a sparse matrix.
fn on_matrices<R>(criterion: &mut Criterion, name: &str, kernel: impl Fn(&Context, &Input) -> R) {
    let (mut group, ctx) = (criterion.benchmark_group(name), context());
    group.sample_size(10);
    for input in [Input::new("dense", (2000, 1000), 1000), Input::new("csr", (2000, 100_000), 500)]
    {
        group.throughput(Throughput::Elements(input.values.len() as u64));
        group
            .bench_function(input.name, |bencher| bencher.iter(|| kernel(&ctx, black_box(&input))));
    }
}

fn summaries(criterion: &mut Criterion) {
    on_matrices(criterion, "summarize", |ctx, input| {
        summary::summarize(ctx, &input.matrix(), input.grouping()).unwrap()
    });
    on_matrices(criterion, "gini", |ctx, input| {
        let nominal = vec![false; input.shape.1];
        summary::gini_gains(ctx, &input.matrix(), input.grouping(), &nominal).unwrap()
    });
}

fn pairs_of_rows(criterion: &mut Criterion) {
    on_matrices(criterion, "relief", |ctx, input| {
        let classes = (&input.class_of[..], 2);
        neighbours::relief_sums(ctx, &input.matrix(), input.space(), classes, &[1], 4, true)
            .unwrap()
    });
    let on_points = |input: &Input, rule: &dyn Fn(&Points) -> Sums| {
        let scale = vec![RoundedManhattan::SPAN; input.shape.1];
        let (offsets, scored) = (vec![0.0; input.shape.0], Vec::from_iter(0..input.shape.0 as u32));
        let space = Space { shift: &input.shift, scale: &scale };
        rule(&Points { matrix: input.matrix(), space, offsets: &offsets, scored: &scored })
    };
    on_matrices(criterion, "relieff", |ctx, input| {
        on_points(input, &|points| {
            let shares = vec![1.0; input.class_of.len()];
            neighbours::relieff(ctx, points, (&input.class_of, 2), 10, &shares, &[0.5; 2]).unwrap()
        })
    });
    on_matrices(criterion, "multisurf", |ctx, input| {
        let target: Vec<f64> = input.class_of.iter().map(|&class| class.into()).collect();
        let shares = &vec![1.0; target.len()];
        let radius =
            Radius { adaptive: true, starred: false, target: &target, shares, paired: true };
        on_points(input, &|points| neighbours::surf(ctx, points, radius).unwrap())
    });
    on_matrices(criterion, "svm", |ctx, input| {
        let gaussian = Kernel { coef0: 0.0, degree: 0, gamma: 0.01 };
        let kernel = KernelMatrix::new(ctx, input.matrix(), gaussian, input.space()).unwrap();
        let mut cache = KernelCache::new(&kernel, 1 << 30).unwrap();
        let positive = input.class_of.iter().map(|&class| class == 1).collect();
        let stopping = Stopping { tolerance: 1e-4, max_steps: usize::MAX };
        svm::solve(ctx, &mut cache, positive, 0.5, stopping).unwrap()
    });
}

fn information(criterion: &mut Criterion) {
    let table = |ctx: &Context, input: &Input, method| {
        let rows = Rows::new(&input.class_of, 2, &input.weights, false);
        let (binning, nominal) = (Binning { method, count: None }, vec![false; input.shape.1]);
        let codes = Codes::new(ctx, &input.matrix(), rows, binning, (&nominal, &[])).unwrap();
        Table::new(ctx, codes, false).unwrap()
    };
    on_matrices(criterion, "sketch", |ctx, input| {
        Sketch::of(ctx, &input.matrix(), &Rows::new(&input.class_of, 2, &input.weights, false))
            .unwrap()
    });
    on_matrices(criterion, "mdl", |ctx, input| table(ctx, input, Method::Mdl));
    on_matrices(criterion, "jmi", |ctx, input| {
        drive(
            ctx,
            &mut Greedy::new(&table(ctx, input, Method::Quantile), information::Criterion::Jmi),
            &[],
            20,
        )
        .unwrap()
    });
}

fn forest(criterion: &mut Criterion) {
    on_matrices(criterion, "forest", |ctx, input| {
        let (rows, nominal) =
            (Rows::new(&input.class_of, 2, &input.weights, false), vec![false; input.shape.1]);
        let columns = Columns::new(ctx, &input.matrix(), &rows, (&nominal, &[])).unwrap();
        let (target, tries) = (Target::Classes(&input.class_of, &[1.0; 2]), input.shape.1.isqrt());
        let forest =
            Forest { target, trees: 20, tries, max_depth: usize::MAX, permutes: true, seed: 0 };
        forest.importances(ctx, &columns).unwrap()
    });
}

fn watermelon(criterion: &mut Criterion) {
    on_matrices(criterion, "watermelon", |ctx, input| {
        let estimate = Estimate {
            corrected: true,
            discrete: false,
            against_rest: false,
            min_bandwidth: 0.3,
            grid_size: 1000,
            min_edges: 10,
        };
        let rules =
            Rules { correlation_threshold: 0.5, information_threshold: 0.5, balances: true };
        let profiles = Profiles::new(ctx, &input.matrix(), (&input.class_of, 2), estimate).unwrap();
        drive(ctx, &mut Watermelon::new(&profiles, rules), &[], 20).unwrap()
    });
}

fn linear_models(criterion: &mut Criterion) {
    on_matrices(criterion, "transposed product", |ctx, input| {
        let (vectors, mut out) = (vec![[1.0; 8]; input.shape.0], vec![[0.0; 8]; input.shape.1]);
        input.matrix().transposed_product(ctx, &input.shift, &vectors, &mut out).unwrap();
        out
    });
    on_matrices(criterion, "svm-rfe", |ctx, input| {
        let (class_of, ridges, means) = (&input.class_of[..], &input.weights[..], &input.shift[..]);
        let problem = Problem {
            class_of,
            contrasts: &[1],
            ridges,
            means,
            tolerance: 0.01,
            max_sweeps: 50,
            passes: 2,
        };
        let mut svm = LinearSvm::new(ctx, &input.matrix(), input.space(), problem).unwrap();
        let sizes: Vec<usize> = (0..8).map(|round| input.shape.1 >> round).collect();
        eliminate(ctx, &mut svm, (0..input.shape.1).collect(), &[], &sizes).unwrap()
    });
}

fn parsing(criterion: &mut Criterion) {
    let line: String = (1..=500).map(|index| format!("{}:{} ", 40 * index, index % 97)).collect();
    let (text, ctx) = ((line + "\n").repeat(2000), context());
    let parse = || nips::parse(&ctx, text.as_bytes(), Format::Pairs, (2000, 20_000)).unwrap();
    let mut group = criterion.benchmark_group("parse");
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("pairs", |bencher| bencher.iter(parse));
    let labelled = text.lines().map(|line| format!("1 {line}\n")).collect::<String>();
    group.bench_function("libsvm", |bencher| {
        bencher.iter(|| libsvm::parse(&ctx, labelled.as_bytes()).unwrap())
    });
}

criterion_group!(
    benches,
    summaries,
    pairs_of_rows,
    information,
    forest,
    watermelon,
    linear_models,
    parsing
);
criterion_main!(benches);
