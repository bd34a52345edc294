//! Puts the values of temporaries and of local dopes in place of their reads, and unrolls short array statements.
//!
//! A view whose dope is known then becomes a [section](super::sections) of the array that it lies over.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use oxyc_ir::build::{self, Code};
use oxyc_ir::visit::{self, Part, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Block, Const, Expr, ExprKind, Field, Intrinsic, LabelId, Place, Records, Stmt, StmtKind,
    Storage, Type, Unit, Var, VarId,
};

use super::algebra::refolded;
use super::changes::{Privacy, Reads, Setting};
use super::names::{has_base, is_view};
use super::sections::Section;

/// The most values that are followed at once. The oldest are given up.
const MOST_KNOWN: usize = 160;
/// A value with more operands is not written out again, unless it is an address.
const LARGEST_VALUE: usize = 24;
const MOST_TRIPS: i64 = 4;
const MOST_UNROLLED: usize = 64;
const MOST_ON_STACK: u64 = 1 << 12;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Scalar(VarId),
    Word(VarId, i64),
    Field(VarId, Field),
}

struct Fact {
    key: Key,
    value: Expr,
    reads: Reads,
    /// Facts are numbered as they are found.
    number: usize,
}

type Known = Vec<Rc<Fact>>;

impl Key {
    fn of(place: &Place) -> Option<Key> {
        match place.subscripts() {
            _ if place.has_component() => None,
            [] => Some(Key::Scalar(place.var)),
            [word] => Some(Key::Word(place.var, word.as_int()?)),
            _ => None,
        }
    }

    fn var(self) -> VarId {
        let (Key::Scalar(var) | Key::Word(var, _) | Key::Field(var, _)) = self;
        var
    }
}

pub fn forward(records: &Records, unit: &mut Unit) {
    let (mut allocations, mut named) = (HashMap::new(), Vec::new());
    visit::stmts(&unit.body, &mut |stmt| {
        if let StmtKind::Allocate(var) = stmt.kind {
            *allocations.entry(var).or_insert(0) += 1;
        }
    });
    super::names::each(&unit.body, &mut |var| named.push(var));
    named.sort();
    named.dedup();
    let dopes = named.into_iter().flat_map(|var| unit.inputs_of(var)).collect();
    let (privacy, mut body) = (Privacy::new(unit), std::mem::take(&mut unit.body));
    let (views, sections) = Default::default();
    Forward { records, unit, privacy, allocations, dopes, views, sections, count: 0 }
        .block(&mut body, &mut Known::new());
    unit.body = body;
}

struct Forward<'a> {
    records: &'a Records,
    /// Without its body.
    unit: &'a mut Unit,
    privacy: Privacy,
    /// How many statements allocate each automatic variable.
    allocations: HashMap<VarId, usize>,
    /// What the indirect variables in use are found by.
    dopes: HashSet<VarId>,
    /// The variables that have been made, by their declarations.
    views: HashMap<(Type, usize, Vec<Expr>), VarId>,
    sections: HashMap<VarId, Option<Rc<Section>>>,
    count: usize,
}

impl Forward<'_> {
    fn setting(&self) -> Setting<'_> {
        Setting { records: self.records, unit: self.unit, privacy: &self.privacy }
    }

    fn block(&mut self, block: &mut Block, known: &mut Known) {
        // How often the block jumps to each label from further down, and how many facts there were at the first jump.
        let (mut waiting, mut jumps) = (HashMap::<LabelId, usize>::new(), HashMap::new());
        if block.iter().any(|stmt| matches!(stmt.kind, StmtKind::Label(_))) {
            targets(block).into_iter().for_each(|label| *waiting.entry(label).or_default() += 1);
        }
        for stmt in std::mem::take(block) {
            let own = if waiting.is_empty() { Vec::new() } else { targets(std::slice::from_ref(&stmt)) };
            for label in own {
                *waiting.entry(label).or_insert(1) -= 1;
                jumps.entry(label).or_insert(self.count);
            }
            if let StmtKind::Label(label) = &stmt.kind {
                let is_behind = waiting.get(label).is_some_and(|&count| count > 0);
                known.retain(|fact| !is_behind && jumps.get(label).is_none_or(|&first| fact.number < first));
            }
            self.stmt(stmt, known, block);
        }
    }

    fn forget(&self, stmt: &Stmt, known: &mut Known) {
        if known.is_empty() {
            return;
        }
        let changes = self.setting().changes(std::slice::from_ref(stmt));
        let own = if let StmtKind::Assign(place, _) = &stmt.kind { Key::of(place) } else { None };
        known.retain(|fact| {
            let is_replaced = match (fact.key, own) {
                (Key::Field(..), _) => false,
                (key, Some(own)) => key == own,
                (key, None) => changes.vars.contains(&key.var()),
            };
            !is_replaced && changes.spare(&fact.reads)
        });
    }

    fn stmt(&mut self, mut stmt: Stmt, known: &mut Known, out: &mut Block) {
        if let StmtKind::While(..) = stmt.kind {
            self.forget(&stmt, known);
        }
        if let StmtKind::Call(call) = &mut stmt.kind {
            call.args.iter_mut().for_each(|arg| self.argument(arg, known));
        } else {
            visit::parts_mut(&mut stmt).into_iter().for_each(|part| _ = self.part(part, known));
        }
        match &mut stmt.kind {
            StmtKind::If(condition, then, otherwise) if let Some(truth) = condition.as_const() => {
                let taken = if truth == Const::Logical(true) { then } else { otherwise };
                self.block(taken, known);
                return out.append(taken);
            }
            StmtKind::If(..) => {
                stmt.blocks_mut().for_each(|branch| self.block(branch, &mut known.clone()));
                self.forget(&stmt, known);
            }
            StmtKind::Do(_) | StmtKind::While(..) => {
                self.forget(&stmt, known);
                stmt.blocks_mut().for_each(|body| self.block(body, &mut known.clone()));
                if let Some(mut copies) = self.unrolled(&stmt) {
                    self.block(&mut copies, known);
                    return out.append(&mut copies);
                }
            }
            &mut StmtKind::Allocate(var) => {
                self.forget(&stmt, known);
                if !self.shape(var, known) {
                    return;
                }
            }
            StmtKind::Assign(place, value) if let Some(key) = self.followed(place) => {
                if let Key::Word(..) = key {
                    let mut code = Code::new(stmt.span);
                    self.hold_loads(value, &mut code);
                    out.append(&mut code.block);
                }
                let value = value.clone();
                self.forget(&stmt, known);
                self.learn(key, value, known);
            }
            _ => self.forget(&stmt, known),
        }
        out.push(stmt);
    }

    fn followed(&self, place: &Place) -> Option<Key> {
        let var = &self.unit.vars[place.var];
        let is_wanted = match var.ty {
            Type::LONG if var.is_array() => self.dopes.contains(&place.var),
            ty => !var.is_array() && matches!(ty, Type::Int(_) | Type::Logical(_)),
        };
        Key::of(place).filter(|_| is_wanted && var.temporary && self.privacy.covers(self.unit, place.var))
    }

    fn is_own_scalar(&self, place: &Place) -> bool {
        place.is_whole() && self.privacy.covers(self.unit, place.var)
    }

    /// Gives a scalar to each part of a word's value that may change, or may not be evaluated again.
    fn hold_loads(&mut self, value: &mut Expr, code: &mut Code) {
        if !self.is_repeatable(value, false) {
            *value = code.hold(self.unit, "part", value.clone());
        } else if !matches!(value.kind, ExprKind::Load(_)) {
            for operand in visit::operands_mut(value) {
                if let PartMut::Expr(operand) = operand {
                    self.hold_loads(operand, code);
                }
            }
        }
    }

    /// Of its outermost operation, or of all of it if `is_deep`.
    fn is_repeatable(&self, expr: &Expr, is_deep: bool) -> bool {
        let inner = |operand: &Expr| !is_deep || self.is_repeatable(operand, true);
        match &expr.kind {
            ExprKind::Const(_) | ExprKind::Field(..) => true,
            // Words that a dope is known by are read at each use anyway.
            ExprKind::Load(place) => {
                expr.ty.is_int() && self.is_own_scalar(place) || expr.ty == Type::LONG && self.is_word(place)
            }
            ExprKind::Convert(a) => a.ty.is_int() && inner(a),
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, a, b) => {
                (expr.ty == Type::LONG || b.as_int().is_some_and(|small| small.abs() <= 16))
                    && inner(a)
                    && inner(b)
            }
            ExprKind::Intrinsic(Intrinsic::Min | Intrinsic::Max, operands) => operands.iter().all(inner),
            _ => false,
        }
    }

    fn is_word(&self, place: &Place) -> bool {
        let var = &self.unit.vars[place.var];
        self.dopes.contains(&place.var)
            && !place.is_whole()
            && (var.temporary || place.has_component())
            && place.indices().all(|index| self.is_repeatable(index, true))
    }

    fn learn(&mut self, key: Key, value: Expr, known: &mut Known) {
        let (mut size, mut reads_itself) = (0, false);
        visit::exprs(Part::Expr(&value), &mut |_| size += 1);
        visit::vars(Part::Expr(&value), &mut |var| {
            reads_itself |= var == key.var() || self.unit.inputs_of(var).contains(&key.var())
        });
        let is_small = size <= LARGEST_VALUE || size <= 8 * LARGEST_VALUE && has_base(&value);
        if is_small && !reads_itself && self.is_repeatable(&value, true) {
            let mut reads = self.setting().reads(&value);
            if let Key::Field(var, _) = key {
                reads.add_shape(var);
            }
            known.drain(..known.len().saturating_sub(MOST_KNOWN));
            known.push(Rc::new(Fact { key, value, reads, number: self.count }));
            self.count += 1;
        }
    }

    /// Notes the bounds that an automatic variable gets. Says whether it is still to be allocated.
    fn shape(&mut self, var: VarId, known: &mut Known) -> bool {
        if self.allocations.get(&var) != Some(&1) {
            return true;
        }
        let mut declared = self.unit.vars[var].clone();
        declared.shape_exprs_mut().for_each(|expr| _ = self.expr(expr, known));
        let is_small = declared.temporary && declared.bytes().is_some_and(|bytes| bytes <= MOST_ON_STACK);
        if is_small && declared.ty != Type::Char {
            self.unit.vars[var] = Var { storage: Storage::Local, ..declared };
            return false;
        }
        self.unit.vars[var] = declared;
        let fields: Vec<_> = self.unit.descriptor(var).varying().collect();
        for (field, value) in fields.into_iter().filter(|each| matches!(each.0, Field::Bound(..))) {
            self.learn(Key::Field(var, field), value, known);
        }
        true
    }

    /// A copy of a short loop's body for each value of its variable, if that is the compiler's own.
    fn unrolled(&self, stmt: &Stmt) -> Option<Block> {
        let StmtKind::Do(counted) = &stmt.kind else { return None };
        let (start, step) = (counted.start.as_int()?, counted.step.as_int().filter(|&step| step != 0)?);
        let trips = build::trips(build::range(counted)).as_int().filter(|&trips| trips <= MOST_TRIPS)?;
        let (mut size, mut is_plain) = (0, self.followed(&Place::of(counted.var)).is_some());
        visit::stmts(&counted.body, &mut |stmt| {
            let is_counter = matches!(&stmt.kind, StmtKind::Assign(place, value) if place.is_whole() && value.as_int().is_some());
            size += if is_counter { 0 } else { trips as usize };
            is_plain &= matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::If(..));
        });
        let set = |trip| {
            let value = oxyc_ir::fold::int(counted.start.ty, start.wrapping_add(step.wrapping_mul(trip)));
            build::assign(stmt.span, Place::of(counted.var), value)
        };
        let copies = (0..trips).flat_map(|trip| std::iter::once(set(trip)).chain(counted.body.clone()));
        (is_plain && size <= MOST_UNROLLED).then(|| copies.chain([set(trips)]).collect())
    }

    fn argument(&mut self, arg: &mut Arg, known: &Known) {
        match arg {
            // The callee may take an element for the start of an array.
            Arg::Ref(place) if self.unit.vars[place.var].is_array() => {
                place.indices_mut().for_each(|index| _ = self.expr(index, known));
            }
            Arg::Ref(place) => _ = self.part(PartMut::Place(place), known),
            Arg::Temp(value) | Arg::Value(value) => _ = self.expr(value, known),
            Arg::Words(words) => words.iter_mut().for_each(|word| _ = self.expr(word, known)),
            Arg::Text(_) | Arg::Bytes(_) | Arg::Procedure(..) => {}
        }
    }

    /// Says whether it changed.
    fn part(&mut self, part: PartMut, known: &Known) -> bool {
        let place = match part {
            PartMut::Expr(expr) => return self.expr(expr, known),
            PartMut::Place(place) => place,
        };
        let mut is_changed = false;
        place.indices_mut().for_each(|index| is_changed |= self.expr(index, known));
        let var = self.specialised(place.var, known);
        is_changed |= std::mem::replace(&mut place.var, var) != var;
        if let Some(section) =
            self.section(var).filter(|_| !(place.is_whole() && self.unit.vars[var].is_array()))
        {
            *place = section.locate(place);
            place.indices_mut().for_each(|index| _ = self.expr(index, known));
            return true;
        }
        is_changed
    }

    fn expr(&mut self, expr: &mut Expr, known: &Known) -> bool {
        let mut is_changed = false;
        let key = match &mut expr.kind {
            ExprKind::Const(_) => None,
            ExprKind::Runtime(_, args) => {
                args.iter_mut().for_each(|arg| self.argument(arg, known));
                None
            }
            ExprKind::Load(place) => {
                is_changed = self.part(PartMut::Place(place), known);
                Key::of(place)
            }
            &mut ExprKind::Field(var, field) => {
                let value = self.field(var, field, known);
                is_changed = std::mem::replace(expr, value) != *expr;
                Some(Key::Field(var, field))
            }
            _ => {
                visit::operands_mut(expr)
                    .into_iter()
                    .for_each(|operand| is_changed |= self.part(operand, known));
                if is_changed {
                    *expr = refolded(std::mem::replace(expr, Expr::long(0)));
                }
                None
            }
        };
        let fact = key.and_then(|key| known.iter().rfind(|fact| fact.key == key));
        fact.map(|fact| *expr = fact.value.clone()).is_some() || is_changed
    }

    fn field(&mut self, var: VarId, field: Field, known: &Known) -> Expr {
        let var = self.specialised(var, known);
        if field == Field::Present
            && let Some(section) = self.section(var)
        {
            return self.field(section.first.var, field, known);
        }
        let (declared, descriptor) = (&self.unit.vars[var], self.unit.descriptor(var));
        match field {
            Field::Present if let Some(address) = declared.indirect().and_then(|own| own.base.as_int()) => {
                Expr::long((address != 0).into())
            }
            Field::Present => {
                let is_there =
                    matches!(declared.storage, Storage::Local | Storage::Static(_) | Storage::Area(..));
                if is_there { Expr::long(1) } else { Expr::field(var, field) }
            }
            _ if is_view(declared) => descriptor.definition(field).unwrap_or(Expr::field(var, field)),
            _ => descriptor.field(field),
        }
    }

    /// An indirect variable that is declared with what is known.
    fn specialised(&mut self, var: VarId, known: &Known) -> VarId {
        let declared = &self.unit.vars[var];
        if !declared.is_indirect() || known.is_empty() && !is_view(declared) {
            return var;
        }
        let (mut declared, mut is_changed) = (declared.clone(), false);
        declared.shape_exprs_mut().for_each(|expr| is_changed |= self.expr(expr, known));
        if !is_changed {
            return var;
        }
        let key = (declared.ty, declared.dims.len(), declared.shape_exprs().cloned().collect());
        *self.views.entry(key).or_insert_with(|| self.unit.vars.push(Var { temporary: true, ..declared }))
    }

    fn section(&mut self, var: VarId) -> Option<Rc<Section>> {
        self.unit.vars[var].indirect()?;
        self.sections
            .entry(var)
            .or_insert_with(|| Section::of(self.records, self.unit, var).map(Rc::new))
            .clone()
    }
}

fn targets(block: &[Stmt]) -> Vec<LabelId> {
    let mut found = Vec::new();
    visit::stmts(block, &mut |stmt| found.extend(stmt.targets()));
    found
}
