//! The functions that passes put around the program's own code: checks, and calls of foreign routines.

#[macro_export]
macro_rules! guards_functions {
    ($declare:ident) => { $declare! {
        /// Gives the index, or ends the program if it is out of bounds. `what` is `file:line: name`.
        CHECK_SUBSCRIPT: Pure fn oxy_check_subscript(
            index: i64, lower: i64, upper: i64, dimension: i32, what: In[n]
        ) -> i64 = bounds::check_subscript(cx(), index, lower, upper, dimension, view(what, n));
        /// As [`CHECK_SUBSCRIPT`]. It gives the first position.
        CHECK_SUBSTRING: Pure fn oxy_check_substring(first: i64, last: i64, length: i64, what: In[n]) -> i64 =
            bounds::check_substring(cx(), first, last, length, view(what, n));
        /// As [`CHECK_SUBSCRIPT`]. It gives the address, which must not be null or freed.
        CHECK_ADDRESS: Pure fn oxy_check_address(address: i64, what: In[n]) -> i64 =
            bounds::check_address(cx(), address, view(what, n));
        /// These two stand in for [`DOPE_DEALLOCATE`] and [`DOPE_RELEASE`], and note what they free.
        CHECK_DEALLOCATE: Outside fn oxy_check_deallocate(dope: InOut, has_stat: Logical4, what: In[n]) -> i32 =
            allocation::deallocate_checked(cx(), dope, has_stat != 0, view(what, n));
        CHECK_RELEASE: Outside fn oxy_check_release(dope: InOut) = allocation::hold(dope);
        /// Ends the program over an integer division by zero.
        ZERO_DIVISOR: Stop fn oxy_zero_divisor(at: In[n]) = faults::zero_divisor(cx(), view(at, n));
        /// Ends the program over a `DO` loop whose step is zero.
        ZERO_STEP: Stop fn oxy_zero_step(at: In[n]) = faults::zero_step(cx(), view(at, n));
        /// These three end it over what `-ftrapv`, `-fcheck=do` and `-fcheck=recursion` find.
        INTEGER_OVERFLOW: Stop fn oxy_integer_overflow(at: In[n]) =
            faults::integer_overflow(cx(), view(at, n));
        CHANGED_COUNTER: Stop fn oxy_changed_counter(at: In[n], name: In[m]) =
            faults::changed_counter(cx(), view(at, n), view(name, m));
        REENTERED: Stop fn oxy_reentered(at: In[n], name: In[m]) =
            faults::reentered(cx(), view(at, n), view(name, m));
        /// Chooses the floating-point exceptions that end the program, as [`Flags::traps`](crate::Flags::traps) has them.
        SET_TRAPS: Outside fn oxy_set_traps(exceptions: i32) = traps::choose(exceptions as u32);

        /// Says whether a nest that has checks is to be tried now. If it is not, or fails, [`FALL_BACK`] follows.
        MAY_TRY: Outside fn oxy_may_try(site: i64, doubt: i64) -> Logical4 =
            nest::tries::may_try(cx(), site, doubt).into();
        /// Says how the replicated loop is to be [watched](codes::watching).
        FALL_BACK: Outside fn oxy_fall_back(site: i64) -> i64 = nest::tries::fall_back(cx(), site);
        /// The same for the serial part of a loop that runs in chunks.
        WATCH_CHUNK: Outside fn oxy_watch_chunk(site: i64) -> i64 = nest::tries::watch_chunk(cx(), site);

        /// Follows a nest's description. The iterations of its loop `level` are those that are kept apart.
        SHADOW_BEGIN: Outside fn oxy_shadow_begin(
            level: i64, is_alike: Logical4, may_keep: Logical4, may_catch_up: Logical4
        ) = shadows::begin(cx(), level as usize, is_alike != 0, may_keep != 0, may_catch_up != 0);
        /// `how` is a [`Checking`](codes::Checking). `bytes` is the size of a scalar or a small variable, and `first` the
        /// position of the latter's first tag.
        SHADOW_VARIABLE: Watch fn oxy_shadow_variable(start: InOut, bytes: i64, grain: i64, how: i64, first: i64) =
            shadows::add(cx(), bytewise(start), bytes, grain, Checking::from_bits_retain(how), first as usize);
        /// These two name what the verdict rests on.
        SHADOW_RESTS_ON: Outside fn oxy_shadow_rests_on(value: In, bytes: i64) =
            shadows::rests_on(cx(), view(value, bytes));
        SHADOW_RESTS_ON_ARRAY: Watch fn oxy_shadow_rests_on_array(
            array: In, shape: Words[count], reads_values: Logical4
        ) = shadows::rests_on_array(cx(), array.addr(), shape, reads_values != 0);
        /// Follows the nest's start, and says whether any iteration is to note what it touches.
        SHADOW_START: Communicate fn oxy_shadow_start() -> Logical4 = shadows::start(cx()).into();
        /// Lends the shadows two arrays: one of [tags](codes::tag), and one for the running iteration's tag and the windows.
        SHADOW_OPEN: Watch fn oxy_shadow_open(tags: InOut, tag_count: i64, windows: InOut, word_count: i64) =
            shadows::open(cx(), cells(tags, tag_count), cells(windows, word_count));
        SHADOW_NEXT: Communicate fn oxy_shadow_next(first: Out, last: Out, step: Out) -> Logical4 =
            hand_over(shadows::next(cx()), first, last, step);
        /// Gives a scalar the value that the last iteration to write it left.
        SHADOW_MERGE: Watch fn oxy_shadow_merge(scalar: InOut) = shadows::merge(cx(), scalar.addr());
        /// Follows a note that has found a lack, and says whether the PE has given up. If not, it has caught up, which has
        /// changed the variable.
        SHADOW_RESUME: Watch fn oxy_shadow_resume(_start: InOut) -> Logical4 = nest::has_given_up(cx()).into();
        /// Says whether the running iteration has written all of some [blocks](crate::checks::touches::Block).
        SHADOW_FILLED: Outside fn oxy_shadow_filled(blocks: Words[count]) -> Logical4 =
            shadows::notes::are_filled(cx(), blocks).into();
        /// These two come before a loop or an allocation whose size may be stale, and say whether the PE has given up.
        SHADOW_TRIPS: Outside fn oxy_shadow_trips(trips: i64) -> Logical4 = shadows::notes::spend_trips(cx(), trips).into();
        SHADOW_BYTES: Outside fn oxy_shadow_bytes(factors: Words[count]) -> Logical4 =
            shadows::notes::spend_bytes(cx(), factors).into();
        /// Follows a nest's end, and says whether PEs have had to catch up. If so, [`SHADOW_REFUTE`] shows a watch why.
        SHADOW_IS_REFUTED: Outside fn oxy_shadow_is_refuted() -> Logical4 = shadows::is_refuted(cx()).into();
        SHADOW_REFUTE: Outside fn oxy_shadow_refute() = shadows::refute(cx(), &mut cx().watch.borrow_mut());

        /// Starts to watch the loop whose directive is `at`, in one of [these ways](codes::watching).
        WATCH_LOOP: Outside fn oxy_watch_loop(at: In[n], index: In[m], how: i64) =
            cx().watch.borrow_mut().begin(cx(), view(at, n), view(index, m), how);
        /// What the clauses claim of a variable. The shape is as SPMD code gives one.
        WATCH_VARIABLE: Watch fn oxy_watch_variable(
            start: In, bytes: i64, grain: i64, claim: i64, name: In[n], shape: Words[count]
        ) = {
            let claim = Checking::from_bits_retain(claim);
            cx().watch.borrow_mut().variable(start.addr(), [bytes, grain], claim, view(name, n), shape)
        };
        /// Says whether the iteration is still to note what it touches.
        WATCH_ITERATION: Outside fn oxy_watch_iteration(index: i64) -> Logical4 =
            cx().watch.borrow_mut().iteration(cx(), index).into();
        /// Names the statement that makes the next touches.
        WATCH_STATEMENT: Outside fn oxy_watch_statement(at: In[n]) =
            cx().watch.borrow_mut().statement(view(at, n));
        /// Says, once, that the threads of the loop whose directive is `at` would all write these variables.
        WATCH_RACE: Outside fn oxy_watch_race(at: In[n], names: In[m]) =
            cx().watch.borrow_mut().race(cx(), view(at, n), view(names, m));
        WATCH_END: Outside fn oxy_watch_end() = {
            if cx().watch.borrow_mut().end() {
                nest::tries::watch_again(cx());
            }
        };

        /// These four note, for the shadows or else the watch, what is about to be touched. Offsets are in bytes.
        /// A result says whether a private variable lacks what is read. [`SHADOW_RESUME`] then follows.
        NOTE_READ: Watch fn oxy_note_read(start: In, offset: i64, bytes: i64) -> Logical4 =
            note([Touch::new(start.addr(), offset, bytes, false)]).into();
        NOTE_WRITE: Watch fn oxy_note_write(start: In, offset: i64, bytes: i64) =
            _ = note([Touch::new(start.addr(), offset, bytes, true)]);
        /// A read, and then a write.
        NOTE_UPDATE: Watch fn oxy_note_update(start: In, offset: i64, bytes: i64) -> Logical4 =
            note([false, true].map(|writes| Touch::new(start.addr(), offset, bytes, writes))).into();
        /// What code that sets the tags itself calls where that is not enough. It says whether the PE has given up. Of the
        /// program's storage it counts as writing only the variable and the tags. `index` counts elements, from 0.
        NOTE_TAGGED: Watch fn oxy_note_tagged(
            start: InOut, index: i64, bytes: i64, reads: Logical4, writes: Logical4, _tags: InOut
        ) -> Logical4 = {
            let offset = index.wrapping_mul(bytes);
            let [read, write] = [false, true].map(|writes| Touch::new(start.addr(), offset, bytes, writes));
            let lacks = match (reads != 0, writes != 0) {
                (true, true) => note([read, write]),
                (true, false) => note([read]),
                (false, _) => note([write]),
            };
            (lacks && nest::has_given_up(cx())).into()
        };
        /// For each reference in a loop, in their order: its first address, its size, its stride, and its
        /// [kind](codes::stream).
        NOTE_LOOP: Outside fn oxy_note_loop(trips: i64, streams: Words[count]) -> Logical4 = {
            let streams = Streams::new(trips, streams);
            let watched = || cx().watch.borrow_mut().touch_all(cx(), streams.touches());
            shadows::notes::note_loop(cx(), streams).unwrap_or_else(|| { watched(); false }).into()
        };

        /// Writes out all output, and says whether what follows must be left to PE 0. If so there follow
        /// [`HOST_WATCH`] for all that it touches, [`HOST_HERE`], the statement on PE 0, and [`HOST_END`].
        HOST_BEGIN: Outside fn oxy_host_begin() -> Logical4 = host::begin(cx()).into();
        /// `how` is a [`HostUse`](codes::HostUse).
        HOST_WATCH: Watch fn oxy_host_watch(data: InOut, bytes: i64, how: i64) =
            host::watch(cx(), data, bytes.max(0) as usize, HostUse::from_bits_retain(how));
        /// Whether this is PE 0.
        HOST_HERE: Outside fn oxy_host_here() -> Logical4 = host::here(cx()).into();
        /// Gives every PE what PE 0 has written to the watched storage.
        HOST_END: Communicate fn oxy_host_end() = host::end(cx());
        /// Notes where a variable lies, until [`HOST_RECLAIM`]. `how` is as for [`HOST_WATCH`].
        HOST_LEND: Watch fn oxy_host_lend(data: In, bytes: i64, how: i64) =
            host::lend(cx(), data.cast_mut(), bytes.max(0) as usize, HostUse::from_bits_retain(how));
        HOST_RECLAIM: Outside fn oxy_host_reclaim() = host::reclaim(cx());
    }};
}
