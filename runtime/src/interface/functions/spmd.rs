//! Distributed arrays and shared loops. The functions that each calls say what it does.
//!
//! An array must stay valid for as long as its shape says, or until `FORGET_ARRAY`, and any later call of this
//! file may read and write it. A scalar's address is used during the call alone.

#[macro_export]
macro_rules! spmd_functions {
    ($declare:ident) => { $declare! {
        REGISTER_ARRAY: Communicate fn oxy_register_array(
            array: InOut, class: i64, element: i64, dims: Words[count]
        ) = region::register(cx(), Storage::new(array, element), class, dims);
        REGISTER_AREA: Communicate fn oxy_register_area(array: InOut, before: i64, after: i64) =
            region::register_area(cx(), array.addr(), before, after);
        FORGET_ARRAY: Communicate fn oxy_forget_array(array: InOut) = region::forget(cx(), array.addr());
        /// Follows an allocation, which may have failed. There is a distribution for each dimension.
        DOPE_REGISTER: Outside fn oxy_dope_register(dope: InOut, class: i64, distributions: Words[rank]) =
            allocation::register(cx(), dope, class, distributions);
        ARRAY_AT: Outside fn oxy_array_at(address: i64) -> i64 = heap::array_at(cx(), address as usize);
        AGREE: Communicate fn oxy_agree(holds: Logical4, pointers: Words[count]) -> Logical4 =
            heap::agree(cx(), holds != 0, pointers).into();
        LEND_ARRAY: Communicate fn oxy_lend_array(array: InOut, start: InOut) =
            region::lend(cx(), array.addr(), start.addr());
        END_LOAN: Outside fn oxy_end_loan() = region::end_loan(cx());
        DISTRIBUTE: Communicate fn oxy_distribute(array: InOut, shape: Words[rank], ranges: Words[count]) =
            redistribute::distribute_over(cx(), bytewise(array), shape, ranges);
        ENTER_DISTRIBUTION: Communicate fn oxy_enter_distribution(
            array: InOut, shape: Words[rank], distributions: Words[count]
        ) = redistribute::enter_call(cx(), bytewise(array), shape, distributions);
        LEAVE_DISTRIBUTION: Communicate fn oxy_leave_distribution() = redistribute::leave_call(cx());

        NEED_ELEMENT: Communicate fn oxy_need_element(element: InOut, bytes: i64, mode: i64) =
            replicated::need_element(cx(), element.addr(), bytes, Mode::from_bits_retain(mode));
        NEED_SECTION: Communicate fn oxy_need_section(
            array: InOut, mode: i64, shape: Words[rank], ranges: Words[loops], section: Words[count]
        ) -> Logical4 = {
            let mode = Mode::from_bits_retain(mode);
            replicated::need_section(cx(), bytewise(array), mode, shape, ranges, section).into()
        };
        VALUE_RANGE: Communicate fn oxy_value_range(
            array: InOut, shape: Words[rank], ranges: Words[loops], section: Words[count],
            zero_counts: i64, least: Out, greatest: Out
        ) = {
            let (array, zero_counts) = (bytewise(array), zero_counts != 0);
            let range = index_arrays::value_range(cx(), array, shape, ranges, section, zero_counts);
            [least, greatest].into_iter().zip(range).for_each(|(place, end)| store(place, end));
        };

        NEST_BEGIN: Outside fn oxy_nest_begin(site: i64, flags: i64, axes: i64, ranges: Words[count]) =
            nest::begin(cx(), site, NestFlags::from_bits_retain(flags), axes, ranges);
        NEST_CUT: Outside fn oxy_nest_cut(number: i64, distribution: i64) =
            nest::distribute(cx(), number, chunks::distribution(cx(), number, distribution));
        NEST_FOLLOW: Communicate fn oxy_nest_follow(
            number: i64, array: InOut, shape: Words[rank], place: Words[count]
        ) = nest::place(cx(), number, bytewise(array), shape, place);
        NEST_ACCESS: Communicate fn oxy_nest_access(
            array: InOut, mode: i64, shape: Words[rank], section: Words[count]
        ) = nest::access(cx(), bytewise(array), Mode::from_bits_retain(mode), shape, section);
        NEST_START: Communicate fn oxy_nest_start() = nest::start(cx());
        NEST_START_BEHIND: Communicate fn oxy_nest_start_behind() = nest::start_behind(cx());
        NEXT_TILE: Outside fn oxy_chain_turn(count: i64) -> i64 =
            nest::fusion::next_tile(cx(), count as usize) as i64;
        EXECUTOR_NEXT: Communicate fn oxy_executor_next(first: Out, last: Out, step: Out) -> Logical4 =
            hand_over(nest::next(cx()), first, last, step);
        INNER_VALUES: Outside fn oxy_inner_values(number: i64, first: Out, last: Out, step: Out) =
            _ = hand_over(Some(nest::inner_values(cx(), number)), first, last, step);
        INNER_NEXT: Outside fn oxy_inner_next(
            number: i64, from: i64, end: i64, by: i64, first: Out, last: Out, step: Out
        ) -> Logical4 = hand_over(nest::inner_next(cx(), number, from, end, by), first, last, step);
        IS_FIRST: Outside fn oxy_is_first(axes: i64) -> Logical4 = nest::is_first(cx(), axes).into();
        TEAM_SIZE: Pure fn oxy_team_size(axes: i64) -> i64 = cx().team(axes as u8).len() as i64;
        COUNT_ITERATIONS: Outside fn oxy_count_iterations(count: i64) =
            cx().stats.add_shared_iterations(count as u64);
        NEST_END: Communicate fn oxy_nest_end() = nest::end(cx());
        NOTE_ITERATION: Outside fn oxy_note_iteration(stamp: Words[count]) =
            nest::error_exit::note_iteration(cx(), stamp);
        ERROR_EXIT: Outside fn oxy_error_exit() = nest::error_exit::reached(cx());
        NEST_KEEP: Communicate fn oxy_nest_keep(scalar: InOut, bytes: i64) =
            nest::keep(cx(), Storage::new(scalar, bytes));
        ROOM: Outside fn oxy_room(array: In, element: i64) -> i64 =
            nest::rollback::room(cx(), array.addr(), element);
        GIVE_UP: Outside fn oxy_give_up() -> Logical4 = nest::give_up(cx()).into();
        HAS_GIVEN_UP: Outside fn oxy_has_given_up() -> Logical4 = nest::has_given_up(cx()).into();
        NEST_COMMIT: Communicate fn oxy_nest_commit() -> Logical4 = nest::commit(cx()).into();

        MERGE_OFFER: Outside fn oxy_merge_offer(value: In, operator: i64, stamp: Words[count]) =
            merge::offer(cx(), operator, view(value, merge::value_bytes(operator) as i64), stamp);
        MERGE_ACROSS: Outside fn oxy_merge_across(axes: i64) = nest::merge_across(cx(), axes);
        MERGE_TAKE: Outside fn oxy_merge_take(value: Out) =
            merge::take(cx(), |bytes| view_mut(value, bytes.len() as i64).copy_from_slice(bytes));

        SUMS_DISTRIBUTION: Pure fn oxy_sums_distribution(split: i64, iterations: i64, bytes: i64) -> i64 =
            terms::distribution(cx(), split, iterations, bytes);
        SUMS_OPEN: Outside fn oxy_sums_open(
            number: i64, axes: i64, merging: i64, is_batch: i64, stamp_length: i64, scalars: Words[count]
        ) -> Logical4 = {
            let (number, axes, merging, stamp_length) = (number as usize, axes as u8, merging as u8, stamp_length as usize);
            let is_batch = is_batch != 0;
            sums::open(cx(), sums::Opening { number, axes, merging, is_batch, stamp_length, scalars }).into()
        };
        SUMS_ARE_FREE: Outside fn oxy_sums_are_free() -> Logical4 = sums::is_free(cx()).into();
        SUMS_SET: Outside fn oxy_sums_set(number: i64, scalar: i64, slot: i64, value: In) =
            sums::with(cx(), number, |sums| {
                let total = sums.total(scalar as usize, slot as usize);
                total.copy_from_slice(view(value, total.len() as i64));
            });
        SUMS_TIME: Outside fn oxy_sums_time(number: i64, stamp: Words[count]) =
            sums::with(cx(), number, |sums| sums.set_time(stamp));
        DEFER_TO_SCALAR: Outside fn oxy_defer_to_scalar(number: i64, scalar: i64, how: i64, terms: In, count: i64) = {
            let terms = view(terms, count * Step(how).bytes() as i64);
            sums::with(cx(), number, |sums| sums.add_to_scalar(cx(), scalar as usize, Step(how), terms, None));
        };
        DEFER_STRAND: Outside fn oxy_defer_strand(
            number: i64, scalar: i64, word: i64, rise: i64, each: i64, how: i64, terms: In, count: i64
        ) = {
            let terms = view(terms, count * Step(how).bytes() as i64);
            let pace = Pace { word: word as usize, rise, width: each as usize * Step(how).bytes() };
            sums::with(cx(), number, |sums| sums.add_to_scalar(cx(), scalar as usize, Step(how), terms, Some(pace)));
        };
        DEFER_TO_RUN: Outside fn oxy_defer_to_run(address: i64, stride: i64, how: i64, terms: In, count: i64) = {
            let terms = view(terms, count * Step(how).bytes() as i64);
            sums::with(cx(), 0, |sums| sums.add_to_run(cx(), address as usize, stride, Step(how), terms));
        };
        DEFER_TO_LIST: Outside fn oxy_defer_to_list(addresses: In, how: i64, terms: In, count: i64) = {
            let (addresses, terms) = (words(addresses.cast(), count), view(terms, count * Step(how).bytes() as i64));
            sums::with(cx(), 0, |sums| sums.add_to_list(cx(), addresses, Step(how), terms));
        };
        SUMS_CLOSE: Outside fn oxy_sums_close(number: i64) = sums::close(cx(), number);
        SUMS_TAKE: Outside fn oxy_sums_take(number: i64, scalar: i64, slot: i64, value: Out) =
            sums::with(cx(), number, |sums| {
                let total = sums.total(scalar as usize, slot as usize);
                view_mut(value, total.len() as i64).copy_from_slice(total);
            });

        LOG_BEGIN: Outside fn oxy_log_begin(log: i64, columns: i64) = replay::begin(cx(), log, columns);
        LOG_COLUMN: Outside fn oxy_log_column(log: i64, column: i64, values: In, operator: i64, count: i64) = {
            let bytes = count as usize * merge::value_bytes(operator);
            replay::add(cx(), log, column, operator, view(values, bytes as i64));
        };
        LOG_HAS_NAN: Outside fn oxy_log_has_nan(log: i64) -> Logical4 = replay::has_nan(cx(), log).into();
        REPLAY_NEXT: Outside fn oxy_replay_next(log: i64, most: i64, count: Out) -> Logical4 = {
            let rows = replay::next(cx(), log, most);
            store(count, rows as i64);
            (rows > 0).into()
        };
        REPLAY_COLUMN: Outside fn oxy_replay_column(log: i64, column: i64, values: InOut) =
            replay::take(cx(), log, column, |new| view_mut(values, new.len() as i64).copy_from_slice(new));

        SCHEDULE_DEPENDS_ON: Outside fn oxy_schedule_depends_on(value: In, bytes: i64) =
            handler::depends_on(cx(), view(value, bytes));
        SCHEDULE_STALE: Outside fn oxy_schedule_stale() -> Logical4 = handler::is_stale(cx()).into();
        HANDLER_NEXT: Communicate fn oxy_handler_next(first: Out, last: Out, step: Out) -> Logical4 =
            hand_over(handler::next(cx()), first, last, step);
        HANDLER_ITERATION: Communicate fn oxy_handler_iteration(index: i64) =
            handler::begin_iteration(cx(), index);
        HANDLER_TOUCH: Communicate fn oxy_handler_touch(access: i64, element: InOut, bytes: i64, mode: i64) =
            handler::touch(cx(), access as usize, element.addr(), bytes, Mode::from_bits_retain(mode));
        HANDLER_TOUCH_SECTION: Communicate fn oxy_handler_touch_section(
            access: i64, array: InOut, mode: i64, shape: Words[rank], ranges: Words[loops],
            section: Words[count]
        ) = {
            let mode = Mode::from_bits_retain(mode);
            handler::touch_section(cx(), access as usize, bytewise(array), mode, shape, ranges, section)
        };
        HANDLER_HAVE: Communicate fn oxy_handler_have(access: i64, element: InOut, bytes: i64) -> Logical4 =
            handler::have(cx(), access as usize, element.addr(), bytes).into();
        HANDLER_SAVE: Communicate fn oxy_handler_save(element: InOut, bytes: i64) =
            handler::save(cx(), Storage::new(element, bytes));
    }};
}
