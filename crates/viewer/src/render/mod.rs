//! What any 3D scene needs: a camera, meshes and textures made in code, and light.

mod camera;
mod canvas;
mod lettering;
mod model;
pub mod props;
pub mod textures;

pub use camera::{Lens, Orbit, Ray};
pub use canvas::{Canvas, Edges, LIGHT, Layer, Stage};
pub use lettering::Lettering;
pub use model::{Model, at};
