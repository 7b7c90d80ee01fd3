//! What coding agents load from a repository, when, and at what cost.
//!
//! The supported interfaces are the `exposure` command line, its JSON and its language server. The library has only
//! [`run`]. `docs/architecture.md` maps the modules.

mod advice;
mod analysis;

mod cli;
mod clients;
mod config;
mod draft;

mod files;
mod fix;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod git;

mod load;
mod lsp;
mod mcp;
mod output;
mod project;
mod report;
mod rules;

mod syntax;
mod text;
mod tokens;

pub use cli::run;
