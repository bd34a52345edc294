//! Walks statements, following integer scalars and listing references.
//!
//! A callee with few calls below it is walked as if it were inlined. Any other is taken by its summary.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::{
    Arg, Call, Callee, Do, Expr, Intent, Place, Stmt, StmtKind, Storage, Subscript, VarId, library,
};

use super::walker::{Frame, Part, Slot, Values, Walker};
use super::{
    FactId, Footprint, Node, Purpose, Range, Reference, Scope, ScopeId, Source, Symbol, Value, Varying,
    between,
};
use crate::alias_classes::Loc;
use crate::cfg;
use crate::instance::Instance;
use crate::operands::{self, arg_exprs, guarded_loads, intent, place_of, shape_exprs};
use crate::reduction::{self, Update};

/// Beyond this many statements, calls are taken by their summaries.
const PATIENCE: usize = 50_000;
/// Beyond this many ways out, the rest of a block is taken as one run of statements that jumps tie together.
const MOST_EXITS: usize = 32;

impl<'p> Footprint<'p> {
    pub fn of(instance: &Instance<'_, 'p>, block: &'p [Stmt]) -> Footprint<'p> {
        Footprint::with_purpose(instance, block, Purpose::Planning)
    }

    pub fn with_purpose(instance: &Instance<'_, 'p>, block: &'p [Stmt], purpose: Purpose) -> Footprint<'p> {
        Walker::new(instance, block, purpose).finish(block)
    }
}

/// The body and the test of a loop that is a label and a last `IF (condition) GO TO` it, as Fortran 66 wrote them.
fn repeat_until(tangle: &[Stmt]) -> Option<(&[Stmt], &Expr)> {
    let [Stmt { kind: StmtKind::Label(label), .. }, body @ .., last] = tangle else { return None };
    let StmtKind::If(condition, then, otherwise) = &last.kind else { return None };
    let goes_back = matches!(then[..], [Stmt { kind: StmtKind::Goto(target), .. }] if target == *label);
    (goes_back && otherwise.is_empty() && cfg::escape(body).is_none()).then_some((body, condition))
}

impl<'s, 'p> Walker<'s, 'p> {
    pub(super) fn new(instance: &'s Instance<'s, 'p>, block: &'p [Stmt], purpose: Purpose) -> Self {
        Walker {
            instance,
            footprint: Footprint { purpose, ..Footprint::default() },
            values: Values::default(),
            exits: 0,
            invariants: HashMap::new(),
            shapes: HashMap::new(),
            sweeps: HashMap::new(),
            written: instance.written_by(block),
            own_storage: match block {
                [Stmt { kind: StmtKind::Do(_) | StmtKind::While(..) | StmtKind::On(..), .. }]
                    if purpose != Purpose::Local =>
                {
                    oxyc_ir::visit::allocated(block)
                }
                _ => BTreeSet::new(),
            },
            completing: Default::default(),
            scope: None,
            at_entry: false,
            facts: None,
            source: None,
            calls: 0,
            nodes: Vec::new(),
            certain: true,
            stmt: None,
            update: None,
            stretch: None,
            // The first statement of a callee is not the first of all.
            walked: usize::from(purpose == Purpose::Summary),
            applies_summary: false,
        }
    }

    pub(super) fn finish(mut self, block: &'p [Stmt]) -> Footprint<'p> {
        self.block(&self.root_frame(), block);
        if self.footprint.purpose.believes_bounds() {
            self.widen_long_columns();
            self.footprint.find_sure_indices();
        }
        Footprint { tree: self.nodes, ..self.footprint }
    }

    /// Whether a frame is that of a call.
    fn is_called(&self, frame: &Frame) -> bool {
        frame.number != 0 || self.footprint.purpose == Purpose::Summary
    }

    /// The nodes of what `walk` walks.
    fn nested(&mut self, certain: bool, walk: impl FnOnce(&mut Self)) -> Vec<Node> {
        let (outer, was_certain, facts) = (std::mem::take(&mut self.nodes), self.certain, self.facts);
        self.certain &= certain;
        walk(self);
        (self.certain, self.facts) = (was_certain, facts);
        std::mem::replace(&mut self.nodes, outer)
    }

    pub(super) fn maybe(&mut self, walk: impl FnOnce(&mut Self)) {
        let nodes = self.nested(false, walk);
        self.nodes.push(Node::Either([nodes, Vec::new()], Vec::new()));
    }

    pub(super) fn scoped(
        &mut self,
        stmt: Option<&'p Stmt>,
        repeats: bool,
        escapes: bool,
        walk: impl FnOnce(&mut Self, ScopeId),
    ) {
        let parent = self.scope;
        let first = self.footprint.references.len();
        let scope = self.footprint.scopes.push(Scope {
            parent,
            stmt,
            range: None,
            repeats,
            escapes,
            references: first..first,
            carries: Vec::new(),
        });
        stmt.into_iter().for_each(|stmt| _ = self.footprint.first_scopes.entry(stmt.id).or_insert(scope));
        self.scope = Some(scope);
        let nodes = self.nested(!escapes, |this| walk(this, scope));
        self.scope = parent;
        self.footprint.scopes[scope].references.end = self.footprint.references.len();
        self.nodes.push(Node::Scope(scope, nodes));
    }

    /// The followed integers that a block may write.
    pub(super) fn slots_written(&self, frame: &Frame, block: &[Stmt]) -> Vec<Slot> {
        self.slots(frame, self.instance.effects.of_block(frame.unit, block).writes.into_iter())
    }

    fn slots(&self, frame: &Frame, locs: impl Iterator<Item = Loc>) -> Vec<Slot> {
        let (instance, vars) = (self.instance, &self.instance.effects.program.units[frame.unit].vars);
        let is_followed =
            |&var: &VarId| instance.is_plain_scalar(var) && instance.unit().vars[var].ty.is_int();
        let slot = |loc: Loc| match loc {
            Loc::Var(var) => self.slot(frame, var).filter(|_| vars[var].ty.is_int()),
            Loc::Class(_) => instance.var_of(loc).filter(is_followed).map(Slot::Own),
        };
        locs.filter_map(slot).collect()
    }

    pub(super) fn forget(&mut self, slots: &[Slot]) {
        for &slot in slots {
            let value = self.varying(Varying::default());
            self.values.insert(slot, value);
        }
    }

    fn block(&mut self, frame: &Frame, block: &'p [Stmt]) {
        let program = self.instance.effects.program;
        self.completing.extend(super::records::completing(
            &program.records,
            &program.units[frame.unit],
            block,
        ));
        let (mut from, entry) = (0, self.facts);
        for (span, loops) in cfg::tangles(block).into_iter().chain([(block.len()..block.len(), false)]) {
            // What follows a statement that may leave the block happens only if it does not.
            let straight = &block[from..span.start];
            let leaves = straight.iter().position(|stmt| cfg::escape(std::slice::from_ref(stmt)).is_some());
            if let Some(at) = leaves.filter(|at| from + at + 1 < block.len()) {
                straight[..=at].iter().for_each(|stmt| self.stmt(frame, stmt));
                let rest = &block[from + at + 1..];
                let is_reached = !matches!(self.nodes.last(), Some(Node::Stop))
                    || rest.iter().any(|stmt| matches!(stmt.kind, StmtKind::Label(_)));
                return self.unless_left(frame, if is_reached { rest } else { &[] }, entry);
            }
            straight.iter().for_each(|stmt| self.stmt(frame, stmt));
            if !span.is_empty() {
                self.tangle(frame, &block[span.clone()], loops);
                if cfg::escape(&block[span.clone()]).is_some() {
                    return self.unless_left(frame, &block[span.end..], entry);
                }
            }
            from = span.end;
        }
        self.facts = entry;
    }

    /// Walks the rest of a block, which a jump may have left. `entry` is what held when the block began.
    fn unless_left(&mut self, frame: &Frame, rest: &'p [Stmt], entry: Option<FactId>) {
        if self.exits >= MOST_EXITS {
            self.tangle(frame, rest, cfg::tangles(rest).iter().any(|tangle| tangle.1));
            return self.facts = entry;
        }
        let slots = self.slots_written(frame, rest);
        let (before, facts) = (slots.iter().map(|slot| self.values.get(slot).cloned()).collect(), self.facts);
        self.exits += 1;
        let (nodes, mut joins) = (self.nested(false, |this| this.block(frame, rest)), Vec::new());
        self.exits -= 1;
        self.facts = entry;
        for (&slot, before) in slots.iter().zip::<Vec<_>>(before) {
            joins.extend(self.join(slot, [(before, None), (self.values.get(&slot).cloned(), facts)]));
        }
        self.nodes.push(Node::Either([Vec::new(), nodes], joins));
    }

    fn tangle(&mut self, frame: &Frame, block: &'p [Stmt], loops: bool) {
        // A loop that `EXIT` leaves knows the values that it ends with.
        if let [exited, label] = block
            && matches!(
                (&exited.kind, &label.kind),
                (StmtKind::Do(_) | StmtKind::While(..), StmtKind::Label(_))
            )
        {
            return self.stmt(frame, exited);
        }
        let slots = self.slots_written(frame, block);
        if let Some((body, condition)) = repeat_until(block) {
            self.scoped(None, true, true, |this, scope| {
                this.carrying(&slots, Vec::new(), scope, |this| {
                    this.maybe(|this| {
                        this.block(frame, body);
                        this.stmt = if frame.number == 0 { block.last() } else { this.stmt };
                        this.reads(frame, condition);
                    });
                    this.assume(frame, condition, true);
                });
            });
            return self.forget(&slots);
        }
        let changing: BTreeSet<Slot> = slots.iter().copied().collect();
        let segments = |this: &mut Self| {
            for segment in block.chunk_by(|_, next| !matches!(next.kind, StmtKind::Label(_))) {
                if matches!(segment[0].kind, StmtKind::Label(_)) {
                    let mut used =
                        this.slots(frame, this.instance.effects.of_block(frame.unit, segment).all());
                    used.retain(|slot| changing.contains(slot));
                    this.forget(&used);
                }
                this.maybe(|this| segment.iter().for_each(|stmt| this.stmt(frame, stmt)));
            }
        };
        if loops {
            self.scoped(None, true, true, |this, _| segments(this))
        } else {
            segments(self)
        }
        self.forget(&slots);
    }

    fn stmt(&mut self, frame: &Frame, stmt: &'p Stmt) {
        self.walked += 1;
        if frame.number == 0 {
            self.stmt = Some(stmt);
        }
        let outer_update = self.update.clone();
        if outer_update.is_none() {
            self.update = reduction::update(stmt)
                .filter(|(place, update)| {
                    !place.has_component() && (!self.is_called(frame) || update.companions.is_empty())
                })
                .map(|(place, update)| {
                    (place, update.within(&self.instance.effects.program.units[frame.unit], place))
                });
        }
        self.long_substrings(frame, stmt);
        match &stmt.kind {
            StmtKind::Assign(place, value) => {
                place.indices().chain([value]).for_each(|expr| self.reads(frame, expr));
                let known = value.ty.is_int().then(|| self.value(frame, value));
                self.write(frame, place, !place.has_component() || self.completing.contains(&stmt.id));
                self.values.extend(self.slot(frame, place.var).zip(known));
            }
            StmtKind::Call(call) => self.call(frame, stmt, call),
            StmtKind::If(condition, then, otherwise) => self.branch(frame, condition, then, otherwise),
            StmtKind::Do(counted) => self.counted(frame, stmt, counted),
            StmtKind::While(condition, body) => {
                let slots = self.slots_written(frame, body);
                let mut carried = Vec::new();
                self.scoped(Some(stmt), true, true, |this, scope| {
                    carried = this.carrying(&slots, Vec::new(), scope, |this| {
                        this.reads(frame, condition);
                        this.assume(frame, condition, true);
                        this.block(frame, body);
                    })
                });
                self.leave(&slots, carried);
            }
            StmtKind::Switch(value, _) => self.reads(frame, value),
            StmtKind::Allocate(var) => {
                shape_exprs(&self.instance.effects.program.units[frame.unit].vars[*var])
                    .for_each(|expr| self.reads(frame, expr));
            }
            StmtKind::ParBlock(body) => self.block(frame, body),
            StmtKind::On(section, body) => self.scoped(Some(stmt), false, false, |this, scope| {
                this.at_entry = this.walked == 1;
                this.note_place(frame, scope, &section.subscripts);
                this.at_entry = false;
                this.block(frame, body);
            }),
            _ => {}
        }
        self.update = outer_update;
    }

    /// A substring that is not proved to end within its element may reach any that follow.
    fn long_substrings(&mut self, frame: &Frame, stmt: &'p Stmt) {
        let effects = self.instance.effects;
        let unit = &effects.program.units[frame.unit];
        for (place, last) in operands::long_substrings(unit, stmt) {
            let Some(own) = self.resolve(frame, place.var, None).map(|part| part.var) else { continue };
            // An assumed length is that of the actual argument.
            let declared =
                unit.vars[place.var].element_bytes().or(self.instance.unit().vars[own].element_bytes());
            let excess = self.value(frame, last) - declared.map_or(0, |len| len as i64);
            let is_within = self.footprint.most(&excess, self.facts).and_then(|limit| limit.is_within());
            let is_alone = self.instance.is_plain_scalar(own)
                && self.instance.unit().vars[own].storage != Storage::Dummy;
            if is_within != Some(true) && !is_alone {
                let part = self.past(own);
                self.record(part.clone(), false, false, None, None);
                if effects
                    .of_stmt(frame.unit, stmt)
                    .writes
                    .contains(&effects.classes.loc(frame.unit, place.var))
                {
                    self.record(part, true, false, None, None);
                }
            }
        }
    }

    fn note_place(&mut self, frame: &Frame, scope: ScopeId, subscripts: &[Subscript]) {
        let unit = &self.instance.effects.program.units[frame.unit];
        let index = |subscript: &Subscript| {
            if let Subscript::At(index) = subscript {
                Some(self.value(frame, &oxyc_ir::harmless::expr(unit, index)))
            } else {
                None
            }
        };
        let indices = subscripts.iter().map(index).collect();
        self.footprint.places.push((scope, indices));
    }

    fn branch(&mut self, frame: &Frame, condition: &'p Expr, then: &'p [Stmt], otherwise: &'p [Stmt]) {
        self.reads(frame, condition);
        // A callee's own shared loops describe both branches, so the loop around them must too.
        let prunes =
            self.is_called(frame) && self.instance.effects[frame.unit].side_effects.directive.is_none();
        if let Some(taken) = self.truth(frame, condition).filter(|_| prunes) {
            return self.block(frame, if taken { then } else { otherwise });
        }
        let mark = self.values.mark();
        let mut facts = [None; 2];
        let mut take = |this: &mut Self, outcome: bool| {
            this.nested(false, |this| {
                this.assume(frame, condition, outcome);
                facts[usize::from(!outcome)] = this.facts;
                this.block(frame, if outcome { then } else { otherwise })
            })
        };
        let first = take(self, true);
        let after_first = self.values.rewind(mark);
        let second = take(self, false);
        let (after_second, mut joins) = (self.values.rewind(mark), Vec::new());
        for &slot in after_first.keys().chain(after_second.keys()).collect::<BTreeSet<_>>() {
            match [&after_first, &after_second]
                .map(|after| after.get(&slot).or(self.values.get(&slot)).cloned())
            {
                [Some(a), Some(b)] if a == b => self.values.insert(slot, a),
                [a, b] => joins.extend(self.join(slot, [(a, facts[0]), (b, facts[1])])),
            }
        }
        // What follows is reached only by a branch that comes to its end.
        let ends_away = |branch: &[Stmt]| {
            branch.last().is_some_and(|last| {
                matches!(last.kind, StmtKind::Goto(_) | StmtKind::Return)
                    || self.instance.effects.never_returns(frame.unit, last)
            })
        };
        if let Some(away) = [then, otherwise].into_iter().position(ends_away) {
            self.facts = facts[1 - away];
        }
        self.nodes.push(Node::Either([first, second], joins));
    }

    fn counted(&mut self, frame: &Frame, stmt: &'p Stmt, counted: &'p Do) {
        // The bounds of the first statement are evaluated before the loop is shared out.
        self.at_entry = self.walked == 1;
        let [start, end, step] =
            [&counted.start, &counted.end, &counted.step].map(|bound| self.value(frame, bound));
        self.at_entry = false;
        [&counted.start, &counted.end, &counted.step].into_iter().for_each(|bound| self.reads(frame, bound));
        self.record_scalar(frame, counted.var);
        let mut slots = self.slots_written(frame, &counted.body);
        let counters = self.counters(frame, counted, [&start, &step], &slots);
        let own = self.slot(frame, counted.var);
        let mut carried = Vec::new();
        self.scoped(Some(stmt), true, cfg::escape(&counted.body).is_some(), |this, scope| {
            let last = this.enter_range([&start, &end, &step]);
            let index = this.footprint.symbols.push(Symbol::Index(scope));
            let gone = Value::symbol(index) - &start;
            let counts = counters.into_iter().map(|each| (each.slot, each.first + each.rate * &gone));
            let known = own.map(|slot| (slot, Value::symbol(index))).into_iter().chain(counts).collect();
            carried = this.carrying(&slots, known, scope, |this| {
                this.footprint.scopes[scope].range = Some(Range { index, start, end, last, step });
                if let Some(section) = place_of(counted) {
                    this.note_place(frame, scope, &section.subscripts);
                }
                this.block(frame, &counted.body);
            })
        });
        carried.retain(|each| Some(each.slot) != own);
        slots.extend(own);
        self.leave(&slots, carried);
    }

    fn reads(&mut self, frame: &Frame, expr: &'p Expr) {
        for (guard, place) in guarded_loads(expr) {
            // In `i .GT. 1 .AND. a(i-1) .GT. 0` the element counts only if the first test holds.
            let facts = self.facts;
            guard.iter().filter(|_| !place.is_whole()).for_each(|guard| self.assume(frame, guard, true));
            self.touch(frame, place, false, false);
            self.facts = facts;
        }
    }

    fn write(&mut self, frame: &Frame, place: &'p Place, replaces: bool) {
        self.touch(frame, place, true, replaces);
        self.forget(self.slot(frame, place.var).as_slice());
    }

    fn touch(&mut self, frame: &Frame, place: &'p Place, writes: bool, replaces: bool) {
        let declared = &self.instance.effects.program.units[frame.unit].vars[place.var];
        let subscripts = self.subscripts(frame, place).unwrap_or_else(|| self.all_of(frame, place.var));
        let whole = declared.is_array() && place.is_whole();
        if let Some(part) = self.resolve_place(frame, place, Some(subscripts)) {
            let update = self
                .update
                .as_ref()
                .filter(|(target, _)| *target == place && part.alike)
                .map(|(_, update)| update.clone());
            let named = Some(place).filter(|_| frame.number == 0 && !whole);
            self.record(part, writes, replaces && !whole, update, named);
            self.source = None;
        }
    }

    /// The subscripts of an array that is named whole, or of the stretch of it that is being transferred.
    fn all_of(&mut self, frame: &Frame, var: VarId) -> Vec<Value> {
        let mut shape = self.shape(frame, var);
        if let Some([skip, count]) = self.stretch.clone().filter(|_| !shape.is_empty()) {
            shape.iter_mut().for_each(|(lower, upper)| *upper = Some(lower.clone()));
            let first = skip + &shape[0].0;
            shape[0] = (first.clone(), Some(first + count - 1));
        }
        let cases = shape.into_iter().map(|(lower, upper)| upper.map(|upper| between(lower, upper)));
        cases
            .map(|cases| self.varying(Varying { cases: cases.unwrap_or_default(), ..Varying::default() }))
            .collect()
    }

    fn record_scalar(&mut self, frame: &Frame, var: VarId) {
        if let Some(part) = self.resolve(frame, var, None) {
            self.record(part, true, true, None, None);
        }
    }

    pub(super) fn record(
        &mut self,
        part: Part,
        writes: bool,
        replaces: bool,
        update: Option<Update>,
        place: Option<&'p Place>,
    ) {
        let reference = self.reference(part, writes, replaces, update, place);
        self.nodes
            .extend(reference.map(|reference| Node::Reference(self.footprint.references.push(reference))));
    }

    pub(super) fn reference(
        &mut self,
        part: Part,
        writes: bool,
        replaces: bool,
        update: Option<Update>,
        place: Option<&'p Place>,
    ) -> Option<Reference<'p>> {
        let stmt = self.stmt?;
        let Part { var, subscripts, spills, alike } = part;
        if !self.footprint.arrays.contains_key(&var) {
            let declared = self.declared(var);
            self.footprint.arrays.insert(var, declared);
        }
        let (loc, replaces, certain, scope, facts) =
            (self.instance.loc(var), replaces && alike, self.certain, self.scope, self.facts);
        Some(Reference {
            var,
            loc,
            subscripts,
            writes,
            replaces,
            certain,
            spills,
            update,
            scope,
            facts,
            stmt,
            place,
            source: self.source,
        })
    }

    fn call(&mut self, frame: &Frame, stmt: &'p Stmt, call: &'p Call) {
        let effects = self.instance.effects;
        call.args.iter().flat_map(arg_exprs).for_each(|expr| self.reads(frame, expr));
        let (mut slots, mut followed) = (self.slots_written(frame, std::slice::from_ref(stmt)), Vec::new());
        match self.procedure(frame, &call.callee) {
            Some(Callee::Runtime(function)) => {
                self.stretch = library::stretch(function, &call.args)
                    .map(|part| part.map(|expr| self.value(frame, expr)));
                let used = || {
                    call.args
                        .iter()
                        .zip(function.params)
                        .filter_map(|(arg, &param)| Some((arg.place()?, intent(param, arg))))
                };
                used()
                    .filter(|used| used.1 != Intent::Out)
                    .for_each(|(place, _)| self.touch(frame, place, false, false));
                used().filter(|used| used.1 != Intent::In).for_each(|(place, intent)| {
                    self.write(frame, place, intent == Intent::Out && !place.has_component())
                });
                self.stretch = None;
            }
            Some(Callee::Unit(callee))
                if !effects.calls.is_recursive(callee) && self.footprint.purpose != Purpose::Local =>
            {
                // Below a call that is followed there are few paths.
                let is_summarised =
                    frame.number == 0 && (effects.calls.has_many_paths(callee) || self.walked > PATIENCE);
                let (mark, first) = (self.values.mark(), self.footprint.references.len());
                let inner = self.enter(frame, call, callee);
                let unit = &effects.program.units[callee];
                self.scoped(Some(stmt), false, false, |this, _| {
                    unit.params
                        .iter()
                        .flat_map(|&param| shape_exprs(&unit.vars[param]))
                        .for_each(|expr| this.reads(&inner, expr));
                    match is_summarised {
                        true => this.apply_summary(call, &inner),
                        false => this.block(&inner, &unit.body),
                    }
                });
                self.values.end_call(mark, inner.number);
                let result = call.result.and_then(|result| self.slot(frame, result));
                let is_followed = |slot: &mut Slot| {
                    !is_summarised && Some(*slot) != result && self.is_followed_since(*slot, first)
                };
                followed.extend(slots.extract_if(.., is_followed));
            }
            _ => {
                let is_replicated = matches!(self.footprint.purpose, Purpose::Replicated | Purpose::Summary);
                for part in if is_replicated { self.blas_vectors(frame, call) } else { Vec::new() } {
                    [false, true]
                        .into_iter()
                        .for_each(|writes| self.record(part.clone(), writes, false, None, None));
                }
                self.name_unfollowed(frame, call);
                self.by_mod_ref(frame, stmt);
                self.source = None;
            }
        }
        call.result.into_iter().for_each(|result| self.record_scalar(frame, result));
        self.forget(&slots);
        // It gets no limits: those of a count that starts at zero would be taken for a sign of `w(0)`.
        for slot in followed {
            let value =
                self.varying(Varying { stands_for: self.values.get(&slot).cloned(), ..Varying::default() });
            self.values.insert(slot, value);
        }
        if effects.never_returns(frame.unit, stmt) {
            self.nodes.push(Node::Stop);
        }
    }

    /// Whether the walk has seen each value that a scalar got, from some reference on.
    fn is_followed_since(&self, slot: Slot, first: usize) -> bool {
        let Slot::Own(var) = slot else { return false };
        let made = &self.footprint.references.as_values_slice()[first..];
        let mut writes = made.iter().filter(|each| each.writes && each.var == var).peekable();
        writes.peek().is_some() && writes.all(|each| each.replaces && !each.spills)
    }

    /// Sets [`Walker::source`] to the arguments of a call of the program's own units, and all that those name.
    fn name_unfollowed(&mut self, frame: &Frame, call: &'p Call) {
        let callees = self.instance.effects.calls.targets(frame.unit, &call.callee).units;
        let mut earlier = None;
        for place in
            call.args.iter().filter_map(Arg::place).filter(|place| !callees.is_empty() && !place.is_whole())
        {
            let source =
                Source { unit: frame.unit, place: Some(place), is_own: false, believed: 0..0, earlier };
            earlier = Some(self.footprint.sources.push(source));
        }
        self.source = callees.into_iter().fold(earlier, |earlier, unit| self.unfollowed(unit, earlier));
    }

    /// A recursive or foreign call may touch any element of what it touches at all.
    fn by_mod_ref(&mut self, frame: &Frame, stmt: &Stmt) {
        let mod_ref = self.instance.effects.of_stmt(frame.unit, stmt);
        let is_pure = matches!(&stmt.kind, StmtKind::Call(Call { callee: Callee::External(name), .. })
            if self.instance.effects.program.foreign.is_pure(name));
        for (locs, writes) in [(mod_ref.reads, false), (mod_ref.writes, true)] {
            for loc in locs {
                let vars = match loc {
                    Loc::Var(var) => {
                        self.resolve(frame, var, None).map(|part| part.var).into_iter().collect()
                    }
                    Loc::Class(class) => self.instance.vars_of(class).to_vec(),
                };
                for var in vars {
                    let mut part = self.past(var);
                    // A routine that only computes on its arguments keeps to their arrays.
                    if is_pure
                        && matches!(self.instance.loc(var), Loc::Class(class) if self.instance.effects.classes.all[class].uniform)
                    {
                        part.subscripts = self.all_of(&self.root_frame(), var);
                    }
                    self.record(part, writes, false, None, None);
                }
            }
        }
    }
}
