//! Stopping, and the routines that reach the world outside: clocks, arguments, commands, files.

use super::{BOOL, DOUBLE, Effect, INT, LONG, REAL, RuntimeFn, TEXT};
use crate::ir::Intent::{InOut, Out};
use crate::ir::Param::{Address, Text, Value};

functions! {
    STOP: Stop fn stop();
    STOP_CODE: Stop fn stop_code(code: Value(INT));
    STOP_TEXT: Stop fn stop_text(message: TEXT);
    /// `ERROR STOP`, with its message or the digits of its code, and the exit status: the code, or 1.
    ERROR_STOP: Stop fn error_stop(message: TEXT, status: Value(INT));
    /// `CALL EXIT`, whose status is 0 if it has none.
    EXIT: Stop fn exit(status: Value(INT));
    ABORT: Stop fn abort();
    /// A run-time error, such as a jump through a variable that was assigned no label.
    RUNTIME_ERROR: Stop fn runtime_error(message: TEXT, at: TEXT);
    /// With its message, or the digits of its code, or nothing.
    PAUSE: Outside fn pause(message: TEXT);

    /// `CALL FLUSH(unit)`.
    FLUSH_UNIT: Output fn flush_unit(unit: Value(INT));
    /// `CALL FLUSH()`.
    FLUSH_ALL: Output fn flush_all();
    /// The bytes before a unit's position, or -1 if it is not connected.
    FTELL: Outside fn ftell(unit: Value(INT)) -> LONG;
    /// From the start, the position or the end, as `whence` is 0, 1 or 2. It gives 0, or -1 for a failure.
    FSEEK: Outside fn fseek(unit: Value(INT), offset: Value(LONG), whence: Value(INT)) -> INT;
    /// Starts a main program that has `-fconvert=big-endian` or `-fno-sign-zero`.
    IO_CONVENTIONS: Outside fn io_conventions(big_endian: Value(BOOL), unsigned_zero: Value(BOOL));

    CPU_TIME: Outside fn cpu_time() -> DOUBLE;
    /// The count of `SYSTEM_CLOCK` for integers of kind 4 or 8. The rate is 1000 or 1000000000,
    /// and the maximum the kind's largest value.
    SYSTEM_CLOCK: Outside fn system_clock(kind: Value(INT)) -> LONG;
    /// Takes a whole `REAL*4` array of two or more.
    ETIME: Outside fn etime(times: Address(InOut)) -> REAL;
    /// As [`ETIME`].
    DTIME: Outside fn dtime(times: Address(InOut)) -> REAL;
    SECNDS: Outside fn secnds(since: Value(REAL)) -> REAL;
    MCLOCK: Outside fn mclock() -> LONG;
    TIME: Outside fn time() -> LONG;
    /// Takes a whole `INTEGER*4` array of three or more.
    IDATE: Outside fn idate(values: Address(InOut));
    /// As [`IDATE`].
    ITIME: Outside fn itime(values: Address(InOut));
    /// As a function, its result has 24 characters.
    FDATE: Outside fn fdate(date: Text(Out));
    /// As [`FDATE`].
    CTIME: Outside fn ctime(seconds: Value(LONG), date: Text(Out));
    /// Takes a whole `INTEGER*4` array of eight or more. Temporaries stand for absent arguments.
    DATE_AND_TIME: Outside fn date_and_time(date: Text(Out), time: Text(Out), zone: Text(Out), values: Address(InOut));
    SLEEP: Outside fn sleep(seconds: Value(INT));

    IARGC: Outside fn iargc() -> INT;
    GETARG: Outside fn getarg(number: Value(INT), value: Text(Out));
    GETENV: Outside fn getenv(name: TEXT, value: Text(Out));
    /// For `GET_COMMAND_ARGUMENT`: the argument's length, or -1 if there is none. Number -1 gives
    /// the length of what [`GET_COMMAND`] gives.
    ARGUMENT_LENGTH: Outside fn argument_length(number: Value(INT)) -> INT;
    GET_COMMAND: Outside fn get_command(value: Text(Out));
    /// For `GET_ENVIRONMENT_VARIABLE`: the value's length, or -1 if it is not set.
    ENVIRONMENT_LENGTH: Outside fn environment_length(name: TEXT) -> INT;
    /// Gives the command's wait status.
    SYSTEM: Outside fn system(command: TEXT) -> INT;
    GETPID: Outside fn getpid() -> INT;
    GETLOG: Outside fn getlog(name: Text(Out));
    HOSTNM: Outside fn hostnm(name: Text(Out)) -> INT;
    GETCWD: Outside fn getcwd(name: Text(Out)) -> INT;
    CHDIR: Outside fn chdir(name: TEXT) -> INT;
    UNLINK: Outside fn unlink(name: TEXT) -> INT;
    RENAME: Outside fn rename(from: TEXT, to: TEXT) -> INT;
    ACCESS: Outside fn access(name: TEXT, mode: TEXT) -> INT;

    /// The flag is 0 if there is none.
    RAND: Outside fn rand(flag: Value(INT)) -> REAL;
    /// As [`RAND`].
    IRAND: Outside fn irand(flag: Value(INT)) -> INT;
    SRAND: Outside fn srand(seed: Value(INT));
    /// One value of `RANDOM_NUMBER`, which is exact in a real of that kind.
    RANDOM_NUMBER: Outside fn random_number(kind: Value(INT)) -> DOUBLE;
}

/// The function for a library routine whose arguments are the function's, one for one: a value is
/// converted to the parameter's type, and is 0 if it is left out. The result is the Fortran
/// function's value, of the given type. After `CALL`, it is assigned to one more argument, if there is one.
pub fn routine(name: &str) -> Option<(&'static RuntimeFn, Option<super::Type>)> {
    Some(match name {
        "cpu_time" | "second" => (&CPU_TIME, Some(REAL)),
        "time" => (&TIME, Some(INT)),
        "time8" => (&TIME, Some(LONG)),
        "mclock" => (&MCLOCK, Some(INT)),
        "mclock8" => (&MCLOCK, Some(LONG)),
        "ran" => (&RAND, Some(REAL)),
        "command_argument_count" => (&IARGC, Some(INT)),
        _ => {
            let function = SAME_NAME.iter().find(|function| function.name == name)?;
            (function, function.result)
        }
    })
}

static SAME_NAME: &[&RuntimeFn] = &[
    &EXIT, &ABORT, &ETIME, &DTIME, &SECNDS, &IDATE, &ITIME, &FDATE, &CTIME, &SLEEP, &IARGC, &GETARG, &GETENV,
    &SYSTEM, &GETPID, &GETLOG, &HOSTNM, &GETCWD, &CHDIR, &UNLINK, &RENAME, &ACCESS, &RAND, &IRAND, &SRAND,
    &FTELL, &FSEEK,
];
