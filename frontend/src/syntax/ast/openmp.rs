//! OpenMP's directives.

use std::ops::Range;

use oxyc_ir::source::Span;

use super::expr::{Expr, Name};

#[derive(Clone, Debug)]
pub struct OpenMp {
    /// Those that it combines, as `parallel` and `do`.
    pub leaves: Vec<&'static str>,
    pub reach: Reach,
    pub is_end: bool,
    /// A list that follows the directive's own name is a clause of that name.
    pub clauses: Vec<OpenMpClause>,
    /// The places among the unit's mentions of the names in what it covers.
    pub mentions: Range<usize>,
    pub span: Span,
}

/// What a directive covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// All up to its `END`.
    Region,
    /// The next `DO`.
    Loop,
    /// The next statement, or the next two.
    Update,
    Nothing,
}

#[derive(Clone, Debug)]
pub struct OpenMpClause {
    pub word: &'static str,
    /// An operator, the kind of a schedule, or what follows `DEFAULT`.
    pub choice: Option<Name>,
    /// That of a `COMMON` block stands between slashes. Of a section, it is the variable's.
    pub names: Vec<Name>,
    pub values: Vec<Expr>,
    pub span: Span,
}

impl OpenMp {
    pub fn has(&self, leaf: &str) -> bool {
        self.leaves.contains(&leaf)
    }

    pub fn clause(&self, word: &str) -> Option<&OpenMpClause> {
        self.clauses.iter().find(|clause| clause.word == word)
    }

    /// Whether threads share out the iterations of its loop.
    pub fn shares_loop(&self) -> bool {
        self.reach == Reach::Loop && self.leaves.last() != Some(&"simd")
            || ["do", "distribute", "taskloop"].iter().any(|leaf| self.has(leaf))
    }

    /// Whether it makes threads, or a task.
    pub fn forks(&self) -> bool {
        ["parallel", "teams", "target", "task", "taskloop"].iter().any(|leaf| self.has(leaf))
    }

    /// As messages spell it.
    pub fn name(&self) -> String {
        self.leaves.join(" ").to_uppercase()
    }
}
