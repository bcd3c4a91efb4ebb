//! Settings as people write them. `docs/cli.md` lists the flags, and `docs/settings.md` the files.
//!
//! llama.cpp's flags are read with no allocator and no panic. Files of four dialects are read by
//! `Config`, which needs an allocator and the `config-files` feature.
//!
//! [`Settings::read`] takes the flags that it knows and hands back the rest, so a front end can
//! add its own. [`split()`] makes words of a line, for a console that has no shell.
//!
//! ```
//! use picosampler::config::{Arguments, Settings};
//! use picosampler::{Chain, Sampler};
//!
//! let mut settings: Settings = Settings::llama_cpp();
//! let mut arguments = Arguments::new(["--temp", "0.5", "-p", "Once", "--top_k=0"]);
//! let mut prompt = "";
//! while let Some(argument) = settings.read(&mut arguments)? {
//!     if argument.is(&["--prompt", "-p"]) {
//!         prompt = arguments.value(argument)?;
//!     } else {
//!         Err(argument.unknown())?;
//!     }
//! }
//! assert_eq!(prompt, "Once");
//! assert_eq!(settings.chain(), Chain::new().top_p(0.95).min_p(0.05).temperature(0.5).dist());
//!
//! let mut sampler: Sampler = Sampler::new(settings.chain(), settings.seed().unwrap_or(42))?;
//! sampler.set_bias(settings.bias())?;
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod arguments;
mod breakers;
mod chain;
mod decimal;
mod error;
#[cfg(feature = "config-files")]
mod files;
mod flags;
mod gather;
mod kind;
mod order;
mod recipe;
mod settings;
mod spelling;
mod split;
mod table;

pub use arguments::{Argument, Arguments};
pub use error::FlagError;
#[cfg(feature = "config-files")]
pub use files::{Config, ConfigError, Constraint, Dialect};
pub use flags::Flags;
pub use settings::Settings;
pub use split::split;
pub use table::Help;
