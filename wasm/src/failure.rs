//! Handing the core's errors to JavaScript.

use picosampler::Error;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    #[link_name = "writeFailure"]
    safe fn write_failure(text: *const u8, len: usize);
}

/// Writes an error, if there is one, as `code|parameter|message`.
#[inline(never)]
pub fn report(result: Result<(), Error>) {
    if let Err(error) = result {
        let write = |text: &str| write_failure(text.as_ptr(), text.len());
        [error.kind().code(), "|", error.parameter().unwrap_or(""), "|"]
            .into_iter()
            .for_each(write);
        let _ = error.write_message(&mut |text| {
            write(text);
            Ok(())
        });
    }
}
