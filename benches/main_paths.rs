//! The main paths, through the Rust API. Run `cargo bench`, or `cargo bench -- gram` for a group.

use criterion::{Criterion, Throughput};
use sigmoments::kernel::{PathKernel, SignatureKernel, UntruncatedKernel};
use sigmoments::mmd::{DMatrix, Design, Embedding, PermutationTest};
use sigmoments::process::{Brownian, Simulator};
use sigmoments::signature::Scheme;
use sigmoments::simd::{Arithmetic, Isa, Lanes, Level, Number, Task, Vector};
use sigmoments::state::{Argument, State, VectorKernel};
use sigmoments::{Batch, Run};
use std::hint::black_box;
use std::time::Duration;

fn paths(count: usize, points: usize, channels: usize) -> Batch {
    Brownian { channels, ..Brownian::default() }
        .simulate(count, points - 1, count as u64, Run::default())
        .unwrap()
}

/// The Gaussian kernel as a user would write it.
struct OwnGauss;

impl VectorKernel for OwnGauss {
    fn argument(&self) -> Argument {
        Argument::SquaredDistance
    }

    #[inline(always)]
    fn formula<N: Number>(&self, squared_distance: N) -> N {
        (squared_distance * -0.5).exp()
    }
}

fn gram(criterion: &mut Criterion) {
    let batch = paths(100, 101, 5);
    let gauss = State::Gauss { gamma: 0.5 };
    let kernels: [(&str, &dyn PathKernel); 5] = [
        ("gauss, order 1", &SignatureKernel::new(gauss, 4).unwrap().with_order(1).unwrap()),
        (
            "a user's gauss, order 1",
            &SignatureKernel::new(OwnGauss, 4).unwrap().with_order(1).unwrap(),
        ),
        ("gauss, order 4", &SignatureKernel::new(gauss, 4).unwrap()),
        ("linear, order 4", &SignatureKernel::new(State::Linear, 4).unwrap()),
        ("untruncated", &UntruncatedKernel::new(State::Linear, 1e-8).unwrap()),
    ];
    for (name, kernel) in kernels {
        criterion.bench_function(&format!("gram/{name}"), |bencher| {
            bencher.iter(|| kernel.gram(&batch, Run::default()).unwrap())
        });
    }
}

fn signatures(criterion: &mut Criterion) {
    for (count, points, channels, depth) in
        [(1000, 100, 2, 6), (128, 512, 8, 5), (1, 100_000, 3, 4), (10_000, 20, 3, 3)]
    {
        let batch = paths(count, points, channels);
        let scheme = Scheme::new(channels, depth).unwrap();
        let name = format!("signatures/{count}x{points}x{channels}, depth {depth}");
        criterion.bench_function(&name, |bencher| {
            bencher.iter(|| scheme.signatures(&batch, Run::default()).unwrap())
        });
    }
}

fn tests(criterion: &mut Criterion) {
    let (x, y) = (paths(50, 101, 1), paths(51, 101, 1));
    criterion.bench_function("tests/default", |bencher| {
        bencher.iter(|| sigmoments::compare(&x, &y).unwrap())
    });
    let gram = DMatrix::from_fn(2000, 2000, |i, j| (i as f64 - j as f64).cos());
    let design = Design::independent(1000, 1000).unwrap();
    criterion.bench_function("tests/999 permutations of 2000", |bencher| {
        bencher.iter(|| {
            PermutationTest::default()
                .run(Embedding::Gram(gram.as_view()), &design, Run::default())
                .unwrap()
        });
    });
}

fn csv(criterion: &mut Criterion) {
    let batch = paths(1000, 200, 3);
    let rows = batch.iter().enumerate().flat_map(|(id, path)| {
        path.points()
            .enumerate()
            .map(move |(t, x)| format!("{id},{t},{},{},{}\n", x[0], x[1], x[2]))
    });
    let long: String = ["id,t,a,b,c\n".to_owned()].into_iter().chain(rows).collect();
    let wide: String = batch
        .iter()
        .map(|path| {
            path.values().iter().map(|value| format!("{value:.6}")).collect::<Vec<_>>().join(",")
                + "\n"
        })
        .collect();
    for (name, text) in [("long", long), ("rows", wide)] {
        let mut group = criterion.benchmark_group("csv");
        group.throughput(Throughput::BytesDecimal(text.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                sigmoments_io::read_text("paths.csv", text.as_bytes(), &Default::default()).unwrap()
            })
        });
    }
}

/// Multiply-adds on registers that never wait for each other: the machine's limit.
struct Peak;

impl Peak {
    const ROUNDS: usize = 2_000_000;
    const REGISTERS: usize = 12;
}

impl Task<f64> for Peak {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, f64>) {
        let (mut sums, factor): (Vector<S, f64, { Self::REGISTERS }>, _) =
            (black_box(lanes.one().repeat()), black_box(lanes.constant(0.5)).repeat());
        for _ in 0..Self::ROUNDS {
            sums = sums.mul_add(factor, factor);
        }
        black_box(sums);
    }
}

fn peak(criterion: &mut Criterion) {
    let count = Peak::ROUNDS
        * Peak::REGISTERS
        * Level::current().width::<f64>()
        * rayon::current_num_threads();
    let mut group = criterion.benchmark_group("peak");
    group.throughput(Throughput::Elements(count as u64));
    group.bench_function("multiply-adds", |bencher| {
        bencher.iter(|| rayon::broadcast(|_| Level::current().run(Peak)))
    });
}

fn main() {
    let brief = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    let mut criterion = brief.configure_from_args();
    for group in [gram, signatures, tests, csv, peak] {
        group(&mut criterion);
    }
    criterion.final_summary();
}
