//! Serial loops whose clauses are watched, so that a false one is found with its element and its two iterations.

use std::collections::BTreeSet;

use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::cfg;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::plan::claims::Claim;
use oxyc_analysis::plan::directive;
use oxyc_ir::build::Code;
use oxyc_ir::source::{Sources, Span};
use oxyc_ir::{Arg, Do, Expr, Stmt, Text, Type, VarId, library, visit};

use super::runtime::codes::Checking;
use super::touches::most_bytes;
use super::words::{self, address, number};

/// Whether it is a loop that has a clause to check, and that no jump leaves.
pub fn has_claims(stmt: &Stmt) -> bool {
    directive(stmt).is_some_and(|directive| directive.independent || !directive.private.is_empty())
        && stmt.blocks().all(|body| cfg::escape(body).is_none())
}

fn text(text: &str) -> Arg {
    Arg::Text(Text::Literal(text.as_bytes().to_vec()))
}

/// A `file:line`.
pub fn at(sources: &Sources, span: Span) -> Arg {
    text(&format!("{}:{}", sources.origin(span), sources.line_column(span).0))
}

pub fn checking(claim: Claim) -> Checking {
    Checking::PRIVATE.when(claim == Claim::Private) | Checking::INDEPENDENT.when(claim == Claim::Independent)
}

/// The bytes of the largest pieces of a variable that a block and its callees never split.
pub fn grain(instance: &Instance, aliases: &Aliases, block: &[Stmt], var: VarId) -> i64 {
    let effects = instance.effects;
    let size = |ty: Type| if ty == Type::Char { 1 } else { 1 << ty.bytes().max(1).trailing_zeros() };
    let (own, mut grain) =
        (aliases.roots(effects, instance.id, instance.loc(var)), size(instance.unit().vars[var].ty));
    for (id, block) in instance.reached(block) {
        let (unit, mut named) = (&effects.program.units[id], BTreeSet::new());
        visit::block_places(block, &mut |place| _ = named.insert(place.var));
        named.retain(|&other| !aliases.roots(effects, id, effects.classes.loc(id, other)).is_disjoint(&own));
        grain = named.into_iter().fold(grain, |grain, other| grain.min(size(unit.vars[other].ty)));
    }
    grain
}

pub struct Watcher<'a, 'p> {
    pub instance: &'a Instance<'a, 'p>,
    pub aliases: &'a Aliases,
    pub sources: &'a Sources,
    /// Whether what follows a loop notes its reads of the private variables.
    pub looks_on: bool,
}

impl Watcher<'_, '_> {
    /// Goes before a loop. `how` is one of the ways of [watching](super::runtime::codes::watching).
    pub fn begin(&self, stmt: &Stmt, counted: &Do, claims: &[(VarId, Claim)], how: Expr, code: &mut Code) {
        let (instance, unit) = (self.instance, self.instance.unit());
        let at = at(self.sources, directive(stmt).map_or(stmt.span, |directive| directive.span));
        code.call(&library::WATCH_LOOP, [at, text(instance.name(counted.var)), Arg::Value(how)]);
        let race = Checking::RACE.when(stmt.is_threaded());
        for &(var, claim) in claims {
            code.call(
                &library::WATCH_VARIABLE,
                [
                    address(var),
                    Arg::Value(most_bytes(instance.effects, self.aliases, instance.id, var)),
                    number(grain(instance, self.aliases, &counted.body, var)),
                    number((checking(claim) | race | Checking::KEPT.when(self.looks_on)).bits()),
                    text(instance.name(var)),
                    Arg::Words(words::shape(unit, var)),
                ],
            );
        }
    }

    /// Goes at the start of its body, and sets a logical to whether the loop is still watched.
    pub fn iteration(&self, counted: &Do, answer: VarId, code: &mut Code) {
        let index = self.instance.unit().load(counted.var).to(Type::LONG);
        code.ask(answer, &library::WATCH_ITERATION, [Arg::Value(index)]);
    }
}
