#![allow(dead_code)]
mod analysis;
mod artifact;
mod finding;
mod fixes;
mod project;
mod rules;
mod collisions;
mod config;
mod files;
mod git;
mod harness;
mod inventory;
mod session;
mod syntax;
mod text;
