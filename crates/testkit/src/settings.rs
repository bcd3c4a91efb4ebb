//! What holds for any input at all. The fuzz targets check this too.

use picosampler::config::{Arguments, Config, Dialect, Flags, Settings, split};
use picosampler::declared::{Role, STAGES};
use picosampler::{Chain, Sampler, Stage};

const HISTORY: usize = 64;

/// A text is refused in one printable line and changes nothing, or gives a chain that a sampler
/// takes and that reads back from its flags and its JSON.
pub fn of_file(text: &str) {
    use Dialect::*;
    for dialect in [None, Some(Flags), Some(Request), Some(Transformers), Some(Ollama)] {
        let mut config = Config::new();
        if let Err(error) = config.load(text, dialect) {
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
            assert_eq!(config.to_flags().unwrap(), "");
            continue;
        }
        assert!(!config.warnings().concat().contains(char::is_control));
        if config.check(HISTORY, usize::MAX).is_ok() {
            Sampler::<8, HISTORY>::new(config.chain(), 0).unwrap();
        }
        serde_json::from_str::<serde_json::Value>(&config.to_json()).unwrap();
        let mut again = Config::new();
        again.load(&config.to_flags().unwrap(), Some(Flags)).unwrap();
        // Flags leave out the stages that need a list.
        let (chain, flagged) = (config.chain(), again.chain());
        let needs_list = |stage: &&Stage| {
            let row = STAGES.iter().find(|row| row.name() == stage.name()).unwrap();
            row.role == Role::Force || row.parameters.is_empty() && !row.lists.is_empty()
        };
        let others = |stage: &&Stage| !needs_list(stage);
        assert!(chain.stages().filter(others).eq(flagged.stages().filter(others)));
        assert_eq!(again.bias(), config.bias());
        assert_eq!((again.seed(), again.breakers()), (config.seed(), config.breakers()));
    }
}

/// The flags of a console's line, if they are right, and less any words that are not flags.
pub fn read_line(line: &[u8]) -> Option<Settings> {
    let mut line = line.to_vec();
    let (mut arguments, mut settings) =
        (Arguments::new(split(&mut line).ok()?), Settings::llama_cpp());
    while settings.read(&mut arguments).ok()?.is_some() {}
    settings.check(usize::MAX, usize::MAX).ok().map(|()| settings)
}

/// Whatever chain flags give, they can also express.
pub fn of_line(line: &[u8]) {
    let Some(settings) = read_line(line) else { return };
    let flags = Flags::new(&settings.chain(), settings.bias()).unwrap().to_string();
    let again = read_line(flags.as_bytes()).unwrap();
    assert_eq!((again.chain(), again.bias()), (settings.chain(), settings.bias()), "{flags}");
}

/// A chain that decodes encodes again, to the same chain.
pub fn of_encoded_chain(bytes: &[u8]) {
    let chains = [serde_json::from_slice::<Chain>(bytes).ok(), postcard::from_bytes(bytes).ok()];
    for chain in chains.into_iter().flatten() {
        let json = serde_json::to_string(&chain).unwrap();
        assert_eq!(serde_json::from_str::<Chain>(&json).unwrap(), chain);
        let mut buffer = [0; 512];
        let compact = postcard::to_slice(&chain, &mut buffer).unwrap();
        assert_eq!(postcard::from_bytes(compact), Ok(chain));
    }
}
