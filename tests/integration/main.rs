//! Tests of the built program, through its command line and its protocol.
#![cfg(unix)]

mod acceptances;
mod adoption;
mod advice;
mod advice_in_place;
mod cases;
mod checkouts;
mod ci;
mod clients;
mod counts;
mod draft;
mod features;
mod fixes;
mod fixing;
mod generated;
mod gone;
mod history;
mod hook;
mod incremental;
mod layers;
mod limits;
mod meant;
mod moved;
mod not_counted;
mod promises;
mod protocol;
mod renames;
mod reports;
mod rules;
mod server;
mod slips;
mod support;
mod tokens;
mod validate;
mod why;
