//! Goes on after a statement that cannot be parsed.

use oxyc_ir::source::Span;

use super::ast::*;
use super::lexer::{Keyword, Token, Tokens};
use super::scan::outside_parentheses;

pub fn keywords<'t>(tokens: &'t Tokens) -> impl Iterator<Item = Keyword> + 't {
    tokens
        .list
        .iter()
        .filter_map(|token| if let Token::Keyword(keyword) = token.1 { Some(keyword) } else { None })
}

/// What takes the place of a statement that cannot be parsed, so that its blocks still match
/// and the names that it declares draw no more errors.
pub fn stand_in(tokens: &Tokens) -> StatementKind {
    let span = tokens.cooked.full_span();
    let broken = || Expr::new(span, ExprKind::Broken);
    let names = || {
        tokens.list.iter().filter_map(|&(start, token, end)| match token {
            Token::Name(text) => Some(Name { text: text.to_owned(), span: Span { start, end, ..span } }),
            _ => None,
        })
    };
    let header =
        |kind| StatementKind::Header(Header::new(kind, names().next(), names().skip(1).map(Some).collect()));
    let open = |opening| StatementKind::Open(None, opening);
    let branch = |branch| StatementKind::Branch(branch, None);
    let nameless = || Name { text: String::new(), span };
    let selector = || Association { name: nameless(), selector: broken() };
    let declared =
        || StatementKind::Declaration(Declaration::Broken(names().map(|name| name.text).collect()));
    // A `WHERE` or a `FORALL` that assigns is no construct.
    let is_whole = || outside_parentheses(&tokens.cooked.text, "=").is_none();
    let found: Vec<Keyword> = keywords(tokens).collect();
    match found[..] {
        [Keyword::If, .., Keyword::Then] => open(Opening::If(broken())),
        [Keyword::Do, ..] => {
            let label = match tokens.list.get(1) {
                Some((_, Token::Number(digits), _)) => {
                    digits.parse().ok().map(|number| Label { number, span })
                }
                _ => None,
            };
            open(Opening::Do(label, LoopControl::While(broken())))
        }
        [Keyword::Select(Selection::Case), ..] => open(Opening::SelectCase(broken())),
        [Keyword::Select(Selection::Type), ..] => open(Opening::SelectType(selector())),
        [Keyword::Select(Selection::Rank), ..] => open(Opening::SelectRank(selector())),
        [Keyword::Where, ..] if is_whole() => open(Opening::Where(broken())),
        [Keyword::Forall, ..] if is_whole() => {
            open(Opening::Forall(Concurrent { ty: None, indices: Vec::new(), mask: Some(broken()) }))
        }
        [Keyword::Block] => open(Opening::Block),
        [Keyword::Associate, ..] => {
            open(Opening::Associate(names().map(|name| Association { name, selector: broken() }).collect()))
        }
        [Keyword::Critical] => open(Opening::Critical(Vec::new())),
        [Keyword::ChangeTeam] => open(Opening::ChangeTeam(vec![broken()])),
        [Keyword::StartOn] => open(Opening::On(Vec::new())),
        [Keyword::StartParBlock] => open(Opening::ParBlock),
        [Keyword::ElseIf, ..] => branch(Branch::When(broken())),
        [Keyword::Else] => branch(Branch::Else),
        [Keyword::ElseWhere, ..] => branch(Branch::ElseWhere(Some(broken()))),
        [Keyword::Case, ..] => branch(Branch::Case(vec![broken()])),
        [Keyword::Rank] => branch(Branch::Rank(broken())),
        [Keyword::TypeIs | Keyword::ClassIs, ..] => {
            branch(Branch::ClassIs(TypeSpec::plain(TypeName::Unlimited, span)))
        }
        [Keyword::Default(selection)] => branch(Branch::Default(selection)),
        [Keyword::End(ending)] => StatementKind::End(ending, None),
        [Keyword::Contains] => StatementKind::Contains,
        [Keyword::Program] => header(UnitKind::Program),
        [Keyword::BlockData] => header(UnitKind::BlockData),
        [Keyword::Module(kind)] => header(kind),
        [Keyword::Submodule] => StatementKind::Header(Header {
            ancestors: vec![names().next().unwrap_or_else(nameless)],
            ..Header::new(UnitKind::Submodule, names().next_back(), Vec::new())
        }),
        [Keyword::Subroutine(_)] => header(UnitKind::Subroutine),
        [.., Keyword::Function(_)] => header(UnitKind::Function),
        [Keyword::TypeDefinition] => {
            let name = names().next_back().unwrap_or_else(nameless);
            StatementKind::Declaration(Declaration::Type(
                TypeDefinition::new(name, Vec::new(), Vec::new()).into(),
            ))
        }
        [Keyword::Interface | Keyword::AbstractInterface] => {
            StatementKind::Declaration(Declaration::Interface(Interface::default()))
        }
        [Keyword::Enum] => StatementKind::Declaration(Declaration::Enum(Vec::new())),
        [
            Keyword::Type(_)
            | Keyword::Derived
            | Keyword::Class
            | Keyword::Procedure
            | Keyword::Procedures
            | Keyword::Generic
            | Keyword::Final
            | Keyword::Sequence
            | Keyword::Enumerator
            | Keyword::Use
            | Keyword::Import
            | Keyword::Common
            | Keyword::Namelist
            | Keyword::CrayPointer
            | Keyword::Parameter
            | Keyword::Equivalence
            | Keyword::Implicit
            | Keyword::ImplicitNone,
            ..,
        ] => declared(),
        _ if matches!(tokens.list.first(), Some((_, Token::Attribute(_), _))) => declared(),
        [Keyword::Data] => StatementKind::Data(Vec::new()),
        _ => StatementKind::Action(Action::Broken),
    }
}
