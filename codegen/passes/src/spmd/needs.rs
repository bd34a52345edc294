//! Asks the runtime for the data that code run by every PE is about to touch.

use std::collections::HashSet;

use oxyc_analysis::footprint::section::{Section, Sweep};
use oxyc_analysis::operands::guarded_loads;
use oxyc_ir::build::Code;
use oxyc_ir::source::Span;
use oxyc_ir::{Arg, Block, Expr, Place, Type, Unit, VarId};

use super::runtime::{self as rt, codes::Mode};
use super::version::Lowerer;
use super::words::{self, address, number};

/// The requests for one statement.
pub struct Needs {
    pub code: Code,
    /// Whether every optional section has been granted, once there has been one.
    pub granted: Option<VarId>,
    asked: HashSet<(Place, Mode)>,
}

impl Needs {
    pub fn new(span: Span) -> Needs {
        Needs { code: Code::new(span), granted: None, asked: HashSet::new() }
    }

    /// Takes out the requests from a position on, as one of two alternatives.
    pub fn split_off(&mut self, position: usize) -> Block {
        self.asked.clear();
        self.code.block.split_off(position)
    }

    /// Goes on as if a section had been refused, unless the condition holds.
    pub fn grant_if(&mut self, unit: &mut Unit, condition: Expr) {
        let granted = *self.granted.insert(unit.new_temporary("granted", Type::BOOL));
        self.code.assign(granted, condition);
    }

    /// Older copies may be dropped only before a statement's first request.
    fn mode(&self, how: Mode) -> Arg {
        number((how | Mode::FRESH.when(self.code.block.is_empty())).bits())
    }
}

impl Lowerer<'_, '_, '_> {
    /// What an expression reads.
    pub fn need_values(&mut self, expr: &Expr, needs: &mut Needs) {
        for (guard, place) in guarded_loads(expr) {
            self.need_place(place, Mode::READ, guard, needs);
        }
    }

    /// A scalar, an element, or a whole array.
    pub fn need_place(&mut self, place: &Place, how: Mode, guard: Option<Expr>, needs: &mut Needs) {
        let key = (place.clone(), how);
        if !self.is_tracked(place.var) || needs.asked.contains(&key) {
            return;
        }
        needs.asked.extend(guard.is_none().then_some(key));
        let declared = &self.unit.vars[place.var];
        if declared.is_indirect() && declared.ty == Type::Char {
            let mut own = Needs::new(needs.code.span);
            own.code.block = needs.code.block.last().cloned().into_iter().collect();
            let before = own.code.block.len();
            self.need_around(place, how, &mut own);
            return needs.code.when(guard, |code| code.block.extend(own.split_off(before)));
        }
        let rank = declared.dims.len();
        if place.subscripts().len() < rank {
            return self.need_section(&Section::whole(place.var, rank), &[], how, needs);
        }
        let args = [
            Arg::Ref(place.clone().without_components()),
            Arg::Value(self.unit.descriptor(place.var).element_bytes()),
            needs.mode(how),
        ];
        needs.code.when(guard, |code| code.call(&rt::NEED_ELEMENT, args));
    }

    /// The values in the section's description must be there already.
    pub fn need_section(&mut self, section: &Section, ranges: &[[Expr; 3]], how: Mode, needs: &mut Needs) {
        let [shape, own] = words::section(&self.unit, section);
        let how = how | Mode::UNLIMITED.when(section.is_unlimited);
        self.ask_for([address(section.var), needs.mode(how), shape, words::ranges(ranges), own], how, needs);
    }

    /// All of the array that a place lies in.
    pub fn need_around(&mut self, place: &Place, how: Mode, needs: &mut Needs) {
        if self.is_tracked(place.var) {
            let section = Section::unlimited(place.var);
            let [_, own] = words::section(&self.unit, &section);
            let (shape, how) =
                (Arg::Words(words::vector_shape(&self.unit, place.var)), how | Mode::UNLIMITED);
            let start = Arg::Ref(place.clone().without_components());
            self.ask_for([start, needs.mode(how), shape, words::ranges(&[]), own], how, needs);
        }
    }

    /// Consecutive elements of an array, after the first `skip`.
    pub fn need_stretch(&mut self, var: VarId, skip: Expr, count: Expr, how: Mode, needs: &mut Needs) {
        let sweep =
            Sweep { constant: oxyc_ir::build::sub(skip, Expr::long(1)), terms: vec![(Expr::long(1), 0)] };
        let [_, own] = words::section(&self.unit, &Section::of(var, vec![Some(sweep)]));
        let (shape, ranges) = (
            Arg::Words(words::vector_shape(&self.unit, var)),
            words::ranges(&[[Expr::long(1), count, Expr::long(1)]]),
        );
        self.ask_for([address(var), needs.mode(how), shape, ranges, own], how, needs);
    }

    fn ask_for(&mut self, args: [Arg; 5], how: Mode, needs: &mut Needs) {
        let so_far = needs.granted.map(|granted| self.unit.load(granted));
        let result = needs.granted.unwrap_or_else(|| self.unit.new_temporary("granted", Type::BOOL));
        needs.granted = needs.granted.or(how.intersects(Mode::OPTIONAL | Mode::PROBE).then_some(result));
        needs.code.when(so_far, |code| code.ask(result, &rt::NEED_SECTION, args));
    }
}
