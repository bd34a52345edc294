//! The calls that the compiler adds for traces and machine models.

#[macro_export]
macro_rules! trace_functions {
    ($declare:ident) => { $declare! {
        /// The first call of a main program with directives or a machine. The size is that machine's, or zero.
        TRACE_PROGRAM: Outside fn oxy_trace_program(
            description: In[n], statements: i64, rows: i64, columns: i64
        ) = {
            let machine = (rows > 0).then_some(Grid { rows: rows as usize, cols: columns as usize });
            program::describe(cx(), view(description, n), statements as usize, machine)
        };
        TRACE_SITE: Outside fn oxy_trace_site(site: i32) = cx().trace.site(site as usize);
        TRACE_COUNT: Outside fn oxy_trace_count(statement: i32) = cx().trace.count(statement as usize);
        /// Notes that the statement last counted uses an array element, which is not read.
        TRACE_TOUCH: Watch fn oxy_trace_touch(element: In, bytes: i32) =
            cx().trace.touch(element.addr(), bytes.into());
    }};
}
