//! Stopping, and the routines that reach the world outside: clocks, arguments, commands, files.

#[macro_export]
macro_rules! system_functions {
    ($declare:ident) => { $declare! {
        STOP: Stop fn oxy_stop() = stop::stop(io());
        STOP_CODE: Stop fn oxy_stop_code(code: i32) = stop::stop_code(io(), code);
        STOP_TEXT: Stop fn oxy_stop_text(message: In[n]) = stop::stop_text(io(), view(message, n));
        /// `ERROR STOP`, with its message or the digits of its code, and the exit status: the code, or 1.
        ERROR_STOP: Stop fn oxy_error_stop(message: In[n], status: i32) =
            stop::error_stop(io(), view(message, n), status);
        /// `CALL EXIT`, whose status is 0 if it has none.
        EXIT: Stop fn oxy_exit(status: i32) = stop::exit(io(), status);
        ABORT: Stop fn oxy_abort() = stop::abort(io());
        /// A run-time error, such as a jump through a variable that was assigned no label.
        RUNTIME_ERROR: Stop fn oxy_runtime_error(message: In[n], at: In[m]) =
            stop::runtime_error(io(), view(message, n), view(at, m));
        /// Prints the routines that are running.
        BACKTRACE: Outside fn oxy_backtrace() = stop::backtrace(io());
        /// With its message, or the digits of its code, or nothing.
        PAUSE: Outside fn oxy_pause(message: In[n]) = stop::pause(io(), view(message, n));

        /// `CALL FLUSH(unit)`.
        FLUSH_UNIT: Output fn oxy_flush_unit(unit: i32) = routines::flush_unit(io(), unit);
        /// `CALL FLUSH()`.
        FLUSH_ALL: Output fn oxy_flush_all() = calls::flush_all(io());
        /// The bytes before a unit's position, or -1 if it is not connected.
        FTELL: Outside fn oxy_ftell(unit: i32) -> i64 = calls::ftell(io(), unit);
        /// From the start, the position or the end, as `whence` is 0, 1 or 2. It gives 0, or -1 for a failure.
        FSEEK: Outside fn oxy_fseek(unit: i32, offset: i64, whence: i32) -> i32 =
            calls::fseek(io(), unit, offset, whence);
        /// Starts a main program that has `-fconvert=big-endian` or `-fno-sign-zero`.
        IO_CONVENTIONS: Outside fn oxy_io_conventions(big_endian: Logical4, unsigned_zero: Logical4) =
            conventions::io_conventions(big_endian, unsigned_zero);
        /// Starts one that has `-frecord-marker=8` or `-fmax-subrecord-length=`. A length of 0 is the usual one.
        IO_RECORD_LAYOUT: Outside fn oxy_io_record_layout(marker_bytes: i32, longest_subrecord: i32) =
            conventions::io_record_layout(marker_bytes, longest_subrecord);
        FGETC: Outside fn oxy_fgetc(unit: i32, character: Out[n]) -> i32 =
            routines::fgetc(io(), unit, view_mut(character, n));
        FPUTC: Outside fn oxy_fputc(unit: i32, character: In[n]) -> i32 =
            routines::fputc(io(), unit, view(character, n));
        FNUM: Outside fn oxy_fnum(unit: i32) -> i32 = routines::fnum(io(), unit);
        ISATTY: Outside fn oxy_isatty(unit: i32) -> Logical4 = routines::isatty(io(), unit);
        TTYNAM: Outside fn oxy_ttynam(unit: i32, name: Out[n]) =
            routines::ttynam(io(), unit, view_mut(name, n));
        /// As [`STAT`].
        FSTAT: Outside fn oxy_fstat(unit: i32, values: InOut) -> i32 =
            files::fstat(io(), unit, view_mut(values, 104));

        CPU_TIME: Outside fn oxy_cpu_time() -> f64 = clock::cpu_time(io());
        /// The count of `SYSTEM_CLOCK` for integers of kind 4 or 8. The rate is 1000 or 1000000000,
        /// and the maximum the kind's largest value.
        SYSTEM_CLOCK: Outside fn oxy_system_clock(kind: i32) -> i64 = clock::system_clock(io(), kind);
        /// Takes a whole `REAL*4` array of two or more.
        ETIME: Outside fn oxy_etime(times: InOut) -> f32 = clock::etime(io(), view_mut(times, 8));
        /// As [`ETIME`].
        DTIME: Outside fn oxy_dtime(times: InOut) -> f32 = clock::dtime(io(), view_mut(times, 8));
        SECNDS: Outside fn oxy_secnds(since: f32) -> f32 = clock::secnds(io(), since);
        MCLOCK: Outside fn oxy_mclock() -> i64 = clock::mclock(io());
        TIME: Outside fn oxy_time() -> i64 = clock::time(io());
        /// Takes a whole `INTEGER*4` array of three or more.
        IDATE: Outside fn oxy_idate(values: InOut) = clock::idate(io(), view_mut(values, 12));
        /// As [`IDATE`].
        ITIME: Outside fn oxy_itime(values: InOut) = clock::itime(io(), view_mut(values, 12));
        /// As a function, its result has 24 characters.
        FDATE: Outside fn oxy_fdate(date: Out[n]) = clock::fdate(io(), view_mut(date, n));
        /// As [`FDATE`].
        CTIME: Outside fn oxy_ctime(seconds: i64, date: Out[n]) =
            clock::ctime(io(), seconds, view_mut(date, n));
        /// Takes a whole `INTEGER*4` array of eight or more. Temporaries stand for absent arguments.
        DATE_AND_TIME: Outside fn oxy_date_and_time(date: Out[n], time: Out[m], zone: Out[k], values: InOut) =
            clock::date_and_time(
                io(), view_mut(date, n), view_mut(time, m), view_mut(zone, k), view_mut(values, 32)
            );
        /// Takes a whole `INTEGER*4` array of nine or more.
        LTIME: Outside fn oxy_ltime(seconds: i64, values: InOut) =
            clock::ltime(io(), seconds, view_mut(values, 36));
        /// As [`LTIME`].
        GMTIME: Outside fn oxy_gmtime(seconds: i64, values: InOut) =
            clock::gmtime(io(), seconds, view_mut(values, 36));
        SLEEP: Outside fn oxy_sleep(seconds: i32) = clock::sleep(seconds);

        IARGC: Outside fn oxy_iargc() -> i32 = process::iargc(io());
        GETARG: Outside fn oxy_getarg(number: i32, value: Out[n]) =
            process::getarg(io(), number, view_mut(value, n));
        GETENV: Outside fn oxy_getenv(name: In[n], value: Out[m]) = {
            let name = apart(name, n, value, m);
            process::getenv(io(), &name, view_mut(value, m))
        };
        /// For `GET_COMMAND_ARGUMENT`: the argument's length, or -1 if there is none. Number -1 gives
        /// the length of what [`GET_COMMAND`] gives.
        ARGUMENT_LENGTH: Outside fn oxy_argument_length(number: i32) -> i32 =
            process::argument_length(io(), number);
        GET_COMMAND: Outside fn oxy_get_command(value: Out[n]) =
            process::get_command(io(), view_mut(value, n));
        /// For `GET_ENVIRONMENT_VARIABLE`: the value's length, or -1 if it is not set.
        ENVIRONMENT_LENGTH: Outside fn oxy_environment_length(name: In[n]) -> i32 =
            process::environment_length(io(), view(name, n));
        /// Gives the command's wait status.
        SYSTEM: Outside fn oxy_system(command: In[n]) -> i32 = command::system(io(), view(command, n));
        /// Gives `CMDSTAT`. The `INTEGER*4` and the message are stored only where `EXITSTAT` and `CMDMSG` are.
        EXECUTE_COMMAND_LINE: Outside fn oxy_execute_command_line(
            command: In[n], wait: Logical4, exit: InOut, message: InOut[m]
        ) -> i32 = {
            let command = apart(command, n, message, m);
            command::execute_command_line(io(), &command, wait, view_mut(exit, 4), view_mut(message, m))
        };
        GETUID: Outside fn oxy_getuid() -> i32 = process::getuid(io());
        GETGID: Outside fn oxy_getgid() -> i32 = process::getgid(io());
        GETPID: Outside fn oxy_getpid() -> i32 = process::getpid(io());
        GETLOG: Outside fn oxy_getlog(name: Out[n]) = process::getlog(io(), view_mut(name, n));
        HOSTNM: Outside fn oxy_hostnm(name: Out[n]) -> i32 = process::hostnm(io(), view_mut(name, n));
        GETCWD: Outside fn oxy_getcwd(name: Out[n]) -> i32 = files::getcwd(io(), view_mut(name, n));
        CHDIR: Outside fn oxy_chdir(name: In[n]) -> i32 = files::chdir(io(), view(name, n));
        UNLINK: Outside fn oxy_unlink(name: In[n]) -> i32 = files::unlink(io(), view(name, n));
        RENAME: Outside fn oxy_rename(from: In[n], to: In[m]) -> i32 =
            files::rename(io(), view(from, n), view(to, m));
        ACCESS: Outside fn oxy_access(name: In[n], mode: In[m]) -> i32 =
            files::access(io(), view(name, n), view(mode, m));
        LINK: Outside fn oxy_link(from: In[n], to: In[m]) -> i32 =
            files::link(io(), view(from, n), view(to, m));
        SYMLNK: Outside fn oxy_symlnk(from: In[n], to: In[m]) -> i32 =
            files::symlnk(io(), view(from, n), view(to, m));
        CHMOD: Outside fn oxy_chmod(name: In[n], mode: In[m]) -> i32 =
            files::chmod(io(), view(name, n), view(mode, m));
        UMASK: Outside fn oxy_umask(mask: i32) -> i32 = files::umask(io(), mask);
        /// Takes a whole `INTEGER*8` array of thirteen or more, which a failure leaves as it is.
        STAT: Outside fn oxy_stat(name: In[n], values: InOut) -> i32 =
            files::stat(io(), view(name, n), view_mut(values, 104));
        /// As [`STAT`].
        LSTAT: Outside fn oxy_lstat(name: In[n], values: InOut) -> i32 =
            files::lstat(io(), view(name, n), view_mut(values, 104));
        IERRNO: Outside fn oxy_ierrno() -> i32 = errno::ierrno(io());
        GERROR: Outside fn oxy_gerror(message: Out[n]) = errno::gerror(io(), view_mut(message, n));
        PERROR: Outside fn oxy_perror(prefix: In[n]) = errno::perror(io(), view(prefix, n));
        KILL: Outside fn oxy_kill(process: i32, signal: i32) -> i32 = process::kill(io(), process, signal);
        /// Only sets the timer, and gives the seconds that it had left.
        ALARM: Outside fn oxy_alarm(seconds: i32) -> i32 = process::alarm(seconds);

        /// Returns on PE 0 only, which is then the one PE. No array may be distributed. The next five do this first.
        RUN_ALONE: Outside fn oxy_run_alone() = run_alone(cx());
        SIGNAL_PROCEDURE: Outside fn oxy_signal_procedure(number: i32, handler: In) -> i32 =
            handlers::signal_procedure(cx(), number, std::mem::transmute::<In, Option<Handler>>(handler));
        SIGNAL_ACTION: Outside fn oxy_signal_action(number: i32, action: i32) -> i32 =
            handlers::signal_action(cx(), number, action);
        /// The address of a scalar, an element or a procedure. Other code may go on to write there.
        LOC: Watch fn oxy_loc(storage: InOut) -> i64 = {
            run_alone(cx());
            addresses::loc(storage)
        };
        MALLOC: Outside fn oxy_malloc(bytes: i64) -> i64 = {
            run_alone(cx());
            addresses::allocate(bytes)
        };
        FREE: Outside fn oxy_free(address: i64) = {
            run_alone(cx());
            addresses::release(address)
        };
        /// The next four are made by [`Dope`](crate::Dope). Those that take `has_stat` give the value of `STAT`.
        DOPE_ALLOCATE: Outside fn oxy_dope_allocate(
            dope: InOut, element_bytes: i64, class: i64, bounds: Words[count], has_stat: Logical4, what: In[n]
        ) -> i32 = allocation::allocate(cx(), dope, [element_bytes, class], bounds, allocation::Asker::Statement { has_stat: has_stat != 0 }, view(what, n));
        /// For a dope that has no storage. The elements are left for an assignment to set.
        DOPE_PROVIDE: Outside fn oxy_dope_provide(
            dope: InOut, element_bytes: i64, class: i64, bounds: Words[count], what: In[n]
        ) -> i32 = allocation::allocate(cx(), dope, [element_bytes, class], bounds, allocation::Asker::Assignment, view(what, n));
        DOPE_DEALLOCATE: Outside fn oxy_dope_deallocate(dope: InOut, has_stat: Logical4, what: In[n]) -> i32 =
            allocation::deallocate(cx(), dope, has_stat != 0, view(what, n));
        DOPE_RELEASE: Outside fn oxy_dope_release(dope: InOut) = _ = allocation::release(cx(), dope);
        /// Gives the address of a procedure that writes a frame's address to `word`, and goes on to `entry`.
        CLOSURE_MAKE: Outside fn oxy_closure_make(word: i64, entry: i64) -> i64 = closures::make(cx(), word, entry);
        CLOSURE_AIM: Outside fn oxy_closure_aim(closure: i64, frame: i64) = closures::aim(closure, frame);
        CLOSURE_FREE: Outside fn oxy_closure_free(closure: i64) = closures::release(closure);
        /// Gives every PE the address that PE 0 has.
        SHARED_LOC: Watch fn oxy_shared_loc(storage: In) -> i64 = addresses::shared_loc(io(), storage);

        /// Asks for huge pages under all static storage that starts as zeros.
        USE_HUGE_PAGES: Outside fn oxy_use_huge_pages() = variables::use_huge_pages();

        /// The flag is 0 if there is none.
        RAND: Outside fn oxy_rand(flag: i32) -> f32 = random::rand(flag);
        /// As [`RAND`].
        IRAND: Outside fn oxy_irand(flag: i32) -> i32 = random::irand(flag);
        SRAND: Outside fn oxy_srand(seed: i32) = random::srand(seed);
        /// One value of `RANDOM_NUMBER`, which is exact in a real of that kind.
        RANDOM_NUMBER: Outside fn oxy_random_number(kind: i32) -> f64 = random::random_number(kind);
        /// For kinds 10 and 16.
        RANDOM_NUMBER16: Outside fn oxy_random_number16(kind: i32) -> F128 = random::random_number16(kind);
        /// Takes a whole array of 32 bytes or more, of integers of that kind.
        RANDOM_PUT: Outside fn oxy_random_put(seed: In, kind: i32) = random::random_put(view(seed, 32), kind);
        /// As [`RANDOM_PUT`].
        RANDOM_GET: Outside fn oxy_random_get(seed: InOut, kind: i32) =
            random::random_get(view_mut(seed, 32), kind);
        RANDOM_INIT: Outside fn oxy_random_init(repeatable: Logical4) = random::random_init(io(), repeatable);
    }};
}
