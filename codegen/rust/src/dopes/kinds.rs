//! The runtime's type for each kind of dope, and which types own storage.

use std::collections::{BTreeMap, HashMap, HashSet};

use oxyc_ir::limits::RANK;
use oxyc_ir::{Callee, Component, Described, Program, RecordId, Role, Type, Unit, UnitKind, Var, Varying};
use oxyc_passes::calls::calls;

/// How the front end's names for dopes end.
const SUFFIX: &str = "_dope";

pub struct Types {
    /// The record that stands for each of the runtime's types.
    records: BTreeMap<Described, Type>,
    dopes: HashMap<RecordId, Described>,
    owners: HashSet<RecordId>,
    /// Whether no code but the crate's meets its values.
    pub is_closed: bool,
}

pub fn is_modern(unit: &Unit) -> bool {
    unit.vars.values().any(|var| var.ty.is_record() || var.dope.is_some())
}

/// Without what its type does not tell.
fn kind(mut described: Described) -> Described {
    let is_fixed = described.varying == Varying::Nothing;
    if described.role == Role::Assumed && !(is_fixed && described.rank > 0) {
        described.role = Role::Pointer;
    }
    described.is_packed =
        described.rank == 0 || is_fixed && (described.is_packed || described.role == Role::Allocatable);
    described
}

/// One of assumed rank stays as words.
pub fn of_variable(var: &Var) -> Option<Described> {
    var.dope.filter(|described| described.rank < RANK).map(kind)
}

pub fn of_component(component: &Component) -> Option<Described> {
    component.dope().map(kind)
}

/// The runtime's name for it.
pub fn name(described: Described) -> &'static str {
    match (described.role, described.varying, described.rank, described.is_packed) {
        (Role::Allocatable, Varying::Nothing, 0, _) => "AllocatableScalar",
        (Role::Allocatable, Varying::Nothing, ..) => "Allocatable",
        (Role::Allocatable, Varying::Length, 0, _) => "DeferredText",
        (Role::Allocatable, Varying::Length, ..) => "DeferredTexts",
        (Role::Allocatable, Varying::Type, 0, _) => "AllocatableClass",
        (Role::Allocatable, Varying::Type, ..) => "AllocatableClassArray",
        (_, Varying::Length, 0, _) => "TextPointer",
        (_, Varying::Length, ..) => "TextsPointer",
        (_, Varying::Type, 0, _) => "Class",
        (_, Varying::Type, ..) => "ClassArray",
        (_, _, 0, _) => "ScalarPointer",
        (Role::Pointer, .., false) => "Pointer",
        (Role::Pointer, .., true) => "ContiguousPointer",
        (Role::Assumed, .., false) => "Section",
        (Role::Assumed, .., true) => "ContiguousSection",
    }
}

impl Types {
    /// Adds a record for each kind of dope that the program has.
    pub(super) fn add_to(program: &mut Program) -> Types {
        let is_open = |unit: &Unit| {
            unit.exported && unit.kind != UnitKind::Main
                || calls(unit).iter().any(|call| matches!(call.callee, Callee::External(_)))
        };
        let mut types = Types {
            records: BTreeMap::new(),
            dopes: HashMap::new(),
            owners: HashSet::new(),
            is_closed: !program.units.values().any(is_open),
        };
        let mut kinds: Vec<_> =
            program.units.values().flat_map(|unit| unit.vars.values()).filter_map(of_variable).collect();
        for (id, record) in program.records.iter() {
            kinds.extend(record.components.values().filter_map(of_component));
            let owns = |own: &Component| {
                own.dope().map_or(types.owns(own.ty), |dope| dope.role == Role::Allocatable)
            };
            if record.components.values().any(owns) {
                types.owners.insert(id);
            }
        }
        for described in kinds {
            if !types.records.contains_key(&described)
                && let words = ("words".to_owned(), Type::LONG, vec![0..=described.words() as i64 - 1])
                && let Some(ty @ Type::Record(record)) = program.records.add("dope", [words])
            {
                types.records.insert(described, ty);
                types.dopes.insert(record.id, described);
                types.owners.extend((described.role == Role::Allocatable).then_some(record.id));
            }
        }
        types
    }

    /// Gives those types to the variables and the components that were words.
    pub(super) fn apply(&self, program: &mut Program) {
        for var in program.units.values_mut().flat_map(|unit| unit.vars.values_mut()) {
            if let Some(described) = of_variable(var) {
                var.name = var.name.trim_end_matches(SUFFIX).to_owned();
                (var.ty, var.dims) = (self.of(described), Vec::new());
            }
        }
        for id in Vec::from_iter(program.records.iter().map(|(id, _)| id)) {
            for component in program.records[id].components.values_mut() {
                if let Some(described) = of_component(component) {
                    (component.ty, component.dims) = (self.of(described), Vec::new());
                }
            }
        }
    }

    pub(super) fn of(&self, described: Described) -> Type {
        self.records[&described]
    }

    /// What a type describes, if it is one of the runtime's.
    pub fn dope(&self, ty: Type) -> Option<Described> {
        if let Type::Record(record) = ty { self.dopes.get(&record.id).copied() } else { None }
    }

    pub fn is_dope(&self, record: RecordId) -> bool {
        self.dopes.contains_key(&record)
    }

    /// Whether it is an allocatable, or has one in it. Its Rust type is then not `Copy`.
    pub fn owns(&self, ty: Type) -> bool {
        matches!(ty, Type::Record(record) if self.owners.contains(&record.id))
    }

    pub fn is_owner(&self, record: RecordId) -> bool {
        self.owners.contains(&record)
    }

    pub(super) fn elements_own(&self, described: Described) -> bool {
        described.varying == Varying::Type || self.owns(described.ty)
    }
}
