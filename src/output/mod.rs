//! The formats, one to a file. Each takes a page or findings, and keeps a repository's text inert in its own way.

mod chart;
pub(crate) mod github;
pub(crate) mod html;
pub(crate) mod junit;
pub(crate) mod markdown;
pub(crate) mod patch;
pub(crate) mod reference;
pub(crate) mod sarif;
pub(crate) mod show;
pub(crate) mod terminal;
pub(crate) mod text;
