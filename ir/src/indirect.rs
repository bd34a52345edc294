//! Variables that lie at an address: allocatables, the targets of pointers, assumed-shape dummies and sections.

use super::build::{add, mul, sub};
use super::record::Component;
use super::{Arg, Dim, Expr, Indirect, Place, Records, Storage, Text, Type, Unit, Var, visit};

/// One dimension of a section: `extent` subscripts of the array's dimension `dim`, which lie `step` apart.
#[derive(Clone, Debug)]
pub struct Triplet {
    pub dim: usize,
    pub extent: Expr,
    pub step: Expr,
}

impl Component {
    /// In bytes, from the record's start. With no subscripts, that of its first element.
    pub fn offset_of(&self, subscripts: &[Expr]) -> Expr {
        let (mut offset, mut stride) = (Expr::long(self.offset as i64), self.ty.bytes());
        for ((index, dim), extent) in subscripts.iter().zip(&self.dims).zip(self.extents()) {
            let steps = sub(index.clone().to(Type::LONG), Expr::long(*dim.start()));
            offset = add(mul(steps, Expr::long(stride as i64)), offset);
            stride = stride.saturating_mul(extent);
        }
        offset
    }
}

impl Dim {
    pub fn new(lower: Expr, upper: Expr) -> Dim {
        Dim { lower, upper: Some(upper) }
    }

    /// The number of subscripts, as a `LONG`. `None` for an assumed size.
    pub fn count(&self) -> Option<Expr> {
        let [lower, upper] = [&self.lower, self.upper.as_ref()?].map(|bound| bound.clone().to(Type::LONG));
        Some(super::build::max(add(upper, sub(Expr::long(1), lower)), Expr::long(0)))
    }
}

/// The size of an element, as a `LONG`.
pub(crate) fn element_bytes(ty: Type, len: Option<&Expr>) -> Expr {
    len.map_or(Expr::long(ty.bytes() as i64), |len| {
        super::build::max(len.clone().to(Type::LONG), Expr::long(0))
    })
}

impl Var {
    /// Contiguous storage at an address.
    pub fn at(name: &str, ty: Type, len: Option<Expr>, dims: Vec<Dim>, base: Expr) -> Var {
        let mut next = Expr::long(1);
        let stride = |dim: &Dim| {
            let after = mul(&next, dim.count().unwrap_or(Expr::long(1)));
            std::mem::replace(&mut next, after)
        };
        let (span, strides) = (element_bytes(ty, len.as_ref()), dims.iter().map(stride).collect());
        let storage = Storage::Indirect(Box::new(Indirect { base, span, strides }));
        Var { len, dims, storage, ..Var::temporary(name, ty) }
    }

    /// All of memory, as an array whose subscript is an address. A character element is one byte.
    ///
    /// It is the only indirect variable that an emitter sees.
    pub fn memory(name: &str, ty: Type) -> Var {
        let [zero, one] = [0, 1].map(Expr::long);
        let indirect = Indirect { base: zero.clone(), span: one.clone(), strides: vec![one.clone()] };
        Var {
            len: (ty == Type::Char).then_some(one),
            dims: vec![Dim { lower: zero, upper: None }],
            storage: Storage::Indirect(Box::new(indirect)),
            ..Var::temporary(name, ty)
        }
    }

    pub fn indirect(&self) -> Option<&Indirect> {
        if let Storage::Indirect(indirect) = &self.storage { Some(indirect) } else { None }
    }

    pub fn is_indirect(&self) -> bool {
        self.indirect().is_some()
    }

    /// An indirect variable's elements, under other lower bounds.
    pub fn rebase(mut self, lowers: impl IntoIterator<Item = Expr>) -> Var {
        for (dim, lower) in self.dims.iter_mut().zip(lowers) {
            let lower = lower.to(Type::LONG);
            *dim = Dim { upper: dim.count().map(|count| add(count, sub(&lower, Expr::long(1)))), lower };
        }
        self
    }

    /// The expressions of its declaration.
    pub fn shape_exprs(&self) -> impl Iterator<Item = &Expr> {
        let bounds = self.dims.iter().flat_map(|dim| [Some(&dim.lower), dim.upper.as_ref()]).flatten();
        bounds.chain(&self.len).chain(self.indirect().into_iter().flat_map(Indirect::exprs))
    }

    /// The same, in the same order.
    pub fn shape_exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let bounds =
            self.dims.iter_mut().flat_map(|dim| [Some(&mut dim.lower), dim.upper.as_mut()]).flatten();
        let indirect = if let Storage::Indirect(own) = &mut self.storage { Some(&mut **own) } else { None };
        let layout = indirect
            .into_iter()
            .flat_map(|own| [&mut own.base, &mut own.span].into_iter().chain(&mut own.strides));
        bounds.chain(&mut self.len).chain(layout)
    }
}

impl Unit {
    /// An argument that is left out: a null address, with a length of 0 if the dummy is character.
    pub fn absent(&mut self, ty: Type) -> Arg {
        let len = (ty == Type::Char).then_some(Expr::long(0));
        let place = Place::of(self.vars.push(Var::at("absent", ty, len, Vec::new(), Expr::long(0))));
        if ty == Type::Char { Arg::Text(Text::Place(place)) } else { Arg::Ref(place) }
    }

    /// Whether it has storage that may be missing or that an address may reach, which the loop passes do not expect.
    pub fn has_indirection(&self) -> bool {
        let is_reached = |var: &Var| {
            var.addressed && !var.is_array() && matches!(var.storage, Storage::Local | Storage::Value)
        };
        let mut found = self.vars.values().any(|var| var.optional || is_reached(var));
        if !found && self.vars.values().any(Var::is_indirect) {
            visit::block_places(&self.body, &mut |place| found |= self.vars[place.var].is_indirect());
        }
        found
    }
}

/// The address of a place, or of the first element of a whole array. It reads nothing of the place itself.
pub fn address(records: &Records, unit: &Unit, place: &Place) -> Expr {
    let descriptor = unit.descriptor(place.var);
    let element = add(descriptor.base(), mul(descriptor.offset(place.subscripts()), descriptor.span()));
    let components = records.selected(unit.vars[place.var].ty, place).into_iter();
    components.fold(element, |address, (component, subscripts)| add(address, component.offset_of(subscripts)))
}

/// The section whose first element is `first`, with lower bounds of 1. The place may go on into a component.
///
/// With no triplets it is that scalar, or the whole of the array component that the place ends in.
pub fn section(records: &Records, unit: &Unit, first: &Place, triplets: &[Triplet]) -> Var {
    let (parent, descriptor) = (&unit.vars[first.var], unit.descriptor(first.var));
    let (ty, base) = (records.type_of(parent.ty, first), address(records, unit, first));
    let len = (ty == Type::Char).then(|| descriptor.element_bytes());
    if triplets.is_empty() {
        let whole = records.selected(parent.ty, first).pop().filter(|last| last.1.is_empty());
        return Var::at(&parent.name, ty, len, whole.map(|last| last.0.shape()).unwrap_or_default(), base);
    }
    // gfortran's assumed-shape dummies ignore the span, so it is the element's size where it can be.
    let (span, size) = (descriptor.span(), ty.bytes() as i64);
    let (span, scale) = match span.as_int() {
        Some(bytes) if first.has_component() && bytes % size == 0 => (Expr::long(size), bytes / size),
        _ => (span, 1),
    };
    let long = |expr: &Expr| expr.clone().to(Type::LONG);
    let stride = |each: &Triplet| mul(mul(descriptor.stride(each.dim), long(&each.step)), Expr::long(scale));
    Var {
        len,
        dims: triplets.iter().map(|each| Dim::new(Expr::long(1), long(&each.extent))).collect(),
        storage: Storage::Indirect(Box::new(Indirect {
            base,
            span,
            strides: triplets.iter().map(stride).collect(),
        })),
        ..Var::temporary(&parent.name, ty)
    }
}
