//! Arrays, sections and operators, as the lists of numbers that the runtime takes.

use oxyc_analysis::footprint::section::Section;
use oxyc_ir::build;
use oxyc_ir::{
    Arg, Class, DimDistribution, Distribution, Expr, Partition, Place, ReduceOp, Type, Unit, VarId,
};

use super::runtime::codes::{PER_BLOCK_LENGTH, ROUND, UNKNOWN, op};

pub fn number(value: impl TryInto<i64>) -> Arg {
    Arg::Value(Expr::long(value.try_into().unwrap_or(i64::MAX)))
}

pub fn address(var: VarId) -> Arg {
    Arg::Ref(Place::of(var))
}

pub fn extent(unit: &Unit, var: VarId, dim: usize) -> Expr {
    unit.descriptor(var).extent(dim).unwrap_or(Expr::long(UNKNOWN))
}

/// A descriptor as the runtime takes it: the size of an element, then each lower bound and extent.
pub fn shape(unit: &Unit, var: VarId) -> Vec<Expr> {
    let descriptor = unit.descriptor(var);
    let dims = (0..unit.vars[var].dims.len()).flat_map(|dim| [descriptor.lower(dim), extent(unit, var, dim)]);
    std::iter::once(descriptor.element_bytes()).chain(dims).collect()
}

/// The shape of a variable taken as the start of a vector that counts from 0.
pub fn vector_shape(unit: &Unit, var: VarId) -> Vec<Expr> {
    vec![unit.descriptor(var).element_bytes(), Expr::long(0), Expr::long(UNKNOWN)]
}

/// A section's shape and its own words.
pub fn section(unit: &Unit, section: &Section) -> [Arg; 2] {
    let count = |count: usize| Expr::long(count as i64);
    let mut words: Vec<Expr> =
        std::iter::once(section.guards.len()).chain(section.guards.iter().copied()).map(count).collect();
    for subscript in &section.subscripts {
        match subscript {
            None => words.push(Expr::long(UNKNOWN)),
            Some(sweep) => {
                words.extend([count(sweep.terms.len()), sweep.constant.clone()]);
                words.extend(sweep.terms.iter().flat_map(|(scale, range)| [scale.clone(), count(*range)]));
            }
        }
    }
    for (dim, limits) in &section.limits {
        words.push(count(*dim));
        words.extend(limits.iter().cloned());
    }
    let is_declared = section.subscripts.len() == unit.vars[section.var].dims.len();
    let mut shape = if is_declared { shape(unit, section.var) } else { vector_shape(unit, section.var) };
    if let Some(extent) = shape.last_mut().filter(|_| section.is_open) {
        *extent = Expr::long(UNKNOWN);
    }
    [shape, words].map(Arg::Words)
}

pub fn ranges(ranges: &[[Expr; 3]]) -> Arg {
    Arg::Words(ranges.iter().flatten().cloned().collect())
}

pub fn distribution(distribution: Option<DimDistribution>) -> i64 {
    /// Longer than any array, and far from overflow.
    const LONGEST: u64 = 1 << 48;
    distribution.map_or(0, |distribution| {
        let block = match distribution.partition {
            Partition::Split => 0,
            Partition::Scatter(block) => block.min(LONGEST) as i64,
            Partition::Rounds(round) => ROUND + round as i64,
        };
        i64::from(distribution.mapping.axes()) + PER_BLOCK_LENGTH * block
    })
}

pub fn class(distribution: Option<&Distribution>) -> i64 {
    match distribution.map(|distribution| distribution.class) {
        Some(Class::SingleCopy | Class::Inherited) => super::runtime::codes::SINGLECOPY,
        Some(Class::MultiCopy) => super::runtime::codes::MULTICOPY,
        Some(Class::Local) | None => super::runtime::codes::LOCAL,
    }
}

pub fn action(reduction: ReduceOp) -> i64 {
    match reduction {
        ReduceOp::Sum => op::SUM,
        ReduceOp::Product => op::PRODUCT,
        ReduceOp::Max | ReduceOp::MaxLoc => op::MAX,
        ReduceOp::Min | ReduceOp::MinLoc => op::MIN,
        ReduceOp::And => op::AND,
        ReduceOp::Or => op::OR,
        ReduceOp::Xor => op::XOR,
    }
}

/// An action on the elements of a variable.
pub fn operator(unit: &Unit, var: VarId, action: i64) -> Expr {
    let kind = match unit.vars[var].ty {
        Type::Real(_) => op::REAL,
        Type::Complex(_) => op::COMPLEX,
        _ => op::INTEGER,
    };
    build::add(
        Expr::long(action + op::KIND * kind),
        build::mul(Expr::long(op::BYTES), unit.descriptor(var).element_bytes()),
    )
}

pub fn search_action(op: ReduceOp, latest: bool) -> i64 {
    match (op == ReduceOp::Max, latest) {
        (true, false) => op::FIRST_MAX,
        (true, true) => op::LAST_MAX,
        (false, false) => op::FIRST_MIN,
        (false, true) => op::LAST_MIN,
    }
}
