//! A nest: its description for the runtime, its symbol handler if it has one, and its executor.

use std::collections::BTreeMap;

use oxyc_analysis::footprint::index_arrays::{self, IndexSection};
use oxyc_analysis::footprint::section::Section;
use oxyc_analysis::operands::loads;
use oxyc_analysis::plan::nest::{Access, Nest, Placement, Role, Wavefront};
use oxyc_ir::build::{self, Code};
use oxyc_ir::{Arg, Block, Expr, ExprKind, Place, RuntimeFn, Type, VarId, visit};

use super::checked::Started;
use super::needs::Needs;
use super::running::{Running, Trial};
use super::runtime::{self as rt, codes::Mode, codes::NO_VALUES, codes::NestFlags, codes::op};
use super::scalars::Scalars;
use super::sums;
use super::version::Lowerer;
use super::words::{self, address, number};

/// A nest's code, in its order.
pub struct Parts {
    pub opening: Block,
    pub shadows: Option<Started>,
    pub executor: Block,
    pub ending: Block,
}

impl Parts {
    pub fn joined(self) -> Block {
        [self.opening, self.executor, self.ending].concat()
    }
}

impl<'p> Lowerer<'_, '_, 'p> {
    pub fn parts_of_nest(
        &mut self,
        nest: &Nest<'p>,
        start: &'static RuntimeFn,
        trial: Option<Trial>,
    ) -> Parts {
        let (instance, root) = (self.instance, &nest.loops[0]);
        let span = root.stmt.span;
        // Within an iteration, all that is read is there already, and arrays that it makes are written too.
        let is_told = |access: &&Access| {
            if nest.inside {
                access.writes || access.role != Role::Plain
            } else {
                self.is_tracked(access.section.var)
            }
        };
        let mut running = Running {
            nest,
            accesses: nest.accesses.iter().filter(is_told).collect(),
            written: instance.written_by(std::slice::from_ref(root.stmt)),
            opening: Code::new(span),
            before_run: Code::new(span),
            is_first: BTreeMap::new(),
            stamps: BTreeMap::new(),
            logs: BTreeMap::new(),
            trial,
            summing: Vec::new(),
            levels: Vec::new(),
            times: Some(Expr::long(1)),
            steady_count: Expr::long(0),
            count: None,
        };
        let mut needs = Needs::new(span);
        let ends = self.need_description(&running, &mut needs);
        let mut code = needs.code;
        self.describe(&running, &mut code);
        visit::block_exprs_mut(&mut code.block, &mut |expr| {
            if let Some([number, side]) = index_arrays::end_of_range(expr) {
                *expr = ends[&number][side].clone();
            }
        });
        code.call(start, []);
        let shadows = self.start_shadows(nest, &mut code);
        self.make_stamps(&mut running);
        let mut executor = Code::new(span);
        let scalars = self.begin_loop(0, nest.ranges[0].clone(), &mut running, &mut executor);
        if let Some(slice) = &nest.handler {
            self.handler(slice, &scalars, &mut running, &mut executor);
        }

        let deferred = sums::deferred_scalars(nest, 0);
        let sums = self.open_sums(0, deferred, &mut running, &mut executor);
        let (run, mut each_run) = match root.counted().filter(|_| !nest.batches.is_empty()) {
            Some(counted) => {
                let (run, range) = self.outer_range(&scalars, nest);
                (run, self.in_batches(counted.var, range, &mut running))
            }
            None => {
                let body = self.loop_body(&scalars, &mut running);
                self.outer_run(&scalars, body, &mut running)
            }
        };
        sums::mark_runs(nest, 0, &mut each_run.block);
        let mut each_run = self.summing(sums.as_ref(), each_run, &mut running);
        if running.steady_count.as_int() != Some(0) {
            let iterations = build::trips(run.map(|var| self.unit.load(var)));
            each_run.call(
                &rt::COUNT_ITERATIONS,
                [Arg::Value(build::mul(iterations, running.steady_count.clone()))],
            );
        }
        let (mut runs, mut ending) = (Code::new(span), Code::new(span));
        runs.while_asked(&mut self.unit, &rt::EXECUTOR_NEXT, run.map(address).into(), each_run.block);
        if let Some(count) = running.count {
            ending.call(&rt::COUNT_ITERATIONS, [Arg::Value(self.unit.load(count))]);
        }
        self.close_sums(sums, &mut ending);
        self.end_loop(scalars, &running, &mut ending, |code| code.call(&rt::NEST_END, []));
        let opening = [code.block, running.opening.block, executor.block].concat();
        Parts { opening, shadows, executor: runs.block, ending: ending.block }
    }

    /// The variables that the runtime puts a run of the outer loop in, and the run's range.
    fn outer_range(&mut self, scalars: &Scalars, nest: &Nest) -> ([VarId; 3], [Expr; 3]) {
        let run = self.run_variables();
        let [first, last, step] = run.map(|var| self.unit.load(var));
        (run, [first, last, if is_strided(nest) { step } else { scalars.step.clone() }])
    }

    /// Those variables, and the code for one run.
    pub fn outer_run(&mut self, scalars: &Scalars, body: Block, running: &mut Running) -> ([VarId; 3], Code) {
        let (run, range) = self.outer_range(scalars, running.nest);
        let mut code = std::mem::replace(&mut running.before_run, Code::new(running.opening.span));
        match running.nest.loops[0].counted() {
            Some(counted) => {
                code.counted(&self.unit, counted.var, self.within_range(counted, range, running), body)
            }
            None => code.block.extend(body),
        }
        (run, code)
    }

    pub fn run_variables(&mut self) -> [VarId; 3] {
        ["first", "last", "step"].map(|name| self.unit.new_temporary(name, Type::LONG))
    }

    /// Asks for the scalars that the nest touches, and for the values that describe it.
    /// Gives the least and the greatest value of each index array among them, by its number.
    fn need_description(&mut self, running: &Running, needs: &mut Needs) -> BTreeMap<usize, [Expr; 2]> {
        let (instance, nest) = (self.instance, running.nest);
        // Within an iteration nothing can be fetched, and the nest round it has seen to the limits.
        if nest.inside {
            return nest.index_sections.iter().map(|each| (each.number, NO_VALUES.map(Expr::long))).collect();
        }
        let mod_ref = instance.effects.of_block(instance.id, std::slice::from_ref(nest.loops[0].stmt));
        for (loc, var) in mod_ref
            .all()
            .filter_map(|loc| Some((loc, instance.var_of(loc)?)))
            .filter(|each| !instance.unit().vars[each.1].is_array())
        {
            self.need_place(
                &Place::of(var),
                Mode::READ | Mode::WRITE.when(mod_ref.writes.contains(&loc)),
                None,
                needs,
            );
        }
        // The ranges come first, each after those that it uses: whether a value is asked for may depend on one.
        let ends = nest.index_sections.iter().map(|each| (each.number, self.find_value_range(each, needs)));
        let ends = ends.collect();
        for expr in description(nest, running.accesses.iter().copied()) {
            self.need_values(expr, needs);
        }
        ends
    }

    /// Whether [`Self::need_description`] has nothing to ask for.
    pub fn is_described_by_untracked(&self, nest: &Nest) -> bool {
        let instance = self.instance;
        let mod_ref = instance.effects.of_block(instance.id, std::slice::from_ref(nest.loops[0].stmt));
        let scalars = mod_ref
            .all()
            .filter_map(|loc| instance.var_of(loc))
            .filter(|&var| !instance.unit().vars[var].is_array());
        let values = description(nest, nest.accesses.iter()).flat_map(loads).map(|place| place.var);
        nest.index_sections.is_empty() && !scalars.chain(values).any(|var| self.is_tracked(var))
    }

    /// Asks for the least and the greatest value in a section of an index array.
    fn find_value_range(&mut self, index: &IndexSection, needs: &mut Needs) -> [Expr; 2] {
        for expr in index.exprs() {
            self.need_values(expr, needs);
        }
        let [least, greatest] = ["least", "greatest"].map(|name| self.unit.new_temporary(name, Type::LONG));
        let [shape, own] = words::section(&self.unit, &index.section);
        needs.code.call(
            &rt::VALUE_RANGE,
            [
                address(index.section.var),
                shape,
                words::ranges(&index.ranges),
                own,
                words::number(index.zero_counts),
                address(least),
                address(greatest),
            ],
        );
        [least, greatest].map(|end| self.unit.load(end))
    }

    fn describe(&mut self, running: &Running<'_, 'p>, code: &mut Code) {
        let nest = running.nest;
        let is_shadowed = nest.checks.shadows.iter().any(|shadow| !shadow.is_on_conflict);
        let ends_in_vote = nest.has_error_exit || self.is_speculative(nest) || is_shadowed;
        let flags = NestFlags::STRIDED.when(is_strided(nest))
            | NestFlags::COUNTED
                .when(nest.loops[0].counted().is_some() && nest.loops[0].spanned == nest.loops[0].axes())
            | NestFlags::HAS_ERROR_EXIT.when(nest.has_error_exit)
            | NestFlags::MAY_BREAK_OFF.when(self.may_break_off(nest))
            | NestFlags::HAS_HANDLER.when(nest.handler_sees_all)
            | NestFlags::IN_ORDER.when(nest.in_order)
            | NestFlags::STRIPS.when(nest.wavefront.is_some())
            | NestFlags::ACROSS.when(nest.wavefront == Some(Wavefront::Across))
            | NestFlags::RELAYS.when(nest.relays)
            | NestFlags::TURNS.when(nest.may_take_turns)
            | NestFlags::from_bits_retain(nest.too_few * NestFlags::TOO_FEW)
            | NestFlags::INSIDE.when(nest.inside)
            | NestFlags::NO_OUT_OF_BOUNDS.when(self.has_private_common(running) || !nest.batches.is_empty())
            | NestFlags::SPECULATIVE.when(self.is_speculative(nest))
            | NestFlags::CHECKS_ALIKE.when(self.checks_alike(nest))
            | NestFlags::SHADOWS.when(is_shadowed)
            | NestFlags::CLAIMED.when(nest.checks.is_claimed)
            | NestFlags::MAY_FAIL.when(!ends_in_vote && !nest.inside && self.may_fail(running))
            | NestFlags::TENTATIVE.when(nest.tentative().is_some())
            | NestFlags::ON_BLOCK.when(nest.loops[0].counted().is_none());
        let flags = match nest.believed.is_empty() {
            true => Expr::long(flags.bits()),
            false => Expr::select(
                build::all(nest.believed.clone()),
                Expr::long(flags.bits()),
                Expr::long((flags | NestFlags::OVERRUNS).bits()),
            ),
        };
        self.all.sites += 1;
        code.call(
            &rt::NEST_BEGIN,
            [number(self.all.sites), Arg::Value(flags), number(nest.team), words::ranges(&nest.ranges)],
        );
        for (at, each) in nest.loops.iter().enumerate() {
            match &each.placement {
                Placement::Everywhere => {}
                Placement::Own(distribution) => {
                    let mut cut = Expr::long(words::distribution(Some(*distribution)));
                    if let Some(bytes) = nest.deferred_bytes.clone() {
                        let args = [cut, build::trips(nest.ranges[0].clone()), bytes].map(Arg::Value);
                        cut = Expr {
                            ty: Type::LONG,
                            kind: ExprKind::Runtime(&rt::SUMS_DISTRIBUTION, args.into()),
                        };
                    }
                    code.call(&rt::NEST_CUT, [number(at), Arg::Value(cut)])
                }
                Placement::Follows(anchors) => {
                    for anchor in anchors {
                        let place = vec![
                            Expr::long(words::distribution(Some(anchor.distribution))),
                            Expr::long(anchor.dim as i64),
                            anchor.scale.clone(),
                            anchor.shift.clone(),
                        ];
                        code.call(
                            &rt::NEST_FOLLOW,
                            [
                                number(at),
                                address(anchor.var),
                                Arg::Words(words::shape(&self.unit, anchor.var)),
                                Arg::Words(place),
                            ],
                        );
                    }
                }
            }
        }
        for access in &running.accesses {
            // Within an iteration the runtime may not know an array, and so not where its storage ends.
            let section =
                Section { is_open: access.section.is_open && !nest.inside, ..access.section.clone() };
            let may_shadow = Mode::MAY_SHADOW.when(nest.checks.shadow_of(section.var).is_some());
            self.describe_access(&section, build::plus(self.mode(nest, access), may_shadow.bits()), code);
        }
        for probe in &nest.probes {
            self.describe_access(
                &probe.section,
                build::add(self.mode(nest, probe), Expr::long(Mode::PROBE.bits())),
                code,
            );
        }
    }

    /// Whether it writes a scalar or a scratch array that a read might reach from another member of its block.
    fn has_private_common(&self, running: &Running) -> bool {
        let is_described = |var: VarId| {
            running
                .accesses
                .iter()
                .any(|access| self.instance.loc(access.section.var) == self.instance.loc(var))
        };
        let mut written = running.written.iter().filter_map(|&loc| self.instance.var_of(loc));
        written.any(|var| self.has_neighbours(var) && !is_described(var))
    }

    fn describe_access(&self, section: &Section, mode: Expr, code: &mut Code) {
        let [shape, own] = words::section(&self.unit, section);
        code.call(&rt::NEST_ACCESS, [address(section.var), Arg::Value(mode), shape, own]);
    }

    /// Whether no other PE waits for one within an iteration, so that an error exit may cut it short.
    pub fn may_break_off(&self, nest: &Nest) -> bool {
        let (instance, root) = (self.instance, &nest.loops[0]);
        let is_alone =
            || nest.spare == 0 || instance.effects.side_effects(instance.id, root.body()).directive.is_none();
        nest.has_error_exit
            && !nest.inside
            && nest.tentative().is_none()
            && root.counted().is_some()
            && is_alone()
    }

    fn mode(&self, nest: &Nest, access: &Access) -> Expr {
        let (role, operator) = match access.role {
            Role::Plain => (Mode::empty(), None),
            Role::Sum(reduction) => {
                let var = access.section.var;
                let is_deferred = nest.deferred_arrays.iter().any(|names| names.contains(&var));
                let action = match is_deferred {
                    true => op::IN_ORDER,
                    false if nest.counting_arrays.contains(&var) => op::COUNT,
                    false => words::action(reduction),
                };
                (Mode::ACCUMULATE, Some(words::operator(&self.unit, var, action)))
            }
            Role::Last => (Mode::LAST, None),
            Role::Carried => (Mode::CARRIED, None),
            Role::MayDepend => (Mode::MAY_DEPEND, None),
            Role::Compared => (Mode::COMPARED, None),
        };
        let bits = Mode::READ.when(access.reads)
            | Mode::WRITE.when(access.writes)
            | Mode::ENTIRE.when(access.entire)
            | Mode::SPILLS.when(access.spills)
            | Mode::INSPECTED.when(access.inspected)
            | Mode::INDEX_ARRAY.when(access.is_index_array);
        build::add(
            Expr::long((role | bits).bits()),
            build::mul(Expr::long(Mode::OPERATOR), operator.unwrap_or(Expr::long(0))),
        )
    }
}

/// Whether a PE's iterations of the outer loop are one run, with a step of its own.
fn is_strided(nest: &Nest) -> bool {
    let placement = &nest.loops[0].placement;
    placement.is_even() && !placement.is_split()
}

/// The expressions that describe a nest, with where its iterations run, and some of its accesses.
fn description<'n>(
    nest: &'n Nest,
    accesses: impl Iterator<Item = &'n Access>,
) -> impl Iterator<Item = &'n Expr> {
    let anchors = nest
        .loops
        .iter()
        .flat_map(|each| if let Placement::Follows(anchors) = &each.placement { &anchors[..] } else { &[] });
    let places = anchors.flat_map(|anchor| [&anchor.scale, &anchor.shift]);
    places.chain(nest.description(accesses))
}
