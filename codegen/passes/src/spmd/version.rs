//! Makes a unit of one version in the plan.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use oxyc_analysis::alias_classes::{Loc, Root};
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::plan::{Plan, Version, VersionId};
use oxyc_ir::build::Code;
use oxyc_ir::source::{Sources, Span};
use oxyc_ir::{
    AreaId, Arg, Call, Callee, Class, Dim, DimDistribution, Distribution, EntityRef, Expr, Partition, Stmt,
    StmtId, StmtKind, Storage, Type, Unit, UnitId, UnitKind, Var, VarId, build, visit,
};

use super::bound_checks::Speculation;
use super::deferral::Deferral;
use super::noting::Noting;
use super::runtime::{self as rt, codes};
use super::words::{self, address, number};

/// What the versions of all units share.
pub struct Lowering<'a, 'p> {
    pub effects: &'a Effects<'p>,
    pub aliases: &'a Aliases,
    pub plan: &'a Plan<'p>,
    /// The versions that calls name. They become units in this order, after the program's own.
    pub called: Vec<VersionId>,
    pub units: HashMap<VersionId, UnitId>,
    pub sites: i64,
    pub speculations: Vec<Speculation>,
    pub deferrals: Vec<Deferral>,
    pub notings: Vec<Noting>,
    /// The statements that read what a `PRIVATE` says nothing reads.
    pub readers: Vec<(Span, VarId)>,
    pub sources: &'a Sources,
    pub for_speed: bool,
}

pub struct Lowerer<'l, 'a, 'p> {
    pub all: &'l mut Lowering<'a, 'p>,
    pub instance: &'l Instance<'l, 'p>,
    pub version: &'a Version<'p>,
    /// The unit that is being made, and the place that it will have in the program.
    pub id: UnitId,
    pub unit: Unit,
    tracked: Vec<bool>,
    /// The tentative loops whose clauses are checked, each with the runtime's number for it.
    pub chunk_sites: Vec<(StmtId, i64)>,
}

/// The runtime is told of any large array, so that it can choose its pages.
fn is_large(var: &Var) -> bool {
    var.bytes().is_some_and(|bytes| bytes >= 4 << 20)
}

impl<'a, 'p> Lowering<'a, 'p> {
    pub fn unit(&mut self, version: VersionId, id: UnitId) -> Unit {
        let (effects, version) = (self.effects, &self.plan.versions[version]);
        let instance = Instance::new(effects, version.unit, &version.context);
        let original = instance.unit();
        let is_tracked = |(var, declared): (VarId, &Var)| {
            let loc = instance.loc(var);
            let is_alone = declared.storage != Storage::Dummy
                && effects.classes.is_unshared_scalar(effects.program, instance.id, var);
            // No shared loop writes an address, or what holds one.
            let has_addresses = declared.dope.is_some() || effects.program.records.holds_dopes(declared.ty);
            !is_alone
                && !has_addresses
                && !self.aliases.roots(effects, instance.id, loc).is_disjoint(&self.plan.tracked)
        };
        let tracked = original.vars.iter().map(is_tracked).collect();
        let mut lowerer = Lowerer {
            all: self,
            instance: &instance,
            version,
            id,
            unit: Unit { exported: false, ..original.clone() },
            tracked,
            chunk_sites: Vec::new(),
        };
        lowerer.unit.body = match version.context.inside {
            Some(_) => lowerer.iteration(&original.body, None),
            None => lowerer.outside_loops(),
        };
        Unit { exported: original.exported && original.kind == UnitKind::Main, ..lowerer.unit }
    }
}

impl<'p> Lowerer<'_, '_, 'p> {
    /// Whether the runtime may be looking after a variable's storage.
    pub fn is_tracked(&self, var: VarId) -> bool {
        self.tracked.get(var.index()) == Some(&true)
    }

    pub fn has_neighbours(&self, var: VarId) -> bool {
        self.all.aliases.has_neighbours(self.instance.effects, self.instance.id, self.instance.loc(var))
    }

    /// A call of the version that the plan has for it, if there is one.
    pub fn versioned(&mut self, stmt: &Stmt, call: &Call) -> Stmt {
        let Some(&version) = self.version.calls.get(&stmt.id) else { return stmt.clone() };
        let Lowering { effects, called, units, .. } = &mut *self.all;
        let unit = *units.entry(version).or_insert_with(|| {
            called.push(version);
            UnitId::new(effects.program.units.len() + called.len() - 1)
        });
        Stmt::new(stmt.span, StmtKind::Call(Call { callee: Callee::Unit(unit), ..call.clone() }))
    }

    fn outside_loops(&mut self) -> Vec<Stmt> {
        let original = self.instance.unit();
        let (mut entry, mut exit) = (Code::new(original.span), Code::new(original.span));
        if original.kind == UnitKind::Main {
            self.register_classes(&mut entry);
        }
        for (var, declared) in original.vars.iter().filter(|(_, declared)| declared.is_array()) {
            if !(self.is_tracked(var) || is_large(declared) && declared.storage == Storage::Local) {
                continue;
            }
            match (&declared.storage, &declared.distribution) {
                (Storage::Local, _) => self.register(var, declared, &mut entry),
                (Storage::Static(_) | Storage::Area(..), _) if declared.addressed => {
                    self.register_addressed(var, &mut entry)
                }
                (Storage::Dummy, Some(stated)) if stated.class != Class::Inherited => {
                    let per_dim = stated
                        .per_dim
                        .iter()
                        .map(|&distribution| Expr::long(words::distribution(distribution)))
                        .collect();
                    entry.span = stated.span;
                    entry.call(
                        &rt::ENTER_DISTRIBUTION,
                        [
                            original.descriptor(var).handle(),
                            Arg::Words(words::shape(original, var)),
                            Arg::Words(per_dim),
                        ],
                    );
                    exit.span = stated.span;
                    exit.call(&rt::LEAVE_DISTRIBUTION, []);
                }
                _ => {}
            }
            let is_on_stack =
                declared.storage == Storage::Local && (original.recursive || declared.temporary);
            if is_on_stack || declared.storage == Storage::Automatic {
                exit.call(&rt::FORGET_ARRAY, [original.descriptor(var).handle()]);
            }
        }
        let mut body = self.replicated(&original.body);
        visit::rewrite(&mut body, &mut |stmt, block| {
            if stmt.kind == StmtKind::Return {
                block.extend(exit.block.iter().cloned());
            }
            block.push(stmt);
        });
        [entry.block, body, exit.block].concat()
    }

    /// Lets go of the automatic arrays that a statement is about to allocate anew.
    pub fn forget_allocated(&self, stmt: &Stmt) -> Vec<Stmt> {
        let mut once =
            self.instance.unit().body.iter().take_while(|each| !matches!(each.kind, StmtKind::Label(_)));
        if matches!(stmt.kind, StmtKind::Allocate(_)) && once.any(|each| each.id == stmt.id) {
            return Vec::new();
        }
        let arrays = visit::allocated(std::slice::from_ref(stmt)).into_iter();
        let tracked = arrays.filter(|&var| self.is_tracked(var) && self.unit.vars[var].is_array());
        tracked.map(|var| build::call(stmt.span, &rt::FORGET_ARRAY, [address(var)], None)).collect()
    }

    /// Static storage that an address may reach has no alias class of its own. So each unit that names it sees to it.
    fn register_addressed(&mut self, var: VarId, code: &mut Code) {
        let (declared, areas) = (self.unit.vars[var].clone(), &self.instance.effects.program.areas);
        match declared.storage {
            Storage::Area(area, _) if declared.bytes() != Some(areas[area].bytes) => {
                let all = self.bytes_of(&declared.name, area, 0..areas[area].bytes);
                self.unit.vars[all].addressed = true;
                self.register(all, &self.unit.vars[all], code)
            }
            _ => self.register(var, &declared, code),
        }
    }

    /// A new variable over part of an area.
    fn bytes_of(&mut self, name: &str, area: AreaId, bytes: Range<u64>) -> VarId {
        let dims = vec![Dim::new(Expr::long(1), Expr::long((bytes.end - bytes.start) as i64))];
        let storage = Storage::Area(area, bytes.start);
        self.unit.vars.push(Var { dims, storage, ..Var::temporary(name, Type::Int(1)) })
    }

    fn register_classes(&mut self, code: &mut Code) {
        let (instance, plan) = (self.instance, self.all.plan);
        let mut areas = BTreeMap::new();
        for id in
            instance.effects.classes.all.keys().filter(|&id| !instance.effects.is_addressed(Loc::Class(id)))
        {
            let (class, Some(var)) = (&instance.effects.classes.all[id], instance.var_of(Loc::Class(id)))
            else {
                continue;
            };
            if !plan.tracked.contains(&Root::Class(id)) && !is_large(&self.unit.vars[var]) {
                continue;
            }
            let stated = plan.distributions.stated(instance.effects, instance.id, Loc::Class(id));
            let (var, distribution) = match &class.extent {
                Some((area, bytes)) if !class.uniform => {
                    (self.bytes_of(instance.name(var), *area, bytes.clone()), None)
                }
                _ => (var, stated.and_then(|stated| stated.distribution.clone())),
            };
            if self.unit.vars[var].is_array() {
                self.register(var, &Var { distribution, ..self.unit.vars[var].clone() }, code);
                let room = instance.effects.classes.room(instance.effects.program, id);
                if plan.tracked.contains(&Root::Class(id)) && room != [0, 0] {
                    areas.extend(class.extent.as_ref().map(|extent| (extent.0, (var, room))));
                }
            }
        }
        for (var, [before, after]) in areas.into_values() {
            code.call(&rt::REGISTER_AREA, [address(var), number(before), number(after)]);
        }
    }

    pub fn register(&self, var: VarId, declared: &Var, code: &mut Code) {
        let stated =
            declared.distribution.as_ref().filter(|stated| stated.per_dim.iter().any(Option::is_some));
        let is_carved = |stated: &Distribution| {
            let (instance, plan) = (self.instance, self.all.plan);
            matches!(stated.per_dim[..], [Some(DimDistribution { partition: Partition::Split, .. })])
                && !declared.addressed
                && !self
                    .all
                    .aliases
                    .roots(instance.effects, instance.id, instance.loc(var))
                    .is_disjoint(&plan.work_arrays)
        };
        let class = if stated.is_some_and(is_carved) { codes::WORK_ARRAY } else { words::class(stated) };
        let dim = |dim: usize| {
            let distribution = words::distribution(stated.and_then(|stated| stated.per_dim[dim]));
            [words::extent(&self.unit, var, dim), Expr::long(distribution), Expr::long(0)]
        };
        let dims = Arg::Words((0..declared.dims.len()).flat_map(dim).collect());
        code.span = stated.map_or(declared.span, |stated| stated.span);
        code.call(
            &rt::REGISTER_ARRAY,
            [address(var), number(class), Arg::Value(self.unit.descriptor(var).element_bytes()), dims],
        );
    }
}
