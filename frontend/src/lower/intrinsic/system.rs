//! The intrinsics that reach outside the program: clocks, arguments, files and random numbers.

use super::*;
use library::*;

pub const FUNCTIONS: &[Entry<Value>] = &[
    ("second time time8 mclock mclock8 iargc command_argument_count getpid", "", function),
    ("rand ran irand", "flag?", function),
    ("secnds", "x", function),
    ("etime dtime", "values", function),
    ("system", "command", function),
    ("hostnm getcwd chdir unlink", "name", function),
    ("rename", "path1 path2", function),
    ("ftell", "unit", function),
    ("access", "name mode", function),
    ("fdate", "", |this, _| date(this, &FDATE, Vec::new())),
    ("ctime", "time", |this, args| {
        let seconds = this.integer(args.at(0))?;
        date(this, &CTIME, vec![by_value(seconds, Type::LONG)])
    }),
];

pub const SUBROUTINES: &[Entry<()>] = &[
    ("abort", "", subroutine),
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
    ("rename", "path1 path2 status?", subroutine),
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
    ("execute_command_line", "command wait? exitstat?", |this, args| {
        let command = this.text(args.at(0))?;
        let status = this.runtime_value(&SYSTEM, [Arg::Text(command)]);
        let code = fold::apply(Intrinsic::ShiftRight, [status, Expr::int(Type::INT, 8)]);
        args.get(2).map_or(Ok(()), |variable| this.store(variable, code))
    }),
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
    ("get_environment_variable", "name value? length? status?", |this, args| {
        let name = Arg::Text(this.text(args.at(0))?);
        let length = this.runtime_value(&ENVIRONMENT_LENGTH, [name.clone()]);
        fetch_text(this, args, 1, &GETENV, Some(name), length, 1)
    }),
    ("random_number", "harvest", random_number),
    ("random_seed", "", |_, _| Ok(())),
];

/// Calls the runtime function that has the routine's own arguments, and gives its result if it has one.
fn call<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<(Option<Expr>, Option<Type>, usize)> {
    let (function, ty) = routine(args.name).expect("the library has each routine that the tables send here");
    let mut passed = Vec::new();
    for (position, param) in function.params.iter().enumerate() {
        passed.push(match (*param, args.get(position)) {
            (Param::Value(ty), None) => Arg::Value(fold::zero(ty)),
            (Param::Value(ty), Some(value)) => by_value(this.ordered(value)?, ty),
            (Param::Text(Intent::In), _) => Arg::Text(this.text(args.at(position))?),
            (Param::Text(_), _) => Arg::Text(this.text_target(args.at(position))?),
            _ if function.result.is_some() => filled_array(this, args.at(position), Type::Real(4), 2)?,
            _ => filled_array(this, args.at(position), Type::INT, 3)?,
        });
    }
    let result = match function.result {
        Some(_) => Some(this.runtime_value(function, passed)),
        None => {
            this.runtime(function, passed);
            None
        }
    };
    Ok((result, ty, function.params.len()))
}

/// An array that the runtime puts so many values of a type into.
fn filled_array<'a>(this: &mut Lowerer<'a>, written: &'a ast::Expr, ty: Type, least: i64) -> Lowered<Arg> {
    match this.target(written)? {
        expr::Reference::Number(array)
            if this.unit.vars[array.var].ty == ty
                && this.is_whole_array(&array)
                && this
                    .element_count(&array)
                    .ok()
                    .and_then(|count| count.as_int())
                    .is_none_or(|count| count >= least) =>
        {
            Ok(Arg::Ref(array))
        }
        _ => {
            let wanted =
                format!("this must be an array of {least} or more {}", print::type_name(ty).to_uppercase());
            fail(written.span, wanted, "if the routine is your own, declare it `EXTERNAL`")
        }
    }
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
    let mut wide = true;
    for variable in args.list.iter().flatten() {
        wide &= this.capture(|this| this.ordered(variable)).1?.ty.bytes() == 8;
    }
    let (kind, rate, most) = if wide { (8, 1_000_000_000, i64::MAX) } else { (4, 1000, i32::MAX.into()) };
    let values = [this.runtime_value(&SYSTEM_CLOCK, [int_arg(kind)]), Expr::long(rate), Expr::long(most)];
    args.list
        .iter()
        .zip(values)
        .try_for_each(|(variable, value)| variable.map_or(Ok(()), |variable| this.store(variable, value)))
}

fn date_and_time<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<()> {
    let mut passed = Vec::new();
    for position in 0..3 {
        passed.push(Arg::Text(match args.get(position) {
            Some(variable) => this.text_target(variable)?,
            None => this.buffer(Expr::long(10), None),
        }));
    }
    passed.push(match args.get(3) {
        Some(values) => filled_array(this, values, Type::INT, 8)?,
        None => {
            let dims = vec![Dim { lower: Expr::long(1), upper: Some(Expr::long(8)) }];
            Arg::Ref(Place::of(this.unit.vars.push(Var { dims, ..Var::temporary("values", Type::INT) })))
        }
    });
    this.runtime(&DATE_AND_TIME, passed);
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
    args.get(first + 1).map_or(Ok(()), |variable| this.store(variable, fold::at_least_zero(length)))?;
    args.get(first + 2).map_or(Ok(()), |variable| this.store(variable, outcome))
}

fn random_number<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<()> {
    let harvest = args.at(0);
    let draw = |this: &mut Lowerer<'a>, place: Place| match this.unit.vars[place.var].ty {
        ty @ Type::Real(kind) => {
            let value = this.runtime_value(&RANDOM_NUMBER, [int_arg(kind.into())]);
            this.emit(StmtKind::Assign(place, value.to(ty)));
            Ok(())
        }
        ty => value::mismatch(harvest.span, ty, "a real"),
    };
    if !this.is_section(harvest)
        && let Some(place) = this.target(harvest)?.place().filter(|place| !this.is_whole_array(place))
    {
        return draw(this, place.clone());
    }
    let elements = this.elements(harvest)?;
    this.for_each(elements, draw)
}
