//! The command, as users run it.

mod command;
mod config;
mod files;
mod generate;
mod sample;
mod schema;
mod stages;
mod tables;
