//! The size of vocabulary tables, and the instructions that it takes to load or build one.
#![no_std]
#![no_main]

use core::hint::black_box;

use measure::{chip, is_asked_for};
use picosampler::vocabulary::{TableError, Vocabulary};
use semihosting::println;

macro_rules! prepared {
    ($file:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $file))
    };
}

static TABLES: [(&str, &[u8]); 2] =
    [("gpt2", prepared!("vocabulary.bin")), ("tok32000", prepared!("tok32000.table"))];
static TOKENIZERS: [(&str, &[u8]); 2] =
    [("synthetic", prepared!("synthetic512.bin")), ("tok512", prepared!("tok512.bin"))];

type Load = fn(&'static [u8]) -> Result<Vocabulary<'static>, TableError>;

#[chip::entry]
fn main() -> ! {
    chip::check_counter();
    for (name, table) in TABLES.into_iter().filter(|(_, table)| !table.is_empty()) {
        println!("vocabulary-{name}-size {} 1 the whole table", table.len());
        report_load(name, "trusted", Vocabulary::from_trusted_bytes, table);
        report_load(name, "checked", Vocabulary::from_bytes, table);
    }
    for (name, file) in TOKENIZERS.into_iter().filter(|(_, file)| !file.is_empty()) {
        report_build(name, file);
    }
    semihosting::process::exit(0)
}

fn report_load(name: &str, way: &str, load: Load, table: &'static [u8]) {
    let name = format_args!("vocabulary-{name}-{way}");
    if is_asked_for(name) {
        let mut loaded = None;
        let count = chip::instructions(&mut || loaded = load(black_box(table)).ok());
        let token = loaded.unwrap().find(" the").unwrap();
        println!("{name} {count} 1 \" the\" is token {token}");
    }
}

fn report_build(name: &str, file: &[u8]) {
    let (mut storage, mut size) = ([0; 4096], 0);
    let count = chip::instructions(&mut || {
        let built = Vocabulary::build_from_llama2c(black_box(file), &[1, 2], &mut storage);
        size = built.unwrap().as_bytes().len();
    });
    assert_eq!(Vocabulary::from_bytes(&storage).unwrap().find("\n"), Some(13));
    println!("vocabulary-{name}-build {count} 1 a table of {size} bytes");
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    measure::fail(info)
}
