//! The meaning of gfortran's `-f`, `-m` and `-W` flags.

use oxyc_frontend::{Options, Presets, SourceForm};
use oxyc_ir::{Flags, Float, Underscores};
use oxyc_passes::target::Target;
use oxyc_support::failure::{Failure, Outcome};

use crate::arguments::{Build, SourceFlags};

/// `-f` flags that mean the same program with and without `no-`: they ask for what `oxyc` does anyway, only tune
/// gfortran, permit what need not be done, or allow syntax that is an error here if it is not understood.
const HARMLESS: &str = "PIC pic PIE pie allow-* dollar-ok range-check backtrace unroll-* peel-* inline* \
    omit-frame-pointer tree-* finite-math* math-errno reciprocal-math \
    trapping-math signed-zeros protect-parens strict-* wrapv lto* fat-lto* stack-* max-errors=* \
    max-identifier-length=* max-array-constructor=* diagnostics-* message-length=* function-sections data-sections \
    frontend-* aggressive-loop* prefetch-* expensive-* schedule-* plt common cf-protection* optimize-sibling* align-* \
    visibility* asynchronous-unwind* exceptions globals loop-* ipa-* float-store excess-precision=* signaling-nans \
    cx-limited-range free-line-length* external-blas blas-matmul-limit=* fpe-summary=* dump-core init-derived \
    repack-arrays realloc-lhs check-array-temporaries merge-* builtin* ident gcse* ivopts strength-reduce rerun-* \
    force-* move-* peephole* caller-saves emulate-complex case-lower silent ugly-* f77 pedantic \
    dec-structure dec-static dec-include cray-pointer";

/// `-f` flags that do not concern the front end, and are read elsewhere in the driver.
const ELSEWHERE: &str = "syntax-only time-report preprocessed bounds-check trapv fp-contract=off fp-contract=on \
    fp-contract=fast file-prefix-map=* debug-prefix-map=*";

/// `-f` flags that let gfortran reorder sums, and so let `oxyc` do it.
const REORDERING: &str = "fast-math unsafe-math* associative-math";

/// `-f` flags that say how `oxyc` is, and whose opposites would change what a program means.
const DEFAULTS: &str = "no-f2c no-init-local-zero no-dec* no-rounding-math cx-fortran-rules";

/// What may follow `-fcheck=`. Failed allocations are always reported, and hidden copies never.
const CHECKS: &str = "all bounds do recursion mem pointer array-temps no-*";

/// Beginnings of `-f` flags that ask for what is not built, with what happens instead.
const IGNORED: &[(&str, &str)] = &[
    ("openacc", "OpenACC's directives are comments"),
    ("profile-arcs", "a run writes no counts for gcov"),
    ("test-coverage", "no notes for gcov are written"),
];

/// `-m` flags that ask for what `oxyc` does anyway, or only tune gfortran or permit instructions.
const HARMLESS_MACHINE: &str = "64 tune=* cmodel=* large-data-threshold=* fpmath=sse ieee-fp align-double \
    mmx sse* ssse3 no-sse3 no-ssse3 avx512* no-avx512* f16c bmi bmi2 popcnt lzcnt movbe cx16 fma4 no-fma4 \
    prefer-* veclibabi=* recip* no-recip vzeroupper no-vzeroupper red-zone no-red-zone stackrealign \
    omit-leaf-frame-pointer no-omit-leaf-frame-pointer pc80 abi=sysv hard-float";

/// The `-m` flags that choose the processor.
const MACHINE: &str = "arch=* avx avx2 fma no-avx no-avx2 no-fma";

/// In a list, a word that ends in `*` stands for all that begin so.
fn is_among(list: &str, flag: &str) -> bool {
    list.split(' ').any(|word| word.strip_suffix('*').map_or(word == flag, |start| flag.starts_with(start)))
}

pub fn is_known_machine_flag(flag: &str) -> bool {
    is_among(MACHINE, flag) || is_among(HARMLESS_MACHINE, flag)
}

/// The processor that `-m` flags ask for, and whether they forbid it to fuse multiply-adds.
fn processor(flags: &[String]) -> (Option<String>, bool) {
    let says = |name: &str| flags.iter().rev().find_map(|flag| switch(flag, name));
    let named = flags.iter().rev().find_map(|flag| flag.strip_prefix("arch="));
    let base = named.and_then(Target::named).unwrap_or_default();
    let fuses = says("fma").unwrap_or(base.fma || says("avx512f") == Some(true));
    let is_wide = base.vector_bytes > 16;
    let cpu = match (says("avx"), says("avx2")) {
        (Some(false), _) if is_wide => Some("x86-64-v2"),
        (Some(false), _) => named,
        (_, Some(false)) if base.fma => Some("sandybridge"),
        (_, Some(true)) if !base.fma => Some("x86-64-v3"),
        (_, None) if fuses && !base.fma => Some("x86-64-v3"),
        (Some(true), _) if !is_wide => Some("sandybridge"),
        _ if says("avx512f") == Some(false) && base.fma => Some("x86-64-v3"),
        _ => named,
    };
    (cpu.map(str::to_owned), !fuses && cpu.and_then(Target::named).is_some_and(|target| target.fma))
}

/// The exceptions that `-ffpe-trap=` takes, in the order of their bits.
const EXCEPTIONS: [&str; 6] = ["invalid", "denormal", "zero", "overflow", "underflow", "inexact"];

/// The bits of a list of exceptions, if all are known.
fn traps(list: &str) -> Option<u8> {
    let names = list.split(',').filter(|name| !matches!(*name, "" | "none"));
    let names = names.map(|name| if name == "precision" { "inexact" } else { name });
    names
        .map(|name| EXCEPTIONS.iter().position(|known| *known == name))
        .try_fold(0, |bits, bit| Some(bits | 1 << bit?))
}

/// Whether a flag turns `name` on or off, if it does either.
fn switch(flag: &str, name: &str) -> Option<bool> {
    (flag.strip_prefix("no-").unwrap_or(flag) == name).then_some(flag == name)
}

/// What a marker of four bytes can count, with room for two markers.
const LONGEST_SUBRECORD: u32 = 2_147_483_639;

/// The flags that shape generated code. An object keeps them for the link step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CodeFlags {
    /// Those that each file keeps for itself.
    pub unit: Flags,
    pub debug: bool,
    pub auto: bool,
    /// The code fits only one `rustc`'s build of the runtime, so the link step compiles it again.
    pub rust: bool,
}

impl CodeFlags {
    pub fn of(build: &Build) -> CodeFlags {
        let last_first = build.source.features.iter().rev();
        let contracts = last_first.clone().find_map(|feature| feature.strip_prefix("fp-contract="));
        let checks = |name: &str| {
            let says = |feature: &String| match feature.strip_prefix("check=") {
                Some(list) => list.rsplit(',').find_map(|check| switch(check, name).or(switch(check, "all"))),
                None => switch(feature, "bounds-check").filter(|_| name == "bounds"),
            };
            last_first.clone().find_map(says) == Some(true)
        };
        let wraps = |feature: &String| (feature == "wrapv").then_some(false);
        let overflow = last_first.clone().find_map(|feature| switch(feature, "trapv").or(wraps(feature)));
        let exceptions = last_first.clone().filter_map(|feature| traps(feature.strip_prefix("fpe-trap=")?));
        let (cpu, no_fma) = processor(&build.processor);
        CodeFlags {
            unit: Flags {
                level: build.level.unwrap_or(Flags::default().level),
                cpu,
                unfused: no_fma || contracts.is_some_and(|style| style != "fast"),
                reorders_sums: build.source.reorders_sums(),
                trusts_clauses: build.trust_clauses,
                check: build.check || checks("bounds"),
                checks_pointers: build.check || checks("pointer"),
                checks_lengths: build.check,
                checks_counters: checks("do"),
                checks_recursion: checks("recursion"),
                checks_overflow: overflow == Some(true),
                traps: exceptions.fold(0, |all, bits| all | bits),
            },
            debug: build.debug,
            auto: build.auto,
            rust: build.uses_rust(),
        }
    }

    /// Refuses the `-m` flags that cannot be honoured.
    pub fn check(build: &Build) -> Outcome {
        for flag in &build.processor {
            if flag.strip_prefix("arch=").is_some_and(|cpu| Target::named(cpu).is_none()) {
                return Err(Failure::Usage(format!(
                    "unknown processor in -m{flag}; try native or x86-64-v3"
                )));
            } else if !is_known_machine_flag(flag) {
                return Err(Failure::Usage(format!("-m{flag} is not supported")));
            }
        }
        Ok(())
    }
}

const LARGEST_SCALAR: u64 = 32;

/// What a list of `-f` flags means to the front end.
pub fn dialect(features: &[String]) -> Outcome<Options> {
    let mut options = Options::default();
    let (mut underscoring, mut second_underscore) = (true, false);
    let mut all_intrinsics = false;
    for feature in features {
        let (name, on) = feature.strip_prefix("no-").map_or((feature.as_str(), true), |name| (name, false));
        let unsupported = || Failure::Usage(format!("-f{feature} is not supported"));
        match name {
            "fixed-form" if on => options.form = Some(SourceForm::Fixed),
            "free-form" if on => options.form = Some(SourceForm::Free),
            "default-real-8" => options.default_real_8 = on,
            "default-integer-8" => options.default_integer_8 = on,
            "automatic" => options.no_automatic = !on,
            "recursive" => options.recursive = on,
            "implicit-none" => options.implicit_none = on,
            "d-lines-as-code" => options.d_lines_as_code = on,
            "d-lines-as-comments" => options.d_lines_as_code = !on,
            "backslash" => options.backslash = on,
            "coarray=single" | "coarray=none" => options.one_image = name.ends_with("single"),
            "default-double-8" => {}
            "real-4-real-8" => options.real_4_is_8 = on,
            "align-commons" => options.packed_commons = !on,
            "sign-zero" => options.unsigned_zero = !on,
            "convert=big-endian" | "convert=swap" => options.big_endian = true,
            "convert=little-endian" | "convert=native" => options.big_endian = false,
            "record-marker=4" | "record-marker=8" => options.long_markers = name.ends_with('8'),
            _ if let Some(bytes) = name.strip_prefix("max-subrecord-length=") => {
                let bytes = bytes.parse().ok().filter(|&bytes| bytes <= LONGEST_SUBRECORD);
                options.longest_subrecord = Some(bytes.ok_or_else(|| {
                    Failure::Usage(format!("-f{feature} needs a length of at most {LONGEST_SUBRECORD}"))
                })?)
            }
            "underscoring" => underscoring = on,
            "second-underscore" => second_underscore = on,
            "pad-source" => options.unpadded = !on,
            "all-intrinsics" => all_intrinsics = on,
            "openmp" => (options.conditional_lines, options.openmp) = (on, on),
            "openacc" => options.conditional_lines = on || options.openmp,
            "std=gnu" | "std=legacy" => options.standard = None,
            "std=f95" => options.standard = Some(1995),
            "std=f2003" => options.standard = Some(2003),
            "std=f2008" | "std=f2008ts" => options.standard = Some(2008),
            "std=f2018" | "std=f2023" => options.standard = Some(2018),
            _ if name.starts_with("std=") => return Err(Failure::Usage(format!("-{name} is not supported"))),
            // Any variable that is larger is static, and keeps its value. Arrays always do.
            _ if let Some(bytes) = name.strip_prefix("max-stack-var-size=") => {
                options.no_automatic |= bytes.parse::<u64>().map_err(|_| unsupported())? < LARGEST_SCALAR
            }
            _ if let Some(list) = feature.strip_prefix("fpe-trap=") => {
                let known = EXCEPTIONS.join(", ");
                traps(list)
                    .ok_or_else(|| Failure::Usage(format!("-f{feature} may name only these: {known}")))?;
            }
            _ if let Some(list) = name.strip_prefix("check=") => {
                if let Some(check) = list.split(',').find(|check| !is_among(CHECKS, check)) {
                    return Err(Failure::Usage(format!("-fcheck={check} is not supported")));
                }
            }
            _ if IGNORED.iter().any(|(start, _)| name.starts_with(start)) => {}
            _ if [HARMLESS, ELSEWHERE, REORDERING].iter().any(|list| is_among(list, name)) => {}
            _ if is_among(DEFAULTS, feature) => {}
            _ if let Some(preset) = name.strip_prefix("init-") => {
                set_preset(&mut options.presets, preset).ok_or_else(unsupported)?
            }
            _ => {
                options.line_length = match name.strip_prefix("fixed-line-length-").ok_or_else(unsupported)? {
                    "none" | "0" => None,
                    columns => Some(columns.parse().ok().filter(|&n| n >= 7).ok_or_else(|| {
                        Failure::Usage(format!("-f{feature} needs a length of at least 7, or `none`"))
                    })?),
                }
            }
        }
    }
    options.standard = options.standard.filter(|_| !all_intrinsics);
    options.underscores = match (underscoring, second_underscore) {
        (false, _) => Underscores::None,
        (true, false) => Underscores::One,
        (true, true) => Underscores::Second,
    };
    Ok(options)
}

/// Takes what follows `-finit-`.
fn set_preset(presets: &mut Presets, flag: &str) -> Option<()> {
    match flag.split_once('=').unwrap_or((flag, "")) {
        ("local-zero", "") => {
            *presets =
                Presets { integer: Some(0), real: Some(Float(0.0)), logical: Some(false), character: Some(0) }
        }
        ("integer", value) => presets.integer = Some(value.parse().ok()?),
        ("logical", value) => presets.logical = Some(value.parse().ok()?),
        ("character", code) => presets.character = Some(code.parse().ok()?),
        ("real", "zero") => presets.real = Some(Float(0.0)),
        ("real", "snan") => presets.real = Some(Float::SIGNALLING_NAN),
        ("real", value @ ("nan" | "inf" | "-inf")) => presets.real = Some(Float(value.parse().ok()?)),
        _ => return None,
    }
    Some(())
}

/// A warning for each `-f` flag that is taken and not honoured.
pub fn ignored(features: &[String]) -> impl Iterator<Item = String> {
    features.iter().filter_map(|feature| {
        let (_, instead) = IGNORED.iter().find(|(start, _)| feature.starts_with(start))?;
        Some(format!("-f{feature} is ignored, so {instead}"))
    })
}

impl SourceFlags {
    pub fn syntax_only(&self) -> bool {
        self.features.iter().any(|feature| feature == "syntax-only")
    }

    pub fn is_preprocessed(&self) -> bool {
        self.is_on("preprocessed")
    }

    pub fn reorders_sums(&self) -> bool {
        let bears = |feature: &&String| is_among(REORDERING, feature.trim_start_matches("no-"));
        self.reorder_sums || self.features.iter().rfind(bears).is_some_and(|last| !last.starts_with("no-"))
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.features.iter().rev().find_map(|feature| switch(feature, name)) == Some(true)
    }
}
