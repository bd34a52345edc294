//! Global state of which every PE has its own.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::thread::LocalKey;

/// A global variable, declared with [`per_pe!`](crate::per_pe!). A PE is one thread, so it is
/// thread-local, which also keeps unit tests apart. It is never dropped.
pub struct PerPe<T: 'static>(#[doc(hidden)] pub &'static LocalKey<ManuallyDrop<RefCell<T>>>);

/// Declares a [`PerPe`]: `per_pe!(static UNITS: Vec<Unit> = Vec::new());`. The initial value is
/// computed at the first use.
#[macro_export]
macro_rules! per_pe {
    ($(#[$attribute:meta])* $visibility:vis static $name:ident: $type:ty = $initial:expr $(;)?) => {
        $(#[$attribute])*
        $visibility static $name: $crate::PerPe<$type> = {
            ::std::thread_local! {
                static KEY: ::std::mem::ManuallyDrop<::std::cell::RefCell<$type>> = {
                    let initial: $type = $initial;
                    ::std::mem::ManuallyDrop::new(::std::cell::RefCell::new(initial))
                };
            }
            $crate::PerPe(&KEY)
        };
    };
}

impl<T> PerPe<T> {
    /// Lends the value to `action`, which must not ask for it again.
    #[inline]
    #[track_caller]
    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        self.try_with(action).expect("a global of the runtime is already in use")
    }

    /// Like [`with`](Self::with), but gives `None` if the value is lent out already.
    #[inline]
    pub fn try_with<R>(&self, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        let result = self.0.with(|cell| cell.try_borrow_mut().ok().map(|mut value| action(&mut value)))?;
        crate::pe::signals::honour_deferred();
        Some(result)
    }
}

#[cfg(test)]
mod tests {
    per_pe!(static COUNTER: u32 = 7);

    #[test]
    fn keeps_its_value_and_is_lent_once() {
        COUNTER.with(|counter| *counter += 1);
        assert_eq!(COUNTER.with(|counter| (*counter, COUNTER.try_with(|_| ()))), (8, None));
    }
}
