//! The `picosampler` command. This library exists for its binary and the examples, and is not stable.

mod c_header;
mod command;
mod compile;
mod generate;
mod sample;
mod schema;
mod settings;
mod table_file;
mod vocabulary;

pub use command::{Command, Failure, run};
pub use compile::run as compile;
pub use generate::run as generate;
pub use sample::run as sample;
pub use vocabulary::run as vocabulary;
