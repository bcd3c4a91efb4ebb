//! Conformance cases, as the checker hands them over.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use files::npy::read_rows;
use serde_json::Value;

use crate::notation::{Setup, list, number, token};

pub struct Case {
    pub name: String,
    pub setup: serde_json::Result<Setup>,
    pub history: Vec<u32>,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub logits: Rc<[f32]>,
    pub u: f32,
}

/// Reads cases, and each file of logits once.
pub struct Reader {
    folder: PathBuf,
    files: HashMap<PathBuf, Vec<Rc<[f32]>>>,
}

impl Reader {
    /// Files of logits are looked for beside `cases`.
    pub fn new(cases: &Path) -> Self {
        Self {
            folder: cases.parent().map(Path::to_owned).unwrap_or_default(),
            files: HashMap::new(),
        }
    }

    pub fn parse(&mut self, line: &str) -> Result<Case, String> {
        let case: Value =
            serde_json::from_str(line).map_err(|error| format!("not JSON: {error}"))?;
        let step = |step: &Value| {
            let u = number(&step["u"]).map_err(|cause| format!("u: {cause}"))?;
            Ok(Step { logits: self.logits(&step["logits"])?, u })
        };
        Ok(Case {
            name: case["name"].as_str().ok_or("the case has no name")?.to_owned(),
            setup: Setup::parse(&case["chain"])?,
            history: list(&case["history"], token)?,
            steps: list(&case["steps"], step)?,
        })
    }

    fn logits(&mut self, logits: &Value) -> Result<Rc<[f32]>, String> {
        let Some(file) = logits["file"].as_str() else { return Ok(list(logits, number)?.into()) };
        let path = self.folder.join(file);
        if !self.files.contains_key(&path) {
            self.files.insert(path.clone(), read_rows(&path)?.into_iter().map(Rc::from).collect());
        }
        let row = logits["row"].as_u64().and_then(|row| self.files[&path].get(row as usize));
        row.cloned().ok_or_else(|| format!("{path:?} has no row {}", logits["row"]))
    }
}
