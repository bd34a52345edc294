//! Resolves the names and words of directives, and checks what can be seen from one directive.

use super::symbol::Role;
use super::*;
use crate::syntax::directive::{CLAUSES, MAPPINGS, PARTITIONS, nearest, unknown_word};

const OPERATORS: &[&str] = &["sum", "product", "max", "min", "and", "or", "maxloc", "minloc"];

/// The meaning of a word, given the words that may stand there and theirs.
fn choose<T: Copy>(word: &ast::Name, what: &str, known: &[&str], meanings: &[T]) -> Lowered<T> {
    match known.iter().position(|known| *known == word.text) {
        Some(index) => Ok(meanings[index]),
        None => Err(unknown_word(&word.text, word.span, what, known).into()),
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn placements(&mut self) {
        for (class, placement) in &self.tree.placements {
            self.attempt(|this| this.placement(*class, placement));
        }
    }

    pub(super) fn check_foreign_names(&mut self) {
        for name in &self.tree.foreign_names {
            if let Some(&id) =
                self.names.get(name.text.as_str()).filter(|&&id| self.symbols[id].dims.is_some())
            {
                self.attempt(|this| this.misuse::<()>(id, name.span, "a routine"));
            }
        }
    }

    fn placement(
        &mut self,
        class: Class,
        ast::Placement { array, per_dim, span }: &'a ast::Placement,
    ) -> Lowered<()> {
        let var = self.named_variable(array, class != Class::Local)?;
        let rank = self.unit.vars[var].dims.len();
        let per_dim = match (class, per_dim) {
            (Class::Local, None) if rank == 0 => return Ok(()),
            (Class::Local, None) => vec![None; rank],
            (Class::Local, Some(_)) => {
                return fail(*span, "a `LOCAL` array is not cut", "give only its name");
            }
            (_, None) => {
                let example = ["*, ".repeat(rank - 1), "SPLIT RING".to_owned()].concat();
                return fail(
                    *span,
                    "this does not say how to cut the array",
                    format!("write it like `{}({example})`", array.text),
                );
            }
            (_, Some(written)) => {
                self.check_rank(var, written.len(), *span)?;
                self.dimension_cuts(written)?
            }
        };
        let distribution = &mut self.unit.vars[var].distribution;
        if let Some(earlier) = distribution {
            let twice = Diagnostic::error(*span, format!("`{}` already has a data directive", array.text));
            return Err(twice.with_label(earlier.span, "given here").with_help("keep one of them").into());
        }
        *distribution = Some(Distribution { class, per_dim, span: *span });
        Ok(())
    }

    fn dimension_cuts(
        &mut self,
        written: &'a [Option<ast::DimDistribution>],
    ) -> Lowered<Vec<Option<DimDistribution>>> {
        let mut used: Vec<(Mapping, Span)> = Vec::new();
        let mut resolve = |written: &'a ast::DimDistribution| {
            let distribution = self.distribution(written)?;
            if let Some(&(mapping, at)) =
                used.iter().find(|(mapping, _)| mapping.axes() & distribution.mapping.axes() != 0)
            {
                return Err(
                    crate::flow::axis_twice(written.mapping.span, distribution.mapping, at, mapping).into()
                );
            }
            used.push((distribution.mapping, written.mapping.span));
            Ok(distribution)
        };
        written.iter().map(|distribution| distribution.as_ref().map(&mut resolve).transpose()).collect()
    }

    fn distribution(
        &mut self,
        ast::DimDistribution { partition, block, mapping }: &'a ast::DimDistribution,
    ) -> Lowered<DimDistribution> {
        let plain = choose(partition, "a partition", PARTITIONS, &[Partition::Split, Partition::Scatter(1)])?;
        let mapping =
            choose(mapping, "a mapping", MAPPINGS, &[Mapping::Rowwise, Mapping::Colwise, Mapping::Ring])?;
        let partition = match (plain, block) {
            (_, None) => plain,
            (Partition::Split, Some(block)) => {
                return fail(block.span, "`SPLIT` takes no block size", "`SCATTER(b)` deals blocks of b");
            }
            (_, Some(block)) => match self.constant_int(block)? {
                size @ 1.. => Partition::Scatter(size as u64),
                size => {
                    return fail(
                        block.span,
                        format!("`SCATTER` cannot deal blocks of {size}"),
                        "give a size of 1 or more",
                    );
                }
            },
        };
        Ok(DimDistribution { partition, mapping })
    }

    /// A directive does not bring a variable into being, so a slip in a name is caught.
    fn named_variable(&mut self, name: &'a ast::Name, array: bool) -> Lowered<VarId> {
        let known = self.names.get(name.text.as_str()).copied();
        match known.map(|id| (id, &self.symbols[id])) {
            Some((id, symbol)) if array && symbol.dims.is_none() => self.misuse(id, name.span, "an array"),
            Some((id, _)) => self.variable_of(id, name.span),
            None if !array && self.tree.mentioned.contains(&name.text) => self.variable(name),
            None => {
                let candidates =
                    self.symbols.values().filter(|symbol| matches!(symbol.role, Role::Variable(_)));
                let candidates =
                    candidates.filter(|symbol| !array || symbol.dims.is_some()).map(|symbol| symbol.name);
                let help = match nearest(&name.text, candidates) {
                    Some(meant) if name.text.len() > 1 => format!("did you mean `{meant}`?"),
                    _ => "declare it, or take it out of the directive".to_owned(),
                };
                let what = if array { "array" } else { "variable" };
                fail(name.span, format!("there is no {what} `{}` in this program unit", name.text), help)
            }
        }
    }

    fn section(
        &mut self,
        ast::Section { name, list, span }: &'a ast::Section,
        array: bool,
    ) -> Lowered<Section> {
        let var = self.named_variable(name, array || list.is_some())?;
        let Some(list) = list else {
            return Ok(Section {
                var,
                subscripts: vec![Subscript::All; self.unit.vars[var].dims.len()],
                span: *span,
            });
        };
        self.check_rank(var, list.len(), *span)?;
        let (calls, subscripts) = self.capture(|this| {
            list.iter().enumerate().map(|(dim, item)| this.subscript(var, dim, item)).collect::<Lowered<_>>()
        });
        let subscripts = subscripts?;
        if !calls.is_empty() {
            return fail(
                *span,
                "a directive cannot call a function",
                "assign its value to a variable beforehand",
            );
        }
        Ok(Section { var, subscripts, span: *span })
    }

    fn subscript(&mut self, var: VarId, dim: usize, item: &'a ast::Expr) -> Lowered<Subscript> {
        let ends = match &item.kind {
            ast::ExprKind::Star | ast::ExprKind::Range([None, None, None]) => return Ok(Subscript::All),
            ast::ExprKind::Range([first, last, None]) => [(first, Side::Lower), (last, Side::Upper)],
            ast::ExprKind::Range(_) => {
                return fail(item.span, "a section has no stride", "write `first:last`");
            }
            _ => return self.directive_index(item).map(Subscript::At),
        };
        let [first, last] = ends.map(|(end, side)| match end.as_deref().filter(|end| !end.is_star()) {
            Some(end) => self.directive_index(end),
            None => self.bound(var, dim, side, item.span),
        });
        Ok(Subscript::Range(first?, last?))
    }

    fn directive_index(&mut self, written: &'a ast::Expr) -> Lowered<Expr> {
        let mut unknown = None;
        written.names(&mut |name| {
            let known =
                self.names.contains_key(name.text.as_str()) || self.tree.mentioned.contains(&name.text);
            unknown = unknown.or((!known && !intrinsic::is_function(&name.text)).then_some(name));
        });
        unknown.map(|name| self.named_variable(name, false)).transpose()?;
        self.integer(written)
    }

    /// Where the work goes. The first of several sections decides.
    pub(super) fn home(&mut self, written: &'a [ast::Section]) -> Lowered<Section> {
        let sections =
            written.iter().map(|section| self.section(section, false)).collect::<Lowered<Vec<_>>>()?;
        sections.into_iter().next().ok_or(Failure(None))
    }

    pub(super) fn broadcast(&mut self, written: &'a [ast::Section]) -> Lowered<()> {
        let sections = written.iter().map(|section| self.section(section, false)).collect::<Lowered<_>>()?;
        self.emit(StmtKind::Broadcast(sections));
        Ok(())
    }

    pub(super) fn distribute(&mut self, written: &'a [ast::Section]) -> Lowered<()> {
        let sections = written.iter().map(|section| self.section(section, true)).collect::<Lowered<_>>()?;
        self.emit(StmtKind::Distribute(sections));
        Ok(())
    }

    pub(super) fn loop_directive(
        &mut self,
        written: &'a ast::LoopDirective,
        span: Span,
    ) -> Lowered<LoopDirective> {
        let sharing = match &written.sharing {
            ast::Sharing::Distributed(distribution) => Sharing::Distributed(self.distribution(distribution)?),
            ast::Sharing::On(sections) => Sharing::On(self.home(sections)?),
            ast::Sharing::Copy => Sharing::Copy,
        };
        let mut directive =
            LoopDirective { sharing, reductions: Vec::new(), private: Vec::new(), independent: false, span };
        let mut named: HashMap<VarId, Span> = HashMap::new();
        for clause in &written.clauses {
            let word = choose(&clause.word, "a clause", CLAUSES, CLAUSES)?;
            let mut vars = Vec::new();
            for name in &clause.names {
                let var = self.named_variable(name, false)?;
                if let Some(earlier) = named.insert(var, name.span) {
                    let twice =
                        Diagnostic::error(name.span, format!("`{}` is in the clauses twice", name.text));
                    return Err(twice.with_label(earlier, "first here").with_help("keep one of them").into());
                }
                vars.push((var, name.span));
            }
            match (word, &clause.operator, vars.is_empty()) {
                ("reduce", Some(operator), _) => {
                    directive.reductions.extend(self.reductions(operator, &vars)?)
                }
                ("private", None, false) => directive.private.extend(vars.iter().map(|&(var, _)| var)),
                ("independent", None, true) => directive.independent = true,
                _ => {
                    let help = "the clauses are written `REDUCE(SUM: s, t)`, `PRIVATE(w)` and `INDEPENDENT`";
                    return fail(
                        clause.span,
                        format!("this is not how `{}` is written", word.to_uppercase()),
                        help,
                    );
                }
            }
        }
        Ok(directive)
    }

    fn reductions(&mut self, operator: &ast::Name, vars: &[(VarId, Span)]) -> Lowered<Vec<ReduceClause>> {
        use ReduceOp::*;
        let op = choose(
            operator,
            "an operator of `REDUCE`",
            OPERATORS,
            &[Sum, Product, Max, Min, And, Or, MaxLoc, MinLoc],
        )?;
        let (values, indices) = vars.split_at(if matches!(op, MaxLoc | MinLoc) { 1 } else { vars.len() });
        for &(var, span) in values {
            let Var { name, ty, .. } = &self.unit.vars[var];
            let (fits, takes) = match op {
                Sum | Product => (!matches!(ty, Type::Logical(_) | Type::Char), "numbers"),
                And | Or => {
                    (matches!(ty, Type::Logical(_) | Type::Int(_)), "logical values, or the bits of integers")
                }
                _ => (matches!(ty, Type::Int(_) | Type::Real(_)), "integers and reals"),
            };
            if !fits {
                let (word, ty) = (operator.text.to_uppercase(), print::type_name(*ty).to_uppercase());
                return fail(
                    span,
                    format!("`{word}` cannot reduce `{name}`, which is {ty}"),
                    format!("it takes {takes}"),
                );
            }
        }
        if matches!(op, MaxLoc | MinLoc) && indices.is_empty() {
            let word = operator.text.to_uppercase();
            return fail(
                operator.span,
                format!("`{word}` needs a value and its indices"),
                format!("write `{word}: big, i, j`"),
            );
        }
        let indices: Vec<VarId> = indices.iter().map(|&(var, _)| var).collect();
        Ok(values
            .iter()
            .map(|&(var, span)| ReduceClause { op, var, indices: indices.clone(), span })
            .collect())
    }
}
