//! Loop transformations change no bit of any result, and happen where they should.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use oxyc_testsuite::benchmark::{Benchmark, without_directives};
use oxyc_testsuite::process::{oxyc, root, succeed};
use regex_lite::{Captures, Regex};

/// What a program prints unoptimised and optimised, and its `--emit loops` listing.
fn build_both_ways(source: &str, check: impl Fn(&str, &str)) -> String {
    let work = tempfile::tempdir().unwrap();
    fs::write(work.path().join("p.f"), source).unwrap();
    let [plain, optimised] = ["-O0", "-O2"].map(|level| {
        succeed(oxyc(work.path()).args(["p.f", "-ffixed-line-length-none", level]));
        succeed(&mut Command::new(work.path().join("a.out"))).stdout
    });
    check(&plain, &optimised);
    succeed(oxyc(work.path()).args(["p.f", "-ffixed-line-length-none", "--emit", "loops"])).stdout
}

#[test]
fn the_benchmarks_are_transformed_and_keep_their_results() {
    let wanted = [
        ("adi", "moved innermost"),
        ("cholesky", "blocked"),
        ("fft2d", "very short"),
        ("jacobi", "fused"),
        ("gauss", "blocked"),
        ("linpack", "blocked"),
        ("matmul", "tiled"),
        ("nbody", "moved innermost"),
        ("orthes", "recurrences overlap"),
        ("shallow", "fused"),
        ("sor", "skewed"),
        ("waves", "split"),
    ];
    for benchmark in Benchmark::all() {
        let Some((name, how)) = wanted.iter().find(|(name, _)| *name == benchmark.name) else { continue };
        let source = without_directives(&benchmark.small());
        let listing = build_both_ways(&source, |plain, optimised| assert_eq!(plain, optimised, "in {name}"));
        assert!(listing.contains(how), "nothing in {name} is `{how}`");
    }
}

/// Writes random nests over small arrays. Subscripts stay within -2..=42.
struct Nests {
    rng: Rng,
    text: String,
    /// The variables of the open loops.
    open: Vec<&'static str>,
    /// How often, in a hundred, a subscript has an offset.
    offsets: u8,
}

impl Nests {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn line(&mut self, text: &str) {
        self.text += &format!("      {text}\n");
    }

    /// Mostly the variable of the loop that is `back` levels out.
    fn subscript(&mut self, back: usize) -> String {
        let var = match self.rng.u8(..100) {
            ..80 => self.open[self.open.len().saturating_sub(1 + back)],
            80..92 => self.pick(&self.open.clone()),
            _ => self.pick(&["m", "n", "1"]),
        };
        let offset =
            if self.rng.u8(..100) < self.offsets { self.pick(&["-1", "+1", "-2", "+2"]) } else { "" };
        format!("{var}{offset}")
    }

    fn place(&mut self) -> String {
        let (near, far) = (self.subscript(0), self.subscript(1));
        match self.rng.u8(..12) {
            ..6 => format!("{}({near},{far})", self.pick(&["a", "a", "b"])),
            6..8 => format!("{}({far},{near})", self.pick(&["b", "c"])),
            8 => format!("x({near})"),
            9 => format!("x({far})"),
            10 => format!("w({near})"),
            _ => self.pick(&["s", "s", "t"]).to_owned(),
        }
    }

    fn assignment(&mut self) {
        let (target, first, second) = (self.place(), self.place(), self.place());
        let first = if self.rng.bool() { &target } else { &first };
        let statement = match self.rng.u8(..12) {
            0 => format!("if ({first} .gt. 0.3) {target} = 0.5*{second}"),
            1 => format!("big = max(big, {first} - {second})"),
            2 => format!("s = 0.5*s + {second}"),
            _ => format!("{target} = 0.75*{first} - 0.25*{second} + 0.125"),
        };
        self.line(&statement);
    }

    fn nest(&mut self, depth: usize) {
        let var = ["k", "j", "i"][self.open.len()];
        let outer = self.open.last().copied().unwrap_or("m");
        let range = match self.rng.u8(..16) {
            0 => format!("{outer}, n"),
            1 => format!("1, {outer}"),
            2 => self.pick(&["n, 1, -1", "1, n, 2", "1, n, m", "m+1, n"]).to_owned(),
            3..6 => "2, n-1".to_owned(),
            _ => "1, n".to_owned(),
        };
        self.line(&format!("do {var} = {range}"));
        self.open.push(var);
        if depth > 1 && self.rng.u8(..4) > 0 {
            self.line(&format!("s = 0.01*{var}"));
        }
        if depth > 1 && self.rng.u8(..5) == 0 {
            let fill = self.pick(&["-2, n+2", "1, n", "0, n+1"]);
            self.line(&format!("do l = {fill}\n      w(l) = c(l,{var})\n      end do"));
        }
        for _ in 0..self.rng.u8(1..=2) {
            if depth > 1 {
                self.nest(depth - 1);
            }
            if depth == 1 || self.rng.u8(..3) == 0 {
                self.assignment();
            }
        }
        self.open.pop();
        self.line("end do");
    }

    fn program(seed: u64, routines: usize) -> String {
        const ARRAYS: &str = "implicit real*8 (a-h, o-z)
      common /all/ a(-2:200,-2:200), b(-2:200,-2:200), c(-2:200,-2:200), x(-2:42), w(-2:42), big";
        let mut nests =
            Nests { rng: Rng::with_seed(seed), text: String::new(), open: Vec::new(), offsets: 0 };
        for routine in 0..routines {
            nests.offsets = [0, 15, 50][routine % 3];
            nests.line(&format!("subroutine r{routine}(m, n)\n      {ARRAYS}\n      s = 0\n      t = 1"));
            for _ in 0..nests.rng.u8(1..=2) {
                let depth = 2 + usize::from(nests.rng.u8(..4) == 0);
                nests.nest(depth);
            }
            let ending = nests.pick(&["big = big + s + t", "big = big + t", "big = big + t"]);
            nests.line(&format!("{ending}\n      end"));
        }
        let externals: String = (0..routines).map(|routine| format!("external r{routine}\n      ")).collect();
        let calls: String =
            (0..routines).map(|routine| format!("call try(r{routine}, {routine})\n      ")).collect();
        nests.line(&format!(
            "{externals}{calls}end
      subroutine try(routine, number)
      {ARRAYS}
      do n = 1, 40, 13
      do m = 1, 7, 3
         do j = -2, 42
            do i = -2, 42
               a(i,j) = sin(1d0*i + 50*j)
               b(i,j) = sin(2d0*i + 70*j)
               c(i,j) = sin(3d0*i + 90*j)
            end do
            x(j) = cos(1d0*j)
            w(j) = cos(2d0*j)
         end do
         big = 0
         call routine(m, n)
         do j = -2, 42
            do i = -2, 42
               big = big + a(i,j) + 2*b(i,j) + 3*c(i,j)
            end do
            big = big + j*x(j) + 3*w(j)
         end do
         print '(3i4,z17)', number, m, n, big
      end do
      end do
      end"
        ));
        nests.text
    }
}

/// `OXYC_SEEDS=N` tries that many programs of each kind.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("OXYC_SEEDS").map_or(1, |seeds| seeds.parse().unwrap())
}

/// Each transformation in `wanted` must happen in some.
fn keep_their_results(program: impl Fn(u64) -> String, wanted: &[&str]) {
    let mut listings = String::new();
    for seed in seeds() {
        let source = program(seed);
        listings += &build_both_ways(&source, |plain, optimised| {
            let differing = plain.lines().zip(optimised.lines()).find(|(a, b)| a != b);
            assert_eq!(differing, None, "routine, sizes and sum, from seed {seed}:\n{source}");
            assert_eq!(plain.len(), optimised.len());
        });
    }
    for how in wanted {
        assert!(listings.contains(how), "no random nest is `{how}`");
    }
}

#[test]
fn random_nests_keep_their_results() {
    keep_their_results(
        |seed| Nests::program(seed, 120),
        &["fused", "innermost", "skewed", "overlap", "registers"],
    );
}

fn read(name: &str) -> String {
    fs::read_to_string(root().join("testsuite/nests").join(name)).unwrap()
}

/// In a template, `{a|b|c}` stands for one of those, mostly the first.
fn vary(template: &str, rng: &mut Rng) -> String {
    let choose = |found: &Captures| {
        let choices: Vec<_> = found[1].split('|').collect();
        choices[if rng.u8(..5) == 0 { rng.usize(..choices.len()) } else { 0 }].to_owned()
    };
    Regex::new(r"\{([^{}]*)\}").unwrap().replace_all(template, choose).into_owned()
}

/// A program of routines made from `nests/NAME.in`.
fn variations(name: &str, seed: u64) -> String {
    let (template, mut rng) = (read(&format!("{name}.in")), Rng::with_seed(seed));
    let (mut calls, mut routines) = (String::new(), String::new());
    for routine in 0..30 {
        let body = vary(&template, &mut rng);
        calls += &format!("      call fill\n      call r{routine}(m, n)\n      call show({routine}, n)\n");
        routines += &format!("      subroutine r{routine}(m, n)\nDATA\n{body}      end\n");
    }
    (read("main.in").replace("CALLS\n", &calls) + &routines).replace("DATA\n", &read("data.in"))
}

#[test]
fn variations_of_a_factorisation_keep_their_results() {
    keep_their_results(|seed| variations("factorisation", seed), &["blocked", "registers"]);
}

#[test]
fn variations_of_a_matrix_product_keep_their_results() {
    keep_their_results(|seed| variations("product", seed), &["tiled"]);
}

#[test]
fn variations_of_vector_calls_keep_their_results() {
    keep_their_results(|seed| variations("calls", seed), &["blocked", "registers"]);
}

#[test]
fn variations_of_columns_filled_from_seeds_keep_their_results() {
    keep_their_results(|seed| variations("seeds", seed), &["recurrences overlap"]);
}

#[test]
fn variations_of_sums_and_butterflies_keep_their_results() {
    keep_their_results(|seed| variations("innermost", seed), &["split"]);
}

/// Variations of `nests/NAME.in`, whose data directives come first, print on several grids what they print without directives.
fn shared_loops_keep_their_results(name: &str, wanted: &str) {
    let work = tempfile::tempdir().unwrap();
    let build = |source: &str, flags: &[&str]| {
        fs::write(work.path().join("p.f"), source).unwrap();
        succeed(oxyc(work.path()).args(["p.f", "-ffixed-line-length-none", "-w"]).args(flags)).stdout
    };
    let run = |grid| succeed(Command::new(work.path().join("a.out")).env("OXY_PES", grid)).stdout;
    for seed in seeds() {
        let (mut rng, mut calls, mut routines) = (Rng::with_seed(seed), String::new(), String::new());
        for routine in 0..8 {
            let text = vary(&read(&format!("{name}.in")), &mut rng);
            let (directives, body) = text.split_at(text.find("\n      ").unwrap() + 1);
            calls += &format!("      call r{routine}(12, 1000)\n");
            let routine = read("shared_routine.in").replace("NUMBER", &routine.to_string());
            routines += &routine.replace("DIRECTIVES\n", directives).replace("BODY\n", body);
        }
        let source = read("shared_main.in").replace("CALLS\n", &calls) + &routines;
        build(&without_directives(&source), &["-O1"]);
        let serial = run("1");
        assert!(build(&source, &["--emit", "loops"]).contains(wanted), "no `{wanted}` from seed {seed}");
        build(&source, &["-O2"]);
        for grid in ["1x2", "1x3", "2x2"] {
            assert_eq!(run(grid), serial, "on {grid}, from seed {seed}:\n{source}");
        }
    }
}

#[test]
fn shared_factorisations_keep_their_results() {
    shared_loops_keep_their_results("shared_factorisation", "blocked");
}

#[test]
fn sweeps_that_take_turns_keep_their_results() {
    shared_loops_keep_their_results("sweeps", "chain_turn");
}

#[test]
fn a_very_long_routine_is_split_and_keeps_its_results() {
    let step = |k: usize| {
        let (over, back) = (2 * k + 1, 2 * k + 2);
        format!(
            "      if (mod(m,3) .eq. 0) go to {over}
      do i = 1, n
        if (a(i) .gt. {k}) last = i
        a(i) = mod(a(i) + w(n+1-i) + m, 1009)
      end do
{over:5} m = m + last + i
{back:5} w(1+mod(m,n)) = mod(m, 97)
      m = m + 1
      if (mod(m,4) .ne. 0) go to {back}
"
        )
    };
    let steps: String = (0..120).map(step).collect();
    let source = format!(
        "      integer a(9)
      data a /9*500/
      print *, long(a, 9), a
      end
      function long(a, n)
      integer a(n), w(9)
      save w
      m = 1
      last = 0
{steps}      long = m
      end
"
    );
    build_both_ways(&source, |plain, optimised| assert_eq!(plain, optimised));
    let work = tempfile::tempdir().unwrap();
    fs::write(work.path().join("p.f"), source).unwrap();
    assert!(succeed(oxyc(work.path()).args(["p.f", "--emit", "llvm"])).stdout.contains("long.2"));
}
