//! Input and output statements: their specifiers, formats and items.

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;

use super::convert::as_string;
use super::expression::scalar;
use super::failure::{Checked, fail, mismatch, not_built};
use super::resolver::Resolver;
use super::written::{implied_do, keyword};
use crate::sema::expr::{Designator, Expr};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::*;
use crate::sema::symbol::Entity;
use crate::syntax::ast;
use crate::syntax::ast::Target;
use crate::syntax::directive::unknown_word;
use crate::types::INTEGER;

/// What an `OPEN` sets with a string, and an `INQUIRE` may ask for.
const MODES: &[&str] = &[
    "access",
    "form",
    "blank",
    "position",
    "action",
    "delim",
    "pad",
    "convert",
    "decimal",
    "encoding",
    "sign",
    "round",
    "asynchronous",
];
const OTHER_OPTIONS: &[&str] = &["file", "status", "advance"];
const TEXT_ANSWERS: &[&str] =
    &["name", "sequential", "direct", "stream", "formatted", "unformatted", "read", "write", "readwrite"];
/// Those of `READ` and `WRITE` alike.
const TRANSFER: &[&str] = &["fmt", "nml", "rec", "pos", "advance", "decimal", "round", "asynchronous", "id"];
const NUMBER_ANSWERS: &[&str] = &["number", "recl", "nextrec", "size", "pos"];
const LOGICAL_ANSWERS: &[&str] = &["exist", "opened", "named", "pending"];

fn keywords(verb: Verb) -> Vec<&'static str> {
    let own: &[&[&str]] = match verb {
        Verb::Read => &[TRANSFER, &["end", "eor", "size", "blank", "pad"]],
        Verb::Write => &[TRANSFER, &["delim", "sign"]],
        Verb::Wait => &[&["id", "end", "eor"]],
        Verb::Open => &[&["file", "status", "recl", "newunit"], MODES],
        Verb::Close => &[&["status"]],
        Verb::Inquire => &[&["file", "iolength", "id"], MODES, TEXT_ANSWERS, NUMBER_ANSWERS, LOGICAL_ANSWERS],
        Verb::Rewind | Verb::Backspace | Verb::Endfile | Verb::Flush => &[],
    };
    [&["unit", "err", "iostat", "iomsg"], &own.concat()[..]].concat()
}

/// The specifiers of a statement that are not yet dealt with, in the order written.
struct Control<'a>(Vec<(&'static str, &'a ast::Expr)>);

impl<'a> Control<'a> {
    fn new(verb: Verb, list: &'a [ast::Expr]) -> Checked<Self> {
        let known = keywords(verb);
        let mut control = Control(Vec::new());
        for (position, item) in list.iter().enumerate() {
            let (word, value) = match (keyword(item), position) {
                ((Some(name), value), _)
                    if let Some(word) = known.iter().find(|word| **word == name.text) =>
                {
                    (*word, value)
                }

                ((Some(name), _), _) => {
                    return Err(
                        unknown_word(&name.text, name.span, "a specifier of this statement", &known).into()
                    );
                }
                (_, 0) => ("unit", item),
                (_, 1) if known.contains(&"fmt") => ("fmt", item),
                _ => {
                    return fail(
                        item.span,
                        "this needs a keyword",
                        "only the unit and the format can go without",
                    );
                }
            };
            if control.0.iter().any(|(earlier, _)| *earlier == word) {
                return fail(
                    item.span,
                    format!("`{}=` is given twice", word.to_uppercase()),
                    "keep one of them",
                );
            }
            control.0.push((word, value));
        }
        Ok(control)
    }

    fn take(&mut self, word: &str) -> Option<&'a ast::Expr> {
        self.0.iter().position(|(given, _)| *given == word).map(|index| self.0.remove(index).1)
    }
}

/// The generic by which procedures may transfer a statement's items. A format asks for them with `DT`.
fn generic_for(is_input: bool, format: &Format) -> Option<String> {
    let has_dt = |text: &[u8]| {
        let mut quote = None;
        let is_code = |&byte: &u8| {
            if quote.is_none_or(|open| open == byte) && matches!(byte, b'"' | b'\'') {
                quote = quote.xor(Some(byte));
            }
            quote.is_none() && byte != b' '
        };
        text.to_ascii_lowercase()
            .into_iter()
            .filter(is_code)
            .collect::<Vec<_>>()
            .windows(2)
            .any(|pair| pair == b"dt")
    };
    let form = match format {
        Format::Unformatted => "unformatted",
        Format::String(text) if text.as_string().is_some_and(|text| !has_dt(text)) => return None,
        _ => "formatted",
    };
    Some(format!("{}({form})", if is_input { "read" } else { "write" }))
}

type Specifiers = Vec<(&'static str, Expr)>;

impl<'a> Resolver<'a> {
    pub fn io(&mut self, verb: Verb, list: &'a [ast::Expr], items: &'a [ast::Expr]) -> Checked<Io> {
        let mut control = Control::new(verb, list)?;
        if let Some(answer) = control.take("iolength") {
            if let Some((_, other)) = control.0.first() {
                return fail(other.span, "`IOLENGTH=` must stand alone", "ask this in another `INQUIRE`");
            }
            if items.is_empty() {
                return fail(
                    answer.span,
                    "`IOLENGTH=` has no items to measure",
                    "list them after the parentheses",
                );
            }
            let items = self.items(items, false, None)?;
            let kind = IoKind::Length(self.result(answer, Type::LONG)?, items);
            return Ok(Io { kind, specifiers: Vec::new(), handlers: Handlers::default() });
        }
        // Each transfer is complete when its statement ends, so nothing tells one from another.
        control.take("id").map(|id| self.number(id, INTEGER)).transpose()?;
        let (status, message) = (control.take("iostat"), control.take("iomsg"));
        let jumps = self.handler_jumps(&mut control)?;
        let (kind, specifiers) = match items.first() {
            _ if matches!(verb, Verb::Read | Verb::Write) => {
                self.transfer(verb == Verb::Read, control, items)?
            }
            Some(item) => {
                return fail(
                    item.span,
                    "this statement takes no items",
                    "remove what follows its parentheses",
                );
            }
            None => self.file_statement(verb, control)?,
        };
        // An error that is not handled ends the program, so nothing could read its message.
        let message = message.filter(|_| status.is_some() || !jumps.is_empty());
        let message = message.map(|message| self.result(message, Type::Char)).transpose()?;
        let status = status.map(|status| self.result(status, Type::INT)).transpose()?;
        Ok(Io { kind, specifiers, handlers: Handlers { jumps, status, message } })
    }

    fn handler_jumps(&mut self, control: &mut Control<'a>) -> Checked<Vec<(IoCondition, Jump)>> {
        let mut jumps = Vec::new();
        for (word, condition) in
            [("err", IoCondition::Error), ("end", IoCondition::EndOfFile), ("eor", IoCondition::EndOfRecord)]
        {
            let Some(written) = control.take(word) else { continue };
            let Some(label) = written.as_label() else {
                return fail(
                    written.span,
                    "a label must stand here",
                    "give the label of the statement to go to",
                );
            };
            jumps.push((condition, self.jump(label)?));
        }
        Ok(jumps)
    }

    fn unit_number(&mut self, written: Option<&'a ast::Expr>) -> Checked<Expr> {
        match written {
            Some(written) => self.number(written, INTEGER),
            None => fail(self.span, "this statement names no unit", "give its number first"),
        }
    }

    fn specifiers(&mut self, control: Control<'a>) -> Checked<Specifiers> {
        let specifier = |(word, value)| {
            Ok((
                word,
                if MODES.contains(&word) || OTHER_OPTIONS.contains(&word) {
                    self.string(value)?
                } else {
                    self.index(value)?
                },
            ))
        };
        control.0.into_iter().map(specifier).collect()
    }

    fn file_statement(&mut self, verb: Verb, mut control: Control<'a>) -> Checked<(IoKind, Specifiers)> {
        let unit = control.take("unit");
        let subject = match verb {
            Verb::Inquire if let Some(file) = control.take("file") => Subject::File(self.string(file)?),
            Verb::Open if let Some(variable) = control.take("newunit") => {
                Subject::NewUnit(self.result(variable, Type::INT)?)
            }
            _ => Subject::Unit(self.unit_number(unit)?),
        };
        if verb != Verb::Inquire {
            return Ok((IoKind::File(verb, subject, Vec::new()), self.specifiers(control)?));
        }
        let question = |(word, variable)| {
            let (answer, ty) = match word {
                _ if MODES.contains(&word) || TEXT_ANSWERS.contains(&word) => (Answer::String, Type::Char),
                _ if NUMBER_ANSWERS.contains(&word) => (Answer::Number, Type::LONG),
                _ => (Answer::Logical, Type::BOOL),
            };
            Ok(Question { word, answer, variable: self.result(variable, ty)? })
        };
        Ok((
            IoKind::File(verb, subject, control.0.into_iter().map(question).collect::<Checked<_>>()?),
            Vec::new(),
        ))
    }

    fn transfer(
        &mut self,
        is_input: bool,
        mut control: Control<'a>,
        items: &'a [ast::Expr],
    ) -> Checked<(IoKind, Specifiers)> {
        let unit = match control.take("unit") {
            Some(star) if star.is_star() => Expr::int(Type::INT, if is_input { 5 } else { 6 }, star.span),
            Some(written) => self.unit_or_internal(written, is_input)?,
            None => self.unit_number(None)?,
        };
        let format = match control.take("fmt").or_else(|| control.take("nml")) {
            Some(written) => self.format(written)?,
            None => Format::Unformatted,
        };
        if let Some(extra) = control.take("nml") {
            return fail(extra.span, "a namelist cannot have a format", "remove one of them");
        }
        let size = control.take("size");
        if let Some(size) =
            size.filter(|_| matches!(format, Format::Unformatted | Format::List | Format::Namelist(_)))
        {
            return fail(size.span, "`SIZE=` needs a format", "give one, or remove this");
        }
        let specifiers = self.specifiers(control)?;
        let generic = generic_for(is_input, &format);
        match (&format, items.first()) {
            (Format::Namelist(_), Some(item)) => {
                return fail(
                    item.span,
                    "a namelist statement takes no items",
                    "add the variable to the group",
                );
            }
            (&Format::Namelist(group), None) if let Some(span) = self.ucs4_member(group) => {
                return not_built(span, "a string of kind 4 in a namelist is");
            }
            (&Format::Namelist(group), None) => self.namelist_members(group, generic.as_deref())?,
            _ => {}
        }
        let items = self.items(items, is_input, generic.as_deref())?;
        let size = size.map(|size| self.result(size, Type::LONG)).transpose()?;
        Ok((IoKind::Transfer(Transfer { is_input, unit, format, items, size }), specifiers))
    }

    fn unit_or_internal(&mut self, written: &'a ast::Expr, is_input: bool) -> Checked<Expr> {
        let unit = self.reference(written)?.map_or_else(|| self.value(written), Ok)?;
        if unit.ty == Type::Char {
            let file = if is_input || unit.designator().is_some() {
                unit
            } else {
                self.result(written, Type::Char)?
            };
            return self.read(file);
        }
        match scalar(unit).and_then(|unit| self.as_number(unit, None))? {
            number if number.ty.is_int() => Ok(number),
            number => mismatch(written.span, number.ty, "an integer or a string"),
        }
    }

    fn format(&mut self, written: &'a ast::Expr) -> Checked<Format> {
        if written.is_star() {
            return Ok(Format::List);
        }
        if let Some(label) = written.as_label() {
            return match self.label_target(label)? {
                (Target::Format(text), _) => Ok(Format::String(Expr::string(text.clone(), label.span))),
                (_, defined) => {
                    let error = Diagnostic::error(
                        label.span,
                        format!("the label {} is not on a `FORMAT`", label.number),
                    );
                    let error = error.with_label(*defined, "it is on this statement");
                    Err(error.with_help("give the label of a `FORMAT` statement, or `*`").into())
                }
            };
        }
        if let Some(name) = written.as_name() {
            let id = self.symbol(name);
            if matches!(self.symbols[id].entity, Entity::Namelist(_)) && !self.symbols[id].is_broken {
                return Ok(Format::Namelist(id));
            }
            if self.tree.assigned.contains_key(&name.text) {
                let variable = self.label_variable(name)?;
                let format = |(value, _, target): (i64, _, &Target)| match target {
                    Target::Format(text) => Some((value, text.clone())),
                    _ => None,
                };
                return Ok(Format::Assigned(
                    variable,
                    self.assigned_labels(variable).into_iter().filter_map(format).collect(),
                ));
            }
        }
        let format = match self.reference(written)? {
            Some(variable) => variable,
            None => self.operand(written).and_then(as_string)?,
        };
        Ok(match format {
            string if string.ty == Type::Char && string.rank == 0 => Format::String(string),
            part if part.ty != Type::Char && part.find(&|inner| inner.ty.is_record()).is_some() => {
                return mismatch(part.span, part.ty, "a string");
            }
            storage => Format::Array(storage),
        })
    }

    /// They must be variables whose sizes are known.
    fn namelist_members(&mut self, group: SymbolId, generic: Option<&str>) -> Checked<()> {
        let Entity::Namelist(members) = &self.symbols[group].entity else { return Ok(()) };
        for (member, span) in members.clone() {
            self.use_as_variable(member, span)?;
            let variable = self.designate(Designator::whole(member, span));
            self.check_listable(&variable, generic)?;
            let extends = |ty| self.symbols.ancestors(ty).count() > 1;
            if extends(variable.ty) || self.symbols.has_component(variable.ty, |id| extends(self.var(id).ty))
            {
                return not_built(span, "an extended type in a namelist is");
            }

            self.read(variable)?;
        }
        Ok(())
    }

    /// Of a procedure for defined input or output.
    fn check_transferring(&self, id: SymbolId, is_formatted: bool) -> Checked<()> {
        let (text, number) = (Some((Type::Char, false)), Some((Type::INT, false)));
        let wanted: &[_] = if is_formatted {
            &[number, text, Some((Type::INT, true)), number, text]
        } else {
            &[number, number, text]
        };
        let dummies = self.symbols[id].interface.iter().flat_map(|interface| &interface.dummies).skip(1);
        let shape = |dummy: &Option<SymbolId>| {
            let dummy = &self.symbols[(*dummy)?];
            Some((dummy.variable()?.ty, dummy.attributes.described)).filter(|_| !dummy.attributes.value)
        };
        if dummies.map(shape).eq(wanted.iter().copied()) {
            return Ok(());
        }
        let help = "after the object come `unit`, if it is formatted `iotype` and `v_list(:)`, and then `iostat` and `iomsg`";
        fail(self.symbols[id].span, "this has the wrong arguments for defined input or output", help)
    }

    /// Of a value that is transferred component by component.
    fn check_listable(&self, value: &Expr, generic: Option<&str>) -> Checked<()> {
        let is_defined = |ty| self.is_transferred_by(generic, ty);
        if is_defined(value.ty) || self.symbols.has_component(value.ty, |id| is_defined(self.var(id).ty)) {
            return not_built(
                value.span,
                "defined input or output for a component of an array or an expression, or in a namelist, is",
            );
        }
        let is_loose =
            |id: SymbolId| self.symbols[id].attributes.described || self.symbols[id].attributes.callable;
        if self.symbols.is_polymorphic(value) || self.symbols.has_component(value.ty, is_loose) {
            let message = "this is polymorphic, or has a pointer or an allocatable component";
            return fail(value.span, message, "list its components");
        }
        Ok(())
    }

    fn items(&mut self, items: &'a [ast::Expr], is_input: bool, generic: Option<&str>) -> Checked<Vec<Item>> {
        let mut all = Vec::new();
        items.iter().try_for_each(|item| self.item(item, is_input, generic, &mut all)).map(|()| all)
    }

    fn item(
        &mut self,
        item: &'a ast::Expr,
        is_input: bool,
        generic: Option<&str>,
        all: &mut Vec<Item>,
    ) -> Checked<()> {
        if let Some((items, counter, bounds)) = implied_do(item) {
            let counter = self.counter(counter, bounds)?;
            let items = self.counted(&counter, |this| this.items(items, is_input, generic))?;
            all.push(Item::ImpliedDo(counter.into(), items));
            return Ok(());
        }
        if let ast::ExprKind::Group(list) = &item.kind
            && let [only] = &list[..]
            && (is_input || implied_do(only).is_some())
        {
            return self.item(only, is_input, generic, all);
        }
        let value = if is_input { self.target(item)? } else { self.reference_or_value(item)? };
        self.listed(value, generic, all)
    }

    fn is_transferred_by(&self, generic: Option<&str>, ty: Type) -> bool {
        generic.is_some_and(|generic| self.transferring(generic, ty).is_some())
    }

    /// A record whose components have procedures of their own is taken apart.
    fn listed(&mut self, value: Expr, generic: Option<&str>, all: &mut Vec<Item>) -> Checked<()> {
        if let Some((id, binding)) = generic.and_then(|generic| self.transferring(generic, value.ty)) {
            self.check_transferring(id, generic.is_some_and(|generic| generic.ends_with("(formatted)")))?;
            self.check_shared(id, value.span);

            let procedure = match binding {
                Some((number, binding)) => self.dispatched(value.clone(), number, &binding)?,
                None => self.callee(id, value.span, "a procedure")?,
            };
            self.own().outer.insert(id);
            all.push(Item::Defined(self.read(value)?, procedure));
            return Ok(());
        }
        let members = self.symbols.components(value.ty).to_vec();
        let is_fixed =
            |&id: &SymbolId| !self.symbols[id].attributes.described && !self.symbols[id].attributes.callable;
        if value.rank == 0
            && value.designator().is_some()
            && !self.symbols.is_polymorphic(&value)
            && !self.has_effects(&value)
            && members.iter().all(is_fixed)
            && self.symbols.has_component(value.ty, |id| self.is_transferred_by(generic, self.var(id).ty))
        {
            return members.into_iter().try_for_each(|id| {
                let component = self.designate(Designator {
                    parent: Some(value.clone().into()),
                    ..Designator::whole(id, value.span)
                });
                self.listed(component, generic, all)
            });
        }
        self.check_listable(&value, generic)?;
        if self.symbols.holds_ucs4(value.ty) {
            return not_built(value.span, "transferring a whole type that has a string of kind 4 is");
        }
        let value = self.read(value)?;
        self.as_typed(value).map(|value| all.push(Item::Value(value)))
    }
}
