//! Record types and their layout, which is C's.

use std::ops::{Index, IndexMut, RangeInclusive};

use super::{ComponentId, Described, Dim, Expr, Place, PrimaryMap, Projection, RecordId, RecordType, Type};

/// A program's record types. Each comes after those of its components.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Records(PrimaryMap<RecordId, Record>);

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// In lower case.
    pub name: String,
    /// In the order of their offsets.
    pub components: PrimaryMap<ComponentId, Component>,
    pub alignment: u64,
    /// A multiple of the alignment, and never 0.
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    /// In lower case.
    pub name: String,
    /// Any but `Char`.
    pub ty: Type,
    /// Empty for a scalar. Unlike a variable's, these bounds are kept to.
    pub dims: Vec<RangeInclusive<i64>>,
    /// In bytes, from the record's start.
    pub offset: u64,
    pub meaning: Meaning,
}

/// What a component's storage stands for in the source. It changes what no statement does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Meaning {
    #[default]
    Itself,
    /// Its first dimension is the length.
    String,
    /// The words of a [`Dope`](super::Dope). Its elements may be of any record type, even the one that it lies in.
    Dope(Described),
}

impl Component {
    pub fn dope(&self) -> Option<Described> {
        if let Meaning::Dope(described) = self.meaning { Some(described) } else { None }
    }

    pub fn extents(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.dims
            .iter()
            .map(|dim| if dim.is_empty() { 0 } else { dim.end().abs_diff(*dim.start()).saturating_add(1) })
    }

    /// Its bounds, as a variable would have them.
    pub fn shape(&self) -> Vec<Dim> {
        self.dims
            .iter()
            .map(|dim| Dim { lower: Expr::long(*dim.start()), upper: Some(Expr::long(*dim.end())) })
            .collect()
    }

    pub fn bytes(&self) -> u64 {
        self.extents().fold(self.ty.bytes(), u64::saturating_mul)
    }
}

impl Records {
    /// Lays out a new type from each component's name, type and bounds. `None` if it would take 4 GiB or more.
    pub fn add(
        &mut self,
        name: &str,
        declared: impl IntoIterator<Item = (String, Type, Vec<RangeInclusive<i64>>)>,
    ) -> Option<Type> {
        let (mut components, mut alignment, mut end) = (PrimaryMap::new(), 1, 0_u64);
        for (name, ty, dims) in declared {
            let own = self.alignment(ty);
            let offset = end.checked_next_multiple_of(own)?;
            let component = Component { name, ty, dims, offset, meaning: Meaning::Itself };
            (alignment, end) = (alignment.max(own), component.offset.checked_add(component.bytes())?);
            components.push(component);
        }
        let bytes = u32::try_from(end.max(1).checked_next_multiple_of(alignment)?).ok()?;
        let id = self.0.push(Record { name: name.to_owned(), components, alignment, bytes: bytes.into() });
        Some(Type::Record(RecordType { id, bytes }))
    }

    /// Gives each component the meaning that a function finds for it.
    pub fn explain(&mut self, meaning: impl Fn(Type, ComponentId) -> Meaning) {
        for (id, record) in self.0.iter_mut() {
            let ty = Type::Record(RecordType { id, bytes: record.bytes as u32 });
            record.components.iter_mut().for_each(|(id, component)| component.meaning = meaning(ty, id));
        }
    }

    pub fn alignment(&self, ty: Type) -> u64 {
        match ty {
            Type::Record(record) => self[record.id].alignment,
            _ => ty.part().bytes(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (RecordId, &Record)> {
        self.0.iter()
    }

    /// The record that a type is, if it is one of these.
    pub fn of(&self, ty: Type) -> Option<&Record> {
        let Type::Record(RecordType { id, bytes }) = ty else { return None };
        self.0.get(id).filter(|record| record.bytes == u64::from(bytes))
    }

    /// The components on a place's path, each with its subscripts. `ty` is the type of the place's variable.
    /// It stops at one that is not there, which the verifier rules out.
    pub fn selected<'p>(&self, mut ty: Type, place: &'p Place) -> Vec<(&Component, &'p [Expr])> {
        let mut found: Vec<(&Component, &[Expr])> = Vec::new();
        for step in place.path() {
            match step {
                Projection::Element(subscripts) => {
                    found.last_mut().into_iter().for_each(|last| last.1 = subscripts)
                }
                Projection::Component(id) => {
                    let Some(component) = self.of(ty).and_then(|record| record.components.get(*id)) else {
                        break;
                    };
                    ty = component.ty;
                    found.push((component, &[]));
                }
            }
        }
        found
    }

    /// Whether a value of a type has a dope in it, and so an address that holds on one PE only.
    pub fn holds_dopes(&self, ty: Type) -> bool {
        let mut components = self.of(ty).into_iter().flat_map(|record| record.components.values());
        components.any(|component| component.dope().is_some() || self.holds_dopes(component.ty))
    }

    /// The type of a place, or of its elements, given that of its variable.
    pub fn type_of(&self, ty: Type, place: &Place) -> Type {
        self.selected(ty, place).last().map_or(ty, |(component, _)| component.ty)
    }
}

impl Index<RecordId> for Records {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.0[id]
    }
}

impl IndexMut<RecordId> for Records {
    fn index_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.0[id]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(records: &mut Records, components: &[(Type, &[RangeInclusive<i64>])]) -> Option<Type> {
        records.add("r", components.iter().map(|&(ty, dims)| (String::new(), ty, dims.to_vec())))
    }

    #[test]
    fn components_are_aligned_as_in_c() {
        let mut records = Records::default();
        let inner = add(&mut records, &[(Type::Real(8), &[]), (Type::Int(1), &[])]).unwrap();
        let parts: [(_, &[_]); 4] =
            [(Type::Int(1), &[]), (Type::Complex(4), &[]), (inner, &[0..=1]), (Type::Int(2), &[])];
        let outer = add(&mut records, &parts).unwrap();
        let offsets: Vec<_> =
            records.of(outer).unwrap().components.values().map(|each| each.offset).collect();
        assert_eq!((inner.bytes(), offsets, outer.bytes()), (16, vec![0, 4, 16, 48], 56));
    }

    #[test]
    fn sizes_are_neither_zero_nor_huge() {
        let mut records = Records::default();
        assert_eq!(add(&mut records, &[]).map(Type::bytes), Some(1));
        assert_eq!(add(&mut records, &[(Type::INT, &[1..=1 << 30])]), None);
        assert_eq!(add(&mut records, &[(Type::INT, &[]), (Type::INT, &[i64::MIN..=i64::MAX])]), None);
    }
}
