//! Safetensors files that describe themselves: sets of weights, and one JSON header with a format version.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Shape, Weights};
use crate::{Error, Result, files};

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

pub(crate) struct TensorFile {
    pub path: PathBuf,
    bytes: Vec<u8>,
}

/// Each layer's weight and bias, named and shaped as in the Burn module.
fn layout(prefix: &str, shape: &Shape) -> Vec<[(String, Vec<usize>); 2]> {
    let tensors = |(depth, (fan_in, fan_out))| {
        let name = |part| format!("{prefix}layers.{depth}.{part}");
        [(name("weight"), vec![fan_in, fan_out]), (name("bias"), vec![fan_out])]
    };
    shape.layers().into_iter().enumerate().map(tensors).collect()
}

impl TensorFile {
    /// Saves sets of weights, each with a prefix for its tensors' names.
    pub fn save(path: &Path, header: &impl Serialize, sets: &[(&str, &Weights)]) -> Result<()> {
        let mut tensors = Vec::new();
        for (prefix, weights) in sets {
            for (parts, layer) in layout(prefix, &weights.shape).into_iter().zip(&weights.layers) {
                let mut values = layer.iter();
                for (name, dims) in parts {
                    let bytes =
                        values.by_ref().take(dims.iter().product()).flat_map(|value| value.to_le_bytes());
                    tensors.push((name, dims, bytes.collect::<Vec<u8>>()));
                }
            }
        }
        let views = tensors.iter().map(|(name, dims, bytes)| {
            (name, TensorView::new(Dtype::F32, dims.clone(), bytes).expect("the layout matches the weights"))
        });
        let header = serde_json::to_string(&Versioned { format: FORMAT, header }).expect("headers serialise");
        let metadata = HashMap::from([(HEADER_KEY.to_string(), header)]);
        files::save(path, safetensors::serialize(views, Some(metadata)).expect("sound tensors serialise"))
    }

    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), bytes: files::read(path, MAX_MIB)? })
    }

    /// `name` stands for the path in messages.
    pub fn in_memory(name: &str, bytes: &[u8]) -> Self {
        Self { path: name.into(), bytes: bytes.into() }
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(&self.path, format!("damaged, or not a tdlab checkpoint: {cause}"))
    }

    pub fn header<H: DeserializeOwned>(&self) -> Result<H> {
        let (_, metadata) = SafeTensors::read_metadata(&self.bytes).map_err(|cause| self.damaged(cause))?;
        let json = metadata.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY));
        let json = json.ok_or_else(|| self.damaged(format!("its metadata has no `{HEADER_KEY}` entry")))?;
        files::parse_versioned(&self.path, json, FORMAT)
    }

    /// A fingerprint of `meaning` and of every tensor, whatever order they are stored in.
    pub fn fingerprint(&self, meaning: &str) -> Result<String> {
        let file = SafeTensors::deserialize(&self.bytes).map_err(|cause| self.damaged(cause))?;
        let mut tensors = file.tensors();
        tensors.sort_by(|a, b| a.0.cmp(&b.0));
        let contents = tensors.iter().flat_map(|(name, tensor)| [name.as_bytes(), tensor.data()]);
        Ok(files::fingerprint([meaning.as_bytes()].into_iter().chain(contents)))
    }

    /// The set of weights under `prefix`, which must have exactly this shape.
    pub fn weights(&self, prefix: &str, shape: &Shape) -> Result<Weights> {
        let tensors = SafeTensors::deserialize(&self.bytes).map_err(|cause| self.damaged(cause))?;
        let read = |(name, dims): &(String, Vec<usize>)| {
            let tensor = tensors.tensor(name).map_err(|cause| self.damaged(cause))?;
            if tensor.dtype() != Dtype::F32 || tensor.shape() != dims {
                let found = format!("{} {:?}", tensor.dtype(), tensor.shape());
                return Err(self.damaged(format!("`{name}` is {found}, but its network needs F32 {dims:?}")));
            }
            let values: Vec<f32> =
                tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            if !values.iter().all(|value| value.is_finite()) {
                return Err(self.damaged(format!("`{name}` holds NaN or infinity")));
            }
            Ok(values)
        };
        let layout = layout(prefix, shape);
        let layers = layout.iter().map(|[weight, bias]| Ok([read(weight)?, read(bias)?].concat()));
        Ok(Weights { shape: shape.clone(), layers: layers.collect::<Result<_>>()? })
    }
}
