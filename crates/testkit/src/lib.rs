//! What the tests, the fuzz targets, the runners and the measurements share.

#[cfg(feature = "generators")]
pub mod case;
pub mod forgery;
#[cfg(feature = "grammar")]
pub mod grammar;
#[cfg(feature = "generators")]
pub mod listed;
#[cfg(feature = "generators")]
mod op;
#[cfg(feature = "generators")]
pub mod oracle;
pub mod reseal;
#[cfg(feature = "generators")]
pub mod rows;
#[cfg(feature = "settings")]
pub mod settings;
