//! Places: a variable, and the path from it to the part that is meant.

use super::Expr;
use crate::source::Span;
use crate::{ComponentId, VarId};

/// Storage that is read, assigned or passed. Only an argument may stand for a whole array.
/// Equality goes by the variable and the path.
#[derive(Clone, Debug, Eq)]
pub struct Place {
    /// The base of the path.
    pub var: VarId,
    path: Vec<Projection>,
    /// What a pass has found. [`Unit::within`](crate::Unit::within) adds what needs no finding.
    pub within: Within,
    pub span: Span,
}

/// One step of a path, from some storage to a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Projection {
    /// One subscript for each dimension. They are integers of any kind.
    Element(Vec<Expr>),
    /// Of one record, never of a whole array of them.
    Component(ComponentId),
}

/// What an element's subscripts are known to keep to. Old code does not keep to declared bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Within {
    /// The storage of the array, of a dummy's actual argument, or of the area that either lies in.
    #[default]
    Storage,
    /// The bounds of all dimensions but the last, so that different subscripts name different elements.
    Columns,
    Bounds,
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.var == other.var && self.path == other.path
    }
}

impl std::hash::Hash for Place {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.var, &self.path).hash(state);
    }
}

impl Place {
    /// A scalar, or the whole of an array.
    pub fn of(var: VarId) -> Place {
        Place { var, path: Vec::new(), within: Within::Storage, span: Span::default() }
    }

    /// An element of an array. With no subscripts, the whole variable.
    pub fn element(var: VarId, subscripts: Vec<Expr>) -> Place {
        Place::of(var).with_subscripts(subscripts)
    }

    /// The same place, as written there in the source.
    pub fn at(self, span: Span) -> Place {
        Place { span, ..self }
    }

    pub fn path(&self) -> &[Projection] {
        &self.path
    }

    /// Goes one step further.
    pub fn project(&mut self, step: Projection) {
        self.path.push(step);
    }

    /// The place one step back.
    pub fn parent(&self) -> Option<Place> {
        Some(Place { path: self.path.split_last()?.1.to_vec(), ..*self })
    }

    /// Whether it is only part of a record. Writing it then keeps the rest, as writing a substring does.
    pub fn has_component(&self) -> bool {
        self.path.iter().any(|step| matches!(step, Projection::Component(_)))
    }

    /// Whether the two have one variable, and select no different components of it.
    pub fn shares_components(&self, other: &Place) -> bool {
        let differ =
            |steps| matches!(steps, (&Projection::Component(a), &Projection::Component(b)) if a != b);
        self.var == other.var && !self.path.iter().zip(&other.path).any(differ)
    }

    /// The scalar or element of the variable that it lies in.
    pub fn without_components(mut self) -> Place {
        self.path.truncate(usize::from(!self.subscripts().is_empty()));
        self
    }

    /// Whether it is all of its variable: a scalar, or a whole array.
    pub fn is_whole(&self) -> bool {
        self.path.is_empty()
    }

    /// The subscripts of the variable itself, if it has any.
    pub fn subscripts(&self) -> &[Expr] {
        match self.path.first() {
            Some(Projection::Element(subscripts)) => subscripts,
            _ => &[],
        }
    }

    pub fn subscripts_mut(&mut self) -> &mut [Expr] {
        match self.path.first_mut() {
            Some(Projection::Element(subscripts)) => subscripts,
            _ => &mut [],
        }
    }

    /// Replaces the subscripts of the variable itself, and keeps the rest of the path.
    pub fn set_subscripts(&mut self, subscripts: Vec<Expr>) {
        let old = usize::from(!self.subscripts().is_empty());
        self.path.splice(..old, (!subscripts.is_empty()).then_some(Projection::Element(subscripts)));
    }

    pub fn with_subscripts(mut self, subscripts: Vec<Expr>) -> Place {
        self.set_subscripts(subscripts);
        self
    }

    /// Gives the variable's next dimension its subscript.
    pub fn push_subscript(&mut self, subscript: Expr) {
        self.set_subscripts([self.subscripts(), &[subscript]].concat());
    }

    /// Every expression on the path: what is evaluated to find the place.
    pub fn indices(&self) -> impl Iterator<Item = &Expr> {
        self.path.iter().flat_map(|step| match step {
            Projection::Element(subscripts) => subscripts.as_slice(),
            Projection::Component(_) => &[],
        })
    }

    pub fn indices_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.path.iter_mut().flat_map(|step| match step {
            Projection::Element(subscripts) => subscripts.as_mut_slice(),
            Projection::Component(_) => &mut [],
        })
    }
}
