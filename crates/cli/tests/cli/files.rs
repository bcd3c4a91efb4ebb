//! The `sample` command on `.npy` files, sound and not.

use std::fs;

use half::f16;

use crate::command::{assert_refused, stdout};
use crate::sample::tokens;

/// Each row of four has its best token somewhere else.
const VALUES: [i8; 16] = [-1, 3, 2, 0, 4, -3, 1, 2, -4, -3, -2, -1, 0, 1, 5, -5];

fn npy(version: u8, descr: &str, fortran_order: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': ({shape}), }}\n");
    let len = &(header.len() as u32).to_le_bytes()[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], len, header.as_bytes(), values].concat()
}

fn floats(shape: &str, values: &[u8]) -> Vec<u8> {
    npy(1, "'<f4'", "False", shape, values)
}

fn encoded<const N: usize>(encode: fn(i8) -> [u8; N]) -> Vec<u8> {
    VALUES.map(encode).concat()
}

fn little_f32() -> Vec<u8> {
    encoded(|x| f32::from(x).to_le_bytes())
}

/// Saves the file, and gives the command that samples it.
fn sample(name: &str, bytes: &[u8]) -> String {
    let path = format!("{}/{name} é.npy", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, bytes).unwrap();
    format!("sample {path:?}")
}

#[test]
fn every_dtype_and_version_gives_the_same_picture() {
    let expected = stdout(&sample("dtype", &floats("4, 4", &little_f32())));
    for (version, descr, values, flags) in [
        (2, "'>f4'", encoded(|x| f32::from(x).to_be_bytes()), ""),
        (3, "'<f2'", encoded(|x| f16::from(x).to_le_bytes()), ""),
        (1, "'>f2'", encoded(|x| f16::from(x).to_be_bytes()), ""),
        (1, "'<f8'", encoded(|x| f64::from(x).to_le_bytes()), ""),
        (1, "'>f8'", encoded(|x| f64::from(x).to_be_bytes()), ""),
        (1, "'|i1'", encoded(|x| (x * 4).to_le_bytes()), "--scale 0.25"),
        (1, "'|u1'", encoded(|x| [x.cast_unsigned() ^ 0x80]), "--scale 1"),
        (1, "'>i2'", encoded(|x| (i16::from(x) * 512).to_be_bytes()), "--scale 0.001953125"),
        (1, "'<i8'", encoded(|x| i64::from(x).to_le_bytes()), "--scale 1"),
    ] {
        let line = sample("dtype", &npy(version, descr, "False", "4, 4", &values));
        assert_eq!(stdout(&format!("{line} {flags}")), expected, "{descr}");
    }
}

#[test]
fn rows_are_found_in_any_shape_and_order() {
    let best = |bytes: &[u8], flags: &str| {
        tokens(&stdout(&format!("{} --temp 0 {flags}", sample("shape", bytes))))
    };
    assert_eq!(best(&floats("16,", &little_f32()), ""), [14]);
    assert_eq!(best(&floats("4, 4", &little_f32()), ""), [1, 0, 3, 2]);
    assert_eq!(best(&floats("2, 2, 4", &little_f32()), ""), [0, 2]);
    assert_eq!(best(&floats("2, 2, 4", &little_f32()), "--row 2"), [3]);
    assert_eq!(best(&floats("17, 2", &[0; 17 * 8]), "").len(), 16);

    let in_c_order = (0..16).map(|at| VALUES[at % 2 * 8 + at / 2 % 2 * 4 + at / 4]);
    let values: Vec<u8> = in_c_order.flat_map(|x| f32::from(x).to_le_bytes()).collect();
    assert_eq!(best(&npy(1, "'<f4'", "True", "2, 2, 4", &values), "--row all"), [1, 0, 3, 2]);
}

#[cfg(unix)]
#[test]
fn a_pipe_can_be_read() {
    use std::io::{Write, pipe};

    use crate::command::{command, succeeded};

    let (reader, mut writer) = pipe().unwrap();
    writer.write_all(&floats("16,", &little_f32())).unwrap();
    drop(writer);
    let output = command("sample /dev/stdin --temp 0").stdin(reader).output().unwrap();
    assert_eq!(tokens(&succeeded(output)), [14]);
}

#[test]
fn a_wrong_file_is_refused_with_its_cause() {
    let sound = floats("4, 4", &little_f32());
    let too_wide = (1 << 24) + 1;
    for (bytes, cause) in [
        (Vec::new(), "it is empty"),
        (b"0.1, 0.2, 0.3\n".to_vec(), "not a .npy file"),
        (b"PK\x03\x04".to_vec(), ".npz"),
        (sound[..9].to_vec(), "truncated within its header"),
        (sound[..40].to_vec(), "truncated within its header"),
        (sound[..sound.len() - 1].to_vec(), "needs 64 bytes but it has 63"),
        (floats("2, 4", &little_f32()), "needs 32 bytes but it has 64"),
        (floats("1000000000, 50257", &[]), "truncated"),
        (floats("4294967296, 4294967296, 4", &[]), "more bytes than any file"),
        (floats("-4, 4", &little_f32()), "header is damaged"),
        (floats("0, 4", &[]), "[0, 4] is empty"),
        (floats("", &[0; 4]), "single number"),
        (floats("16, 1", &little_f32()), "last axis must be the vocabulary"),
        (floats("1,", &f32::NAN.to_le_bytes()), "row 0: every logit is NaN"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "header claims 4294967295 bytes"),
        (npy(4, "'<f4'", "False", "1,", &[0; 4]), "version 4.0"),
        (npy(1, "'<c8'", "False", "1,", &[0; 8]), "dtype is '<c8'"),
        (npy(1, "'|O'", "False", "1,", &[0; 8]), "Python objects"),
        (npy(1, "[('a', '<f4')]", "False", "1,", &[0; 4]), "records"),
        (npy(1, "'|i1'", "False", "4,", &[0; 4]), "give --scale"),
        (npy(1, "'|i1'", "False", "16777217,", &vec![0; too_wide]), "limit of 16777216"),
    ] {
        assert_refused(&sample("wrong", &bytes), 1, cause);
    }
    assert_refused("sample tests", 1, "is a directory");
    assert_refused("sample missing.npy", 1, "\"missing.npy\": cannot read it");
}
