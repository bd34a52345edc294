//! Cray pointers: an integer that holds an address, and a *pointee* that lies there.

use oxyc_ir::Type;

use super::failure::{Checked, fail, not_built};
use super::resolver::{Declared, Resolver};
use crate::sema::ids::SymbolId;
use crate::sema::symbol::{Attributes, Storage, Variable};
use crate::sema::unit::Role;
use crate::syntax::ast;

impl<'a> Resolver<'a> {
    pub fn cray_pointer(&mut self, name: &'a ast::Name, pointee: &'a ast::Section) {
        let pointer = self.local(name, Role::Declared);
        self.pending_mut(pointer).declared.get_or_insert(Declared::plain(Type::LONG));
        self.declare(&pointee.name, Role::Declared, |this, id| {
            if this.pending_mut(id).pointer.replace(pointer).is_some() || id == pointer {
                return fail(pointee.span, "this already has a pointer, or is one", "use another name");
            }
            this.dimension(id, &pointee.name, pointee.list.as_deref())
        });
    }

    /// Of a variable that has its bounds.
    pub fn settle_pointee(&mut self, id: SymbolId, pointer: SymbolId) -> Checked<()> {
        let (span, own) = (self.symbols[id].span, self.symbols[id].attributes);
        let Attributes { dummy, result, saved, in_common, equivalenced, described, .. } = own;
        if dummy || result || saved || in_common || equivalenced || described {
            let message = format!("`{}` lies where its Cray pointer says", self.symbols[id].name);
            return fail(span, message, "give it no other storage");
        }
        let span = self.symbols[pointer].span;
        self.use_as_variable(pointer, span)?;
        if self.var(pointer).ty != Type::LONG || self.symbols[pointer].rank > 0 {
            return fail(
                span,
                "a Cray pointer is one integer of 8 bytes",
                "leave its type to the `POINTER` statement",
            );
        }
        self.var_mut(id).storage = Storage::Pointee(pointer);
        Ok(())
    }

    /// To be asked where a unit names another one's variable.
    pub fn check_outer_pointee(&self, id: SymbolId) -> Checked<()> {
        let is_pointee = |own: &&Variable| matches!(own.storage, Storage::Pointee(_));
        let Some(variable) = self.symbols[id].variable().filter(is_pointee) else { return Ok(()) };
        let bounds = variable.dims.iter().flat_map(|dim| dim.upper.iter().chain([&dim.lower]));
        match bounds.chain(&variable.length).find(|size| size.as_int().is_none()) {
            Some(size) => {
                not_built(size.span, "a Cray pointee of varying size that a contained procedure uses is")
            }
            None => Ok(()),
        }
    }
}
