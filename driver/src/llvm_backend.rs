//! The driver's calls of the LLVM emitter, which a build of `oxyc` may be without.

use oxyc_ir::Program;
use oxyc_ir::source::Sources;
use oxyc_passes::legalise::Tables;
use oxyc_support::failure::Outcome;

#[cfg_attr(not(feature = "llvm"), expect(dead_code, reason = "only the emitter reads it"))]
pub struct Job<'a> {
    pub program: &'a Program,
    pub tables: &'a Tables,
    pub sources: &'a Sources,
    /// Whether no other object names a `COMMON` block.
    pub owns_commons: bool,
    pub debug: bool,
    pub section: Option<Vec<u8>>,
}

#[cfg(feature = "llvm")]
impl Job<'_> {
    pub fn text(self) -> Outcome<String> {
        Ok(oxyc_ir::timing::phase("LLVM", || {
            oxyc_llvm::text(self.program, self.tables, self.sources, &self.settings())
        }))
    }

    pub fn objects(self, threads: usize) -> Outcome<Vec<Vec<u8>>> {
        Ok(oxyc_ir::timing::phase("LLVM", || {
            oxyc_llvm::objects(self.program, self.tables, self.sources, &self.settings(), threads)
        }))
    }

    pub fn assembly(self) -> Outcome<Vec<u8>> {
        Ok(oxyc_ir::timing::phase("LLVM", || {
            oxyc_llvm::assembly(self.program, self.tables, self.sources, &self.settings())
        }))
    }

    fn settings(self) -> oxyc_llvm::Options {
        oxyc_llvm::Options {
            debug: self.debug.then(|| oxyc_llvm::DebugInfo {
                folder: std::env::current_dir().unwrap_or_default().display().to_string(),
            }),
            owns_commons: self.owns_commons,
            section: self.section.map(|bytes| (crate::link_section::NAME, bytes)),
            ..Default::default()
        }
    }
}

#[cfg(not(feature = "llvm"))]
impl Job<'_> {
    pub fn text(self) -> Outcome<String> {
        Err(oxyc_support::failure::Failure::Usage(
            "this oxyc was built without LLVM; use --backend rust".to_owned(),
        ))
    }

    pub fn assembly(self) -> Outcome<Vec<u8>> {
        self.text().map(|_| Vec::new())
    }

    pub fn objects(self, _threads: usize) -> Outcome<Vec<Vec<u8>>> {
        self.text().map(|_| Vec::new())
    }
}
