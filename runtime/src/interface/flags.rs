//! Sets of flags that compiled code passes as integers. The runtime builds with no other crate, so this stands in
//! for `bitflags`, and has its names.

macro_rules! flags {
    ($(#[$doc:meta])* pub struct $name:ident { $($(#[$flag_doc:meta])* const $flag:ident = $bits:expr;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(i64);

        impl $name {
            $($(#[$flag_doc])* pub const $flag: $name = $name($bits);)*
            /// Each flag's name and bits.
            pub const NAMES: &[(&str, i64)] = &[$((stringify!($flag), $bits)),*];

            pub const fn empty() -> $name {
                $name(0)
            }

            /// Bits without a name are kept.
            #[inline]
            pub const fn from_bits_retain(bits: i64) -> $name {
                $name(bits)
            }

            #[inline]
            pub const fn bits(self) -> i64 {
                self.0
            }

            /// Whether it has any of these.
            #[inline]
            pub const fn intersects(self, flags: $name) -> bool {
                self.0 & flags.0 != 0
            }

            /// These flags if the condition holds, and otherwise none.
            #[inline]
            pub const fn when(self, condition: bool) -> $name {
                if condition { self } else { $name(0) }
            }
        }

        flags!(@operator $name BitOr bitor |a, b| a | b);
        flags!(@operator $name BitAnd bitand |a, b| a & b);
        flags!(@operator $name Sub sub |a, b| a & !b);

        impl std::ops::BitOrAssign for $name {
            #[inline]
            fn bitor_assign(&mut self, other: $name) {
                self.0 |= other.0;
            }
        }
    };
    (@operator $name:ident $trait:ident $method:ident |$a:ident, $b:ident| $bits:expr) => {
        impl std::ops::$trait for $name {
            type Output = $name;

            #[inline]
            fn $method(self, other: $name) -> $name {
                let ($a, $b) = (self.0, other.0);
                $name($bits)
            }
        }
    };
}

pub(super) use flags;
