//! What flags add to the start of a unit: `-finit-local-zero` and its kin, and the conventions of I/O.

use oxyc_ir::*;

use crate::builder::{Builder, Value, by_value, int_arg};
use crate::options::Options;

pub fn presets(code: &mut Builder) -> Block {
    code.capture(|code| {
        code.span = code.unit.span;
        if code.unit.kind == UnitKind::Main {
            conventions(code);
        }
        code.unit.vars.keys().for_each(|var| preset(code, var));
    })
}

fn conventions(code: &mut Builder) {
    let Options { big_endian, unsigned_zero, long_markers, longest_subrecord, .. } = *code.options;
    if big_endian || unsigned_zero {
        code.runtime(
            &library::IO_CONVENTIONS,
            [big_endian, unsigned_zero].map(|flag| Arg::Value(Expr::bool(flag))),
        );
    }
    if long_markers || longest_subrecord.is_some() {
        let layout = [if long_markers { 8 } else { 4 }, longest_subrecord.unwrap_or(0).into()];
        code.runtime(&library::IO_RECORD_LAYOUT, layout.map(int_arg));
    }
    if code.options.flags.traps != 0 {
        code.runtime(&library::SET_TRAPS, [int_arg(code.options.flags.traps.into())]);
    }
}

fn preset(code: &mut Builder, id: VarId) {
    let (var, presets) = (&mut code.unit.vars[id], &code.options.presets);
    let value = match var.ty {
        _ if var.temporary => None,
        Type::Int(_) => presets.integer.map(|value| fold::int(var.ty, value)),
        Type::Real(_) => presets.real.map(|value| fold::real(var.ty, value.0)),
        Type::Complex(_) => presets.real.map(|value| fold::complex(var.ty, (value.0, value.0))),
        Type::Logical(_) => presets.logical.map(|value| fold::logical(var.ty, value)),
        Type::Char => presets.character.map(|byte| Expr::int(Type::Int(1), byte.into())),
        Type::Record(_) => None,
    };
    let Some(value @ Expr { ty, kind: ExprKind::Const(constant) }) = value else { return };
    let runs_once = code.unit.kind == UnitKind::Main && var.storage == Storage::Local;
    if runs_once || var.storage == Storage::Static(Vec::new()) {
        let count = var.bytes().unwrap_or(0) / ty.bytes();
        var.storage = Storage::Static(vec![Initial { offset: 0, count, value: Datum::Number(ty, constant) }]);
    } else if matches!(var.storage, Storage::Local | Storage::Automatic) {
        code.for_elements(&code.whole(Place::of(id).at(code.span)), |code, element| {
            if let (Value::Text(text), Some(byte)) = (element.clone(), value.as_int()) {
                let count = by_value(code.text_length(&text), Type::LONG);
                code.runtime(
                    &library::TEXT_REPEAT,
                    [Arg::Text(text), Arg::Text(Text::Literal(vec![byte as u8])), count],
                );
            } else {
                code.put(element, value.into());
            }
        });
    }
}
