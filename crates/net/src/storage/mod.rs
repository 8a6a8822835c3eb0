//! Networks in files, and what shows that a file still fits the code.

pub mod checkpoint;
pub mod fingerprints;
mod header;
pub mod run_files;
pub mod tensor_file;
