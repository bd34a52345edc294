//! Random programs in modern Fortran: a module, and a main program that uses it.
//!
//! The generator knows every array's shape, and no statement that may be taken out changes one. What does change
//! shapes, lengths and dynamic types is in `idioms.txt`, whose lines are right in any order.
//!
//! After a few statements the program *settles* what they wrote: it prints a hash of the bits, and makes the values small
//! whole numbers again. So no real overflows, and a `MATMUL` of settled reals is exact in any order.

mod declarations;
mod designators;
pub mod directives;
mod expressions;
mod idioms;
mod paragraphs;
mod procedures;
mod scope;
mod statements;

use super::Dice;
use super::tree::{Form, Node};
use scope::{Scope, Shared};

pub fn program(dice: &Dice) -> Node {
    let shared = Shared::new(dice);
    let mut scope = Scope::new(dice, &shared);
    let globals = scope.declare_some(dice.between(2, 5), true);
    let mut locals = scope.declare_some(dice.between(5, 8), false);
    scope.declare_records(&mut locals);

    let opening = ["program random", "use m#", "implicit none", scope::INDICES];
    let start = Node::line("z = command_argument_count()").needed();
    let work = scope.paragraphs(dice.between(8, 14), 2);
    let main = [locals.declarations, vec![start], globals.setup, locals.setup, work, scope.settle_all()];
    let main = Node::lines(opening).around(main.concat(), "end").needed();

    let [rows, columns] = shared.extents;
    let sizes = format!("integer, parameter :: rows = {rows}, columns = {columns}");
    let (types, helpers) = idioms::library();
    let contains = vec![Node::line("contains").needed()];
    let module = [types, globals.declarations, contains, helpers, shared.procedures.take()];
    let module = Node::lines(["module m#", "implicit none", &sizes]).around(module.concat(), "end module");
    Node { form: Form::Free, ..Node::group(vec![main, module.needed()]) }
}
