//! Replicated code, which every PE runs. What a loop or a call touches is asked for [ahead of it](super::hoisting).
//! Other statements ask one by one.

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::footprint::section::{Section, Sweep};
use oxyc_analysis::operands::{arg_exprs, intent, loads, long_substrings, section_exprs, shape_exprs};
use oxyc_ir::build::Code;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    self as ir, Arg, Block, Call, Callee, Expr, Intent, Place, RuntimeFn, Stmt, StmtKind, Subscript, Type,
    harmless, library,
};

use super::code;
use super::needs::Needs;
use super::runtime::{self as rt, codes::Mode};
use super::version::Lowerer;
use super::words::{self, address};

impl<'p> Lowerer<'_, '_, 'p> {
    pub fn replicated(&mut self, block: &'p [Stmt]) -> Block {
        let (mut lowered, mut rest) = (Block::new(), block);
        while let [stmt, later @ ..] = rest {
            if let Some(nests) = self.all.for_speed.then(|| self.find_fusion(rest)).flatten() {
                lowered.extend(rest[..nests.len()].iter().flat_map(|stmt| self.forget_allocated(stmt)));
                lowered.extend(self.fuse(nests));
                rest = &rest[nests.len()..];
                continue;
            }
            rest = later;
            let is_compound = match &stmt.kind {
                StmtKind::Call(call) => !matches!(call.callee, Callee::Runtime(_)),
                kind => matches!(kind, StmtKind::Do(_) | StmtKind::While(..)),
            };
            if !matches!(stmt.kind, StmtKind::If(..) | StmtKind::ParBlock(_)) {
                lowered.extend(self.forget_allocated(stmt));
            }
            let own = match self.version.nests.get(&stmt.id) {
                Some(nest) if let Some(tentative) = nest.tentative() => {
                    let test = rest.split_off(..usize::from(tentative.has_test)).unwrap_or_default();
                    self.tentative_nest(nest, test)
                }
                None if stmt.tentative().is_some() => Block::new(),
                Some(nest) if self.may_fall_back(nest) => self.nest_or_replicated(nest),
                Some(nest) => self.nest(nest),
                None if is_compound && !self.is_active(stmt) => self.hoisted(stmt),
                None => self.stepwise(stmt),
            };
            lowered.extend(self.watched_if_chunk(stmt, own));
        }
        lowered
    }

    /// Whether it has to be taken statement by statement. No footprint says what an address reaches, or a list that grows.
    fn is_active(&self, stmt: &Stmt) -> bool {
        let effects = self.instance.effects;
        let touched = || effects.of_block(self.instance.id, std::slice::from_ref(stmt));
        let mut is_active =
            effects.classes.addressed.is_some() && touched().all().any(|loc| effects.is_addressed(loc));
        is_active |=
            visit::reallocated(std::slice::from_ref(stmt)).into_iter().any(|var| self.is_tracked(var));
        visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
            let key = inner.id;
            is_active |= self.version.nests.contains_key(&key)
                || self
                    .version
                    .calls
                    .get(&key)
                    .is_some_and(|&callee| self.all.plan.versions[callee].is_active)
                || matches!(inner.kind, StmtKind::Broadcast(_) | StmtKind::Distribute(_));
        });
        is_active
    }

    pub fn stepwise(&mut self, stmt: &'p Stmt) -> Block {
        let mut needs = Needs::new(stmt.span);
        for (place, _) in long_substrings(self.instance.unit(), stmt) {
            if self.is_tracked(place.var) && !self.unit.vars[place.var].is_indirect() {
                let writes = self
                    .instance
                    .effects
                    .of_stmt(self.instance.id, stmt)
                    .writes
                    .contains(&self.instance.loc(place.var));
                self.need_section(
                    &Section::unlimited(place.var),
                    &[],
                    Mode::READ | Mode::WRITE.when(writes),
                    &mut needs,
                );
            }
        }
        match &stmt.kind {
            StmtKind::Broadcast(sections) => {
                sections.iter().for_each(|section| self.broadcast(section, &mut needs))
            }
            StmtKind::Distribute(sections) => {
                sections.iter().for_each(|section| self.distribute(section, &mut needs))
            }
            StmtKind::On(..) => {}
            &StmtKind::Allocate(var) => {
                let declared = &self.instance.unit().vars[var];
                shape_exprs(declared).for_each(|expr| self.need_values(expr, &mut needs));
                needs.code.block.push(stmt.clone());
                if self.is_tracked(var) && declared.is_array() {
                    self.register(var, declared, &mut needs.code);
                }
                return needs.code.block;
            }
            StmtKind::Call(call) => {
                call.args.iter().flat_map(arg_exprs).for_each(|expr| self.need_values(expr, &mut needs));
                match call.callee {
                    Callee::Runtime(function) => self.need_arguments(function, &call.args, &mut needs),
                    _ if self.version.calls.contains_key(&stmt.id) => {
                        self.need_bounds(stmt, call, &mut needs)
                    }
                    _ => self.need_passed(call, &mut needs),
                }
                call.result
                    .into_iter()
                    .for_each(|result| self.need_place(&Place::of(result), Mode::WRITE, None, &mut needs));
                self.call_version(stmt, call, &mut needs.code);
                return needs.code.block;
            }
            kind => {
                for part in visit::parts(stmt) {
                    match part {
                        Part::Expr(expr) => self.need_values(expr, &mut needs),
                        Part::Place(place) => {
                            place.indices().for_each(|index| self.need_values(index, &mut needs));
                            self.need_place(place, Mode::WRITE, None, &mut needs);
                        }
                    }
                }
                if let StmtKind::Do(counted) = kind {
                    self.need_place(&Place::of(counted.var), Mode::WRITE, None, &mut needs);
                }
            }
        }
        let again =
            if matches!(stmt.kind, StmtKind::While(..)) { needs.code.block.clone() } else { Block::new() };
        let own = code::rebuilt(stmt, |block| [self.replicated(block), again.clone()].concat());
        [needs.code.block, own].concat()
    }

    /// The runtime finds a dummy's array by its address, and is told if that lies outside, as where `a(0)` is passed.
    fn call_version(&mut self, stmt: &Stmt, call: &Call, code: &mut Code) {
        let (mut after, mut elements) = (Code::new(stmt.span), Vec::new());
        if let Some(&version) = self.version.calls.get(&stmt.id) {
            let callee = &self.instance.effects.program.units[self.all.plan.versions[version].unit];
            let arrays =
                call.args.iter().zip(&callee.params).filter(|(_, param)| callee.vars[**param].is_array());
            elements.extend(
                arrays
                    .filter_map(|(arg, _)| arg.place())
                    .filter(|place| self.is_tracked(place.var) && !self.unit.vars[place.var].is_indirect()),
            );
        }
        for element in elements {
            if let Some(is_outside) = harmless::is_outside(&self.unit, element) {
                let is_outside = Some(code.hold(&mut self.unit, "outside", is_outside));
                code.when(is_outside.clone(), |code| {
                    code.call(&rt::LEND_ARRAY, [address(element.var), Arg::Ref(element.clone())])
                });
                after.when(is_outside, |code| code.call(&rt::END_LOAN, []));
            }
        }
        code.block.push(self.versioned(stmt, call));
        code.block.append(&mut after.block);
    }

    fn need_arguments(&mut self, function: &RuntimeFn, args: &[Arg], needs: &mut Needs) {
        for (arg, &param) in args.iter().zip(function.params) {
            let Some(place) = arg.place().filter(|place| self.is_tracked(place.var)) else { continue };
            let intent = intent(param, arg);
            let how = Mode::READ.when(intent != Intent::Out) | Mode::WRITE.when(intent != Intent::In);
            match library::stretch(function, args) {
                // Memory does not say how much is passed, but what is only written is one number.
                stretch
                    if self.unit.vars[place.var].is_indirect()
                        && (stretch.is_some() || intent != Intent::Out) =>
                {
                    self.need_around(place, how, needs)
                }
                Some([skip, count]) => self.need_stretch(place.var, skip.clone(), count.clone(), how, needs),
                _ => self.need_place(place, how, None, needs),
            }
        }
    }

    /// All that a routine with no version may reach through its arguments.
    fn need_passed(&mut self, call: &Call, needs: &mut Needs) {
        let effects = self.instance.effects;
        if effects.calls.targets(self.instance.id, &call.callee).foreign {
            for place in call.args.iter().filter_map(Arg::place) {
                self.need_around(place, Mode::READ | Mode::WRITE, needs);
            }
        }
    }

    /// A callee works out the bounds of its dummies before it can ask for anything.
    fn need_bounds(&mut self, stmt: &Stmt, call: &Call, needs: &mut Needs) {
        let Some(&version) = self.version.calls.get(&stmt.id) else { return };
        let (instance, id) = (self.instance, self.all.plan.versions[version].unit);
        let callee = &instance.effects.program.units[id];
        for used in callee.params.iter().flat_map(|&param| shape_exprs(&callee.vars[param])).flat_map(loads) {
            let actual = match instance.effects.classes.loc(id, used.var) {
                Loc::Class(class) => instance.var_like(class, &callee.vars[used.var]).map(Place::of),
                Loc::Var(var) => callee
                    .params
                    .iter()
                    .zip(&call.args)
                    .find(|bound| *bound.0 == var)
                    .and_then(|bound| bound.1.place().cloned()),
            };
            match actual.filter(|actual| self.is_tracked(actual.var)) {
                Some(actual)
                    if callee.vars[used.var].is_array() && self.unit.vars[actual.var].is_indirect() =>
                {
                    self.need_around(&actual, Mode::READ, needs)
                }
                Some(actual) if callee.vars[used.var].is_array() => {
                    self.need_section(&Section::whole(actual.var, 1), &[], Mode::READ, needs);
                }
                Some(actual) => self.need_place(&actual, Mode::READ, None, needs),
                None => {}
            }
        }
    }

    /// The first and last index in each dimension of a directive's section, where it gives them.
    fn limits(&mut self, section: &ir::Section, needs: &mut Needs) -> Vec<Option<[Expr; 2]>> {
        let unit = self.instance.unit();
        section_exprs(section).for_each(|expr| self.need_values(&harmless::expr(unit, expr), needs));
        let limits = |subscript: &Subscript| {
            match subscript {
                Subscript::All => None,
                Subscript::At(index) => Some([index, index]),
                Subscript::Range(first, last) => Some([first, last]),
            }
            .map(|ends| ends.map(|end| harmless::expr(unit, end).to(Type::LONG)))
        };
        section.subscripts.iter().map(limits).collect()
    }

    fn broadcast(&mut self, section: &ir::Section, needs: &mut Needs) {
        // A scalar that an `ON` block sets reaches every PE when the block ends.
        if !self.is_tracked(section.var) || section.subscripts.is_empty() {
            return;
        }
        let mut ranges = Vec::new();
        let mut sweep = |[first, last]: [Expr; 2]| {
            ranges.push([first, last, Expr::long(1)]);
            Sweep::over(ranges.len() - 1)
        };
        let subscripts =
            self.limits(section, needs).into_iter().map(|limits| limits.map(&mut sweep)).collect();
        self.need_section(&Section::of(section.var, subscripts), &ranges, Mode::READ, needs);
    }

    fn distribute(&mut self, section: &ir::Section, needs: &mut Needs) {
        if !self.is_tracked(section.var) {
            return;
        }
        let descriptor = self.instance.unit().descriptor(section.var);
        let all = |dim: usize| [descriptor.lower(dim), descriptor.upper(dim).unwrap_or(Expr::long(1 << 48))];
        let limits = self.limits(section, needs).into_iter().enumerate();
        let ranges = limits.flat_map(|(dim, limits)| limits.unwrap_or_else(|| all(dim))).collect();
        let code: &mut Code = &mut needs.code;
        code.call(
            &rt::DISTRIBUTE,
            [descriptor.handle(), Arg::Words(words::shape(&self.unit, section.var)), Arg::Words(ranges)],
        );
    }
}
