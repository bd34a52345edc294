//! The functions of gfortran's library that deal with units, or with other state that ours holds too. The
//! program's own definitions come before the library's, for shared libraries as well.
//!
//! They are all in one module, so that the linker takes all of them or none.

use std::ffi::c_char;
use std::sync::Mutex;

use super::arguments::{view, view_mut};
use crate::foreign::gfortran::transfer::Direction::{In, Out};
use crate::foreign::gfortran::transfer::{CHARACTER, COMPLEX, INTEGER, LOGICAL, REAL};
use crate::foreign::gfortran::{Descriptor, Element, Parameters, check_stop, serve, statements, transfer};
use crate::intrinsics::system::{command::*, process::*, random::*, stop::*};
use crate::io::{calls::*, conventions::*, routines::*};
use crate::program::current;

macro_rules! entries {
    ($($name:ident($($param:ident: $ty:ty),*) $(-> $result:ty)? = $body:expr;)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("_gfortran_", stringify!($name)))]
            #[allow(unused_unsafe)]
            unsafe extern "C" fn entry($($param: $ty),*) $(-> $result)? {
                // SAFETY: gfortran passes what its own library's function of this name takes.
                unsafe { $body }
            }
        };
    )*};
}

entries! {
    st_open(block: Parameters) = statements::open(current(), block);
    st_close(block: Parameters) = statements::simple(current(), block, close_begin, statements::CLOSE);
    st_rewind(block: Parameters) = statements::simple(current(), block, rewind_begin, &[]);
    st_backspace(block: Parameters) = statements::simple(current(), block, backspace_begin, &[]);
    st_endfile(block: Parameters) = statements::simple(current(), block, endfile_begin, &[]);
    st_flush(block: Parameters) = statements::simple(current(), block, flush_begin, &[]);
    st_inquire(block: Parameters) = statements::inquire(current(), block);
    // Every transfer is complete when its statement ends.
    st_wait(_block: Parameters) = ();
    st_wait_async(_block: Parameters) = ();

    st_read(block: Parameters) = transfer::begin(current(), block, In);
    st_read_done(block: Parameters) = transfer::end(current(), block, In);
    st_write(block: Parameters) = transfer::begin(current(), block, Out);
    st_write_done(block: Parameters) = transfer::end(current(), block, Out);
    st_iolength(block: Parameters) = transfer::begin_measuring(block);
    st_iolength_done(_block: Parameters) = ();
    st_set_nml_var(block: Parameters, start: *mut u8, name: *const c_char, kind: i32, length: usize, element: Element) =
        transfer::add_member(current(), block, start, name, kind, length, element);
    st_set_nml_var_dim(block: Parameters, _dimension: i32, stride: i64, lower: i64, upper: i64) =
        transfer::add_dimension(current(), block, stride, lower, upper);
    st_set_nml_dtio_var(block: Parameters) = block.refuse(current(), "user-defined input or output");
    transfer_derived(block: Parameters) = block.refuse(current(), "user-defined input or output");
}

macro_rules! numbers {
    ($($read:ident $write:ident $class:ident),*) => {entries! {$(
        $read(block: Parameters, item: *mut u8, kind: i32) = transfer::items(current(), block, In, item, [$class, kind], 0, 1);
        $write(block: Parameters, item: *mut u8, kind: i32) = transfer::items(current(), block, Out, item, [$class, kind], 0, 1);
    )*}};
}

numbers! {
    transfer_integer transfer_integer_write INTEGER, transfer_logical transfer_logical_write LOGICAL,
    transfer_real transfer_real_write REAL, transfer_real128 transfer_real128_write REAL,
    transfer_complex transfer_complex_write COMPLEX, transfer_complex128 transfer_complex128_write COMPLEX
}

entries! {
    transfer_character(block: Parameters, item: *mut u8, n: usize) = transfer::items(current(), block, In, item, [CHARACTER, 1], n, 1);
    transfer_character_write(block: Parameters, item: *mut u8, n: usize) =
        transfer::items(current(), block, Out, item, [CHARACTER, 1], n, 1);
    transfer_character_wide(block: Parameters, item: *mut u8, n: usize, kind: i32) =
        transfer::items(current(), block, In, item, [CHARACTER, kind], n, 1);
    transfer_character_wide_write(block: Parameters, item: *mut u8, n: usize, kind: i32) =
        transfer::items(current(), block, Out, item, [CHARACTER, kind], n, 1);
    transfer_array(block: Parameters, array: *const Descriptor, kind: i32, n: usize) =
        transfer::array(current(), block, In, array, kind, n);
    transfer_array_write(block: Parameters, array: *const Descriptor, kind: i32, n: usize) =
        transfer::array(current(), block, Out, array, kind, n);
}

entries! {
    stop_string(text: *const u8, n: i64, quiet: bool) = {
        check_stop(current());
        if quiet || text.is_null() { stop(current().io()) } else { stop_text(current().io(), view(text, n)) }
    };
    stop_numeric(code: i32, quiet: bool) = {
        check_stop(current());
        if quiet { exit(current().io(), code) } else { stop_code(current().io(), code) }
    };
    error_stop_string(text: *const u8, n: i64, quiet: bool) = {
        check_stop(current());
        if quiet { exit(current().io(), 1) } else { error_stop(current().io(), view(text, n), 1) }
    };
    error_stop_numeric(code: i32, quiet: bool) = {
        check_stop(current());
        if quiet { exit(current().io(), code) } else { error_stop(current().io(), code.to_string().as_bytes(), code) }
    };
    exit_i4(code: Option<&i32>) = {
        check_stop(current());
        exit(current().io(), code.copied().unwrap_or(0))
    };
    pause_string(text: *const u8, n: i64) = pause(current().io(), view(text, n));
    pause_numeric(code: i64) = pause(current().io(), code.to_string().as_bytes());

    // Only a main program calls these two.
    set_convert(order: i32) = io_conventions(matches!(order, 1 | 2).into(), 0);
    set_record_marker(bytes: i32) = io_record_layout(bytes, 0);

    flush_i4(unit: Option<&i32>) = serve(current(), || unit.map_or_else(|| flush_all(current().io()), |&unit| flush_unit(current().io(), unit)));
    flush_i8(unit: Option<&i64>) = serve(current(), || unit.map_or_else(|| flush_all(current().io()), |&unit| flush_unit(current().io(), unit as i32)));
    ftell(unit: &i32) -> i64 = ftell(current().io(), *unit);
    ftell_i4_sub(unit: &i32, offset: &mut i32) = *offset = ftell(current().io(), *unit) as i32;
    ftell_i8_sub(unit: &i32, offset: &mut i64) = *offset = ftell(current().io(), *unit);
    fseek_sub(unit: &i32, offset: &i64, whence: &i32, status: Option<&mut i32>) = tell(status, fseek(current().io(), *unit, *offset, *whence));
    fgetc(unit: &i32, text: *mut u8, n: i64) -> i32 = fgetc(current().io(), *unit, view_mut(text, n));
    fgetc_i4_sub(unit: &i32, text: *mut u8, status: Option<&mut i32>, n: i64) = tell(status, fgetc(current().io(), *unit, view_mut(text, n)));
    fget(text: *mut u8, n: i64) -> i32 = fgetc(current().io(), 5, view_mut(text, n));
    fget_i4_sub(text: *mut u8, status: Option<&mut i32>, n: i64) = tell(status, fgetc(current().io(), 5, view_mut(text, n)));
    fputc(unit: &i32, text: *const u8, n: i64) -> i32 = fputc(current().io(), *unit, view(text, n));
    fputc_i4_sub(unit: &i32, text: *const u8, status: Option<&mut i32>, n: i64) = tell(status, fputc(current().io(), *unit, view(text, n)));
    fput(text: *const u8, n: i64) -> i32 = fputc(current().io(), 6, view(text, n));
    fput_i4_sub(text: *const u8, status: Option<&mut i32>, n: i64) = tell(status, fputc(current().io(), 6, view(text, n)));
    fnum_i4(unit: &i32) -> i32 = fnum(current().io(), *unit);
    isatty_l4(unit: &i32) -> i32 = isatty(current().io(), *unit);

    // That library learns of the command line only from a main program of gfortran's.
    iargc() -> i32 = iargc(current().io());
    getarg_i4(number: &i32, value: *mut u8, n: i64) = getarg(current().io(), *number, view_mut(value, n));
    get_command_argument_i4(number: &i32, value: *mut u8, length: Option<&mut i32>, status: Option<&mut i32>, n: i64) = {
        let room = (!value.is_null()).then(|| getarg(current().io(), *number, view_mut(value, n))).map(|()| n);
        tell_length(if *number < 0 { -1 } else { argument_length(current().io(), *number) }, room, length, status)
    };
    get_command_i4(value: *mut u8, length: Option<&mut i32>, status: Option<&mut i32>, n: i64) = {
        let room = (!value.is_null()).then(|| get_command(current().io(), view_mut(value, n))).map(|()| n);
        tell_length(argument_length(current().io(), -1), room, length, status)
    };

    // A command must find our output written.
    system(command: *const u8, n: i64) -> i32 = system(current().io(), view(command, n));
    system_sub(command: *const u8, status: Option<&mut i32>, n: i64) = tell(status, system(current().io(), view(command, n)));
    execute_command_line_i4(
        command: *const u8, wait: Option<&i32>, exit: Option<&mut [u8; 4]>, status: Option<&mut i32>, message: *mut u8, n: i64, m: i64
    ) = {
        let (wait, room) = (wait.copied().unwrap_or(1), if message.is_null() { 0 } else { m });
        match execute_command_line(current().io(), view(command, n), wait, exit.unwrap_or(&mut [0; 4]), view_mut(message, room)) {
            failure if failure != 0 && status.is_none() => runtime_error(current().io(), b"the command failed", b"EXECUTE_COMMAND_LINE"),
            outcome => tell(status, outcome),
        }
    };

    rand(flag: Option<&i32>) -> f32 = draw(|| rand(flag.copied().unwrap_or(0)));
    irand(flag: Option<&i32>) -> i32 = draw(|| irand(flag.copied().unwrap_or(0)));
    srand(seed: &i32) = draw(|| srand(*seed));
    random_r4(value: &mut f32) = *value = draw(|| random_number(4)) as f32;
    random_r8(value: &mut f64) = *value = draw(|| random_number(8));
    arandom_r4(array: *const Descriptor) =
        draw(|| Descriptor::for_each(array, |value: &mut f32| *value = random_number(4) as f32));
    arandom_r8(array: *const Descriptor) =
        draw(|| Descriptor::for_each(array, |value: &mut f64| *value = random_number(8)));
    random_init(repeatable: i32) = draw(|| random_init(current().io(), repeatable));
    random_seed_i4(size: Option<&mut i32>, put: *const Descriptor, get: *const Descriptor) = draw(|| {
        let mut seed = [[0; 4]; 8];
        if let Some(size) = size {
            *size = seed.len() as i32;
        } else if !put.is_null() {
            let mut words = seed.iter_mut();
            Descriptor::for_each(put, |given: &mut [u8; 4]| words.next().into_iter().for_each(|word| *word = *given));
            random_put(seed.as_flattened(), 4);
        } else if !get.is_null() {
            random_get(seed.as_flattened_mut(), 4);
            let mut words = seed.into_iter();
            Descriptor::for_each(get, |slot: &mut [u8; 4]| *slot = words.next().unwrap_or(*slot));
        } else {
            random_init(current().io(), 0);
        }
    });
}

/// Both sides draw from the same sequences, and so do a library's threads, one at a time.
fn draw<R>(action: impl FnOnce() -> R) -> R {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    action()
}

/// For a string of this length, or -1 if there is none, that was stored in a variable with so much room.
fn tell_length(found: i32, room: Option<i64>, length: Option<&mut i32>, status: Option<&mut i32>) {
    const MISSING: i32 = 42;
    tell(length, found.max(0));
    tell(status, if found < 0 { MISSING } else { -i32::from(room.is_some_and(|room| room < found.into())) });
}

fn tell(status: Option<&mut i32>, value: i32) {
    status.into_iter().for_each(|status| *status = value);
}
