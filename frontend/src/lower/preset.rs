//! What flags add to the start of a unit: `-finit-local-zero` and its kin, and the conventions of I/O.

use super::*;

impl Lowerer<'_> {
    /// Needs the storage to be laid out.
    pub(super) fn presets(&mut self) -> Block {
        let (code, ()) = self.capture(|this| {
            this.span = this.unit.span;
            let Options { big_endian, unsigned_zero, .. } = *this.options;
            if this.unit.kind == UnitKind::Main && (big_endian || unsigned_zero) {
                let flags = [big_endian, unsigned_zero].map(|flag| Arg::Value(Expr::bool(flag)));
                this.runtime(&library::IO_CONVENTIONS, flags);
            }
            let Options { long_markers, longest_subrecord, .. } = *this.options;
            if this.unit.kind == UnitKind::Main && (long_markers || longest_subrecord.is_some()) {
                let layout = [if long_markers { 8 } else { 4 }, longest_subrecord.unwrap_or(0).into()];
                this.runtime(&library::IO_RECORD_LAYOUT, layout.map(int_arg));
            }
            if this.unit.kind == UnitKind::Main && this.options.flags.traps != 0 {
                this.runtime(&library::SET_TRAPS, [int_arg(this.options.flags.traps.into())]);
            }
            for var in this.unit.vars.keys() {
                this.attempt(|this| this.preset(var));
            }
        });
        code
    }

    fn preset(&mut self, id: VarId) -> Lowered<()> {
        let (var, presets) = (&mut self.unit.vars[id], &self.options.presets);
        let (value, bytes) = (
            match var.ty {
                _ if var.temporary => None,
                Type::Int(_) => presets.integer.map(|value| fold::int(var.ty, value)),
                Type::Real(_) => presets.real.map(|value| fold::real(var.ty, value.0)),
                Type::Complex(_) => presets.real.map(|value| fold::complex(var.ty, (value.0, value.0))),
                Type::Logical(_) => presets.logical.map(|value| fold::logical(var.ty, value)),
                Type::Char => presets.character.map(|code| Expr::int(Type::Int(1), code.into())),
            },
            var.bytes(),
        );
        let Some(value @ Expr { ty, kind: ExprKind::Const(constant) }) = value else { return Ok(()) };
        let runs_once = self.unit.kind == UnitKind::Main && var.storage == Storage::Local;
        if runs_once || var.storage == Storage::Static(Vec::new()) {
            let count = bytes.unwrap_or(0) / ty.bytes();
            var.storage =
                Storage::Static(vec![Initial { offset: 0, count, value: Datum::Number(ty, constant) }]);
        } else if matches!(var.storage, Storage::Local | Storage::Automatic) {
            let elements = self.all_elements(id)?;
            self.for_each(elements, |this, place| {
                if let (Type::Char, Some(code)) = (this.unit.vars[id].ty, value.as_int()) {
                    let text = Text::Place(place);
                    let count = by_value(this.text_length(&text), Type::LONG);
                    let code = Arg::Text(Text::Literal(vec![code as u8]));
                    this.runtime(&library::TEXT_REPEAT, [Arg::Text(text), code, count]);
                } else {
                    this.emit(StmtKind::Assign(place, value));
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
