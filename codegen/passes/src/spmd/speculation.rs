//! Nests whose plans may not hold, and that have the replicated loop to fall back on.
//!
//! A run-time guard is tested ahead of the nest. A belief can only be [checked](super::bound_checks) as the nest runs,
//! which makes the nest speculative: if one is false, all PEs put back what they wrote. So they do if its
//! [shadows](super::checked) show a dependence.

use std::collections::BTreeSet;

use oxyc_analysis::footprint::beliefs::{Belief, Confines};
use oxyc_analysis::liveness::Liveness;
use oxyc_analysis::plan::checks::Shadow;
use oxyc_analysis::plan::nest::{Nest, Role};
use oxyc_analysis::uniformity::Uniformity;
use oxyc_ir::build::{self, Code};
use oxyc_ir::{Arg, Block, Expr, Stmt, StmtKind, Type, UnaryOp, VarId};

use super::bound_checks::Speculation;
use super::hazards;
use super::needs::Needs;
use super::runtime as rt;
use super::version::Lowerer;
use super::words::address;

impl<'p> Lowerer<'_, '_, 'p> {
    /// Those of a nest's beliefs that concern storage which the PEs may not all hold alike.
    fn beliefs<'n>(&self, nest: &'n Nest) -> impl Iterator<Item = &'n Belief> {
        nest.beliefs.iter().filter(|belief| {
            self.is_tracked(belief.var) || nest.private.contains(&belief.var) || nest.tentative().is_some()
        })
    }

    pub fn is_speculative(&self, nest: &Nest) -> bool {
        self.beliefs(nest).next().is_some() || nest.tentative().is_some_and(|tentative| tentative.may_fail)
    }

    /// Whether a speculative nest's checks fail in every iteration if they fail in one.
    pub fn checks_alike(&self, nest: &Nest<'p>) -> bool {
        let [root] = &nest.loops[..] else { return false };
        let counted = root
            .counted()
            .filter(|_| (self.is_speculative(nest) || nest.checks.is_alike) && nest.tentative().is_none());
        counted.and_then(|counted| Uniformity::new(self.instance, counted)).is_some_and(|uniformity| {
            // The room that is left depends on where an array starts.
            self.beliefs(nest).all(|each| {
                each.confines != Confines::Allocation && uniformity.holds_for(each.unit, &each.place)
            }) && !uniformity.differing_statements().iter().any(|stmt| hazards::may_be_at(stmt))
        })
    }

    pub fn may_fall_back(&self, nest: &Nest) -> bool {
        !nest.guards.is_empty()
            || self.is_speculative(nest)
            || nest.tentative().is_some()
            || !nest.checks.are_none()
    }

    pub fn nest_or_replicated(&mut self, nest: &Nest<'p>) -> Block {
        let stmt = nest.loops[0].stmt;
        if nest.checks.is_barred {
            return self.hoisted(stmt);
        }
        let mut needs = Needs::new(stmt.span);
        nest.guards.iter().for_each(|value| self.need_values(value, &mut needs));
        let (may_try, site) = (!nest.checks.are_none()).then(|| self.may_try(nest, &mut needs.code)).unzip();
        let mut holds = build::all(may_try.into_iter().chain(nest.guards.iter().cloned()));
        let mut shared = Block::new();
        if self.is_speculative(nest) || site.is_some() {
            let is_done = self.unit.new_temporary("is_done", Type::BOOL);
            let attempt = self.attempt(nest, is_done, &[]);
            needs.code.assign(is_done, Expr::bool(false));
            needs.code.block.extend(build::guarded(stmt.span, vec![holds], attempt));
            holds = self.unit.load(is_done);
        } else {
            shared = self.nest(nest);
        }
        let mut replicated = self.hoisted(stmt);
        build::relabel(&mut self.unit, &mut replicated);
        if let Some(site) = site {
            replicated = self.fall_back(nest, site, replicated);
        }
        needs.code.push(match shared.is_empty() {
            true => StmtKind::If(Expr::unary(UnaryOp::Not, holds), replicated, shared),
            false => StmtKind::If(holds, shared, replicated),
        });
        needs.code.block
    }

    /// The runtime knows whether it has run, and a serial loop follows.
    pub fn tentative_nest(&mut self, nest: &Nest<'p>, test: &[Stmt]) -> Block {
        let (span, is_done) = (nest.loops[0].stmt.span, self.unit.new_temporary("is_done", Type::BOOL));
        let mut needs = Needs::new(span);
        nest.guards.iter().for_each(|value| self.need_values(value, &mut needs));
        if !nest.checks.suspects.is_empty() {
            let (_, site) = self.may_try(nest, &mut needs.code);
            self.chunk_sites.push((nest.loops[0].stmt.id, site));
        }
        [needs.code.block, build::guarded(span, nest.guards.clone(), self.attempt(nest, is_done, test))]
            .concat()
    }

    /// Runs a speculative nest. The runtime undoes what it did to arrays, and this code what it did to scalars.
    fn attempt(&mut self, nest: &Nest<'p>, is_done: VarId, test: &[Stmt]) -> Block {
        let (instance, stmt) = (self.instance, nest.loops[0].stmt);
        let written = instance.written_by(std::slice::from_ref(stmt));
        let scalars = written
            .iter()
            .filter_map(|&loc| instance.var_of(loc))
            .filter(|&var| instance.is_plain_scalar(var));
        // The others are assigned before they are read, and are of no use afterwards.
        let (root, exposed) = (
            &nest.loops[0],
            Liveness::new(instance.effects, instance.id, std::slice::from_ref(stmt), &BTreeSet::new())
                .at_entry(),
        );
        let is_set_before = |var: &VarId| {
            exposed.contains(&instance.loc(*var))
                || nest.checks.shadow_of(*var).is_some()
                || root.merges.iter().any(|(own, merge)| own == var || merge.companions().contains(var))
        };
        let (texts, numbers): (Vec<VarId>, Vec<VarId>) =
            scalars.filter(is_set_before).partition(|&var| self.unit.vars[var].ty == Type::Char);
        let (mut needs, mut undo) = (Needs::new(stmt.span), Code::new(stmt.span));
        for var in numbers {
            let value = self.unit.load(var);
            self.need_values(&value, &mut needs);
            undo.assign(var, needs.code.hold(&mut self.unit, "before", value));
        }
        let (mut code, parts) = (needs.code, self.parts_of_nest(nest, &rt::NEST_START, None));
        code.block.extend(parts.opening);
        for var in texts {
            code.call(&rt::NEST_KEEP, [address(var), Arg::Value(self.unit.descriptor(var).element_bytes())]);
        }
        let noting =
            parts.shadows.map(|started| self.noting_executor(nest, &parts.executor, &started, &mut code));
        let (leave, mut ending) = (self.unit.new_label(), Code::new(stmt.span));
        code.block.extend(parts.executor);
        code.push(StmtKind::Label(leave));
        code.block.extend(super::code::serial(test));
        code.ask(is_done, &rt::NEST_COMMIT, []);
        self.merge_shadows(nest, &mut ending);
        ending.block.extend(parts.ending);
        self.warn_if_refuted(nest, &mut ending);
        code.push(StmtKind::If(self.unit.load(is_done), ending.block, undo.block));
        let beliefs: Vec<Belief> = self.beliefs(nest).cloned().collect();
        let has = |role: Role| nest.accesses.iter().any(|access| access.role == role);
        let has_stages = has(Role::Carried) || has(Role::MayDepend) && nest.handler.is_some();
        let is_tentative = nest.tentative().is_some();
        let may_starve = has_stages
            || is_tentative && self.is_speculative(nest)
            || beliefs.iter().any(|belief| belief.writes);
        let may_be_stale = nest.checks.shadows.iter().any(Shadow::may_be_stale);
        let plain =
            (self.is_speculative(nest) || is_tentative || noting.is_some()).then_some((leave, may_starve));
        for (leave, may_starve) in
            plain.into_iter().chain(noting.map(|leave| (leave, may_starve || may_be_stale)))
        {
            let (origin, unit, beliefs) = (instance.id, self.id, beliefs.clone());
            self.all.speculations.push(Speculation {
                origin,
                unit,
                leave,
                beliefs,
                may_starve,
                is_tentative,
                may_overshoot: nest.tentative().is_some_and(|tentative| tentative.may_overshoot),
            });
        }
        code.block
    }
}
