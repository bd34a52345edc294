//! Signatures of the runtime's functions: all that analyses and emitters know of them.

use super::Type;

/// A function of the runtime. Its C symbol is `oxy_` and its name. Functions are equal by name.
#[derive(Debug, Eq)]
pub struct RuntimeFn {
    pub name: &'static str,
    pub params: &'static [Param],
    /// The parameters' names, for those who read emitted code.
    pub names: &'static [&'static str],
    /// An integer, real or logical type, returned by value.
    pub result: Option<Type>,
    pub effect: Effect,
}

impl PartialEq for RuntimeFn {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::hash::Hash for RuntimeFn {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    /// `Arg::Value`: an integer, real or logical by value. A logical is an integer of its size.
    Value(Type),
    /// `Arg::Ref`, `Arg::Temp` or `Arg::Bytes`, of any type, or `Arg::Procedure`: an address. The function
    /// touches that scalar or element alone, or, given a whole array, any of it.
    Address(Intent),
    /// `Arg::Text`: an address and then a 64-bit length. It touches what `Address` would.
    Text(Intent),
    /// `Arg::Words`: the address of 64-bit integers and then their 64-bit count.
    Words,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    In,
    /// Always overwritten whole, and not read.
    Out,
    /// May be read, and may be written in whole or in part.
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Touches its arguments during the call, and nothing else.
    Pure,
    /// Part of an output statement. Like `Outside`, but it may stand in an error exit.
    Output,
    /// Deals with the world outside or with the runtime's own state, so every PE must make the
    /// call, in program order. It keeps no address past the end of its Fortran statement.
    Outside,
    /// Like `Outside`, but it tells storage apart by its address, so it must not be given a copy.
    Watch,
    /// Ends the program.
    Stop,
    /// Moves data between PEs. It may read and write any array, whenever it was told of it.
    Communicate,
}
