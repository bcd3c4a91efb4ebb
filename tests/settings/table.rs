//! Every row of the stages' table, in each way of writing it.

use picosampler::config::{Config, Dialect, Flags};
use picosampler::declared::{Declaration, Kind, MOST_PARAMETERS, Parameter, Role, STAGES};
use picosampler::{Chain, ErrorKind, Sampler};

use crate::invariants::read_line;

/// A whole chain around the row's example.
fn example(row: &Declaration) -> Chain {
    let chain = Chain::new().example(row);
    if row.role == Role::Selector { chain } else { chain.dist() }
}

fn names(chain: Chain) -> Vec<&'static str> {
    chain.stages().map(|stage| stage.name()).collect()
}

/// The rows that some setting turns on, and that leave the selector alone.
fn steps() -> impl Iterator<Item = &'static Declaration> {
    STAGES.iter().filter(|row| !row.samplers.is_empty() && row.role != Role::Selector)
}

/// The row's examples as JSON entries, under the keys that `key` picks.
fn entries(row: &Declaration, key: fn(&Parameter) -> &'static str) -> String {
    let given = row.parameters.iter().filter(|it| !key(it).is_empty() && !it.field.is_set_apart);
    given.map(|it| format!(r#", "{}": {}"#, key(it), it.example)).collect()
}

#[test]
fn each_example_acts_and_comes_back_from_serde() {
    for row in STAGES {
        let chain = example(row);
        assert_eq!(names(chain)[0], row.name());
        assert!(chain.stages().all(|stage| stage.acts()), "{chain:?}");
        let json = serde_json::to_string(&chain).unwrap();
        assert_eq!(serde_json::from_str::<Chain>(&json).unwrap(), chain);
        let compact = postcard::to_slice(&chain, &mut [0; 64]).unwrap().to_vec();
        assert_eq!(postcard::from_bytes(&compact), Ok(chain));
    }
}

#[test]
fn a_code_that_no_stage_has_builds_none() {
    let next = STAGES.iter().map(|row| row.code + 1).max().unwrap();
    for code in [next, next + 1, 256, 256 + 25, u32::MAX] {
        let chain = Chain::new().coded(code, &[0.0; MOST_PARAMETERS]);
        assert_eq!(chain.stages().len(), 0);
        let error = <Sampler>::new(chain.dist(), 0).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidConfig);
        assert!(error.to_string().contains("unknown stage"));
    }
}

#[test]
fn each_real_parameter_is_checked_under_its_own_name() {
    for row in STAGES {
        for (nth, Parameter { field, .. }) in row.parameters.iter().enumerate() {
            let wrong = match field.kind {
                Kind::Finite => f64::INFINITY,
                Kind::Probability => 1.001,
                Kind::NotNegative => -0.001,
                Kind::Positive => 0.0,
                Kind::Degree => 3.001,
                _ => continue,
            };
            let mut values = [0.0; MOST_PARAMETERS];
            values.iter_mut().zip(row.parameters).for_each(|(value, it)| *value = it.example);
            values[nth] = wrong;
            let error = <Sampler>::new(Chain::new().coded(row.code, &values), 0).unwrap_err();
            assert_eq!((error.stage(), error.parameter()), (Some(row.name()), Some(field.name)));
        }
    }
}

#[test]
fn each_stage_that_has_a_flag_reads_back_from_its_flags() {
    let has_flag = |it: &Parameter| !it.spelling.flags.is_empty();
    for row in STAGES.iter().filter(|row| row.parameters.iter().any(has_flag)) {
        // No flag narrows a window that is set apart.
        let is_apart = |it: &Parameter| it.field.is_set_apart && it.field.kind == Kind::Window;
        let chain = match row.parameters.iter().any(is_apart) {
            true => Chain::new().example(row).last_n(Chain::WHOLE_HISTORY).dist(),
            false => example(row),
        };
        let flags = Flags::new(&chain, &[]).unwrap().to_string();
        assert_eq!(read_line(flags.as_bytes()).unwrap().chain(), chain, "{flags}");
    }
}

/// An engine's order names more stages than a chain may hold. None may fall off its end.
#[test]
fn each_engine_has_a_place_for_every_stage_and_keeps_its_temperature() {
    for (dialect, first) in [
        (Dialect::Flags, "--temp 0.5"),
        (Dialect::Request, r#"{"temperature": 0.5}"#),
        (Dialect::Transformers, r#"{"do_sample": true, "temperature": 0.5}"#),
        (Dialect::Ollama, "PARAMETER temperature 0.5"),
    ] {
        for row in steps() {
            let flags = row.parameters.iter().filter_map(|parameter| {
                Some(format!("{} {} ", parameter.spelling.flags.first()?, parameter.example))
            });
            let mut config = Config::new();
            config.load(first, Some(dialect)).unwrap();
            config.load(&flags.collect::<String>(), Some(Dialect::Flags)).unwrap();
            let names = names(config.chain());
            assert!(names.contains(&row.name()), "{dialect:?} lost {}", row.name());
            assert!(names.contains(&"temperature"), "{dialect:?}: {names:?}");
        }
    }
}

#[test]
fn an_order_may_name_every_stage() {
    let all = steps().map(|row| row.samplers[0]).collect::<Vec<_>>().join(";");
    let chain = |line: &str| read_line(line.as_bytes()).unwrap().chain();
    assert_eq!(chain(&format!("--samplers '{all}'")), chain(""));
}

#[test]
fn each_key_turns_its_stage_on() {
    type Key = fn(&Parameter) -> &'static str;
    let engines: [(_, Key); 2] = [
        (r#""stop_token_ids": [0]"#, |it| it.spelling.request),
        (r#""do_sample": true"#, |it| it.spelling.transformers),
    ];
    for (sign, key) in engines {
        for row in steps().filter(|row| !entries(row, key).is_empty()) {
            let mut config = Config::new();
            config.load(&format!("{{{sign}{}}}", entries(row, key)), None).unwrap();
            assert!(names(config.chain()).contains(&row.name()), "{sign}: {}", row.name());
            assert_eq!(config.warnings(), [""; 0]);
        }
    }
}

#[test]
fn the_released_stages_keep_their_order_in_each_engine() {
    let flags = "--repeat-penalty 2 --dry-multiplier 1 --no-repeat-ngram 2 --top-nsigma 1 --top-k 9 \
        --tfs .9 --typical .9 --top-p .9 --min-p .1 --top-a .1 --epsilon .1 --eta .1 \
        --xtc-probability 1 --temp 2 --softcap 9";
    let order = |first| {
        let mut config = Config::new();
        config.load(first, None).unwrap();
        config.load(flags, None).unwrap();
        names(config.chain()).join(" ")
    };
    assert_eq!(
        order("--seed 1"),
        "softcap penalties dry no_repeat_ngram top_n_sigma top_k tail_free typical top_p min_p \
         top_a epsilon eta xtc temperature dist"
    );
    assert_eq!(
        order(r#"{"do_sample": true}"#),
        "softcap penalties dry no_repeat_ngram temperature top_n_sigma top_k tail_free top_p min_p \
         top_a typical epsilon eta xtc dist"
    );
}

/// The first of two rows would win in silence.
#[test]
fn no_two_rows_are_spelt_alike() {
    let mut settings = Vec::new();
    for Parameter { spelling, field, .. } in STAGES.iter().flat_map(|row| row.parameters) {
        let names = [spelling.flags, &[spelling.request, spelling.transformers]].concat();
        let setting = (names, spelling.unset, field.kind);
        let shares_a_name =
            |other: &Vec<&str>| other.iter().any(|it| !it.is_empty() && setting.0.contains(it));
        for other in settings.iter().filter(|(names, _, _)| shares_a_name(names)) {
            assert_eq!(&setting, other);
        }
        settings.push(setting);
    }
    for (nth, row) in STAGES.iter().enumerate() {
        for other in &STAGES[..nth] {
            assert!(
                !row.samplers.iter().any(|name| other.samplers.contains(name)),
                "{}",
                row.name()
            );
            assert!(row.letter.is_none() || row.letter != other.letter, "{}", row.name());
        }
    }
}
