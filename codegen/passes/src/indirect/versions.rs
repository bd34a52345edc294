//! Gives a nest over indirect variables a second version, in a routine to which they are plain, exclusive dummies.
//!
//! That version is Fortran 77, so every loop transformation applies to it. It runs if the arrays have storage, their
//! columns are contiguous, and what is written overlaps nothing else. A test at run time settles all three, so nothing
//! need be known of where a pointer points.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::cfg;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::liveness::Liveness;
use oxyc_analysis::operands::loads;
use oxyc_ir::build::{self, add, div, max, mul, plus};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Descriptor, Expr, ExprKind, Field, Intrinsic, Place, Program, Side, Stmt, StmtId,
    StmtKind, Storage, Type, Unit, UnitId, Var, VarId, harmless,
};

use crate::loops::is_quiet;
use crate::outline::{Outlined, Source, outline};

/// The most pairs of variables that one test compares.
const MOST_PAIRS: usize = 256;

pub fn version(program: &mut Program, analyses: &Analyses) {
    let is_wanted = |&id: &UnitId| {
        let unit = &program.units[id];
        unit.flags.level >= 2 && !unit.flags.checks_counters && unit.has_indirection()
    };
    let units: Vec<UnitId> = program.units.keys().filter(is_wanted).collect();
    if units.is_empty() {
        return;
    }
    units.iter().for_each(|&id| merge_twins(&mut program.units[id]));
    let (effects, context) = (analyses.effects(program), CallingContext::default());
    let versions_of = |&id: &UnitId| {
        let unit = &program.units[id];
        let source = Source {
            instance: &Instance::new(&effects, id, &context),
            liveness: &Liveness::new(
                &effects,
                id,
                &unit.body,
                &unit.result.map(Loc::Var).into_iter().collect(),
            ),
            is_exclusive: &|var| unit.vars[var].is_indirect(),
            is_constant: &|_| false,
        };
        let mut found = HashMap::new();
        search(&source, &unit.body, &mut found);
        (id, found)
    };
    let versions: Vec<_> = units.iter().map(versions_of).collect();
    for (id, mut found) in versions {
        let mut body = std::mem::take(&mut program.units[id].body);
        visit::rewrite(&mut body, &mut |stmt, block| {
            let Some((conditions, outlined)) = found.remove(&stmt.id) else { return block.push(stmt) };
            let call = outlined.install(program, stmt.span);
            block.push(match conditions.is_empty() {
                true => call,
                false => Stmt::new(stmt.span, StmtKind::If(build::all(conditions), vec![call], vec![stmt])),
            });
        });
        program.units[id].body = body;
    }
}

/// Gives one name to indirect variables that are declared alike, as those for each mention of a component are.
fn merge_twins(unit: &mut Unit) {
    fn rename(part: PartMut, names: &HashMap<VarId, VarId>) {
        match part {
            PartMut::Place(place) => {
                place.var = names.get(&place.var).copied().unwrap_or(place.var);
                place.indices_mut().for_each(|index| rename(PartMut::Expr(index), names));
            }
            PartMut::Expr(Expr { kind: ExprKind::Field(var, _), .. }) => {
                *var = names.get(var).copied().unwrap_or(*var)
            }
            PartMut::Expr(expr) => {
                visit::operands_mut(expr).into_iter().for_each(|operand| rename(operand, names))
            }
        }
    }
    let (mut firsts, mut names) = (HashMap::new(), HashMap::new());
    for (id, var) in unit.vars.iter_mut().filter(|(_, var)| var.is_indirect()) {
        var.shape_exprs_mut().for_each(|expr| rename(PartMut::Expr(expr), &names));
        let declaration: Vec<Expr> = var.shape_exprs().cloned().collect();
        names.insert(id, *firsts.entry((var.ty, var.dims.len(), declaration)).or_insert(id));
    }
    visit::stmts_mut(&mut unit.body, &mut |stmt| {
        visit::parts_mut(stmt).into_iter().for_each(|part| rename(part, &names))
    });
}

/// Finds the outermost nests that can have a version, each with the conditions under which that may run.
fn search<'p>(
    source: &Source<'_, '_, 'p>,
    block: &'p [Stmt],
    found: &mut HashMap<StmtId, (Vec<Expr>, Outlined)>,
) {
    for stmt in block {
        let nest = Nest::new(source.instance.effects.program, source.instance.unit(), stmt);
        match nest.and_then(|nest| nest.conditions()) {
            Some(conditions) => {
                let mut outlined = outline(source, std::slice::from_ref(stmt));
                widen_columns(source.instance.unit(), &mut outlined);
                found.insert(stmt.id, (conditions, outlined));
            }
            None => stmt.blocks().for_each(|inner| search(source, inner, found)),
        }
    }
}

struct Nest<'p> {
    program: &'p Program,
    unit: &'p Unit,
    range: [Expr; 3],
    named: BTreeSet<VarId>,
    written: BTreeSet<VarId>,
    /// The types that it assigns to storage which may have a second name.
    stored: BTreeSet<Type>,
    has_branches: bool,
}

/// Whether nothing but its own name leads to it.
fn is_private(var: &Var) -> bool {
    matches!(var.storage, Storage::Local | Storage::Value | Storage::Automatic) && !var.addressed
}

impl<'p> Nest<'p> {
    fn new(program: &'p Program, unit: &'p Unit, stmt: &Stmt) -> Option<Nest<'p>> {
        let (StmtKind::Do(outer), alone) = (&stmt.kind, std::slice::from_ref(stmt)) else { return None };
        let mut is_fit = is_quiet(alone) && cfg::escape(alone).is_none();
        let (named, written, stored) = Default::default();
        let mut nest =
            Nest { program, unit, range: build::range(outer), named, written, stored, has_branches: false };
        visit::stmts(alone, &mut |stmt| {
            is_fit &= !stmt.has_directive();
            match &stmt.kind {
                StmtKind::Assign(place, value) => nest.write(place.var, value.ty),
                StmtKind::Do(counted) => nest.write(counted.var, counted.start.ty),
                _ => nest.has_branches = true,
            }
            for part in visit::parts(stmt) {
                visit::vars(part, &mut |var| _ = nest.named.insert(var));
            }
            for part in visit::parts(stmt) {
                visit::exprs(part, &mut |expr| match expr.kind {
                    ExprKind::Field(_, Field::Base | Field::Stride(_)) => is_fit = false,
                    ExprKind::Select(..) => nest.has_branches = true,
                    _ => {}
                });
            }
        });
        let is_plain =
            |&var: &VarId| unit.vars[var].ty != Type::Char && unit.vars[var].storage != Storage::View;
        (is_fit && nest.named.iter().all(is_plain)).then_some(nest)
    }

    fn write(&mut self, var: VarId, ty: Type) {
        self.named.insert(var);
        self.written.insert(var);
        self.stored.extend((!is_private(&self.unit.vars[var])).then_some(ty));
    }

    /// Each is safe to evaluate if those before it hold. `None` if the nest may move one of its own arrays.
    fn conditions(&self) -> Option<Vec<Expr>> {
        let unit = self.unit;
        let inputs: BTreeSet<VarId> = self.named.iter().flat_map(|&var| unit.inputs_of(var)).collect();
        let mut all: Vec<VarId> = inputs.union(&self.named).copied().collect();
        all.sort_by_cached_key(|&var| unit.inputs_of(var).len());
        let (mut conditions, mut follows_pointers) = (Vec::new(), false);
        for var in all {
            let (declared, descriptor) = (&unit.vars[var], unit.descriptor(var));
            for place in declared.shape_exprs().filter(|_| declared.is_indirect()).flat_map(loads) {
                let source = &unit.vars[place.var];
                let may_change =
                    !is_private(source) && self.stored.contains(&self.program.type_of(unit, place));
                if may_change || self.written.contains(&place.var) {
                    return None;
                }
                follows_pointers |=
                    source.is_indirect() || place.indices().any(|index| index.as_int().is_none());
                let is_outside = harmless::is_outside(unit, place);
                conditions.extend(is_outside.map(|outside| Expr::unary(oxyc_ir::UnaryOp::Not, outside)));
            }
            conditions.extend((declared.optional || declared.is_indirect()).then(|| descriptor.is_present()));
            if declared.is_indirect() && self.named.contains(&var) {
                conditions.extend(has_columns(descriptor, declared.dims.len())?);
            }
        }
        // A pointer that the nest would not have followed may dangle.
        if follows_pointers {
            let trips = Expr::binary(BinaryOp::Gt, build::trips(self.range.clone()), Expr::long(0));
            conditions.insert(0, (!self.has_branches).then_some(trips)?);
        }
        conditions.extend(self.apart()?);
        let mut seen = std::collections::HashSet::new();
        conditions.retain(|condition| seen.insert(condition.clone()));
        Some(conditions)
    }

    /// That each indirect variable lies apart from all that it could overlap, where one of the two is written.
    fn apart(&self) -> Option<Vec<Expr>> {
        let (unit, mut tests) = (self.unit, Vec::new());
        for &own in self.named.iter().filter(|&&var| unit.vars[var].is_indirect()) {
            for &other in &self.named {
                let var = &unit.vars[other];
                let may_meet =
                    var.addressed || var.storage == Storage::Dummy || var.is_indirect() && other < own;
                if may_meet && (self.written.contains(&own) || self.written.contains(&other)) {
                    let precedes =
                        |a, b| Some(Expr::binary(BinaryOp::Le, end(unit, a)?, unit.descriptor(b).base()));
                    tests.push(build::any(precedes(own, other).into_iter().chain(precedes(other, own))));
                }
            }
        }
        (tests.len() <= MOST_PAIRS).then_some(tests)
    }
}

/// The address after a variable's last element, given that its strides are positive. `None` for an assumed size.
fn end(unit: &Unit, var: VarId) -> Option<Expr> {
    let descriptor = unit.descriptor(var);
    let last: Vec<Expr> =
        (0..unit.vars[var].dims.len()).map(|dim| descriptor.upper(dim)).collect::<Option<_>>()?;
    Some(add(descriptor.base(), mul(plus(descriptor.offset(&last), 1), descriptor.element_bytes())))
}

/// That an array is a box of a contiguous one, which starts where it does. `None` if it plainly is not.
fn has_columns(descriptor: Descriptor, rank: usize) -> Option<Vec<Expr>> {
    let mut equal = vec![(descriptor.span(), descriptor.element_bytes())];
    equal.extend((rank > 0).then(|| (descriptor.stride(0), Expr::long(1))));
    let mut tests = Vec::new();
    for (actual, wanted) in equal.into_iter().filter(|(actual, wanted)| actual != wanted) {
        tests.push(actual.as_int().is_none().then(|| Expr::binary(BinaryOp::Eq, actual, wanted))?);
    }
    for dim in 1..rank {
        let (inner, stride) = (descriptor.stride(dim - 1), descriptor.stride(dim));
        let least = mul(&inner, max(descriptor.extent(dim - 1)?, Expr::long(1)));
        tests.push(Expr::binary(BinaryOp::Ge, stride.clone(), least));
        if dim > 1 {
            let rest = Expr::intrinsic(Type::LONG, Intrinsic::Mod, vec![stride, inner]);
            tests.push(Expr::binary(BinaryOp::Eq, rest, Expr::long(0)));
        }
    }
    Some(tests)
}

/// Declares each such box with the leading dimensions of the array around it.
fn widen_columns(old: &Unit, Outlined { unit, args }: &mut Outlined) {
    let mut uppers = HashMap::new();
    for (param, arg) in unit.params.clone().into_iter().zip(args.clone()) {
        let Arg::Ref(Place { var, .. }) = arg else { continue };
        let descriptor = old.descriptor(var);
        for dim in (1..old.vars[var].dims.len()).filter(|_| old.vars[var].is_indirect()) {
            let count = div(descriptor.stride(dim), descriptor.stride(dim - 1));
            let bound =
                unit.vars.push(Var { storage: Storage::Value, ..Var::temporary("leading", Type::LONG) });
            unit.params.push(bound);
            args.push(Arg::Value(add(count, plus(descriptor.lower(dim - 1), -1))));
            let wider = unit.load(bound);
            let upper = unit.vars[param].dims[dim - 1].upper.replace(wider);
            uppers.extend(
                upper.map(|upper| ((param, Field::Bound(dim - 1, Side::Upper)), upper.to(Type::LONG))),
            );
        }
    }
    visit::block_exprs_mut(&mut unit.body, &mut |expr| {
        if let ExprKind::Field(var, field) = expr.kind
            && let Some(upper) = uppers.get(&(var, field))
        {
            *expr = upper.clone();
        }
    });
}
