//! What OpenMP's directives mean to one thread, and the `LOOP` that stands for a loop which they share out.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{DimDistribution, Mapping, Partition, ReduceOp};

use super::failure::{Checked, fail};
use super::privates::{Privacy, Private, is_built_in};
use super::resolver::{Region, Resolver};
use super::written::implied_do;
use crate::sema::ids::{ConstructId, SymbolId};
use crate::sema::scope::ScopeKind;
use crate::sema::stmt::{Block, Construct, LoopDirective, Reduction, Sharing, Stmt, StmtKind};
use crate::sema::symbol::{Entity, Storage};
use crate::syntax::ast::{self, Action, LoopControl, Node, NodeKind, OpenMp, OpenMpClause, Opening, Reach};
use crate::types::{INTEGER, LOGICAL};

/// The variables of the loops in some statements, and of the implied ones in their input and output.
fn counters<'a>(nodes: &'a [Node], found: &mut Vec<&'a ast::Name>) {
    for node in nodes {
        match &node.kind {
            NodeKind::Block(block) => block_counters(block, found),
            NodeKind::Action(action) => {
                let action = if let Action::If(_, inner) = action { inner } else { action };
                let Action::Io(_, _, items) = action else { continue };
                let mut waiting = Vec::from_iter(items);
                while let Some(item) = waiting.pop() {
                    for (inner, counter, _) in implied_do(item).into_iter() {
                        waiting.extend(inner);
                        found.push(counter);
                    }
                }
            }
            _ => {}
        }
    }
}

fn block_counters<'a>(block: &'a ast::Block, found: &mut Vec<&'a ast::Name>) {
    if let Opening::Do(_, LoopControl::Counted(name, _)) = &block.opening {
        found.push(name);
    }
    // One that forks has its own, and a `BLOCK` may declare them.
    let nodes = [&block.body].into_iter().chain(block.branches.iter().map(|branch| &branch.2));
    for node in nodes.flatten() {
        let forks = |inner: &ast::Block| inner.openmp.as_ref().is_some_and(|own| own.forks());
        match &node.kind {
            NodeKind::Block(inner) if forks(inner) || matches!(inner.opening, Opening::Block) => {}
            _ => counters(std::slice::from_ref(node), found),
        }
    }
}

/// The variables of the loops that a directive is for.
fn marked_counters(block: &ast::Block, depth: i64) -> Vec<&ast::Name> {
    fn inner(block: &ast::Block) -> Option<&ast::Block> {
        block
            .body
            .iter()
            .find_map(|node| if let NodeKind::Block(inner) = &node.kind { Some(&**inner) } else { None })
    }
    let nest = std::iter::successors(Some(block), |outer| inner(outer)).take(depth.max(1) as usize);
    nest.map_while(|each| match &each.opening {
        Opening::Do(_, LoopControl::Counted(name, _)) => Some(name),
        _ => None,
    })
    .collect()
}

impl<'a> Resolver<'a> {
    /// A region, or a loop with a directive. `inner` resolves its statements.
    pub fn openmp_construct(
        &mut self,
        block: &'a ast::Block,
        directive: &'a OpenMp,
        inner: impl FnOnce(&mut Self) -> Block,
    ) -> Option<StmtKind> {
        let privates =
            self.attempt_at(directive.span, |this| this.privates(block, directive)).unwrap_or_default();
        let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
        let (declared, sums, first, last) = Default::default();
        let mut region = Region { scope, forks: directive.forks(), declared, sums, first, last };
        for private in &privates {
            self.attempt_at(private.span, |this| this.privatise(private, &mut region));
        }
        self.own().forks |= region.forks;
        let (first, last) = (std::mem::take(&mut region.first), std::mem::take(&mut region.last));
        self.regions.push(region);
        let body = self.within(scope, |this| {
            let body = inner(this);
            if directive.has("critical") || directive.has("ordered") {
                this.take_turns_at(this.tree.mentions[directive.mentions.clone()].iter());
            }
            body
        });
        self.regions.pop();
        self.constructs += 1;
        let statement = |kind| Stmt { kind, span: directive.span };
        let all = first.into_iter().map(statement).chain(body).chain(last.into_iter().map(statement));
        Some(StmtKind::Construct(
            ConstructId(self.constructs - 1),
            Construct::Scoped(scope, all.collect()).into(),
        ))
    }

    /// One that opens nothing. `rest` follows it in its block.
    pub fn lone_openmp(&mut self, directive: &'a OpenMp, rest: &'a [Node]) -> Checked<()> {
        if directive.leaves[0].starts_with("declare") {
            return Ok(());
        }
        for clause in &directive.clauses {
            self.check_values(clause)?;
            for (id, _) in self.listed_variables(clause)? {
                self.symbols[id].attributes.thread_safe |= clause.word == "threadprivate";
            }
        }
        if directive.reach == Reach::Update {
            let mut next = rest.iter().filter(|node| !matches!(node.kind, NodeKind::Label(_)));
            let Some(first) =
                next.next().filter(|node| matches!(node.kind, NodeKind::Action(_) | NodeKind::Block(_)))
            else {
                return fail(
                    directive.span,
                    "no statement follows this `ATOMIC`",
                    "put it just before an update",
                );
            };
            let end = next.next().filter(|_| directive.clause("capture").is_some()).unwrap_or(first).span;
            let mentions = self.tree.mentions[directive.mentions.start..].iter();
            self.take_turns_at(
                mentions.take_while(|each| each.name.span.file == end.file && each.name.span.end <= end.end),
            );
        }
        Ok(())
    }

    /// Notes that threads take turns at some names.
    fn take_turns_at(&mut self, mentions: impl Iterator<Item = &'a ast::Mention>) {
        for mention in mentions {
            if let Some(id) = self.find(&mention.name.text) {
                self.symbols[id].attributes.thread_safe = true;
            }
        }
    }

    /// Each thread that calls a procedure has its own local variables, unless it makes further threads there.
    pub fn note_threads_own(&mut self) {
        if self.options.openmp && self.is_procedure() && !self.own().forks {
            for id in self.own().variables.clone() {
                let symbol = &mut self.symbols[id];
                symbol.attributes.thread_safe |= symbol
                    .variable()
                    .is_some_and(|own| matches!(own.storage, Storage::Local | Storage::Automatic));
            }
        }
    }

    /// They are not evaluated, since they only say how many threads do what.
    fn check_values(&mut self, clause: &'a OpenMpClause) -> Checked<()> {
        let category = || if ["if", "final"].contains(&clause.word) { LOGICAL } else { INTEGER };
        clause.values.iter().try_for_each(|value| self.number(value, category()).map(|_| ()))
    }

    /// With the members of the blocks among them.
    fn listed_variables(&mut self, clause: &OpenMpClause) -> Checked<Vec<(SymbolId, Span)>> {
        let mut all = Vec::new();
        for name in clause.names.iter().filter(|_| clause.word != "critical") {
            let Some(block) = name.text.strip_prefix('/') else {
                // gfortran lets a constant or a procedure be called shared.
                let is_other = |id: SymbolId| {
                    let symbol = &self.symbols[id];
                    symbol.variable().is_none() && (clause.word == "shared" || !symbol.is_undecided())
                        || symbol.attributes.callable
                };
                let is_idle = ["shared", "map"].contains(&clause.word)
                    || self.find(&name.text).is_some_and(|id| {
                        let symbol = &self.symbols[id];
                        symbol.attributes.callable || matches!(symbol.entity, Entity::Alias(_))
                    });
                match self.find(&name.text).is_some_and(is_other) && is_idle {
                    true => _ = self.symbol(name),
                    false => all.push((self.variable(name)?, name.span)),
                }
                continue;
            };
            let units = self.symbols.visible(self.unit_scope).filter_map(|scope| self.units.get(&scope));
            let found =
                units.flat_map(|unit| &unit.commons).find(|each| each.0 == block.trim_end_matches('/'));
            let Some((_, members)) = found else {
                let message = format!("there is no `COMMON` block `{}` in this program unit", name.text);
                return fail(name.span, message, "declare it, or take it out of the directive");
            };
            let usable = members.iter().filter(|&&id| self.symbols[id].variable().is_some());
            all.extend(usable.map(|&id| (id, name.span)));
        }
        Ok(all)
    }

    /// The variables of which a construct has copies, by its clauses or by OpenMP's rules.
    fn privates(&mut self, block: &'a ast::Block, directive: &'a OpenMp) -> Checked<Vec<Private>> {
        let (mut all, mut listed) = (Vec::<Private>::new(), HashMap::<SymbolId, (&str, Span)>::new());
        let mut depth = 1;
        if directive.reach == Reach::Loop && !self.has_integer_counter(block) {
            let message = format!("the loop of this `{}` has no integer variable", directive.name());
            return fail(directive.span, message, "count its iterations, as in `DO i = 1, n`");
        }
        for clause in &directive.clauses {
            self.check_values(clause)?;
            if let ("collapse", [count]) = (clause.word, &clause.values[..]) {
                depth = self.constant_int(count)?;
                if marked_counters(block, depth).len() as i64 != depth {
                    let message = format!("this asks for a nest of {depth} counted loops");
                    return fail(clause.span, message, "give the number of loops that follow");
                }
            }
            for (id, span) in self.listed_variables(clause)? {
                let privacy = match (clause.word, &clause.choice) {
                    ("private", _) => Some(Privacy::Declared),
                    ("firstprivate", _) => Some(Privacy::First),
                    ("reduction", Some(operator)) if is_built_in(operator, self.var(id).ty) => {
                        Some(Privacy::Reduced(operator.clone()))
                    }
                    _ => None,
                };
                // What the last iteration leaves in a copy, one thread leaves in the variable itself. So it does what a
                // declared reduction would combine.
                let is_last = ["lastprivate", "linear", "in_reduction", "task_reduction"]
                    .contains(&clause.word)
                    || clause.word == "reduction" && privacy.is_none();
                let decides = privacy.is_some() || is_last || clause.word == "shared";
                match listed.get(&id) {
                    Some(&(other, earlier)) if decides && clashes(other, clause.word) => {
                        let message = format!("`{}` is in the clauses twice", self.symbols[id].name);
                        let twice = Diagnostic::error(span, message).with_label(earlier, "first here");
                        return Err(twice.with_help("keep one of them").into());
                    }
                    Some(("lastprivate", _)) => continue,
                    Some(_) if !decides => continue,
                    _ => listed.insert(id, (clause.word, span)),
                };
                self.symbols[id].attributes.thread_safe |= is_last;
                all.retain(|known| known.original != id);
                all.extend(privacy.map(|privacy| Private { original: id, privacy, span }));
            }
        }
        let mut names =
            if directive.reach == Reach::Loop { marked_counters(block, depth) } else { Vec::new() };
        // After a `SIMD` loop, its variables have their serial values.
        for name in names.extract_if(.., |_| directive.has("simd")) {
            let id = self.variable(name)?;
            self.symbols[id].attributes.thread_safe = true;
            listed.entry(id).or_insert(("linear", name.span));
        }
        if directive.forks() {
            block_counters(block, &mut names);
        }
        for name in names {
            let Some(id) = self.counter_variable(name) else { continue };
            if let Entry::Vacant(entry) = listed.entry(id) {
                entry.insert(("private", name.span));
                all.push(Private { original: id, privacy: Privacy::Implied, span: name.span });
            }
        }
        for mention in &self.tree.mentions[directive.mentions.clone()] {
            let found = self.find(&mention.name.text).filter(|_| mention.kind != ast::MentionKind::Keyword);
            let Some(id) =
                found.filter(|&id| self.symbols[id].variable().is_some() && !listed.contains_key(&id))
            else {
                continue;
            };
            listed.insert(id, ("private", mention.name.span));
            all.extend(self.by_default(directive, id).map(|privacy| Private {
                original: id,
                privacy,
                span: directive.span,
            }));
        }
        Ok(all)
    }

    fn has_integer_counter(&mut self, block: &ast::Block) -> bool {
        match &block.opening {
            Opening::Do(_, LoopControl::Counted(name, _)) => {
                self.variable(name).ok().is_none_or(|id| self.var(id).ty.is_int())
            }
            opening => matches!(opening, Opening::Do(_, LoopControl::Concurrent(..))),
        }
    }

    /// `None` where the loop itself will draw an error.
    fn counter_variable(&mut self, name: &ast::Name) -> Option<SymbolId> {
        self.variable(name).ok().filter(|&id| !self.counters.iter().any(|active| active.0 == id))
    }

    /// The copy that a construct has of a variable which no clause names.
    fn by_default(&self, directive: &OpenMp, id: SymbolId) -> Option<Privacy> {
        let (symbol, own) = (&self.symbols[id], self.symbols[id].attributes);
        let is_static = own.saved || own.in_common || self.symbols.module_of(id).is_some();
        // It may be `THREADPRIVATE`.
        (!(is_static && own.thread_safe)).then_some(())?;
        let is_copied = match directive.clause("default").and_then(|clause| clause.choice.as_ref()) {
            Some(choice) if choice.text == "private" => return Some(Privacy::Implied),
            Some(choice) if choice.text == "firstprivate" => true,
            _ if directive.has("target") => {
                let is_scalar = symbol.rank == 0 && self.var(id).ty.is_value() && !own.is_movable();
                is_scalar && directive.clause("defaultmap").is_none()
            }
            Some(_) => false,
            // A task takes the value of what the threads round it do not share.
            None if directive.leaves[0] == "task" || directive.leaves[0] == "taskloop" => {
                match self.regions.iter().rfind(|region| region.forks) {
                    Some(team) => symbol.scope >= team.scope,
                    None => {
                        !is_static
                            && self.is_procedure()
                            && self.symbols.unit_of(symbol.scope) == self.unit_scope
                    }
                }
            }
            None => false,
        };
        is_copied.then_some(Privacy::First)
    }

    /// Adds what OpenMP says of a counted loop to what our own directives say.
    pub fn mark_loop(
        &mut self,
        block: &'a ast::Block,
        written: &mut Option<LoopDirective>,
        reductions: &mut Vec<Reduction>,
    ) {
        let Some(directive) = block.openmp.as_ref().filter(|own| own.shares_loop()) else { return };
        let schedule = directive.clause("schedule");
        let size = schedule.and_then(|own| own.values.first()).and_then(|size| self.constant_int(size).ok());
        let partition = match (schedule.and_then(|own| Some(own.choice.as_ref()?.text.as_str())), size) {
            (Some("static" | "dynamic"), Some(size @ 1..)) => Partition::Scatter(size as u64),
            (Some("dynamic"), _) => Partition::Scatter(1),
            _ => Partition::Split,
        };
        let own = written.get_or_insert_with(|| LoopDirective {
            sharing: Sharing::Distributed(DimDistribution { partition, mapping: Mapping::Ring }),
            reductions: Vec::new(),
            private: Vec::new(),
            independent: false,
            threaded: true,
            from_openmp: true,
            span: directive.span,
        });
        own.threaded = own.private.is_empty() && !own.independent && own.reductions.is_empty();
        if own.threaded {
            own.private = self.regions.last().map_or(Vec::new(), |region| region.declared.clone());
        }
        let sums = self.regions.iter().flat_map(|region| &region.sums);
        reductions.extend(sums.map(|&(symbol, span)| Reduction {
            op: ReduceOp::Sum,
            symbol,
            indices: Vec::new(),
            span,
        }));
        if !self.regions.iter().any(|region| region.forks) {
            // The threads that call this unit may each pass their own.
            for mention in &self.tree.mentions[directive.mentions.clone()] {
                if let Some(id) = self.find(&mention.name.text) {
                    let own = &mut self.symbols[id].attributes;
                    own.thread_safe |= own.dummy || own.described;
                }
            }
        }
    }
}

/// Whether a variable cannot be in both of two clauses.
fn clashes(first: &str, second: &str) -> bool {
    let decides =
        |word: &str| ["private", "firstprivate", "lastprivate", "shared", "reduction"].contains(&word);
    let mut both = [first, second];
    both.sort_unstable();
    decides(first) && decides(second) && both != ["firstprivate", "lastprivate"] && both != ["shared"; 2]
}
