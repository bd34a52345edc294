//! Procedures as arguments. A call through one may disagree with the callee in any way.

use std::ptr::NonNull;

use super::{Element, Readable, Share, Shared, Text, Writable};

/// The address of a function with gfortran's calling convention, whatever its parameters.
pub type Entry = unsafe extern "C" fn();

#[derive(Clone, Copy, Default)]
pub struct Procedure {
    body: Option<fn(Arguments) -> Outcome>,
    entry: Option<NonNull<()>>,
    /// Of a character function.
    length: Option<i64>,
}

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Data(Shared<'a, u8>),
    Text(Text<'a>),
    /// The buffer for a character function's value, which comes first.
    Result(Text<'a>),
    Procedure(Procedure),
    /// By value. It is an address to a callee that expects one.
    Integer(i64),
    /// A real or a complex by value, and how many of the processor's registers it takes.
    /// It is 0 for a wide kind.
    Real(Outcome, usize),
}

impl Argument<'_> {
    #[inline(always)]
    pub fn real<T: Element + Copy>(value: T) -> Self {
        Argument::Real(Outcome::of(value), if align_of::<T>() > 8 { 0 } else { size_of::<T>().div_ceil(8) })
    }
}

impl<'a, T: Element> From<Shared<'a, T>> for Argument<'a> {
    #[inline(always)]
    fn from(position: Shared<'a, T>) -> Self {
        Argument::Data(position.cast())
    }
}

impl<'a> From<Text<'a>> for Argument<'a> {
    #[inline(always)]
    fn from(text: Text<'a>) -> Self {
        Argument::Text(text)
    }
}

impl From<Procedure> for Argument<'_> {
    #[inline(always)]
    fn from(procedure: Procedure) -> Self {
        Argument::Procedure(procedure)
    }
}

/// The arguments of a call, as the callee sees them. One that is missing has no storage.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(&'a [Argument<'a>]);

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub fn data<T: Element>(self, index: usize) -> Shared<'a, T> {
        match self.0.get(index) {
            Some(Argument::Data(position)) => position.cast(),
            Some(Argument::Text(text) | Argument::Result(text)) => text.start().cast(),
            // SAFETY: `%VAL` is the program's promise that it is one.
            Some(&Argument::Integer(address)) => unsafe { Shared::at_address(address) }.cast(),
            Some(Argument::Procedure(_) | Argument::Real(..)) | None => Shared::default(),
        }
    }

    /// For a dummy that has the `VALUE` attribute.
    #[inline(always)]
    pub fn value<T: Element + Copy>(self, index: usize) -> T {
        match self.0.get(index) {
            Some(&Argument::Integer(bits)) => Outcome([bits, bits >> 63, 0, 0]).read(),
            Some(Argument::Real(bits, _)) => bits.read(),
            _ => self.data::<T>(index).get(),
        }
    }

    #[inline(always)]
    pub fn text(self, index: usize) -> Text<'a> {
        match self.0.get(index) {
            Some(Argument::Text(text) | Argument::Result(text)) => *text,
            _ => Text::over(self.data::<u8>(index)),
        }
    }

    #[inline(always)]
    pub fn procedure(self, index: usize) -> Procedure {
        match self.0.get(index) {
            Some(Argument::Procedure(procedure)) => *procedure,
            _ => Procedure::default(),
        }
    }
}

/// The bits of a function's value, which the caller reads as the type that it expects.
#[derive(Clone, Copy, Default)]
pub struct Outcome([i64; 4]);

impl Outcome {
    #[inline(always)]
    pub fn of<T: Element + Copy>(value: T) -> Self {
        let mut words = [0_i64; 4];
        words.share().cast::<T>().set(value);
        Outcome(words)
    }

    #[inline(always)]
    pub fn read<T: Element + Copy>(mut self) -> T {
        self.0.share().cast::<T>().get()
    }
}

/// The most addresses and lengths that a foreign procedure can be given through a dummy.
const WORDS: usize = 64;
/// The registers for reals that go by value.
const REALS: usize = 8;

impl Procedure {
    /// A routine of this program.
    pub const fn new(body: fn(Arguments) -> Outcome) -> Self {
        Procedure { body: Some(body), entry: None, length: None }
    }

    /// The same routine, with the entry by which foreign code calls it.
    pub const fn with_entry(self, entry: *const ()) -> Self {
        Procedure { entry: if self.body.is_some() { NonNull::new(entry.cast_mut()) } else { None }, ..self }
    }

    /// A routine in another language.
    ///
    /// # Safety
    /// It must be sound to call with the arguments that the program gives it.
    pub const unsafe fn foreign(entry: Option<Entry>) -> Self {
        let entry = if let Some(entry) = entry { NonNull::new(entry as *mut ()) } else { None };
        Procedure { body: None, entry, length: None }
    }

    /// A character function, with the length that its caller declares.
    pub const fn with_length(self, length: i64) -> Self {
        Procedure { length: Some(length), ..self }
    }

    /// False of an optional argument that is left out.
    pub fn is_present(self) -> bool {
        self.body.is_some() || self.entry.is_some()
    }

    pub fn length(self) -> i64 {
        self.length.unwrap_or(0)
    }

    /// Calls a subroutine, or a character function.
    #[inline]
    #[track_caller]
    pub fn call(self, arguments: &[Argument]) {
        self.value::<i32>(arguments);
    }

    /// Calls a function.
    #[inline]
    #[track_caller]
    pub fn value<T: Element + Copy>(self, arguments: &[Argument]) -> T {
        match (self.body, self.entry) {
            (Some(body), _) => body(Arguments(arguments)).read(),
            (None, Some(entry)) if T::IS_X87 => {
                call_foreign::<()>(entry, arguments);
                // SAFETY: the function has just returned.
                unsafe { crate::wide::from_x87() }
            }
            (None, Some(entry)) => call_foreign(entry, arguments),
            (None, None) => panic!("a dummy procedure was called, but no procedure was passed for it"),
        }
    }
}

impl Readable for Procedure {
    fn address(self) -> *mut u8 {
        self.entry.map_or(std::ptr::null_mut(), |entry| entry.as_ptr().cast())
    }
}

/// `LOC` takes it, and never writes there.
impl Writable for Procedure {}

fn call_foreign<T>(entry: NonNull<()>, arguments: &[Argument]) -> T {
    let length = |text: &Text| std::ptr::without_provenance_mut(text.length() as usize);
    let (mut words, mut lengths, mut reals) = (Vec::with_capacity(WORDS), Vec::new(), Vec::new());
    for argument in arguments {
        match argument {
            Argument::Data(position) => words.push(position.address()),
            Argument::Procedure(procedure) => {
                words.push(procedure.address());
                lengths
                    .extend(procedure.length.map(|length| std::ptr::without_provenance_mut(length as usize)));
            }
            Argument::Integer(bits) => words.push(std::ptr::with_exposed_provenance_mut(*bits as usize)),
            Argument::Real(_, 0) => {
                panic!("a foreign dummy procedure takes no real of kind 10 or 16 by value")
            }
            Argument::Real(bits, count) => {
                reals.extend(bits.0[..*count].iter().map(|&bits| f64::from_bits(bits as u64)))
            }
            Argument::Result(text) => words.extend([text.address(), length(text)]),
            Argument::Text(text) => {
                words.push(text.address());
                lengths.push(length(text));
            }
        }
    }
    words.append(&mut lengths);
    assert!(words.len() <= WORDS, "a foreign dummy procedure takes at most {WORDS} arguments and lengths");
    assert!(reals.len() <= REALS, "a foreign dummy procedure takes at most {REALS} reals by value");
    let [a, b, c, d, e, f, g, h] = std::array::from_fn(|index| reals.get(index).copied().unwrap_or(0.0));
    let mut words = words.into_iter();
    let mut next = || words.next().unwrap_or(std::ptr::null_mut());
    macro_rules! call {
        (@word $each:tt) => { *mut u8 };
        (@next $each:tt) => { next() };
        ([] $($each:tt)*) => {
            std::mem::transmute::<NonNull<()>, unsafe extern "C" fn(f64, f64, f64, f64, f64, f64, f64, f64, $(call!(@word $each)),*) -> T>(entry)(
                a, b, c, d, e, f, g, h, $(call!(@next $each)),*
            )
        };
        ([double $($more:tt)*] $($each:tt)*) => { call!([$($more)*] $($each)* $($each)*) };
    }
    // SAFETY: `Procedure::foreign` was promised that the call is sound. The C convention lets a callee
    // ignore the words and the reals after its own, and a caller ignore the value.
    unsafe { call!([double double double double double double] word) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_follow_the_other_arguments_of_a_foreign_call() {
        unsafe extern "C" fn weigh(_: *const u8, n: *const i32, len: usize) -> f64 {
            // SAFETY: the test passes an integer there.
            f64::from(unsafe { *n }) * len as f64
        }
        // SAFETY: it is called as it is declared.
        let weigh =
            unsafe { Procedure::foreign(std::mem::transmute::<*const (), Option<Entry>>(weigh as _)) };
        assert_eq!(weigh.value::<f64>(&[crate::chars!(b"abc").into(), 7.share().into()]), 21.0);
    }
}
