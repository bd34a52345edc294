//! Builds blocks of statements.

use std::collections::HashMap;

use oxyc_ir::source::Span;
use oxyc_ir::{
    Arg, Block, Call, Callee, Do, Expr, LabelId, Place, RuntimeFn, Stmt, StmtKind, Type, Unit, VarId, visit,
};

/// Statements that stand for one of the source.
pub struct Code {
    pub block: Block,
    pub span: Span,
}

impl Code {
    pub fn new(span: Span) -> Code {
        Code { block: Block::new(), span }
    }

    pub fn push(&mut self, kind: StmtKind) {
        self.block.push(Stmt::new(self.span, kind));
    }

    pub fn assign(&mut self, var: VarId, value: Expr) {
        self.push(StmtKind::Assign(Place::of(var), value));
    }

    pub fn call(&mut self, function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) {
        self.push(StmtKind::Call(Call {
            callee: Callee::Runtime(function),
            args: args.into(),
            result: None,
        }));
    }

    pub fn ask(&mut self, result: VarId, function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) {
        self.push(StmtKind::Call(Call {
            callee: Callee::Runtime(function),
            args: args.into(),
            result: Some(result),
        }));
    }

    /// Adds what `build` makes, to be run if the condition holds or there is none.
    pub fn when(&mut self, condition: Option<Expr>, build: impl FnOnce(&mut Code)) {
        let Some(condition) = condition else { return build(self) };
        let mut then = Code::new(self.span);
        build(&mut then);
        self.push(StmtKind::If(condition, then.block, Block::new()));
    }

    pub fn counted(&mut self, unit: &Unit, var: VarId, range: [Expr; 3], body: Block) {
        let [start, end, step] = range.map(|part| match part.as_int() {
            Some(constant) => Expr::int(unit.vars[var].ty, constant),
            None => part.to(unit.vars[var].ty),
        });
        self.push(StmtKind::Do(Box::new(Do { var, start, end, step, body, directive: None })));
    }

    /// Repeats a block for as long as a runtime function says yes.
    pub fn while_asked(
        &mut self,
        unit: &mut Unit,
        function: &'static RuntimeFn,
        args: Vec<Arg>,
        body: Block,
    ) {
        let more = unit.new_temporary("more", Type::BOOL);
        let mut body = Code { block: body, span: self.span };
        body.ask(more, function, args.clone());
        self.ask(more, function, args);
        self.push(StmtKind::While(unit.load(more), body.block));
    }

    /// The value that an expression has now.
    pub fn hold(&mut self, unit: &mut Unit, name: &str, value: Expr) -> Expr {
        if value.as_int().is_some() {
            return value;
        }
        let held = unit.new_temporary(name, value.ty);
        self.assign(held, value);
        unit.load(held)
    }
}

/// Gives a copy of some code labels of its own.
pub fn relabel(unit: &mut Unit, block: &mut Block) {
    let mut new: HashMap<LabelId, LabelId> = HashMap::new();
    visit::stmts(block, &mut |stmt| {
        if let StmtKind::Label(label) = stmt.kind {
            new.insert(label, unit.new_label());
        }
    });
    let rename = |label: &mut LabelId| *label = new.get(label).copied().unwrap_or(*label);
    visit::stmts_mut(block, &mut |stmt| match &mut stmt.kind {
        StmtKind::Label(label) | StmtKind::Goto(label) => rename(label),
        StmtKind::Switch(_, cases) => cases.iter_mut().for_each(|case| rename(&mut case.1)),
        _ => {}
    });
}

pub fn strip_directives(block: &mut Block) {
    visit::rewrite(block, &mut |mut stmt, block| match &mut stmt.kind {
        StmtKind::ParBlock(body) | StmtKind::On(_, body) => block.append(body),
        StmtKind::Broadcast(_) | StmtKind::Distribute(_) => {}
        StmtKind::Do(counted) => {
            counted.directive = None;
            block.push(stmt);
        }
        _ => block.push(stmt),
    });
}

/// Statements as they would run serially.
pub fn serial(stmts: &[Stmt]) -> Block {
    let mut copy = stmts.to_vec();
    strip_directives(&mut copy);
    copy
}

/// A copy of a statement, with no directive and with the blocks that `lower` makes of its own.
pub fn rebuilt<'p>(stmt: &'p Stmt, mut lower: impl FnMut(&'p [Stmt]) -> Block) -> Block {
    let kind = match &stmt.kind {
        StmtKind::ParBlock(body) | StmtKind::On(_, body) => return lower(body),
        StmtKind::Broadcast(_) | StmtKind::Distribute(_) => return Block::new(),
        StmtKind::If(condition, then, otherwise) => {
            StmtKind::If(condition.clone(), lower(then), lower(otherwise))
        }
        StmtKind::While(condition, body) => StmtKind::While(condition.clone(), lower(body)),
        StmtKind::Do(counted) => {
            let [start, end, step] = oxyc_analysis::build::range(counted);
            StmtKind::Do(Box::new(Do {
                var: counted.var,
                start,
                end,
                step,
                body: lower(&counted.body),
                directive: None,
            }))
        }
        other => other.clone(),
    };
    vec![Stmt::new(stmt.span, kind)]
}
