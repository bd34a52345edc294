//! Checks every subscript and substring that the user wrote against the declared bounds.
//!
//! It runs after SPMD lowering, whose analyses would not see through the checks.

use oxyc_ir::source::{Sources, Span};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, Callee, Descriptor, Effect, Expr, ExprKind, Field, Place, PrimaryMap, Program, Records, StmtKind,
    Text, Type, Unit, Var, VarId, library,
};

pub fn bounds(program: &mut Program, sources: &Sources) {
    for unit in program.units.values_mut().filter(|unit| unit.flags.check) {
        bounds_of(unit, &program.records, sources, |_| true);
    }
}

/// How a message names a reference, if it is one that the user wrote.
pub(crate) fn title(sources: &Sources, var: &Var, place: &Place, name: &str) -> Option<Arg> {
    (!var.temporary && place.span != Span::default()).then(|| {
        let (file, (line, _)) = (sources.origin(place.span), sources.line_column(place.span));
        Arg::Text(Text::Literal(format!("{file}:{line}: `{name}`").into_bytes()))
    })
}

/// Checks the references to some of a unit's variables.
pub(crate) fn bounds_of(unit: &mut Unit, records: &Records, sources: &Sources, is_wanted: fn(&Var) -> bool) {
    let checker = Checker { vars: &unit.vars, records, sources, is_wanted };
    visit::stmts_mut(&mut unit.body, &mut |stmt| {
        match &stmt.kind {
            StmtKind::Call(call) if matches!(call.callee, Callee::Runtime(f) if f.effect == Effect::Communicate) =>
            {
                return;
            }
            _ => {}
        }
        for part in visit::parts_mut(stmt) {
            visit::places_mut(part, &mut |place| checker.subscripts(place));
        }
        for part in visit::parts_mut(stmt) {
            checker.substrings_in(part);
        }
        if let StmtKind::Call(call) = &mut stmt.kind {
            call.args.iter_mut().for_each(|arg| checker.substring(arg));
        }
    });
}

struct Checker<'a> {
    vars: &'a PrimaryMap<VarId, Var>,
    records: &'a Records,
    sources: &'a Sources,
    is_wanted: fn(&Var) -> bool,
}

fn long(kind: ExprKind) -> Expr {
    Expr { ty: Type::LONG, kind }
}

impl Checker<'_> {
    fn title(&self, place: &Place, name: &str) -> Option<Arg> {
        let var = &self.vars[place.var];
        title(self.sources, var, place, name).filter(|_| (self.is_wanted)(var))
    }

    fn subscripts(&self, place: &mut Place) {
        let var = &self.vars[place.var];
        let descriptor = Descriptor::new(place.var, var);
        let (mut name, mut limits) = (var.name.clone(), Vec::new());
        for dim in 0..place.subscripts().len() {
            let upper = descriptor.upper(dim).unwrap_or(Expr::long(i64::MAX));
            limits.push((self.title(place, &name), dim, descriptor.lower(dim), upper));
        }
        for (component, subscripts) in self.records.selected(var.ty, place) {
            name = format!("{name}%{}", component.name);
            for (dim, range) in component.dims[..subscripts.len()].iter().enumerate() {
                limits.push((
                    self.title(place, &name),
                    dim,
                    Expr::long(*range.start()),
                    Expr::long(*range.end()),
                ));
            }
        }
        for (index, (title, dim, lower, upper)) in place.indices_mut().zip(limits) {
            let Some(title) = title else { return };
            let known = index.as_int().zip(lower.as_int().zip(upper.as_int()));
            if known.is_some_and(|(index, (lower, upper))| (lower..=upper).contains(&index)) {
                continue;
            }
            let values = [index.clone().to(Type::LONG), lower, upper, Expr::int(Type::INT, dim as i64 + 1)];
            let args = values.into_iter().map(Arg::Value).chain([title]).collect();
            *index = long(ExprKind::Runtime(&library::CHECK_SUBSCRIPT, args));
        }
    }

    fn substrings_in(&self, part: PartMut) {
        visit::exprs_mut(part, &mut |expr| {
            if let ExprKind::Runtime(_, args) = &mut expr.kind {
                args.iter_mut().for_each(|arg| self.substring(arg));
            }
        });
    }

    fn substring(&self, arg: &mut Arg) {
        let Arg::Text(Text::Substring(place, first, last)) = arg else { return };
        let Some(title) = self.title(place, &self.vars[place.var].name) else { return };
        let values = [
            first.clone().to(Type::LONG),
            last.clone().to(Type::LONG),
            Expr::field(place.var, Field::ElementBytes),
        ];
        let args = values.into_iter().map(Arg::Value).chain([title]).collect();
        **first = long(ExprKind::Runtime(&library::CHECK_SUBSTRING, args)).to(first.ty);
    }
}
