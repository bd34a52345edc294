//! What the resolver makes of small programs.

use oxyc_ir::Type;
use oxyc_ir::source::Sources;

use super::*;
use crate::builder::Operation;
use crate::options::Options;
use crate::syntax::parse::Parser;

struct Resolved {
    file: File,
    sources: Sources,
    errors: Vec<String>,
}

/// The statements are parted by `;`, and may start with a label.
fn resolved(statements: &str, purpose: Purpose) -> Resolved {
    let line = |statement: &str| {
        let (label, rest) = statement.split_at(statement.find(|c: char| !c.is_ascii_digit()).unwrap());
        format!("{label:6}{}\n", rest.trim())
    };
    let mut sources = Sources::default();
    let id = sources
        .add("a.f".to_owned(), statements.split(';').map(str::trim).map(line).collect::<String>().into());
    let (options, diagnostics, included) = (&Options::default(), &mut Vec::new(), &mut Default::default());
    let tree =
        Parser { sources: &mut sources, options, include: &mut |_, _| None, diagnostics, included }.tree(id);
    let file = resolve(tree, SymbolTable::default(), &sources, options, purpose, diagnostics);
    Resolved { file, sources, errors: diagnostics.iter().map(|each| each.message.clone()).collect() }
}

fn sound(statements: &str) -> File {
    let Resolved { file, errors, .. } = resolved(statements, Purpose::Compile);
    assert_eq!(errors, [""; 0]);
    file
}

fn errors(statements: &str) -> Vec<String> {
    resolved(statements, Purpose::Compile).errors
}

fn symbol<'f>(file: &'f File, name: &str) -> &'f Symbol {
    &file.symbols[file.symbols.own(file.units[0].scope, name).expect("the first unit has the name")]
}

/// An item of a `PRINT` that follows some declarations.
fn item(declarations: &str, text: &str) -> Expr {
    let file = sound(&format!("subroutine s(d, n); {declarations}; print *, {text}; end"));
    let Some(Stmt { kind: StmtKind::Io(io), .. }) = file.units[0].body.last() else { panic!("no statement") };
    let IoKind::Transfer(Transfer { items, .. }) = &io.kind else { panic!("no transfer") };
    let [Item::Value(value)] = &items[..] else { panic!("not one item") };
    value.clone()
}

/// The lines on which the same thing stands as at the first occurrence of a word on a line, with its roles there.
fn occurrences(statements: &str, line: usize, word: &str) -> Vec<(usize, Role)> {
    let Resolved { file, sources, .. } = resolved(statements, Purpose::Index);
    let mut all: Vec<_> = file.units.iter().flat_map(|unit| &unit.occurrences).collect();
    all.sort_by_key(|each| each.span);
    let line_of = |each: &Occurrence| sources.line_column(each.span).0;
    let text =
        |each: &Occurrence| &sources.text(each.span.file)[each.span.start as usize..each.span.end as usize];
    let asked =
        all.iter().find(|each| line_of(each) == line && text(each) == word).expect("the word is indexed");
    all.iter().filter(|each| each.referent == asked.referent).map(|each| (line_of(each), each.role)).collect()
}

#[test]
fn expressions_have_types_and_ranks() {
    let declarations = "real*8 d(n, 3); integer*2 h; complex z; character*5 c(2)";
    for (text, ty, rank) in [
        ("h + h", Type::Int(2), 0),
        ("h * z", Type::Complex(4), 0),
        ("d(1, 1) * z", Type::Complex(8), 0),
        ("abs(z) ** h", Type::Real(4), 0),
        ("c(1) .lt. 'a'", Type::BOOL, 0),
        ("int(z, 8)", Type::LONG, 0),
        ("sum(d)", Type::Real(8), 0),
        ("d", Type::Real(8), 2),
        ("d(2:, 1)", Type::Real(8), 1),
        ("c", Type::Char, 1),
        ("c(1)(2:3)", Type::Char, 0),
    ] {
        let value = item(declarations, text);
        assert_eq!((value.ty, value.rank), (ty, rank), "{text}");
    }
}

#[test]
fn conversions_are_explicit() {
    let ExprKind::Operation(Operation::Binary(_), operands) = item("real d", "n + d").kind else {
        panic!("no sum")
    };
    assert!(matches!(operands[0].kind, ExprKind::Operation(Operation::Convert, _)));
    assert!(matches!(operands[1].kind, ExprKind::Designator(_)));
}

#[test]
fn constants_fold_through_intrinsics_and_inquiries() {
    let declarations = "parameter (k = 7); real d(0:k, n); character*9 c";
    for (text, value) in [
        ("modulo(-k, 3) + ishft(1, k)", 130),
        ("size(d, 1) * lbound(d, 2)", 8),
        ("len(c(3:)) + len_trim('ab ' // ' ')", 9),
        ("kind(d) + z'10'", 20),
    ] {
        assert_eq!(item(declarations, text).as_int(), Some(value), "{text}");
    }
    assert_eq!(item(declarations, "size(d)").as_int(), None);
    assert_eq!(item(declarations, "irand()").as_int(), None);
}

#[test]
fn a_name_is_decided_by_its_first_use() {
    let file = sound("subroutine s(p, q); real f, g, unused; call t(p); x = f(g) + p(q) + sin(q); end");
    assert!(matches!(symbol(&file, "f").entity, Entity::Procedure));
    assert!(matches!(symbol(&file, "p").entity, Entity::DummyProcedure { has_length: false }));
    assert_eq!(symbol(&file, "g").variable().unwrap().storage, Storage::Local);
    assert_eq!(symbol(&file, "q").variable().unwrap().storage, Storage::Dummy);
    assert!(symbol(&file, "unused").is_undecided());
    let home = |name| file.symbols[symbol(&file, name).procedure.unwrap()].scope;
    assert_eq!([home("f"), home("sin")], [SymbolTable::GLOBAL, SymbolTable::INTRINSICS]);
}

#[test]
fn inner_scopes_hide_the_names_of_the_unit() {
    let text = "integer k(3); real x; f(x) = x + y; data (k(i), i = 1, 3) /3*1/; x = f(y); i = 0; end";
    assert_eq!(occurrences(text, 3, "x"), [(3, Role::Listed), (3, Role::Use)]);
    assert_eq!(occurrences(text, 5, "x"), [(2, Role::Declared), (5, Role::Use)]);
    assert_eq!(occurrences(text, 3, "y"), [(3, Role::Use), (5, Role::Use)]);
    assert_eq!(occurrences(text, 4, "i"), [(4, Role::Use), (4, Role::Listed)]);
}

#[test]
fn units_share_procedures_and_no_variables() {
    let text = "function f(x); f = x; end; x = f(x); end";
    assert_eq!(occurrences(text, 4, "f"), [(1, Role::Defined), (2, Role::Use), (4, Role::Use)]);
    assert_eq!(occurrences(text, 2, "x"), [(1, Role::Listed), (2, Role::Use)]);
}

#[test]
fn names_after_an_error_are_still_indexed() {
    let text = "real a(2), b; if (a(1, 2) .gt. g(b)) goto 10; b = (a(1) +; 10 end; function g(y); end";
    assert_eq!(occurrences(text, 2, "b"), [(1, Role::Declared), (2, Role::Use), (3, Role::Use)]);
    assert_eq!(occurrences(text, 2, "g"), [(2, Role::Use), (5, Role::Defined)]);
    assert_eq!(occurrences(text, 2, "10"), [(2, Role::Use), (4, Role::Defined)]);
}

#[test]
fn storage_is_laid_out_with_padding() {
    let file = sound("real*8 d; real e(3); common /c/ i, d; equivalence (d, e(2)); data k /1/; end");
    let storage = ["i", "d", "e", "k"].map(|name| symbol(&file, name).variable().unwrap().storage);
    assert_eq!(storage, [Storage::Area(0, 0), Storage::Area(0, 8), Storage::Area(0, 4), Storage::Static]);
    assert_eq!(file.units[0].areas[0].bytes, 16);
}

#[test]
fn a_statement_with_an_error_is_left_out_and_its_neighbours_stay() {
    let Resolved { file, errors, .. } = resolved("logical l; x = 1; y = l + 1; z = 2; end", Purpose::Compile);
    assert_eq!(errors, ["this is LOGICAL*4, but a number is needed"]);
    assert_eq!(file.units[0].body.len(), 2);
}

#[test]
fn a_broken_declaration_draws_one_error() {
    assert_eq!(errors("real a(m); a(1) = a(2); call s(a); end"), ["`m` has no value when the unit starts"]);
}

#[test]
fn what_is_defined_by_itself_is_refused() {
    assert_eq!(errors("parameter (n = n + 1); print *, n; end"), ["this is not a constant"]);
    let arrays = "subroutine s(a, b); real a(size(b)), b(size(a)); end";
    assert_eq!(errors(arrays), ["the size of `a` depends on itself"]);
    assert_eq!(
        errors("f(x) = g(x); g(x) = f(x); y = f(1.0); end"),
        ["the statement function `f` uses itself"]
    );
}

#[test]
fn a_dummy_procedure_is_no_variable() {
    let text = "subroutine s(p); x = p + 1; call p; end";
    assert_eq!(errors(text), ["`p` is used both as a variable and as a procedure"]);
}

#[test]
fn statement_functions_may_not_grow_without_end() {
    let doublings: String = (1..30).map(|n| format!("f{n}(x) = f{0}(x) + f{0}(x);", n - 1)).collect();
    let text = format!("f0(x) = x; {doublings} y = f29(y); end");
    assert_eq!(errors(&text), ["the statement functions here expand too far"]);
}
