use picosampler::config::{Config, ConfigError};

/// The texts as layers, each of which must also keep the invariants.
pub fn layers(texts: &[&str]) -> Result<Config, ConfigError> {
    let mut config = Config::new();
    for text in texts {
        crate::invariants::of_file(text);
        config.load_base(text, None)?;
    }
    config.check(usize::MAX, usize::MAX)?;
    Ok(config)
}

#[track_caller]
pub fn load(text: &str) -> Config {
    layers(&[text]).unwrap()
}

/// What differs from llama.cpp's defaults, as flags. The text must give no warning.
#[track_caller]
pub fn flags(text: &str) -> String {
    let config = load(text);
    assert_eq!(config.warnings(), [""; 0], "{text}");
    config.to_flags().unwrap()
}

#[track_caller]
pub fn assert_refused(text: &str, key: &str, cause: &str) {
    let error = layers(&[text]).expect_err(text);
    let message = error.to_string();
    assert!(message.contains(key) && message.contains(cause), "{text}: {message}");
    assert_eq!(error.key().unwrap_or_default(), key, "{text}");
}

#[track_caller]
pub fn assert_warns(text: &str, warning: &str) {
    let warnings = load(text).warnings();
    assert!(matches!(&warnings[..], [only] if only.starts_with(warning)), "{text}: {warnings:?}");
}
