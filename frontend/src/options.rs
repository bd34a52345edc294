//! The flags that change what source text means.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// `-ffixed-line-length-N`: the last column that counts. `None` for no limit.
    pub line_length: Option<usize>,
    /// `-fdefault-real-8`: `REAL` has 8 bytes. So has `DOUBLE PRECISION`, as with `-fdefault-double-8`.
    pub default_real_8: bool,
    /// `-fdefault-integer-8`: `INTEGER` and `LOGICAL` have 8 bytes.
    pub default_integer_8: bool,
    /// `-fno-automatic`: every local variable is saved, but those of `RECURSIVE` units.
    pub no_automatic: bool,
    /// `-frecursive`: every unit is `RECURSIVE`.
    pub recursive: bool,
    /// `-fimplicit-none`.
    pub implicit_none: bool,
    /// `-fd-lines-as-code`. Otherwise a line with `D` in column 1 is a comment.
    pub d_lines_as_code: bool,
    /// `-fbackslash`: `\n` and its kin in strings are C's escapes.
    pub backslash: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            line_length: Some(72),
            default_real_8: false,
            default_integer_8: false,
            no_automatic: false,
            recursive: false,
            implicit_none: false,
            d_lines_as_code: false,
            backslash: false,
        }
    }
}
