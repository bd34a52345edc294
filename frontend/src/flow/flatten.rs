//! Turns each construct that is jumped into, as by a loop's extended range, into labels and jumps.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::*;

/// The first and the last of some jumps, each by its place in a walk of the unit.
type Jumps = Option<[(usize, Span); 2]>;

fn merge(a: Jumps, b: Jumps) -> Jumps {
    match (a, b) {
        (Some(a), Some(b)) => Some([a[0].min(b[0]), a[1].max(b[1])]),
        _ => a.or(b),
    }
}

pub fn flatten(unit: &mut Unit, diagnostics: &mut Vec<Diagnostic>) {
    let mut jumps: PrimaryMap<LabelId, Jumps> = unit.labels.values().map(|_| None).collect();
    let mut position = 0;
    visit::stmts(&unit.body, &mut |stmt| {
        for label in stmt.targets() {
            jumps[label] = merge(jumps[label], Some([(position, stmt.span); 2]));
        }
        position += 1;
    });
    let mut body = std::mem::take(&mut unit.body);
    Flattener { unit, jumps, position: 0, diagnostics }.block(&mut body);
    unit.body = body;
}

struct Flattener<'a> {
    unit: &'a mut Unit,
    jumps: PrimaryMap<LabelId, Jumps>,
    position: usize,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Flattener<'_> {
    /// Gives the jumps to all labels in the block.
    fn block(&mut self, block: &mut Block) -> Jumps {
        let mut all = None;
        for mut stmt in std::mem::take(block) {
            self.position += 1;
            if let StmtKind::Label(label) = stmt.kind {
                all = merge(all, self.jumps[label]);
            }
            let mut intruder = None;
            for inner in stmt.blocks_mut() {
                let start = self.position;
                let jumps = self.block(inner);
                let outside =
                    jumps.into_iter().flatten().find(|(at, _)| !(start..self.position).contains(at));
                intruder = intruder.or(outside);
                all = merge(all, jumps);
            }
            match intruder {
                Some((_, jump)) => self.dissolve(stmt, jump, block),
                None => block.push(stmt),
            }
        }
        all
    }

    fn dissolve(&mut self, Stmt { kind, span, .. }: Stmt, jump: Span, out: &mut Block) {
        let at = |kind| Stmt::new(span, kind);
        let leave_if =
            |condition, label| at(StmtKind::If(condition, vec![at(StmtKind::Goto(label))], Vec::new()));
        let (other, end) = (self.unit.new_label(), self.unit.new_label());
        let (condition, body) = match kind {
            StmtKind::If(condition, then, otherwise) => {
                out.push(leave_if(fold::not(condition), other));
                out.extend(then);
                out.extend([StmtKind::Goto(end), StmtKind::Label(other)].map(at));
                out.extend(otherwise);
                return out.push(at(StmtKind::Label(end)));
            }
            StmtKind::While(condition, body) => (condition, body),
            StmtKind::Do(counted) => self.count(*counted, span, jump, out),
            StmtKind::ParBlock(body) | StmtKind::On(_, body) => {
                let error = Diagnostic::error(jump, "this jumps into a directive's block")
                    .with_label(span, "the block starts here")
                    .with_help("put the label before the `START`, or the jump inside the block");
                self.diagnostics.push(error);
                return out.extend(body);
            }
            kind => return out.push(at(kind)),
        };
        out.extend([at(StmtKind::Label(other)), leave_if(fold::not(condition), end)]);
        out.extend(body);
        out.extend([StmtKind::Goto(other), StmtKind::Label(end)].map(at));
    }

    /// Sets up a counted loop, and gives the condition and body that run it.
    fn count(&mut self, counted: Do, span: Span, jump: Span, out: &mut Block) -> (Expr, Block) {
        use BinaryOp::*;
        let Do { var, start, end, mut step, mut body, directive, .. } = counted;
        if let Some(directive) = directive {
            let warning =
                Diagnostic::warning(directive.span, "this loop is replicated on every PE: a jump enters it")
                    .with_label(jump, "this jumps into the loop")
                    .with_help("move the statements that it comes from into the loop");
            self.diagnostics.push(warning);
        }
        let assign = |var, value| Stmt::new(span, StmtKind::Assign(Place::of(var), value));
        if step.as_int().is_none() {
            let kept = self.unit.new_temporary("step", step.ty);
            out.push(assign(kept, step));
            step = self.unit.load(kept);
        }
        let long = |value: &Expr| value.clone().to(Type::LONG);
        let range = fold::binary(Add, fold::binary(Sub, long(&end), long(&start)), long(&step));
        let trips = self.unit.new_temporary("trips", Type::LONG);
        out.extend([assign(trips, fold::binary(Div, range, long(&step))), assign(var, start)]);
        body.push(assign(var, Expr::binary(Add, self.unit.load(var), step)));
        body.push(assign(trips, Expr::binary(Sub, self.unit.load(trips), Expr::long(1))));
        (Expr::binary(Gt, self.unit.load(trips), Expr::long(0)), body)
    }
}
