//! The calls that tell the runtime what statements are about to read and write of some storage. The shadows of a
//! nest take them, or else the watch on a clause.

mod filled;
mod lists;
mod streams;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use oxyc_analysis::alias_classes::{Loc, Root};
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::operands::{arg_exprs, guarded_loads, intent, loads, shape_exprs};
use oxyc_ir::build::{self, Code};
use oxyc_ir::source::Span;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Do, Effect, Expr, Intent, Place, Stmt, StmtId, StmtKind, Storage,
    Text, Type, Unit, UnitId, VarId, library,
};

use super::tags::Tagger;
use super::words::address;
use filled::Filled;

/// The storage whose reads are noted, and that whose writes are.
#[derive(Clone, Default, PartialEq)]
pub struct Noted {
    pub reads: BTreeSet<Root>,
    pub writes: BTreeSet<Root>,
    /// Whether shadows may take the notes, so that a PE may give up or catch up at one.
    pub has_shadows: bool,
    /// The loops and allocations whose sizes may be stale.
    pub stale_sizes: Vec<Span>,
}

/// What it takes to make code that sets tags itself.
pub struct Inline {
    /// The unit that is being made.
    pub unit: Unit,
    pub tagger: Tagger,
    /// Set in code that runs if blocks are [filled]: the elements that lie in those.
    pub settled: Option<Vec<Place>>,
    /// In a loop that fills [lists], their elements.
    pub listed: Vec<Place>,
    /// The calls that touch nothing else, and so are to stay as they are.
    pub plain_calls: HashSet<StmtId>,
}

/// A loop whose count may be stale is reported to the runtime if it has more trips than this.
const MANY_TRIPS: i64 = 64;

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
    pub inline: Option<&'a RefCell<Inline>>,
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

    fn may_meet(&self, a: &Touch, b: &Touch) -> bool {
        let [own, theirs] = [a, b].map(|touch| self.roots(touch.place.var));
        !theirs.is_disjoint(&own) || theirs.union(&own).any(|&root| is_view(self.effects, root))
    }

    fn is_tick(&self, stmt: &Stmt) -> bool {
        self.inline.is_some_and(|inline| inline.borrow().tagger.is_tick(stmt))
    }

    fn is_read_noted(&self, var: VarId) -> bool {
        self.is_noted(&Touch::whole(var, Expr::long(0), false))
    }

    fn is_noted(&self, touch: &Touch) -> bool {
        let noted = if touch.writes { &self.noted.writes } else { &self.noted.reads };
        let may_be = |root: Root| noted.contains(&root) || !noted.is_empty() && is_view(self.effects, root);
        let is_settled = |inline: &RefCell<Inline>| {
            let Inline { settled, listed, .. } = &*inline.borrow();
            touch.part.is_none() && settled.iter().flatten().chain(listed).any(|place| *place == touch.place)
        };
        self.roots(touch.place.var).into_iter().any(may_be) && !self.inline.is_some_and(is_settled)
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
            let args = [address(var), Arg::Value(offset), Arg::Value(bytes.clone())];
            let mut call = Code::new(code.span);
            call.block.push(build::call(code.span, function, args, how[0].then_some(self.answer)));
            self.resume(how[0].then_some(var), &mut call);
            code.when(touch.guard.clone(), |code| {
                let Some(inline) = self.inline else { return code.block.extend(call.block) };
                let Inline { unit, tagger, .. } = &mut *inline.borrow_mut();
                match tagger.find(&self.roots(var), &bytes).filter(|_| touch.part.is_none()) {
                    Some(number) => tagger.note(unit, number, &touch.place, how, self.answer, code),
                    None => code.block.extend(call.block),
                }
            });
        }
    }

    /// Follows a call that has noted reads of some variables.
    fn resume(&self, vars: impl IntoIterator<Item = VarId>, code: &mut Code) {
        let mut resumed = Code::new(code.span);
        for var in BTreeSet::from_iter(vars).into_iter().filter(|_| self.noted.has_shadows) {
            resumed.ask(self.answer, &library::SHADOW_RESUME, [address(var)]);
        }
        if !resumed.block.is_empty() {
            code.push(StmtKind::If(self.answer(), resumed.block, Block::new()));
        }
    }

    fn answer(&self) -> Expr {
        Expr::load(Type::BOOL, Place::of(self.answer))
    }

    /// Has the PE give up before a loop or an allocation that a stale value has made huge.
    fn check_size(&self, stmt: &Stmt, code: &mut Code) {
        match &stmt.kind {
            _ if !self.noted.stale_sizes.contains(&stmt.span) => {}
            StmtKind::Do(counted) if !counted.body.first().is_some_and(|first| self.is_tick(first)) => {
                let trips = build::trips(build::range(counted));
                code.when(Some(Expr::binary(BinaryOp::Gt, trips.clone(), Expr::long(MANY_TRIPS))), |code| {
                    code.ask(self.answer, &library::SHADOW_TRIPS, [Arg::Value(trips)])
                });
            }
            StmtKind::Allocate(var) => {
                let (declared, long) = (&self.unit().vars[*var], |expr: &Expr| expr.clone().to(Type::LONG));
                let extents = declared.dims.iter().flat_map(|dim| {
                    dim.upper.as_ref().map(|upper| build::plus(build::sub(long(upper), long(&dim.lower)), 1))
                });
                let size = declared.len.as_ref().map_or(Expr::long(declared.ty.bytes().max(1) as i64), long);
                code.ask(self.answer, &library::SHADOW_BYTES, [Arg::Words(extents.chain([size]).collect())]);
            }
            _ => {}
        }
    }

    /// What a statement touches in blocks that are worth asking about.
    fn filled(&self, stmt: &'p Stmt) -> Option<Filled> {
        let inline = self.inline?.borrow();
        let mut has_tick = false;
        visit::stmts(std::slice::from_ref(stmt), &mut |inner| has_tick |= inline.tagger.is_tick(inner));
        let may_ask = inline.settled.is_none() && inline.tagger.are_all_private() && !has_tick;
        (may_ask && Filled::may_suit(stmt)).then_some(())?;
        let roots = |loc: Loc| self.aliases.roots(self.effects, self.id, loc);
        let touched = self.effects.of_block(self.id, std::slice::from_ref(stmt));
        (!touched.all().flat_map(roots).any(|root| is_view(self.effects, root))).then_some(())?;
        let noted: BTreeSet<Loc> =
            touched.all().filter(|&loc| !roots(loc).is_disjoint(&self.noted.writes)).collect();
        // What it only reads needs no note if just the writes do.
        let is_wanted =
            |loc: &Loc| touched.writes.contains(loc) || !roots(*loc).is_disjoint(&self.noted.reads);
        let noted = noted.into_iter().filter(is_wanted).collect();
        let context =
            CallingContext { overlaps: self.aliases.overlaps[self.id].clone(), ..CallingContext::default() };
        Filled::of(&Instance::new(self.effects, self.id, &context), stmt, &noted)
    }

    /// A statement's copy, in two versions if it may turn out to need fewer notes.
    fn versions(&self, stmt: &'p Stmt, known: &[Touch], again: &[Stmt], code: &mut Code) {
        let Some((inline, filled)) = self.inline.zip(self.filled(stmt)) else {
            return self.copy(stmt, known, again, code);
        };
        let [mut spared, mut noting] = [(); 2].map(|()| Code::new(stmt.span));
        inline.borrow_mut().settled = Some(filled.settled);
        self.copy(stmt, known, again, &mut spared);
        inline.borrow_mut().settled = None;
        self.copy(stmt, known, again, &mut noting);
        let Inline { unit, plain_calls, .. } = &mut *inline.borrow_mut();
        build::relabel(unit, &mut spared.block);
        visit::stmts(&spared.block, &mut |inner| plain_calls.extend(filled.covers_calls.then_some(inner.id)));
        code.ask(self.answer, &library::SHADOW_FILLED, [Arg::Words(filled.blocks)]);
        let holds = build::all([self.answer()].into_iter().chain(filled.provisos));
        code.push(StmtKind::If(holds, spared.block, noting.block));
    }

    /// `again` notes what the statement itself touches.
    fn copy(&self, stmt: &'p Stmt, known: &[Touch], again: &[Stmt], code: &mut Code) {
        let kind = match &stmt.kind {
            StmtKind::If(condition, then, otherwise) => {
                let [then, otherwise] =
                    [then, otherwise].map(|inner| self.stretch(inner, known.to_vec(), &[]));
                StmtKind::If(condition.clone(), then, otherwise)
            }
            StmtKind::While(condition, body) => StmtKind::While(
                condition.clone(),
                self.block(body).into_iter().chain(again.to_vec()).collect(),
            ),
            StmtKind::Do(counted) => {
                let lists = self.lists(stmt, counted, code);
                let outer = self.inline.map(|inline| (inline, inline.borrow().listed.len()));
                self.inline.inspect(|inline| inline.borrow_mut().listed.extend(lists.places));
                let ahead = self.note_ahead(counted, code);
                let body = self.stretch(&counted.body, Vec::new(), &ahead);
                outer.inspect(|(inline, count)| inline.borrow_mut().listed.truncate(*count));
                code.push(StmtKind::Do(Box::new(Do { body, ..(**counted).clone() })));
                return code.block.extend(lists.notes.block);
            }
            StmtKind::On(owner, body) => StmtKind::On(owner.clone(), self.block(body)),
            StmtKind::ParBlock(body) => StmtKind::ParBlock(self.block(body)),
            kind => kind.clone(),
        };
        code.push(kind);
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
    pub fn block(&self, block: &'p [Stmt]) -> Block {
        self.stretch(block, Vec::new(), &[])
    }

    /// `known` has been noted already, and so has what `ahead` lists of each statement.
    fn stretch(&self, block: &'p [Stmt], mut known: Vec<Touch>, ahead: &[Vec<Touch>]) -> Block {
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
            let again =
                if matches!(stmt.kind, StmtKind::While(..)) { code.block.clone() } else { Block::new() };
            self.check_size(stmt, &mut code);
            self.versions(stmt, &known, &again, &mut code);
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
}
