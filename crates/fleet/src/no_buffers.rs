//! What stands in for `buffers` in a build without the feature `gpu`.

use tdlab_core::Result;
use tdlab_net::gpu::adapter::absent;

use super::image::{Image, Record};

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
