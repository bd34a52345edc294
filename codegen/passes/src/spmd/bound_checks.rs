//! The checks of a [speculative nest](super::speculation): each believed subscript is tested just before it is used.
//!
//! A PE that finds one past its bound gives up, and leaves the iteration through its callees. Outside such a nest a
//! callee's checks come to nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::call_graph::CallGraph;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::footprint::beliefs::{Belief, Confines};
use oxyc_analysis::footprint::overruns::RangeTest;
use oxyc_analysis::footprint::{Footprint, Purpose};
use oxyc_analysis::instance::Instance;
use oxyc_analysis::operands::guarded_loads;
use oxyc_analysis::plan::stages::dealings::ends_transfer;
use oxyc_ir::build::{self, Code};
use oxyc_ir::library::stages;
use oxyc_ir::library::{NOTE_TAGGED, SHADOW_BYTES, SHADOW_RESUME, SHADOW_TRIPS};
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Area, AreaId, AreaName, Arg, BinaryOp, Block, Call, Callee, Expr, LabelId, Place, Program, RuntimeFn,
    Stmt, StmtId, StmtKind, Storage, Type, UnaryOp, Unit, UnitId, Var, VarId, Within,
};

use super::tags::{Pool, variable_in};
use super::{hazards, long_loops, runtime as rt};
use crate::ranges::{self, Demand};

/// A speculative nest whose checks are still to be added.
pub struct Speculation {
    /// The unit that it was planned in, and the version of that unit that holds its code.
    pub origin: UnitId,
    pub unit: UnitId,
    /// It stands just after the executor's loop.
    pub leave: LabelId,
    pub beliefs: Vec<Belief>,
    /// Whether a PE that gives up may leave others without a value, so that they meet [`hazards`].
    pub may_starve: bool,
    pub is_tentative: bool,
    /// Whether it may run iterations that the serial loop never reaches.
    pub may_overshoot: bool,
}

/// For the dummies of the routines that set tags, the window in which each is likely to lie.
pub type Windows = HashMap<(UnitId, VarId), (Pool, usize)>;

/// Code that gets checks: a callee's body, or the executor's loop before a label.
struct Stretch<'b> {
    unit: UnitId,
    leave: Option<LabelId>,
    beliefs: Vec<&'b Belief>,
    may_starve: bool,
    may_overshoot: bool,
    /// It holds a logical that a callee sets when it leaves. Until then its callers need not ask the runtime.
    alarm: Option<AreaId>,
}

impl Stretch<'_> {
    fn of<'s>(&self, body: &'s [Stmt]) -> &'s [Stmt] {
        let Some(leave) = self.leave else { return body };
        let mut blocks = vec![body];
        visit::stmts(body, &mut |stmt| blocks.extend(stmt.blocks().map(Vec::as_slice)));
        let mut pairs = blocks.into_iter().flat_map(|block| block.windows(2));
        &pairs.find(|pair| pair[1].kind == StmtKind::Label(leave)).expect("the executor is in its unit")[..1]
    }

    fn leave_if(&self, unit: &mut Unit, question: &'static RuntimeFn, code: &mut Code) {
        let answer = unit.new_temporary("gives_up", Type::BOOL);
        code.ask(answer, question, []);
        self.leave_on(unit, answer, code);
    }

    fn leave_on(&self, unit: &mut Unit, answer: VarId, code: &mut Code) {
        code.when(Some(unit.load(answer)), |code| {
            if self.leave.is_none() {
                code.assign(self.alarm(unit), Expr::bool(true));
            }
            code.push(self.leave.map_or(StmtKind::Return, StmtKind::Goto))
        });
    }

    fn alarm(&self, unit: &mut Unit) -> VarId {
        let area = self.alarm.expect("some callee may give up");
        variable_in(unit, area, Var::temporary("has_left", Type::BOOL))
    }

    /// Follows a call from which a PE may return that has given up.
    fn leave_after_callee(&self, unit: &mut Unit, code: &mut Code) {
        let alarm = self.alarm(unit);
        code.when(Some(unit.load(alarm)), |code| {
            code.assign(alarm, Expr::bool(false));
            self.leave_if(unit, &rt::HAS_GIVEN_UP, code)
        });
    }
}

pub fn add(program: &mut Program, analyses: &Analyses, nests: &[Speculation], windows: &Windows) {
    if nests.is_empty() {
        return;
    }
    let (effects, mut hoisted) = (analyses.effects(program), Hoisted::default());
    let (calls, aliases) = (effects.calls.clone(), Aliases::new(&effects));
    let (regions, giving_up) = regions(program, &calls, nests);
    for region in &regions {
        let context =
            CallingContext { overlaps: aliases.overlaps[region.unit].clone(), ..CallingContext::default() };
        let instance = Instance::new(&effects, region.unit, &context);
        hoisted.add(&instance, region, region.of(&instance.unit().body));
    }
    let units: BTreeSet<UnitId> = regions.iter().map(|region| region.unit).collect();
    ranges::test(program, analyses, &Vec::from_iter(units), &hoisted);
    let runs_ahead = nests.iter().any(|nest| nest.is_tentative);
    let alarm = (!giving_up.is_empty())
        .then(|| program.areas.push(Area { name: AreaName::None, bytes: 4, initial: Vec::new() }));
    for region in regions {
        let region = Stretch { alarm, ..region };
        let unit = &mut program.units[region.unit];
        let mut body = std::mem::take(&mut unit.body);
        let may_give_up = |callee: &Callee| match callee {
            Callee::Runtime(function) => [&rt::ERROR_EXIT, &stages::BEGIN_ITERATION].contains(function),
            _ => !calls.targets(region.unit, callee).units.is_disjoint(&giving_up),
        };
        let mut checker = Checker {
            unit,
            region: &region,
            may_give_up: &may_give_up,
            runs_ahead,
            rooms: BTreeMap::new(),
            windows,
        };
        match region.leave {
            None => body = checker.checked(body),
            Some(leave) => visit::rewrite(&mut body, &mut |stmt, block| {
                if stmt.kind == StmtKind::Label(leave) {
                    let executor = block.split_off(block.len() - 1);
                    block.extend(checker.checked(executor));
                }
                block.push(stmt);
            }),
        }
        program.units[region.unit].body = body;
    }
}

/// Whether it belongs to the notes for shadows, and says if the PE has given up.
fn is_note(callee: &Callee) -> bool {
    [&NOTE_TAGGED, &SHADOW_RESUME, &SHADOW_TRIPS, &SHADOW_BYTES]
        .into_iter()
        .any(|function| *callee == Callee::Runtime(function))
}

/// The regions, and the callees from which a PE may return that has given up.
fn regions<'b>(
    program: &Program,
    calls: &CallGraph,
    nests: &'b [Speculation],
) -> (Vec<Stretch<'b>>, BTreeSet<UnitId>) {
    let callees = |unit: UnitId, block: &[Stmt]| {
        let (mut found, mut has_exit) = (BTreeSet::new(), false);
        visit::stmts(block, &mut |stmt| {
            if let StmtKind::Call(call) = &stmt.kind {
                found.extend(calls.targets(unit, &call.callee).units);
                has_exit |= call.callee == Callee::Runtime(&rt::ERROR_EXIT)
                    || ends_transfer(stmt)
                    || is_note(&call.callee);
            }
        });
        (found, has_exit)
    };
    let (mut regions, mut waiting, mut starving) = (Vec::new(), Vec::new(), BTreeSet::<UnitId>::new());
    let mut overshooting = BTreeSet::<UnitId>::new();
    for nest in nests {
        let beliefs = nest.beliefs.iter().filter(|belief| belief.unit == nest.origin).collect();
        let Speculation { unit, may_starve, may_overshoot, .. } = *nest;
        let region =
            Stretch { unit, leave: Some(nest.leave), beliefs, may_starve, may_overshoot, alarm: None };
        let called = callees(nest.unit, region.of(&program.units[nest.unit].body)).0;
        starving.extend(called.iter().filter(|_| nest.may_starve));
        overshooting.extend(called.iter().filter(|_| may_overshoot));
        waiting.extend(called);
        regions.push(region);
    }
    let mut reached = BTreeMap::new();
    while let Some(id) = waiting.pop() {
        reached.entry(id).or_insert_with(|| {
            let own = callees(id, &program.units[id].body);
            waiting.extend(&own.0);
            own
        });
    }
    let beliefs =
        |id: UnitId| nests.iter().flat_map(|nest| &nest.beliefs).filter(move |belief| belief.unit == id);
    for group in calls.groups.iter().rev() {
        for set in [&mut starving, &mut overshooting] {
            if group.iter().any(|id| set.contains(id)) {
                set.extend(group.iter().filter_map(|id| reached.get(id)).flat_map(|own| &own.0));
            }
        }
    }
    let mut giving_up = BTreeSet::new();
    for group in &calls.groups {
        let gives_up = |id: &UnitId| {
            reached.get(id).is_some_and(|(callees, has_exit)| {
                *has_exit
                    || beliefs(*id).next().is_some()
                    || !callees.is_disjoint(&giving_up)
                    || starving.contains(id) && hazards::has_any(&program.units[*id])
                    || overshooting.contains(id) && long_loops::has_any(&program.units[*id])
            })
        };
        if group.iter().any(gives_up) {
            giving_up.extend(group);
        }
    }
    regions.extend(giving_up.iter().map(|&unit| Stretch {
        unit,
        leave: None,
        beliefs: beliefs(unit).collect(),
        may_starve: starving.contains(&unit),
        may_overshoot: overshooting.contains(&unit),
        alarm: None,
    }));
    (regions, giving_up)
}

/// What makes a check needless, if a test of ranges can.
fn settled_by(unit: &Unit, belief: &Belief) -> Option<Within> {
    match belief.confines {
        // A dummy's bounds may be wider than its actual argument.
        Confines::Allocation | Confines::First(_) => None,
        Confines::Dimension(dim) if dim + 1 < unit.vars[belief.place.var].dims.len() => Some(Within::Columns),
        _ => Some(Within::Bounds),
    }
}

/// The outermost loops in which one test of ranges can spare all checks, with what it must show of each array.
#[derive(Default)]
struct Hoisted(HashMap<StmtId, HashMap<VarId, Within>>);

impl Hoisted {
    fn add<'p>(&mut self, instance: &Instance<'_, 'p>, region: &Stretch, block: &'p [Stmt]) {
        for stmt in block {
            let (alone, mut wanted) = (std::slice::from_ref(stmt), HashMap::<VarId, Within>::new());
            let needs = |place: &Place| {
                let own = region.beliefs.iter().filter(|belief| belief.place == *place);
                own.filter_map(|belief| settled_by(instance.unit(), belief)).max()
            };
            visit::block_places(alone, &mut |place| {
                if let Some(needed) = needs(place) {
                    let within = wanted.entry(place.var).or_default();
                    *within = needed.max(*within);
                }
            });
            let can_test = || {
                let footprint = Footprint::with_purpose(instance, alone, Purpose::Local);
                let mut test = RangeTest::new(&footprint);
                let mut checked =
                    footprint.references.values().filter(|each| each.place.and_then(needs).is_some());
                checked.all(|each| {
                    let dims = each.subscripts.len() - usize::from(wanted[&each.var] == Within::Columns);
                    test.cover(each, 0..dims, |_| true)
                })
            };
            if wanted.is_empty() {
                continue;
            }
            if matches!(stmt.kind, StmtKind::Do(_)) && can_test() {
                self.0.insert(stmt.id, wanted);
            } else {
                stmt.blocks().for_each(|inner| self.add(instance, region, inner));
            }
        }
    }
}

impl Demand for Hoisted {
    fn nest(&self, block: &[Stmt]) -> usize {
        self.0.contains_key(&block[0].id).into()
    }

    fn wanted(&self, _: &Instance, nest: &[Stmt]) -> HashMap<VarId, Within> {
        self.0[&nest[0].id].clone()
    }
}

struct Checker<'c> {
    /// Without its body.
    unit: &'c mut Unit,
    region: &'c Stretch<'c>,
    may_give_up: &'c dyn Fn(&Callee) -> bool,
    /// Whether iterations may run that the serial loop never reaches, with their input and output.
    runs_ahead: bool,
    /// For an array, the variable that says how many elements it has room for.
    rooms: BTreeMap<VarId, VarId>,
    windows: &'c Windows,
}

impl Checker<'_> {
    fn checked(&mut self, mut block: Block) -> Block {
        for belief in self.region.beliefs.iter().filter(|belief| belief.confines == Confines::Allocation) {
            self.rooms.entry(belief.place.var).or_insert_with(|| self.unit.new_temporary("room", Type::LONG));
        }
        if self.region.may_overshoot {
            long_loops::announce(self.unit, &mut block, self.region.leave.is_none(), &|unit, code| {
                self.region.leave_if(unit, &rt::GIVE_UP, code)
            });
        }
        visit::rewrite(&mut block, &mut |mut stmt, block| {
            let (mut before, mut after) = (Code::new(stmt.span), Code::new(stmt.span));
            self.check_places(&stmt, &mut before);
            for fails in if self.region.may_starve { hazards::failures(self.unit, &stmt) } else { Vec::new() }
            {
                before.when(Some(fails), |code| self.region.leave_if(self.unit, &rt::GIVE_UP, code));
            }
            if let Some(is_overlong) = hazards::overlong_list(self.unit, &stmt).filter(|_| self.runs_ahead) {
                before.when(Some(is_overlong), |code| self.region.leave_if(self.unit, &rt::GIVE_UP, code));
            }
            if self.runs_ahead && ends_transfer(&stmt) {
                self.region.leave_if(self.unit, &stages::CHECK_TRANSFER, &mut after);
            }
            match &mut stmt.kind {
                StmtKind::While(_, body) => body.extend(before.block.iter().cloned()),
                StmtKind::Call(Call { callee, result: Some(answer), .. }) if is_note(callee) => {
                    self.region.leave_on(self.unit, *answer, &mut after)
                }
                StmtKind::Call(call) if (self.may_give_up)(&call.callee) => match call.callee {
                    Callee::Runtime(_) => self.region.leave_if(self.unit, &rt::HAS_GIVEN_UP, &mut after),
                    _ => self.region.leave_after_callee(self.unit, &mut after),
                },
                StmtKind::Bind(var, _) | StmtKind::Allocate(var) => self.find_room(*var, &mut after),
                _ => {}
            }
            block.extend(before.block.into_iter().chain([stmt]).chain(after.block));
        });
        if self.region.may_starve {
            hazards::count_trips(self.unit, &mut block, &|unit, code| {
                self.region.leave_if(unit, &rt::GIVE_UP, code)
            });
        }
        let mut entry = Code::new(block.first().map_or(self.unit.span, |first| first.span));
        for var in Vec::from_iter(self.rooms.keys().copied()) {
            if self.region.leave.is_some()
                || !matches!(self.unit.vars[var].storage, Storage::View | Storage::Automatic)
            {
                self.find_room(var, &mut entry);
            }
        }
        entry.block.into_iter().chain(block).collect()
    }

    fn find_room(&mut self, array: VarId, code: &mut Code) {
        let Some(&room) = self.rooms.get(&array) else { return };
        let (descriptor, mut asked) = (self.unit.descriptor(array), Code::new(code.span));
        let size = descriptor.element_bytes();
        asked.ask(room, &rt::ROOM, [descriptor.handle(), Arg::Value(size.clone())]);
        match self.windows.get(&(self.region.unit, array)).zip(size.as_int().filter(|&size| size > 0)) {
            Some((&(pool, number), size)) => {
                let [is_inside, known] = pool.room(self.unit, number, array, size);
                let seen = build::assign(code.span, Place::of(room), known);
                code.push(StmtKind::If(is_inside, vec![seen], asked.block));
            }
            None => code.block.extend(asked.block),
        }
    }

    /// Checks the elements that a statement names itself, those in subscripts first.
    fn check_places(&mut self, stmt: &Stmt, code: &mut Code) {
        let mut done = Vec::new();
        for part in visit::parts(stmt) {
            let places = match part {
                Part::Expr(expr) => guarded_loads(expr),
                Part::Place(place) => {
                    place.indices().flat_map(guarded_loads).chain([(None, place)]).collect()
                }
            };
            for (guard, place) in places {
                // That a program keeps to an array with no neighbours says nothing of iterations that it never runs.
                let open = |belief: &&&Belief| {
                    let is_strict = self.runs_ahead || belief.confines == Confines::Strictly;
                    let known = if is_strict { place.within } else { self.unit.within(place) };
                    belief.place == *place
                        && settled_by(self.unit, belief).is_none_or(|needed| known < needed)
                };
                let mut tests = Vec::new();
                for test in self
                    .region
                    .beliefs
                    .iter()
                    .filter(open)
                    .flat_map(|belief| self.tests(place, belief.confines))
                {
                    tests.extend((!done.contains(&test) && !tests.contains(&test)).then_some(test));
                }
                if !tests.is_empty() {
                    done.extend(tests.iter().filter(|_| guard.is_none()).cloned());
                    let fails = Expr::unary(UnaryOp::Not, build::all(tests));
                    code.when(Some(build::all(guard.into_iter().chain([fails]))), |code| {
                        self.region.leave_if(self.unit, &rt::GIVE_UP, code)
                    });
                }
            }
        }
    }

    fn tests(&self, place: &Place, confines: Confines) -> Vec<Expr> {
        let (descriptor, at_most) =
            (self.unit.descriptor(place.var), |a, b| Expr::binary(BinaryOp::Le, a, b));
        if let Confines::Dimension(dim) = confines {
            let index = place.subscripts()[dim].clone().to(Type::LONG);
            let below_upper = descriptor.upper(dim).map(|upper| at_most(index.clone(), upper));
            return [at_most(descriptor.lower(dim), index)].into_iter().chain(below_upper).collect();
        }
        let (offset, last) = (descriptor.offset(place.subscripts()), place.subscripts().len() - 1);
        let end = match confines {
            Confines::Declared | Confines::Strictly => {
                descriptor.extent(last).map(|extent| build::mul(descriptor.stride(last), extent))
            }
            Confines::Allocation => Some(self.unit.load(self.rooms[&place.var])),
            Confines::First(count) => Some(Expr::long(count as i64)),
            _ => None,
        };
        let before_end = end.map(|end| Expr::binary(BinaryOp::Lt, offset.clone(), end));
        [at_most(Expr::long(0), offset)].into_iter().chain(before_end).collect()
    }
}
