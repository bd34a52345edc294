//! Stopping, and the routines that reach the world outside: clocks, arguments, commands, files.

use super::{BOOL, DOUBLE, Effect, INT, LONG, REAL, RuntimeFn, TEXT};
use crate::Intent::{In, InOut, Out};
use crate::Param::{Address, Text, Value};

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
    /// Prints the routines that are running.
    BACKTRACE: Outside fn backtrace();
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
    /// Starts one that has `-frecord-marker=8` or `-fmax-subrecord-length=`. A length of 0 is the usual one.
    IO_RECORD_LAYOUT: Outside fn io_record_layout(marker_bytes: Value(INT), longest_subrecord: Value(INT));
    FGETC: Outside fn fgetc(unit: Value(INT), character: Text(Out)) -> INT;
    FPUTC: Outside fn fputc(unit: Value(INT), character: TEXT) -> INT;
    FNUM: Outside fn fnum(unit: Value(INT)) -> INT;
    ISATTY: Outside fn isatty(unit: Value(INT)) -> BOOL;
    TTYNAM: Outside fn ttynam(unit: Value(INT), name: Text(Out));
    /// As [`STAT`].
    FSTAT: Outside fn fstat(unit: Value(INT), values: Address(InOut)) -> INT;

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
    /// Takes a whole `INTEGER*4` array of nine or more.
    LTIME: Outside fn ltime(seconds: Value(LONG), values: Address(InOut));
    /// As [`LTIME`].
    GMTIME: Outside fn gmtime(seconds: Value(LONG), values: Address(InOut));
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
    /// Gives `CMDSTAT`. The `INTEGER*4` and the message are stored only where `EXITSTAT` and `CMDMSG` are.
    EXECUTE_COMMAND_LINE: Outside fn execute_command_line(command: TEXT, wait: Value(BOOL), exit: Address(InOut), message: Text(InOut)) -> INT;
    GETUID: Outside fn getuid() -> INT;
    GETGID: Outside fn getgid() -> INT;
    GETPID: Outside fn getpid() -> INT;
    GETLOG: Outside fn getlog(name: Text(Out));
    HOSTNM: Outside fn hostnm(name: Text(Out)) -> INT;
    GETCWD: Outside fn getcwd(name: Text(Out)) -> INT;
    CHDIR: Outside fn chdir(name: TEXT) -> INT;
    UNLINK: Outside fn unlink(name: TEXT) -> INT;
    RENAME: Outside fn rename(from: TEXT, to: TEXT) -> INT;
    ACCESS: Outside fn access(name: TEXT, mode: TEXT) -> INT;
    LINK: Outside fn link(from: TEXT, to: TEXT) -> INT;
    SYMLNK: Outside fn symlnk(from: TEXT, to: TEXT) -> INT;
    CHMOD: Outside fn chmod(name: TEXT, mode: TEXT) -> INT;
    UMASK: Outside fn umask(mask: Value(INT)) -> INT;
    /// Takes a whole `INTEGER*8` array of thirteen or more, which a failure leaves as it is.
    STAT: Outside fn stat(name: TEXT, values: Address(InOut)) -> INT;
    /// As [`STAT`].
    LSTAT: Outside fn lstat(name: TEXT, values: Address(InOut)) -> INT;
    IERRNO: Outside fn ierrno() -> INT;
    GERROR: Outside fn gerror(message: Text(Out));
    PERROR: Outside fn perror(prefix: TEXT);
    KILL: Outside fn kill(process: Value(INT), signal: Value(INT)) -> INT;
    /// Only sets the timer, and gives the seconds that it had left.
    ALARM: Outside fn alarm(seconds: Value(INT)) -> INT;

    /// Returns on PE 0 only, which is then the one PE. No array may be distributed. The next five do this first.
    RUN_ALONE: Outside fn run_alone();
    SIGNAL_PROCEDURE: Outside fn signal_procedure(number: Value(INT), handler: Address(In)) -> INT;
    SIGNAL_ACTION: Outside fn signal_action(number: Value(INT), action: Value(INT)) -> INT;
    /// The address of a scalar, an element or a procedure. Other code may go on to write there.
    LOC: Watch fn loc(storage: Address(InOut)) -> LONG;
    MALLOC: Outside fn malloc(bytes: Value(LONG)) -> LONG;
    FREE: Outside fn free(address: Value(LONG));
    /// Gives every PE the address that PE 0 has.
    SHARED_LOC: Watch fn shared_loc(storage: Address(In)) -> LONG;

    /// The flag is 0 if there is none.
    RAND: Outside fn rand(flag: Value(INT)) -> REAL;
    /// As [`RAND`].
    IRAND: Outside fn irand(flag: Value(INT)) -> INT;
    SRAND: Outside fn srand(seed: Value(INT));
    /// One value of `RANDOM_NUMBER`, which is exact in a real of that kind.
    RANDOM_NUMBER: Outside fn random_number(kind: Value(INT)) -> DOUBLE;
    /// Takes a whole array of 32 bytes or more, of integers of that kind.
    RANDOM_PUT: Outside fn random_put(seed: Address(In), kind: Value(INT));
    /// As [`RANDOM_PUT`].
    RANDOM_GET: Outside fn random_get(seed: Address(InOut), kind: Value(INT));
    RANDOM_INIT: Outside fn random_init(repeatable: Value(BOOL));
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
    &EXIT, &ABORT, &BACKTRACE, &ETIME, &DTIME, &SECNDS, &IDATE, &ITIME, &FDATE, &CTIME, &SLEEP, &IARGC,
    &GETARG, &GETENV, &SYSTEM, &GETPID, &GETLOG, &HOSTNM, &GETCWD, &CHDIR, &UNLINK, &RENAME, &ACCESS, &RAND,
    &IRAND, &SRAND, &FTELL, &FSEEK, &FGETC, &FPUTC, &FNUM, &ISATTY, &TTYNAM, &FSTAT, &LTIME, &GMTIME,
    &GETUID, &GETGID, &LINK, &SYMLNK, &CHMOD, &UMASK, &STAT, &LSTAT, &IERRNO, &GERROR, &PERROR, &KILL,
    &MALLOC, &FREE,
];
