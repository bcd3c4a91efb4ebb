//! What only `picosampler/grammar` needs. `js/grammar/` calls it.

mod position;
mod table;
