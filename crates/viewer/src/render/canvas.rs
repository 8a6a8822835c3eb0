//! Lighting, and the picture that a scene is drawn into.

use macroquad::miniquad::{BlendFactor, BlendState, BlendValue, Comparison, CullFace, Equation};
use macroquad::prelude::*;
use tdlab_core::{Error, Result};

use super::Model;
use super::camera::Lens;

/// Towards the lamp.
pub const LIGHT: Vec3 = vec3(-0.38, 0.84, 0.39);
const BACKDROP: Color = Color::new(0.055, 0.063, 0.082, 1.0);
const SAMPLES: i32 = 4;

const VERTEX_SHADER: &str = "#version 100
attribute vec3 position; attribute vec2 texcoord; attribute vec4 color0; attribute vec4 normal;
uniform mat4 Projection; uniform vec3 eye; uniform vec3 light;
varying vec2 uv; varying vec4 colour; varying vec4 surface; varying vec3 halfway;
void main() {
    gl_Position = Projection * vec4(position, 1.0);
    uv = texcoord; colour = color0 / 255.0; surface = normal;
    halfway = normalize(eye - position) + light;
}";

const LIT_SHADER: &str = "#version 100
precision highp float;
uniform sampler2D Texture; uniform vec3 light;
varying vec2 uv; varying vec4 colour; varying vec4 surface; varying vec3 halfway;
void main() {
    vec3 n = normalize(surface.xyz);
    vec3 lamp = vec3(0.66, 0.63, 0.57) * max(dot(n, light), 0.0);
    vec3 sky = mix(vec3(0.20, 0.19, 0.19), vec3(0.47, 0.49, 0.53), 0.5 + 0.5 * n.y);
    float facing = max(dot(n, normalize(halfway)), 0.0);
    float sheen = facing * facing; sheen *= sheen; sheen *= sheen;
    float glint = sheen * sheen; glint *= glint; glint *= glint;
    vec3 base = colour.rgb * texture2D(Texture, uv).rgb;
    gl_FragColor = vec4(base * (lamp + sky) + surface.w * (0.10 * sheen + 0.42 * glint), 1.0);
}";

const PAINT_SHADER: &str = "#version 100
precision highp float;
uniform sampler2D Texture;
varying vec2 uv; varying vec4 colour;
void main() { gl_FragColor = colour * texture2D(Texture, uv); }";

/// How a model is drawn. A scene draws its layers in this order.
#[derive(Clone, Copy)]
pub enum Layer {
    /// Unlit and see-through, each model over the one before: floors, their markings and the
    /// shadows on them.
    Ground,
    /// Lit and opaque.
    Solid,
    /// Like `Ground`, but hidden by any solid in front of it.
    Decal,
}

pub struct Canvas {
    materials: [Material; 3],
    mesh: Mesh,
}

fn material(layer: Layer) -> Result<Material> {
    let is_solid = matches!(layer, Layer::Solid);
    let own = BlendFactor::Value(BlendValue::SourceAlpha);
    let rest = BlendFactor::OneMinusValue(BlendValue::SourceAlpha);
    let blend = |new, old| (!is_solid).then(|| BlendState::new(Equation::Add, new, old));
    let uniform = |name| UniformDesc::new(name, UniformType::Float3);
    let params = MaterialParams {
        pipeline_params: PipelineParams {
            cull_face: CullFace::Back,
            depth_test: Comparison::LessOrEqual,
            depth_write: !matches!(layer, Layer::Ground),
            color_blend: blend(own, rest),
            // The picture itself must stay opaque.
            alpha_blend: blend(BlendFactor::Zero, BlendFactor::One),
            ..Default::default()
        },
        uniforms: vec![uniform("eye"), uniform("light")],
        textures: Vec::new(),
    };
    let vertex = VERTEX_SHADER;
    let fragment = if is_solid { LIT_SHADER } else { PAINT_SHADER };
    load_material(ShaderSource::Glsl { vertex, fragment }, params)
        .map_err(|cause| Error::Failed(format!("the graphics driver refused a shader: {cause}")))
}

impl Canvas {
    fn new() -> Result<Self> {
        let [ground, solid, decal] = [Layer::Ground, Layer::Solid, Layer::Decal].map(material);
        Ok(Self {
            materials: [ground?, solid?, decal?],
            mesh: Mesh {
                vertices: Vec::new(),
                indices: Vec::new(),
                texture: None,
            },
        })
    }

    pub fn draw(&mut self, layer: Layer, model: &Model, texture: Option<&Texture2D>) {
        if model.indices.is_empty() {
            return;
        }
        gl_use_material(&self.materials[layer as usize]);
        self.mesh.vertices.clone_from(&model.vertices);
        self.mesh.indices.clone_from(&model.indices);
        self.mesh.texture = texture.cloned();
        draw_mesh(&self.mesh);
    }
}

struct Viewpoint<'a> {
    lens: Lens,
    target: &'a RenderTarget,
}

impl Camera for Viewpoint<'_> {
    fn matrix(&self) -> Mat4 {
        self.lens.matrix
    }

    fn depth_enabled(&self) -> bool {
        true
    }

    fn render_pass(&self) -> Option<RenderPass> {
        Some(self.target.render_pass.clone())
    }

    fn viewport(&self) -> Option<(i32, i32, i32, i32)> {
        None
    }
}

/// Whether edges are smoothed, which makes software rendering three times slower.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edges {
    Smooth,
    Rough,
}

/// Keeps the latest picture of the scene, so that a still scene costs almost nothing.
pub struct Stage {
    canvas: Canvas,
    targets: [Option<RenderTarget>; 2],
    pub edges: Edges,
}

impl Stage {
    pub fn new() -> Result<Self> {
        Ok(Self {
            canvas: Canvas::new()?,
            targets: [None, None],
            edges: Edges::Smooth,
        })
    }

    pub fn render(
        &mut self,
        pixels: UVec2,
        edges: Edges,
        lens: Lens,
        draw: impl FnOnce(&mut Canvas),
    ) {
        self.edges = edges;
        let target = &mut self.targets[edges as usize];
        target.take_if(|target| target.texture.size() != pixels.as_vec2());
        let params = RenderTargetParams {
            sample_count: if edges == Edges::Smooth { SAMPLES } else { 1 },
            depth: true,
        };
        let target = target.get_or_insert_with(|| render_target_ex(pixels.x, pixels.y, params));
        set_camera(&Viewpoint { lens, target });
        clear_background(BACKDROP);
        for material in &self.canvas.materials {
            material.set_uniform("eye", lens.eye);
            material.set_uniform("light", LIGHT);
        }
        draw(&mut self.canvas);
        gl_use_default_material();
        set_default_camera();
    }

    /// Shows the latest picture in a part of the window.
    pub fn present(&self, place: Rect) {
        if let Some(target) = &self.targets[self.edges as usize] {
            let params = DrawTextureParams {
                dest_size: Some(place.size()),
                flip_y: true,
                ..Default::default()
            };
            draw_texture_ex(&target.texture, place.x, place.y, WHITE, params);
        }
    }
}
