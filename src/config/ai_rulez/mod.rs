//! The keys and files that only an ai-rulez configuration has.

pub(crate) mod baseline;
pub(crate) mod delivery;
