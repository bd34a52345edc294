//! What references in different inner loops have in common, so that one can be tested for all.

use oxyc_ir::EntityRef;

use super::{Footprint, Reference, ScopeId, Sym, Symbol, Value};

impl Footprint<'_> {
    /// A reference's subscripts and the ranges of the loops between it and an outer one, with their indices numbered
    /// from the outside in. `None` if any of them depends on another value that is made in the outer loop.
    pub fn pattern(&self, reference: &Reference, outer: ScopeId) -> Option<Vec<Value>> {
        let scopes = self.around(reference.scope).take_while(|&scope| scope != outer);
        let mut ranges: Vec<_> = scopes.filter_map(|scope| self.scopes[scope].range.as_ref()).collect();
        ranges.reverse();
        let rename = |&sym: &Sym| match self.symbols[sym] {
            _ if !self.is_made_in(sym, Some(outer)) => Some(sym),
            Symbol::Index(_) => {
                Some(Sym::new(self.symbols.len() + ranges.iter().position(|range| range.index == sym)?))
            }
            _ => None,
        };
        let renamed = |value: &Value| {
            let terms = value
                .terms()
                .map(|(product, scale)| Some((product.iter().map(rename).collect::<Option<_>>()?, scale)));
            terms.collect::<Option<Vec<_>>>().map(Value::from_terms)
        };
        let limits = ranges.iter().flat_map(|range| [&range.start, &range.end, &range.step]);
        reference.subscripts.iter().chain(limits).map(renamed).collect()
    }
}
