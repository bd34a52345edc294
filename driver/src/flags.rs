//! The meaning of gfortran's `-f`, `-m` and `-W` flags.

use oxyc_codegen::pipeline;
use oxyc_codegen::target::Target;
use oxyc_frontend::Options;
use serde::{Deserialize, Serialize};

use crate::cli::{Build, SourceFlags};
use crate::failure::{Failure, Outcome};

/// Beginnings of `-f` flags, without any `no-`, that ask for what `oxyc` does anyway or only tune gfortran.
const HARMLESS: &str = "PIC pic PIE pie fixed-form allow- dollar-ok range-check backtrace unroll- peel- inline \
    omit-frame-pointer tree- fast-math unsafe-math finite-math math-errno associative-math reciprocal-math \
    trapping-math signed-zeros protect-parens strict- wrapv lto fat-lto stack- max- diagnostics- message-length \
    function-sections data-sections frontend- aggressive-loop prefetch- expensive- schedule- plt common cf-protection \
    file-prefix-map debug-prefix-map optimize-sibling sign-zero init-local-zero align- preprocessed visibility \
    asynchronous-unwind exceptions globals loop- ipa- dec syntax-only bounds-check check fp-contract";

/// The flags that shape generated code. An object keeps them for the link step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CodeFlags {
    pub level: Option<u8>,
    pub cpu: Option<String>,
    pub unfused: bool,
    pub debug: bool,
    pub check: bool,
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
            rust: self.rust,
        }
    }

    fn level(&self) -> u8 {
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
            "underscoring" if on => {}
            "second-underscore" | "f2c" | "openmp" if !on => {}
            _ if HARMLESS.split(' ').any(|start| name.starts_with(start)) => {}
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
    Ok(options)
}

impl SourceFlags {
    pub fn syntax_only(&self) -> bool {
        self.features.iter().any(|feature| feature == "syntax-only")
    }
}
