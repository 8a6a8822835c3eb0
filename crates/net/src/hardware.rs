//! What a device turns out to be on this machine.

pub struct Hardware {
    pub description: String,
    /// A GPU imitated by the processor: right, but very slow.
    pub is_emulated: bool,
    /// A GPU's number for `--adapter`.
    pub adapter: Option<usize>,
}
