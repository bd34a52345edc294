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

        /// Starts to check the clauses of the loop whose directive is `at`.
        WATCH_LOOP: Outside fn oxy_watch_loop(at: In[n], index: In[m]) =
            cx().watch.borrow_mut().begin(view(at, n), view(index, m));
        /// What the clauses claim of a variable. The shape is as SPMD code gives one.
        WATCH_VARIABLE: Watch fn oxy_watch_variable(
            start: In, bytes: i64, claim: i64, name: In[n], shape: Words[count]
        ) = cx().watch.borrow_mut().variable(start.addr(), bytes, claim, view(name, n), shape);
        WATCH_ITERATION: Outside fn oxy_watch_iteration(index: i64) =
            cx().watch.borrow_mut().iteration(index);
        /// `count` elements of some size, after the first `skip`. It reads none of them.
        WATCH_TOUCH: Watch fn oxy_watch_touch(
            start: In, size: i64, skip: i64, count: i64, writes: Logical4, at: In[n]
        ) = {
            let first = start.addr().wrapping_add((skip * size) as usize);
            cx().watch.borrow_mut().touch(cx(), first, size, count, writes != 0, view(at, n))
        };
        WATCH_END: Outside fn oxy_watch_end() = cx().watch.borrow_mut().end();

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
