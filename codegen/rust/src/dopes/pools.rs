//! Makes a variable of each list of results that can hold only one.
//!
//! A statement keeps the results that own storage on a list, in case a loop makes several. See the front end's `Pool`.

use std::collections::HashSet;

use oxyc_ir::build::plus;
use oxyc_ir::visit;
use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Described, Dope, Expr, ExprKind, Place, Stmt, StmtId, StmtKind, Storage,
    Type, Unit, VarId, library,
};

use super::places::each_part;

/// A larger result stays on the heap.
pub const MOST_BYTES: u64 = 1 << 12;

/// What is done to the head of one list.
struct Pool {
    head: Dope,
    /// The innermost loop round each statement that empties it, and round each that adds to it.
    starts: Vec<Option<StmtId>>,
    growths: Vec<Option<StmtId>>,
    /// What holds the address of a new node.
    node: Option<VarId>,
    /// The place of the latest value.
    latest: Option<Place>,
    /// The statements that only tend the list, and the loops that free it.
    spare: HashSet<StmtId>,
    drains: HashSet<StmtId>,
    is_known: bool,
}

pub fn localise(unit: &mut Unit) {
    let is_head = |var: &VarId| {
        unit.vars[*var].dope == Some(Described::pointer_to(Type::LONG))
            && unit.vars[*var].storage == Storage::Local
    };
    for head in Vec::from_iter(unit.vars.keys().filter(is_head)) {
        let mut pool = Pool {
            head: Dope::new(Place::of(head), 0),
            starts: Vec::new(),
            growths: Vec::new(),
            node: None,
            latest: None,
            spare: HashSet::new(),
            drains: HashSet::new(),
            is_known: true,
        };
        pool.search(&unit.body, None);
        pool.replace(unit);
    }
}

impl Pool {
    fn search(&mut self, block: &[Stmt], around: Option<StmtId>) {
        for (at, stmt) in block.iter().enumerate() {
            match &stmt.kind {
                StmtKind::While(test, body)
                    if *test == self.head.is_set()
                        && let Some(latest) = self.freed(body) =>
                {
                    self.latest = Some(latest.clone());
                    self.drains.insert(stmt.id);
                }
                StmtKind::Assign(place, value) if place.var == self.head.place.var => {
                    self.spare.insert(stmt.id);
                    if value.as_int() == Some(0) {
                        self.starts.push(around);
                    } else if let ([.., nullify, allocate, link], ExprKind::Load(node)) =
                        (&block[..at], &value.kind)
                        && let StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. }) =
                            &allocate.kind
                        && Dope::is_allocation(function)
                        && args[0] == Arg::Ref(Place::of(node.var))
                        && nullify.kind == StmtKind::Assign(node.clone(), Expr::long(0))
                        && matches!(&link.kind, StmtKind::Assign(word, _) if word.subscripts() == [value.clone()])
                    {
                        self.spare.extend([nullify.id, allocate.id, link.id]);
                        self.growths.push(around);
                        self.node = Some(node.var);
                    } else {
                        self.is_known = false;
                    }
                }
                kind => {
                    let is_loop = matches!(kind, StmtKind::Do(_) | StmtKind::While(..));
                    stmt.blocks()
                        .for_each(|inner| self.search(inner, if is_loop { Some(stmt.id) } else { around }));
                }
            }
        }
    }

    /// The record whose storage the body of a loop frees, before it takes that off the list.
    fn freed<'s>(&self, body: &'s [Stmt]) -> Option<&'s Place> {
        let [Stmt { kind: StmtKind::Call(free), .. }, _, Stmt { kind: StmtKind::Call(release), .. }, _] =
            body
        else {
            return None;
        };
        let is_release = release.callee == Callee::Runtime(&library::DOPE_RELEASE);
        free.args.first()?.place().filter(|_| is_release && matches!(free.callee, Callee::Unit(_)))
    }

    fn replace(self, unit: &mut Unit) -> Option<()> {
        let (latest, node) = (self.latest?, self.node?);
        let ([Expr { kind: ExprKind::Binary(BinaryOp::Add, head, link), .. }], ty) =
            (latest.subscripts(), unit.vars[latest.var].ty)
        else {
            return None;
        };
        let (link, mut mentions) = (link.as_int()?, 0);
        visit::block_places(&unit.body, &mut |place| mentions += usize::from(place.var == node));
        let is_once = self.starts.len() == 1 && self.starts == self.growths;
        let is_plain =
            self.is_known && mentions == 4 && **head == self.head.base() && !latest.has_component();
        (is_once && is_plain && ty.is_record() && ty.bytes() <= MOST_BYTES).then_some(())?;

        visit::rewrite(&mut unit.body, &mut |stmt, block| match stmt.kind {
            StmtKind::While(_, body) if self.drains.contains(&stmt.id) => {
                block.extend(body.into_iter().next())
            }
            _ => block.extend((!self.spare.contains(&stmt.id)).then_some(stmt)),
        });
        let result = unit.new_temporary("result", ty);
        let node = plus(unit.descriptor(result).base(), -link);
        let mut aim = |expr: &mut Expr| match &expr.kind {
            _ if expr == &**head => *expr = node.clone(),
            ExprKind::Binary(BinaryOp::Add, start, offset)
                if **start == node
                    && let Some(offset) = offset.as_int() =>
            {
                *expr = plus(&node, offset)
            }
            _ => {}
        };
        each_part(unit, &mut |part| visit::exprs_mut(part, &mut aim));
        Some(())
    }
}
