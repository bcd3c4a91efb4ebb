//! Settings from a console's line, from files, and as JSON.

use std::error::Error;

use picosampler::Chain;
use picosampler::config::{Arguments, Config, Flags, Settings, split};

#[test]
fn a_console_line() {
    let mut line = *b"--top-k 20 -p 'Once upon' --temp 0.5 -l 7+1.5 --seed 3";
    let mut arguments = Arguments::new(split(&mut line).unwrap());
    let (mut settings, mut prompt): (Settings, _) = (Settings::llama_cpp(), "");
    while let Some(argument) = settings.read(&mut arguments).unwrap() {
        assert!(argument.is(&["--prompt", "-p"]), "{}", argument.unknown());
        prompt = arguments.value(argument).unwrap();
    }
    settings.check(64, 100).unwrap();
    let chain = Chain::new().logit_bias().top_k(20).top_p(0.95).min_p(0.05).temperature(0.5).dist();
    assert_eq!((settings.chain(), settings.seed(), prompt), (chain, Some(3), "Once upon"));
    assert!(Flags::new(&chain, settings.bias()).unwrap().to_string().contains("--top-k 20"));
}

#[test]
fn a_request_over_a_model() -> Result<(), Box<dyn Error>> {
    let mut config = Config::new();
    config.load(r#"{"do_sample": true, "temperature": 0.6, "eos_token_id": [2, 7]}"#, None)?;
    config.load(r#"{"top_p": 0.9, "stop": "\n", "seed": 7, "max_tokens": 5}"#, None)?;
    assert_eq!(
        config.chain(),
        Chain::new().temperature(0.6).top_k(50).top_p(0.9).min_keep(1).dist()
    );
    assert_eq!((config.seed(), config.max_tokens()), (Some(7), Some(5)));
    assert!(config.end_tokens() == [2, 7] && config.stops() == ["\n"] && config.bias().is_empty());
    let error = config.load("FROM model\nPARAMETER top_p 2", None).unwrap_err();
    assert_eq!(error.key(), Some("top_p"));

    let json = serde_json::to_string(&config.chain())?;
    assert_eq!(serde_json::from_str::<Chain>(&json)?, config.chain());
    Ok(())
}
