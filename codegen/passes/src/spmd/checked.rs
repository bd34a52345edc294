//! A nest that has [checks](oxyc_analysis::plan::checks): its shadows, the copy of its executor that fills them, and the
//! serial copy that is watched once a clause seems false. [`noting`](super::noting) completes the copies.

use std::collections::BTreeSet;

use oxyc_analysis::operands::{loads, shape_exprs};
use oxyc_analysis::plan::checks::Shadow;
use oxyc_analysis::plan::claims::{Claim, claims};
use oxyc_analysis::plan::nest::{Merge, Nest};
use oxyc_ir::build::{self, Code};
use oxyc_ir::{
    Arg, BinaryOp, Block, Callee, Expr, Intrinsic, LabelId, Place, RuntimeFn, Stmt, StmtKind, Storage, Type,
    UnitId, VarId, library, visit,
};

use super::code;
use super::noting::{Executor, Noting};
use super::runtime::{self as rt, codes::Checking, codes::doubt, codes::tag::GROUP, codes::watching};
use super::tags::Shadowed;
use super::version::Lowerer;
use super::watching::{Watcher, checking, grain, has_claims};
use super::words::{self, address, number};

/// A private variable of this size is saved whole, and has its tags at a fixed place.
const SMALL_BYTES: i64 = 1 << 16;

/// A nest whose shadows have been started.
pub struct Started {
    /// The logical that says whether any iteration is to note what it touches.
    is_noting: VarId,
    /// Those of its first loops.
    ranges: Vec<[Expr; 3]>,
}

impl<'p> Lowerer<'_, '_, 'p> {
    /// Asks whether a nest is to be tried. It gives the answer, and the number by which the runtime knows the nest.
    pub fn may_try(&mut self, nest: &Nest, code: &mut Code) -> (Expr, i64) {
        let (instance, checks) = (self.instance, &nest.checks);
        let is_alone = instance.effects.side_effects(instance.id, nest.loops[0].body()).directive.is_none();
        let doubt = match () {
            () if nest.tentative().is_some() => doubt::NEVER,
            () if checks.is_doubted => doubt::ALWAYS,
            () if is_alone && !checks.suspects.is_empty() => doubt::ON_ONE_PE,
            () => doubt::NEVER,
        };
        let (answer, site) = (self.unit.new_temporary("may_try", Type::BOOL), self.all.sites + 1);
        code.ask(answer, &library::MAY_TRY, [number(site), number(doubt)]);
        (self.unit.load(answer), site)
    }

    /// What the code that sets tags must know of each shadowed variable.
    fn shadowed(&self, nest: &Nest) -> Vec<Shadowed> {
        let mut used = 0;
        let describe = |shadow: &Shadow| {
            let grain = grain(self.instance, self.all.aliases, nest.loops[0].body(), shadow.var);
            let claim = if shadow.is_exposed || shadow.claim == Claim::Independent {
                shadow.claim
            } else {
                Claim::Private
            };
            let is_whole = !matches!(self.unit.vars[shadow.var].storage, Storage::Dummy | Storage::View);
            let bytes = self.unit.descriptor(shadow.var).bytes().and_then(|bytes| bytes.as_int());
            let bytes =
                bytes.filter(|&bytes| shadow.claim == Claim::Private && is_whole && bytes <= SMALL_BYTES);
            let small = bytes.map(|bytes| used..used + bytes / grain);
            used += small.as_ref().map_or(0, |tags| tags.clone().count().next_multiple_of(GROUP) as i64);
            Shadowed { var: shadow.var, grain, claim, small }
        };
        nest.checks.shadows.iter().map(describe).collect()
    }

    /// Whether a PE may wait in the middle of an iteration until those before it have finished, with nobody waiting for it.
    fn may_catch_up(&self, nest: &Nest) -> bool {
        let ([root], instance) = (&nest.loops[..], self.instance) else { return false };
        let defers =
            !nest.deferred_arrays.is_empty() || root.merges.iter().any(|each| each.1 == Merge::Deferred);
        let roots =
            |id, var| self.all.aliases.roots(instance.effects, id, instance.effects.classes.loc(id, var));
        let exposed = nest.checks.shadows.iter().filter(|each| each.is_exposed);
        let exposed: BTreeSet<_> = exposed.flat_map(|each| roots(instance.id, each.var)).collect();
        // A dummy gets its shape before the values that give it are noted.
        let has_exposed_shape = |&(id, _): &(UnitId, &[Stmt])| {
            let unit = &instance.effects.program.units[id];
            let mut read =
                unit.params.iter().flat_map(|&param| shape_exprs(&unit.vars[param])).flat_map(loads);
            read.any(|place| !roots(id, place.var).is_disjoint(&exposed))
        };
        root.counted().is_some()
            && !instance.reached(root.body())[1..].iter().any(has_exposed_shape)
            && root.placement.is_split()
            && !(defers || nest.has_error_exit || nest.tentative().is_some())
            && instance.effects.side_effects(instance.id, root.body()).directive.is_none()
    }

    /// Follows the end of a nest that stands, and warns if its PEs have had to catch up.
    pub fn warn_if_refuted(&mut self, nest: &Nest<'p>, code: &mut Code) {
        let (root, checks) = (&nest.loops[0], &nest.checks);
        let may_lack = checks.shadows.iter().any(|each| each.claim == Claim::Private && each.is_exposed);
        let Some(counted) = root.counted().filter(|_| may_lack && self.may_catch_up(nest)) else { return };
        let is_refuted = self.unit.new_temporary("is_refuted", Type::BOOL);
        code.ask(is_refuted, &library::SHADOW_IS_REFUTED, []);
        let (instance, aliases, sources) = (self.instance, self.all.aliases, self.all.sources);
        let claims: Vec<_> = checks.shadows.iter().map(|each| (each.var, each.claim)).collect();
        code.when(Some(self.unit.load(is_refuted)), |code| {
            let watcher = Watcher { instance, aliases, sources, looks_on: false };
            watcher.begin(root.stmt, counted, &claims, Expr::long(watching::TO_WARN), code);
            code.call(&library::SHADOW_REFUTE, []);
            code.call(&library::WATCH_END, []);
        });
    }

    /// Follows the nest's start, if it has shadows.
    pub fn start_shadows(&mut self, nest: &Nest, code: &mut Code) -> Option<Started> {
        let checks = &nest.checks;
        checks.shadows.first()?;
        let switches = [checks.is_alike, checks.rests_on.is_some(), self.may_catch_up(nest)]
            .map(|is_on| Arg::Value(Expr::bool(is_on)));
        code.call(&library::SHADOW_BEGIN, [&[number(checks.level)][..], &switches].concat());
        for (shadow, Shadowed { grain, small, .. }) in checks.shadows.iter().zip(self.shadowed(nest)) {
            let is_array = self.unit.vars[shadow.var].is_array();
            let how = checking(shadow.claim)
                | Checking::PRIVATE.when(!shadow.is_exposed)
                | Checking::KEPT.when(shadow.is_kept)
                | Checking::SMALL.when(small.is_some())
                | Checking::SCALAR.when(!is_array)
                | Checking::ON_CONFLICT.when(shadow.is_on_conflict);
            let bytes = match &small {
                Some(tags) => Expr::long((tags.end - tags.start) * grain),
                None if is_array => Expr::long(0),
                None => self.unit.descriptor(shadow.var).element_bytes(),
            };
            let first = number(small.map_or(0, |tags| tags.start));
            code.call(
                &library::SHADOW_VARIABLE,
                [address(shadow.var), Arg::Value(bytes), number(grain), number(how.bits()), first],
            );
        }
        if let Some(inputs) = &checks.rests_on {
            let shadowed = checks.shadows.iter().map(|shadow| (shadow.var, false));
            for (var, is_read) in shadowed.chain(inputs.iter().map(|&var| (var, true))) {
                match self.unit.vars[var].is_array() {
                    true => code.call(
                        &library::SHADOW_RESTS_ON_ARRAY,
                        [
                            address(var),
                            Arg::Words(words::shape(&self.unit, var)),
                            Arg::Value(Expr::bool(is_read)),
                        ],
                    ),
                    false => code.call(
                        &library::SHADOW_RESTS_ON,
                        [
                            Arg::Temp(self.unit.load(var)),
                            Arg::Value(self.unit.descriptor(var).element_bytes()),
                        ],
                    ),
                }
            }
        }
        let is_noting = self.unit.new_temporary("is_noting", Type::BOOL);
        code.ask(is_noting, &library::SHADOW_START, []);
        let mut hold = |range: &[Expr; 3]| range.clone().map(|part| code.hold(&mut self.unit, "range", part));
        Some(Started { is_noting, ranges: nest.ranges[..=checks.level].iter().map(&mut hold).collect() })
    }

    /// Adds a copy of the executor for the iterations that note what they touch, and gives the label that follows it.
    pub fn noting_executor(
        &mut self,
        nest: &Nest,
        executor: &Block,
        noting: &Started,
        code: &mut Code,
    ) -> LabelId {
        let (checks, mut copy) = (&nest.checks, executor.clone());
        build::relabel(&mut self.unit, &mut copy);
        let (index, now) = (
            |level: usize| nest.loops[level].counted().map(|counted| counted.var),
            self.unit.new_temporary("now", Type::Int(4)),
        );
        let distance = |a: Expr, b: Expr| {
            Expr::intrinsic(Type::LONG, Intrinsic::Abs, vec![build::sub(a.to(Type::LONG), b.to(Type::LONG))])
        };
        let ranges = &noting.ranges;
        // How far the loops have gone from the starts of their ranges.
        let mut gone = Expr::long(0);
        for level in [0].into_iter().chain(Some(checks.level).filter(|&level| level > 0)) {
            let [start, end, _] = &ranges[level];
            let own = index(level).map_or(Expr::long(0), |var| distance(self.unit.load(var), start.clone()));
            gone = build::add(build::mul(gone, build::plus(distance(end.clone(), start.clone()), 1)), own);
        }
        let tag = build::plus(build::mul(gone, Expr::long(2)), 2).to(Type::Int(4));
        let span = nest.loops[checks.level].stmt.span;
        visit::stmts_mut(&mut copy, &mut |stmt| match &mut stmt.kind {
            StmtKind::Call(call) if call.callee == Callee::Runtime(&rt::EXECUTOR_NEXT) => {
                call.callee = Callee::Runtime(&library::SHADOW_NEXT)
            }
            StmtKind::Do(counted) if stmt.span == span && Some(counted.var) == index(checks.level) => {
                counted.body.insert(0, build::assign(span, Place::of(now), tag.clone()))
            }
            _ => {}
        });
        let leave = self.unit.new_label();
        copy.push(Stmt::new(code.span, StmtKind::Label(leave)));
        code.push(StmtKind::If(self.unit.load(noting.is_noting), copy, Block::new()));
        let exposed = checks.shadows.iter().filter(|shadow| shadow.is_exposed);
        let [reads, writes] = [exposed.collect(), Vec::from_iter(&checks.shadows)]
            .map(|all| all.iter().map(|each| each.var).collect());
        let (shadowed, confinements, stale_sizes) =
            (self.shadowed(nest), checks.confinements.clone(), checks.stale_sizes.clone());
        self.will_note(
            noting.is_noting,
            reads,
            writes,
            Some(Executor { leave, now, shadowed, confinements, stale_sizes }),
        );
        leave
    }

    fn will_note(
        &mut self,
        switch: VarId,
        reads: Vec<VarId>,
        writes: Vec<VarId>,
        executor: Option<Executor>,
    ) {
        let answer = self.unit.new_temporary("gives_up", Type::BOOL);
        self.all.notings.push(Noting { unit: self.id, switch, answer, reads, writes, executor });
    }

    /// Gives the shadowed scalars their last values, in a nest that stands.
    pub fn merge_shadows(&self, nest: &Nest, code: &mut Code) {
        let scalars =
            nest.checks.shadows.iter().filter(|each| each.is_kept && !self.unit.vars[each.var].is_array());
        scalars.for_each(|shadow| code.call(&library::SHADOW_MERGE, [address(shadow.var)]));
    }

    /// What runs where a nest was not tried, or has failed.
    pub fn fall_back(&mut self, nest: &Nest<'p>, site: i64, replicated: Block) -> Block {
        self.all.readers.extend(&nest.checks.readers);
        self.watched_or(nest, nest.loops[0].stmt, (&library::FALL_BACK, site), replicated)
    }

    /// Takes the code for a statement. If that is the serial copy of a tentative loop, it may have to be watched.
    pub fn watched_if_chunk(&mut self, stmt: &'p Stmt, lowered: Block) -> Block {
        let (StmtKind::Do(counted), version) = (&stmt.kind, self.version) else { return lowered };
        let is_copied = |nest: &Nest| {
            nest.loops[0].stmt.span == stmt.span
                && nest.loops[0].counted().is_some_and(|work| work.var == counted.var)
        };
        let mut works = self.chunk_sites.iter().map(|&(id, site)| (&version.nests[&id], site));
        match works.find(|work| counted.directive.is_none() && is_copied(work.0)) {
            Some((nest, site)) => self.watched_or(nest, stmt, (&library::WATCH_CHUNK, site), lowered),
            None => lowered,
        }
    }

    /// Asks the runtime whether a serial run of a nest's loop is to be watched.
    fn watched_or(
        &mut self,
        nest: &Nest<'p>,
        stmt: &'p Stmt,
        (question, site): (&'static RuntimeFn, i64),
        replicated: Block,
    ) -> Block {
        let checks = &nest.checks;
        let (mut code, how) = (Code::new(stmt.span), self.unit.new_temporary("watching", Type::LONG));
        code.ask(how, question, [number(site)]);
        if checks.suspects.is_empty() {
            return [code.block, replicated].concat();
        }
        let is_watched = self.unit.new_temporary("is_watched", Type::BOOL);
        let mut watched = self.watched(nest, stmt, Some(self.unit.load(how)), is_watched);
        // A jump out of a chunk's serial part comes after this call.
        visit::rewrite(&mut watched, &mut |stmt, block| {
            if matches!(&stmt.kind, StmtKind::Call(call) if call.callee == Callee::Runtime(&library::stages::CHUNKS_END))
            {
                block.push(build::call(stmt.span, &library::WATCH_END, [], None));
            }
            block.push(stmt);
        });
        build::relabel(&mut self.unit, &mut watched);
        let watched = [self.need_everything(stmt), watched].concat();
        code.push(StmtKind::If(
            Expr::binary(BinaryOp::Eq, self.unit.load(how), Expr::long(watching::NOT)),
            replicated,
            watched,
        ));
        let suspects = Vec::from_iter(checks.suspects.iter().copied());
        self.will_note(is_watched, suspects.clone(), suspects, None);
        code.block
    }

    /// A serial copy of one of a nest's statements. `how` is given for the outer loop, whose body comes twice: only one is
    /// to note anything.
    fn watched(&mut self, nest: &Nest<'p>, stmt: &'p Stmt, how: Option<Expr>, is_watched: VarId) -> Block {
        let (instance, is_root) = (self.instance, how.is_some());
        let claimant = if is_root { nest.loops[0].stmt } else { stmt };
        let mut copy = code::rebuilt(stmt, |block| {
            let each = |inner| self.watched(nest, inner, None, is_watched);
            block.iter().flat_map(each).collect()
        });
        let (StmtKind::Do(counted), [Stmt { kind: StmtKind::Do(own), .. }]) = (&stmt.kind, &mut copy[..])
        else {
            return copy;
        };
        if !is_root && !has_claims(stmt) {
            return copy;
        }
        let looks_on = !nest.checks.readers.is_empty() && nest.tentative().is_none();
        let watcher = Watcher { instance, aliases: self.all.aliases, sources: self.all.sources, looks_on };
        let (mut code, mut body, mut claims) =
            (Code::new(stmt.span), Code::new(stmt.span), claims(instance, claimant));
        claims
            .iter_mut()
            .filter(|claim| !nest.checks.suspects.contains(&claim.0))
            .for_each(|claim| claim.1 = Claim::Nothing);
        claims.retain(|&(var, claim)| claim != Claim::Nothing || instance.unit().vars[var].is_array());
        watcher.begin(claimant, counted, &claims, how.unwrap_or(Expr::long(watching::TO_WARN)), &mut code);
        if is_root {
            let mut plain = code::serial(&counted.body);
            build::relabel(&mut self.unit, &mut plain);
            watcher.iteration(counted, is_watched, &mut body);
            body.push(StmtKind::If(self.unit.load(is_watched), std::mem::take(&mut own.body), plain));
        } else {
            watcher.iteration(counted, self.unit.new_temporary("unused", Type::BOOL), &mut body);
        }
        own.body.splice(..0, body.block);
        code.block.extend(copy);
        code.call(&library::WATCH_END, []);
        code.block
    }
}
