//! What stands in for `buffers` in a build without the feature `gpu`.

use tdlab_core::Result;
use tdlab_net::gpu::adapter::absent;

use super::image::{Image, Record, Results};

pub enum Buffers {}
pub struct Look;
pub enum Leftovers {}
pub enum Unread {}

pub fn capacity() -> Result<usize> {
    Err(absent())
}

impl Buffers {
    pub fn upload(_: Image, _: Option<&Leftovers>) -> Result<Self> {
        Err(absent())
    }

    pub fn launch(&self, _: u32, _: bool) -> Result<Look> {
        match *self {}
    }

    pub fn leave(self) -> Result<(Leftovers, Unread)> {
        match self {}
    }
}

impl Look {
    pub fn wait(self) -> Result<Vec<Record>> {
        Err(absent())
    }
}

impl Unread {
    pub fn wait(self, _: &[Record]) -> Result<Results> {
        match self {}
    }
}
