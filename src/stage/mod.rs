//! The stages and selectors: a file for each one or small family, on top of the candidates' view.

pub(crate) mod adaptive_p;
pub(crate) mod bias;
mod check;
pub(crate) mod custom;
mod definition;
pub(crate) mod dry;
pub(crate) mod gumbel;
mod list;
pub(crate) mod mask;
pub(crate) mod mirostat;
pub(crate) mod no_repeat_ngram;
mod pass;
pub(crate) mod penalties;
pub(crate) mod select;
pub(crate) mod softcap;
pub(crate) mod tail_free;
pub(crate) mod temperature;
pub(crate) mod threshold;
pub(crate) mod top;
pub(crate) mod top_n_sigma;
pub(crate) mod typical;
pub(crate) mod xtc;

pub use definition::Stage;
pub(crate) use list::with_stages;
use pass::edit_finite;
pub(crate) use pass::{Feedback, Learnt, Outcome, Pass, Run};
