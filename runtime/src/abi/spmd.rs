//! Distributed arrays and shared loops.
//!
//! Each function is unsafe for the same reasons. A list of words must be valid for its length. An
//! array must stay valid for as long as its shape says, or until `oxy_forget_array`, and any later
//! call of this file may read and write it. A scalar's address is used during the call alone.
#![allow(clippy::missing_safety_doc)]

use crate::arrays::coherence::region::{self, Storage};
use crate::arrays::coherence::{index_arrays, redistribute, replicated};
use crate::arrays::schedules::nest::{self, Run};
use crate::arrays::schedules::{handler, merge, replay};
use crate::program::current;

unsafe fn words<'a>(start: *const i64, count: i64) -> &'a [i64] {
    // SAFETY: the caller's list is valid, and the address of an empty one is not used.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count as usize) } }
}

/// Stores a run's first and last value and its step, and says whether there is one.
unsafe fn hand_over(run: Option<Run>, first: *mut i64, last: *mut i64, step: *mut i64) -> i32 {
    let Run { first: from, last: to, step: by } = run.unwrap_or(Run { first: 1, last: 0, step: 1 });
    // SAFETY: the caller passes three integers.
    unsafe {
        [(first, from), (last, to), (step, by)].into_iter().for_each(|(place, value)| place.write(value))
    };
    run.is_some().into()
}

/// Declares functions whose bodies rely on the conditions at the top of this file.
macro_rules! entries {
    ($(fn $name:ident($($param:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        pub unsafe extern "C" fn $name($($param: $type),*) $(-> $result)? {
            // SAFETY: compiled code keeps to the conditions at the top of this file.
            unsafe { $body }
        }
    )*};
}

entries! {
    fn oxy_register_array(array: *mut u8, class: i64, element: i64, dims: *const i64, count: i64) {
        region::register(current(), Storage::new(array, element), class, words(dims, count));
    }
    fn oxy_register_area(array: *mut u8, before: i64, after: i64) {
        region::register_area(current(), array.addr(), before, after);
    }
    fn oxy_forget_array(array: *mut u8) {
        region::forget(current(), array.addr());
    }
    fn oxy_lend_array(array: *mut u8, start: *mut u8) {
        region::lend(current(), array.addr(), start.addr());
    }
    fn oxy_end_loan() {
        region::end_loan(current());
    }
    fn oxy_distribute(array: *mut u8, shape: *const i64, rank: i64, ranges: *const i64, count: i64) {
        redistribute::distribute_over(current(), Storage::new(array, 1), words(shape, rank), words(ranges, count));
    }
    fn oxy_enter_distribution(array: *mut u8, shape: *const i64, rank: i64, cuts: *const i64, count: i64) {
        redistribute::enter_call(current(), Storage::new(array, 1), words(shape, rank), words(cuts, count));
    }
    fn oxy_leave_distribution() {
        redistribute::leave_call(current());
    }

    fn oxy_need_element(element: *mut u8, bytes: i64, mode: i64) {
        replicated::need_element(current(), element.addr(), bytes, mode);
    }
    fn oxy_need_section(
        array: *mut u8, mode: i64, shape: *const i64, rank: i64, ranges: *const i64, loops: i64, section: *const i64, count: i64
    ) -> i32 {
        replicated::need_section(current(), Storage::new(array, 1), mode, words(shape, rank), words(ranges, loops), words(section, count)).into()
    }
    fn oxy_value_range(
        array: *mut u8, shape: *const i64, rank: i64, ranges: *const i64, loops: i64, section: *const i64, count: i64,
        zero_counts: i64, least: *mut i64, greatest: *mut i64
    ) {
        let [shape, ranges, section] = [words(shape, rank), words(ranges, loops), words(section, count)];
        let range = index_arrays::value_range(current(), Storage::new(array, 1), shape, ranges, section, zero_counts != 0);
        [least, greatest].into_iter().zip(range).for_each(|(place, end)| place.write(end));
    }

    fn oxy_nest_begin(site: i64, flags: i64, axes: i64, ranges: *const i64, count: i64) {
        nest::begin(current(), site, flags, axes, words(ranges, count));
    }
    fn oxy_nest_cut(number: i64, cut: i64) {
        nest::distribute(current(), number, cut);
    }
    fn oxy_nest_follow(number: i64, array: *mut u8, shape: *const i64, rank: i64, place: *const i64, count: i64) {
        nest::place(current(), number, Storage::new(array, 1), words(shape, rank), words(place, count));
    }
    fn oxy_nest_access(array: *mut u8, mode: i64, shape: *const i64, rank: i64, section: *const i64, count: i64) {
        nest::access(current(), Storage::new(array, 1), mode, words(shape, rank), words(section, count));
    }
    fn oxy_nest_start() {
        nest::start(current());
    }
    fn oxy_nest_start_behind() {
        nest::start_behind(current());
    }
    fn oxy_chain_turn(count: i64) -> i64 {
        nest::fusion::next_tile(current(), count as usize) as i64
    }
    fn oxy_executor_next(first: *mut i64, last: *mut i64, step: *mut i64) -> i32 {
        hand_over(nest::next(current()), first, last, step)
    }
    fn oxy_inner_values(number: i64, first: *mut i64, last: *mut i64, step: *mut i64) {
        hand_over(Some(nest::inner_values(current(), number)), first, last, step);
    }
    fn oxy_inner_next(number: i64, from: i64, end: i64, by: i64, first: *mut i64, last: *mut i64, step: *mut i64) -> i32 {
        hand_over(nest::inner_next(current(), number, from, end, by), first, last, step)
    }
    fn oxy_is_first(axes: i64) -> i32 {
        nest::is_first(current(), axes).into()
    }
    fn oxy_team_size(axes: i64) -> i64 {
        current().team(axes as u8).len() as i64
    }
    fn oxy_count_iterations(count: i64) {
        current().stats.add_shared_iterations(count as u64);
    }
    fn oxy_nest_end() {
        nest::end(current());
    }
    fn oxy_note_iteration(stamp: *const i64, count: i64) {
        nest::error_exit::note_iteration(current(), words(stamp, count));
    }
    fn oxy_error_exit() {
        nest::error_exit::reached(current());
    }

    fn oxy_merge_offer(value: *const u8, operator: i64, stamp: *const i64, count: i64) {
        merge::offer(current(), operator, std::slice::from_raw_parts(value, merge::value_bytes(operator)), words(stamp, count));
    }
    fn oxy_merge_across(axes: i64) {
        nest::merge_across(current(), axes);
    }
    fn oxy_merge_take(value: *mut u8) {
        merge::take(current(), |bytes| std::ptr::copy_nonoverlapping(bytes.as_ptr(), value, bytes.len()));
    }

    fn oxy_log_begin(log: i64, columns: i64) {
        replay::begin(current(), log, columns);
    }
    fn oxy_log_column(log: i64, column: i64, values: *const u8, operator: i64, count: i64) {
        let bytes = count as usize * merge::value_bytes(operator);
        replay::add(current(), log, column, operator, std::slice::from_raw_parts(values, bytes));
    }
    fn oxy_log_has_nan(log: i64) -> i32 {
        replay::has_nan(current(), log).into()
    }
    fn oxy_replay_next(log: i64, most: i64, count: *mut i64) -> i32 {
        count.write(replay::next(current(), log, most) as i64);
        (count.read() > 0).into()
    }
    fn oxy_replay_column(log: i64, column: i64, values: *mut u8) {
        replay::take(current(), log, column, |bytes| std::ptr::copy_nonoverlapping(bytes.as_ptr(), values, bytes.len()));
    }

    fn oxy_schedule_depends_on(value: *const u8, bytes: i64) {
        handler::depends_on(current(), std::slice::from_raw_parts(value, bytes as usize));
    }
    fn oxy_schedule_stale() -> i32 {
        handler::is_stale(current()).into()
    }
    fn oxy_handler_next(first: *mut i64, last: *mut i64, step: *mut i64) -> i32 {
        hand_over(handler::next(current()), first, last, step)
    }
    fn oxy_handler_iteration(index: i64) {
        handler::begin_iteration(current(), index);
    }
    fn oxy_handler_touch(access: i64, element: *mut u8, bytes: i64, mode: i64) {
        handler::touch(current(), access as usize, element.addr(), bytes, mode);
    }
    fn oxy_handler_touch_section(
        access: i64, array: *mut u8, mode: i64, shape: *const i64, rank: i64, ranges: *const i64, loops: i64, section: *const i64, count: i64
    ) {
        let (shape, ranges, section) = (words(shape, rank), words(ranges, loops), words(section, count));
        handler::touch_section(current(), access as usize, Storage::new(array, 1), mode, shape, ranges, section);
    }
    fn oxy_handler_have(access: i64, element: *mut u8, bytes: i64) -> i32 {
        handler::have(current(), access as usize, element.addr(), bytes).into()
    }
    fn oxy_handler_save(element: *mut u8, bytes: i64) {
        handler::save(current(), Storage::new(element, bytes));
    }
}
