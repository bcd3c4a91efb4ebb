/** How transformers.js's generation options are shared between it and a sampler. */

/** It would apply these before our processor, and so twice. */
export const HOST_SAMPLING_OFF = {
  do_sample: false,
  repetition_penalty: 1,
  no_repeat_ngram_size: 0,
};

/** It applies these itself, to the row that our processor gets. */
export const HOST_MASKS = [
  "bad_words_ids",
  "begin_suppress_tokens",
  "forced_bos_token_id",
  "forced_eos_token_id",
  "guidance_scale",
  "min_length",
  "min_new_tokens",
  "suppress_tokens",
];

/** It ends a generation by these. */
export const HOST_ENDINGS = ["eos_token_id", "max_length", "max_new_tokens"];
