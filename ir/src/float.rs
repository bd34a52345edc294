//! Constants of the reals of kinds 4 and 8.

/// Compared by its bits. One of kind 4 is held exactly.
#[derive(Clone, Copy, Debug)]
pub struct Float(pub f64);

impl Float {
    pub const SIGNALLING_NAN: Float = Float(f64::from_bits(0x7ff4 << 48));

    /// The bits of a real of this kind. Converting a signalling NaN would make it quiet.
    pub fn bits(self, kind: u8) -> u64 {
        match kind {
            4 if self == Float::SIGNALLING_NAN => 0x7fa0 << 16,
            4 => (self.0 as f32).to_bits().into(),
            _ => self.0.to_bits(),
        }
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Float {}

impl std::hash::Hash for Float {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}
