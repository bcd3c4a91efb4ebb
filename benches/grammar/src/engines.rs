//! The three engines, behind one face.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::sync::Arc;

use llguidance::ParserFactory;
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie};
use picosampler::grammar::Constrained;
use picosampler::vocabulary::Vocabulary;

use testkit::grammar::cases::{Case, Result};

/// A fresh matcher for one case.
pub trait Engine {
    /// Writes the mask, and returns the microseconds that the engine spent on it.
    fn mask(&mut self, mask: &mut [u32]) -> Result<f64>;
    fn accept(&mut self, token: u32) -> Result<()>;
}

/// A fresh matcher with the default chain.
pub trait Stepper {
    /// Samples from `logits`, accepts `token`, and returns the microseconds that count.
    fn step(&mut self, logits: &mut [f32], token: u32) -> Result<f64>;
}

impl Stepper for Constrained<'_, Vec<u16>, Vec<u32>> {
    fn step(&mut self, logits: &mut [f32], token: u32) -> Result<f64> {
        let (chosen, sampling) = timed(|| self.sample(&*logits));
        let chosen = chosen?;
        if !self.matcher_mut().ok_or("there is no grammar")?.allows(chosen)? {
            return Err(format!("picosampler chose the masked token {chosen}").into());
        }
        let (outcome, accepting) = timed(|| self.accept(token, true));
        outcome?;
        Ok(sampling + accepting)
    }
}

/// Only the mask and the chain count: applying the mask and accepting the token are free.
impl Stepper for (llguidance::Matcher, LlamaSampler) {
    fn step(&mut self, logits: &mut [f32], token: u32) -> Result<f64> {
        let (matcher, chain) = self;
        let (mask, masking) = timed(|| matcher.compute_mask_or_eos());
        let mask = mask?;
        for (id, logit) in (0..).zip(&mut *logits) {
            if !mask.is_allowed(id) {
                *logit = f32::NEG_INFINITY;
            }
        }
        // SAFETY: see the type; the pointer and the length are of one slice.
        let (chosen, sampling) =
            timed(|| unsafe { shim_sample(chain.0, logits.as_ptr(), logits.len()) });
        if !mask.is_allowed(chosen) {
            return Err(format!("llama.cpp chose the masked token {chosen}").into());
        }
        matcher.accept(token)?;
        Ok(masking + sampling)
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = shim_thread_nanos();
    let outcome = work();
    (outcome, (shim_thread_nanos() - start) as f64 / 1e3)
}

impl Engine for picosampler::grammar::Matcher<'_, Vec<u16>> {
    fn mask(&mut self, mask: &mut [u32]) -> Result<f64> {
        let (outcome, micros) = timed(|| self.fill_mask(mask));
        outcome?;
        Ok(micros)
    }

    fn accept(&mut self, token: u32) -> Result<()> {
        Ok(Self::accept(self, token)?)
    }
}

/// llguidance's tokenizer, with its default slices.
pub fn llguidance_factory(vocabulary: Vocabulary<'_>) -> Result<ParserFactory> {
    let end = vocabulary.end_tokens().next().ok_or("the vocabulary has no end token")?;
    let mut words: Vec<_> = (0..).map_while(|id| vocabulary.bytes(id).map(Vec::from)).collect();
    words[end as usize] = [&[TokTrie::SPECIAL_TOKEN_MARKER], &b"<|endoftext|>"[..]].concat();
    let trie = TokTrie::from(&TokRxInfo::new(words.len() as u32, end), &words);
    let tokenizer: TokEnv = Arc::new(ApproximateTokEnv::new(trie));
    let mut factory = ParserFactory::new_simple(&tokenizer)?;
    factory.quiet();
    Ok(factory)
}

pub fn llguidance(factory: &ParserFactory, lark: &str) -> llguidance::Matcher {
    llguidance::Matcher::new(factory.create_parser(TopLevelGrammar::from_lark(lark.into())))
}

impl Engine for llguidance::Matcher {
    fn mask(&mut self, mask: &mut [u32]) -> Result<f64> {
        let (bits, micros) = timed(|| self.compute_mask_or_eos());
        mask.copy_from_slice(&bits?.as_slice()[..mask.len()]);
        Ok(micros)
    }

    fn accept(&mut self, token: u32) -> Result<()> {
        // Once only the end token can follow, llguidance has stopped and takes no more.
        if self.is_error() || !self.is_stopped() {
            self.consume_token(token)?;
        }
        Ok(())
    }
}

unsafe extern "C" {
    safe fn shim_thread_nanos() -> u64;
    fn shim_load(gguf: *const c_char) -> bool;
    fn shim_new(grammar: *const c_char, root: *const c_char) -> *mut c_void;
    safe fn shim_default_chain() -> *mut c_void;
    fn shim_sample(chain: *mut c_void, logits: *const f32, count: usize) -> u32;
    safe fn shim_fill();
    fn shim_apply(sampler: *mut c_void);
    safe fn shim_allows(token: u32) -> bool;
    fn llama_sampler_accept(sampler: *mut c_void, token: i32);
    fn llama_sampler_free(sampler: *mut c_void);
}

/// Shows that the shim has a vocabulary.
pub struct Llama(());

/// Owns a sampler that is not null, which is all that the calls on it require.
pub struct LlamaSampler(*mut c_void);

impl Llama {
    pub fn load(gguf: &Path) -> Result<Self> {
        let path = CString::new(gguf.as_os_str().as_encoded_bytes())?;
        // SAFETY: the string outlives the call.
        let loaded = unsafe { shim_load(path.as_ptr()) };
        Ok(loaded.then_some(Self(())).ok_or(format!("llama.cpp cannot load {}", gguf.display()))?)
    }

    pub fn default_chain(&self) -> LlamaSampler {
        LlamaSampler(shim_default_chain())
    }

    pub fn matcher(&self, case: &Case) -> Result<LlamaSampler> {
        let (grammar, root) = (CString::new(&*case.grammar)?, CString::new(&*case.root)?);
        // SAFETY: the vocabulary is loaded, and the strings outlive the call.
        let sampler = unsafe { shim_new(grammar.as_ptr(), root.as_ptr()) };
        if sampler.is_null() {
            return Err("llama.cpp refuses the grammar".into());
        }
        Ok(LlamaSampler(sampler))
    }
}

impl Engine for LlamaSampler {
    fn mask(&mut self, mask: &mut [u32]) -> Result<f64> {
        shim_fill();
        // SAFETY: see the type.
        let ((), micros) = timed(|| unsafe { shim_apply(self.0) });
        for (word, first) in mask.iter_mut().zip((0..).step_by(32)) {
            *word = (0..32).map(|bit| u32::from(shim_allows(first + bit)) << bit).sum();
        }
        Ok(micros)
    }

    fn accept(&mut self, token: u32) -> Result<()> {
        // llama.cpp throws on a token that its last mask left out.
        if !shim_allows(token) {
            return Err(format!("llama.cpp forbids token {token}").into());
        }
        // SAFETY: see the type.
        unsafe { llama_sampler_accept(self.0, token as i32) };
        Ok(())
    }
}

impl Drop for LlamaSampler {
    fn drop(&mut self) {
        // SAFETY: see the type.
        unsafe { llama_sampler_free(self.0) };
    }
}
