//! The DWARF compile unit of a module, for `-g`.

use inkwell::debug_info::{DIFile, DWARFEmissionKind, DWARFSourceLanguage, DebugInfoBuilder};
use inkwell::module::{FlagBehavior, Module};
use oxyc_ir::source::{Sources, Span};

use super::options::{DebugInfo, Options};

pub struct Debugger<'ctx, 'a> {
    pub builder: DebugInfoBuilder<'ctx>,
    info: &'a DebugInfo,
    sources: &'a Sources,
}

impl<'ctx, 'a> Debugger<'ctx, 'a> {
    /// `span` lies in the file that names the module.
    pub fn new(
        module: &Module<'ctx>,
        sources: &'a Sources,
        options: &'a Options,
        span: Span,
    ) -> Option<Self> {
        let info = options.debug.as_ref()?;
        for (flag, version) in [("Debug Info Version", 3), ("Dwarf Version", 5)] {
            let version = module.get_context().i32_type().const_int(version, false);
            module.add_basic_value_flag(flag, FlagBehavior::Warning, version);
        }
        let (file, language, full) =
            (sources.origin(span), DWARFSourceLanguage::Fortran90, DWARFEmissionKind::Full);
        let (builder, _) = module.create_debug_info_builder(
            true,
            language,
            file,
            info.folder_of(sources, span),
            "oxyc",
            options.level > 0,
            "",
            0,
            "",
            full,
            0,
            false,
            false,
            "",
            "",
        );
        Some(Debugger { builder, info, sources })
    }

    pub fn position(&self, span: Span) -> (DIFile<'ctx>, u32) {
        let file =
            self.builder.create_file(self.sources.origin(span), self.info.folder_of(self.sources, span));
        (file, self.sources.line_column(span).0 as u32)
    }
}
