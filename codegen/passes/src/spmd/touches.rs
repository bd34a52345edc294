//! The calls that tell the runtime what statements are about to read and write of some storage. The shadows of a
//! nest take them, or else the watch on a clause.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::alias_classes::{Loc, Root};
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::operands::{arg_exprs, guarded_loads, intent, loads, shape_exprs};
use oxyc_ir::build::{self, Code};
use oxyc_ir::visit::{self, Part, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Do, Effect, Expr, ExprKind, Intent, Place, Stmt, StmtKind, Storage,
    Text, Type, UnaryOp, Unit, UnitId, VarId, library,
};

use super::tags::Tagger;
use super::words::address;

/// The storage whose reads are noted, and that whose writes are.
#[derive(Clone, Default, PartialEq)]
pub struct Noted {
    pub reads: BTreeSet<Root>,
    pub writes: BTreeSet<Root>,
}

/// Some bytes of a variable that a statement reads or writes.
#[derive(Clone, PartialEq)]
pub struct Touch {
    place: Place,
    /// The bytes to skip from there and their count, if it is not just that scalar or element.
    part: Option<[Expr; 2]>,
    guard: Option<Expr>,
    writes: bool,
}

/// Makes the calls for one unit.
#[derive(Clone, Copy)]
pub struct Noter<'a, 'p> {
    pub effects: &'a Effects<'p>,
    pub aliases: &'a Aliases,
    pub id: UnitId,
    pub noted: &'a Noted,
    /// A logical that takes the calls' results.
    pub answer: VarId,
    /// The unit that is being made, if it may set tags itself.
    pub inline: Option<&'a RefCell<(Unit, Tagger)>>,
}

/// Whether it is a view, which may lie over any storage.
pub fn is_view(effects: &Effects, root: Root) -> bool {
    matches!(root, Root::Local(unit, var) if effects.program.units[unit].vars[var].storage == Storage::View)
}

/// The most bytes that a variable may have.
pub fn most_bytes(effects: &Effects, aliases: &Aliases, id: UnitId, var: VarId) -> Expr {
    effects.program.units[id].descriptor(var).bytes().unwrap_or_else(|| {
        let roots = aliases.roots(effects, id, effects.classes.loc(id, var)).into_iter();
        let sizes = roots.map(|root| effects.classes.bytes(effects.program, root).unwrap_or(1 << 30));
        Expr::long(sizes.max().unwrap_or(0) as i64)
    })
}

impl Touch {
    pub fn whole(var: VarId, bytes: Expr, writes: bool) -> Touch {
        Touch { place: Place::of(var), part: Some([Expr::long(0), bytes]), guard: None, writes }
    }

    fn of(place: &Place, writes: bool) -> Touch {
        Touch { place: place.clone(), part: None, guard: None, writes }
    }

    fn is_at(&self, other: &Touch) -> bool {
        (&self.place, &self.part, &self.guard) == (&other.place, &other.part, &other.guard)
    }

    fn inputs(&self) -> impl Iterator<Item = &Place> {
        self.place.indices().chain(self.part.iter().flatten()).chain(&self.guard).flat_map(loads)
    }
}

impl<'p> Noter<'_, 'p> {
    fn unit(&self) -> &'p Unit {
        &self.effects.program.units[self.id]
    }

    fn roots(&self, var: VarId) -> BTreeSet<Root> {
        self.aliases.roots(self.effects, self.id, self.effects.classes.loc(self.id, var))
    }

    fn is_noted(&self, touch: &Touch) -> bool {
        let noted = if touch.writes { &self.noted.writes } else { &self.noted.reads };
        let may_be = |root: Root| noted.contains(&root) || !noted.is_empty() && is_view(self.effects, root);
        self.roots(touch.place.var).into_iter().any(may_be)
    }

    fn reads<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Touch> {
        let read = |(guard, place)| Touch { guard, ..Touch::of(place, false) };
        exprs.into_iter().flat_map(guarded_loads).map(read).filter(|touch| self.is_noted(touch)).collect()
    }

    /// What the bounds of its dummies read, when the unit is entered.
    pub fn at_entry(&self) -> Vec<Touch> {
        self.reads(self.unit().params.iter().flat_map(|&param| shape_exprs(&self.unit().vars[param])))
    }

    /// What a statement itself reads, and then what it writes, but for the result of a call.
    pub fn before(&self, stmt: &Stmt) -> Vec<Touch> {
        let (mut evaluated, mut used): (Vec<&Expr>, Vec<Touch>) = (Vec::new(), Vec::new());
        match &stmt.kind {
            StmtKind::Call(call) => {
                evaluated.extend(call.args.iter().flat_map(arg_exprs));
                used = self.arguments(call);
            }
            StmtKind::On(..) | StmtKind::Broadcast(_) | StmtKind::Distribute(_) => {}
            StmtKind::Allocate(var) => evaluated.extend(shape_exprs(&self.unit().vars[*var])),
            StmtKind::Bind(view, place) => {
                evaluated.extend(shape_exprs(&self.unit().vars[*view]).chain(place.indices()))
            }
            kind => {
                for part in visit::parts(stmt) {
                    match part {
                        Part::Expr(expr) => evaluated.push(expr),
                        Part::Place(place) => {
                            evaluated.extend(place.indices());
                            used.extend(place.has_component().then(|| Touch::of(place, false)));
                            used.push(Touch::of(place, true));
                        }
                    }
                }
                if let StmtKind::Do(counted) = kind {
                    used.push(Touch::of(&Place::of(counted.var), true));
                }
            }
        }
        used.retain(|touch| self.is_noted(touch));
        used.sort_by_key(|touch| touch.writes);
        [self.reads(evaluated), used].concat()
    }

    pub fn after(&self, stmt: &Stmt) -> Vec<Touch> {
        let StmtKind::Call(Call { result: Some(result), .. }) = stmt.kind else { return Vec::new() };
        Some(Touch::of(&Place::of(result), true)).filter(|touch| self.is_noted(touch)).into_iter().collect()
    }

    /// What a function of the runtime does to the program's data.
    fn arguments(&self, call: &Call) -> Vec<Touch> {
        let mut all = Vec::new();
        let Callee::Runtime(function) = call.callee else { return all };
        let pairs = call.args.iter().zip(function.params);
        for (arg, &param) in pairs.filter(|_| !matches!(function.effect, Effect::Watch | Effect::Communicate))
        {
            let Some(place) = arg.place() else { continue };
            let size = self.unit().descriptor(place.var).element_bytes();
            let (part, how) = match (arg, param, library::stretch(function, &call.args)) {
                (Arg::Text(Text::Substring(_, first, last)), oxyc_ir::Param::Text(how), _) => {
                    let skip = build::plus((**first).clone().to(Type::LONG), -1);
                    (Some([skip.clone(), build::sub((**last).clone().to(Type::LONG), skip)]), how)
                }
                _ if place.subscripts().len() == self.unit().vars[place.var].dims.len() => {
                    (None, intent(param, arg))
                }
                (_, _, Some(stretch)) => {
                    (Some(stretch.map(|count| build::mul(count.clone(), size.clone()))), intent(param, arg))
                }
                _ => (
                    Some([Expr::long(0), most_bytes(self.effects, self.aliases, self.id, place.var)]),
                    intent(param, arg),
                ),
            };
            let touch = |writes| Touch { part: part.clone(), ..Touch::of(place, writes) };
            all.extend((how != Intent::Out).then(|| touch(false)));
            all.extend((how != Intent::In).then(|| touch(true)));
        }
        all
    }

    /// A touch's distance from its variable's start, and its size.
    fn extent(&self, Touch { place, part, .. }: &Touch) -> [Expr; 2] {
        let descriptor = self.unit().descriptor(place.var);
        let [skip, bytes] = part.clone().unwrap_or([Expr::long(0), descriptor.element_bytes()]);
        [
            build::add(build::mul(descriptor.offset(place.subscripts()), descriptor.element_bytes()), skip),
            bytes,
        ]
    }

    pub fn note(&self, touches: &[Touch], code: &mut Code) {
        for (at, touch) in touches.iter().enumerate() {
            let is_update = |read: usize| matches!(&touches[read..], [read, write, ..] if !read.writes && write.writes && read.is_at(write));
            let (function, how) = match touch.writes {
                true if at > 0 && is_update(at - 1) => continue,
                true => (&library::NOTE_WRITE, [false, true]),
                false if is_update(at) => (&library::NOTE_UPDATE, [true, true]),
                false => (&library::NOTE_READ, [true, false]),
            };
            let ([offset, bytes], var) = (self.extent(touch), touch.place.var);
            let args = [address(var), Arg::Value(offset.clone()), Arg::Value(bytes.clone())];
            let mut call = Code::new(code.span);
            call.block.push(build::call(code.span, function, args, how[0].then_some(self.answer)));
            code.when(touch.guard.clone(), |code| {
                let Some(inline) = self.inline else { return code.block.extend(call.block) };
                let (unit, tagger) = &mut *inline.borrow_mut();
                match tagger.find(&self.roots(var), &bytes) {
                    Some(number) => tagger.note(
                        unit,
                        number,
                        build::add(unit.descriptor(var).base(), offset),
                        how,
                        call,
                        code,
                    ),
                    None => code.block.extend(call.block),
                }
            });
        }
    }

    /// What a block may write, under any name.
    fn written_by(&self, block: &[Stmt]) -> BTreeSet<Loc> {
        let named = self.effects.of_block(self.id, block).writes;
        named.iter().flat_map(|&loc| self.aliases.overlaps[self.id].partners(loc).chain([loc])).collect()
    }

    fn is_among(&self, locs: &BTreeSet<Loc>, place: &Place) -> bool {
        locs.contains(&self.effects.classes.loc(self.id, place.var))
    }

    /// A copy of a block that notes what it touches.
    pub fn block(&self, block: &[Stmt]) -> Block {
        self.stretch(block, Vec::new(), &[])
    }

    /// `known` has been noted already, and so has what `ahead` lists of each statement.
    fn stretch(&self, block: &[Stmt], mut known: Vec<Touch>, ahead: &[Vec<Touch>]) -> Block {
        let mut all = Block::new();
        for (at, stmt) in block.iter().enumerate() {
            let (mut code, mut touches) = (Code::new(stmt.span), self.before(stmt));
            let repeats = matches!(stmt.kind, StmtKind::While(..) | StmtKind::Label(_));
            known.retain(|_| !repeats);
            touches.retain(|touch| {
                let covers = |earlier: &Touch| earlier.is_at(touch) && (earlier.writes || !touch.writes);
                let is_new =
                    !known.iter().any(covers) && !ahead.get(at).is_some_and(|own| own.contains(touch));
                known.extend(is_new.then(|| touch.clone()));
                is_new
            });
            self.note(&touches, &mut code);
            let kind = match &stmt.kind {
                StmtKind::If(condition, then, otherwise) => {
                    let [then, otherwise] =
                        [then, otherwise].map(|inner| self.stretch(inner, known.clone(), &[]));
                    StmtKind::If(condition.clone(), then, otherwise)
                }
                StmtKind::While(condition, body) => {
                    StmtKind::While(condition.clone(), [self.block(body), code.block.clone()].concat())
                }
                StmtKind::Do(counted) => {
                    let ahead = self.note_ahead(counted, &mut code);
                    StmtKind::Do(Box::new(Do {
                        body: self.stretch(&counted.body, Vec::new(), &ahead),
                        ..(**counted).clone()
                    }))
                }
                StmtKind::On(owner, body) => StmtKind::On(owner.clone(), self.block(body)),
                StmtKind::ParBlock(body) => StmtKind::ParBlock(self.block(body)),
                kind => kind.clone(),
            };
            code.push(kind);
            self.note(&self.after(stmt), &mut code);
            all.append(&mut code.block);
            if !known.is_empty() {
                let written = self.written_by(std::slice::from_ref(stmt));
                let is_moved = |touch: &Touch| self.unit().vars[touch.place.var].storage == Storage::View;
                known.retain(|touch| {
                    !is_moved(touch) && !touch.inputs().any(|input| self.is_among(&written, input))
                });
            }
        }
        all
    }

    /// Notes with one call the touches of a loop that move evenly, and gives those of each statement.
    fn note_ahead(&self, counted: &Do, code: &mut Code) -> Vec<Vec<Touch>> {
        let mut is_straight = true;
        visit::stmts(&counted.body, &mut |stmt| {
            is_straight &= match &stmt.kind {
                _ if self.inline.is_some_and(|inline| inline.borrow().1.is_tick(stmt)) => false,
                StmtKind::Call(call) => {
                    matches!(call.callee, Callee::Runtime(function) if matches!(function.effect, Effect::Pure | Effect::Output | Effect::Stop))
                }
                kind => matches!(
                    kind,
                    StmtKind::Assign(..) | StmtKind::If(..) | StmtKind::Do(_) | StmtKind::Label(_)
                ),
            }
        });
        if !is_straight {
            return Vec::new();
        }
        let mut motion =
            Motion { noter: self, counted, written: self.written_by(&counted.body), values: HashMap::new() };
        let (mut streams, mut others) = (Vec::new(), Vec::new());
        for (at, stmt) in counted.body.iter().enumerate() {
            for touch in self.before(stmt) {
                match motion.stream(&touch) {
                    Some(words) => streams.push((at, touch, words)),
                    None => others.push(touch),
                }
            }
            others.extend(self.after(stmt));
            for inner in stmt.blocks() {
                visit::stmts(inner, &mut |inner| {
                    others.extend([self.before(inner), self.after(inner)].concat())
                });
            }
            motion.pass(stmt);
        }
        // A read and a write of one element must be noted in their order.
        let is_held_back = |touch: &Touch, others: &[Touch]| {
            let own = self.roots(touch.place.var);
            let meets = |other: &Touch| {
                let theirs = self.roots(other.place.var);
                !theirs.is_disjoint(&own) || theirs.union(&own).any(|&root| is_view(self.effects, root))
            };
            others.iter().any(|other| other.writes != touch.writes && meets(other))
        };
        while let Some(at) = streams.iter().position(|stream| is_held_back(&stream.1, &others)) {
            others.push(streams.remove(at).1);
        }
        let (mut ahead, mut words) = (vec![Vec::new(); counted.body.len()], Vec::<[Expr; 4]>::new());
        for (at, touch, own) in streams {
            words.extend((!words.contains(&own)).then_some(own));
            ahead[at].push(touch);
        }
        if !words.is_empty() {
            let trips = build::trips(build::range(counted));
            code.when(Some(Expr::binary(BinaryOp::Gt, trips.clone(), Expr::long(0))), |code| {
                code.ask(self.answer, &library::NOTE_LOOP, [Arg::Value(trips), Arg::Words(words.concat())])
            });
        }
        ahead
    }
}

/// How subscripts move from one trip of a loop to the next.
struct Motion<'m, 'a, 'p> {
    noter: &'m Noter<'a, 'p>,
    counted: &'m Do,
    written: BTreeSet<Loc>,
    /// The integers that the trip has set so far, in terms of the loop's variable and of what stays the same.
    values: HashMap<VarId, Expr>,
}

impl Motion<'_, '_, '_> {
    fn replaced(expr: &Expr, value_of: impl Fn(VarId) -> Option<Expr>) -> Expr {
        let mut copy = expr.clone();
        visit::exprs_mut(PartMut::Expr(&mut copy), &mut |part| {
            if let Some(value) = part.as_var().and_then(&value_of) {
                *part = value;
            }
        });
        copy
    }

    fn is_steady(&self, expr: &Expr) -> bool {
        loads(expr)
            .iter()
            .all(|place| place.var != self.counted.var && !self.noter.is_among(&self.written, place))
    }

    /// What an integer gains when the loop's variable gains 1, if that is always the same.
    fn slope(&self, expr: &Expr) -> Option<Expr> {
        let long = |factor: &Expr| factor.clone().to(Type::LONG);
        match &expr.kind {
            _ if self.is_steady(expr) => Some(Expr::long(0)),
            _ if !expr.ty.is_int() => None,
            _ if expr.as_var() == Some(self.counted.var) => Some(Expr::long(1)),
            ExprKind::Convert(inner) if inner.ty.bytes() <= expr.ty.bytes() => self.slope(inner),
            ExprKind::Unary(UnaryOp::Neg, inner) => Some(build::sub(Expr::long(0), self.slope(inner)?)),
            ExprKind::Binary(BinaryOp::Add, a, b) => Some(build::add(self.slope(a)?, self.slope(b)?)),
            ExprKind::Binary(BinaryOp::Sub, a, b) => Some(build::sub(self.slope(a)?, self.slope(b)?)),
            ExprKind::Binary(BinaryOp::Mul, a, b) if self.is_steady(a) => {
                Some(build::mul(long(a), self.slope(b)?))
            }
            ExprKind::Binary(BinaryOp::Mul, a, b) if self.is_steady(b) => {
                Some(build::mul(self.slope(a)?, long(b)))
            }
            _ => None,
        }
    }

    /// Goes past a statement of the loop's body.
    fn pass(&mut self, stmt: &Stmt) {
        let noter = self.noter;
        let new = match &stmt.kind {
            StmtKind::Assign(place, value) if place.is_whole() && value.ty.is_int() => {
                let value = Motion::replaced(value, |var| self.values.get(&var).cloned());
                self.slope(&value).map(|_| (place.var, value))
            }
            _ => None,
        };
        let written = noter.written_by(std::slice::from_ref(stmt));
        self.values.retain(|&var, _| !noter.is_among(&written, &Place::of(var)));
        self.values.extend(new);
    }

    /// The words that describe a touch to [`library::NOTE_LOOP`].
    fn stream(&self, touch: &Touch) -> Option<[Expr; 4]> {
        let [offset, bytes] = self.noter.extent(touch);
        let offset = Motion::replaced(&offset, |var| self.values.get(&var).cloned());
        let slope = self.slope(&offset).filter(|_| touch.guard.is_none() && self.is_steady(&bytes))?;
        let first =
            Motion::replaced(&offset, |var| (var == self.counted.var).then(|| self.counted.start.clone()));
        let start = build::add(self.noter.unit().descriptor(touch.place.var).base(), first);
        let stride = build::mul(slope, self.counted.step.clone().to(Type::LONG));
        Some([start, bytes, stride, Expr::long(touch.writes.into())])
    }
}
