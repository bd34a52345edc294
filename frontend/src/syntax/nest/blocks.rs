//! Opens, branches and ends the constructs of a unit.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::nester::Nester;
use crate::syntax::ast::*;

/// The words that open and close a construct.
fn words(construct: Construct) -> (&'static str, &'static str) {
    match construct {
        Construct::Do => ("DO", "END DO"),
        Construct::If => ("IF", "END IF"),
        Construct::Select => ("SELECT", "END SELECT"),
        Construct::Where => ("WHERE", "END WHERE"),
        Construct::Forall => ("FORALL", "END FORALL"),
        Construct::Block => ("BLOCK", "END BLOCK"),
        Construct::Associate => ("ASSOCIATE", "END ASSOCIATE"),
        Construct::Critical => ("CRITICAL", "END CRITICAL"),
        Construct::Team => ("CHANGE TEAM", "END TEAM"),
        Construct::ParBlock => ("START PARBLOCK", "END PARBLOCK"),
        Construct::On => ("START ON", "END ON"),
        Construct::OpenMp => ("!$OMP", "!$OMP END"),
    }
}

fn opener(opening: &Opening) -> &'static str {
    match opening.selection() {
        Some(Selection::Case) => "SELECT CASE",
        Some(Selection::Type) => "SELECT TYPE",
        Some(Selection::Rank) => "SELECT RANK",
        None => words(opening.construct()).0,
    }
}

impl Nester {
    pub(super) fn open_block(&mut self, name: Option<Name>, opening: Opening, span: Span) {
        match opening {
            Opening::ParBlock | Opening::On(_) => {}
            _ => self.frame.executable = !matches!(opening, Opening::Block),
        }
        if matches!(opening, Opening::Do(..)) {
            self.frame.tracker.open_loop(span);
        }
        let ((specification, body, branches), directive) = (Default::default(), self.directive.take());
        self.frame.open.push(Block {
            name,
            opening,
            directive,
            clauses: std::mem::take(&mut self.clauses),
            openmp: self.marking.take(),
            specification,
            body,
            branches,
            shares_continue: false,
            span,
        });
    }

    pub(super) fn branch(&mut self, branch: Branch, name: Option<Name>, span: Span) {
        let (construct, selection, word) = match branch {
            Branch::When(_) => (Construct::If, None, "ELSE IF"),
            Branch::Else => (Construct::If, None, "ELSE"),
            Branch::ElseWhere(_) => (Construct::Where, None, "ELSEWHERE"),
            Branch::Case(_) | Branch::Default(Selection::Case) => {
                (Construct::Select, Some(Selection::Case), "CASE")
            }
            Branch::TypeIs(_) => (Construct::Select, Some(Selection::Type), "TYPE IS"),
            Branch::ClassIs(_) | Branch::Default(Selection::Type) => {
                (Construct::Select, Some(Selection::Type), "CLASS")
            }
            Branch::Rank(_) | Branch::Default(Selection::Rank) => {
                (Construct::Select, Some(Selection::Rank), "RANK")
            }
        };
        if !self.reach(construct, word, name, span) {
            return;
        }
        let Some(block) = self.frame.open.last_mut() else { return };
        if block.opening.selection() != selection {
            let error =
                Diagnostic::error(span, format!("this `{word}` is in a `{}`", opener(&block.opening)));
            let error = error.with_label(block.span, "it starts here");
            return self.diagnostics.push(error.with_help("is an `END SELECT` missing?"));
        }
        let clash = match branch {
            Branch::Default(_) => {
                block.branches.iter().find(|earlier| matches!(earlier.0, Branch::Default(_)))
            }
            _ => block
                .branches
                .last()
                .filter(|earlier| matches!(earlier.0, Branch::Else | Branch::ElseWhere(None))),
        };
        if let Some(earlier) = clash {
            let error =
                Diagnostic::error(span, "this branch can never be taken").with_help("merge the two branches");
            self.diagnostics.push(error.with_label(earlier.1, "this one takes all that is left"));
        }
        block.branches.push((branch, span, Vec::new()));
    }

    /// Makes the innermost open construct of a kind the current one, if there is one.
    fn reach(&mut self, construct: Construct, word: &str, name: Option<Name>, span: Span) -> bool {
        let Some(depth) = self.frame.open.iter().rposition(|block| block.opening.construct() == construct)
        else {
            let opener = words(construct).0;
            self.error(
                span,
                format!("this `{word}` has no `{opener}`"),
                format!("remove it, or add the `{opener}`"),
            );
            return false;
        };
        if matches!(construct, Construct::ParBlock | Construct::On) && depth + 1 < self.frame.open.len() {
            self.crossed(depth, word, "`START`", span);
            return false;
        }
        self.close_unended(depth + 1, Some(span));
        let expected = self.frame.open[depth].name.as_ref().map(|name| &name.text);
        if let Some(name) = name.filter(|name| expected.is_some_and(|expected| *expected != name.text)) {
            self.error(
                name.span,
                format!("this construct is not named `{}`", name.text),
                "repeat the name that it starts with",
            );
        }
        true
    }

    /// Reports the end of a directive's block while another block in it is open.
    fn crossed(&mut self, depth: usize, word: &str, start: &str, span: Span) {
        let inner = self.frame.open[depth + 1].span;
        let block = self.frame.open.remove(depth);
        let crossed =
            Diagnostic::error(span, format!("this `{word}` is inside a block that began after its {start}"))
                .with_label(block.span, "it starts here")
                .with_label(inner, "this is still open")
                .with_help("blocks must nest: move it past the end of the inner one");
        self.diagnostics.push(crossed);
        // Its statements stay, for the labels among them.
        let inner = self.frame.open.split_off(depth);
        block.body.into_iter().for_each(|node| self.push(node.span, node.kind));
        self.frame.open.extend(inner);
    }

    /// Ends the region of OpenMP at a depth.
    pub(super) fn end_region(&mut self, depth: usize, word: &str, span: Span) {
        if depth + 1 < self.frame.open.len() {
            self.crossed(depth, word, "directive", span)
        } else {
            self.close()
        }
    }

    fn close(&mut self) {
        if let Some(mut block) = self.frame.open.pop() {
            if let Some(directive) = &mut block.openmp {
                directive.mentions.end = self.frame.unit.mentions.len();
                self.ended.extend((directive.reach == Reach::Loop).then(|| directive.leaves.clone()));
            }
            if block.opening.construct() == Construct::Do {
                self.frame.tracker.close_loop();
            }
            self.frame.executable |= block.opening.construct() == Construct::Block;
            let is_scope = matches!(block.opening, Opening::Block);
            self.push(block.span, NodeKind::Block(Box::new(block)));
            // A region that starts with a `BLOCK` ends with it.
            let whole = self.frame.open.last().filter(|outer| is_scope && outer.body.len() == 1);
            let is_region = |own: &&OpenMp| own.reach == Reach::Region && !own.has("sections");
            if let Some(region) = whole.and_then(|outer| outer.openmp.as_deref()).filter(is_region) {
                self.ended.push(region.leaves.clone());
                self.close();
            }
        }
    }

    /// Closes the blocks past a depth, each of which lacks its end.
    pub(super) fn close_unended(&mut self, depth: usize, by: Option<Span>) {
        while let Some(block) = self.frame.open.get(depth..).and_then(<[Block]>::last) {
            let (opener, closer) = (opener(&block.opening), words(block.opening.construct()).1);
            let region = block.openmp.as_ref().filter(|own| own.reach == Reach::Region).map(|own| own.name());
            let help = match (block.terminal(), &region) {
                (Some(label), _) => format!("end it with a statement labelled {label}"),
                (_, Some(name)) => format!("add `{closer} {name}`"),
                _ => format!("add `{closer}`"),
            };
            self.never_ended(region.as_deref().unwrap_or(opener), block.span, help, by);
            self.close();
        }
    }

    pub(super) fn end_loops(&mut self, label: Label, is_continue: bool, span: Span) {
        let mut shared = false;
        while let Some(depth) =
            self.frame.open.iter().rposition(|block| block.terminal() == Some(label.number))
        {
            self.close_unended(depth + 1, Some(span));
            self.frame.open[depth].shares_continue = shared && is_continue;
            self.close();
            shared = true;
        }
    }

    pub(super) fn end_block(
        &mut self,
        construct: Construct,
        name: Option<Name>,
        label: Option<Label>,
        span: Span,
    ) {
        let found = self.reach(construct, words(construct).1, name, span);
        // A jump to `END DO` goes on with the loop, and one to `END BLOCK` is still in its scope. But one to
        // `END IF` may come from outside.
        let is_inside = matches!(construct, Construct::Do | Construct::Block | Construct::Associate);
        if is_inside {
            self.define(label, Target::Executable);
        }
        if found {
            self.close();
        }
        if !is_inside {
            self.define(label, Target::Executable);
        }
    }
}
