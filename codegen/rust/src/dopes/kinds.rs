//! Finds what each dope describes, from the ways in which the program uses it.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::{Arg, Call, Callee, Dope, Place, Program, Stmt, StmtKind, Storage, Type, library, visit};
use oxyc_passes::calls::calls;
use oxyc_passes::convention::{actuals, formals};

use super::words::{Found, Key, Words};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Described {
    pub element: Type,
    pub rank: usize,
    /// As a [`Found`] has it.
    pub more: usize,
    pub is_packed: bool,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Allocatable,
    Pointer,
    /// An assumed-shape dummy, whose subscripts start at 1.
    Section,
}

impl Described {
    /// The runtime's name for it.
    pub fn name(self) -> &'static str {
        match (self.role, self.rank, self.is_packed) {
            (_, 0, _) if self.more == 1 => "DeferredText",
            _ if self.more == 1 => "DeferredTexts",
            (_, 0, _) if self.more == 2 => "Class",
            _ if self.more == 2 => "ClassArray",
            (Role::Allocatable, 0, _) => "AllocatableScalar",
            (_, 0, _) => "ScalarPointer",
            (Role::Allocatable, ..) => "Allocatable",
            (Role::Pointer, _, false) => "Pointer",
            (Role::Pointer, _, true) => "ContiguousPointer",
            (Role::Section, _, false) => "Section",
            (Role::Section, _, true) => "ContiguousSection",
        }
    }
}

#[derive(Default)]
struct Uses {
    rank: usize,
    more: usize,
    /// How often an element of each type is named through it.
    elements: BTreeMap<Type, usize>,
    /// One that fits what is allocated.
    likely_element: Option<Type>,
    is_strided: bool,
    is_packed: bool,
    has_own_bounds: bool,
    is_dummy: bool,
    is_allocated: bool,
    is_released: bool,
    /// Whether it is made to describe what is there already.
    is_aimed: bool,
    /// Whether one of its words is passed on by itself.
    is_taken_apart: bool,
}

#[derive(Default)]
struct Survey(BTreeMap<Key, Uses>);

pub fn find(program: &Program) -> BTreeMap<Key, Described> {
    let words = |id| Words { records: &program.records, id, vars: &program.units[id].vars };
    let (mut survey, mut passed) = (Survey::default(), BTreeSet::new());
    for (id, unit) in program.units.iter() {
        visit::block_places(&unit.body, &mut |place| survey.element(words(id), place));
        visit::stmts(&unit.body, &mut |stmt| survey.statement(words(id), stmt));
        for call in calls(unit) {
            let Callee::Unit(callee) = call.callee else { continue };
            for (arg, formal) in actuals(unit, call).iter().zip(formals(&program.units[callee])) {
                let actual = arg.place().and_then(|place| words(id).dope(place));
                let pair = actual.zip(words(callee).dope(&Place::of(formal)));
                passed.extend(pair.filter(|(a, b)| a.words() == b.words()).map(|(a, b)| [a.key, b.key]));
            }
        }
    }
    let mut found: BTreeMap<_, _> =
        survey.0.iter().filter_map(|(&key, uses)| Some((key, uses.described()?))).collect();
    // One whose elements its own unit never names is like those that it is passed to, or for.
    while let Some((key, described)) = passed
        .iter()
        .flat_map(|&[a, b]| [(a, b), (b, a)])
        .find_map(|(own, other)| Some((own, *found.get(&other).filter(|_| !found.contains_key(&own))?)))
    {
        found.insert(key, described);
    }
    found.retain(|key, _| !survey.0.get(key).is_some_and(|uses| uses.is_taken_apart));
    found
}

impl Survey {
    fn of(&mut self, found: &Found) -> &mut Uses {
        self.0.entry(found.key).or_insert_with(|| Uses {
            rank: found.dope.rank,
            more: found.more,
            ..Uses::default()
        })
    }

    fn element(&mut self, words: Words, place: &Place) {
        let memory = &words.vars[place.var];
        let ([address], true) = (place.subscripts(), memory.is_indirect()) else {
            return;
        };
        let Some(address) = words.address(address, memory.ty.bytes() as i64) else { return };
        let (uses, dope) = (self.of(&address.of), &address.of.dope);
        *uses.elements.entry(memory.ty).or_default() += 1;
        if memory.ty == Type::Char {
            return;
        }
        uses.is_strided |= address.is_packed == Some(false);
        uses.is_packed |= address.is_packed == Some(true);
        uses.is_dummy = dope.place.is_whole() && words.vars[dope.place.var].storage == Storage::Dummy;
        let mut positions = address.positions.iter().enumerate();
        uses.has_own_bounds |= positions.any(|(dim, at)| address.of.subscript(dim, at).is_some());
    }

    fn statement(&mut self, words: Words, stmt: &Stmt) {
        let mut whole = Vec::new();
        match &stmt.kind {
            StmtKind::Assign(place, value) => {
                if let Some((found, number)) = words.word(place) {
                    let sets_class =
                        number.as_int() == Some(Dope::CLASS_WORD as i64) && value.as_int().is_some();
                    self.of(&found).is_aimed |= sets_class;
                }
            }
            StmtKind::Call(Call { callee, args, .. }) => {
                whole.extend(args.iter().filter_map(Arg::place));
                if let (Callee::Runtime(function), Some(Arg::Ref(first))) = (callee, args.first())
                    && let Some(found) = words.dope(first)
                {
                    let uses = self.of(&found);
                    if let ([_, Arg::Value(bytes), Arg::Value(class), ..], true) =
                        (&args[..], Dope::is_allocation(function))
                    {
                        let fits = |&ty: &Type| {
                            ty != Type::Char
                                && bytes.as_int() == Some(ty.bytes() as i64)
                                && *class == Dope::class(ty, found.dope.rank)
                        };
                        uses.likely_element =
                            words.vars.values().filter(|var| var.is_indirect()).map(|var| var.ty).find(fits);
                        uses.is_allocated = true;
                    }
                    uses.is_released |= **function == library::DOPE_RELEASE;
                }
            }
            StmtKind::Bind(_, place) => {
                let found = words.dope(place).or_else(|| Some(words.word(place)?.0));
                found.into_iter().for_each(|found| self.of(&found).is_taken_apart = true);
            }
            _ => {}
        }
        for part in visit::parts(stmt) {
            visit::exprs(part, &mut |expr| {
                if let oxyc_ir::ExprKind::Runtime(_, args) = &expr.kind {
                    whole.extend(args.iter().filter_map(Arg::place));
                }
            });
        }
        for (found, _) in whole.into_iter().filter_map(|place| words.word(place)) {
            self.of(&found).is_taken_apart = true;
        }
    }
}

impl Uses {
    fn described(&self) -> Option<Described> {
        let Uses { rank, more, .. } = *self;
        let has_storage = self.is_allocated || self.is_released;
        // A record's first component has the record's address, and anything is copied as characters.
        let named =
            self.elements.iter().max_by_key(|&(&ty, &count)| (ty.is_record(), ty != Type::Char, count));
        let typed = named.map(|(&ty, _)| ty).filter(|&ty| ty != Type::Char).or(self.likely_element);
        (named.is_some() || has_storage).then_some(())?;
        let element = typed.filter(|_| more != 1).unwrap_or(Type::Char);
        let seems_packed = !self.is_strided && (self.is_packed || has_storage && !self.is_aimed);
        let is_packed = rank == 0 || more == 0 && seems_packed;
        let role = match () {
            () if (rank == 0 || more > 0) && self.is_released => Role::Allocatable,
            () if rank == 0 || more > 0 => Role::Pointer,
            () if self.is_dummy && !(self.has_own_bounds || has_storage || self.is_aimed) => Role::Section,
            () if is_packed && !self.is_aimed && (has_storage || self.is_dummy) => Role::Allocatable,
            () => Role::Pointer,
        };
        Some(Described { element, rank, more, is_packed, role })
    }
}
