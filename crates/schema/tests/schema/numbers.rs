use picosampler_schema::Compiler;
use proptest::prelude::*;

use crate::support::{check, check_with, seeded, takes, warned};

#[test]
fn no_number_rounds_past_a_bound() {
    let schema = r#"{"exclusiveMinimum": 0, "exclusiveMaximum": 1}"#;
    check(
        schema,
        &["0.999999999999999", "1e-07"],
        &["0.99999999999999999", "0.0", "-0", "1e-400", "1.0"],
    );
    check(r#"{"maximum": 9007199254740993}"#, &["9007199254740993"], &["9007199254740994"]);
    check(
        r#"{"exclusiveMaximum": 9007199254740996}"#,
        &["9007199254740000"],
        &["9007199254740995"],
    );
    check(
        r#"{"minimum": 0}"#,
        &["0", "0.30000000000000004", "1.5e+20"],
        &["-1e-99", "1e999", "01", "1.", ".5"],
    );
}

#[test]
fn an_integer_is_written_as_one() {
    check(
        r#"{"type": "integer"}"#,
        &["0", "-12", "18446744073709551615"],
        &["1.0", "1e2", "-0", "+1"],
    );
    check(r#"{"enum": [2.50, 1e2, 1e30]}"#, &["2.5", "100", "100.0", "1e30"], &["2", "10"]);
}

#[test]
fn decimal_multiples_pass_division_in_floats_unless_asked() {
    let schema = r#"{"multipleOf": 0.01}"#;
    let compiled = check(schema, &["12.50", "-123456.75"], &["0.005"]);
    assert_eq!(warned(&compiled), ["/multipleOf"]);
    for cents in 0..500 {
        let text = format!("{}.{:02}", cents / 100, cents % 100);
        assert_eq!(
            takes(&compiled, &text),
            (text.parse::<f64>().unwrap() / 0.01).fract() == 0.0,
            "{text}"
        );
    }
    let all = Compiler::new().decimal_multiples(true).schema(schema);
    assert!(check_with(all, &["0.07", "1299.99"], &["0.071"]).warnings().is_empty());
}

#[test]
fn a_large_step_is_listed() {
    let compiled =
        check(r#"{"multipleOf": 86400, "minimum": 1}"#, &["86400", "31536000"], &["0", "43200"]);
    assert_eq!(warned(&compiled), ["/multipleOf"]);
    let compiled =
        check(r#"{"multipleOf": 1024, "minimum": 0, "maximum": 65536}"#, &["65536"], &["1000"]);
    assert!(compiled.warnings().is_empty());
}

fn thousandths() -> impl Strategy<Value = i64> {
    (-120i64..120, 0u32..6).prop_map(|(digits, zeros)| digits * 10i64.pow(zeros))
}

fn written(thousandths: i64) -> String {
    (thousandths as f64 / 1000.0).to_string()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn bounds_and_steps_agree_with_integer_arithmetic(
        [low, high] in [thousandths(), thousandths()],
        [is_open_below, is_open_above, is_integer, divides] in any::<[bool; 4]>(),
        step in prop::sample::select(vec![1, 25, 300, 1000, 1500, 7000, 20_000, 600_000]),
        others in prop::collection::vec(thousandths(), 12),
    ) {
        let (min, max) = (low.min(high), low.max(high));
        let multiple = format!(r#"{{"multipleOf": {}}}"#, written(step));
        let schema = format!(
            r#"{{"type": "{}", "{}inimum": {}, "{}aximum": {}, "{}": {multiple}, "if": true}}"#,
            if is_integer { "integer" } else { "number" },
            if is_open_below { "exclusiveM" } else { "m" }, written(min),
            if is_open_above { "exclusiveM" } else { "m" }, written(max),
            if divides { "then" } else { "not" },
        );
        let compiled = Compiler::new().decimal_multiples(true).schema(&schema).unwrap();
        let near = |it: i64| [it - 1000, it - 1, it, it + 1, it + 1000, it / step * step];
        for value in others.into_iter().chain([min, max, 0]).flat_map(near) {
            let is_valid = (min + i64::from(is_open_below)..=max - i64::from(is_open_above)).contains(&value)
                && (value % 1000 == 0 || !is_integer)
                && (value % step == 0) == divides;
            prop_assert_eq!(takes(&compiled, written(value)), is_valid, "{} under {}", written(value), schema);
        }
    }
}

#[test]
fn numbers_too_large_to_write_are_not_called_invalid() {
    for schema in [
        r#"{"type": "integer", "minimum": 1700000000000000, "multipleOf": 1000}"#,
        r#"{"type": "integer", "maximum": -1700000000000000, "multipleOf": 2}"#,
        r#"{"type": "integer", "const": 1e20}"#,
    ] {
        let error = Compiler::new().schema(schema).unwrap_err();
        assert_eq!(error.kind(), picosampler_schema::ErrorKind::Unsupported, "{schema}");
    }
    let schema = r#"{"type": "integer", "exclusiveMinimum": 1700000000000000}"#;
    assert_eq!(check(schema, &["1800000000000000"], &["1700000000000000"]).warnings().len(), 1);
}
