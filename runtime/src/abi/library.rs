//! The C forms of the functions in [`crate::library`]. Each text is followed by its length.

use std::borrow::Cow;

use crate::foreign::host;
use crate::intrinsics::system::addresses;
use crate::io::calls::{self, element_size, variable_size};
use crate::library::*;
use crate::program::current;
use crate::program::handlers::{self, Handler, signal_action};
use crate::program::run_alone;

/// # Safety
/// The address must be good for `length` bytes, which nothing writes while the slice lives.
pub(super) unsafe fn view<'a>(address: *const u8, length: i64) -> &'a [u8] {
    // SAFETY: the caller's promise. The address of no bytes need not be valid.
    if length > 0 { unsafe { std::slice::from_raw_parts(address, length as usize) } } else { &[] }
}

/// # Safety
/// As for [`view`], and nothing else may read the bytes either.
pub(super) unsafe fn view_mut<'a>(address: *mut u8, length: i64) -> &'a mut [u8] {
    // SAFETY: the caller's promise.
    if length > 0 { unsafe { std::slice::from_raw_parts_mut(address, length as usize) } } else { &mut [] }
}

/// As [`view`], but a copy if the bytes overlap a target that is about to be written.
///
/// # Safety
/// The address must be good for `length` bytes.
unsafe fn apart<'a>(address: *const u8, length: i64, target: *mut u8, room: i64) -> Cow<'a, [u8]> {
    // SAFETY: the caller's promise, and the slice is not kept if the target overlaps it.
    let text = unsafe { view(address, length) };
    let offset = address as i64 - target as i64;
    if -length < offset && offset < room { Cow::Owned(text.to_vec()) } else { Cow::Borrowed(text) }
}

/// # Safety
/// The address must be good for `count` aligned words.
unsafe fn words<'a>(address: *const i64, count: i64) -> &'a [i64] {
    // SAFETY: the caller's promise.
    if count > 0 { unsafe { std::slice::from_raw_parts(address, count as usize) } } else { &[] }
}

/// `count` elements of `size` bytes, after the first `skip`.
///
/// # Safety
/// As for [`view`], of those elements.
unsafe fn run<'a>(array: *const u8, size: i64, skip: i64, count: i64) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { view(array.wrapping_offset((size * skip) as isize), size * count) }
}

/// # Safety
/// As for [`view_mut`], of the elements that [`run`] would give.
unsafe fn run_mut<'a>(array: *mut u8, size: i64, skip: i64, count: i64) -> &'a mut [u8] {
    // SAFETY: the caller's promise.
    unsafe { view_mut(array.wrapping_offset((size * skip) as isize), size * count) }
}

macro_rules! wrappers {
    ($($name:ident($($param:ident: $ty:ty),*) $(-> $result:ty)? = $body:expr;)*) => {$(
        /// # Safety
        /// Each address must be good for the bytes that the name or the other arguments imply.
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        pub unsafe extern "C" fn $name($($param: $ty),*) $(-> $result)? {
            // SAFETY: the caller's promise.
            unsafe { $body }
        }
    )*};
}

type In = *const u8;
type Out = *mut u8;

wrappers! {
    oxy_write_list(unit: i32, at: In, n: i64) = write_list(current().io(), unit, view(at, n));
    oxy_write_formatted(unit: i32, format: In, n: i64, at: In, m: i64) =
        write_formatted(current().io(), unit, view(format, n), view(at, m));
    oxy_write_unformatted(unit: i32, at: In, n: i64) = write_unformatted(current().io(), unit, view(at, n));
    oxy_write_namelist(unit: i32, group: In, n: i64, at: In, m: i64) =
        write_namelist(current().io(), unit, view(group, n), view(at, m));
    oxy_read_list(unit: i32, at: In, n: i64) = read_list(current().io(), unit, view(at, n));
    oxy_read_formatted(unit: i32, format: In, n: i64, at: In, m: i64) =
        read_formatted(current().io(), unit, view(format, n), view(at, m));
    oxy_read_unformatted(unit: i32, at: In, n: i64) = read_unformatted(current().io(), unit, view(at, n));
    oxy_read_namelist(unit: i32, group: In, n: i64, at: In, m: i64) =
        read_namelist(current().io(), unit, view(group, n), view(at, m));
    oxy_open_begin(unit: i32, at: In, n: i64) = open_begin(current().io(), unit, view(at, n));
    oxy_close_begin(unit: i32, at: In, n: i64) = close_begin(current().io(), unit, view(at, n));
    oxy_rewind_begin(unit: i32, at: In, n: i64) = rewind_begin(current().io(), unit, view(at, n));
    oxy_backspace_begin(unit: i32, at: In, n: i64) = backspace_begin(current().io(), unit, view(at, n));
    oxy_endfile_begin(unit: i32, at: In, n: i64) = endfile_begin(current().io(), unit, view(at, n));
    oxy_flush_begin(unit: i32, at: In, n: i64) = flush_begin(current().io(), unit, view(at, n));
    oxy_inquire_unit(unit: i32, at: In, n: i64) = inquire_unit(current().io(), unit, view(at, n));
    oxy_inquire_file(name: In, n: i64, at: In, m: i64) = inquire_file(current().io(), view(name, n), view(at, m));
    oxy_new_unit() -> i32 = new_unit(current().io());
    oxy_io_handle(conditions: i32) = io_handle(current().io(), conditions);
    oxy_io_option(keyword: In, n: i64, value: In, m: i64) = io_option(current().io(), view(keyword, n), view(value, m));
    oxy_io_number(keyword: In, n: i64, value: i64) = io_number(current().io(), view(keyword, n), value);
    oxy_io_format_array(format: In, bytes: i64) =
        calls::set_format(current().io(), &mut (0..bytes as usize).map(|at| *format.add(at)));
    oxy_io_read_internal(file: In, length: i64, records: i64) =
        io_read_internal(current().io(), view(file, length * records), length, records);
    oxy_io_write_internal(length: i64, records: i64) = io_write_internal(current().io(), length, records);
    oxy_write_int1(value: i8) = write_int1(current().io(), value);
    oxy_write_int2(value: i16) = write_int2(current().io(), value);
    oxy_write_int4(value: i32) = write_int4(current().io(), value);
    oxy_write_int8(value: i64) = write_int8(current().io(), value);
    oxy_write_logical1(value: i8) = write_logical1(current().io(), value);
    oxy_write_logical2(value: i16) = write_logical2(current().io(), value);
    oxy_write_logical4(value: i32) = write_logical4(current().io(), value);
    oxy_write_logical8(value: i64) = write_logical8(current().io(), value);
    oxy_write_real4(value: f32) = write_real4(current().io(), value);
    oxy_write_real8(value: f64) = write_real8(current().io(), value);
    oxy_write_complex4(real: f32, imaginary: f32) = write_complex4(current().io(), real, imaginary);
    oxy_write_complex8(real: f64, imaginary: f64) = write_complex8(current().io(), real, imaginary);
    oxy_write_text(value: In, n: i64) = write_text(current().io(), view(value, n));
    oxy_write_array(array: In, code: i32, skip: i64, count: i64) =
        write_array(current().io(), run(array, element_size(code), skip, count), code, 0, count);
    oxy_write_text_array(array: In, length: i64, skip: i64, count: i64) =
        write_text_array(current().io(), run(array, length, skip, count), length, 0, count);
    oxy_read_int1(item: Out) = read_int1(current().io(), view_mut(item, 1));
    oxy_read_int2(item: Out) = read_int2(current().io(), view_mut(item, 2));
    oxy_read_int4(item: Out) = read_int4(current().io(), view_mut(item, 4));
    oxy_read_int8(item: Out) = read_int8(current().io(), view_mut(item, 8));
    oxy_read_logical1(item: Out) = read_logical1(current().io(), view_mut(item, 1));
    oxy_read_logical2(item: Out) = read_logical2(current().io(), view_mut(item, 2));
    oxy_read_logical4(item: Out) = read_logical4(current().io(), view_mut(item, 4));
    oxy_read_logical8(item: Out) = read_logical8(current().io(), view_mut(item, 8));
    oxy_read_real4(item: Out) = read_real4(current().io(), view_mut(item, 4));
    oxy_read_real8(item: Out) = read_real8(current().io(), view_mut(item, 8));
    oxy_read_complex4(item: Out) = read_complex4(current().io(), view_mut(item, 8));
    oxy_read_complex8(item: Out) = read_complex8(current().io(), view_mut(item, 16));
    oxy_read_text(item: Out, n: i64) = read_text(current().io(), view_mut(item, n));
    oxy_read_array(array: Out, code: i32, skip: i64, count: i64) =
        read_array(current().io(), run_mut(array, element_size(code), skip, count), code, 0, count);
    oxy_read_text_array(array: Out, length: i64, skip: i64, count: i64) =
        read_text_array(current().io(), run_mut(array, length, skip, count), length, 0, count);
    oxy_namelist_put(name: In, n: i64, variable: In, code: i32, size: i64, bounds: *const i64, count: i64) = {
        let bounds = words(bounds, count);
        namelist_put(current().io(), view(name, n), view(variable, variable_size(size, bounds) as i64), code, size, bounds)
    };
    oxy_namelist_declare(name: In, n: i64, code: i32, size: i64, bounds: *const i64, count: i64) =
        namelist_declare(current().io(), view(name, n), code, size, words(bounds, count));
    oxy_namelist_get(name: In, n: i64, variable: Out) = calls::collect_namelist(current().io(), view(name, n), &mut |place, value| {
        view_mut(variable.add(place.start), place.len() as i64).copy_from_slice(value)
    });
    oxy_inquire_text(keyword: In, n: i64, answer: Out, m: i64) =
        inquire_text(current().io(), view(keyword, n), view_mut(answer, m));
    oxy_inquire_number(keyword: In, n: i64) -> i64 = inquire_number(current().io(), view(keyword, n));
    oxy_inquire_logical(keyword: In, n: i64) -> i32 = inquire_logical(current().io(), view(keyword, n));
    oxy_io_size() -> i64 = io_size(current().io());
    oxy_io_failed() -> i32 = io_failed(current().io());
    oxy_io_end() = io_end(current().io());
    oxy_io_end_internal(file: Out, length: i64, records: i64) =
        io_end_internal(current().io(), view_mut(file, length * records), length, records);
    oxy_io_status() -> i32 = io_status(current().io());
    oxy_io_message(message: Out, n: i64) = io_message(current().io(), view_mut(message, n));
}

wrappers! {
    oxy_text_assign(target: Out, n: i64, value: In, m: i64) = {
        let value = apart(value, m, target, n);
        text_assign(view_mut(target, n), &value)
    };
    oxy_text_concat(target: Out, n: i64, left: In, m: i64, right: In, k: i64) = {
        let left = apart(left, m, target, n);
        let right = apart(right, k, target, n);
        text_concat(view_mut(target, n), &left, &right)
    };
    oxy_text_compare(left: In, n: i64, right: In, m: i64) -> i32 =
        text_compare(view(left, n), view(right, m));
    oxy_text_index(text: In, n: i64, part: In, m: i64, back: i32) -> i32 =
        text_index(view(text, n), view(part, m), back);
    oxy_text_scan(text: In, n: i64, set: In, m: i64, back: i32) -> i32 =
        text_scan(view(text, n), view(set, m), back);
    oxy_text_verify(text: In, n: i64, set: In, m: i64, back: i32) -> i32 =
        text_verify(view(text, n), view(set, m), back);
    oxy_text_len_trim(text: In, n: i64) -> i32 = text_len_trim(view(text, n));
    oxy_text_ichar(text: In, n: i64) -> i32 = text_ichar(view(text, n));
    oxy_text_char(target: Out, n: i64, code: i32) = text_char(view_mut(target, n), code);
    oxy_text_adjustl(target: Out, n: i64, value: In, m: i64) = {
        let value = apart(value, m, target, n);
        text_adjustl(view_mut(target, n), &value)
    };
    oxy_text_adjustr(target: Out, n: i64, value: In, m: i64) = {
        let value = apart(value, m, target, n);
        text_adjustr(view_mut(target, n), &value)
    };
    oxy_text_repeat(target: Out, n: i64, value: In, m: i64, count: i64) = {
        let value = apart(value, m, target, n);
        text_repeat(view_mut(target, n), &value, count)
    };
    oxy_ishftc(value: i64, shift: i32, size: i32) -> i64 = ishftc(value, shift, size);
    oxy_popcnt(value: i64, bits: i32) -> i32 = popcnt(value, bits);
    oxy_leadz(value: i64, bits: i32) -> i32 = leadz(value, bits);
    oxy_trailz(value: i64, bits: i32) -> i32 = trailz(value, bits);
    oxy_transfer(target: Out, source: In, bytes: i64) = view_mut(target, bytes).copy_from_slice(view(source, bytes));
    oxy_exponent(x: f64) -> i32 = exponent(x);
    oxy_scale(x: f64, power: i32) -> f64 = scale(x, power);
    oxy_nearest(x: f64, direction: f64, kind: i32) -> f64 = nearest(x, direction, kind);
    oxy_sind(degrees: f64) -> f64 = sind(degrees);
    oxy_cosd(degrees: f64) -> f64 = cosd(degrees);
    oxy_tand(degrees: f64) -> f64 = tand(degrees);
    oxy_sind4(degrees: f32) -> f32 = sind4(degrees);
    oxy_cosd4(degrees: f32) -> f32 = cosd4(degrees);
    oxy_tand4(degrees: f32) -> f32 = tand4(degrees);
    oxy_bessel_j(order: i32, x: f64) -> f64 = bessel_j(order, x);
    oxy_bessel_j4(order: i32, x: f32) -> f32 = bessel_j4(order, x);
    oxy_bessel_y4(order: i32, x: f32) -> f32 = bessel_y4(order, x);
    oxy_erfc_scaled(x: f64) -> f64 = erfc_scaled(x);
    oxy_erfc_scaled4(x: f32) -> f32 = erfc_scaled4(x);
    oxy_bessel_y(order: i32, x: f64) -> f64 = bessel_y(order, x);
}

wrappers! {
    oxy_stop() = stop(current().io());
    oxy_stop_code(code: i32) = stop_code(current().io(), code);
    oxy_stop_text(message: In, n: i64) = stop_text(current().io(), view(message, n));
    oxy_error_stop(message: In, n: i64, status: i32) = error_stop(current().io(), view(message, n), status);
    oxy_exit(status: i32) = exit(current().io(), status);
    oxy_abort() = abort(current().io());
    oxy_backtrace() = backtrace(current().io());
    oxy_runtime_error(message: In, n: i64, at: In, m: i64) = runtime_error(current().io(), view(message, n), view(at, m));
    oxy_pause(message: In, n: i64) = pause(current().io(), view(message, n));
    oxy_ftell(unit: i32) -> i64 = ftell(current().io(), unit);
    oxy_fseek(unit: i32, offset: i64, whence: i32) -> i32 = fseek(current().io(), unit, offset, whence);
    oxy_flush_unit(unit: i32) = flush_unit(current().io(), unit);
    oxy_flush_all() = flush_all(current().io());
    oxy_cpu_time() -> f64 = cpu_time(current().io());
    oxy_system_clock(kind: i32) -> i64 = system_clock(current().io(), kind);
    oxy_etime(times: Out) -> f32 = etime(current().io(), view_mut(times, 8));
    oxy_dtime(times: Out) -> f32 = dtime(current().io(), view_mut(times, 8));
    oxy_secnds(since: f32) -> f32 = secnds(current().io(), since);
    oxy_mclock() -> i64 = mclock(current().io());
    oxy_time() -> i64 = time(current().io());
    oxy_idate(values: Out) = idate(current().io(), view_mut(values, 12));
    oxy_itime(values: Out) = itime(current().io(), view_mut(values, 12));
    oxy_fdate(date: Out, n: i64) = fdate(current().io(), view_mut(date, n));
    oxy_ctime(seconds: i64, date: Out, n: i64) = ctime(current().io(), seconds, view_mut(date, n));
    oxy_date_and_time(date: Out, n: i64, time: Out, m: i64, zone: Out, k: i64, values: Out) =
        date_and_time(current().io(), view_mut(date, n), view_mut(time, m), view_mut(zone, k), view_mut(values, 32));
    oxy_io_conventions(big_endian: i32, unsigned_zero: i32) = io_conventions(big_endian, unsigned_zero);
    oxy_sleep(seconds: i32) = sleep(seconds);
    oxy_iargc() -> i32 = iargc(current().io());
    oxy_getarg(number: i32, value: Out, n: i64) = getarg(current().io(), number, view_mut(value, n));
    oxy_getenv(name: In, n: i64, value: Out, m: i64) = {
        let name = apart(name, n, value, m);
        getenv(current().io(), &name, view_mut(value, m))
    };
    oxy_argument_length(number: i32) -> i32 = argument_length(current().io(), number);
    oxy_get_command(value: Out, n: i64) = get_command(current().io(), view_mut(value, n));
    oxy_environment_length(name: In, n: i64) -> i32 = environment_length(current().io(), view(name, n));
    oxy_system(command: In, n: i64) -> i32 = system(current().io(), view(command, n));
    oxy_getpid() -> i32 = getpid(current().io());
    oxy_getlog(name: Out, n: i64) = getlog(current().io(), view_mut(name, n));
    oxy_hostnm(name: Out, n: i64) -> i32 = hostnm(current().io(), view_mut(name, n));
    oxy_getcwd(name: Out, n: i64) -> i32 = getcwd(current().io(), view_mut(name, n));
    oxy_chdir(name: In, n: i64) -> i32 = chdir(current().io(), view(name, n));
    oxy_unlink(name: In, n: i64) -> i32 = unlink(current().io(), view(name, n));
    oxy_rename(from: In, n: i64, to: In, m: i64) -> i32 = rename(current().io(), view(from, n), view(to, m));
    oxy_access(name: In, n: i64, mode: In, m: i64) -> i32 = access(current().io(), view(name, n), view(mode, m));
    oxy_rand(flag: i32) -> f32 = rand(flag);
    oxy_irand(flag: i32) -> i32 = irand(flag);
    oxy_srand(seed: i32) = srand(seed);
    oxy_random_number(kind: i32) -> f64 = random_number(kind);
    oxy_random_put(seed: In, kind: i32) = random_put(view(seed, 32), kind);
    oxy_random_get(seed: Out, kind: i32) = random_get(view_mut(seed, 32), kind);
    oxy_random_init(repeatable: i32) = random_init(current().io(), repeatable);
    oxy_io_record_layout(marker_bytes: i32, longest: i32) = io_record_layout(marker_bytes, longest);
    oxy_fgetc(unit: i32, character: Out, n: i64) -> i32 = fgetc(current().io(), unit, view_mut(character, n));
    oxy_fputc(unit: i32, character: In, n: i64) -> i32 = fputc(current().io(), unit, view(character, n));
    oxy_fnum(unit: i32) -> i32 = fnum(current().io(), unit);
    oxy_isatty(unit: i32) -> i32 = isatty(current().io(), unit);
    oxy_ttynam(unit: i32, name: Out, n: i64) = ttynam(current().io(), unit, view_mut(name, n));
    oxy_fstat(unit: i32, values: Out) -> i32 = fstat(current().io(), unit, view_mut(values, 104));
    oxy_stat(name: In, n: i64, values: Out) -> i32 = stat(current().io(), view(name, n), view_mut(values, 104));
    oxy_lstat(name: In, n: i64, values: Out) -> i32 = lstat(current().io(), view(name, n), view_mut(values, 104));
    oxy_link(from: In, n: i64, to: In, m: i64) -> i32 = link(current().io(), view(from, n), view(to, m));
    oxy_symlnk(from: In, n: i64, to: In, m: i64) -> i32 = symlnk(current().io(), view(from, n), view(to, m));
    oxy_chmod(name: In, n: i64, mode: In, m: i64) -> i32 = chmod(current().io(), view(name, n), view(mode, m));
    oxy_umask(mask: i32) -> i32 = umask(current().io(), mask);
    oxy_getuid() -> i32 = getuid(current().io());
    oxy_getgid() -> i32 = getgid(current().io());
    oxy_ltime(seconds: i64, values: Out) = ltime(current().io(), seconds, view_mut(values, 36));
    oxy_gmtime(seconds: i64, values: Out) = gmtime(current().io(), seconds, view_mut(values, 36));
    oxy_ierrno() -> i32 = ierrno(current().io());
    oxy_gerror(message: Out, n: i64) = gerror(current().io(), view_mut(message, n));
    oxy_perror(prefix: In, n: i64) = perror(current().io(), view(prefix, n));
    oxy_execute_command_line(command: In, n: i64, wait: i32, exit: Out, message: Out, m: i64) -> i32 = {
        let command = apart(command, n, message, m);
        execute_command_line(current().io(), &command, wait, view_mut(exit, 4), view_mut(message, m))
    };
    oxy_signal_procedure(number: i32, handler: In) -> i32 =
        handlers::signal_procedure(current(), number, std::mem::transmute::<In, Option<Handler>>(handler));
    oxy_signal_action(number: i32, action: i32) -> i32 = signal_action(current(), number, action);
    oxy_alarm(seconds: i32) -> i32 = alarm(seconds);
    oxy_kill(process: i32, signal: i32) -> i32 = kill(current().io(), process, signal);
    oxy_run_alone() = run_alone(current());
    oxy_loc(storage: In) -> i64 = { run_alone(current()); addresses::loc(storage) };
    oxy_shared_loc(storage: In) -> i64 = addresses::shared_loc(current().io(), storage);
    oxy_malloc(bytes: i64) -> i64 = { run_alone(current()); addresses::allocate(bytes) };
    oxy_free(address: i64) = { run_alone(current()); addresses::release(address) };
}

wrappers! {
    oxy_host_begin() -> i32 = host::begin(current()).into();
    oxy_host_watch(data: Out, bytes: i64, how: i64) = host::watch(current(), data, bytes.max(0) as usize, how);
    oxy_host_here() -> i32 = host::here(current()).into();
    oxy_host_end() = host::end(current());
    oxy_host_lend(data: Out, bytes: i64, how: i64) = host::lend(current(), data, bytes.max(0) as usize, how);
    oxy_host_reclaim() = host::reclaim(current());
    oxy_check_subscript(index: i64, lower: i64, upper: i64, dimension: i32, what: In, n: i64) -> i64 =
        check_subscript(current(), index, lower, upper, dimension, view(what, n));
    oxy_zero_divisor(at: In, n: i64) = zero_divisor(current(), view(at, n));
    oxy_zero_step(at: In, n: i64) = zero_step(current(), view(at, n));
    oxy_integer_overflow(at: In, n: i64) = integer_overflow(current(), view(at, n));
    oxy_changed_counter(at: In, n: i64, name: In, m: i64) = changed_counter(current(), view(at, n), view(name, m));
    oxy_reentered(at: In, n: i64, name: In, m: i64) = reentered(current(), view(at, n), view(name, m));
    oxy_watch_loop(at: In, n: i64, index: In, m: i64) = current().watch.borrow_mut().begin(view(at, n), view(index, m));
    oxy_watch_variable(start: In, bytes: i64, claim: i64, name: In, n: i64, shape: *const i64, count: i64) =
        current().watch.borrow_mut().variable(start.addr(), bytes, claim, view(name, n), words(shape, count));
    oxy_watch_iteration(index: i64) = current().watch.borrow_mut().iteration(index);
    oxy_watch_touch(start: In, size: i64, skip: i64, count: i64, writes: i32, at: In, n: i64) =
        current().watch.borrow_mut().touch(current(), start.addr().wrapping_add((skip * size) as usize), size, count, writes != 0, view(at, n));
    oxy_watch_end() = current().watch.borrow_mut().end();
    oxy_check_substring(first: i64, last: i64, length: i64, what: In, n: i64) -> i64 =
        check_substring(current(), first, last, length, view(what, n));
}
