//! Safetensors files that describe themselves: sets of weights, and one JSON header with a format
//! version.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tdlab_core::{Error, Result, files};

use super::{Architecture, Weights};

/// Safetensors writes its metadata map in no fixed order, so equal files need a single key.
const HEADER_KEY: &str = "tdlab";
const FORMAT: u32 = 1;
const MAX_MIB: u64 = 2048;

#[derive(Serialize, Deserialize)]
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
            tensors.push((
                name.to_owned(),
                Dtype::U32,
                vec![words.len()],
                words.into_iter().flat_map(u32::to_le_bytes).collect(),
            ));
        }
        for (prefix, weights) in sets {
            for (tensor, place) in weights.architecture.places() {
                let bytes: Vec<u8> = weights.values[place]
                    .iter()
                    .flat_map(|value| value.to_le_bytes())
                    .collect();
                tensors.push((
                    format!("{prefix}{}", tensor.name),
                    Dtype::F32,
                    tensor.dims.clone(),
                    bytes,
                ));
            }
        }
        let views = tensors.iter().map(|(name, dtype, dims, bytes)| {
            (
                name,
                TensorView::new(*dtype, dims.clone(), bytes)
                    .expect("the layout matches the weights"),
            )
        });
        let header = serde_json::to_string(&Versioned {
            format: FORMAT,
            header,
        })
        .expect("headers serialise");
        let metadata = HashMap::from([(HEADER_KEY.to_string(), header)]);
        files::save(
            path,
            safetensors::serialize(views, Some(metadata)).expect("sound tensors serialise"),
        )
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

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(
            &self.path,
            format!("damaged, or not a tdlab checkpoint: {cause}"),
        )
    }

    pub fn header<H: DeserializeOwned>(&self) -> Result<H> {
        let (_, metadata) =
            SafeTensors::read_metadata(&self.bytes).map_err(|cause| self.damaged(cause))?;
        let json = metadata
            .metadata()
            .as_ref()
            .and_then(|entries| entries.get(HEADER_KEY));
        let json =
            json.ok_or_else(|| self.damaged(format!("its metadata has no `{HEADER_KEY}` entry")))?;
        files::parse_versioned(&self.path, json, FORMAT)
    }

    /// A fingerprint of `meaning` and of every tensor, whatever order they are stored in.
    pub fn fingerprint(&self, meaning: &str) -> Result<String> {
        let file = SafeTensors::deserialize(&self.bytes).map_err(|cause| self.damaged(cause))?;
        let mut tensors = file.tensors();
        tensors.sort_by(|a, b| a.0.cmp(&b.0));
        let contents = tensors
            .iter()
            .flat_map(|(name, tensor)| [name.as_bytes(), tensor.data()]);
        Ok(files::fingerprint(
            [meaning.as_bytes()].into_iter().chain(contents),
        ))
    }

    /// The set of weights under `prefix`, which must have every tensor of this architecture, in its
    /// shape.
    pub fn weights(&self, prefix: &str, architecture: &Arc<Architecture>) -> Result<Weights> {
        let file = SafeTensors::deserialize(&self.bytes).map_err(|cause| self.damaged(cause))?;
        let mut values = Vec::new();
        for info in &architecture.tensors {
            let (name, dims) = (format!("{prefix}{}", info.name), &info.dims);
            let misfit = |problem: String| self.misfit(architecture, problem);
            let tensor = file
                .tensor(&name)
                .map_err(|_| misfit(format!("it has no tensor `{name}`")))?;
            if tensor.dtype() != Dtype::F32 || tensor.shape() != dims {
                let found = format!("{} {:?}", tensor.dtype(), tensor.shape());
                return Err(misfit(format!(
                    "`{name}` is {found}, but its network needs F32 {dims:?}"
                )));
            }
            let start = values.len();
            values.extend(
                tensor
                    .data()
                    .as_chunks()
                    .0
                    .iter()
                    .copied()
                    .map(f32::from_le_bytes),
            );
            if !values[start..].iter().all(|value| value.is_finite()) {
                return Err(self.damaged(format!("`{name}` holds NaN or infinity")));
            }
        }
        Ok(Weights {
            architecture: architecture.clone(),
            values,
        })
    }

    /// The list that [`TensorFile::save_with_words`] gave this name.
    pub fn words(&self, name: &str) -> Result<Vec<u32>> {
        let file = SafeTensors::deserialize(&self.bytes).map_err(|cause| self.damaged(cause))?;
        let tensor = file
            .tensor(name)
            .map_err(|_| self.damaged(format!("it has no tensor `{name}`")))?;
        Ok(tensor
            .data()
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u32::from_le_bytes)
            .collect())
    }

    pub fn tensor_count(&self) -> Result<usize> {
        Ok(SafeTensors::deserialize(&self.bytes)
            .map_err(|cause| self.damaged(cause))?
            .len())
    }

    /// [`TensorFile::weights`] for a file that holds one set. A tensor that the module lacks means
    /// that it has changed since.
    pub fn only_weights(&self, architecture: &Arc<Architecture>) -> Result<Weights> {
        let weights = self.weights("", architecture)?;
        let file = SafeTensors::deserialize(&self.bytes).map_err(|cause| self.damaged(cause))?;
        let is_unused = |name: &&str| {
            architecture
                .tensors
                .iter()
                .all(|tensor| tensor.name != *name)
        };
        // An `mlp` cannot have changed, and other programs may have added tensors to its file.
        match file
            .names()
            .into_iter()
            .filter(is_unused)
            .min()
            .filter(|_| !architecture.kind.has_kernels)
        {
            Some(name) => Err(self.misfit(
                architecture,
                format!("its network has no place for `{name}`"),
            )),
            None => Ok(weights),
        }
    }

    fn misfit(&self, architecture: &Architecture, problem: String) -> Error {
        let model = architecture.kind.part();
        Error::in_file(
            &self.path,
            format!("damaged, or saved before {model} was changed: {problem}"),
        )
    }
}
