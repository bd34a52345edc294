//! The intrinsics that reach outside the program: clocks, arguments, commands, files and signals.

use oxyc_ir::library::*;
use oxyc_ir::{
    Arg, BinaryOp, Block, Dim, Expr, Intent, Param, Place, RuntimeFn, StmtKind, Text, Type, Var, VarId, fold,
};

use super::operands::{Operand, Operands};
use super::signature::Takes::{self, Handler, Number, Result, StringResult, Updated, Values};
use super::signature::{FunctionEntry, Gives, SubroutineEntry};
use crate::builder::{Axis, Builder, Value, by_value, int_arg, literal};
use crate::types::{INTEGER, LOGICAL, ORDERED};

const LIBRARY: &[Takes] = &[Takes::Library];
const INT: Takes = Number(INTEGER);
const STRING: Takes = Takes::String;
const STATUS: Takes = Result(Type::INT);

pub const FUNCTIONS: &[FunctionEntry] = &[
    of_library(
        "second time time8 mclock mclock8 iargc command_argument_count getpid getuid getgid ierrno",
        "",
    ),
    of_library("rand ran irand", "flag?"),
    of_library("secnds", "x"),
    of_library("etime dtime", "values"),
    of_library("system", "command"),
    of_library("hostnm getcwd chdir unlink", "name"),
    of_library("rename link symlnk", "path1 path2"),
    of_library("ftell fnum isatty", "unit"),
    of_library("access chmod", "name mode"),
    of_library("stat lstat", "name values"),
    of_library("fstat", "unit values"),
    of_library("fgetc fputc", "unit c"),
    of_library("umask", "mask"),
    of_library("kill", "pid sig"),
    of_library("malloc", "size"),
    ("fget", "c", &[StringResult], Gives::Is(Type::INT), |code, args| standard_character(code, args).into()),
    ("fput", "c", &[STRING], Gives::Is(Type::INT), |code, args| standard_character(code, args).into()),
    ("signal", "number handler", &[INT, Handler], Gives::Is(Type::INT), |code, args| {
        signal(code, args).into()
    }),
    ("ttynam", "unit", &[INT], Gives::Is(Type::Char), |code, args| {
        let name = code.buffer(Expr::long(64), None);
        code.runtime(&TTYNAM, [by_value(args.number(0), Type::INT), Arg::Text(name.clone())]);
        code.trimmed(name).into()
    }),
    ("fdate", "", &[], Gives::Is(Type::Char), |code, _| date(code, &FDATE, Vec::new())),
    ("ctime", "time", &[INT], Gives::Is(Type::Char), |code, args| {
        date(code, &CTIME, vec![by_value(args.number(0), Type::LONG)])
    }),
];

pub const SUBROUTINES: &[SubroutineEntry] = &[
    ("abort backtrace", "", LIBRARY, subroutine),
    ("exit", "status?", LIBRARY, subroutine),
    ("cpu_time second", "time", LIBRARY, subroutine),
    ("etime dtime", "values time", LIBRARY, subroutine),
    ("idate itime", "values", LIBRARY, subroutine),
    ("fdate", "date", LIBRARY, subroutine),
    ("ctime", "time result", LIBRARY, subroutine),
    ("sleep", "seconds", LIBRARY, subroutine),
    ("srand", "seed", LIBRARY, subroutine),
    ("getarg", "pos value", LIBRARY, subroutine),
    ("getenv", "name value", LIBRARY, subroutine),
    ("getlog", "c", LIBRARY, subroutine),
    ("system", "command status?", LIBRARY, subroutine),
    ("hostnm getcwd chdir unlink", "name status?", LIBRARY, subroutine),
    ("rename link symlnk", "path1 path2 status?", LIBRARY, subroutine),
    ("chmod", "name mode status?", LIBRARY, subroutine),
    ("stat lstat", "name values status?", LIBRARY, subroutine),
    ("fstat", "unit values status?", LIBRARY, subroutine),
    ("fgetc fputc", "unit c status?", LIBRARY, subroutine),
    ("ttynam", "unit name", LIBRARY, subroutine),
    ("umask", "mask old?", LIBRARY, subroutine),
    ("ltime gmtime", "time values", LIBRARY, subroutine),
    ("gerror", "result", LIBRARY, subroutine),
    ("perror", "string", LIBRARY, subroutine),
    ("kill", "pid sig status?", LIBRARY, subroutine),
    ("free", "ptr", LIBRARY, subroutine),
    ("ftell", "unit offset", LIBRARY, subroutine),
    ("fseek", "unit offset whence status?", LIBRARY, subroutine),
    ("fget", "c status?", &[StringResult, STATUS], standard_character_with_status),
    ("fput", "c status?", &[STRING, STATUS], standard_character_with_status),
    ("signal", "number handler status?", &[INT, Handler, STATUS], |code, args| {
        let before = signal(code, args);
        args.store(code, 2, before)
    }),
    ("alarm", "seconds handler status?", &[INT, Handler, STATUS], |code, args| {
        const SIGALRM: i64 = 14;
        handle(code, args, int_arg(SIGALRM));
        let left = code.runtime_value(&ALARM, [by_value(args.number(0), Type::INT)]);
        args.store(code, 2, left)
    }),
    ("flush", "unit?", &[INT], |code, args| match args.has(0) {
        true => code.runtime(&FLUSH_UNIT, [by_value(args.number(0), Type::INT)]),
        false => code.runtime(&FLUSH_ALL, []),
    }),
    ("system_clock", "count? count_rate? count_max?", &[Updated(ORDERED)], system_clock),
    (
        "date_and_time",
        "date? time? zone? values?",
        &[StringResult, StringResult, StringResult, Values(Type::INT, 8)],
        date_and_time,
    ),
    (
        "execute_command_line",
        "command wait? exitstat? cmdstat? cmdmsg?",
        &[STRING, Number(LOGICAL), Updated(INTEGER), STATUS, StringResult],
        execute_command_line,
    ),
    ("get_command", "command? length? status?", &[StringResult, STATUS], |code, args| {
        let length = code.runtime_value(&ARGUMENT_LENGTH, [int_arg(-1)]);
        fetch_text(code, args, &GET_COMMAND, None, length, 1)
    }),
    ("get_command_argument", "number value? length? status?", &[INT, StringResult, STATUS], |code, args| {
        let number = by_value(code.keep("number", args.number(0)), Type::INT);
        let length = code.runtime_value(&ARGUMENT_LENGTH, [number.clone()]);
        fetch_text(code, args, &GETARG, Some(number), length, 42)
    }),
    // No variable's name ends in a blank, so `TRIM_NAME` changes nothing.
    (
        "get_environment_variable",
        "name value? length? status? trim_name?",
        &[STRING, StringResult, STATUS, STATUS, Number(LOGICAL)],
        |code, args| {
            let name = Arg::Text(args.text(0));
            let length = code.runtime_value(&ENVIRONMENT_LENGTH, [name.clone()]);
            fetch_text(code, args, &GETENV, Some(name), length, 1)
        },
    ),
];

const fn of_library(names: &'static str, dummies: &'static str) -> FunctionEntry {
    (names, dummies, LIBRARY, Gives::Library, |code, args| call(code, args).expect("it is a function").into())
}

fn runtime_function(name: &str) -> &'static RuntimeFn {
    routine(name).expect("the library has each routine that the tables send here").0
}

/// What an argument of a routine must be that has the parameters of a runtime function. One more takes its result.
pub fn takes(name: &str, position: usize) -> Takes {
    let function = runtime_function(name);
    match function.params.get(position) {
        None => Result(function.result.unwrap_or(Type::INT)),
        Some(Param::Value(_)) => Number(ORDERED),
        Some(Param::Text(Intent::In)) => STRING,
        Some(Param::Text(_)) => StringResult,
        Some(_) => match name {
            "etime" | "dtime" => Values(Type::Real(4), 2),
            "idate" | "itime" => Values(Type::INT, 3),
            "ltime" | "gmtime" => Values(Type::INT, 9),
            _ => Values(Type::LONG, 13),
        },
    }
}

/// Calls the runtime function that has the routine's own arguments, and gives its result if it has one.
fn call(code: &mut Builder, args: &Operands) -> Option<Expr> {
    let function = runtime_function(args.name);
    let (mut passed, mut afterwards) = (Vec::new(), Vec::new());
    for (position, param) in function.params.iter().enumerate() {
        passed.push(match (*param, takes(args.name, position)) {
            (Param::Value(ty), _) => by_value(args.number_or(position, fold::zero(ty)), ty),
            (_, Values(ty, count)) => {
                let array;
                (array, afterwards) = vector(code, args, position, ty, count);
                array
            }
            _ => Arg::Text(args.text(position)),
        });
    }
    let result = match function.result {
        Some(_) => Some(code.runtime_value(function, passed)),
        None => {
            code.runtime(function, passed);
            None
        }
    };
    code.block.append(&mut afterwards);
    result
}

fn subroutine(code: &mut Builder, args: &Operands) {
    if let Some(result) = call(code, args) {
        args.store(code, runtime_function(args.name).params.len(), result);
    }
}

fn temporary_vector(code: &mut Builder, ty: Type, count: i64) -> VarId {
    let dims = vec![Dim { lower: Expr::long(0), upper: Some(Expr::long(count - 1)) }];
    code.unit.vars.push(Var { dims, ..Var::temporary("values", ty) })
}

/// What [`Takes::Values`] asks for, in words.
pub fn describe_values(ty: Type, count: i64) -> String {
    format!("an array of {count} or more {}", if ty.is_int() { "integers" } else { "reals" })
}

/// An argument in which the runtime finds or puts so many values of a type, and the code that must follow the call.
/// A section, or an array of another kind, goes by way of a copy.
pub fn vector(code: &mut Builder, args: &Operands, position: usize, ty: Type, count: i64) -> (Arg, Block) {
    let check_size = |code: &mut Builder, size: Expr| {
        let is_short = fold::binary(BinaryOp::Lt, size, Expr::long(count));
        if is_short != Expr::bool(false) {
            let message = literal(&format!("the routine needs {}", describe_values(ty, count)));
            let stop = code.capture(|code| code.fail(message));
            code.emit(StmtKind::If(is_short, stop, Vec::new()));
        }
    };
    if let Some(Operand::Variable(array)) = args.get(position) {
        if code.has_size(array) {
            check_size(code, code.element_count(array));
        }
        return (Arg::Ref(array.clone()), Vec::new());
    }
    let given = args.array(code, position);
    check_size(code, given.size());
    let copy = code.temporary("values", ty, None, &[Axis::of(Expr::long(count))]);
    code.fill(&copy, &given, None);
    let start = given.rearranged(copy.axes.clone(), |code, given, at| given.at(code, at));
    // What is only read may be an expression.
    let is_read = args.position("put") == Some(position);
    (
        Arg::Ref(copy.variable()),
        if is_read { Vec::new() } else { code.capture(|code| code.fill(&start, &copy, None)) },
    )
}

fn date(code: &mut Builder, function: &'static RuntimeFn, mut args: Vec<Arg>) -> Value {
    let date = code.buffer(Expr::long(24), None);
    args.push(Arg::Text(date.clone()));
    code.runtime(function, args);
    date.into()
}

/// The narrowest argument decides the clock's rate.
fn system_clock(code: &mut Builder, args: &Operands) {
    let given = (0..3).filter(|&position| args.has(position));
    let bytes = given.map(|position| code.type_of(&args.variable(position)).bytes()).min().unwrap_or(8);
    let most = i64::MAX >> (64 - 8 * bytes);
    let values = if bytes < 4 {
        // There is no clock for integers so short.
        [-most, 0, 0].map(Expr::long)
    } else {
        let rate = if bytes == 8 { 1_000_000_000 } else { 1000 };
        [code.runtime_value(&SYSTEM_CLOCK, [int_arg(bytes as i64)]), Expr::long(rate), Expr::long(most)]
    };
    values.into_iter().enumerate().for_each(|(position, value)| args.store(code, position, value));
}

fn date_and_time(code: &mut Builder, args: &Operands) {
    let text = |position| match args.has(position) {
        true => Arg::Text(args.text(position)),
        false => Arg::Text(code.buffer(Expr::long(10), None)),
    };
    let mut passed: Vec<_> = (0..3).map(text).collect();
    let (values, mut afterwards) = match args.has(3) {
        true => vector(code, args, 3, Type::INT, 8),
        false => (Arg::Ref(Place::of(temporary_vector(code, Type::INT, 8))), Vec::new()),
    };
    passed.push(values);
    code.runtime(&DATE_AND_TIME, passed);
    code.block.append(&mut afterwards);
}

/// Stores the text, length and status that follow any key among the arguments. A negative length means that there
/// is no such text, and the status is then `missing`.
fn fetch_text(
    code: &mut Builder,
    args: &Operands,
    function: &'static RuntimeFn,
    key: Option<Arg>,
    length: Expr,
    missing: i64,
) {
    let first = usize::from(key.is_some());
    let status = |value| Expr::int(Type::INT, value);
    let mut found = status(0);
    if args.has(first) {
        let text = args.text(first);
        let is_truncated = Expr::binary(BinaryOp::Gt, length.clone().to(Type::LONG), code.text_length(&text));
        found = Expr::select(is_truncated, status(-1), found);
        code.runtime(function, key.into_iter().chain([Arg::Text(text)]).collect::<Vec<_>>());
    }
    let outcome = Expr::select(Expr::binary(BinaryOp::Lt, length.clone(), status(0)), status(missing), found);
    args.store(code, first + 1, fold::at_least_zero(length));
    args.store(code, first + 2, outcome);
}

/// `FGET` or `FPUT`, which gives its status.
fn standard_character(code: &mut Builder, args: &Operands) -> Expr {
    let (function, unit) = if args.name == "fget" { (&FGETC, 5) } else { (&FPUTC, 6) };
    code.runtime_value(function, [int_arg(unit), Arg::Text(args.text(0))])
}

fn standard_character_with_status(code: &mut Builder, args: &Operands) {
    let status = standard_character(code, args);
    args.store(code, 1, status);
}

fn signal(code: &mut Builder, args: &Operands) -> Expr {
    handle(code, args, by_value(args.number(0), Type::INT))
}

/// Gives a signal the second argument as its handler.
fn handle(code: &mut Builder, args: &Operands, number: Arg) -> Expr {
    match args.get(1) {
        Some(Operand::Procedure(procedure)) => {
            code.runtime_value(&SIGNAL_PROCEDURE, [number, procedure.clone()])
        }
        _ => code.runtime_value(&SIGNAL_ACTION, [number, by_value(args.number(1), Type::INT)]),
    }
}

fn execute_command_line(code: &mut Builder, args: &Operands) {
    let (command, wait) = (Arg::Text(args.text(0)), args.number_or(1, Expr::bool(true)));
    let exit = code.unit.new_temporary("exit", Type::INT);
    let before = if args.has(2) { code.read(args.variable(2)).number() } else { Expr::long(0) };
    code.store(Place::of(exit), before);
    let message = if args.has(3) && args.has(4) { args.text(4) } else { code.buffer(Expr::long(80), None) };
    let passed = [command, by_value(wait, Type::BOOL), Arg::Ref(Place::of(exit)), Arg::Text(message.clone())];
    let failure = code.runtime_value(&EXECUTE_COMMAND_LINE, passed);
    args.store(code, 2, code.unit.load(exit));
    if args.has(3) {
        return args.store(code, 3, failure);
    }
    let stop = code.capture(|code| {
        let words = code.trimmed(message);
        let text = code.joined(vec![Text::Literal(b"EXECUTE_COMMAND_LINE: ".into()), words]);
        code.fail(Arg::Text(text));
    });
    code.emit(StmtKind::If(Expr::binary(BinaryOp::Ne, failure, fold::zero(Type::INT)), stop, Vec::new()));
}
