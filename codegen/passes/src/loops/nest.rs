//! A loop taken apart: the loops inside it, and every access that can order two of its iterations.
//!
//! When several iterations of the outer loop run together, an inner loop whose bounds they agree on
//! is *joined*: it runs once, for all of them. What lies between joined loops is a *segment*, which
//! they run one after another.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::affine::Poly;
use oxyc_analysis::dependence::Domain;
use oxyc_analysis::reduction;
use oxyc_ir::build;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Do, Expr, ExprKind, Intrinsic, Place, Projection, Stmt, StmtKind, Unit, VarId, Within};

use super::{demand, scalars, terms};
use oxyc_analysis::regions::Regions;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    /// An expression that the nest leaves alone, by its place in [`Nest::fixed`].
    Fixed(usize),
    /// The variable of a loop, by its place in [`Nest::levels`].
    Index(usize),
}

pub type Form = Poly<Variable>;

/// Whether it is the same throughout the nest.
pub fn is_fixed(form: &Form) -> bool {
    form.symbols().all(|symbol| matches!(symbol, Variable::Fixed(_)))
}

pub struct Level<'a> {
    pub counted: &'a Do,
    pub joined: bool,
    /// How many loops of the nest lie around it.
    pub depth: usize,
    /// Start and end.
    pub bounds: [Option<Form>; 2],
    /// The values of its variable.
    pub domain: Domain<Variable>,
}

#[derive(Debug, PartialEq)]
pub struct Access<'a> {
    pub place: &'a Place,
    /// `None` where it depends on more than loop variables and fixed values.
    pub subscripts: Vec<Option<Form>>,
    /// The same for the subscripts of its components, in the order of its path.
    pub inner: Vec<Option<Form>>,
    pub within: Within,
    pub writes: bool,
    /// Whether it lies in an `IF`.
    pub conditional: bool,
    /// The loops around it, from the outer one, which is 0.
    pub levels: Vec<usize>,
    /// Segments are numbered in the order of the text.
    pub segment: usize,
    /// Which statement of the outer loop's body it lies in.
    pub statement: usize,
    /// How many loops start before it in the text.
    pub loops_before: usize,
}

pub struct Nest<'a> {
    pub levels: Vec<Level<'a>>,
    /// Of all arrays, and of the assigned scalars that are neither private nor unordered reductions.
    pub accesses: Vec<Access<'a>>,
    pub fixed: Vec<Expr>,
    pub written: BTreeSet<VarId>,
    /// The outer loop's scratch arrays, given only where loops are joined. They order no iterations.
    pub work_arrays: BTreeSet<VarId>,
    /// These are at least zero, by the ranges of the loops around the nest.
    pub context: Vec<Form>,
    /// The loops that may be joined under a condition on which the iterations can differ.
    skippable: BTreeSet<VarId>,
    /// What may differ between iterations that run together.
    varying: BTreeSet<VarId>,
}

/// Which inner loops are joined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joining<'s> {
    None,
    /// Those of these loops whose bounds are the same in all iterations.
    Uniform(&'s BTreeSet<VarId>),
    /// Also innermost ones whose bounds move with the outer variable.
    Sliding(&'s BTreeSet<VarId>),
}

impl<'a> Nest<'a> {
    /// `None` if an assignment may change another variable or the loop's own bounds, or if an inner
    /// loop's variable is not private. In each pair of `around`, the first is at most the second.
    pub fn new(
        unit: &Unit,
        regions: &Regions,
        around: &[[Expr; 2]],
        outer: &'a Do,
        is_private: impl Fn(VarId) -> bool,
        joining: Joining,
    ) -> Option<Nest<'a>> {
        let mut written = scalars::written(&outer.body);
        written.insert(outer.var);
        let mut mentioned = scalars::mentioned(&outer.body);
        for bound in [&outer.start, &outer.end, &outer.step] {
            if terms::reads(bound, &|var| written.contains(&var)) {
                return None;
            }
            visit::places(Part::Expr(bound), &mut |place| mentioned.extend([place.var]));
        }
        let overlap = |a, b| a != b && regions.of(unit, a).may_overlap(regions.of(unit, b));
        if written.iter().any(|&a| mentioned.iter().any(|&b| overlap(a, b)))
            || demand::may_stray(unit, &outer.body, &written, &mentioned)
        {
            return None;
        }
        let mut outlives = false;
        visit::stmts(&outer.body, &mut |stmt| {
            outlives |= matches!(&stmt.kind, StmtKind::Do(inner) if !is_private(inner.var));
        });
        if outlives {
            return None;
        }
        let mut ignored = reduction::unordered(&outer.body);
        ignored.extend(written.iter().filter(|&&var| var == outer.var || is_private(var)));
        let nest = Nest {
            levels: Vec::new(),
            accesses: Vec::new(),
            fixed: Vec::new(),
            work_arrays: BTreeSet::new(),
            context: Vec::new(),
            skippable: if let Joining::Sliding(loops) = joining { loops.clone() } else { BTreeSet::new() },
            varying: written.clone(),
            written,
        };
        let mut walk = Walk {
            unit,
            nest,
            joining,
            ignored,
            by_place: HashMap::new(),
            open: Vec::new(),
            segment: 0,
            conditions: 0,
            statement: 0,
            symbols: HashMap::new(),
        };
        for [low, high] in around {
            let (lows, highs) = (walk.limits(low, Intrinsic::Max), walk.limits(high, Intrinsic::Min));
            walk.nest
                .context
                .extend(lows.iter().flat_map(|low| highs.iter().map(move |high| high.clone() - low)));
        }
        walk.enter(outer, false);
        for (position, stmt) in outer.body.iter().enumerate() {
            walk.statement = position;
            walk.stmt(stmt, true);
        }
        Some(walk.nest)
    }

    /// Whether a statement, which lies in no segment so far, is a joined loop or an `IF` around some.
    pub fn joins(&self, stmt: &Stmt) -> bool {
        match &stmt.kind {
            StmtKind::Do(counted) => self.level_of(counted).is_some_and(|level| self.levels[level].joined),
            StmtKind::If(condition, ..) if self.is_uniform(condition) => {
                scalars::has_loop(std::slice::from_ref(stmt))
            }
            StmtKind::If(_, then, otherwise) => match (&then[..], &otherwise[..]) {
                (branch, []) | ([], branch) => !scalars::written(branch).is_disjoint(&self.skippable),
                _ => false,
            },
            _ => false,
        }
    }

    /// A block cut into its segments and its joined statements.
    pub fn runs<'b>(&self, block: &'b [Stmt]) -> impl Iterator<Item = &'b [Stmt]> {
        block.chunk_by(|a, b| !self.joins(a) && !self.joins(b))
    }

    pub fn level_of(&self, counted: &Do) -> Option<usize> {
        self.levels.iter().position(|level| std::ptr::eq(level.counted, counted))
    }

    pub fn is_uniform(&self, expr: &Expr) -> bool {
        !terms::reads(expr, &|var| self.varying.contains(&var))
    }

    /// The joined loops that have no loop inside.
    pub fn kernels(&self) -> impl Iterator<Item = usize> {
        (0..self.levels.len()).filter(|&level| {
            self.levels[level].joined && !scalars::has_loop(&self.levels[level].counted.body)
        })
    }

    pub fn accesses_in(&self, level: usize) -> impl Iterator<Item = &Access<'a>> + Clone {
        self.accesses.iter().filter(move |access| access.levels.contains(&level))
    }
}

struct Walk<'a, 's> {
    unit: &'s Unit,
    nest: Nest<'a>,
    joining: Joining<'s>,
    ignored: BTreeSet<VarId>,
    /// The positions of the accesses to each place.
    by_place: HashMap<&'a Place, Vec<usize>>,
    open: Vec<usize>,
    segment: usize,
    conditions: usize,
    statement: usize,
    symbols: HashMap<Expr, usize>,
}

impl<'a> Walk<'a, '_> {
    fn stmt(&mut self, stmt: &'a Stmt, may_join: bool) {
        // All iterations test a joined `IF` after what comes before it.
        self.segment +=
            usize::from(may_join && matches!(stmt.kind, StmtKind::If(..)) && self.nest.joins(stmt));
        for part in visit::parts(stmt) {
            let target = if let Part::Place(place) = part { Some(place) } else { None };
            visit::places(part, &mut |place| {
                self.access(place, target.is_some_and(|target| std::ptr::eq(target, place)))
            });
        }
        let joined = match &stmt.kind {
            StmtKind::Do(counted) => {
                let joined = may_join && self.can_join(counted);
                self.enter(counted, joined);
                joined
            }
            _ => may_join && self.nest.joins(stmt),
        };
        let branches = usize::from(matches!(stmt.kind, StmtKind::If(..)));
        self.conditions += branches;
        for block in stmt.blocks() {
            self.segment += usize::from(joined);
            block.iter().for_each(|inner| self.stmt(inner, joined));
        }
        self.segment += usize::from(joined);
        self.conditions -= branches;
        if let StmtKind::Do(_) = stmt.kind {
            self.open.pop();
        }
    }

    fn can_join(&self, counted: &Do) -> bool {
        let outer = self.nest.levels[0].counted.var;
        let uniform = [&counted.start, &counted.end, &counted.step]
            .into_iter()
            .all(|bound| self.nest.is_uniform(bound));
        let next = build::plus(Expr::load(self.nest.levels[0].counted.start.ty, Place::of(outer)), 1);
        let slides = |bound| {
            !terms::reads(bound, &|var| var != outer && self.nest.varying.contains(&var))
                && terms::difference(&terms::substituted(bound, outer, &next), bound).is_some()
        };
        match self.joining {
            Joining::None => false,
            Joining::Uniform(loops) => loops.contains(&counted.var) && uniform,
            Joining::Sliding(loops) => {
                let innermost = counted.step.as_int() == Some(1) && !scalars::has_loop(&counted.body);
                loops.contains(&counted.var)
                    && (uniform || innermost && slides(&counted.start) && slides(&counted.end))
            }
        }
    }

    fn enter(&mut self, counted: &'a Do, joined: bool) {
        let level = self.nest.levels.len();
        let var = Form::symbol(Variable::Index(level));
        let (mut range, mut congruent) = (Vec::new(), None);
        if let Some(step) = counted.step.as_int() {
            let (low, high) =
                if step > 0 { (&counted.start, &counted.end) } else { (&counted.end, &counted.start) };
            range.extend(self.limits(low, Intrinsic::Max).into_iter().map(|low| var.clone() - low));
            range.extend(self.limits(high, Intrinsic::Min).into_iter().map(|high| high - &var));
            congruent = self.form(&counted.start).map(|start| (start, step));
        }
        if joined {
            self.nest.varying.remove(&counted.var);
        }
        let bounds = [self.form(&counted.start), self.form(&counted.end)];
        let domain = Domain { not_negative: range, congruent };
        self.nest.levels.push(Level { counted, joined, depth: self.open.len(), bounds, domain });
        self.open.push(level);
    }

    /// The operands of a bound that is their maximum or their minimum.
    fn limits(&mut self, bound: &Expr, of: Intrinsic) -> Vec<Form> {
        match &bound.kind {
            ExprKind::Intrinsic(function, operands) if *function == of => {
                operands.iter().flat_map(|operand| self.limits(operand, of)).collect()
            }
            _ => self.form(bound).into_iter().collect(),
        }
    }

    fn form(&mut self, expr: &Expr) -> Option<Form> {
        let Walk { nest, open, symbols, .. } = self;
        Poly::of(expr, &mut |leaf| {
            if let Some(&level) =
                open.iter().find(|&&level| leaf.as_var() == Some(nest.levels[level].counted.var))
            {
                return Some(Form::symbol(Variable::Index(level)));
            }
            if terms::reads(leaf, &|var| nest.written.contains(&var)) {
                return None;
            }
            let number = *symbols.entry(leaf.clone()).or_insert_with(|| {
                nest.fixed.push(leaf.clone());
                nest.fixed.len() - 1
            });
            Some(Form::symbol(Variable::Fixed(number)))
        })
    }

    fn access(&mut self, place: &'a Place, writes: bool) {
        if place.is_whole() && (self.ignored.contains(&place.var) || !self.nest.written.contains(&place.var))
        {
            return;
        }
        let mut subscripts: Vec<_> = place.indices().map(|subscript| self.form(subscript)).collect();
        let access = Access {
            place,
            inner: subscripts.split_off(place.subscripts().len()),
            subscripts,
            within: self.unit.within(place),
            writes,
            conditional: self.conditions > 0,
            levels: self.open.clone(),
            segment: self.segment,
            statement: self.statement,
            loops_before: self.nest.levels.len(),
        };
        let alike = self.by_place.entry(place).or_default();
        let known = alike.iter().rev().map(|&known| &self.nest.accesses[known]);
        if known.take_while(|known| known.statement == access.statement).all(|known| *known != access) {
            alike.push(self.nest.accesses.len());
            self.nest.accesses.push(access);
        }
    }
}

/// How an access moves through memory as one loop advances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Still,
    /// To a neighbouring element.
    Next,
    Strided,
    Irregular,
}

impl Nest<'_> {
    pub fn motion(&self, access: &Access, level: usize) -> Motion {
        let counted = self.levels[level].counted;
        if level == 0 && self.work_arrays.contains(&access.place.var) {
            return Motion::Next;
        }
        let mut motion = Motion::Still;
        let dims = access.place.path().iter().flat_map(|step| match step {
            Projection::Element(subscripts) => subscripts.iter().enumerate(),
            Projection::Component(_) => [].iter().enumerate(),
        });
        for (form, (dim, subscript)) in access.subscripts.iter().chain(&access.inner).zip(dims) {
            match form.as_ref().map(|form| form.linear_in(&Variable::Index(level))) {
                Some(Some((scale, _))) if scale.is_zero() => {}
                Some(Some((scale, _))) => {
                    let short = scale.as_constant().is_some_and(|scale| scale.abs() <= 2);
                    motion = if dim == 0 && short && motion == Motion::Still {
                        Motion::Next
                    } else {
                        Motion::Strided
                    };
                }
                _ => {
                    let changed = scalars::written(&counted.body);
                    if terms::reads(subscript, &|var| var == counted.var || changed.contains(&var)) {
                        return Motion::Irregular;
                    }
                }
            }
        }
        motion
    }
}
