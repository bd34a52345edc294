//! Opens and ends OpenMP's regions, and gives its other directives their loops and places.

use oxyc_ir::diagnostic::Diagnostic;

use super::nester::Nester;
use crate::syntax::ast::*;

impl Nester {
    pub(super) fn openmp(&mut self, mut directive: OpenMp) {
        let (span, count) = (directive.span, self.frame.unit.mentions.len());
        directive.mentions = count..count;
        match directive.reach {
            _ if directive.is_end => self.end_openmp(directive),
            Reach::Loop => {
                self.file.has_directives |= directive.shares_loop();
                self.marking = Some(directive.into());
            }
            Reach::Region if matches!(self.frame.kind(), UnitKind::Module | UnitKind::Submodule) => {
                self.error(span, "a module can have no executable directive", "move it into a procedure")
            }
            Reach::Region => {
                self.open_block(None, Opening::OpenMp, span);
                self.frame
                    .open
                    .last_mut()
                    .into_iter()
                    .for_each(|block| block.openmp = Some(directive.clone().into()));
                self.within_limits(span);
            }
            Reach::Nothing if directive.has("section") && !self.is_in("sections") => {
                self.error(span, "this `SECTION` is in no `SECTIONS`", "add one round it")
            }
            Reach::Update | Reach::Nothing => self.push(span, NodeKind::OpenMp(directive.into())),
        }
    }

    fn is_in(&self, leaf: &str) -> bool {
        self.frame.open.last().and_then(|block| block.openmp.as_ref()).is_some_and(|own| own.has(leaf))
    }

    fn end_openmp(&mut self, end: OpenMp) {
        let is_region = |block: &Block| {
            matches!(block.opening, Opening::OpenMp)
                && block.openmp.as_ref().is_some_and(|own| own.leaves == end.leaves)
        };
        let name = end.name();
        match (end.reach, self.frame.open.iter().rposition(is_region)) {
            _ if let Some(at) = self.ended.iter().position(|leaves| *leaves == end.leaves) => {
                self.ended.drain(..=at);
            }
            (Reach::Region, Some(depth)) => self.end_region(depth, &format!("END {name}"), end.span),
            (Reach::Loop, _) => {
                let message = format!("this `END {name}` follows no loop that has a `{name}`");
                self.error(end.span, message, "put it right after such a loop, or remove it")
            }
            (Reach::Update, _) => {}
            _ => self.diagnostics.push(
                Diagnostic::error(end.span, format!("this `END {name}` has no `{name}`"))
                    .with_help(format!("remove it, or add the `{name}`")),
            ),
        }
    }

    /// Reports a directive that has waited for a loop in vain.
    pub(super) fn drop_marking(&mut self) {
        if let Some(directive) = self.marking.take() {
            self.lacks_loop(&format!("!$OMP {}", directive.name()), directive.span);
        }
    }
}
