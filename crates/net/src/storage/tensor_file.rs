//! Safetensors files that describe themselves: sets of weights, and one JSON header with a format
//! version.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tdlab_core::registry::Kind;
use tdlab_core::{Error, Result, files};

use crate::{Architecture, ModelKind, Weights};

/// Safetensors writes its metadata map in no fixed order, so equal files need a single key.
const HEADER_KEY: &str = "tdlab";
const FORMAT: u32 = 1;
const MAX_MIB: u64 = 2048;

#[derive(Serialize)]
struct Versioned<H> {
    format: u32,
    #[serde(flatten)]
    header: H,
}

pub struct TensorFile {
    pub path: PathBuf,
    bytes: Vec<u8>,
}

impl TensorFile {
    /// Saves sets of weights, each with a prefix for its tensors' names.
    pub fn save(path: &Path, header: &impl Serialize, sets: &[(&str, &Weights)]) -> Result<()> {
        Self::save_with_words(path, header, sets, None)
    }

    /// The same, with one more tensor: a named list of whole numbers.
    pub fn save_with_words(
        path: &Path,
        header: &impl Serialize,
        sets: &[(&str, &Weights)],
        words: Option<(&str, Vec<u32>)>,
    ) -> Result<()> {
        let mut tensors = Vec::new();
        if let Some((name, words)) = words {
            let dims = vec![words.len()];
            let bytes = words.into_iter().flat_map(u32::to_le_bytes).collect();
            tensors.push((name.to_owned(), Dtype::U32, dims, bytes));
        }
        for (prefix, weights) in sets {
            for (tensor, place) in weights.architecture.places() {
                let name = format!("{prefix}{}", tensor.name);
                let values = weights.values[place].iter();
                let bytes: Vec<u8> = values.flat_map(|value| value.to_le_bytes()).collect();
                tensors.push((name, Dtype::F32, tensor.dims.clone(), bytes));
            }
        }
        let views = tensors.iter().map(|(name, dtype, dims, bytes)| {
            let view = TensorView::new(*dtype, dims.clone(), bytes);
            (name, view.expect("the layout matches the weights"))
        });
        let header = Versioned {
            format: FORMAT,
            header,
        };
        let header = serde_json::to_string(&header).expect("headers serialise");
        let metadata = HashMap::from([(HEADER_KEY.to_string(), header)]);
        let bytes = safetensors::serialize(views, Some(metadata));
        files::save(path, bytes.expect("sound tensors serialise"))
    }

    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            bytes: files::read(path, MAX_MIB)?,
        })
    }

    /// `name` stands for the path in messages.
    pub fn in_memory(name: &str, bytes: &[u8]) -> Self {
        Self {
            path: name.into(),
            bytes: bytes.into(),
        }
    }

    pub fn header<H: DeserializeOwned>(&self) -> Result<H> {
        let (_, metadata) =
            SafeTensors::read_metadata(&self.bytes).map_err(|cause| self.damaged(cause))?;
        let entries = metadata.metadata().as_ref();
        let Some(json) = entries.and_then(|entries| entries.get(HEADER_KEY)) else {
            return Err(self.damaged(format!("its metadata has no `{HEADER_KEY}` entry")));
        };
        files::parse_versioned(&self.path, json, FORMAT)
    }

    /// A fingerprint of `meaning` and of every tensor, whatever order they are stored in.
    pub fn fingerprint(&self, meaning: &str) -> Result<String> {
        let mut tensors = self.tensors()?.tensors();
        tensors.sort_by(|a, b| a.0.cmp(&b.0));
        let mut contents = vec![meaning.as_bytes()];
        for (name, tensor) in &tensors {
            contents.extend([name.as_bytes(), tensor.data()]);
        }
        Ok(files::fingerprint(contents))
    }

    /// The set of weights under `prefix`, which must have every tensor of this architecture, in its
    /// shape.
    pub fn weights(&self, prefix: &str, architecture: &Arc<Architecture>) -> Result<Weights> {
        let file = self.tensors()?;
        let mut values = Vec::new();
        for info in &architecture.tensors {
            let (name, dims) = (format!("{prefix}{}", info.name), &info.dims);
            let Ok(tensor) = file.tensor(&name) else {
                return Err(self.misfit(architecture, format!("it has no tensor `{name}`")));
            };
            if tensor.dtype() != Dtype::F32 || tensor.shape() != dims {
                let found = format!("{} {:?}", tensor.dtype(), tensor.shape());
                let problem = format!("`{name}` is {found}, but its network needs F32 {dims:?}");
                return Err(self.misfit(architecture, problem));
            }
            let start = values.len();
            values.extend(words_in(tensor.data()).map(f32::from_bits));
            if !values[start..].iter().all(|value| value.is_finite()) {
                return Err(self.damaged(format!("`{name}` holds NaN or infinity")));
            }
        }
        Ok(Weights::new(architecture, values))
    }

    /// The list that [`TensorFile::save_with_words`] gave this name.
    pub fn words(&self, name: &str) -> Result<Vec<u32>> {
        match self.tensors()?.tensor(name) {
            Ok(tensor) => Ok(words_in(tensor.data()).collect()),
            Err(_) => Err(self.damaged(format!("it has no tensor `{name}`"))),
        }
    }

    pub fn tensor_count(&self) -> Result<usize> {
        Ok(self.tensors()?.len())
    }

    /// [`TensorFile::weights`] for a file that holds one set. A tensor that a lab's module lacks
    /// means that it has changed since.
    pub fn only_weights(&self, architecture: &Arc<Architecture>) -> Result<Weights> {
        let weights = self.weights("", architecture)?;
        // Other programs may have added tensors to a built-in model's file.
        if !ModelKind::is_added(architecture.kind.name) {
            return Ok(weights);
        }
        let is_unused = |name: &&str| architecture.tensors.iter().all(|own| own.name != *name);
        if let Some(name) = self.tensors()?.names().into_iter().filter(is_unused).min() {
            let problem = format!("its network has no place for `{name}`");
            return Err(self.misfit(architecture, problem));
        }
        Ok(weights)
    }

    fn tensors(&self) -> Result<SafeTensors<'_>> {
        SafeTensors::deserialize(&self.bytes).map_err(|cause| self.damaged(cause))
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        let problem = format!("damaged, or not a tdlab checkpoint: {cause}");
        Error::in_file(&self.path, problem)
    }

    fn misfit(&self, architecture: &Architecture, problem: String) -> Error {
        let model = architecture.kind.part();
        let problem = format!("damaged, or saved before {model} was changed: {problem}");
        Error::in_file(&self.path, problem)
    }
}
fn words_in(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes)
}
