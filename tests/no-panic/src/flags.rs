//! A console's line, from its bytes to a chain and back to flags.

use picosampler::config::{Arguments, FlagError, Flags, Settings, split};

use crate::{any, keep};

pub fn exercise() {
    keep(read(any()).map_err(|error| error.flag()));
}

fn read(line: &mut [u8]) -> Result<(), FlagError<'_>> {
    let mut settings: Settings = Settings::llama_cpp();
    let mut arguments = Arguments::new(split(line)?);
    while let Some(argument) = settings.read(&mut arguments)? {
        if argument.is(any()) {
            keep(arguments.value(argument)?);
            keep(arguments.parse(argument, any(), |_| any::<Option<u32>>())?);
        }
        keep((argument.operand(), argument.unknown()));
    }
    settings.check(any(), any())?;
    keep((settings.seed(), settings.ignore_eos()));
    settings.breakers().for_each(keep);
    keep(Flags::new(&settings.chain(), settings.bias())?);
    Ok(())
}
