//! The library that compiled programs run on. It depends on `std` alone.
