//! Programs written against release 0.1.0. Never edit them: they must compile and pass for good.

mod chat;
mod extensions;
mod firmware;
#[cfg(feature = "grammar")]
mod grammars;
#[cfg(feature = "config-files")]
mod settings;
