//! The library routines that are one call of the runtime.

use super::*;

const INT: Type = Type::INT;
const LONG: Type = Type::LONG;
const REAL: Type = Type::Real(4);

/// The function for a library routine whose arguments are the function's, one for one: a value is
/// converted to the parameter's type, and is 0 if it is left out. The result is the Fortran
/// function's value, of the given type. After `CALL`, it is assigned to one more argument, if there is one.
pub fn routine(name: &str) -> Option<(&'static RuntimeFn, Option<Type>)> {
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
