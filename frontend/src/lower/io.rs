//! Input and output statements, as the runs of calls that [`library`] describes.

use super::expr::Reference;
use super::symbol::Role;
use super::*;
use crate::syntax::directive::unknown_word;
use ast::Verb;
use library::*;
use nest::Target;

const OPTIONS: &[&str] = &[
    "file", "status", "access", "form", "blank", "position", "action", "delim", "pad", "convert", "decimal",
    "encoding", "advance",
];
const TEXT_ANSWERS: &[&str] = &[
    "name",
    "access",
    "sequential",
    "direct",
    "stream",
    "form",
    "formatted",
    "unformatted",
    "blank",
    "position",
    "action",
    "read",
    "write",
    "readwrite",
    "delim",
    "pad",
    "convert",
    "decimal",
    "encoding",
];
/// The specifiers that may have only their default value, with that value.
const FIXED: &[(&str, &str)] = &[("decimal", "POINT"), ("encoding", "DEFAULT")];
const NUMBER_ANSWERS: &[&str] = &["number", "recl", "nextrec", "size", "pos"];
const LOGICAL_ANSWERS: &[&str] = &["exist", "opened", "named"];

fn keywords(verb: Verb) -> Vec<&'static str> {
    let own: &[&[&str]] = match verb {
        Verb::Read => {
            &[&["fmt", "nml", "rec", "pos", "advance", "end", "eor", "size", "blank", "pad", "decimal"]]
        }
        Verb::Write => &[&["fmt", "nml", "rec", "pos", "advance", "delim", "decimal"]],
        Verb::Open => &[&OPTIONS[..OPTIONS.len() - 1], &["recl", "newunit"]],
        Verb::Close => &[&["status"]],
        Verb::Inquire => &[&["file", "iolength"], TEXT_ANSWERS, NUMBER_ANSWERS, LOGICAL_ANSWERS],
        Verb::Rewind | Verb::Backspace | Verb::Endfile | Verb::Flush => &[],
    };
    [&["unit", "err", "iostat", "iomsg"], &own.concat()[..]].concat()
}

/// The specifiers of a statement that are not yet dealt with, in the order written.
struct Control<'a>(Vec<(&'a str, &'a ast::Expr)>);

impl<'a> Control<'a> {
    fn new(verb: Verb, list: &'a [ast::Expr]) -> Lowered<Self> {
        let known = keywords(verb);
        let mut control = Control(Vec::new());
        for (position, item) in list.iter().enumerate() {
            let (word, value) = match (keyword(item), position) {
                ((Some(name), value), _) if known.contains(&name.text.as_str()) => {
                    (name.text.as_str(), value)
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

/// What a statement does when something goes wrong.
struct Handlers<'a> {
    /// How the status compares with which value when each jump is taken.
    jumps: Vec<(BinaryOp, i64, LabelId)>,
    status: Option<&'a ast::Expr>,
    message: Option<&'a ast::Expr>,
    conditions: i64,
}

enum Format<'a> {
    None,
    List,
    Text(Text),
    /// With its size in bytes, or -1.
    Array(Place, Expr),
    Namelist(&'a str, Vec<&'a ast::Name>),
}

/// The items, variable and bounds of an implied `DO`.
pub fn implied_do(item: &ast::Expr) -> Option<(&[ast::Expr], &ast::Name, impl Iterator<Item = &ast::Expr>)> {
    let ast::ExprKind::Group(list) = &item.kind else { return None };
    let position = list.iter().position(|item| keyword(item).0.is_some())?;
    let ((counter, start), rest) = (keyword(&list[position]), &list[position + 1..]);
    matches!(rest.len(), 1 | 2).then_some((&list[..position], counter?, std::iter::once(start).chain(rest)))
}

impl<'a> Lowerer<'a> {
    pub(super) fn io(&mut self, verb: Verb, list: &'a [ast::Expr], items: &'a [ast::Expr]) -> Lowered<()> {
        let mut control = Control::new(verb, list)?;
        if let Some(answer) = control.take("iolength") {
            return match control.0.first() {
                Some((_, other)) => {
                    fail(other.span, "`IOLENGTH=` must stand alone", "ask this in another `INQUIRE`")
                }
                None => self.io_length(answer, items),
            };
        }
        let handlers = self.handlers(&mut control)?;
        if matches!(verb, Verb::Read | Verb::Write) {
            self.transfer(verb == Verb::Read, control, &handlers, items)?;
        } else if let Some(item) = items.first() {
            return fail(item.span, "this statement takes no items", "remove what follows its parentheses");
        } else {
            self.file_statement(verb, control, &handlers)?;
        }
        if handlers.conditions == 0 {
            return Ok(());
        }
        let status = self.runtime_value(&IO_STATUS, []);
        if let Some(message) = handlers.message {
            let message = self.text_target(message)?;
            self.runtime(&IO_MESSAGE, [Arg::Text(message)]);
        }
        handlers.status.map_or(Ok(()), |variable| self.store(variable, status.clone()))?;
        for (op, value, label) in handlers.jumps {
            self.emit_if(
                Expr::binary(op, status.clone(), Expr::int(Type::INT, value)),
                StmtKind::Goto(label),
            );
        }
        Ok(())
    }

    fn handlers(&mut self, control: &mut Control<'a>) -> Lowered<Handlers<'a>> {
        let (status, message) = (control.take("iostat"), control.take("iomsg"));
        let conditions = if status.is_some() { HANDLE_ALL } else { 0 };
        let mut handlers = Handlers { jumps: Vec::new(), status, message, conditions };
        for (word, condition, op, value) in [
            ("err", HANDLE_ERR, BinaryOp::Gt, 0),
            ("end", HANDLE_END, BinaryOp::Eq, -1),
            ("eor", HANDLE_EOR, BinaryOp::Eq, -2),
        ] {
            let Some(written) = control.take(word) else { continue };
            let Some(label) = written.as_label() else {
                return fail(
                    written.span,
                    "a label must stand here",
                    "give the label of the statement to go to",
                );
            };
            handlers.jumps.push((op, value, self.jump_target(label)?));
            handlers.conditions |= condition;
        }
        Ok(handlers)
    }

    fn unit_number(&mut self, written: Option<&'a ast::Expr>) -> Lowered<Arg> {
        match written {
            Some(written) => Ok(by_value(self.integer(written)?, Type::INT)),
            None => fail(self.span, "this statement names no unit", "give its number first"),
        }
    }

    /// Emits what is handled, and the specifiers that the runtime only reads.
    fn specifiers(&mut self, control: Control<'a>, handlers: &Handlers) -> Lowered<()> {
        if handlers.conditions != 0 {
            self.runtime(&IO_HANDLE, [int_arg(handlers.conditions)]);
        }
        for (word, value) in control.0 {
            let (function, value) = match OPTIONS.contains(&word) {
                true => (&IO_OPTION, Arg::Text(self.option(word, value)?)),
                false => (&IO_NUMBER, by_value(self.index(value)?, Type::LONG)),
            };
            self.runtime(function, [literal(word), value]);
        }
        Ok(())
    }

    fn option(&mut self, word: &str, written: &'a ast::Expr) -> Lowered<Text> {
        let value = self.text(written)?;
        match (&value, FIXED.iter().find(|(keyword, _)| *keyword == word)) {
            (Text::Literal(given), Some((_, only)))
                if !given.trim_ascii_end().eq_ignore_ascii_case(only.as_bytes()) =>
            {
                let message = format!("only `{}='{only}'` is supported", word.to_uppercase());
                let help = match word {
                    "decimal" => "for a decimal comma, put `DC` in the format",
                    _ => "leave it out; the bytes of a string are read and written as they are",
                };
                fail(written.span, message, help)
            }
            _ => Ok(value),
        }
    }

    fn file_statement(&mut self, verb: Verb, mut control: Control<'a>, handlers: &Handlers) -> Lowered<()> {
        let unit = control.take("unit");
        let (function, subject) = match verb {
            Verb::Inquire if let Some(file) = control.take("file") => {
                (&INQUIRE_FILE, Arg::Text(self.text(file)?))
            }
            Verb::Inquire => (&INQUIRE_UNIT, self.unit_number(unit)?),
            Verb::Open if let Some(variable) = control.take("newunit") => {
                let number = self.runtime_value(&NEW_UNIT, []);
                self.store(variable, number.clone())?;
                (&OPEN_BEGIN, Arg::Value(number))
            }
            Verb::Open => (&OPEN_BEGIN, self.unit_number(unit)?),
            Verb::Close => (&CLOSE_BEGIN, self.unit_number(unit)?),
            Verb::Rewind => (&REWIND_BEGIN, self.unit_number(unit)?),
            Verb::Backspace => (&BACKSPACE_BEGIN, self.unit_number(unit)?),
            Verb::Endfile => (&ENDFILE_BEGIN, self.unit_number(unit)?),
            Verb::Flush | Verb::Read | Verb::Write => (&FLUSH_BEGIN, self.unit_number(unit)?),
        };
        self.runtime(function, [subject, self.location()]);
        let questions = if verb == Verb::Inquire { std::mem::take(&mut control.0) } else { Vec::new() };
        self.specifiers(control, handlers)?;
        for (word, variable) in questions {
            if TEXT_ANSWERS.contains(&word) {
                let answer = self.text_target(variable)?;
                self.runtime(&INQUIRE_TEXT, [literal(word), Arg::Text(answer)]);
            } else {
                let function =
                    if NUMBER_ANSWERS.contains(&word) { &INQUIRE_NUMBER } else { &INQUIRE_LOGICAL };
                let answer = self.runtime_value(function, [literal(word)]);
                self.store(variable, answer)?;
            }
        }
        self.runtime(&IO_END, []);
        Ok(())
    }

    fn transfer(
        &mut self,
        input: bool,
        mut control: Control<'a>,
        handlers: &Handlers,
        items: &'a [ast::Expr],
    ) -> Lowered<()> {
        let (unit, internal) = match control.take("unit") {
            Some(star) if star.is_star() => (int_arg(if input { 5 } else { 6 }), None),
            Some(written) => self.unit_or_internal(written, input)?,
            None => (self.unit_number(None)?, None),
        };
        let format = match control.take("fmt").or_else(|| control.take("nml")) {
            Some(written) => self.format(written)?,
            None => Format::None,
        };
        if let Some((_, extra)) = control.0.iter().find(|(word, _)| *word == "nml") {
            return fail(extra.span, "a namelist cannot have a format", "remove one of them");
        }
        let size = control.take("size");
        if let Some(size) = size.filter(|_| !matches!(format, Format::Text(_) | Format::Array(..))) {
            return fail(size.span, "`SIZE=` needs a format", "give one, or remove this");
        }
        let pick = |read, write| if input { read } else { write };
        let (function, detail) = match &format {
            Format::None => (pick(&READ_UNFORMATTED, &WRITE_UNFORMATTED), None),
            Format::List => (pick(&READ_LIST, &WRITE_LIST), None),
            Format::Text(text) => (pick(&READ_FORMATTED, &WRITE_FORMATTED), Some(Arg::Text(text.clone()))),
            Format::Array(..) => (pick(&READ_FORMATTED, &WRITE_FORMATTED), Some(literal(""))),
            Format::Namelist(group, _) => (pick(&READ_NAMELIST, &WRITE_NAMELIST), Some(literal(group))),
        };
        self.runtime(
            function,
            [Some(unit), detail, Some(self.location())].into_iter().flatten().collect::<Vec<_>>(),
        );
        match internal.clone() {
            Some((file, records)) if input => {
                self.runtime(&IO_READ_INTERNAL, [Arg::Text(file), Arg::Value(records)])
            }
            Some((file, records)) => {
                self.runtime(&IO_WRITE_INTERNAL, [self.text_length(&file), records].map(Arg::Value))
            }
            None => {}
        }
        self.specifiers(control, handlers)?;
        match format {
            Format::Array(array, bytes) => {
                self.runtime(&IO_FORMAT_ARRAY, [Arg::Ref(array), Arg::Value(bytes)])
            }
            Format::Namelist(..) if !items.is_empty() => {
                return fail(
                    items[0].span,
                    "a namelist statement takes no items",
                    "add the variable to the group",
                );
            }
            Format::Namelist(_, members) => self.namelist(input, &members)?,
            _ => {}
        }
        let give_up = (input && handlers.conditions != 0).then(|| self.unit.new_label());
        items.iter().try_for_each(|item| self.item(item, input, give_up))?;
        self.code.extend(give_up.map(|label| Stmt::new(self.span, StmtKind::Label(label))));
        match internal.filter(|_| !input) {
            Some((file, records)) => self.runtime(&IO_END_INTERNAL, [Arg::Text(file), Arg::Value(records)]),
            None => self.runtime(&IO_END, []),
        }
        if let Some(variable) = size {
            let size = self.runtime_value(&IO_SIZE, []);
            self.store(variable, size)?;
        }
        Ok(())
    }

    /// The unit's number, and for an internal file its text and number of records.
    fn unit_or_internal(
        &mut self,
        written: &'a ast::Expr,
        input: bool,
    ) -> Lowered<(Arg, Option<(Text, Expr)>)> {
        let value = match self.reference(written)? {
            Some(Reference::Text(file)) => Value::Text(file),
            Some(number) => self.read(number)?,
            None => match self.value(written)? {
                Value::Text(_) if !input => Value::Text(self.text_target(written)?),
                value => value,
            },
        };
        match value {
            Value::Text(file) => {
                let records = file.place().map_or(Ok(Expr::long(1)), |place| self.element_count(place))?;
                Ok((int_arg(INTERNAL_UNIT), Some((file, records))))
            }
            other => match other.number(None, written.span)? {
                number if number.ty.is_int() => Ok((by_value(number, Type::INT), None)),
                number => value::mismatch(written.span, number.ty, "an integer or a string"),
            },
        }
    }

    fn format(&mut self, written: &'a ast::Expr) -> Lowered<Format<'a>> {
        if written.is_star() {
            return Ok(Format::List);
        }
        if let Some(label) = written.as_label() {
            return match self.label_target(label)? {
                (Target::Format(text), _) => Ok(Format::Text(Text::Literal(text.clone()))),
                (_, defined) => Err(Diagnostic::error(
                    label.span,
                    format!("the label {} is not on a `FORMAT`", label.number),
                )
                .with_label(*defined, "it is on this statement")
                .with_help("give the label of a `FORMAT` statement, or `*`")
                .into()),
            };
        }
        if let Some(name) = written.as_name() {
            let id = self.symbol(name);
            if let Role::Namelist(members) = &self.symbols[id].role {
                return Ok(Format::Namelist(&name.text, members.clone()));
            }
            if self.tree.assigned.contains_key(&name.text) {
                return self.assigned_format(name).map(Format::Text);
            }
        }
        let place = match self.reference(written)? {
            Some(Reference::Text(Text::Place(array))) if self.is_whole_array(&array) => array,
            Some(Reference::Text(text)) => return Ok(Format::Text(text)),
            Some(Reference::Number(place)) => place,
            None => return self.text(written).map(Format::Text),
        };
        let whole = self.element_count(&place).ok().filter(|_| place.is_whole());
        let bytes = whole.map(|count| fold::binary(BinaryOp::Mul, count, self.element_size(place.var)));
        Ok(Format::Array(place, bytes.unwrap_or(Expr::long(-1))))
    }

    pub(super) fn element_size(&self, var: VarId) -> Expr {
        match self.unit.vars[var].ty {
            Type::Char => self.text_length(&Text::Place(Place::of(var))),
            ty => Expr::long(ty.bytes() as i64),
        }
    }

    /// The format whose label a variable was last assigned.
    fn assigned_format(&mut self, name: &'a ast::Name) -> Lowered<Text> {
        let var = self.label_variable(name)?;
        let format = |(value, _, target): (i64, _, &'a Target)| match target {
            Target::Format(text) => Some((value, text)),
            _ => None,
        };
        let formats: Vec<_> = self.assigned_labels(var).into_iter().filter_map(format).collect();
        let longest = formats.iter().map(|(_, text)| text.len()).max().unwrap_or(0);
        let chosen = Text::Place(Place::of(self.text_temporary("format", Expr::long(longest as i64))));
        let found = self.unit.new_label();
        for (value, text) in formats {
            let (then, ()) = self.capture(|this| {
                this.assign_text(chosen.clone(), Text::Literal(text.clone()));
                this.emit(StmtKind::Goto(found));
            });
            let held = self.unit.load(var);
            self.emit(StmtKind::If(
                Expr::binary(BinaryOp::Eq, held.clone(), Expr::int(held.ty, value)),
                then,
                Vec::new(),
            ));
        }
        let message = format!("`{}` has not been assigned the label of a format", name.text);
        self.runtime(&RUNTIME_ERROR, [literal(&message), self.location()]);
        self.emit(StmtKind::Label(found));
        Ok(chosen)
    }

    fn namelist(&mut self, input: bool, members: &[&'a ast::Name]) -> Lowered<()> {
        let mut stores = Vec::new();
        for name in members {
            let var = self.variable(name)?;
            let whole = Arg::Ref(Place::of(var).at(name.span));
            let sides =
                (0..self.unit.vars[var].dims.len()).flat_map(|dim| [(dim, Side::Lower), (dim, Side::Upper)]);
            let bounds = Arg::Words(
                sides.map(|(dim, side)| self.bound(var, dim, side, name.span)).collect::<Lowered<_>>()?,
            );
            let (code, size) =
                (int_arg(type_code(self.unit.vars[var].ty)), Arg::Value(self.element_size(var)));
            if input {
                self.runtime(&NAMELIST_DECLARE, [literal(&name.text), code, size, bounds]);
                stores.push([literal(&name.text), whole]);
            } else {
                self.runtime(&NAMELIST_PUT, [literal(&name.text), whole, code, size, bounds]);
            }
        }
        stores.into_iter().for_each(|args| self.runtime(&NAMELIST_GET, args));
        Ok(())
    }

    /// `give_up` is where an implied `DO` goes once the input has failed.
    fn item(&mut self, item: &'a ast::Expr, input: bool, give_up: Option<LabelId>) -> Lowered<()> {
        if let Some((items, counter, bounds)) = implied_do(item) {
            let counter = self.counter(counter, bounds)?;
            return self.counted_loop(counter, None, |this| {
                this.block(|this| {
                    if let Some(label) = give_up {
                        let failed = this.runtime_value(&IO_FAILED, []);
                        this.emit_if(failed, StmtKind::Goto(label));
                    }
                    items.iter().try_for_each(|item| this.item(item, input, give_up))
                })
            });
        }
        if self.is_section(item) {
            let elements = self.elements(item)?;
            return self.for_each(elements, |this, place| {
                let is_text = this.unit.vars[place.var].ty == Type::Char;
                this.stored_item(
                    if is_text { Reference::Text(Text::Place(place)) } else { Reference::Number(place) },
                    input,
                )
            });
        }
        match &item.kind {
            ast::ExprKind::Group(list) if list.len() == 1 && (input || implied_do(&list[0]).is_some()) => {
                return self.item(&list[0], input, give_up);
            }
            _ => {}
        }
        match if input { Some(self.target(item)?) } else { self.reference(item)? } {
            Some(reference) => self.stored_item(reference, input),
            None => self.value(item).and_then(|value| self.write_value(value, item.span)),
        }
    }

    fn stored_item(&mut self, reference: Reference, input: bool) -> Lowered<()> {
        let Some(place) = reference.place() else { return Err(Failure(None)) };
        let (ty, span) = (self.unit.vars[place.var].ty, place.span);
        if self.is_whole_array(place) {
            let (skip, count) = (Arg::Value(Expr::long(0)), Arg::Value(self.element_count(place)?));
            match (ty, reference.into_arg()) {
                (Type::Char, array) => self
                    .runtime(if input { &READ_TEXT_ARRAY } else { &WRITE_TEXT_ARRAY }, [array, skip, count]),
                (_, array) => self.runtime(
                    if input { &READ_ARRAY } else { &WRITE_ARRAY },
                    [array, int_arg(type_code(ty)), skip, count],
                ),
            }
        } else if input {
            self.runtime(read_item(ty), [reference.into_arg()]);
        } else {
            self.write_value(self.read(reference)?, span)?;
        }
        Ok(())
    }

    fn write_value(&mut self, value: Value, span: Span) -> Lowered<()> {
        if matches!(value, Value::Text(_) | Value::Hollerith(_)) {
            self.runtime(&WRITE_TEXT, [Arg::Text(value.text(span)?)]);
            return Ok(());
        }
        let number = value.number(None, span)?;
        let function = write_item(number.ty);
        if let Type::Complex(kind) = number.ty {
            let number =
                if matches!(number.kind, ExprKind::Load(_)) { number } else { self.keep("item", number) };
            let im = fold::intrinsic(Type::Real(kind), Intrinsic::Imag, vec![number.clone()]);
            self.runtime(function, [by_value(number, im.ty), Arg::Value(im)]);
        } else {
            self.runtime(function, [Arg::Value(number)]);
        }
        Ok(())
    }
}
