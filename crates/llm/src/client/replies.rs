//! A model's replies cannot be recomputed, so each is kept as a file, named by the hash of its request.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use eapr_base::error::{Error, Result};
use eapr_base::store::{Hash, write_atomically};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Its name beside a study's pipeline file.
pub const REPLIES_FOLDER: &str = "replies";

const FORMAT_VERSION: u64 = 1;

/// It holds no prompt, address or key.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u64,
    model: String,
    /// How long the server took.
    seconds: f64,
    reply: Recorded,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recorded {
    Chat {
        text: String,
        cut_off: bool,
        prompt_tokens: u64,
        reply_tokens: u64,
    },
    /// Each is little-endian `f32`s in base 64.
    Embeddings(Vec<String>),
    /// The prompt was too long for the model.
    TooLong,
}

/// The file of one request.
pub struct Slot {
    path: PathBuf,
    model: String,
}

impl Slot {
    pub fn of(folder: &Path, request: &Value) -> Self {
        let name = format!("{:.32}.json", Hash::of_bytes(request.to_string().as_bytes()));
        Self { path: folder.join(name), model: request["model"].as_str().unwrap_or_default().to_owned() }
    }

    /// The reply, and the seconds that it took.
    pub fn read(&self) -> Result<Option<(Recorded, f64)>> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| Error::io(&self.path, error))?,
        };
        let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if json["version"].as_u64().is_some_and(|version| version > FORMAT_VERSION) {
            return Err(Error::new(format!("{} was written by a later eapr", self.path.display())).help("update eapr"));
        }
        serde_json::from_value::<Record>(json)
            .map(|record| Some((record.reply, record.seconds)))
            .map_err(|_| self.damaged())
    }

    pub fn write(&self, reply: &Recorded, time: Duration) -> Result<()> {
        let seconds = time.as_millis() as f64 / 1000.0;
        let record = Record { version: FORMAT_VERSION, model: self.model.clone(), seconds, reply: reply.clone() };
        let json = serde_json::to_string_pretty(&record).expect("a record has only text and numbers") + "\n";
        write_atomically(&self.path, json.as_bytes())
    }

    pub fn damaged(&self) -> Error {
        Error::new(format!("the recorded reply {} is damaged", self.path.display()))
            .help("restore it, or delete it so that the model is asked again")
    }
}
