//! LLVM's description of the processor, and its optimiser.

use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};
use oxyc_ir::Program;

use super::options::Options;
use oxyc_passes::huge_pages::static_bytes;

/// Code reaches 2 GiB of data by 32-bit offsets, and other objects need their part of that.
const SMALL_MODEL_BYTES: u64 = 1 << 28;

pub struct Machine {
    pub llvm: TargetMachine,
    pub cpu: String,
    pub features: String,
    level: u8,
    has_traps: bool,
}

impl Machine {
    pub fn new(program: &Program, options: &Options) -> Machine {
        static START: Once = Once::new();
        START.call_once(|| {
            Target::initialize_x86(&InitializationConfig::default());
            super::raw::set_options(&[
                // In LLVM 22 this pass gets `587.0 - 587.0 == 0.0` wrong, if the constants reach it unfolded.
                c"-opt-disable=float2int",
                // This one turns an integer `MAX` in a recurrence into a branch, which the data then mispredict.
                c"-x86-cmov-converter=false",
                // gdb 13 misreads `.debug_names`, and it and `std` find a unit's lines by `.debug_aranges`.
                c"-accel-tables=Disable",
                c"-generate-arange-section",
                // An instruction that was moved, or stands for several, gets a line near its own and not none.
                c"-pick-merged-source-locations",
                c"-use-unknown-locations=Disable",
            ]);
        });
        let (cpu, features) = match options.target.cpu.as_str() {
            "native" => (
                TargetMachine::get_host_cpu_name().to_string(),
                TargetMachine::get_host_cpu_features().to_string(),
            ),
            cpu => (cpu.to_owned(), String::new()),
        };
        // Gathers and scatters are slower than their scalar loads and stores, on AMD's and on patched Intel's.
        let features =
            format!("+prefer-no-gather,+prefer-no-scatter,{features}").trim_end_matches(',').to_owned();
        let effort = match options.level {
            0 => OptimizationLevel::None,
            1 => OptimizationLevel::Less,
            2 => OptimizationLevel::Default,
            _ => OptimizationLevel::Aggressive,
        };
        let model =
            if static_bytes(program) > SMALL_MODEL_BYTES { CodeModel::Medium } else { CodeModel::Small };
        let triple = TargetTriple::create("x86_64-pc-linux-gnu");
        let llvm = (Target::from_triple(&triple).ok())
            .and_then(|x86| {
                x86.create_target_machine(&triple, &cpu, &features, effort, RelocMode::PIC, model)
            })
            .expect("LLVM has the x86-64 target");
        Machine { llvm, cpu, features, level: options.level, has_traps: program.has_traps() }
    }

    pub fn optimise(&self, module: &Module) {
        let tuning = PassBuilderOptions::create();
        tuning.set_loop_vectorization(self.level >= 2);
        // The unused lanes of a vector could raise exceptions.
        tuning.set_loop_slp_vectorization(self.level >= 2 && !self.has_traps);
        tuning.set_loop_interleaving(self.level >= 2);
        tuning.set_loop_unrolling(self.level >= 3);
        let passes = format!("default<O{}>", self.level);
        module.run_passes(&passes, &self.llvm, tuning).expect("LLVM has its default pipelines");
    }
}
