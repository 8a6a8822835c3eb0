//! What stands in for `buffers` in a build without the feature `gpu`.

use super::image::{Image, Record};
use crate::Result;
use crate::net::gpu::adapter::absent;

pub enum Buffers {}

pub fn capacity() -> Result<usize> {
    Err(absent())
}

impl Buffers {
    pub fn upload(_: Image) -> Result<Self> {
        Err(absent())
    }

    pub fn launch(&self, _: u32, _: bool) {
        match *self {}
    }

    pub fn read_records(&self) -> Result<Vec<Record>> {
        match *self {}
    }

    pub fn download(self) -> Result<Image> {
        match self {}
    }
}
