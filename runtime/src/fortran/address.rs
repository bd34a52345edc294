//! What may be handed by address to the runtime, or to a routine in another language.

use super::{Element, Shared, Slot, Text};

pub trait Readable {
    fn address(self) -> *mut u8;
}

/// Its address may be written through.
pub trait Writable: Readable {}

macro_rules! addresses {
    ($($(#[$writable:ident])? [$($generics:tt)*] $type:ty, |$value:ident| $address:expr;)*) => {$(
        impl<$($generics)*> Readable for $type {
            #[inline(always)]
            fn address(self) -> *mut u8 {
                let $value = self;
                $address
            }
        }
        addresses!(@mark $($writable)? [$($generics)*] $type);
    )*};
    (@mark writable [$($generics:tt)*] $type:ty) => { impl<$($generics)*> Writable for $type {} };
    (@mark [$($generics:tt)*] $type:ty) => {};
}

addresses! {
    [T: Element] &T, |value| std::ptr::from_ref(value).cast_mut().cast();
    [T: Element] &[T], |values| values.as_ptr().cast_mut().cast();
    [const N: usize] &[u8; N], |bytes| bytes.as_ptr().cast_mut();
    #[writable] [T: Element] &mut T, |value| std::ptr::from_mut(value).cast();
    #[writable] [T: Element] &mut [T], |values| values.as_mut_ptr().cast();
    #[writable] [T: Element] &Slot<T>, |slot| Slot::address(slot).cast();
    #[writable] [T: Element] Shared<'_, T>, |position| position.pointer();
    #[writable] [] Text<'_>, |text| text.start().pointer();
}
