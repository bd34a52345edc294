//! Some neighbouring statements over indirect variables, and the test under which those may be taken for plain arrays.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_analysis::cfg;
use oxyc_analysis::operands::loads;
use oxyc_ir::build::{self, Code, add, max, mul, plus};
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Block, Callee, Descriptor, Effect, Expr, ExprKind, Field, Intrinsic, Place, Program, Stmt,
    StmtKind, Storage, Type, UnaryOp, Unit, Var, VarId, harmless, library,
};

use super::names;
use super::parameters::has_ordered_strides;
use super::reach::{is_packed, moves_address};
use super::shapes::Entry;
use crate::extremes;
use crate::loops::{has_loop, may_split};

/// The most pairs of variables that one test compares.
const MOST_PAIRS: usize = 256;

pub struct Region<'p> {
    program: &'p Program,
    unit: &'p Unit,
    pub body: Block,
    pub named: BTreeSet<VarId>,
    pub written: BTreeSet<VarId>,
    /// What it names outside all branches.
    pub certain: BTreeSet<VarId>,
    /// What it names outside all branches that hold a loop.
    likely: BTreeSet<VarId>,
    /// The types that it assigns to storage which may have a second name.
    stored: BTreeSet<Type>,
    moves_addresses: bool,
}

pub struct Test {
    /// Those of assumed-shape dummies, which are the same all through the unit.
    settled: Vec<(VarId, Expr)>,
    /// Each is safe to evaluate if those before it hold.
    conditions: Vec<Expr>,
    /// The variables that must lie apart.
    pairs: Vec<[VarId; 2]>,
    /// Set where all PEs must come to the same verdict: the pointers that may dangle, unknown to the statements.
    doubtful: Option<Vec<VarId>>,
}

/// Whether nothing but its own name leads to it.
fn is_private(var: &Var) -> bool {
    matches!(var.storage, Storage::Local | Storage::Value | Storage::Automatic) && !var.addressed
}

/// Whether a routine of its own could hold a statement, if it held the labels too.
pub fn is_movable(unit: &Unit, stmt: &Stmt) -> bool {
    let mut is_fit = true;
    visit::stmts(std::slice::from_ref(stmt), &mut |stmt| {
        is_fit &= !stmt.has_directive()
            && match &stmt.kind {
                StmtKind::Call(call) => {
                    matches!(call.callee, Callee::Runtime(own) if matches!(own.effect, Effect::Output | Effect::Stop))
                        && call.result.is_none()
                        && call.args.iter().all(|arg| arg.place().is_none())
                }
                kind => !matches!(kind, StmtKind::Bind(..) | StmtKind::Return),
            };
        for part in visit::parts(stmt).into_iter().filter(|_| is_fit).collect::<Vec<_>>() {
            visit::exprs(part, &mut |expr| {
                is_fit &= !matches!(
                    expr.kind,
                    ExprKind::Field(_, Field::Base | Field::Stride(_)) | ExprKind::Runtime(..)
                )
            });
        }
    });
    let is_plain = |var: &Var| var.ty != Type::Char && var.storage != Storage::View;
    if is_fit {
        names::each(std::slice::from_ref(stmt), &mut |var| is_fit &= is_plain(&unit.vars[var]));
    }
    is_fit
}

impl<'p> Region<'p> {
    /// The statements must be [movable](is_movable). `mentions` counts those of each automatic variable in the unit.
    pub fn new(
        program: &'p Program,
        unit: &'p Unit,
        body: Block,
        mentions: &dyn Fn(VarId) -> usize,
    ) -> Option<Self> {
        let (named, written, certain, likely, stored) = Default::default();
        let mut moves_addresses = false;
        visit::stmts(&body, &mut |stmt| moves_addresses |= moves_address(&program.records, unit, stmt));
        let mut region = Region {
            program,
            unit,
            body: Block::new(),
            named,
            written,
            certain,
            likely,
            stored,
            moves_addresses,
        };
        let mut allocated = Vec::new();
        names::each(&body, &mut |var| _ = region.named.insert(var));
        visit::stmts(&body, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(place, value) => region.write(place.var, value.ty),
            StmtKind::Do(counted) => region.write(counted.var, counted.start.ty),
            StmtKind::Allocate(var) => allocated.push(*var),
            _ => {}
        });
        for var in allocated {
            let mut count = 0;
            names::each(&body, &mut |other| count += usize::from(other == var));
            (count == mentions(var) && !unit.vars[var].addressed).then_some(())?;
            region.written.insert(var);
            region.named.extend(unit.descriptor(var).inputs());
        }
        region.note_branches(&body, true);
        let is_plain = |&var: &VarId| unit.vars[var].storage != Storage::View;
        (cfg::escape(&body).is_none() && region.named.iter().all(is_plain))
            .then_some(Region { body, ..region })
    }

    pub fn write(&mut self, var: VarId, ty: Type) {
        self.written.insert(var);
        self.stored.extend((!is_private(&self.unit.vars[var])).then_some(ty));
    }

    fn note_branches(&mut self, block: &[Stmt], mut is_certain: bool) {
        fn surely_read(part: Part, found: &mut BTreeSet<VarId>) {
            match part {
                Part::Place(place) => {
                    found.insert(place.var);
                    place.indices().for_each(|index| surely_read(Part::Expr(index), found));
                }
                Part::Expr(expr) => match &expr.kind {
                    ExprKind::Field(var, Field::Bound(..)) => _ = found.insert(*var),
                    ExprKind::Select(first, ..)
                    | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, first, _) => {
                        surely_read(Part::Expr(first), found)
                    }
                    _ => visit::operands(expr).into_iter().for_each(|operand| surely_read(operand, found)),
                },
            }
        }
        for stmt in block {
            for part in visit::parts(stmt) {
                visit::vars(part, &mut |var| _ = self.likely.insert(var));
            }
            visit::parts(stmt)
                .into_iter()
                .filter(|_| is_certain)
                .for_each(|part| surely_read(part, &mut self.certain));
            let is_branch = matches!(stmt.kind, StmtKind::If(..));
            for inner in stmt.blocks().filter(|inner| !(is_branch && has_loop(inner))) {
                self.note_branches(inner, is_certain && !is_branch);
            }
            is_certain &= cfg::escape(std::slice::from_ref(stmt)).is_none();
        }
    }

    /// Whether the statements leave a place as it is.
    fn spares(&self, place: &Place) -> bool {
        let may_be_reached = !is_private(&self.unit.vars[place.var])
            && self.stored.contains(&self.program.type_of(self.unit, place));
        let is_dope = self.program.records.dope_at(&self.unit.vars[place.var], place).is_some();
        is_dope && !self.moves_addresses || !may_be_reached && !self.written.contains(&place.var)
    }

    /// Whether it is one loop over the unit's own arrays, which the loop passes would do nothing for.
    pub fn is_plain_already(&self) -> bool {
        let mut statements = self.body.iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Allocate(_)));
        let (Some(Stmt { kind: StmtKind::Do(only), .. }), None) = (statements.next(), statements.next())
        else {
            return false;
        };
        let is_own = |&var: &VarId| {
            let var = &self.unit.vars[var];
            matches!(var.storage, Storage::Local | Storage::Value | Storage::Automatic)
                && !matches!(var.ty, Type::Complex(_))
        };
        let assigns =
            |stmt: &Stmt| matches!(stmt.kind, StmtKind::Assign(..)) && extremes::update(stmt).is_none();
        self.named.iter().all(is_own) && only.body.iter().all(assigns) && !may_split(self.unit, only)
    }

    /// Whether it is a loop that has loops under a test, which may be there because their arrays are not.
    pub fn has_doubtful_arrays(&self) -> bool {
        let is_doubtful = |&var: &VarId| {
            let declared = &self.unit.vars[var];
            let is_passed = || matches!(declared.dims.first(), Some(dim) if dim.lower.as_int().is_some());
            let inputs = self.unit.inputs_of(var).into_iter().chain([var]);
            let is_optional = inputs.into_iter().any(|var| self.unit.vars[var].optional);
            match is_optional {
                true => !self.certain.contains(&var) && crate::loops::depth(&self.body) > 1,
                false => declared.is_indirect() && !self.likely.contains(&var) && !is_passed(),
            }
        };
        self.named.iter().any(is_doubtful)
    }

    /// `assumed` is to hold too. `None` if the statements may move one of their own arrays, or change that.
    /// The unit's assumed shapes are `given`. The `strided` need not have contiguous columns.
    pub fn test(
        &self,
        assumed: Vec<Expr>,
        given: &BTreeSet<VarId>,
        strided: &BTreeSet<VarId>,
        pairs: Vec<[VarId; 2]>,
    ) -> Option<Test> {
        let (unit, mut named) = (self.unit, self.named.clone());
        assumed.iter().for_each(|each| visit::vars(Part::Expr(each), &mut |var| _ = named.insert(var)));
        assumed.iter().flat_map(loads).all(|place| self.spares(place)).then_some(())?;
        let inputs: BTreeSet<VarId> = named.iter().flat_map(|&var| unit.inputs_of(var)).collect();
        let mut all: Vec<VarId> = inputs.union(&named).copied().collect();
        all.sort_by_cached_key(|&var| unit.inputs_of(var).len());
        let (mut conditions, mut settled, mut follows_pointers) = (Vec::new(), Vec::new(), false);
        for var in all {
            let (declared, descriptor) = (&unit.vars[var], unit.descriptor(var));
            if declared.storage == Storage::Automatic && inputs.contains(&var) && self.allocates(var) {
                return None;
            }
            for place in declared.shape_exprs().filter(|_| declared.is_indirect()).flat_map(loads) {
                let is_word = place.has_component() && self.program.type_of(unit, place) == Type::LONG;
                (self.spares(place) || is_word && !self.assigns_words()).then_some(())?;
                if may_dangle(unit, place) {
                    let leads_there = |&used: &VarId| used == var || unit.inputs_of(used).contains(&var);
                    self.certain.iter().any(leads_there).then_some(())?;
                    follows_pointers = true;
                }
                let is_outside = harmless::is_outside(unit, place);
                conditions.extend(is_outside.map(|outside| Expr::unary(UnaryOp::Not, outside)));
            }
            let mut own = Vec::from_iter(
                (declared.optional || declared.is_indirect()).then(|| descriptor.is_present()),
            );
            if strided.contains(&var) {
                own.extend(has_ordered_strides(descriptor, declared.dims.len())?);
            } else if declared.is_indirect() && self.named.contains(&var) {
                if !is_packed(&self.program.records, unit, var) {
                    own.extend(has_columns(descriptor, declared.dims.len())?);
                }
                if given.contains(&var) {
                    settled.push((var, build::all(std::mem::take(&mut own))));
                }
            }
            conditions.append(&mut own);
        }
        // A pointer that the statements would not have followed may dangle.
        if follows_pointers && has_loop(&self.body) {
            let mut loops = self.body.iter().filter(|stmt| stmt.blocks().next().is_some());
            let (Some(Stmt { kind: StmtKind::Do(only), .. }), None) = (loops.next(), loops.next()) else {
                return None;
            };
            let trips = build::trips(build::range(only));
            matches!(self.body[0].kind, StmtKind::Do(_)).then_some(())?;
            conditions.insert(0, Expr::binary(BinaryOp::Gt, trips, Expr::long(0)));
        }
        conditions.extend(assumed);
        let mut seen = HashSet::new();
        conditions.retain(|condition| seen.insert(condition.clone()));
        Some(Test { settled, conditions, pairs, doubtful: None })
    }

    pub fn allocates(&self, var: VarId) -> bool {
        let mut found = false;
        visit::stmts(&self.body, &mut |stmt| found |= stmt.kind == StmtKind::Allocate(var));
        found
    }

    fn assigns_words(&self) -> bool {
        let mut found = false;
        visit::stmts(&self.body, &mut |stmt| {
            found |= matches!(&stmt.kind, StmtKind::Assign(place, value)
                if value.ty == Type::LONG && (place.has_component() || !is_private(&self.unit.vars[place.var])))
        });
        found
    }

    /// Each indirect variable with all that it could overlap, where one of the two is written.
    pub fn pairs(&self, given: &BTreeSet<VarId>) -> Option<Vec<[VarId; 2]>> {
        let (unit, mut pairs, mut touched) = (self.unit, Vec::new(), BTreeSet::new());
        let part = |ty| if let Type::Complex(kind) = ty { Type::Real(kind) } else { ty };
        visit::block_places(&self.body, &mut |place| {
            touched.insert((place.var, part(self.program.type_of(unit, place))));
        });
        for &(own, ty) in touched.iter().filter(|each| unit.vars[each.0].is_indirect()) {
            for &(other, _) in touched.iter().filter(|each| each.1 == ty) {
                let var = &unit.vars[other];
                let may_meet = if var.is_indirect() {
                    other < own
                } else {
                    // What the unit was given cannot lie in what it has allocated since.
                    let is_newer =
                        var.storage == Storage::Automatic || var.temporary && var.storage == Storage::Local;
                    (var.addressed || var.storage == Storage::Dummy) && !(is_newer && given.contains(&own))
                };
                let is_written = self.written.contains(&own) || self.written.contains(&other);
                pairs.extend(
                    (may_meet && is_written && !pairs.contains(&[own, other])).then_some([own, other]),
                );
            }
        }
        (pairs.len() <= MOST_PAIRS).then_some(pairs)
    }
}

/// Whether a word of a dope is found through a pointer, or by a subscript that no test can vouch for.
fn may_dangle(unit: &Unit, word: &Place) -> bool {
    let is_simple = |index: &Expr| {
        let mut is_simple = true;
        visit::exprs(Part::Expr(index), &mut |part| {
            is_simple &= match &part.kind {
                ExprKind::Load(place) => place.is_whole() && !unit.vars[place.var].is_indirect(),
                ExprKind::Binary(op, ..) => matches!(op, BinaryOp::Add | BinaryOp::Sub),
                kind => matches!(kind, ExprKind::Const(_) | ExprKind::Convert(_) | ExprKind::Field(..)),
            }
        });
        is_simple
    };
    let source = &unit.vars[word.var];
    // A local dope may be that of a name which has not been associated.
    let is_kept_up = |base: &Expr| matches!(&base.kind, ExprKind::Load(own) if own.has_component() || unit.vars[own.var].storage != Storage::Local);
    let is_pointed_to = source.indirect().is_some_and(|own| source.addressed || !is_kept_up(&own.base));
    is_pointed_to
        || !word.subscripts().iter().all(is_simple)
        || word.indices().skip(word.subscripts().len()).any(|index| index.as_int().is_none())
}

impl Test {
    /// The same for code that every PE runs, whose addresses differ from one PE to the next.
    pub fn on_every_pe(self, region: &Region) -> Test {
        let is_doubtful = |var: &&VarId| {
            let declared = &region.unit.vars[**var];
            declared.is_indirect() && declared.addressed && !region.certain.contains(var)
        };
        Test { doubtful: Some(region.named.iter().filter(is_doubtful).copied().collect()), ..self }
    }

    /// The code that runs one of two blocks.
    pub fn choose(self, unit: &mut Unit, entry: &mut Entry, version: Stmt, original: Block) -> Block {
        let (mut code, Test { settled, mut conditions, pairs, doubtful }) = (Code::new(version.span), self);
        conditions.splice(..0, settled.into_iter().map(|(var, holds)| entry.is_dense(unit, var, holds)));
        if conditions.is_empty() && pairs.is_empty() {
            return vec![version];
        }
        let mut holds = build::all(conditions);
        if !pairs.is_empty() {
            let fits = unit.new_temporary("fits", Type::BOOL);
            code.assign(fits, holds);
            holds = unit.load(fits);
            code.when(Some(holds.clone()), |code| {
                let apart = are_apart(unit, &pairs, doubtful.is_some(), code);
                code.assign(fits, apart)
            });
        }
        if let Some(pointers) = doubtful.filter(|pointers| !pointers.is_empty()) {
            let address =
                |&var: &VarId| Expr::select(holds.clone(), unit.descriptor(var).base(), Expr::long(0));
            let addresses = Arg::Words(pointers.iter().map(address).collect());
            let agreed = unit.new_temporary("agreed", Type::BOOL);
            code.ask(agreed, &library::spmd::AGREE, [Arg::Value(holds), addresses]);
            holds = unit.load(agreed);
        }
        code.push(StmtKind::If(holds, vec![version], original));
        code.block
    }
}

/// That each pair lies apart. With `asks`, the runtime says which array a dummy lies in, whose bounds may be anything.
fn are_apart(unit: &mut Unit, pairs: &[[VarId; 2]], asks: bool, code: &mut Code) -> Expr {
    let is_open =
        |var: &VarId| asks && unit.vars[*var].storage == Storage::Dummy && unit.vars[*var].is_array();
    let (open, bounded): (Vec<[VarId; 2]>, Vec<_>) = pairs.iter().partition(|pair| pair.iter().any(is_open));
    let [open_vars, bounded_vars] =
        [&open, &bounded].map(|pairs| BTreeSet::from_iter(pairs.iter().flatten().copied()));
    let mut hold = |var| Some(code.hold(unit, "end", end(unit, var)?));
    let ends: HashMap<_, _> = bounded_vars.into_iter().map(|var| (var, hold(var))).collect();
    let ask = |var| {
        let array = unit.new_temporary("array", Type::LONG);
        code.ask(array, &library::spmd::ARRAY_AT, [Arg::Value(unit.descriptor(var).base())]);
        (var, unit.load(array))
    };
    let arrays: HashMap<_, _> = open_vars.into_iter().map(ask).collect();
    let precedes = |a, b| Some(Expr::binary(BinaryOp::Le, ends[&a].clone()?, unit.descriptor(b).base()));
    let by_ends = bounded.iter().map(|&[a, b]| build::any(precedes(a, b).into_iter().chain(precedes(b, a))));
    build::all(
        by_ends.chain(
            open.iter().map(|[a, b]| Expr::binary(BinaryOp::Ne, arrays[a].clone(), arrays[b].clone())),
        ),
    )
}

/// The address after a variable's last element, given that its strides are positive. `None` for an assumed size.
fn end(unit: &Unit, var: VarId) -> Option<Expr> {
    let descriptor = unit.descriptor(var);
    let last: Vec<Expr> =
        (0..unit.vars[var].dims.len()).map(|dim| descriptor.upper(dim)).collect::<Option<_>>()?;
    Some(add(descriptor.base(), mul(plus(descriptor.offset(&last), 1), descriptor.element_bytes())))
}

/// That an array is a box of a contiguous one, which starts where it does. `None` if it plainly is not.
fn has_columns(descriptor: Descriptor, rank: usize) -> Option<Vec<Expr>> {
    let mut equal = vec![(descriptor.span(), descriptor.element_bytes())];
    equal.extend((rank > 0).then(|| (descriptor.stride(0), Expr::long(1))));
    let mut tests = Vec::new();
    for (actual, wanted) in equal.into_iter().filter(|(actual, wanted)| actual != wanted) {
        tests.push(actual.as_int().is_none().then(|| Expr::binary(BinaryOp::Eq, actual, wanted))?);
    }
    for dim in 1..rank {
        let (inner, stride) = (descriptor.stride(dim - 1), descriptor.stride(dim));
        let least = mul(&inner, max(descriptor.extent(dim - 1)?, Expr::long(1)));
        tests.push(Expr::binary(BinaryOp::Ge, stride.clone(), least));
        if dim > 1 {
            let rest = Expr::intrinsic(Type::LONG, Intrinsic::Mod, vec![stride, inner]);
            tests.push(Expr::binary(BinaryOp::Eq, rest, Expr::long(0)));
        }
    }
    Some(tests)
}
