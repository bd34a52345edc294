//! Blocks of private arrays that hold all that a nest of loops or a call touches of them. If the running iteration has
//! *filled* those, by writing all their elements, then the statement needs no notes.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::footprint::limits::{Limit, sign};
use oxyc_analysis::footprint::overruns::SIDES;
use oxyc_analysis::footprint::{Footprint, Purpose, Reference, Value};
use oxyc_analysis::instance::Instance;
use oxyc_analysis::operands::loads;
use oxyc_ir::{Callee, Expr, Place, Stmt, StmtKind, Type, VarId, build, visit};

/// A variable with more references than this is not worth the search for their limits.
const MOST_REFERENCES: usize = 256;

pub struct Filled {
    /// As [`SHADOW_FILLED`](oxyc_ir::library::SHADOW_FILLED) takes them.
    pub blocks: Vec<Expr>,
    /// What else must hold, for the blocks to be right.
    pub provisos: Vec<Expr>,
    /// The scalars and elements that the statement names and that lie in the blocks.
    pub settled: Vec<Place>,
    /// Whether all that its callees touch does.
    pub covers_calls: bool,
}

/// The lower and the upper limit of each subscript.
type Limits = Vec<[Limit; 2]>;

fn is_call(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::Call(call) if !matches!(call.callee, Callee::Runtime(_)))
}

fn limits(footprint: &Footprint, reference: &Reference) -> Option<Limits> {
    let ends = |index: &Value| {
        let [lower, upper] = SIDES.map(|side| footprint.most(&(index.clone() * sign(side)), reference.facts));
        Some([lower?, upper?])
    };
    // A scalar may be taken for the start of an array.
    (!(reference.spills && reference.subscripts.is_empty())).then_some(())?;
    reference.subscripts.iter().map(ends).collect()
}

impl Filled {
    /// Whether it is a call, or a loop that holds one or another loop.
    pub fn may_suit(stmt: &Stmt) -> bool {
        let mut found = is_call(stmt);
        if let StmtKind::Do(counted) = &stmt.kind {
            visit::stmts(&counted.body, &mut |inner| {
                found |= is_call(inner) || matches!(inner.kind, StmtKind::Do(_) | StmtKind::While(..))
            });
        }
        found
    }

    /// `noted` is the storage that it touches and that needs notes.
    pub fn of<'p>(instance: &Instance<'_, 'p>, stmt: &'p Stmt, noted: &BTreeSet<Loc>) -> Option<Filled> {
        noted.first()?;
        let footprint = &Footprint::with_purpose(instance, std::slice::from_ref(stmt), Purpose::Replicated);
        let mut by_var = BTreeMap::<VarId, Vec<&Reference>>::new();
        for reference in footprint.references.values().filter(|each| noted.contains(&each.loc)) {
            by_var.entry(reference.var).or_default().push(reference);
        }
        let is_own =
            |each: &Reference| each.place.is_some() && footprint.is_own(each.scope) && !is_call(each.stmt);
        // What it starts by writing, it is likely to be filling.
        let may_be_filled = |all: &[&Reference]| !all[0].writes && all.len() <= MOST_REFERENCES;
        let covers_calls = noted.iter().all(|&loc| by_var.values().any(|all| all[0].loc == loc))
            && by_var.values().all(|all| may_be_filled(all) || all.iter().all(|each| is_own(each)));
        let (mut blocks, mut settled, mut pays) = (Vec::new(), Vec::new(), false);
        let mut whole = BTreeSet::new();
        for (&var, references) in by_var.iter().filter(|each| may_be_filled(each.1)) {
            let wanted = references.iter().filter(|each| covers_calls || is_own(each));
            let (mut found, mut open) = (Vec::new(), Vec::new());
            for &reference in wanted {
                match limits(footprint, reference) {
                    Some(limits) => found.push((reference, Some(limits))),
                    None if is_own(reference) => open.extend(reference.place),
                    None => found.push((reference, None)),
                }
            }
            whole.extend((found.len() == references.len()).then_some(var));
            if !found.is_empty() {
                let repeats =
                    |each: &Reference| footprint.around(each.scope).any(|at| footprint.scopes[at].repeats);
                pays |= found.iter().any(|each| repeats(each.0));
                // Another statement may name the same element where it has no limits.
                open.extend(
                    references
                        .iter()
                        .filter(|each| !covers_calls && !is_own(each))
                        .flat_map(|each| each.place),
                );
                let places = found.iter().filter(|each| is_own(each.0)).flat_map(|each| each.0.place);
                settled.extend(places.filter(|place| !open.contains(place)).cloned());
                blocks.extend(block(
                    instance,
                    footprint,
                    var,
                    found.into_iter().map(|each| each.1).collect(),
                ));
            }
        }
        // A value that the iteration has not written may be stale.
        let is_known =
            |place: &Place| whole.contains(&place.var) || !noted.contains(&instance.loc(place.var));
        (pays && blocks.iter().flat_map(loads).all(is_known)).then(|| Filled {
            provisos: footprint.provisos(&blocks),
            blocks,
            settled,
            covers_calls,
        })
    }
}

/// The words for the least block that holds some references. `None` stands for any element.
fn block(instance: &Instance, footprint: &Footprint, var: VarId, all: Option<Vec<Limits>>) -> Vec<Expr> {
    let (descriptor, rank) = (instance.unit().descriptor(var), instance.unit().vars[var].dims.len());
    let known_rank = Expr::long(if all.is_some() { rank as i64 } else { -1 });
    let mut words = vec![descriptor.base(), descriptor.element_bytes(), known_rank];
    for (all, dim) in all.iter().flat_map(|all| (0..rank).map(move |dim| (all, dim))) {
        for (at, side) in SIDES.into_iter().enumerate() {
            let limit = Limit::greatest(all.iter().map(|each| each[dim][at].clone()));
            words.push(build::sub(footprint.limit_expr(&limit, side).to(Type::LONG), descriptor.lower(dim)));
        }
        words.push(descriptor.stride(dim));
    }
    words
}
