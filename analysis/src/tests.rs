//! Tests of the facts, on small programs in the IR's text.

use std::collections::BTreeSet;
use std::rc::Rc;

use oxyc_ir::source::Sources;
use oxyc_ir::{Expr, Program, StmtKind, Storage, UnitId, VarId, parse};

use crate::affine::Poly;
use crate::alias_classes::Loc;
use crate::aliases::Aliases;
use crate::analyses::Analyses;
use crate::context::CallingContext;
use crate::effects::{Effects, UnitEffects};
use crate::footprint::Footprint;
use crate::induction;
use crate::instance::Instance;
use crate::operations::{Operation, Operations};
use crate::plan::Plan;
use crate::plan::report::{Cause, Kind, Report};
use crate::symbolic::{Evaluator, Operator};

fn program(text: &str) -> Program {
    let mut sources = Sources::default();
    let file = sources.add("test.ir".into(), text.into());
    parse::program(&sources, file).unwrap()
}

fn unit(program: &Program, name: &str) -> UnitId {
    program.units.iter().find(|(_, unit)| unit.name == name).unwrap().0
}

fn var(program: &Program, unit: UnitId, name: &str) -> VarId {
    program.units[unit].vars.iter().find(|(_, var)| var.name == name).unwrap().0
}

fn reports(program: &Program) -> Vec<Report> {
    let effects = Analyses::default().effects(program);
    Plan::new(&effects, &Aliases::new(&effects)).reports
}

const CALLS: &str = "
program p
  real*4 a
  real*4 b
  call outer(a, b)
  call other(b)
end

internal subroutine outer(x, y)
  real*4 x, dummy
  real*4 y, dummy
  call inner(x, y)
end

internal subroutine inner(x, y)
  real*4 x, dummy
  real*4 y, dummy
  real*4 t
  t = 1.0
  x = t + y
end

internal subroutine other(x)
  real*4 x, dummy
  x = 2.0
end
";

/// The names of the units whose effects were worked out again.
fn solved_again(before: &[Rc<UnitEffects>], after: &Effects) -> Vec<String> {
    let units = after.program.units.values().zip(before.iter().zip(after.units.values()));
    units.filter(|(_, (old, new))| !Rc::ptr_eq(old, new)).map(|(unit, _)| unit.name.clone()).collect()
}

#[test]
fn effects_pass_through_calls() {
    let program = program(CALLS);
    let (effects, outer) = (Analyses::default().effects(&program), unit(&program, "outer"));
    let [x, y] = ["x", "y"].map(|name| Loc::Var(var(&program, outer, name)));
    assert_eq!(effects[outer].mod_ref.overwritten, [x].into());
    assert_eq!(effects[outer].mod_ref.exposed, [y].into());
    assert_eq!(effects[unit(&program, "p")].unset, [var(&program, unit(&program, "p"), "b")]);
}

#[test]
fn only_what_a_change_bears_on_is_solved_again() {
    let analyses = Analyses::default();
    let after = |text: &str| {
        let before: Vec<_> = analyses.effects(&program(CALLS)).units.values().cloned().collect();
        solved_again(&before, &analyses.effects(&program(text)))
    };
    assert!(after(CALLS).is_empty());
    assert_eq!(after(&CALLS.replace("t = 1.0", "t = 3.0")), ["inner"]);
    assert_eq!(after(&CALLS.replace("x = t + y", "y = t + x")), ["p", "outer", "inner"]);
}

#[test]
fn kept_effects_follow_a_change_of_storage_elsewhere() {
    let mut program = program(&CALLS.replace("real*4 t", "real*4 t, static"));
    let analyses = Analyses::default();
    analyses.effects(&program);
    // The new alias class takes the number that `t` had.
    let main = unit(&program, "p");
    let a = var(&program, main, "a");
    program.units[main].vars[a].storage = Storage::Static(Vec::new());
    assert_eq!(analyses.effects(&program).units, Analyses::default().effects(&program).units);
}

/// A shared loop that calls `s1`, below which each routine runs `body` and then calls the next with each of `args`.
fn call_tree(depth: usize, body: &str, args: [&str; 2]) -> Program {
    let mut text = "
program p
  real*4 a(9, 100), static, singlecopy(*, split ring)
  real*4 w(500), static
  integer*4 j
  !$ loop split ring
  do j = 1, 99
    call s1(a(1, j), w, (9))
  end do
end
"
    .to_owned();
    for level in 1..=depth {
        let call = |args| format!("if (x(1) > 0.0) then\ncall s{}({args})\nend if\n", level + 1);
        let calls = if level < depth { args.map(call).concat() } else { String::new() };
        text += &format!(
            "\ninternal subroutine s{level}(x, w, n)
               real*4 x(*), dummy
               real*4 w(*), dummy
               integer*4 n, dummy
               integer*4 i
               {body}
               {calls}end\n"
        );
    }
    program(&text)
}

const THROUGH_SCRATCH: &str = "do i = 1, n\nw(i) = x(i)\nend do\nx(1) = w(n)";

fn references(program: &Program) -> usize {
    let (effects, context) = (Analyses::default().effects(program), CallingContext::default());
    let main = Instance::new(&effects, unit(program, "p"), &context);
    Footprint::of(&main, &main.unit().body).references.len()
}

#[test]
fn a_footprint_does_not_grow_with_the_depth_of_calls() {
    for args in [["x, w, n"; 2], ["x, w(2), n", "x, w(5), n"], ["x, w, (n - 1)", "x, w, (n/2 + 3)"]] {
        assert!(references(&call_tree(24, THROUGH_SCRATCH, args)) <= 60, "{args:?}");
    }
}

#[test]
fn a_summary_gives_the_plan_that_following_the_calls_gives() {
    let cases = [
        (THROUGH_SCRATCH, ["x, w(2), n", "x, w(5), n"], true),
        // It reads an element of `w` that the iteration before has written.
        ("x(1) = w(n)\nw(n) = x(2)", ["x, w, n"; 2], false),
        // It writes only sometimes what it goes on to read.
        ("if (x(2) > 0.0) then\nw(1) = 1.0\nend if\nx(1) = w(1)", ["x, w, n"; 2], false),
        // The callee finds its `x` written through `w`.
        ("w(1) = 1.0\nx(1) = w(1)", ["x, w, n", "w, w, n"], true),
    ];
    for (body, args, is_scratch) in cases {
        for depth in [3, 12] {
            let program = call_tree(depth, body, args);
            let effects = Analyses::default().effects(&program);
            let plan = Plan::new(&effects, &Aliases::new(&effects));
            let nests = Vec::from_iter(plan.versions.values().flat_map(|version| version.nests.values()));
            let proved = nests
                .iter()
                .flat_map(|nest| nest.private.iter().filter(|&&var| nest.checks.shadow_of(var).is_none()));
            assert_eq!(proved.count(), usize::from(is_scratch), "{body} at depth {depth}");
            let [report] = &plan.reports[..] else { panic!("one loop") };
            let is_free =
                report.dependences.is_empty() && nests.iter().all(|nest| nest.checks.shadows.is_empty());
            assert_eq!(is_free, is_scratch, "{body} at depth {depth}");
        }
    }
}

#[test]
fn a_summary_keeps_the_sections_of_the_deepest_call() {
    let program = call_tree(10, "w(n) = x(1)", ["x, w(2), n", "x, w(3), n"]);
    let (effects, context) = (Analyses::default().effects(&program), CallingContext::default());
    let main = Instance::new(&effects, unit(&program, "p"), &context);
    let footprint = Footprint::of(&main, &main.unit().body);
    let writes = footprint.references.values().filter(|each| each.writes && main.name(each.var) == "w");
    let ends = writes.flat_map(|write| {
        let (lo, hi) = footprint.interval(&write.subscripts[0], &|_| true).unwrap();
        lo.as_constant().unwrap()..=hi.as_constant().unwrap()
    });
    assert_eq!(ends.collect::<BTreeSet<_>>(), (9..=27).collect());
}

#[test]
fn a_carried_scalar_keeps_a_loop_replicated() {
    let program = program(
        "program p
           real*4 a(100), static, singlecopy(split ring)
           real*4 t
           integer*4 i
           t = 1.0
           !$ loop split ring
           do i = 1, 100
             a(i) = t
             t = a(i)*2.0
           end do
         end\n",
    );
    let [report] = &reports(&program)[..] else { panic!("one loop") };
    assert_eq!((report.kind, report.obstacles[0].cause), (Kind::Replicated, Cause::CarriedScalar));
}

#[test]
fn an_induction_variable_grows_on_every_way_through() {
    let program = program(
        "program p
           integer*4 i
           integer*4 j
           integer*4 k
           integer*4 m
           integer*4 q
           do i = 1, 10
             k = k + 2
             do j = 1, 5
               k = k + 1
               q = q + j
             end do
             if (k > 7) then
               m = m + 1
             end if
           end do
         end\n",
    );
    let main = unit(&program, "p");
    let StmtKind::Do(counted) = &program.units[main].body[0].kind else { panic!("a loop") };
    let found = induction::variables(&Analyses::default().effects(&program), main, counted);
    assert_eq!(found, [(var(&program, main, "k"), Expr::long(7))]);
}

#[test]
fn a_repeated_subexpression_and_the_steps_through_an_array_are_free() {
    let program = program(
        "program p
           real*8 a(100), static
           integer*4 i
           a(2*i + 1) = (a(i) + 1.0d0)/(a(i) + 1.0d0)
         end\n",
    );
    let main = &program.units[unit(&program, "p")];
    let operations = Operations::of(&main.body[0], main);
    let kinds = [Operation::Add, Operation::Divide, Operation::Element, Operation::Integer];
    assert_eq!(kinds.map(|kind| operations.count(kind)), [1, 1, 2, 0]);
}

/// Takes each variable for a symbol, and gives up on anything else.
struct Variables;

impl Evaluator for Variables {
    type Symbol = VarId;

    fn leaf(&mut self, expr: &Expr) -> Option<Poly<VarId>> {
        expr.as_var().map(Poly::symbol)
    }

    fn inexact(&mut self, _: &Expr, _: Operator, _: Vec<Poly<VarId>>) -> Option<Poly<VarId>> {
        None
    }
}

#[test]
fn a_condition_is_settled_only_if_it_is_so_for_all_values() {
    let truth = |condition: &str| {
        let program =
            program(&format!("program p\ninteger*4 n\ninteger*4 m\nif ({condition}) then\nend if\nend\n"));
        let StmtKind::If(test, ..) = &program.units[unit(&program, "p")].body[0].kind else {
            panic!("a test")
        };
        Variables.truth(test)
    };
    assert_eq!(truth("(4*n + 6)/2 == 2*n + 3"), Some(true));
    assert_eq!(truth("n + mod(2**5, 3) < n + 2"), Some(false));
    assert_eq!(truth("n > m .or. max(2, 3) == 3"), Some(true));
    assert_eq!(truth("(2*n + 1)/2 == n"), None);
    assert_eq!(truth("n > m"), None);
    assert_eq!(truth("1/0 == 0"), None);
}
