//! The intrinsics that reach outside the program: clocks, arguments, commands, files and signals.

use std::mem::discriminant;

use super::*;
use library::*;

pub const FUNCTIONS: &[Entry<Value>] = &[
    (
        "second time time8 mclock mclock8 iargc command_argument_count getpid getuid getgid ierrno",
        "",
        function,
    ),
    ("rand ran irand", "flag?", function),
    ("secnds", "x", function),
    ("etime dtime", "values", function),
    ("system", "command", function),
    ("hostnm getcwd chdir unlink", "name", function),
    ("rename link symlnk", "path1 path2", function),
    ("ftell fnum isatty", "unit", function),
    ("access chmod", "name mode", function),
    ("stat lstat", "name values", function),
    ("fstat", "unit values", function),
    ("fgetc fputc", "unit c", function),
    ("fget fput", "c", |this, args| standard_character(this, args).map(Value::Number)),
    ("umask", "mask", function),
    ("kill", "pid sig", function),
    ("malloc", "size", function),
    ("signal", "number handler", |this, args| signal(this, args).map(Value::Number)),
    ("ttynam", "unit", |this, args| {
        let (unit, name) = (this.integer(args.at(0))?, this.buffer(Expr::long(64), None));
        this.runtime(&TTYNAM, [by_value(unit, Type::INT), Arg::Text(name.clone())]);
        Ok(Value::Text(character::trimmed(this, name)))
    }),
    ("fdate", "", |this, _| date(this, &FDATE, Vec::new())),
    ("ctime", "time", |this, args| {
        let seconds = this.integer(args.at(0))?;
        date(this, &CTIME, vec![by_value(seconds, Type::LONG)])
    }),
];

pub const SUBROUTINES: &[Entry<()>] = &[
    ("abort backtrace", "", subroutine),
    ("exit", "status?", subroutine),
    ("cpu_time second", "time", subroutine),
    ("etime dtime", "values time", subroutine),
    ("idate itime", "values", subroutine),
    ("fdate", "date", subroutine),
    ("ctime", "time result", subroutine),
    ("sleep", "seconds", subroutine),
    ("srand", "seed", subroutine),
    ("getarg", "pos value", subroutine),
    ("getenv", "name value", subroutine),
    ("getlog", "c", subroutine),
    ("system", "command status?", subroutine),
    ("hostnm getcwd chdir unlink", "name status?", subroutine),
    ("rename link symlnk", "path1 path2 status?", subroutine),
    ("chmod", "name mode status?", subroutine),
    ("stat lstat", "name values status?", subroutine),
    ("fstat", "unit values status?", subroutine),
    ("fgetc fputc", "unit c status?", subroutine),
    ("fget fput", "c status?", |this, args| {
        let status = standard_character(this, args)?;
        this.store_if_given(args.get(1), status)
    }),
    ("ttynam", "unit name", subroutine),
    ("umask", "mask old?", subroutine),
    ("ltime gmtime", "time values", subroutine),
    ("gerror", "result", subroutine),
    ("perror", "string", subroutine),
    ("kill", "pid sig status?", subroutine),
    ("free", "ptr", subroutine),
    ("signal", "number handler status?", |this, args| {
        let before = signal(this, args)?;
        this.store_if_given(args.get(2), before)
    }),
    ("alarm", "seconds handler status?", |this, args| {
        const SIGALRM: i64 = 14;
        let seconds = this.integer(args.at(0))?;
        handle(this, int_arg(SIGALRM), args.at(1))?;
        let left = this.runtime_value(&ALARM, [by_value(seconds, Type::INT)]);
        this.store_if_given(args.get(2), left)
    }),
    ("ftell", "unit offset", subroutine),
    ("fseek", "unit offset whence status?", subroutine),
    ("flush", "unit?", |this, args| {
        match args.get(0).map(|unit| this.integer(unit)).transpose()? {
            Some(unit) => this.runtime(&FLUSH_UNIT, [by_value(unit, Type::INT)]),
            None => this.runtime(&FLUSH_ALL, []),
        }
        Ok(())
    }),
    ("system_clock", "count? count_rate? count_max?", system_clock),
    ("date_and_time", "date? time? zone? values?", date_and_time),
    ("execute_command_line", "command wait? exitstat? cmdstat? cmdmsg?", execute_command_line),
    ("get_command", "command? length? status?", |this, args| {
        let length = this.runtime_value(&ARGUMENT_LENGTH, [int_arg(-1)]);
        fetch_text(this, args, 0, &GET_COMMAND, None, length, 1)
    }),
    ("get_command_argument", "number value? length? status?", |this, args| {
        let number = this.integer(args.at(0))?;
        let number = by_value(this.keep("number", number), Type::INT);
        let length = this.runtime_value(&ARGUMENT_LENGTH, [number.clone()]);
        fetch_text(this, args, 1, &GETARG, Some(number), length, 42)
    }),
    ("get_environment_variable", "name value? length? status? trim_name?", |this, args| {
        let name = Arg::Text(this.text(args.at(0))?);
        // No variable's name ends in a blank, so trimming loses none.
        args.get(4).map(|trims| this.condition(trims)).transpose()?;
        let length = this.runtime_value(&ENVIRONMENT_LENGTH, [name.clone()]);
        fetch_text(this, args, 1, &GETENV, Some(name), length, 1)
    }),
];

/// Calls the runtime function that has the routine's own arguments, and gives its result if it has one.
fn call<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<(Option<Expr>, Option<Type>, usize)> {
    let (function, ty) = routine(args.name).expect("the library has each routine that the tables send here");
    let (mut passed, mut afterwards) = (Vec::new(), Vec::new());
    for (position, param) in function.params.iter().enumerate() {
        passed.push(match (*param, args.get(position)) {
            (Param::Value(ty), None) => Arg::Value(fold::zero(ty)),
            (Param::Value(ty), Some(value)) => by_value(this.ordered(value)?, ty),
            (Param::Text(Intent::In), _) => Arg::Text(this.text(args.at(position))?),
            (Param::Text(_), _) => Arg::Text(this.text_target(args.at(position))?),
            _ => {
                let (ty, count) = match args.name {
                    "etime" | "dtime" => (Type::Real(4), 2),
                    "idate" | "itime" => (Type::INT, 3),
                    "ltime" | "gmtime" => (Type::INT, 9),
                    _ => (Type::LONG, 13),
                };
                let array;
                (array, afterwards) = vector(this, args.at(position), ty, count)?;
                array
            }
        });
    }
    let result = match function.result {
        Some(_) => Some(this.runtime_value(function, passed)),
        None => {
            this.runtime(function, passed);
            None
        }
    };
    this.code.append(&mut afterwards);
    Ok((result, ty, function.params.len()))
}

fn temporary_vector(this: &mut Lowerer, ty: Type, count: i64) -> VarId {
    let dims = vec![Dim { lower: Expr::long(0), upper: Some(Expr::long(count - 1)) }];
    this.unit.vars.push(Var { dims, ..Var::temporary("values", ty) })
}

/// An argument in which the runtime finds or puts so many values of a type, and the code that must follow the call.
/// A section, or an array of another kind, goes by way of a copy.
pub fn vector<'a>(
    this: &mut Lowerer<'a>,
    written: &'a ast::Expr,
    ty: Type,
    count: i64,
) -> Lowered<(Arg, Block)> {
    let wanted = format!("an array of {count} or more {}", if ty.is_int() { "integers" } else { "reals" });
    let refusal = fail(written.span, format!("this must be {wanted}"), OWN_ROUTINE);
    let whole = match this.is_section(written) {
        true => None,
        false => match this.reference(written)? {
            Some(expr::Reference::Number(array)) if this.is_whole_array(&array) => Some(array),
            _ => return refusal,
        },
    };
    let is_enough = |this: &mut Lowerer, size: Expr| {
        let is_short = fold::binary(BinaryOp::Lt, size, Expr::long(count));
        if !matches!(is_short.kind, ExprKind::Const(_)) {
            let args = vec![literal(&format!("the routine needs {wanted}")), this.location()];
            let stop = Call { callee: Callee::Runtime(&RUNTIME_ERROR), args, result: None };
            this.emit_if(is_short.clone(), StmtKind::Call(stop));
        }
        is_short != Expr::bool(true)
    };
    if let Some(array) = whole.filter(|array| this.unit.vars[array.var].ty == ty) {
        let fits = this.element_count(&array).ok().is_none_or(|size| is_enough(this, size));
        return if fits { Ok((Arg::Ref(array), Vec::new())) } else { refusal };
    }
    let (elements, index) = (this.elements(written)?, this.unit.new_temporary("index", Type::LONG));
    let (size, element) = elements.along(this.unit.load(index));
    let own_type = this.unit.vars[element.var].ty;
    if elements.rank() != 1 || discriminant(&own_type) != discriminant(&ty) || !is_enough(this, size) {
        return refusal;
    }
    let copy = temporary_vector(this, ty, count);
    let copied = Place::element(copy, vec![this.unit.load(index)]);
    let each = |target: &Place, value: Expr| {
        let body = vec![Stmt::new(this.span, StmtKind::Assign(target.clone(), value))];
        let [start, end, step] = [0, count - 1, 1].map(Expr::long);
        Stmt::new(this.span, StmtKind::Do(Do { var: index, start, end, step, body, directive: None }.into()))
    };
    let back = each(&element, Expr::load(ty, copied.clone()).to(own_type));
    this.code.push(each(&copied, Expr::load(own_type, element).to(ty)));
    Ok((Arg::Ref(Place::of(copy)), vec![back]))
}

fn function<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Value> {
    let (result, ty, _) = call(this, args)?;
    result.zip(ty).map(|(result, ty)| Value::Number(result.to(ty))).ok_or(Failure(None))
}

fn subroutine<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<()> {
    let (result, _, used) = call(this, args)?;
    args.get(used).zip(result).map_or(Ok(()), |(variable, result)| this.store(variable, result))
}

fn date(this: &mut Lowerer, function: &'static RuntimeFn, mut args: Vec<Arg>) -> Lowered<Value> {
    let date = this.buffer(Expr::long(24), None);
    args.push(Arg::Text(date.clone()));
    this.runtime(function, args);
    Ok(Value::Text(date))
}

/// The narrowest argument decides the clock's rate.
fn system_clock<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<()> {
    let mut bytes = 8;
    for variable in args.list.iter().flatten() {
        bytes = bytes.min(this.capture(|this| this.ordered(variable)).1?.ty.bytes());
    }
    let most = i64::MAX >> (64 - 8 * bytes);
    let values = if bytes < 4 {
        // There is no clock for integers so short.
        [-most, 0, 0].map(Expr::long)
    } else {
        let rate = if bytes == 8 { 1_000_000_000 } else { 1000 };
        [this.runtime_value(&SYSTEM_CLOCK, [int_arg(bytes as i64)]), Expr::long(rate), Expr::long(most)]
    };
    args.list.iter().zip(values).try_for_each(|(&variable, value)| this.store_if_given(variable, value))
}

fn date_and_time<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<()> {
    let mut passed = Vec::new();
    for position in 0..3 {
        passed.push(Arg::Text(match args.get(position) {
            Some(variable) => this.text_target(variable)?,
            None => this.buffer(Expr::long(10), None),
        }));
    }
    let (values, mut afterwards) = match args.get(3) {
        Some(values) => vector(this, values, Type::INT, 8)?,
        None => (Arg::Ref(Place::of(temporary_vector(this, Type::INT, 8))), Vec::new()),
    };
    passed.push(values);
    this.runtime(&DATE_AND_TIME, passed);
    this.code.append(&mut afterwards);
    Ok(())
}

/// Stores the text, length and status that come from `first` on among the arguments. A negative
/// length means that there is no such text, and the status is then `missing`.
fn fetch_text<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    first: usize,
    function: &'static RuntimeFn,
    key: Option<Arg>,
    length: Expr,
    missing: i64,
) -> Lowered<()> {
    let status = |value| Expr::int(Type::INT, value);
    let mut found = status(0);
    if let Some(variable) = args.get(first) {
        let text = this.text_target(variable)?;
        let cut = Expr::binary(BinaryOp::Gt, length.clone().to(Type::LONG), this.text_length(&text));
        found = Expr::select(cut, status(-1), found);
        this.runtime(function, key.into_iter().chain([Arg::Text(text)]).collect::<Vec<_>>());
    }
    let outcome = Expr::select(Expr::binary(BinaryOp::Lt, length.clone(), status(0)), status(missing), found);
    this.store_if_given(args.get(first + 1), fold::at_least_zero(length))?;
    this.store_if_given(args.get(first + 2), outcome)
}

/// `FGET` or `FPUT`, which gives its status.
fn standard_character<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Expr> {
    let (function, unit, character) = match args.name {
        "fget" => (&FGETC, 5, this.text_target(args.at(0))?),
        _ => (&FPUTC, 6, this.text(args.at(0))?),
    };
    Ok(this.runtime_value(function, [int_arg(unit), Arg::Text(character)]))
}

fn signal<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Expr> {
    let number = this.integer(args.at(0))?;
    handle(this, by_value(number, Type::INT), args.at(1))
}

/// Gives a signal a handler, which is a procedure or an integer.
fn handle<'a>(this: &mut Lowerer<'a>, number: Arg, handler: &'a ast::Expr) -> Lowered<Expr> {
    Ok(match this.procedure_argument(handler)? {
        Some(procedure) => this.runtime_value(&SIGNAL_PROCEDURE, [number, procedure]),
        None => {
            let action = this.integer(handler)?;
            this.runtime_value(&SIGNAL_ACTION, [number, by_value(action, Type::INT)])
        }
    })
}

fn execute_command_line<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<()> {
    let command = Arg::Text(this.text(args.at(0))?);
    let wait = args.get(1).map_or(Ok(Expr::bool(true)), |wait| this.condition(wait))?;
    let exit = this.unit.new_temporary("exit", Type::INT);
    let before = args.get(2).map_or(Ok(Expr::long(0)), |variable| this.integer(variable))?;
    this.set(exit, fold::convert(before, Type::INT));
    let message = match args.get(4) {
        Some(variable) if args.get(3).is_some() => this.text_target(variable)?,
        _ => this.buffer(Expr::long(80), None),
    };
    let passed = [command, by_value(wait, Type::BOOL), Arg::Ref(Place::of(exit)), Arg::Text(message.clone())];
    let failure = this.runtime_value(&EXECUTE_COMMAND_LINE, passed);
    this.store_if_given(args.get(2), this.unit.load(exit))?;
    if let Some(variable) = args.get(3) {
        return this.store(variable, failure);
    }
    let (stop, ()) = this.capture(|this| {
        let words = character::trimmed(this, message);
        let text = this.joined(vec![Text::Literal(b"EXECUTE_COMMAND_LINE: ".into()), words]);
        this.runtime(&RUNTIME_ERROR, [Arg::Text(text), this.location()]);
    });
    this.emit(StmtKind::If(Expr::binary(BinaryOp::Ne, failure, fold::zero(Type::INT)), stop, Vec::new()));
    Ok(())
}
