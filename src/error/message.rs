//! The words of an [`Error`]. They are data with gaps for numbers, which is smaller than the code
//! that `write!` makes for each, and links none of `core::fmt` unless `Display` is used.

use core::fmt;

use super::{Bounds, Error, Problem};
use crate::kernel::THRIFTY;
use crate::stage::HAS_LATER_STAGES;
use crate::table::TableError;
use crate::{MAX_STAGES, MAX_UNSORTED, MAX_VOCABULARY};

type Out<'a> = &'a mut dyn FnMut(&str) -> fmt::Result;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_message(&mut |text| f.write_str(text))
    }
}

impl Error {
    /// What `Display` shows, a piece at a time.
    #[doc(hidden)]
    pub fn write_message(&self, out: Out<'_>) -> fmt::Result {
        if let Some(stage) = self.stage() {
            out(stage)?;
            match self.position() {
                Some(position) => fill((" (stage #): ", position, 0), out)?,
                None => out(": ")?,
            }
        }
        out(match self.problem {
            Problem::OutOfBounds { parameter, .. } => parameter,
            #[cfg(picosampler_c)]
            Problem::NthOutOfBounds { index, .. } => self
                .stage
                .and_then(|stage| stage.fields().get(index))
                .map_or("", |field| field.name),
            Problem::Needs { .. } => "it needs ",
            Problem::Refused { reason } => reason,
            _ => "",
        })?;
        fill(self.template(), out)
    }

    /// The message with a `#` for each number, and up to two numbers.
    #[rustfmt::skip]
    fn template(&self) -> (&'static str, usize, usize) {
        use Problem::*;
        match self.problem {
            // The npm package has no streams, pushed steps or builders, and checks the rest itself.
            EmptyTile | TileMissing { .. } | TileOutOfOrder { .. } | TileBeyondRow { .. }
            | NeedsTopK { .. } | NotPushable | StepEnded | StreamFailed | BufferTooSmall { .. }
            | StrayMinKeep | StrayWindow | NoSuchStage | NotLent | NanBias { .. } | NoLogits
            | VocabularyTooLarge { .. } | BadScale | BadDraw | Unsorted { .. }
            | MaskTooShort { .. }
                if THRIFTY => ("it is refused", 0, 0),
            BadList | EntryTooLong { .. } | ForcedButMasked { .. } | VocabularyBeyondRow { .. }
                if !HAS_LATER_STAGES => ("it is refused", 0, 0),
            OutOfBounds { bounds, .. } => (demand(bounds), 0, 0),
            #[cfg(picosampler_c)]
            NthOutOfBounds { bounds, .. } => (demand(bounds), 0, 0),
            WindowTooLong { window, capacity } =>
                ("last_n is # but the history holds # tokens; lower it or raise the history capacity", window as usize, capacity),
            NgramTooLong { n, window } =>
                ("n is # but the window holds # tokens; lower it, or raise last_n or the history capacity", n as usize, window as usize),
            NoSelector =>
                ("the chain has no selector; end it with one, such as dist or greedy", 0, 0),
            SelectorNotLast =>
                ("a selector must be the last stage; move it to the end, and keep only one", 0, 0),
            TooManyStages => ("a chain holds at most # stages; remove some", MAX_STAGES, 0),
            StrayMinKeep =>
                ("min_keep must directly follow a filter that has one, such as top_p", 0, 0),
            StrayWindow => ("last_n must directly follow penalties, dry or no_repeat_ngram", 0, 0),
            NoSuchStage => ("the chain has no such stage; add it first", 0, 0),
            UnknownStage => ("the chain has an unknown stage; use a newer release", 0, 0),
            NanBias { token } =>
                ("the bias of token # is NaN; give a number or an infinity", token as usize, 0),
            BadList => ("an entry is empty, or not of the kind that this list holds", 0, 0),
            EntryTooLong { needed, capacity } =>
                ("an entry looks back # tokens but the history holds #; raise the history capacity", needed, capacity),
            ListsFull { needed, capacity } =>
                ("the lists need # words but the sampler holds #; raise its LISTS capacity or lend the list with each request", needed, capacity),
            HistoryTooLong { needed, capacity } =>
                ("the saved history has # tokens but the sampler holds #; raise the history capacity", needed, capacity),
            NoLogits => ("the vocabulary is empty; give at least one logit", 0, 0),
            VocabularyTooLarge { len } =>
                ("# logits are more than the limit of #; give one row, or set the vocabulary size", len, MAX_VOCABULARY),
            VocabularyBeyondRow { vocabulary, len } =>
                ("the vocabulary has # tokens but the row only #; lower it or give the whole row", vocabulary, len),
            BadScale => ("the scale of integer logits must be from 1e-30 to 1e28", 0, 0),
            EmptyTile => ("the stream's tile is empty; give it room for at least one logit", 0, 0),
            BadDraw => ("the draw u must be at least 0 and below 1", 0, 0),
            TokenOutside { token, vocabulary } =>
                ("token # is outside the vocabulary; ids must be below #", token as usize, vocabulary),
            HistoryOutside { token, vocabulary } =>
                ("the history holds token # but there are only # logits; give the whole row, or reset the sampler", token as usize, vocabulary),
            Unsorted { len } =>
                ("the list has # entries; one with more than # must be sorted by token", len, MAX_UNSORTED),
            MaskTooShort { words, needed } =>
                ("the mask has # words but the vocabulary needs #, a bit for each token", words, needed),
            NothingToOverride =>
                ("the chain has no such stage to override; add it, with a neutral value if need be", 0, 0),
            NotLent => ("the request does not lend this stage; lend it with every call", 0, 0),
            Needs { what } => (what, 0, 0),
            ForcedButMasked { token } =>
                ("it forces token #, which the grammar or mask forbids; allow it there, or lend the tokens' texts if it has none", token as usize, 0),
            NotACandidate { token } =>
                ("token # is not a candidate; choose among those that are left", token as usize, 0),
            BadDraft =>
                ("the draft's probabilities must be from 0 to 1 and add up to 1; give its whole final distribution, not logits", 0, 0),
            DraftImpossible =>
                ("the draft token has probability 0; give the distribution that it was drawn from", 0, 0),
            BufferTooSmall { needed } =>
                ("the state does not fit; raise the buffer to # bytes", needed, 0),
            TileMissing { token } =>
                ("the logit of token # has not come; push its tile first", token as usize, 0),
            TileOutOfOrder { first, next } =>
                ("the tile starts at token # but those below # have come; push tiles in ascending order", first, next as usize),
            TileBeyondRow { end, len } =>
                ("the tile ends at # but the row has # logits; shorten it", end, len as usize),
            NeedsTopK { capacity } =>
                ("a pushed step needs a top_k of at most # before this stage; add one, or sample from a slice or a stream", capacity, 0),
            NotPushable =>
                ("a pushed step cannot show the row to an observer or a custom stage; sample from a slice or a stream", 0, 0),
            StepEnded => ("the pushed step has ended; begin another", 0, 0),
            StreamFailed => ("the stream's callback failed", 0, 0),
            Unreadable(TableError::WrongKind) =>
                ("the bytes are not a saved sampler; give what save wrote", 0, 0),
            Unreadable(TableError::UnknownVersion(version)) =>
                ("the saved state has format version #; restore it with a newer release", version as usize, 0),
            Unreadable(TableError::Truncated) =>
                ("the saved state is cut short; give all of its bytes", 0, 0),
            Unreadable(TableError::Damaged) =>
                ("the saved state is damaged; use another copy", 0, 0),
            NoCandidates if self.stage().is_some() =>
                ("it removed the last candidate; loosen it or the stages before it", 0, 0),
            NoCandidates => ("every logit is NaN or -inf; check the model's output", 0, 0),
            Refused { .. } => ("", 0, 0),
            Interrupted | Waiting =>
                ("the previous call was interrupted; the sampler has recovered, so call again", 0, 0),
        }
    }
}

#[inline]
fn demand(bounds: Bounds) -> &'static str {
    match bounds {
        Bounds::Finite => " must be a finite number",
        Bounds::Probability => " must be from 0 to 1",
        Bounds::NotNegative => " must be finite and at least 0",
        Bounds::Positive => " must be finite and above 0",
        Bounds::Degree => " must be from 1 to 3",
    }
}

fn fill((mut text, mut number, next): (&str, usize, usize), out: Out<'_>) -> fmt::Result {
    while let Some(gap) = text.bytes().position(|byte| byte == b'#') {
        out(text.get(..gap).unwrap_or_default())?;
        write_digits(number, out)?;
        (text, number) = (text.get(gap + 1..).unwrap_or_default(), next);
    }
    out(text)
}

fn write_digits(number: usize, out: Out<'_>) -> fmt::Result {
    if number >= 10 {
        write_digits(number / 10, out)?;
    }
    out("0123456789".get(number % 10..number % 10 + 1).unwrap_or_default())
}
