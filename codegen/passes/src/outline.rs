//! Makes a routine of some statements that nothing jumps out of.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::liveness::Liveness;
use oxyc_ir::source::Span;
use oxyc_ir::visit::{self, Part, PartMut};
use oxyc_ir::{
    Arg, Call, Callee, Expr, Field, Place, Program, Side, Stmt, StmtKind, Storage, Text, Type, Unit, Var,
    VarId,
};

pub struct Outlined {
    /// It still has the name of the unit that it came from.
    pub unit: Unit,
    /// What that unit is to pass to it.
    pub args: Vec<Arg>,
}

impl Outlined {
    /// Adds the routine to the program, under a name of its own, and gives the call of it.
    pub fn install(self, program: &mut Program, span: Span) -> Stmt {
        let Outlined { mut unit, args } = self;
        let mut names = (1..).map(|number| format!("{}_nest{number}", unit.name));
        unit.name =
            names.find(|name| program.units.values().all(|other| other.name != *name)).unwrap_or_default();
        let callee = Callee::Unit(program.units.push(unit));
        Stmt::new(span, StmtKind::Call(Call { callee, args, result: None }))
    }
}

/// What is known of the unit that the statements are in.
pub struct Source<'a, 's, 'p> {
    pub instance: &'a Instance<'s, 'p>,
    pub liveness: &'a Liveness<'p>,
    /// Whether a dummy is to be exclusive in the new routine.
    pub is_exclusive: &'a dyn Fn(VarId) -> bool,
    /// Whether a variable has the same value all through the unit.
    pub is_constant: &'a dyn Fn(VarId) -> bool,
}

pub fn outline<'p>(source: &Source<'_, '_, 'p>, stmts: &'p [Stmt]) -> Outlined {
    outline_before(source, stmts, source.liveness.after(stmts.last().expect("there is a statement")))
}

/// The same for statements that need not be the unit's own. What they allocate must be named nowhere else.
pub fn outline_before(source: &Source, stmts: &[Stmt], live_out: BTreeSet<Loc>) -> Outlined {
    let (instance, old) = (source.instance, source.instance.unit());
    let unit =
        Unit { labels: old.labels.clone(), flags: old.flags.clone(), ..Unit::new(&old.name, stmts[0].span) };
    let mut outliner = Outliner {
        source,
        written: instance.written_by(stmts),
        live_in: Liveness::new(instance.effects, instance.id, stmts, &BTreeSet::new()).at_entry(),
        live_out,
        new: Outlined { unit, args: Vec::new() },
        names: HashMap::new(),
        epilogue: Vec::new(),
    };
    let mut body = stmts.to_vec();
    visit::stmts_mut(&mut body, &mut |stmt| {
        if let StmtKind::Allocate(var) = stmt.kind {
            outliner.automatic(var);
        }
        visit::rename(stmt, &mut |var| *var = outliner.name(*var));
    });
    outliner.new.unit.body.extend(body.into_iter().chain(outliner.epilogue));
    outliner.new
}

struct Outliner<'o, 'a, 's, 'p> {
    source: &'o Source<'a, 's, 'p>,
    written: BTreeSet<Loc>,
    live_in: BTreeSet<Loc>,
    live_out: BTreeSet<Loc>,
    new: Outlined,
    names: HashMap<VarId, VarId>,
    epilogue: Vec<Stmt>,
}

impl Outliner<'_, '_, '_, '_> {
    fn rename(&mut self, part: PartMut) {
        visit::rename_part(part, &mut |var| *var = self.name(*var));
    }

    fn parameter(&mut self, var: Var, arg: Arg) -> VarId {
        let param = self.new.unit.vars.push(var);
        self.new.unit.params.push(param);
        self.new.args.push(arg);
        param
    }

    /// The new routine's variable for one of the unit's.
    fn name(&mut self, id: VarId) -> VarId {
        if let Some(&known) = self.names.get(&id) {
            return known;
        }
        let old = self.source.instance.unit();
        let var = Var { distribution: None, ..old.vars[id].clone() };
        let is_local_scalar =
            matches!(var.storage, Storage::Local | Storage::Value) && !var.is_array() && !var.addressed;
        let new = match var.storage {
            Storage::Area(..) if !(var.addressed && (self.source.is_exclusive)(id)) => {
                self.new.unit.vars.push(var)
            }
            Storage::Procedure => {
                let length = var.has_hidden_length().then(|| old.descriptor(id).element_bytes());
                self.parameter(Var { optional: false, ..var }, Arg::Procedure(Callee::Dummy(id), length))
            }
            _ if is_local_scalar && var.ty.is_value() => self.local_scalar(id, var),
            _ => self.dummy(id, var),
        };
        self.names.insert(id, new);
        new
    }

    fn automatic(&mut self, id: VarId) {
        if !self.names.contains_key(&id) {
            let mut var = self.source.instance.unit().vars[id].clone();
            var.shape_exprs_mut().for_each(|expr| self.rename(PartMut::Expr(expr)));
            self.names.insert(id, self.new.unit.vars.push(Var { addressed: false, ..var }));
        }
    }

    /// It stays a local, which the loop passes can make private. Values that matter are copied in and out.
    fn local_scalar(&mut self, id: VarId, var: Var) -> VarId {
        let (loc, ty) = (Loc::Var(id), var.ty);
        if !self.written.contains(&loc) {
            return self.parameter(
                Var { storage: Storage::Value, ..var },
                Arg::Value(Expr::load(ty, Place::of(id))),
            );
        }
        let outer = Var { storage: Storage::Dummy, exclusive: true, ..Var::temporary(&var.name, ty) };
        let own = self.new.unit.vars.push(Var { storage: Storage::Local, ..var });
        if self.live_in.contains(&loc) || self.live_out.contains(&loc) {
            let (outer, span) = (self.parameter(outer, Arg::Ref(Place::of(id))), self.new.unit.span);
            let copy =
                |to, from| Stmt::new(span, StmtKind::Assign(Place::of(to), Expr::load(ty, Place::of(from))));
            self.new.unit.body.push(copy(own, outer));
            self.epilogue.extend(self.live_out.contains(&loc).then(|| copy(outer, own)));
        }
        own
    }

    fn dummy(&mut self, id: VarId, mut var: Var) -> VarId {
        var.exclusive = (self.source.is_exclusive)(id);
        (var.storage, var.addressed, var.optional) = (Storage::Dummy, false, false);
        var.len.take_if(|len| len.as_int().is_none());
        for (number, dim) in var.dims.iter_mut().enumerate() {
            self.bound(&mut dim.lower, id, Field::Bound(number, Side::Lower));
            dim.upper.iter_mut().for_each(|upper| self.bound(upper, id, Field::Bound(number, Side::Upper)));
        }
        let arg = if var.ty == Type::Char {
            Arg::Text(Text::Place(Place::of(id)))
        } else {
            Arg::Ref(Place::of(id))
        };
        self.parameter(var, arg)
    }

    /// A bound is declared as it was, if that still gives its value. Otherwise it is passed.
    fn bound(&mut self, declared: &mut Expr, array: VarId, field: Field) {
        let mut is_constant = true;
        visit::vars(Part::Expr(declared), &mut |var| is_constant &= (self.source.is_constant)(var));
        if is_constant {
            return self.rename(PartMut::Expr(declared));
        }
        let bound = Var { storage: Storage::Value, ..Var::temporary("bound", Type::LONG) };
        let bound = self.parameter(bound, Arg::Value(Expr::field(array, field)));
        *declared = self.new.unit.load(bound);
    }
}
