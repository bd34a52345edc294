//! The processor that code is tuned for.

use oxyc_ir::{Flags, Program};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// As `-march` spells it.
    pub cpu: String,
    /// Whether it multiplies and adds in one instruction.
    pub fma: bool,
    /// The width of the vectors that are worth using.
    pub vector_bytes: u64,
}

const SSE: &str =
    "x86-64 x86-64-v2 nocona core2 nehalem corei7 westmere silvermont goldmont k8 opteron amdfam10";
const AVX: &str = "sandybridge ivybridge corei7-avx core-avx-i bdver1 btver2";
const AVX_WITH_FMA: &str = "x86-64-v3 x86-64-v4 haswell core-avx2 broadwell skylake skylake-avx512 cascadelake \
    cooperlake icelake-client icelake-server tigerlake rocketlake alderlake raptorlake meteorlake sapphirerapids \
    emeraldrapids graniterapids bdver4 znver1 znver2 znver3 znver4 znver5";

impl Target {
    /// The processor that `-march=name` stands for.
    pub fn named(name: &str) -> Option<Target> {
        let among = |names: &str| names.split(' ').any(|known| known == name);
        let (avx, fma) = match name {
            "native" => (is_x86_feature_detected!("avx"), is_x86_feature_detected!("fma")),
            _ if among(SSE) => (false, false),
            _ if among(AVX) => (true, false),
            _ if among(AVX_WITH_FMA) => (true, true),
            _ => return None,
        };
        Some(Target { cpu: name.to_owned(), fma, vector_bytes: if avx { 32 } else { 16 } })
    }

    /// The processor that a unit with these flags is compiled for.
    pub fn of(flags: &Flags) -> Target {
        let target = flags.cpu.as_deref().and_then(Target::named).unwrap_or_default();
        Target { fma: target.fma && !flags.unfused, ..target }
    }

    /// The processor of all of a program's units, if they have the same.
    pub fn shared_by(program: &Program) -> Option<String> {
        let mut cpus = program.units.values().map(|unit| Target::of(&unit.flags).cpu);
        let first = cpus.next().unwrap_or(Target::default().cpu);
        cpus.all(|cpu| cpu == first).then_some(first)
    }

    /// Its vector instructions beyond those of any x86-64, as Rust's `target_feature` names them.
    pub fn extensions(&self) -> Option<&'static str> {
        let has_avx2 = self.cpu != "native" || is_x86_feature_detected!("avx2");
        let full = Target::named(&self.cpu).filter(|target| target.vector_bytes > 16)?;
        Some(match (full.fma, has_avx2) {
            (true, true) => "avx2,fma",
            (true, false) => "fma",
            (false, _) => "avx",
        })
    }
}

impl Default for Target {
    /// Any x86-64.
    fn default() -> Self {
        Target { cpu: "x86-64".to_owned(), fma: false, vector_bytes: 16 }
    }
}
