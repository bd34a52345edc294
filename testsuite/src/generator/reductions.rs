//! Reductions, with and without the clauses that name them.

use super::data::Type;
use super::scope::{Scope, Unit};
use super::tree::Node;

/// A clause, and ways to write what it names. `T` is a term and `C` a condition.
const FORMS: &[(&str, &[&str])] = &[
    ("SUM: s1", &["s1 = s1+T", "s1 = T+s1", "s1 = s1-T", "if (C) s1 = s1+1", "s1 = s1+T;s1 = 3+s1+T"]),
    ("SUM: r1", &["r1 = r1+T", "r1 = r1+2d0*T-1"]),
    ("SUM: z1", &["z1 = z1+dcmplx(T,1)"]),
    ("PRODUCT: p1", &["p1 = p1*ior(T,1)", "if (C) p1 = 3*p1"]),
    ("PRODUCT: r3", &["r3 = r3*(1+iand(T,1))"]),
    ("MAX: s2", &["s2 = max(s2,T)", "if (T.gt.s2) s2 = T", "if (s2.le.T) s2 = T"]),
    ("MAX: r2", &["r2 = max(r2,abs(dble(T)))"]),
    ("MIN: s6", &["s6 = min(T,s6)", "if (T.lt.s6) s6 = T"]),
    ("AND: q1", &["q1 = q1 .and. (C)"]),
    ("OR: q2", &["q2 = (C) .or. q2"]),
    ("IEOR: s7", &["s7 = ieor(s7,T)", "if (C) s7 = not(s7)", "s7 = ieor(T,ieor(s7,5))"]),
    ("NEQV: q3", &["q3 = q3 .neqv. (C)", "q3 = (C) .eqv. q3", "if (C) q3 = .not.q3"]),
];

/// Sums and products whose rounding shows their order. No clause names them.
const ROUNDED: [&str; 4] = [
    "r4 = r4+(T)/7d0",
    "r4 = real(r4)-(T)/3.0",
    "r4 = r4*(1+mod(T,9)/777d0)",
    "z2 = z2+dcmplx(0.1d0*(T),1d0/3)",
];

impl Scope<'_> {
    /// A statement, and the clause that is true of it while nothing else uses its variables.
    pub fn reduction(&self) -> (Node, &'static str) {
        let dice = self.dice;
        let term = self.term(0);
        if dice.chance(20) {
            return self.extreme(&term);
        }
        let (clause, forms) = dice.pick(FORMS.iter().chain(&FORMS[..2]));
        let text = dice.pick(*forms).replace('T', &term).replace('C', &self.condition());
        (Node::lines(text.split(';')), clause)
    }

    pub fn rounded_reduction(&self) -> Option<Node> {
        let form = Some(self.dice.pick(ROUNDED)).filter(|_| self.world.kinds.has("sum"))?;
        Some(Node::line(form.replace('T', &self.term(0))))
    }

    /// Small values make ties common.
    fn extreme(&self, term: &str) -> (Node, &'static str) {
        let value = format!("mod({term},{})", self.dice.pick([3, 7, 1009]));
        let (relation, clauses) = match self.dice.pick(["gt", "ge", "lt", "le"]) {
            relation @ ("gt" | "ge") => (relation, ["MAXLOC: s3, s4", "MAXLOC: s3, s4, s5"]),
            relation => (relation, ["MINLOC: s3, s4", "MINLOC: s3, s4, s5"]),
        };
        let mut lines = vec![format!("s3 = {value}")];
        let places = ["s4", "s5"].iter().zip(self.loops.iter().rev());
        lines.extend(places.map(|(place, (name, _))| format!("{place} = {name}")));
        let test = Node::line(format!("if ({value}.{relation}.s3) then"));
        (test.around(vec![Node::lines(lines).needed()], "end if"), clauses[usize::from(self.loops.len() > 1)])
    }

    /// A sum or an extreme that is gathered in an array's element, and its operator.
    pub fn accumulation(&self) -> Option<(Node, &'static str)> {
        let dice = Some(self.dice).filter(|_| !self.world.dense || self.world.kinds.has("sum"))?;
        let array =
            dice.among(self.writable.iter().filter(|array| !array.index && array.ty.accumulates()))?;
        let (target, value) = (self.element(array), format!("mod({},97)", self.terms().join("+")));
        let (update, operator) = match dice.between(0, 7) {
            0 if array.ty == Type::Integer => (format!("max({target},{value})"), "MAX"),
            1 if array.ty == Type::Integer => (format!("min({value},{target})"), "MIN"),
            3 if array.ty == Type::Integer => (format!("ieor({target},{value})"), "IEOR"),
            2 => (format!("{target}-{value}"), "SUM"),
            _ => (format!("{target}+{value}"), "SUM"),
        };
        Some((Node::line(format!("{target} = {update}")), operator))
    }

    /// One or two loops whose `REDUCE` clauses are true.
    pub fn reducing_nest(&self) -> Option<Node> {
        let dice = self.dice;
        let (mut inner, first) = self.enter(self.range())?;
        let target = dice.among(&self.writable)?;
        inner.calm_down(vec![target.clone()]);
        inner.hide(target);
        inner.regular = dice.chance(60);
        let suits = dice.among(inner.readable.iter().flat_map(|array| &array.cuts)).cloned();
        let mut directive = inner.loop_directive(suits.as_ref())?;
        let mut second = None;
        if let Some((deeper, start)) = dice.chance(40).then(|| inner.enter(inner.range())).flatten() {
            inner = deeper;
            second = Some(Node::lines(inner.loop_directive(None).into_iter().chain([start])));
        }
        let mut body = Vec::new();
        for _ in 0..dice.between(1, 3) {
            let (node, clause) = inner.reduction();
            let (_, names) = clause.split_once(':')?;
            if !directive.contains(names) {
                directive += &format!(" REDUCE({clause})");
                body.push(node.needed());
            }
        }
        if dice.chance(30) {
            body.extend(inner.assignment());
        } else if let Some((node, operator)) = inner
            .accumulation()
            .filter(|_| !self.world.dense)
            .filter(|_| self.unit == Unit::Main && target.lead.is_none() && dice.chance(50))
        {
            directive += &format!(" REDUCE({operator}: {})", target.name);
            body.push(node.needed());
        }
        if let Some(second) = second {
            body = vec![second.around(body, "end do").needed()];
        }
        Some(Node::lines([directive, first]).around(body, "end do"))
    }
}
