//! Puts a copy of a record together again, from the copies of its components.

use oxyc_ir::{
    Block, Expr, ExprKind, Place, PrimaryMap, Projection, Records, Stmt, StmtKind, Type, Unit, Var, VarId,
    build,
};

struct Gatherer<'a> {
    records: &'a Records,
    vars: &'a PrimaryMap<VarId, Var>,
}

pub fn gather(unit: &mut Unit, records: &Records) {
    Gatherer { records, vars: &unit.vars }.block(&mut unit.body);
}

/// The target and the source of the first thing that a statement copies.
fn first_copy(stmt: &Stmt) -> Option<[Place; 2]> {
    match &stmt.kind {
        StmtKind::Assign(to, Expr { kind: ExprKind::Load(from), .. }) => Some([to.clone(), from.clone()]),
        StmtKind::Do(counted) => first_copy(counted.body.first()?),
        _ => None,
    }
}

fn further(places: &[Place; 2], step: Projection) -> [Place; 2] {
    let mut places = places.clone();
    places.iter_mut().for_each(|place| place.project(step.clone()));
    places
}

impl Gatherer<'_> {
    fn block(&self, block: &mut Block) {
        let mut at = 0;
        while at < block.len() {
            if let Some((kind, count)) = self.largest(&block[at..]) {
                block[at].kind = kind;
                block.drain(at + 1..at + count);
            }
            block[at].blocks_mut().for_each(|inner| self.block(inner));
            at += 1;
        }
    }

    /// The largest copy that one statement of the source makes with the first of these, and how many it takes.
    fn largest(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let (mut pair, mut found) = (first_copy(&stmts[0])?, None);
        while let [Some(to), Some(from)] = pair.each_ref().map(Place::parent) {
            let is_record =
                pair.iter().all(|part| matches!(part.path().last(), Some(Projection::Component(_))));
            pair = [to, from];
            let [ty, other] =
                pair.each_ref().map(|place| self.records.type_of(self.vars[place.var].ty, place));
            if is_record
                && ty == other
                && let Some(count @ 1..) = self.copied(stmts, &pair, ty)
                && stmts[..count].iter().all(|stmt| stmt.span == stmts[0].span)
            {
                found = Some((StmtKind::Assign(pair[0].clone(), Expr::load(ty, pair[1].clone())), count));
            }
        }
        found
    }

    /// How many statements copy all of a scalar.
    fn copied(&self, stmts: &[Stmt], pair: &[Place; 2], ty: Type) -> Option<usize> {
        let Some(record) = self.records.of(ty) else {
            let copy = StmtKind::Assign(pair[0].clone(), Expr::load(ty, pair[1].clone()));
            return (stmts.first()?.kind == copy).then_some(1);
        };
        record.components.iter().try_fold(0, |count, (id, component)| {
            let (mut rest, mut subscripts) = (&stmts[count..], Vec::new());
            let pair = further(pair, Projection::Component(id));
            if component.dims.is_empty() {
                return Some(count + self.copied(rest, &pair, component.ty)?);
            }
            for dim in component.dims.iter().rev() {
                let StmtKind::Do(counted) = &rest.first()?.kind else { return None };
                let is_all = build::range(counted).map(|part| part.as_int())
                    == [*dim.start(), *dim.end(), 1].map(Some);
                (is_all && self.vars[counted.var].temporary && (subscripts.is_empty() || rest.len() == 1))
                    .then_some(())?;
                subscripts.insert(0, Expr::load(self.vars[counted.var].ty, Place::of(counted.var)));
                rest = &counted.body;
            }
            let inside = self.copied(rest, &further(&pair, Projection::Element(subscripts)), component.ty)?;
            (inside == rest.len()).then_some(count + 1)
        })
    }
}
