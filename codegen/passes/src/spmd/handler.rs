//! The symbol handler: runs a nest's slice over this PE's iterations, when the schedule is stale.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::affine::Poly;
use oxyc_analysis::liveness::Liveness;
use oxyc_analysis::operands::{arg_exprs, guarded_loads, loads};
use oxyc_analysis::plan::nest::Role;
use oxyc_analysis::plan::slice::{Slice, Step, Touch, Touched, each_step};
use oxyc_ir::build::{self, Code};
use oxyc_ir::visit::{self, Part, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Block, Do, Expr, ExprKind, LabelId, Place, Stmt, StmtKind, Type, UnaryOp, VarId, harmless,
};

use super::code;
use super::running::Running;
use super::runtime::{self as rt, codes::Mode};
use super::scalars::Scalars;
use super::version::Lowerer;
use super::words::{self, address, number};

/// Where some steps stand.
#[derive(Clone)]
struct Position {
    /// Where to go on when a value is missing.
    abandon: LabelId,
    /// The end of the iteration.
    end: LabelId,
    /// Whether the program itself may not come here, so that subscripts may be anything.
    perhaps: bool,
    /// Loads that a loop around has checked all at once, with whether that succeeded.
    checked: HashMap<Place, VarId>,
}

struct Handler<'h, 'l, 'a, 'n, 'p> {
    lowerer: &'h mut Lowerer<'l, 'a, 'p>,
    running: &'h mut Running<'n, 'p>,
    held: VarId,
}

impl<'p> Lowerer<'_, '_, 'p> {
    pub fn handler(
        &mut self,
        slice: &Slice<'p>,
        scalars: &Scalars,
        running: &mut Running<'_, 'p>,
        code: &mut Code,
    ) {
        let root = &running.nest.loops[0];
        let index = root.counted().map(|counted| counted.var);
        for &var in slice.inputs.iter().filter(|&&var| Some(var) != index) {
            let value = if self.unit.vars[var].ty == Type::Char {
                address(var)
            } else {
                Arg::Temp(self.unit.load(var))
            };
            code.call(
                &rt::SCHEDULE_DEPENDS_ON,
                [value, Arg::Value(self.unit.descriptor(var).element_bytes())],
            );
        }
        for (_, increment) in root.inductions.iter().filter(|each| slice.inputs.contains(&each.0)) {
            code.call(&rt::SCHEDULE_DEPENDS_ON, [Arg::Temp(increment.clone()), number(Type::LONG.bytes())]);
        }
        let stale = self.unit.new_temporary("stale", Type::BOOL);
        code.ask(stale, &rt::SCHEDULE_STALE, []);

        let mut body = Code::new(code.span);
        body.call(
            &rt::HANDLER_ITERATION,
            [Arg::Value(index.map_or(Expr::long(1), |index| self.unit.load(index).to(Type::LONG)))],
        );
        index.into_iter().for_each(|index| self.set_inductions(scalars, index, &mut body));
        let (end, held) = (self.unit.new_label(), self.unit.new_temporary("held", Type::BOOL));
        let position = Position { abandon: end, end, perhaps: false, checked: HashMap::new() };
        body.block.extend(Handler { lowerer: self, running, held }.steps(&slice.steps, &position));
        body.push(StmtKind::Label(end));
        code::tidy_labels(&mut body.block);
        build::relabel(&mut self.unit, &mut body.block);

        let mut inspection = Code::new(code.span);
        let merged = root.merges.iter().flat_map(|(var, merge)| [&[*var][..], merge.companions()].concat());
        // An `ON` block may also read the old value of a scalar that it sets.
        let instance = self.instance;
        let exposed = Liveness::new(instance.effects, instance.id, root.body(), &BTreeSet::new()).at_entry();
        let is_read = |var: &&VarId| index.is_none() && exposed.contains(&instance.loc(**var));
        let kept: BTreeSet<VarId> = merged
            .chain(slice.assigned.iter().filter(is_read).copied())
            .filter(|var| slice.assigned.contains(var) && self.unit.vars[*var].ty != Type::Char)
            .collect();
        let mut save = |&var: &VarId| {
            let value = self.unit.load(var);
            (var, inspection.hold(&mut self.unit, "saved", value))
        };
        let saved: Vec<(VarId, Expr)> = kept.iter().map(&mut save).collect();
        let (run, mut each_run) = self.outer_run(scalars, body.block, running);
        saved.into_iter().for_each(|(var, value)| each_run.assign(var, value));
        inspection.while_asked(&mut self.unit, &rt::HANDLER_NEXT, run.map(address).into(), each_run.block);
        code.push(StmtKind::If(self.unit.load(stale), inspection.block, Block::new()));
    }
}

impl<'p> Handler<'_, '_, '_, '_, 'p> {
    /// The number of an access to a variable that is not private.
    fn access(&self, var: VarId) -> Option<usize> {
        self.running.accesses.iter().position(|access| access.section.var == var && access.role != Role::Last)
    }

    fn bytes(&self, var: VarId) -> Expr {
        self.lowerer.unit.descriptor(var).element_bytes()
    }

    /// An expression that cannot trap, given that the runtime has vouched for its other loads.
    fn safe(&self, part: PartMut) {
        visit::exprs_mut(part, &mut |expr| match &mut expr.kind {
            ExprKind::Load(place) if self.access(place.var).is_none() => {
                harmless::keep_in_bounds(&self.lowerer.unit, place)
            }
            _ => *expr = build::without_trap(expr.clone()),
        });
    }

    fn safe_expr(&self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        self.safe(PartMut::Expr(&mut expr));
        expr
    }

    fn safe_place(&self, place: &Place) -> Place {
        let mut place = place.clone();
        self.safe(PartMut::Place(&mut place));
        place
    }

    /// Jumps to `abandon` unless this PE holds all that some expressions read.
    fn check<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, position: &Position, code: &mut Code) {
        let mut done: Vec<&Place> = Vec::new();
        for (guard, place) in exprs.into_iter().flat_map(guarded_loads).filter(|load| !load.1.is_whole()) {
            let mut own = self.running.accesses.iter().filter(|access| access.section.var == place.var);
            let may_lack =
                position.perhaps || own.any(|access| access.inspected || access.role == Role::MayDepend);
            let Some(access) = self.access(place.var).filter(|_| may_lack && !done.contains(&place)) else {
                continue;
            };
            done.extend(guard.is_none().then_some(place));
            let unchecked = position
                .checked
                .get(place)
                .map(|&all| Expr::unary(UnaryOp::Not, self.lowerer.unit.load(all)));
            let condition = unchecked
                .into_iter()
                .chain(guard.map(|guard| self.safe_expr(&guard)))
                .reduce(|a, b| Expr::binary(BinaryOp::And, a, b));
            code.when(condition, |code| {
                code.ask(
                    self.held,
                    &rt::HANDLER_HAVE,
                    [number(access), Arg::Ref(self.safe_place(place)), Arg::Value(self.bytes(place.var))],
                );
                code.when(Some(Expr::unary(UnaryOp::Not, self.lowerer.unit.load(self.held))), |code| {
                    code.push(StmtKind::Goto(position.abandon))
                });
            });
        }
    }

    fn steps(&mut self, steps: &[Step<'p>], position: &Position) -> Block {
        let mut block = Block::new();
        for step in steps {
            let mut code = Code::new(self.running.opening.span);
            match step {
                Step::Touch(touch) => self
                    .perhaps(position, &mut code, |this, position, code| this.touch(touch, position, code)),
                Step::Perhaps(inner) => self.perhaps(position, &mut code, |this, position, code| {
                    code.block.extend(this.steps(inner, position))
                }),
                Step::End => code.push(StmtKind::Goto(position.end)),
                Step::Run(stmt) | Step::If(stmt, ..) | Step::Loop(stmt, _) => {
                    code.span = stmt.span;
                    self.statement(stmt, step, position, &mut code);
                }
            }
            block.extend(code.block);
        }
        block
    }

    fn perhaps(
        &mut self,
        position: &Position,
        code: &mut Code,
        build: impl FnOnce(&mut Self, &Position, &mut Code),
    ) {
        let abandon = self.lowerer.unit.new_label();
        build(self, &Position { abandon, perhaps: true, ..position.clone() }, code);
        code.push(StmtKind::Label(abandon));
    }

    fn statement(&mut self, stmt: &'p Stmt, step: &Step<'p>, position: &Position, code: &mut Code) {
        let evaluated: Vec<&Expr> = match &stmt.kind {
            StmtKind::Call(call) => call.args.iter().flat_map(arg_exprs).collect(),
            _ => visit::parts(stmt)
                .into_iter()
                .flat_map(|part| match part {
                    Part::Expr(expr) => vec![expr],
                    Part::Place(place) => place.subscripts().iter().collect(),
                })
                .collect(),
        };
        self.check(evaluated.iter().copied(), position, code);
        let mut copy = code::rebuilt(stmt, |_| Block::new()).remove(0);
        visit::parts_mut(&mut copy).into_iter().for_each(|part| self.safe(part));
        match (&mut copy.kind, step) {
            (StmtKind::Assign(place, _), _) if self.access(place.var).is_some() => {
                code.call(&rt::HANDLER_SAVE, [Arg::Ref(place.clone()), Arg::Value(self.bytes(place.var))]);
            }
            (StmtKind::If(_, then, otherwise), Step::If(_, first, second)) => {
                (*then, *otherwise) = (self.steps(first, position), self.steps(second, position))
            }
            (StmtKind::While(_, body), Step::Loop(_, steps)) => {
                let mut each = Code { block: self.steps(steps, position), span: code.span };
                self.check(evaluated, position, &mut each);
                *body = each.block;
            }
            (StmtKind::Do(counted), Step::Loop(_, steps)) => {
                return self.counted(stmt, counted, steps, position, code);
            }
            _ => {}
        }
        code.block.push(copy);
    }

    fn counted(
        &mut self,
        stmt: &'p Stmt,
        counted: &Do,
        steps: &[Step<'p>],
        position: &Position,
        code: &mut Code,
    ) {
        let nest = self.running.nest;
        if let Some(at) = nest.number_of(stmt).filter(|&at| nest.loops[at].axes() != 0) {
            let scalars = self.lowerer.begin_loop_alone(at, build::range(counted), self.running, code);
            let mut body = Code::new(code.span);
            self.lowerer.set_inductions(&scalars, counted.var, &mut body);
            body.block.extend(self.steps(steps, position));
            let values = self.lowerer.own_values(at, &nest.loops[at], &scalars.step, self.running);
            let range = [scalars.start.clone(), scalars.end.clone(), scalars.step.clone()];
            self.lowerer.own_iterations((at, &nest.loops[at]), values, range, None, body.block, code);
            return self.lowerer.set_final_values(scalars, self.running, code);
        }
        let (mut rest, mut inner) = (steps.to_vec(), position.clone());
        if counted.step.as_int() == Some(1) {
            self.hoist(stmt, counted, &mut rest, &mut inner, code);
        }
        let body = self.steps(&rest, &inner);
        code.counted(&self.lowerer.unit, counted.var, build::range(counted), body);
    }

    /// Reports and checks at once the consecutive elements that a loop goes through.
    fn hoist(
        &mut self,
        stmt: &'p Stmt,
        counted: &Do,
        steps: &mut Vec<Step<'p>>,
        position: &mut Position,
        code: &mut Code,
    ) {
        let instance = self.lowerer.instance;
        let changing = instance.written_by(std::slice::from_ref(stmt));
        let is_steady = |expr: &Expr| {
            loads(expr).iter().all(|place| place.is_whole() && !changing.contains(&instance.loc(place.var)))
        };
        let first_of = |place: &Place| {
            let (index, others) = place.subscripts().split_first()?;
            let mut leaf = |leaf: &Expr| {
                leaf.as_var().filter(|&var| var == counted.var || is_steady(leaf)).map(Poly::symbol)
            };
            let (scale, shift) = Poly::of(index, &mut leaf)?.linear_in(&counted.var)?;
            let first = build::add(
                counted.start.clone().to(Type::LONG),
                shift.to_expr(&mut |&var| instance.unit().load(var)),
            );
            (scale.as_constant() == Some(1) && others.iter().all(is_steady))
                .then(|| place.clone().with_subscripts([&[first][..], others].concat()))
        };
        let length = |this: &Self, var: VarId| {
            Arg::Value(build::mul(build::trips(build::range(counted)), this.bytes(var)))
        };
        steps.retain(|step| {
            let Step::Touch(touch @ Touch { target: Touched::Element(place), .. }) = step else {
                return true;
            };
            let Some((access, first)) = self.access(place.var).zip(first_of(place)) else { return true };
            let role = self.running.accesses[access].role;
            let is_unordered = matches!(role, Role::Sum(_)) || role == Role::Plain && !touch.writes;
            if is_unordered {
                code.call(
                    &rt::HANDLER_TOUCH,
                    [
                        number(access),
                        Arg::Ref(self.safe_place(&first)),
                        length(self, place.var),
                        number(mode_of(touch).bits()),
                    ],
                );
            }
            !is_unordered
        });
        let mut loaded: Vec<Place> = Vec::new();
        each_step(steps, false, &mut |step, _| match step {
            Step::Touch(touch) => loaded.extend(touch.exprs().into_iter().flat_map(loads).cloned()),
            Step::Run(Stmt { kind: StmtKind::Assign(_, value), .. }) => {
                loaded.extend(loads(value).into_iter().cloned())
            }
            _ => {}
        });
        for place in loaded {
            if let Some((access, first)) = self
                .access(place.var)
                .zip(first_of(&place))
                .filter(|_| !position.checked.contains_key(&place))
            {
                let all = self.lowerer.unit.new_temporary("all_held", Type::BOOL);
                code.ask(
                    all,
                    &rt::HANDLER_HAVE,
                    [number(access), Arg::Ref(self.safe_place(&first)), length(self, place.var)],
                );
                position.checked.insert(place, all);
            }
        }
    }

    fn touch(&mut self, touch: &Touch<'p>, position: &Position, code: &mut Code) {
        let Some(access) = self.access(touch.var()) else { return };
        self.check(touch.exprs(), position, code);
        match &touch.target {
            Touched::Element(place) => {
                code.call(
                    &rt::HANDLER_TOUCH,
                    [
                        number(access),
                        Arg::Ref(self.safe_place(place)),
                        Arg::Value(self.bytes(place.var)),
                        number(mode_of(touch).bits()),
                    ],
                );
            }
            Touched::Section(section, ranges, spills) => {
                let [shape, own] = words::section(&self.lowerer.unit, section);
                let how = number((mode_of(touch) | Mode::SPILLS.when(*spills)).bits());
                code.call(
                    &rt::HANDLER_TOUCH_SECTION,
                    [number(access), address(section.var), how, shape, words::ranges(ranges), own],
                );
                code.block.last_mut().into_iter().flat_map(visit::parts_mut).for_each(|part| self.safe(part));
            }
        }
    }
}

fn mode_of(touch: &Touch) -> Mode {
    Mode::READ.when(!touch.writes) | Mode::WRITE.when(touch.writes) | Mode::ENTIRE.when(touch.entire)
}
