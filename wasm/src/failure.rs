//! Handing the core's errors to JavaScript.

use core::fmt::{self, Write};

use picosampler::Error;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    #[link_name = "writeFailure"]
    safe fn write_failure(text: *const u8, len: usize);
}

struct Host;

impl Write for Host {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        write_failure(text.as_ptr(), text.len());
        Ok(())
    }
}

/// Writes an error, if there is one, as `code|parameter|message`.
#[inline(never)]
pub fn report(result: Result<(), Error>) {
    if let Err(error) = result {
        for text in [error.kind().code(), "|", error.parameter().unwrap_or(""), "|"] {
            write_failure(text.as_ptr(), text.len());
        }
        let _ = write!(Host, "{error}");
    }
}
