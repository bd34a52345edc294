//! Calls of routines in C, most of which have effects that must happen once.

use super::data::Type;
use super::scope::Scope;
use super::tree::Node;

/// `turn`, `hturn` and `sturn` turn a vector of integers by one place and count the turn.
pub const SOURCE: &str = r#"
#include <stdio.h>
#include <unistd.h>
int ledger_[2];
static int calls, *held;
void turn_(const int *n, int *x, int *count) {
    int first = x[0];
    for (int i = 1; i < *n; i++) x[i - 1] = x[i];
    x[*n - 1] = first;
    ++*count;
}
void hturn_(const int *n, int *x, int *count) { turn_(n, x, count); }
void sturn_(const int *n, int *x, int *count) {
    turn_(n, x, count);
    *count += ++calls % 7;
}
int imix_(const int *k) { return (*k * 37 + 11) % 101; }
int itick_(void) { return ++calls % 101; }
int iproc_(void) { return getpid(); }
void book_(const int *k) { ledger_[0] = (ledger_[0] * 3 + *k % 101 + ledger_[1]) % 1009; }
void hold_(int *x) { held = x; }
void bump_(const int *n, int *count) { turn_(n, held, count); }
void tell_(const int *n, const int *x) {
    printf("told %d %d\n", x[0], x[*n - 1]);
    fflush(stdout);
}
"#;

/// What a unit must declare to call them.
pub fn declarations() -> [Node; 4] {
    [
        Node::line("common /ledger/ nbook, nrate").local("nbook"),
        Node::line("$HOST hturn").local("hturn"),
        Node::line("$PURE turn").local("turn"),
        Node::line("$PURE imix").local("imix"),
    ]
}

impl Scope<'_> {
    pub fn foreign_call(&self) -> Option<Node> {
        let dice = self.dice;
        let number = self.subscript((1, self.n), self.loops.last(), 2);
        let vector = || {
            let array = dice.among(self.writable.iter().filter(|array| array.ty == Type::Integer))?;
            Some(self.vector(array, "1", 0).0)
        };
        Some(Node::lines(match if self.tame { 0 } else { dice.between(0, 8) } {
            0 => vec![format!("t2 = imix(({number}))")],
            1 => vec!["t2 = itick()".to_owned()],
            // Each PE would have its own.
            2 => vec!["t2 = iproc()".to_owned(), "t2 = t2-iproc()+1".to_owned()],
            3 => vec![format!("nrate = {number}"), "call book((t1))".to_owned(), "t2 = nbook".to_owned()],
            4 => vec![format!("call hold({})", vector()?), "call bump(n, t1)".to_owned()],
            5 => vec!["call flush(6)".to_owned(), format!("call tell(n, {})", vector()?)],
            _ => vec![format!("call {}(n, {}, t1)", dice.pick(["turn", "hturn", "sturn"]), vector()?)],
        }))
    }
}
