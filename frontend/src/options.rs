//! The flags that change what source text means.

pub use oxyc_ir::layout::SourceForm;
use oxyc_ir::{Flags, Float, Type, Underscores};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// `-ffixed-form` or `-ffree-form`. With neither, a file's name decides.
    pub form: Option<SourceForm>,
    /// `-ffixed-line-length-N`: the last column that counts. `None` for no limit.
    pub line_length: Option<usize>,
    /// `-fcoarray=single`.
    pub one_image: bool,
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
    /// `-freal-4-real-8`: whatever would be a real or complex of kind 4 has kind 8.
    pub real_4_is_8: bool,
    /// `-fno-align-commons`: nothing pads the members of a `COMMON` block.
    pub packed_commons: bool,
    /// `-fconvert=big-endian`, which counts on the main program.
    pub big_endian: bool,
    /// `-fno-sign-zero`: `SIGN` and output take a negative zero for zero.
    pub unsigned_zero: bool,
    /// `-frecord-marker=8`, which counts on the main program.
    pub long_markers: bool,
    /// `-fmax-subrecord-length=`, which counts on the main program.
    pub longest_subrecord: Option<u32>,
    pub underscores: Underscores,
    pub presets: Presets,
    /// `-fno-pad-source`: a constant that is continued gets no blanks for the columns that its line lacks.
    pub unpadded: bool,
    /// The year in `-std=f95` and its kin, unless `-fall-intrinsics` is given.
    pub standard: Option<u16>,
    /// `-fopenmp` or `-fopenacc`, under which code after `c$` counts.
    pub conditional_lines: bool,
    /// `-fopenmp`, under which its directives count too.
    pub openmp: bool,
    /// Whether included files are known by the file that includes them, as in an object of version 1.
    pub includes_by_parent: bool,
    /// What each unit is marked with, for the later phases.
    pub flags: Flags,
}

/// `-finit-integer=` and its kin: the value that a local variable of each type starts with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Presets {
    pub integer: Option<i64>,
    pub real: Option<Float>,
    pub logical: Option<bool>,
    pub character: Option<u8>,
}

impl Options {
    /// Of a file, and of those that it includes.
    pub fn form_of(&self, name: &str) -> SourceForm {
        self.form.or(SourceForm::by_name(name.as_ref())).unwrap_or_default()
    }

    pub fn default_int(&self) -> Type {
        Type::Int(if self.default_integer_8 { 8 } else { 4 })
    }

    pub fn default_logical(&self) -> Type {
        Type::Logical(if self.default_integer_8 { 8 } else { 4 })
    }

    /// Of `REAL` and `COMPLEX` where no kind is given.
    pub fn real_kind(&self) -> u8 {
        if self.default_real_8 || self.real_4_is_8 { 8 } else { 4 }
    }
}

impl Default for Options {
    fn default() -> Self {
        Options {
            form: None,
            line_length: Some(72),
            one_image: false,
            default_real_8: false,
            default_integer_8: false,
            no_automatic: false,
            recursive: false,
            implicit_none: false,
            d_lines_as_code: false,
            backslash: false,
            real_4_is_8: false,
            packed_commons: false,
            big_endian: false,
            unsigned_zero: false,
            long_markers: false,
            longest_subrecord: None,
            underscores: Underscores::One,
            presets: Presets::default(),
            unpadded: false,
            includes_by_parent: false,
            standard: None,
            conditional_lines: false,
            openmp: false,
            flags: Flags::default(),
        }
    }
}
