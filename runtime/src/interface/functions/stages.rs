//! Loops that run in chunks of three stages. Compiled code has this shape:
//!
//! ```text
//! chunks_begin
//! while chunk_next:
//!     if the chunk has iterations:
//!         for each: mark_input, random_save, the lead
//!         lead_end
//!         while attempt_next:
//!             a tentative nest, of begin_iteration, return_input, random_restore, the work with its defers
//!             test_begin; while test_next: what decides the exits
//!         return_input, random_restore, work_end
//!         while commit_next: the deferred statements
//!     serial_part, and those iterations as written
//! chunks_end
//! ```

#[macro_export]
macro_rules! stages_functions { ($declare:ident) => { $declare! {
        CHUNKS_BEGIN: Outside fn oxy_chunks_begin(site: i64, stages: i64, trips: i64, room: i64, gain: i64) =
            chunks::begin(cx(), site, Stages::from_bits_retain(stages), trips, room, gain);
        CHUNK_NEXT: Outside fn oxy_chunk_next(done: Out, count: Out) -> Logical4 = {
            let chunk = chunks::next(cx(), io());
            [done, count].into_iter().zip(chunk.unwrap_or_default()).for_each(|(place, value)| store(place, value));
            chunk.is_some().into()
        };
        SERIAL_PART: Outside fn oxy_serial_part(done: Out, count: Out) =
            [done, count].into_iter().zip(chunks::serial_part(cx())).for_each(|(place, value)| store(place, value));
        CHUNKS_END: Outside fn oxy_chunks_end(iterations: i64) = chunks::end(cx(), iterations);

        MARK_INPUT: Outside fn oxy_mark_input(slot: i64) -> Logical4 = tentative::mark_input(io(), slot).into();
        RETURN_INPUT: Outside fn oxy_return_input(slot: i64) = tentative::return_input(io(), slot);
        IS_READ_AHEAD: Outside fn oxy_is_read_ahead(unit: i32) -> Logical4 = tentative::is_held(io(), unit).into();
        /// Reads `count` items of a [`type_code`] and a size, and drops them.
        SKIP_ITEMS: Outside fn oxy_skip_items(code: i32, size: i64, count: i64) =
            calls::skip_items(io(), code, size, count);
        /// The state of both generators, which is an array of [`RANDOM_WORDS`](codes::RANDOM_WORDS).
        RANDOM_SAVE: Outside fn oxy_random_save(state: Out) = random::save(view_mut(state, 8 * RANDOM_WORDS));
        RANDOM_RESTORE: Outside fn oxy_random_restore(state: In) = random::adopt(&mut view(state, 8 * RANDOM_WORDS));
        RANDOM_DISTANCES: Outside fn oxy_random_distances(state: In, of_rand: Out, of_random_number: Out) = {
            let distances = random::distances(view(state, 8 * RANDOM_WORDS));
            [of_rand, of_random_number].into_iter().zip(distances).for_each(|(place, value)| store(place, value));
        };
        RANDOM_JUMP: Outside fn oxy_random_jump(of_rand: i64, of_random_number: i64) =
            random::jump(of_rand, of_random_number);
        /// A seed after some iterations, each of which would take 1 to `first` and 2 to `second`.
        JUMP_SEED: Outside fn oxy_jump_seed(
            number: i64, seed: i64, iterations: i64, first: i64, second: i64, modulus: i64
        ) -> i64 = jumps::congruential(number, seed, iterations, [first, second, modulus]);
        FAIL_LEAD: Outside fn oxy_fail_lead() = ahead::fail();
        HAS_LEAD_FAILED: Outside fn oxy_has_lead_failed() -> Logical4 = ahead::has_failed().into();
        LEAD_END: Outside fn oxy_lead_end(count: i64) = chunks::end_lead(cx(), count);

        ATTEMPT_NEXT: Outside fn oxy_attempt_next(count: Out) -> Logical4 = {
            let (is_due, length) = chunks::attempt(cx(), io());
            store(count, length);
            is_due.into()
        };
        /// Comes before all that an iteration logs, and all that may leave the loop. The PE may give up here.
        BEGIN_ITERATION: Outside fn oxy_begin_iteration(slot: i64) = chunks::begin_iteration(cx(), io(), slot);
        /// Asked each time that a loop's trips have doubled. For a `DO` loop, `trips` is 0.
        IS_STUCK: Outside fn oxy_is_stuck(trips: i64) -> Logical4 = chunks::is_stuck(cx(), trips).into();
        /// Asked before a `DO` loop whose bounds may be wild, with its trips and those of the loops in it.
        IS_TOO_LONG: Outside fn oxy_is_too_long(trips: f64) -> Logical4 = chunks::is_too_long(cx(), trips).into();
        /// Whether the PE has given up, because the statement that has just ended failed.
        CHECK_TRANSFER: Outside fn oxy_check_transfer() -> Logical4 = chunks::check_transfer(cx()).into();
        DEFER: Outside fn oxy_defer(kind: i64, bytes: i64) = records::defer(cx(), io(), kind, bytes);
        DEFER_VALUE: Outside fn oxy_defer_value(value: In, bytes: i64) = records::add_value(cx(), view(value, bytes));
        WORK_END: Outside fn oxy_work_end() = chunks::end_work(io());

        TEST_BEGIN: Outside fn oxy_test_begin() = records::begin_test(cx(), io());
        TEST_NEXT: Outside fn oxy_test_next(kind: Out) -> Logical4 =
            records::next_to_test(cx()).inspect(|&next| store(kind, next)).is_some().into();
        FAIL_TEST: Outside fn oxy_fail_test() = records::fail_test(cx());
        COMMIT_NEXT: Outside fn oxy_commit_next(kind: Out) -> Logical4 =
            records::next_to_commit(cx(), io()).inspect(|&next| store(kind, next)).is_some().into();
        /// These stand round a commit that may fail as a lead does. The second says whether the chunk stands.
        SCREENED_BEGIN: Outside fn oxy_screened_begin() = chunks::begin_screened(io());
        SCREENED_END: Outside fn oxy_screened_end() -> Logical4 = chunks::end_screened(cx(), io()).into();
        TAKE_VALUE: Outside fn oxy_take_value(offset: i64, value: Out, bytes: i64) =
            records::take_value(cx(), offset, view_mut(value, bytes));
}}; }
