//! `picosampler::config::Settings`.

use picosampler::config::{Arguments, Help, Settings, split};
use picosampler::{Chain, Sampler};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The settings of a line, and the flags that were handed back.
fn read(line: &str) -> Result<(Settings, Vec<String>), String> {
    let mut line = line.as_bytes().to_vec();
    let mut arguments = Arguments::new(split(&mut line).unwrap());
    let (mut settings, mut unknown) = (Settings::llama_cpp(), Vec::new());
    while let Some(other) = settings.read(&mut arguments).map_err(|error| error.to_string())? {
        unknown.push(other.unknown().to_string());
    }
    settings.check(128, 1000).map_err(|error| error.to_string())?;
    Ok((settings, unknown))
}

fn settings(line: &str) -> Settings {
    let (settings, unknown) = read(line).unwrap();
    assert_eq!(unknown, [""; 0]);
    settings
}

fn chain(line: &str) -> Chain {
    settings(line).chain()
}

fn documented_flags() -> Vec<String> {
    let help = Help.to_string();
    let words = help.lines().flat_map(|line| line.split_whitespace().take(2));
    words.filter(|word| word.starts_with('-')).map(|flag| flag.replace(',', "")).collect()
}

const EVERY_CUT: &str = "--top-nsigma 2 --tfs .91 --typical .92 --top-a .2 --epsilon .01 --eta .02 \
                         --xtc-probability .5 --xtc-threshold .3";

#[test]
fn the_defaults_are_those_of_the_preset() {
    let acting = |chain: Chain| chain.stages().filter(|s| s.acts()).copied().collect::<Vec<_>>();
    assert_eq!(chain(""), Chain::new().top_k(40).top_p(0.95).min_p(0.05).temperature(0.8).dist());
    let turned_on = Chain::new()
        .penalties(64, 1.1, 0.0, 0.0)
        .dry(1.0, 1.75, 2, 64)
        .xtc(0.5, 0.1)
        .dynamic_temperature(0.8, 0.5, 1.0);
    let line = "-l 1+1 --repeat-penalty 1.1 --dry-multiplier 1 --xtc-probability .5 \
                --dynatemp-range .5";
    assert_eq!(acting(chain(line)), acting(Chain::llama_cpp().with(&turned_on)));
    assert!(size_of::<Settings>() <= 480);
}

#[test]
fn each_flag_reaches_its_parameter() {
    let edits = "--samplers 'penalties;dry;no-repeat-ngram;temp' --softcap 30 -l 5+1 \
        --repeat-last-n 9 --repeat-penalty 1.2 --frequency-penalty .3 --presence-penalty -.4 \
        --dry-multiplier .5 --dry-base 2 --dry-allowed-length 3 --dry-penalty-last-n -1 \
        --no-repeat-ngram 4 --temp .6 --dynatemp-range .2 --dynatemp-exp 1.5 --selector gumbel";
    let expected = Chain::new().softcap(30.0).logit_bias().penalties(9, 1.2, 0.3, -0.4);
    let expected = expected.dry(0.5, 2.0, 3, Chain::WHOLE_HISTORY).no_repeat_ngram(4);
    assert_eq!(chain(edits), expected.dynamic_temperature(0.6, 0.2, 1.5).gumbel());

    let expected = Chain::new().top_n_sigma(2.0).top_k(7).tail_free(0.91).min_keep(2);
    let expected = expected.typical(0.92).min_keep(2).top_p(0.93).min_keep(2);
    let expected = expected.min_p(0.1).min_keep(2).top_a(0.2).min_keep(2);
    let expected = expected.epsilon(0.01).min_keep(2).eta(0.02).min_keep(2);
    let cuts = "--top_k=7 --top-p .93 --min-p .1 --min-keep 2 --temp 1 --selector greedy";
    assert_eq!(chain(&format!("{EVERY_CUT} {cuts}")), expected.xtc(0.5, 0.3).min_keep(2).greedy());
}

#[test]
fn values_that_mean_off_leave_a_stage_out() {
    let line = "--top-k -1 --top-p 1 --min-p 0 --temp 1 --repeat-penalty 2 --repeat-last-n 0 \
                --xtc-probability 1 --xtc-threshold 0.6 --adaptive-target 0.5";
    assert_eq!(chain(line), Chain::new().dist());
    assert_eq!(settings("--dry-base 0.5"), settings(""));
}

#[test]
fn an_order_may_be_spelt_in_many_ways_and_may_repeat() {
    let expected = Chain::new().temperature(0.8).top_p(0.95).top_k(40).temperature(0.8).dist();
    assert_eq!(chain("--samplers 'Temp; nucleus;topk;temperature;'"), expected);
    assert_eq!(chain("--sampling-seq tpkt"), expected);
    assert_eq!(chain("--sampler-seq edskypmxt"), chain(""));
}

#[test]
fn mirostat_and_adaptive_p_take_the_selectors_place() {
    let line = "--mirostat 1 -l 3+1 --repeat-penalty 2 --dynatemp-range 1 --sampling-seq a";
    assert_eq!(chain(line), Chain::new().logit_bias().temperature(0.8).mirostat(5.0, 0.1, 100));
    let line = "--mirostat 2 --mirostat-ent 3 --mirostat-lr .2 --temp 1";
    assert_eq!(chain(line), Chain::new().mirostat_v2(3.0, 0.2));
    let line = "--samplers 'adaptive-p;min_p' --adaptive-target .4 --adaptive-decay .8";
    assert_eq!(chain(line), Chain::new().min_p(0.05).adaptive_p(0.4, 0.8));
}

#[test]
fn lists_seeds_and_switches() {
    let given = settings("-l 13-inf --logit_bias=198+1.5 -s 18446744073709551615 --ignore-eos");
    assert_eq!(given.bias(), [(13, f32::NEG_INFINITY), (198, 1.5)]);
    assert_eq!((given.seed(), given.ignore_eos()), (Some(u64::MAX), true));
    assert_eq!(settings("--seed 3 --seed -1"), settings(""));

    assert!(settings("").breakers().eq(["\n", ":", "\"", "*"]));
    let breakers = |texts: &[&str]| {
        settings(
            &texts
                .iter()
                .fold(String::new(), |line, text| line + " --dry-sequence-breaker " + text),
        )
    };
    assert!(breakers(&[r"'\n\n'", "''", "' é'"]).breakers().eq(["\n\n", " é"]));
    assert!(breakers(&["a", "none", "b"]).breakers().eq(["b"]));
}

#[test]
fn other_flags_are_handed_back() {
    let (given, unknown) = read(
        "llama-server -m chat.gguf -ngl 99 -t 8 -n -1 --jinja \\\n --temp 0.6 --top_k 20 --tempp",
    )
    .unwrap();
    assert_eq!(given, settings("--temp 0.6 --top-k 20"));
    assert_eq!(unknown.len(), 11);
    assert_eq!(unknown[9], "unknown flag --jinja; --help lists the flags");
    assert!(unknown[10].starts_with("unknown flag --tempp; try --temp,"));
}

#[test]
fn a_refusal_names_the_flag_as_typed_and_what_is_allowed() {
    let everything = "--softcap 9 -l 1+1 --repeat-penalty 2 --dry-multiplier 1 --no-repeat-ngram 2";
    for (line, message) in [
        ("--top_p 1.5", "--top_p cannot take '1.5'; expected a number from 0 to 1"),
        ("--temperature=-1", "--temperature cannot take '-1'; expected a finite number of at"),
        ("--temp 0,7", "--temp cannot take '0,7'"),
        ("--softcap 1e39", "--softcap cannot take '1e39'; expected a finite"),
        ("--top-k 0.5", "--top-k cannot take '0.5'; expected a whole number"),
        ("--top-k 4294967296", "--top-k cannot take"),
        ("--seed 18446744073709551616", "--seed cannot take"),
        ("--top-k", "--top-k needs a value: a whole number"),
        ("--repeat-penalty 0", "above 0"),
        ("--repeat-last-n -2", "-1 for the whole history"),
        ("--mirostat 3", "0 (off), 1 or 2"),
        ("--ignore-eos=no", "expected no value"),
        ("-l 13", "-l cannot take '13'; expected a token id"),
        ("-l 13+nan", "-l cannot take"),
        ("-l 1000+1", "--logit-bias names token 1000, but ids must be below 1000"),
        ("--samplers 'top_k;infill'", "'infill'; expected names separated by ';', out of penal"),
        ("--sampling-seq ké", "cannot take 'é'; expected letters, out of e (penalties)"),
        ("--seed $'\\x1b[2J'", r"--seed cannot take '\x1b[2J'"),
        ("--dry-multiplier 1 --dry-penalty-last-n 129", "-last-n is 129 but the history holds 128"),
        (&"-l 1+1 ".repeat(17), "-l has room for at most 16 entries"),
        (&format!("--dry-sequence-breaker {}", "x".repeat(64)), "room for at most 64 bytes"),
        (&format!("--sampling-seq {}", "k".repeat(99)), "-seq has room for at most"),
        (&format!("{EVERY_CUT} {everything}"), "more than 16 stages"),
    ] {
        let error = read(line).unwrap_err();
        assert!(error.contains(message), "{line}: {error}");
    }
}

#[test]
fn the_manual_has_every_flag() {
    let manual = include_str!("../../docs/cli.md");
    assert!(documented_flags().len() > 40);
    for flag in documented_flags() {
        assert!(manual.contains(&format!("`{flag}`")), "{flag}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The table's ranges and the core's are written apart; this keeps them in step.
    #[test]
    fn a_sampler_takes_whatever_the_flags_take(flags in prop::collection::vec((
        prop::sample::select(documented_flags()),
        prop::sample::select(&[
            "0", "-0", "1", "-1", "2", ".5", "-.5", "129", "1e-39", "3e38", "inf", "nan", "7-inf", "ka",
        ]),
    ), 0..40)) {
        let mut line = String::new();
        for (flag, value) in flags {
            let longer = format!("{line} {flag}={value}");
            if let Ok((settings, _)) = read(&longer) {
                let mut sampler = Sampler::<8, 128>::new(settings.chain(), 0).unwrap();
                sampler.set_bias(settings.bias()).unwrap();
                line = longer;
            }
        }
    }
}
