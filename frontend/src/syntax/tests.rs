//! The shape of the tree for each part of the grammar.

use oxyc_ir::source::Sources;

use super::ast::*;
use super::tokens;
use crate::{Options, SourceForm};

/// The tree as `Debug` prints it, without places in the source or its form.
fn without_spans(unit: &Unit) -> String {
    let text = format!("{:?} {:?} {:?}", unit.header, unit.specification, unit.body);
    let pieces = text.split("Span {").map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest));
    pieces.collect::<String>().replace("form: Free", "form: Fixed")
}

/// Parses free form that has no errors, and checks that an object would keep its meaning.
fn parse(text: &str) -> File {
    let mut sources = Sources::default();
    let (file, options) = (sources.add("a.f90".to_owned(), text.into()), Options::default());
    let (tree, errors) = crate::parse(&mut sources, file, &options, &mut |_, _| None);
    assert_eq!(errors, [], "{text}");
    let statements = crate::tokenise(&mut sources, file, &options, &mut |_, _| None);
    let listing = sources.add("a.f90".to_owned(), tokens::listing("a.f90", &statements));
    let options = Options { form: Some(SourceForm::Fixed), line_length: None, backslash: true, ..options };
    let (again, errors) = crate::parse(&mut sources, listing, &options, &mut |_, _| None);
    assert_eq!(errors, [], "{}", sources.text(listing));
    let all =
        |file: &File| Vec::from_iter(file.units.iter().flat_map(Unit::with_contained).map(without_spans));
    assert_eq!(all(&again), all(&tree));
    tree
}

fn main_program(statements: &str) -> Unit {
    parse(&format!("program p\n{statements}\nend")).units.remove(0)
}

fn declarations(text: &str) -> Vec<Declaration> {
    main_program(text).specification.declarations.into_iter().map(|each| each.0).collect()
}

fn action(text: &str) -> Action {
    let NodeKind::Action(action) = main_program(text).body.remove(0).kind else { panic!("{text}") };
    action
}

fn block(text: &str) -> Block {
    let NodeKind::Block(block) = main_program(text).body.remove(0).kind else { panic!("{text}") };
    *block
}

fn list(items: &[Expr]) -> String {
    items.iter().map(spelt).collect::<Vec<_>>().join(",")
}

/// With braces round each operation.
fn spelt(expr: &Expr) -> String {
    let typed = |ty: &TypeSpec| match &ty.base {
        TypeName::Derived(name) => format!("{}::", name.text),
        base => format!("{base:?}({})::", list(&ty.selector)),
    };
    match &expr.kind {
        ExprKind::Number(text) | ExprKind::Name(Name { text, .. }) => text.clone(),
        ExprKind::String(bytes, kind, _) => format!("{kind}'{}'", bytes.escape_ascii()),
        ExprKind::Apply(name, items) => format!("{}({})", name.text, list(items)),
        ExprKind::Component(base, part) => {
            let items = part.list.as_deref().map(|items| format!("({})", list(items)));
            format!("{{{}%{}{}}}", spelt(base), part.name.text, items.unwrap_or_default())
        }
        ExprKind::Substring(base, items) => format!("{{{}}}({})", spelt(base), list(items)),
        ExprKind::Coindexed(base, items) => format!("{}[{}]", spelt(base), list(items)),
        ExprKind::Group(items) => format!("({})", list(items)),
        ExprKind::TypedLoop(ty, items) => format!("({}{})", typed(ty), list(items)),
        ExprKind::Array(ty, items) => {
            format!("[{}{}]", ty.as_deref().map(typed).unwrap_or_default(), list(items))
        }
        ExprKind::Binary(op, left, right) => {
            format!("{{{} {} {}}}", spelt(left), &op.generic_name()["operator".len()..], spelt(right))
        }
        ExprKind::Defined(op, operands) => format!("{{{} {}}}", &op.text["operator".len()..], list(operands)),
        ExprKind::Range(parts) => {
            parts.each_ref().map(|part| part.as_deref().map(spelt).unwrap_or_default()).join(":")
        }
        ExprKind::Keyword(name, value) => format!("{}={}", name.text, spelt(value)),
        other => format!("{other:?}"),
    }
}

fn names<'n>(names: impl IntoIterator<Item = &'n Name>) -> String {
    names.into_iter().map(|name| &*name.text).collect::<Vec<_>>().join(" ")
}

#[test]
fn expressions() {
    for (written, tree) in [
        ("a%b(i)%c(1)(2:3)", "{{{a%b(i)}%c(1)}}(2:3:)"),
        ("a(1)[2,*]%re", "{a(1)[2,Star]%re}"),
        ("a(::2, i::j, :n, v)", "a(::2,i::j,:n:,v)"),
        ("f(x, dim=1)", "f(x,dim=1)"),
        ("(/ (/1/), a/b /) // c", "{[[1],{a (/) b}] (//) c}"),
        ("[(i, i=1,3), n*2]", "[(i,i=1,3),{n (*) 2}]"),
        ("[(i, integer :: i=1,3)]", "[(Intrinsic(Integer)()::i,i=1,3)]"),
        ("[character(len=3) :: 'a']", "[Intrinsic(Character)(len=3)::'a']"),
        ("(/ double precision :: /)", "[Intrinsic(DoublePrecision)()::]"),
        ("[point :: p, real(k)]", "[point::p,real(k)]"),
        ("ucs4_'a' // 1_\"b\"", "{ucs4'a' (//) 1'b'}"),
        ("1._dp.x.2.e3_8", "{(.x.) 1._dp,2.e3_8}"),
        (".inv. a ** 2 .dot. b .or. c", "{(.dot.) {{(.inv.) a} (**) 2},{b (.or.) c}}"),
    ] {
        let Action::Assignment(_, value) = action(&format!("x = {written}")) else { panic!("{written}") };
        assert_eq!(spelt(&value), tree);
    }
}

#[test]
fn actions() {
    let Action::Call(callee, args) = action("call a(1)%b(c, d=2)") else { panic!() };
    assert_eq!([spelt(&callee), list(&args)], ["{a(1)%b}", "c,d=2"]);
    let Action::PointerAssignment(pointer, _) = action("do%p(0:, 1:n) => t") else { panic!() };
    assert_eq!(spelt(&pointer), "{do%p(0::,1:n:)}");
    let Action::Allocate(Some(_), made) = action("allocate (real(8) :: a(0:n), b%c[*], stat=s)") else {
        panic!()
    };
    assert_eq!([list(&made.objects), spelt(&made.stat.unwrap())], ["a(0:n:),{b%c}[Star]", "s"]);
    let Action::If(_, inner) = action("if (c) forall (integer :: i=1:n:2, j=1:i, i>j) a(i,j) = 0") else {
        panic!()
    };
    let Action::Forall(Concurrent { ty: Some(_), indices, mask: Some(_) }, _) = *inner else { panic!() };
    assert_eq!(Vec::from_iter(indices.iter().map(|index| list(&index.1))), ["1,n,2", "1,i"]);
    assert!(matches!(action("where (m) where = 1"), Action::Where(..)));
    assert!(matches!(action("where(m) = 1"), Action::Assignment(..)));
    assert!(matches!(action("write (*,*) [1] == a"), Action::Io(Verb::Write, ..)));
    assert!(matches!(action("sync images (*, stat=s)"), Action::Image(ImageControl::SyncImages, _)));
    assert!(matches!(action("error stop 1, quiet=q"), Action::Halt(Halt::ErrorStop, Some(_), Some(_))));
    assert!(matches!(action("nullify (a, b%c)"), Action::Nullify(pointers) if pointers.len() == 2));
}

#[test]
fn constructs() {
    let guards =
        block("s: select type (y => x%z)\ntype is (real(8)) s\nclass is (t)\nclass default\nend select s");
    assert!(matches!(&guards.opening, Opening::SelectType(association) if association.name.text == "y"));
    assert!(matches!(
        guards.branches[..],
        [(Branch::TypeIs(_), ..), (Branch::ClassIs(_), ..), (Branch::Default(_), ..)]
    ));
    assert_eq!(block("select rank (a)\nrank (1)\nrank (*)\nrank default\nend select").branches.len(), 3);
    let masks = block("where (a)\nelse where (b)\nelsewhere\nend where").branches;
    assert!(matches!(masks[..], [(Branch::ElseWhere(Some(_)), ..), (Branch::ElseWhere(None), ..)]));
    let named = block("wherever: if (a) then\nelse wherever\nend if wherever").branches;
    assert!(matches!(named[..], [(Branch::Else, ..)]));
    let concurrent = block("do concurrent (i=1:n) local(t) reduce(+:s) default(none)\nend do").opening;
    let Opening::Do(None, LoopControl::Concurrent(_, locality)) = concurrent else { panic!() };
    assert!(matches!(locality[..], [Locality::Local(_), Locality::Reduce(..), Locality::DefaultNone]));
    let scope = block("data: block\nreal :: a(9)\n!$oxy LOCAL a\nexit data\nend block data");
    let Specification { declarations, placements, .. } = scope.specification;
    assert_eq!([declarations.len(), placements.len(), scope.body.len()], [1, 1, 1]);
}

#[test]
fn generic_specifications_have_one_spelling() {
    let found = declarations(
        "use, intrinsic :: m, only: operator(.eq.), operator(/), operator(.a.) => operator(.b.), assignment(=), read
         public operator(//), operator(/=), write(formatted), operator",
    );
    let [Declaration::Use(used), Declaration::Attribute(_, items)] = &found[..] else { panic!() };
    let originals = names(used.names.iter().map(|each| &each.original));
    assert_eq!(originals, "operator(==) operator(/) operator(.b.) assignment(=) read");
    let listed = items.iter().map(|(ListItem::Member(Declarator { name, .. }) | ListItem::Group(name))| name);
    assert_eq!(names(listed), "operator(//) operator(/=) write(formatted) operator");
}

#[test]
fn types_and_attributes() {
    let found = declarations(
        "class(*), pointer :: a(..) => null()
         type(integer(8)), codimension[*], intent(in out) :: b
         character(len=:), allocatable :: c(:)[:]
         procedure(real), bind(c, name='d') :: d
         procedure(real_valued) e
         pointer (address, f(9))
         pointer g
         enum, bind(c); enumerator :: red = 1, green; enumerator blue; end enum",
    );
    let base =
        |index: usize| if let Declaration::Typed(ty, ..) = &found[index] { &ty.base } else { panic!() };
    assert!(matches!(
        [0, 1, 3, 4].map(base),
        [
            TypeName::Unlimited,
            TypeName::Intrinsic(BaseType::Integer),
            TypeName::Function(_),
            TypeName::Procedure(Some(_))
        ]
    ));
    assert!(
        matches!(&found[2], Declaration::Typed(_, _, entities) if entities[0].declarator.cobounds.is_some())
    );
    assert!(matches!(
        &found[5..],
        [Declaration::CrayPointers(_), Declaration::Attribute(..), Declaration::Enum(all)] if all.len() == 3
    ));
}

#[test]
fn units_hold_their_definitions_and_procedures() {
    let file = parse(
        "module procedures
           type, abstract, extends(base) :: is_round
             private
             procedure(f), pointer, nopass :: p => null()
           contains
             procedure, pass(self) :: a => b, c
             procedure(f), deferred :: d
             generic, public :: operator(+) => a, c
             final :: e
           end type
           interface operator(>)
             module procedure a, b
             pure module type(t) function f(x) result(y) bind(c)
               import :: t
             end
           end interface operator(.gt.)
         contains
           ! About g.
           impure elemental subroutine g
           contains
             real(8) function h(); end function h
           end subroutine
         end module
         submodule (procedures:parent) child
         contains
           module procedure f
           end procedure f
         end",
    );
    let headers =
        Vec::from_iter(file.units.iter().flat_map(Unit::with_contained).flat_map(|unit| &unit.header));
    assert_eq!(names(headers.iter().flat_map(|header| &header.name)), "procedures g h child f");
    assert_eq!(names(&headers[3].ancestors), "procedures parent");
    assert_eq!([headers[0].kind, headers[4].kind], [UnitKind::Module, UnitKind::ModuleProcedure]);
    assert_eq!(file.units[0].contained[0].comments[0].1, " About g.");
    let [(Declaration::Type(ty), _), (Declaration::Interface(interface), _)] =
        &file.units[0].specification.declarations[..]
    else {
        panic!()
    };
    assert!(ty.has_private_components && !ty.has_private_bindings);
    assert_eq!(names(ty.bindings.iter().flat_map(|each| [&each.name, &each.procedure])), "a b c c d f");
    assert_eq!(
        names(ty.generics[0].specifics.iter().chain(&ty.finals).chain(&interface.procedures)),
        "a c e a b"
    );
    let body = interface.bodies[0].header.as_ref().unwrap();
    assert!(body.prefixes.pure && body.prefixes.module && body.bind.is_some() && body.result.is_some());
}
