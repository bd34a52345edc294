//! The meaning of gfortran's `-f`, `-m` and `-W` flags.

use oxyc_codegen::pipeline;
use oxyc_codegen::target::Target;
use oxyc_frontend::ir::{Float, Underscores};
use oxyc_frontend::{Options, Presets};
use serde::{Deserialize, Serialize};

use crate::cli::{Build, SourceFlags};
use crate::failure::{Failure, Outcome};

/// Beginnings of `-f` flags, without any `no-`, that ask for what `oxyc` does anyway or only tune gfortran.
const HARMLESS: &str = "PIC pic PIE pie fixed-form allow- dollar-ok range-check backtrace unroll- peel- inline \
    omit-frame-pointer tree- fast-math unsafe-math finite-math math-errno associative-math reciprocal-math \
    trapping-math signed-zeros protect-parens strict- wrapv lto fat-lto stack- max- diagnostics- message-length \
    function-sections data-sections frontend- aggressive-loop prefetch- expensive- schedule- plt common cf-protection \
    file-prefix-map debug-prefix-map optimize-sibling align- preprocessed visibility \
    asynchronous-unwind exceptions globals loop- ipa- dec syntax-only bounds-check check fp-contract \
    float-store excess-precision rounding-math signaling-nans cx- free-line-length record-marker=4 external-blas \
    fpe-summary dump-core init-derived repack-arrays realloc-lhs pad-source merge- builtin ident gcse ivopts \
    strength-reduce rerun- force- move- peephole caller-saves emulate-complex case- silent ugly- f77 pedantic \
    all-intrinsics";

/// Beginnings of `-f` flags that ask for what is not built, with what happens instead.
const IGNORED: &[(&str, &str)] = &[
    ("fpe-trap=", "arithmetic goes on with infinities and NaNs"),
    ("openmp", "OpenMP's lines are comments"),
    ("openacc", "OpenACC's lines are comments"),
    ("profile-arcs", "a run writes no counts for gcov"),
    ("test-coverage", "no notes for gcov are written"),
    ("trapv", "integers wrap"),
];

/// The flags that shape generated code. An object keeps them for the link step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeFlags {
    pub level: Option<u8>,
    pub cpu: Option<String>,
    pub unfused: bool,
    pub debug: bool,
    pub check: bool,
    pub auto: bool,
    /// The code fits only one `rustc`'s build of the runtime, so the link step compiles it again.
    pub rust: bool,
}

impl CodeFlags {
    pub fn of(build: &Build) -> CodeFlags {
        let has =
            |wanted: &[&str]| build.source.features.iter().any(|feature| wanted.contains(&feature.as_str()));
        let checks = build.source.features.iter().filter_map(|feature| feature.strip_prefix("check="));
        let bounds = checks.flat_map(|list| list.split(',')).any(|check| matches!(check, "all" | "bounds"));
        CodeFlags {
            level: build.level,
            cpu: build.processor.iter().rev().find_map(|flag| flag.strip_prefix("arch=")).map(str::to_owned),
            unfused: has(&["fp-contract=off"]) || build.processor.iter().any(|flag| flag == "no-fma"),
            debug: build.debug,
            check: build.check || bounds || has(&["bounds-check"]),
            auto: build.auto,
            rust: build.uses_rust(),
        }
    }

    /// The link step's own flags, and where it has none, those that its objects were compiled with.
    pub fn or<'a>(self, objects: impl Iterator<Item = &'a CodeFlags> + Clone) -> CodeFlags {
        let any = |flag: fn(&CodeFlags) -> bool| flag(&self) || objects.clone().any(flag);
        CodeFlags {
            level: self.level.or(objects.clone().map(CodeFlags::level).max()),
            cpu: self.cpu.clone().or(objects.clone().find_map(|flags| flags.cpu.clone())),
            unfused: any(|flags| flags.unfused),
            debug: any(|flags| flags.debug),
            check: any(|flags| flags.check),
            auto: any(|flags| flags.auto),
            rust: self.rust,
        }
    }

    pub fn means_the_same_as(&self, other: &CodeFlags) -> bool {
        self.level() == other.level() && *self == CodeFlags { level: self.level, ..other.clone() }
    }

    pub fn level(&self) -> u8 {
        self.level.unwrap_or(2)
    }

    pub fn pipeline(&self) -> Outcome<pipeline::Options> {
        let unknown =
            |cpu| Failure::Usage(format!("unknown processor in -march={cpu}; try native or x86-64-v3"));
        let target = self.cpu.as_ref().map(|cpu| Target::named(cpu).ok_or_else(|| unknown(cpu)));
        let mut options = pipeline::Options { level: self.level(), ..Default::default() };
        options.target = target.transpose()?.unwrap_or_default();
        options.target.fma &= !self.unfused;
        options.spmd.check = self.check;
        Ok(options)
    }
}

/// What a list of `-f` flags means to the front end.
pub fn dialect(features: &[String]) -> Outcome<Options> {
    let mut options = Options::default();
    let (mut underscoring, mut second_underscore) = (true, false);
    for feature in features {
        let (name, on) = feature.strip_prefix("no-").map_or((feature.as_str(), true), |name| (name, false));
        let unsupported = || Failure::Usage(format!("-f{feature} is not supported"));
        match name {
            "default-real-8" => options.default_real_8 = on,
            "default-integer-8" => options.default_integer_8 = on,
            "automatic" => options.no_automatic = !on,
            "recursive" => options.recursive = on,
            "implicit-none" => options.implicit_none = on,
            "d-lines-as-code" => options.d_lines_as_code = on,
            "d-lines-as-comments" => options.d_lines_as_code = !on,
            "backslash" => options.backslash = on,
            "default-double-8" => {}
            "real-4-real-8" => options.real_4_is_8 = on,
            "align-commons" => options.packed_commons = !on,
            "sign-zero" => options.unsigned_zero = !on,
            "convert=big-endian" | "convert=swap" => options.big_endian = true,
            "convert=little-endian" | "convert=native" => options.big_endian = false,
            "underscoring" => underscoring = on,
            "second-underscore" => second_underscore = on,
            "f2c" | "init-local-zero" if !on => {}
            _ if IGNORED.iter().any(|(start, _)| name.starts_with(start)) => {}
            _ if HARMLESS.split(' ').any(|start| name.starts_with(start)) => {}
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
        ("real", "snan") => presets.real = Some(Float(f64::NAN)),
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
}
