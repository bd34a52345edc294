//! Calls through an explicit interface: each actual argument is matched with its dummy, and checked against it.

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::print::type_name;
use oxyc_ir::source::Span;

use super::failure::{Checked, REPORTED, fail, not_built};
use super::interface::EXTERNAL_VALUE;
use super::pointer::{Mold, entry_of};
use super::resolver::Resolver;
use super::written::keyword;
use crate::intrinsic;
use crate::sema::expr::{Actual, Argument, Call, Expr, ExprKind, Procedure};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::Jump;
use crate::sema::symbol::{Entity, Intent, Interface};
use crate::syntax::ast::{self, ExprKind as Written};
use crate::syntax::directive::nearest;

const CIRCULAR: &str = "in a bound, a function whose own declarations are still to be read is";

/// An actual argument, before its dummy is known.
#[derive(Clone)]
pub struct Given<'a> {
    pub keyword: Option<ast::Name>,
    /// The object of a binding has no place in the list.
    pub written: Option<&'a ast::Expr>,
    pub span: Span,
    pub passed: Passed,
}

#[derive(Clone)]
pub enum Passed {
    Actual(Actual),
    Null(Mold),
    AlternateReturn(Jump),
}

/// What a name with a list after it comes to.
pub enum Reference {
    /// With its alternate returns.
    Call(Call, Vec<Jump>),
    /// It is this symbol, which has no explicit interface.
    Other(SymbolId),
}

impl<'a> Resolver<'a> {
    pub fn explicit_call(
        &mut self,
        id: SymbolId,
        name: &'a ast::Name,
        list: &'a [ast::Expr],
        is_function: bool,
    ) -> Checked<Reference> {
        let symbol = &self.symbols[id];
        let generic = match &symbol.entity {
            Entity::Generic(generic) => Some(generic.clone()),
            _ if symbol.interface.is_some() => None,
            _ => return Ok(Reference::Other(id)),
        };
        let given = list.iter().map(|item| self.given(item)).collect::<Checked<Vec<_>>>()?;
        let mut callee = id;
        if let Some(generic) = generic {
            let extends = if is_function {
                Self::is_intrinsic_function(&name.text)
            } else {
                intrinsic::subroutine(&name.text).is_some()
            };
            match self.specific(&generic, &given, is_function) {
                Some(specific) => callee = specific,
                None if let Some(ty) =
                    generic.homonym.filter(|&id| matches!(self.symbols[id].entity, Entity::Type(_))) =>
                {
                    return Ok(Reference::Other(ty));
                }
                None if extends => {
                    return Ok(Reference::Other(self.symbols.unnamed(
                        self.unit_scope,
                        &name.text,
                        name.span,
                    )));
                }
                None => return self.no_specific(&self.symbols[id].name, &generic, &given, name.span),
            }
        }
        self.check_kind_of_call(callee, name, is_function)?;
        self.checked_call(callee, given, name.span).map(|(call, exits)| Reference::Call(call, exits))
    }

    pub fn check_kind_of_call(&self, callee: SymbolId, name: &ast::Name, is_function: bool) -> Checked<()> {
        let symbol = &self.symbols[callee];
        if symbol.interface.as_ref().is_some_and(|interface| interface.result.is_some() != is_function) {
            let (what, help) = match is_function {
                true => ("a subroutine, which has no value", "run it with `CALL`"),
                false => ("a function, not a subroutine", "use its value, as in an assignment"),
            };
            let error = Diagnostic::error(name.span, format!("`{}` is {what}", name.text));
            return Err(error.with_label(symbol.span, "declared here").with_help(help).into());
        }
        Ok(())
    }

    pub fn given(&mut self, item: &'a ast::Expr) -> Checked<Given<'a>> {
        let (keyword, written) = keyword(item);
        let passed = match written.kind {
            Written::AlternateReturn(label) => Passed::AlternateReturn(self.jump(label)?),
            _ if let Some(mold) = self.null(written)? => Passed::Null(mold),
            _ => Passed::Actual(self.actual(written)?),
        };
        Ok(Given { keyword: keyword.cloned(), written: Some(written), span: written.span, passed })
    }

    /// Of a procedure that has an explicit interface.
    pub fn checked_call(
        &mut self,
        id: SymbolId,
        given: Vec<Given<'a>>,
        span: Span,
    ) -> Checked<(Call, Vec<Jump>)> {
        self.check_shared(id, span);
        let callee = self.callee(id, span, "a procedure")?;
        self.own().outer.insert(id);
        self.call_of(callee, given, span)
    }

    pub fn call_of(
        &mut self,
        callee: Procedure,
        given: Vec<Given<'a>>,
        span: Span,
    ) -> Checked<(Call, Vec<Jump>)> {
        let id = callee.symbol().expect("it is no intrinsic");
        let interface = self.symbols[id].interface.clone().expect("it has an explicit interface");
        let places = self.places(id, &interface, &given, span)?;
        if self.is_foreign(&callee)
            && interface.dummies.iter().flatten().any(|&id| self.symbols[id].attributes.copied)
        {
            return not_built(span, EXTERNAL_VALUE);
        }
        // gfortran counts such a length in characters, and `oxyc` in bytes.
        let is_wide =
            |&id: &SymbolId| self.symbols[id].attributes.ucs4 && self.symbols[id].attributes.deferred_length;
        if self.is_foreign(&callee)
            && interface.dummies.iter().flatten().chain(&interface.result).any(is_wide)
        {
            return not_built(span, "a deferred length of kind 4 in an external procedure is");
        }
        let mut given: Vec<_> = given.into_iter().map(Some).collect();
        let (mut args, mut exits) = (Vec::new(), Vec::new());
        for (dummy, place) in interface.dummies.iter().zip(places) {
            match (*dummy, place.and_then(|place| given[place].take())) {
                (Some(dummy), Some(Given { passed: Passed::Actual(actual), span, .. })) => {
                    args.push(self.associate_with(dummy, actual, &interface, span)?)
                }
                (Some(dummy), Some(Given { passed: Passed::Null(_), span, .. })) => {
                    let own = self.symbols[dummy].attributes;
                    args.push(match () {
                        () if own.is_movable() || own.callable => {
                            Actual::Reference(self.null_for(dummy, span))
                        }
                        () if own.optional => self.absent(dummy, span),
                        () => {
                            return fail(
                                span,
                                "only a pointer or an optional argument takes `NULL()`",
                                "pass a value",
                            );
                        }
                    })
                }
                (None, Some(Given { passed: Passed::AlternateReturn(exit), .. })) => exits.push(exit),
                (_, Some(Given { span, .. })) => {
                    return fail(span, "a label goes with a `*`, and nothing else does", "correct the order");
                }
                (dummy, None) => args.extend(dummy.map(|dummy| self.absent(dummy, span))),
            }
        }
        if interface.is_elemental {
            self.check_conform(args.iter().filter_map(data))?;
        }
        Ok((Call { callee, args }, exits))
    }

    fn absent(&self, dummy: SymbolId, span: Span) -> Actual {
        match self.symbols[dummy].variable() {
            Some(variable) => Actual::Absent(variable.ty),
            None => {
                let has_length =
                    matches!(self.symbols[dummy].entity, Entity::DummyProcedure { has_length: true });
                let null = Expr::int(Type::LONG, 0, span);
                Actual::Procedure(Procedure::At(dummy, null.clone().into()), has_length.then_some(null))
            }
        }
    }

    /// For each dummy, which of the arguments is its own.
    fn places(
        &self,
        id: SymbolId,
        interface: &Interface,
        given: &[Given],
        span: Span,
    ) -> Checked<Vec<Option<usize>>> {
        let callee = &self.symbols[id];
        let names: Vec<_> = interface
            .dummies
            .iter()
            .map(|dummy| dummy.map_or("*", |dummy| &self.symbols[dummy].name))
            .collect();
        let error = |span, message: String, help: Option<String>| {
            let form = || format!("it is written `{}({})`", callee.name, names.join(", "));
            let error = Diagnostic::error(span, message).with_label(callee.span, "declared here");
            Err(error.with_help(help.unwrap_or_else(form)).into())
        };
        let mut places = vec![None; names.len()];
        for (position, each) in given.iter().enumerate() {
            let place = match &each.keyword {
                None if given[..position].iter().any(|earlier| earlier.keyword.is_some()) => {
                    return error(each.span, "this needs a keyword, as it follows one".to_owned(), None);
                }
                None if position < names.len() => position,
                None => {
                    return error(
                        each.span,
                        format!("`{}` does not take this many arguments", callee.name),
                        None,
                    );
                }
                Some(word) => match names.iter().position(|name| *name == word.text) {
                    Some(place) => place,
                    None => {
                        let meant =
                            nearest(&word.text, names.iter().copied()).filter(|meant| meant.len() > 2);
                        let message = format!("`{}` has no argument `{}`", callee.name, word.text);
                        return error(
                            word.span,
                            message,
                            meant.map(|meant| format!("did you mean `{meant}`?")),
                        );
                    }
                },
            };
            if places[place].replace(position).is_some() {
                return error(each.span, format!("`{}` is given twice", names[place]), None);
            }
        }
        let is_optional =
            |place: usize| interface.dummies[place].is_some_and(|id| self.symbols[id].attributes.optional);
        match (0..names.len()).find(|&place| places[place].is_none() && !is_optional(place)) {
            Some(place) => {
                error(span, format!("`{}` needs the argument `{}`", callee.name, names[place]), None)
            }
            None => Ok(places),
        }
    }

    /// Whether a generic's specific takes these arguments, by their types, kinds and ranks.
    pub fn accepts(&self, id: SymbolId, interface: &Interface, given: &[Given]) -> bool {
        let Ok(places) = self.places(id, interface, given, self.span) else { return false };
        interface.dummies.iter().zip(places).all(|(dummy, place)| {
            let Some(place) = place else { return true };
            let Some((id, dummy)) = dummy.map(|dummy| (dummy, &self.symbols[dummy])) else {
                return matches!(given[place].passed, Passed::AlternateReturn(_));
            };
            let takes_procedure =
                dummy.attributes.callable || matches!(dummy.entity, Entity::DummyProcedure { .. });
            let takes = |ty, rank| {
                let has_rank = rank == dummy.rank || interface.is_elemental || dummy.attributes.assumed_rank;
                dummy.variable().is_some()
                    && !takes_procedure
                    && (dummy.attributes.unchecked || self.symbols.admits(id, ty) && has_rank)
            };
            match &given[place].passed {
                Passed::Actual(Actual::Reference(value))
                    if self.symbols.is_ucs4(value) != dummy.attributes.ucs4 =>
                {
                    false
                }
                Passed::Actual(Actual::Procedure(procedure, _)) => {
                    let results = self.interface_of(procedure).zip(dummy.interface.as_deref());
                    takes_procedure && results.is_none_or(|(a, b)| self.result_type(a) == self.result_type(b))
                }
                Passed::Actual(actual) => data(actual).is_some_and(|value| {
                    let own = self.symbols.attributes_of(value);
                    // An allocatable and a pointer tell two specifics apart.
                    let clashes = (dummy.attributes.allocatable && !own.allocatable)
                        || (dummy.attributes.pointer && own.allocatable && !own.target);
                    takes(value.ty, value.rank) && !clashes
                }),
                Passed::Null(mold) => mold.is_none_or(|(ty, rank)| takes(ty, rank)),
                Passed::AlternateReturn(_) => false,
            }
        })
    }

    fn interface_of(&self, procedure: &Procedure) -> Option<&Interface> {
        self.symbols[procedure.symbol()?].interface.as_deref()
    }

    fn result_type(&self, interface: &Interface) -> Option<Type> {
        Some(self.symbols[interface.result?].variable()?.ty)
    }

    /// Checks an actual argument against its dummy, and gives it as that takes it.
    fn associate_with(
        &mut self,
        id: SymbolId,
        actual: Actual,
        interface: &Interface,
        span: Span,
    ) -> Checked<Actual> {
        let dummy = &self.symbols[id];
        let error = |found: &str, help: &str| {
            let message = format!("this is {found}, but `{}` is {}", dummy.name, self.describe_dummy(id));
            Err(Diagnostic::error(span, message)
                .with_label(dummy.span, "declared here")
                .with_help(help)
                .into())
        };
        let value = match (&dummy.entity, &actual) {
            _ if dummy.is_broken => return Err(REPORTED),
            (Entity::DummyProcedure { .. }, Actual::Procedure(procedure, _)) => {
                return procedure
                    .symbol()
                    .map_or(Ok(()), |own| self.check_agrees(own, id, None, span))
                    .map(|()| actual);
            }
            (_, Actual::Procedure(procedure, _)) if dummy.attributes.callable => {
                return Ok(Actual::Reference(entry_of(procedure.clone(), span)));
            }
            (_, Actual::Reference(value)) if self.symbols.attributes_of(value).callable => {
                let pointer = Procedure::At(id, value.clone().into());
                let is_pointer = dummy.attributes.callable;
                return Ok(if is_pointer {
                    actual
                } else {
                    Actual::Procedure(pointer, self.result_length(id, span))
                });
            }
            _ if dummy.attributes.callable => return error("no procedure", "pass a pointer to one"),
            // A dummy with no `EXTERNAL` is known for a procedure only where it is called.
            (Entity::Variable(_), Actual::Procedure(..))
                if dummy.rank == 0 && dummy.attributes.intent.is_none() =>
            {
                return Ok(actual);
            }
            (_, Actual::Hollerith(_)) => return Ok(actual),
            (_, Actual::Reference(_)) if dummy.attributes.unchecked => return Ok(actual),
            (Entity::Variable(_), _) if let Some(value) = data(&actual) => value,
            (Entity::Undecided, _) => return not_built(span, CIRCULAR),
            (_, Actual::Procedure(..)) => return error("a procedure", "give it its arguments"),
            _ => return error("no procedure", "pass the name of a procedure, or declare it `EXTERNAL`"),
        };
        let found = self.describe_value(value.ty, value.rank);
        if !self.symbols.admits(id, value.ty) {
            return error(&found, "convert it, or declare the two alike");
        }
        if dummy.attributes.polymorphic {
            self.check_polymorphic_string(value)?;
        }
        if self.symbols.is_ucs4(value) != dummy.attributes.ucs4 {
            return error(
                &format!("a string of kind {}", self.kind_of(value)),
                "declare the two with one kind",
            );
        }
        let (own, whole) = (dummy.attributes, self.symbols.attributes_of(value));
        let is_variable = value.designator().is_some();
        // The callee then works on the argument's own dope vector.
        let is_shared = own.allocatable || (own.pointer && own.intent != Some(Intent::In));
        if is_shared
            && (own.allocatable, own.pointer) == (whole.allocatable, whole.pointer)
            && (value.ty, whole.polymorphic, whole.deferred_length)
                != (self.var(id).ty, own.polymorphic, own.deferred_length)
        {
            return error(
                "declared in another way",
                "give the two one type, and make both polymorphic or neither",
            );
        }

        // An array of known shape takes the elements from any one on, and one of strings takes any characters.
        let is_element = value.designator().is_some_and(|designator| !designator.subscripts.is_empty());
        match (value.rank, dummy.rank) {
            (1.., 0) if interface.is_elemental => {}
            _ if own.assumed_rank
                && (self.read(value.clone()).is_err()
                    || own.contiguous && whole.assumed_rank && !whole.contiguous) =>
            {
                return not_built(span, "such an argument for a dummy of assumed rank is");
            }
            _ if value.ty == Type::Char && self.symbols.is_unlimited(self.var(id).ty) && !own.polymorphic => {
                return not_built(span, "a string for such a `TYPE(*)` is");
            }
            (0, _) if own.explicit_shape && !is_element => return error(&found, "pass an array"),
            _ if own.explicit_shape => {}
            _ if own.described && value.rank != dummy.rank && !own.assumed_rank => {
                return error(&found, "give it the same rank");
            }
            _ if own.allocatable && !(whole.allocatable && is_variable) => {
                return error("not `ALLOCATABLE`", "pass an allocatable variable");
            }
            _ if is_shared && own.pointer && !whole.pointer => return error("no pointer", "pass a pointer"),
            _ if own.pointer => self.check_target(value)?,
            _ if own.polymorphic
                && value.rank > 0
                && is_variable
                && !matches!(value.kind, ExprKind::Designator(_)) =>
            {
                return not_built(span, "a substring of each element as a polymorphic argument is");
            }
            _ if dummy.attributes.described => drop(self.read(value.clone())?),
            (1.., 0) => return error(&found, "pass one element, or make the procedure `ELEMENTAL`"),
            (0, 1..) if !is_element && value.ty != Type::Char => return error(&found, "pass an array"),
            _ => {}
        }
        if matches!(dummy.attributes.intent, Some(Intent::Out | Intent::InOut)) {
            match value.designator().filter(|_| matches!(actual, Actual::Reference(_))) {
                Some(_) if own.is_movable() => self.check_movable(value)?,
                Some(designator) => self.check_variable(designator, span)?,
                None if whole.pointer => {}
                None => {
                    let error =
                        Diagnostic::error(span, format!("`{}` needs a variable to change", dummy.name));
                    let error = error.with_label(dummy.span, "its `INTENT` is `OUT` or `INOUT`");
                    return Err(error.with_help("assign the value to a variable, and pass that").into());
                }
            }
        }
        Ok(match actual {
            Actual::Reference(string) if own.value && string.ty == Type::Char => {
                let code = intrinsic::function("ichar").expect("`ICHAR` is an intrinsic");
                let code = ExprKind::Intrinsic(code, vec![Some(Argument::Value(string)), None]);
                Actual::Value(Expr::scalar(Type::Int(1), code, span))
            }
            Actual::Reference(value) if own.value => Actual::Value(value),
            actual => actual,
        })
    }

    /// The value of a call of a function that has an explicit interface.
    pub fn function_value(&mut self, call: Call, span: Span) -> Checked<Expr> {
        let Some(result) = call.result(self.symbols).map(|result| &self.symbols[result]) else {
            let declared = call.callee.symbol().and_then(|id| self.symbols[id].result_type);
            return match declared.filter(|ty| ty.is_value()) {
                Some(ty) => Ok(Expr::scalar(ty, ExprKind::Call(call.into(), None), span)),
                None => fail(span, "the type of this function is not known", "give it an explicit interface"),
            };
        };
        let variable = match result.variable() {
            _ if result.is_broken => return Err(REPORTED),
            Some(variable) => variable,
            None => return not_built(span, CIRCULAR),
        };
        let length = match (variable.ty, &variable.length, &call.callee) {
            _ if result.attributes.deferred_length => None,
            (Type::Char, None, &Procedure::Dummy(dummy)) => {
                Some(Expr::scalar(Type::LONG, ExprKind::Length(dummy), span))
            }
            (Type::Char, None, _) => {
                let message = format!("the length of `{}` must be known where it is called", result.name);
                return fail(span, message, "declare it with a length in place of `*`");
            }
            (_, length, _) => length.clone(),
        };
        if !result.attributes.described {
            self.check_result(&call.callee, variable.ty, span)?;
        }
        let each = call
            .args
            .iter()
            .filter_map(data)
            .filter(|_| call.interface(self.symbols).is_some_and(|own| own.is_elemental));
        let rank = each.map(|value| value.rank).max().unwrap_or(result.rank);

        Ok(Expr { ty: variable.ty, rank, kind: ExprKind::Call(call.into(), length.map(Box::new)), span })
    }

    pub fn describe_value(&self, ty: Type, rank: usize) -> String {
        let derived = self.symbols.type_of(ty).map(|(symbol, _)| format!("TYPE({})", symbol.name));
        let unlimited = self.symbols.is_unlimited(ty).then(|| "CLASS(*)".to_owned());
        let name = derived.or(unlimited).unwrap_or_else(|| type_name(ty).to_uppercase());
        if rank == 0 { name } else { format!("{name} of rank {rank}") }
    }

    pub fn describe_dummy(&self, id: SymbolId) -> String {
        match self.symbols[id].variable().filter(|_| !self.symbols[id].attributes.callable) {
            Some(variable) => self.describe_value(variable.ty, self.symbols[id].rank),
            None => "a procedure".to_owned(),
        }
    }

    pub fn describe_given(&self, given: &Given) -> String {
        let kind = match &given.passed {
            Passed::Actual(actual) if let Some(value) = data(actual) => {
                self.describe_value(value.ty, value.rank)
            }
            Passed::Actual(Actual::Procedure(..)) => "a procedure".to_owned(),
            Passed::Actual(_) => "a Hollerith constant".to_owned(),
            Passed::Null(_) => "NULL()".to_owned(),
            Passed::AlternateReturn(_) => "a label".to_owned(),
        };
        given.keyword.as_ref().map_or(kind.clone(), |word| format!("{} = {kind}", word.text))
    }
}

/// What an argument passes, unless that is a procedure or has no type.
fn data(actual: &Actual) -> Option<&Expr> {
    match actual {
        Actual::Reference(value) | Actual::Value(value) => Some(value),
        _ => None,
    }
}
