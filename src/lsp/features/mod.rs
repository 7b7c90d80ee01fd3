//! The editor features.

pub(super) mod actions;
mod advice;
mod cards;
pub(super) mod commands;
pub(super) mod completion;
pub(super) mod costs;
pub(super) mod hover;
pub(super) mod jumps;
pub(super) mod references;
pub(super) mod rename;
pub(super) mod requests;
mod subject;
pub(super) mod symbols;
