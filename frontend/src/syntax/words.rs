//! Gives the grammar the meaning of the words that it takes for plain names: attributes, suffixes and options.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::limits::EXPRESSION_DEPTH;
use oxyc_ir::source::Span;

use super::ast::*;
use super::directive::unknown_word;

type Parsed<T> = Result<T, Diagnostic>;

fn fail<T>(span: Span, message: impl Into<String>, help: impl Into<String>) -> Parsed<T> {
    Err(Diagnostic::error(span, message).with_help(help))
}

fn one_of(word: &Name, what: &str, known: &[&str]) -> Parsed<()> {
    match known.contains(&word.text.as_str()) {
        true => Ok(()),
        false => Err(unknown_word(&word.text, word.span, what, known)),
    }
}

fn misshapen<T>(span: Span, form: &str) -> Parsed<T> {
    fail(span, "this is not written as it must be", format!("it is written like `{form}`"))
}

fn set_once<T>(slot: &mut Option<T>, word: &Name, value: T) -> Parsed<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => {
            fail(word.span, format!("`{}` is given twice", word.text.to_uppercase()), "keep one of them")
        }
    }
}

fn only_name(list: Option<&[Expr]>) -> Option<&Name> {
    if let [only] = list? { only.as_name() } else { None }
}

pub fn within_depth(expr: Expr) -> Parsed<Expr> {
    if expr.depth <= EXPRESSION_DEPTH {
        return Ok(expr);
    }
    let message = format!("this expression is more than {EXPRESSION_DEPTH} operators deep");
    fail(expr.span, message, "assign parts of it to variables")
}

pub fn component(base: Expr, part: Section) -> Parsed<ExprKind> {
    Ok(ExprKind::Component(within_depth(base)?.into(), part.into()))
}

/// A header with its `RESULT` and `BIND`.
pub fn procedure(
    kind: UnitKind,
    name: Name,
    params: Vec<Option<Name>>,
    suffixes: Vec<Section>,
) -> Parsed<Header> {
    let mut header = Header::new(kind, Some(name), params);
    for suffix in suffixes {
        let word = suffix.name.clone();
        one_of(&word, "something that can follow the arguments", &["result", "bind"])?;
        match (word.text.as_str(), only_name(suffix.list.as_deref())) {
            ("bind", _) => set_once(&mut header.bind, &word, bind(suffix)?)?,
            (_, Some(result)) => set_once(&mut header.result, &word, result.clone())?,
            (_, None) => return misshapen(suffix.span, "RESULT(name)"),
        }
    }
    Ok(header)
}

pub fn bind(Section { name: word, list, span }: Section) -> Parsed<Bind> {
    let mut items = list.unwrap_or_default().into_iter().map(|item| item.kind);
    let is_c = matches!(items.next(), Some(ExprKind::Name(language)) if language.text == "c");
    match (word.text == "bind" && is_c, items.next(), items.next()) {
        (true, None, _) => Ok(Bind { name: None, span }),
        (true, Some(ExprKind::Keyword(word, name)), None) if word.text == "name" => {
            Ok(Bind { name: Some(*name), span })
        }
        _ => misshapen(span, "BIND(C)` or `BIND(C, NAME='name')"),
    }
}

const PLAIN_ATTRIBUTES: &[(&str, AttributeKind)] = &[
    ("abstract", AttributeKind::Abstract),
    ("allocatable", AttributeKind::Allocatable),
    ("asynchronous", AttributeKind::Asynchronous),
    ("contiguous", AttributeKind::Contiguous),
    ("deferred", AttributeKind::Deferred),
    ("external", AttributeKind::External),
    ("intrinsic", AttributeKind::Intrinsic),
    ("kind", AttributeKind::Kind),
    ("len", AttributeKind::Len),
    ("non_overridable", AttributeKind::NonOverridable),
    ("nopass", AttributeKind::NoPass),
    ("optional", AttributeKind::Optional),
    ("parameter", AttributeKind::Parameter),
    ("pointer", AttributeKind::Pointer),
    ("private", AttributeKind::Private),
    ("protected", AttributeKind::Protected),
    ("public", AttributeKind::Public),
    ("save", AttributeKind::Save),
    ("target", AttributeKind::Target),
    ("value", AttributeKind::Value),
    ("volatile", AttributeKind::Volatile),
];

pub fn attribute(Declarator { name, list, cobounds, span }: Declarator) -> Parsed<Attribute> {
    let inside = only_name(list.as_deref()).cloned();
    let plain = PLAIN_ATTRIBUTES.iter().find(|entry| entry.0 == name.text);
    let kind = match (name.text.as_str(), list, cobounds) {
        ("bind", list, None) => AttributeKind::Bind(bind(Section { name, list, span })?),
        ("dimension", Some(bounds), None) => AttributeKind::Dimension(bounds),
        ("dimension", ..) => return misshapen(span, "DIMENSION(10, 0:n)"),
        ("codimension", None, Some(bounds)) => AttributeKind::Codimension(bounds),
        ("codimension", ..) => return misshapen(span, "CODIMENSION[*]"),
        ("extends", _, None) if let Some(parent) = inside.clone() => AttributeKind::Extends(parent),
        ("extends", ..) => return misshapen(span, "EXTENDS(parent)"),
        ("pass", list, None) if list.is_some() == inside.is_some() => AttributeKind::Pass(inside),
        ("pass", ..) => return misshapen(span, "PASS` or `PASS(name)"),
        ("intent", _, cobounds) => {
            AttributeKind::Intent(match (inside.as_ref().map(|name| &*name.text), cobounds) {
                (Some("in"), None) => Intent::In,
                (Some("out"), None) => Intent::Out,
                (Some("inout"), None) => Intent::InOut,
                _ => return misshapen(span, "INTENT(IN)`, `INTENT(OUT)` or `INTENT(INOUT)"),
            })
        }
        (_, None, None) if let Some((_, kind)) = plain => kind.clone(),
        (word, ..) if plain.is_some() => return misshapen(span, &word.to_uppercase()),
        (word, ..) => {
            let mut known = vec!["bind", "codimension", "dimension", "extends", "intent", "pass"];
            known.extend(PLAIN_ATTRIBUTES.iter().map(|entry| entry.0));
            known.sort_unstable();
            return Err(unknown_word(word, name.span, "an attribute", &known));
        }
    };
    Ok(Attribute { kind, span })
}

/// The attribute that starts a statement.
pub fn statement_attribute(name: Name, list: Option<Vec<Expr>>) -> Parsed<Attribute> {
    let span = name.span;
    match (name.text.as_str(), &list) {
        ("dimension", None) => Ok(Attribute { kind: AttributeKind::Dimension(Vec::new()), span }),
        ("codimension", None) => Ok(Attribute { kind: AttributeKind::Codimension(Vec::new()), span }),
        ("dimension", Some(_)) => misshapen(span, "DIMENSION a(10), b(0:n)"),
        _ => attribute(Declarator { name, list, cobounds: None, span }),
    }
}

/// The type in the parentheses of `CLASS`.
pub fn class(ty: TypeSpec) -> Parsed<TypeSpec> {
    match ty.base {
        TypeName::Derived(name) => Ok(TypeSpec { base: TypeName::Class(name), ..ty }),
        _ => fail(ty.span, "an intrinsic type cannot be a class", "name a derived type, or write `CLASS(*)`"),
    }
}

pub fn use_statement(
    nature: Option<Name>,
    module: Name,
    (only, names): (Option<Name>, Vec<Rename>),
) -> Parsed<Declaration> {
    nature
        .iter()
        .try_for_each(|word| one_of(word, "a nature of modules", &["intrinsic", "non_intrinsic"]))?;
    only.iter().try_for_each(|word| one_of(word, "a word of `USE`", &["only"]))?;
    if let Some(alone) = names.iter().find(|name| only.is_none() && name.local.span == name.original.span) {
        return fail(
            alone.local.span,
            "this renames nothing",
            "write `ONLY:` before the list, or `new => old`",
        );
    }
    let is_intrinsic = nature.map(|word| word.text == "intrinsic");
    Ok(Declaration::Use(Use { module, is_intrinsic, only: only.is_some(), names }))
}

pub fn import(word: Name, names: Option<Vec<Name>>) -> Parsed<Import> {
    match (word.text.as_str(), names) {
        ("all", None) => Ok(Import::All),
        ("none", None) => Ok(Import::Only(Vec::new())),
        ("only", Some(names)) => Ok(Import::Only(names)),
        _ => misshapen(word.span, "IMPORT, ALL`, `IMPORT, NONE` or `IMPORT, ONLY: a, b"),
    }
}

pub fn implicit_none(list: &[Expr]) -> Parsed<Declaration> {
    let (mut types, mut externals) = (list.is_empty(), false);
    for item in list {
        match item.as_name().map(|name| name.text.as_str()) {
            Some("type") => types = true,
            Some("external") => externals = true,
            _ => return misshapen(item.span, "IMPLICIT NONE (TYPE, EXTERNAL)"),
        }
    }
    Ok(Declaration::ImplicitNone { types, externals })
}

/// Parts what follows `CALL` into the callee and its arguments.
pub fn call(Expr { kind, span, .. }: Expr) -> Parsed<Action> {
    Ok(match kind {
        ExprKind::Name(name) => Action::Call(Expr::new(span, ExprKind::Name(name)), Vec::new()),
        ExprKind::Apply(name, args) => Action::Call(Expr::new(name.span, ExprKind::Name(name)), args),
        ExprKind::Component(base, mut part) => {
            let args = part.list.take().unwrap_or_default();
            part.span = part.name.span;
            Action::Call(Expr::new(base.span.to(part.span), ExprKind::Component(base, part)), args)
        }
        _ => return misshapen(span, "CALL name(a, b)` or `CALL object%name(a, b)"),
    })
}

pub fn allocation(list: Vec<Expr>, allocates: bool) -> Parsed<Allocation> {
    let mut found = Allocation { objects: Vec::new(), stat: None, errmsg: None, source: None, mold: None };
    let known = &["stat", "errmsg", "source", "mold"][..if allocates { 4 } else { 2 }];
    for item in list {
        match item.kind {
            ExprKind::Name(_) | ExprKind::Apply(..) | ExprKind::Component(..) | ExprKind::Coindexed(..) => {
                found.objects.push(item)
            }
            ExprKind::Keyword(word, value) if !found.objects.is_empty() => {
                one_of(&word, "an option of this statement", known)?;
                let slot = match word.text.as_str() {
                    "stat" => &mut found.stat,
                    "errmsg" => &mut found.errmsg,
                    "source" => &mut found.source,
                    _ => &mut found.mold,
                };
                set_once(slot, &word, value)?;
            }
            _ => {
                return fail(
                    item.span,
                    "a variable must stand here",
                    "name an allocatable variable or a pointer",
                );
            }
        }
    }
    Ok(found)
}

pub fn quiet(option: Option<(Name, Expr)>) -> Parsed<Option<Expr>> {
    option.map(|(word, value)| one_of(&word, "an option of `STOP`", &["quiet"]).map(|()| value)).transpose()
}

/// What `SELECT TYPE` or `SELECT RANK` goes by, where no name is given to it.
pub fn selector(selector: Expr) -> Parsed<Association> {
    match selector.as_name().cloned() {
        Some(name) => Ok(Association { name, selector }),
        None => fail(selector.span, "this selector needs a name", "write `name =>` before it"),
    }
}

pub fn locality(word: Name, operator: Option<Name>, names: Vec<Name>) -> Parsed<Locality> {
    one_of(&word, "a locality", &["local", "local_init", "shared", "reduce", "default"])?;
    Ok(match (word.text.as_str(), operator) {
        ("local", None) => Locality::Local(names),
        ("local_init", None) => Locality::LocalInit(names),
        ("shared", None) => Locality::Shared(names),
        ("reduce", Some(operator)) => Locality::Reduce(operator, names),
        ("default", None) if matches!(&names[..], [only] if only.text == "none") => Locality::DefaultNone,
        _ => return misshapen(word.span, "LOCAL(a, b) REDUCE(+: s) DEFAULT(NONE)"),
    })
}
