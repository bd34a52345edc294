//! The runtime functions that SPMD code calls. `runtime/src/arrays` says what each does.

use oxyc_ir::Intent::{In, InOut, Out};
use oxyc_ir::Param::{Address, Value, Words};
use oxyc_ir::{Effect, Param, RuntimeFn, Type};

#[allow(dead_code, reason = "the runtime uses the rest")]
#[path = "../../../../runtime/src/interface/codes.rs"]
pub mod codes;

const LONG: Param = Value(Type::LONG);
const ARRAY: Param = Address(InOut);
const RUN: Param = Address(Out);

macro_rules! functions {
    ($($item:ident: $effect:ident fn $name:ident($($param:ident: $kind:expr),*) $(-> $result:ident)?;)*) => {$(
        pub static $item: RuntimeFn = RuntimeFn {
            name: stringify!($name),
            params: &[$($kind),*],
            names: &[$(stringify!($param)),*],
            result: functions!(@result $($result)?),
            effect: Effect::$effect,
        };
    )*};
    (@result) => { None };
    (@result $result:ident) => { Some(Type::$result) };
}

functions! {
    REGISTER_ARRAY: Communicate fn register_array(array: ARRAY, class: LONG, element: LONG, dims: Words);
    REGISTER_AREA: Communicate fn register_area(array: ARRAY, before: LONG, after: LONG);
    FORGET_ARRAY: Communicate fn forget_array(array: ARRAY);
    LEND_ARRAY: Communicate fn lend_array(array: ARRAY, start: ARRAY);
    END_LOAN: Outside fn end_loan();
    DISTRIBUTE: Communicate fn distribute(array: ARRAY, shape: Words, ranges: Words);
    ENTER_DISTRIBUTION: Communicate fn enter_distribution(array: ARRAY, shape: Words, cuts: Words);
    LEAVE_DISTRIBUTION: Communicate fn leave_distribution();

    NEED_ELEMENT: Communicate fn need_element(element: ARRAY, bytes: LONG, mode: LONG);
    NEED_SECTION: Communicate fn need_section(array: ARRAY, mode: LONG, shape: Words, ranges: Words, section: Words) -> BOOL;
    VALUE_RANGE: Communicate fn value_range(array: ARRAY, shape: Words, ranges: Words, section: Words, zero_counts: LONG, least: RUN, greatest: RUN);

    NEST_BEGIN: Outside fn nest_begin(site: LONG, flags: LONG, axes: LONG, ranges: Words);
    NEST_CUT: Outside fn nest_cut(number: LONG, cut: LONG);
    NEST_FOLLOW: Communicate fn nest_follow(number: LONG, array: ARRAY, shape: Words, place: Words);
    NEST_ACCESS: Communicate fn nest_access(array: ARRAY, mode: LONG, shape: Words, section: Words);
    NEST_START: Communicate fn nest_start();
    NEST_START_BEHIND: Communicate fn nest_start_behind();
    CHAIN_TURN: Outside fn chain_turn(count: LONG) -> LONG;
    EXECUTOR_NEXT: Communicate fn executor_next(first: RUN, last: RUN, step: RUN) -> BOOL;
    INNER_VALUES: Outside fn inner_values(number: LONG, first: RUN, last: RUN, step: RUN);
    INNER_NEXT: Outside fn inner_next(number: LONG, from: LONG, end: LONG, by: LONG, first: RUN, last: RUN, step: RUN) -> BOOL;
    IS_FIRST: Outside fn is_first(axes: LONG) -> BOOL;
    TEAM_SIZE: Pure fn team_size(axes: LONG) -> LONG;
    COUNT_ITERATIONS: Outside fn count_iterations(count: LONG);
    NEST_END: Communicate fn nest_end();
    NOTE_ITERATION: Outside fn note_iteration(stamp: Words);
    ERROR_EXIT: Outside fn error_exit();

    MERGE_OFFER: Outside fn merge_offer(value: Address(In), operator: LONG, stamp: Words);
    MERGE_ACROSS: Outside fn merge_across(axes: LONG);
    MERGE_TAKE: Outside fn merge_take(value: Address(Out));

    LOG_BEGIN: Outside fn log_begin(log: LONG, columns: LONG);
    LOG_COLUMN: Outside fn log_column(log: LONG, column: LONG, values: Address(In), operator: LONG, count: LONG);
    LOG_HAS_NAN: Outside fn log_has_nan(log: LONG) -> BOOL;
    REPLAY_NEXT: Outside fn replay_next(log: LONG, most: LONG, count: Address(Out)) -> BOOL;
    REPLAY_COLUMN: Outside fn replay_column(log: LONG, column: LONG, values: ARRAY);

    SCHEDULE_DEPENDS_ON: Outside fn schedule_depends_on(value: Address(In), bytes: LONG);
    SCHEDULE_STALE: Outside fn schedule_stale() -> BOOL;
    HANDLER_NEXT: Communicate fn handler_next(first: RUN, last: RUN, step: RUN) -> BOOL;
    HANDLER_ITERATION: Communicate fn handler_iteration(index: LONG);
    HANDLER_TOUCH: Communicate fn handler_touch(access: LONG, element: ARRAY, bytes: LONG, mode: LONG);
    HANDLER_TOUCH_SECTION: Communicate fn handler_touch_section(access: LONG, array: ARRAY, mode: LONG, shape: Words, ranges: Words, section: Words);
    HANDLER_HAVE: Communicate fn handler_have(access: LONG, element: ARRAY, bytes: LONG) -> BOOL;
    HANDLER_SAVE: Communicate fn handler_save(element: ARRAY, bytes: LONG);
}
