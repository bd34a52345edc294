//! Input and output statements, as the runs of calls that [`library`](oxyc_ir::library) describes.

use oxyc_ir::library::*;
use oxyc_ir::{
    Arg, BinaryOp, Block, Expr, ExprKind, Intrinsic, LabelId, Place, RuntimeFn, Side, StmtKind, Text, Type,
    VarId, fold,
};

use super::lowerer::Lowerer;
use crate::builder::{Array, Builder, Value, by_value, int_arg, literal, product, record_place, sum};
use crate::sema::{
    self, Answer, Entity, Format, Io, IoCondition, IoKind, Item, Question, Subject, SymbolId, Transfer, Verb,
};

/// The runtime's bit for a condition, and how the status compares with which value when it holds.
fn test_for(condition: IoCondition) -> (i64, BinaryOp, i64) {
    match condition {
        IoCondition::Error => (HANDLE_ERR, BinaryOp::Gt, 0),
        IoCondition::EndOfFile => (HANDLE_END, BinaryOp::Eq, -1),
        IoCondition::EndOfRecord => (HANDLE_EOR, BinaryOp::Eq, -2),
    }
}

/// The bits of the conditions that a statement goes on after.
fn handled(io: &Io) -> i64 {
    let by_status = if io.handlers.status.is_some() { HANDLE_ALL } else { 0 };
    io.handlers.jumps.iter().fold(by_status, |bits, &(condition, _)| bits | test_for(condition).0)
}

impl Lowerer<'_> {
    pub fn io(&mut self, io: &Io) {
        let jumps: Vec<_> =
            io.handlers.jumps.iter().map(|&(condition, jump)| (condition, self.label(jump))).collect();
        match &io.kind {
            IoKind::Transfer(transfer) => self.transfer(io, transfer),
            IoKind::File(verb, subject, questions) => self.file_statement(io, *verb, subject, questions),
            IoKind::Length(answer, items) => {
                let total = self.code.unit.new_temporary("length", Type::LONG);
                self.code.set(total, Expr::long(0));
                self.for_items(items, None, &|this, item| this.measure(item, total));
                self.store(answer, self.code.unit.load(total));
            }
        }
        if handled(io) == 0 {
            return;
        }
        let status = self.code.runtime_value(&IO_STATUS, []);
        if let Some(message) = &io.handlers.message {
            let message = self.text(message);
            self.code.runtime(&IO_MESSAGE, [Arg::Text(message)]);
        }
        io.handlers.status.iter().for_each(|variable| self.store(variable, status.clone()));
        for (condition, label) in jumps {
            let (_, op, value) = test_for(condition);
            self.code.emit_if(
                Expr::binary(op, status.clone(), Expr::int(Type::INT, value)),
                StmtKind::Goto(label),
            );
        }
    }

    fn store(&mut self, variable: &sema::Expr, value: Expr) {
        let place = self.variable(variable);
        self.code.store(place, value);
    }

    /// Emits what is handled, and the specifiers that the runtime only reads.
    fn specifiers(&mut self, io: &Io) {
        if handled(io) != 0 {
            self.code.runtime(&IO_HANDLE, [int_arg(handled(io))]);
        }
        for (word, value) in &io.specifiers {
            match self.value(value) {
                Value::Text(text) => self.code.runtime(&IO_OPTION, [literal(word), Arg::Text(text)]),
                Value::Number(number) => {
                    self.code.runtime(&IO_NUMBER, [literal(word), by_value(number, Type::LONG)])
                }
            }
        }
    }

    fn file_statement(&mut self, io: &Io, verb: Verb, subject: &Subject, questions: &[Question]) {
        let function = match verb {
            Verb::Inquire if matches!(subject, Subject::File(_)) => &INQUIRE_FILE,
            // No transfer is ever pending, so `WAIT` is an inquiry that asks nothing.
            Verb::Inquire | Verb::Wait => &INQUIRE_UNIT,
            Verb::Open => &OPEN_BEGIN,
            Verb::Close => &CLOSE_BEGIN,
            Verb::Rewind => &REWIND_BEGIN,
            Verb::Backspace => &BACKSPACE_BEGIN,
            Verb::Endfile => &ENDFILE_BEGIN,
            Verb::Flush => &FLUSH_BEGIN,
            Verb::Read | Verb::Write => unreachable!("these are transfers"),
        };
        let mut numbered = Vec::new();
        let subject = match subject {
            Subject::Unit(unit) => by_value(self.number(unit), Type::INT),
            Subject::File(name) => Arg::Text(self.text(name)),
            Subject::NewUnit(variable) => {
                let number = self.code.runtime_value(&NEW_UNIT, []);
                numbered = self.capture(|this| this.store(variable, number.clone())).0;
                Arg::Value(number)
            }
        };
        self.code.runtime(function, [subject, self.code.location()]);
        self.specifiers(io);
        for Question { word, answer, variable } in questions {
            let function = match answer {
                Answer::Number => &INQUIRE_NUMBER,
                Answer::Logical => &INQUIRE_LOGICAL,
                Answer::String => {
                    let variable = self.text(variable);
                    self.code.runtime(&INQUIRE_TEXT, [literal(word), Arg::Text(variable)]);
                    continue;
                }
            };
            let answer = self.code.runtime_value(function, [literal(word)]);
            self.store(variable, answer);
        }
        self.code.runtime(&IO_END, []);
        // An `OPEN` that fails leaves the variable of `NEWUNIT=` as it was.
        let status =
            (handled(io) != 0 && !numbered.is_empty()).then(|| self.code.runtime_value(&IO_STATUS, []));
        let is_well = status
            .map_or(Expr::bool(true), |status| Expr::binary(BinaryOp::Eq, status, fold::zero(Type::INT)));
        self.code.when(is_well, |code| code.block.extend(numbered));
    }

    fn transfer(&mut self, io: &Io, Transfer { is_input, unit, format, items, size }: &Transfer) {
        let is_ucs4 = self.symbols.is_ucs4(unit);
        let mut back = Block::new();
        let (unit, internal) = if unit.ty == Type::Char {
            let file = if unit.rank == 0 {
                self.text(unit)
            } else {
                let (records, written) = self.plain_storage(unit);
                back.extend(written.into_iter().filter(|_| !is_input));
                Text::Place(records)
            };
            let records = file.place().map_or(Expr::long(1), |place| self.code.element_count(place));
            (int_arg(INTERNAL_UNIT), Some((file, records)))
        } else {
            (by_value(self.number(unit), Type::INT), None)
        };
        let formatted = [&WRITE_FORMATTED, &READ_FORMATTED];
        let (functions, detail, array) = match format {
            Format::Unformatted => ([&WRITE_UNFORMATTED, &READ_UNFORMATTED], None, None),
            Format::List => ([&WRITE_LIST, &READ_LIST], None, None),
            Format::String(text) => (formatted, Some(Arg::Text(self.text(text))), None),
            Format::Assigned(variable, formats) => {
                (formatted, Some(self.assigned_format(*variable, formats)), None)
            }
            Format::Array(array) => (formatted, Some(literal("")), Some(self.plain_storage(array).0)),
            Format::Namelist(group) => {
                ([&WRITE_NAMELIST, &READ_NAMELIST], Some(literal(&self.symbols[*group].name)), None)
            }
        };
        let args: Vec<_> = [unit].into_iter().chain(detail).chain([self.code.location()]).collect();
        self.code.runtime(functions[usize::from(*is_input)], args);
        match internal.clone() {
            Some((file, records)) if *is_input => {
                self.code.runtime(&IO_READ_INTERNAL, [Arg::Text(file), Arg::Value(records)])
            }
            Some((file, records)) => {
                self.code.runtime(&IO_WRITE_INTERNAL, [self.code.text_length(&file), records].map(Arg::Value))
            }
            None => {}
        }
        if is_ucs4 {
            self.code.runtime(&IO_OPTION, [literal("encoding"), literal("UCS-4")]);
        }
        self.specifiers(io);
        if let Some(array) = array {
            let is_known = array.is_whole() && self.code.has_size(&array);
            let bytes = if is_known { bytes_of(&self.code, &array) } else { Expr::long(-1) };
            self.code.runtime(&IO_FORMAT_ARRAY, [Arg::Ref(array), Arg::Value(bytes)]);
        }
        if let Format::Namelist(group) = format {
            back.extend(self.namelist(*group, *is_input));
        }
        let give_up = (*is_input && handled(io) != 0).then(|| self.code.unit.new_label());
        self.for_items(items, give_up, &|this, item| this.item(item, *is_input));
        give_up.into_iter().for_each(|label| self.code.emit(StmtKind::Label(label)));
        match internal.filter(|_| !is_input) {
            Some((file, records)) => {
                self.code.runtime(&IO_END_INTERNAL, [Arg::Text(file), Arg::Value(records)])
            }
            None => self.code.runtime(&IO_END, []),
        }
        self.code.block.extend(back);
        if let Some(variable) = size {
            let size = self.code.runtime_value(&IO_SIZE, []);
            self.store(variable, size);
        }
    }

    /// The format whose label a variable was last assigned.
    fn assigned_format(&mut self, variable: SymbolId, formats: &[(i64, Vec<u8>)]) -> Arg {
        let (var, code) = (self.var(variable), &mut self.code);
        let longest = formats.iter().map(|(_, text)| text.len()).max().unwrap_or(0);
        let chosen = Text::Place(Place::of(code.text_temporary("format", Expr::long(longest as i64))));
        let (found, held) = (code.unit.new_label(), code.unit.load(var));
        for (value, text) in formats {
            let then = code.capture(|code| {
                code.assign_text(chosen.clone(), Text::Literal(text.clone()));
                code.emit(StmtKind::Goto(found));
            });
            code.emit(StmtKind::If(
                Expr::binary(BinaryOp::Eq, held.clone(), Expr::int(held.ty, *value)),
                then,
                Vec::new(),
            ));
        }
        code.fail(literal(&format!(
            "`{}` has not been assigned the label of a format",
            self.symbols[variable].name
        )));
        code.emit(StmtKind::Label(found));
        Arg::Text(chosen)
    }

    /// Gives the code that is to follow the statement.
    fn namelist(&mut self, group: SymbolId, is_input: bool) -> Block {
        let Entity::Namelist(members) = &self.symbols[group].entity else {
            unreachable!("it is a namelist group")
        };
        let mut back = Block::new();
        let whole = |&(id, span): &(SymbolId, _)| {
            let (symbol, kind) =
                (&self.symbols[id], sema::ExprKind::Designator(sema::Designator::whole(id, span)));
            let member = sema::Expr { ty: self.symbols.declared_type(id), rank: symbol.rank, kind, span };
            let (whole, read) = self.plain_storage(&member);
            back.extend(read.into_iter().filter(|_| is_input));
            (&symbol.name, whole)
        };
        let wholes: Vec<_> = members.iter().map(whole).collect();
        let functions: &[_] = if is_input { &[&NAMELIST_DECLARE, &NAMELIST_GET] } else { &[&NAMELIST_PUT] };
        for function in functions {
            for (name, whole) in &wholes {
                let array = self.code.whole(whole.clone());
                namelist_item(&mut self.code, function, name, whole.clone(), &array, &[]);
            }
        }
        back
    }

    /// Emits the implied loops of a list, around what `each` emits for a value. `give_up` is where such a loop goes
    /// once the input has failed.
    fn for_items(&mut self, items: &[Item], give_up: Option<LabelId>, each: &dyn Fn(&mut Self, &sema::Expr)) {
        for item in items {
            match item {
                Item::Value(value) => each(self, value),
                Item::Defined(value, procedure) => self.defined_item(value, procedure),
                Item::ImpliedDo(counter, items) => {
                    let control = self.control(counter);
                    let (body, ()) = self.capture(|this| {
                        if let Some(label) = give_up {
                            let failed = this.code.runtime_value(&IO_FAILED, []);
                            this.code.emit_if(failed, StmtKind::Goto(label));
                        }
                        this.for_items(items, give_up, each)
                    });
                    self.counted_loop(control, None, Vec::new(), body);
                }
            }
        }
    }

    fn item(&mut self, item: &sema::Expr, is_input: bool) {
        if self.symbols.is_ucs4(item) {
            let function = if is_input { &READ_UCS4 } else { &WRITE_UCS4 };
            let transfer =
                |code: &mut Builder, string: Value| code.runtime(function, [Arg::Text(string.text())]);
            if item.rank == 0 {
                let string = self.value(item);
                return transfer(&mut self.code, string);
            }
            let array = self.array(item);
            return self.code.for_elements(&array, transfer);
        }
        if item.ty.is_record() || (item.rank > 0 && !self.is_plain_array(item)) {
            let transfer = |code: &mut Builder, leaf| transfer_scalar(code, leaf, is_input);
            if item.rank == 0 {
                let record = self.value(item);
                return self.code.for_leaves(record, &transfer);
            }
            let array = self.array(item);
            return self.code.for_elements(&array, |code, element| code.for_leaves(element, &transfer));
        }
        if item.rank == 0 {
            let value = self.value(item);
            return transfer_scalar(&mut self.code, value, is_input);
        }
        let array = self.variable(item);
        let (skip, count) = (Arg::Value(Expr::long(0)), Arg::Value(self.code.element_count(&array)));
        if item.ty == Type::Char {
            let function = if is_input { &READ_TEXT_ARRAY } else { &WRITE_TEXT_ARRAY };
            self.code.runtime(function, [Arg::Text(Text::Place(array)), skip, count]);
        } else {
            let function = if is_input { &READ_ARRAY } else { &WRITE_ARRAY };
            self.code.runtime(function, [Arg::Ref(array), int_arg(type_code(item.ty)), skip, count]);
        }
    }

    /// Adds the bytes that an unformatted `WRITE` of an item would take.
    fn measure(&mut self, item: &sema::Expr, total: VarId) {
        let item = self.array(item);
        let packed = item.ty.is_record().then(|| Expr::long(self.code.packed_bytes(item.ty) as i64));
        let bytes = product(&item.size(), &packed.unwrap_or_else(|| item.element_bytes()));
        self.code.set(total, fold::binary(BinaryOp::Add, self.code.unit.load(total), bytes));
    }
}

/// Calls a function for a variable or a component, or for each component of each of its records.
/// `subscripts` are those of the records that it lies in.
fn namelist_item(
    code: &mut Builder,
    function: &'static RuntimeFn,
    name: &str,
    whole: Place,
    array: &Array,
    subscripts: &[Expr],
) {
    if let Some(record) = code.layouts.records.of(array.ty).cloned() {
        let marks = if array.rank() == 0 {
            String::new()
        } else {
            format!("({})", vec!["#"; array.rank()].join(","))
        };
        return code.for_each(&array.axes, |code, at| {
            let own = array.axes.iter().zip(at).map(|(axis, at)| sum(at, &axis.origin, 0));
            let subscripts: Vec<_> = subscripts.iter().cloned().chain(own).collect();
            let element = record_place(array.at(code, at));
            for (id, component) in record.components.iter() {
                let (whole, array) =
                    (code.component(element.clone(), id), code.component_array(element.clone(), id));
                namelist_item(
                    code,
                    function,
                    &format!("{name}{marks}%{}", component.name),
                    whole,
                    &array,
                    &subscripts,
                );
            }
        });
    }
    let own = (0..array.rank()).flat_map(|dim| match whole.is_whole() {
        true => [Side::Lower, Side::Upper].map(|side| code.bound(whole.var, dim, side)),
        false => [array.axes[dim].origin.clone(), array.axes[dim].last()],
    });
    let bounds = subscripts.iter().flat_map(|each| [each.clone(), each.clone()]).chain(own).collect();
    let mut args = vec![literal(name)];
    args.extend((function != &NAMELIST_DECLARE).then_some(Arg::Ref(whole)));
    if function != &NAMELIST_GET {
        args.extend([int_arg(type_code(array.ty)), Arg::Value(array.element_bytes()), Arg::Words(bounds)]);
    }
    code.runtime(function, args);
}

fn bytes_of(code: &Builder, variable: &Place) -> Expr {
    fold::binary(BinaryOp::Mul, code.element_count(variable), code.element_size(variable.var))
}

/// For input, the value is that of a variable.
fn transfer_scalar(code: &mut Builder, value: Value, is_input: bool) {
    match value {
        Value::Text(text) => {
            code.runtime(if is_input { read_item(Type::Char) } else { &WRITE_TEXT }, [Arg::Text(text)])
        }
        Value::Number(Expr { ty, kind: ExprKind::Load(place) }) if is_input => {
            code.runtime(read_item(ty), [Arg::Ref(place)])
        }
        Value::Number(number @ Expr { ty: ty @ Type::Complex(kind), .. }) => {
            let number =
                if matches!(number.kind, ExprKind::Load(_)) { number } else { code.keep("item", number) };
            let im = fold::intrinsic(Type::Real(kind), Intrinsic::Imag, vec![number.clone()]);
            code.runtime(write_item(ty), [by_value(number, im.ty), Arg::Value(im)]);
        }
        Value::Number(number) => code.runtime(write_item(number.ty), [Arg::Value(number)]),
    }
}
