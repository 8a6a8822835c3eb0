//! Pong in the viewer: an air-hockey table, played in real time.

use macroquad::prelude::*;
use tdlab_core::game::{Game, Playable, Side, Turn};
use tdlab_games::pong::{FIELD, Move, PLANES, Pong, RADIUS, Rally};

use super::spots::{SpotEntry, Spotted};
use crate::render::props::{EBONY, GOLD, IVORY, Shadow};
use crate::render::{Canvas, Layer, Model, Ray, props, textures};
use crate::scene::{Controls, Scene, Shot, Viewable};
use crate::terms::Plain;

const TICK_SECONDS: f32 = 0.01;
const SERVE_SECONDS: f32 = 0.7;
/// Units of the scene for each of the rules'.
const SCALE: f32 = 0.04;
const HALF: [f32; 2] = [FIELD[0] as f32 * SCALE / 2.0, FIELD[1] as f32 * SCALE / 2.0];
const BALL: f32 = RADIUS as f32 * SCALE;
const PADDLE: Vec3 = vec3(0.2, 0.26, 25.0 * SCALE);
const RIM: f32 = 0.5;

impl Viewable for Pong {
    type Scene = Rink;
    type Entry = SpotEntry<Self>;
    type Terms = Plain;
    const CONTROLS: Option<Controls<Self>> = Some(Controls {
        steer: |direction| Move::Steer(direction.into()),
        levels: &[
            ("Easy", "tracker-1"),
            ("Medium", "tracker-2"),
            ("Hard", "tracker"),
            ("Expert", "champion"),
        ],
    });

    /// Time passes once both sides have chosen.
    fn seconds(&self, rally: &Rally, mv: Move) -> f32 {
        match (mv, self.turn(rally)) {
            (Move::Serve(_), _) => SERVE_SECONDS,
            (_, Turn::Decide(Side::Second)) => TICK_SECONDS * f32::from(self.repeat),
            _ => 0.0,
        }
    }

    fn verdict(&self, rally: &Rally, points: i8) -> String {
        let outcome = match points {
            0 => "Drawn".into(),
            _ => format!("{} scores", Self::SIDES[usize::from(points < 0)]),
        };
        let plural = if rally.returns == 1 { "" } else { "s" };
        format!("{outcome} after {} return{plural}", rally.returns)
    }
}

/// Pong is played by [`Controls`], and has nothing to click.
impl Spotted for Pong {
    fn clicks(&self, _: &Rally, _: Move) -> Vec<Vec<u8>> {
        vec![Vec::new()]
    }

    fn prompt(&self, _: &Rally, _: usize) -> &'static str {
        ""
    }
}

fn on_table([x, y]: [i16; 2]) -> Vec3 {
    vec3(x.into(), 0.0, y.into()) * SCALE - vec3(HALF[0], 0.0, HALF[1])
}

/// The ball and the two paddles.
fn places(rally: &Rally) -> [Vec3; 3] {
    let paddle = |side: Side| {
        let behind = (BALL + PADDLE.x) * f32::from(side.sign());
        on_table([PLANES[side.index()], rally.paddles[side.index()]]) + vec3(-behind, PADDLE.y, 0.0)
    };
    let ball = on_table(rally.ball) + Vec3::Y * BALL;
    [ball, paddle(Side::First), paddle(Side::Second)]
}

pub struct Rink {
    wood: Texture2D,
    surface: Model,
    rim: Model,
    /// In the order of [`places`].
    movers: [Model; 3],
    shadow: Shadow,
}

impl Scene<Pong> for Rink {
    const EXTENT: [f32; 2] = [HALF[0] + RIM, HALF[1] + RIM];

    fn new(_: &Pong) -> Self {
        let (mut surface, line) = (props::floor(Self::EXTENT), WHITE.with_alpha(0.55));
        let ice = Model::rectangle(Vec3::ZERO, Vec2::from(HALF) + 0.1);
        surface.join(&ice, Color::new(0.16, 0.38, 0.58, 1.0));
        for dash in -7..=7i8 {
            let centre = Vec3::Z * 0.8 * f32::from(dash);
            surface.join(&Model::rectangle(centre, vec2(0.04, 0.22)), line);
        }
        surface.join(&Model::ring(&[(1.5, line), (1.57, line)], 64), WHITE);
        for sign in [-1.0, 1.0] {
            let goal = Model::rectangle(Vec3::X * sign * (HALF[0] - 0.35), vec2(0.4, HALF[1]));
            surface.join(&goal, Color::new(0.72, 0.24, 0.17, 0.8));
        }
        let ball = props::sphere(BALL).painted(|_| GOLD, 0.8);
        let paddle = |colour| Model::rounded_box(PADDLE, 0.16, 2).painted(|_| colour, 0.7);
        Self {
            wood: textures::wood(),
            surface,
            rim: props::rim(HALF, RIM, 0.4),
            movers: [ball, paddle(IVORY), paddle(EBONY)],
            shadow: Shadow::new(),
        }
    }

    fn draw(&self, shot: &Shot<Pong>, canvas: &mut Canvas) {
        // Going tick by tick keeps the bounces sharp.
        let progress = shot.action.map_or(0.0, |(_, progress)| progress);
        let ticks = progress * f32::from(Pong::default().repeat);
        let after = |repeat| places(&shot.next(&Pong { repeat }));
        let (from, to) = (after(ticks.floor() as i16), after(ticks.ceil() as i16));
        let (mut shadows, mut pieces) = (Model::default(), Model::default());
        for (number, model) in self.movers.iter().enumerate() {
            let place = from[number].lerp(to[number], ticks.fract());
            pieces.put(model, place, 1.0, WHITE);
            let offsets: &[f32] = match number {
                0 => &[0.0],
                _ => &[-0.75, -0.25, 0.25, 0.75],
            };
            for &offset in offsets {
                let centre = place + Vec3::Z * offset;
                self.shadow.cast(&mut shadows, centre, 0.0, 0.55);
            }
        }
        canvas.draw(Layer::Ground, &self.surface, None);
        canvas.draw(Layer::Ground, &shadows, None);
        canvas.draw(Layer::Decal, &props::lid(HALF), None);
        canvas.draw(Layer::Solid, &self.rim, Some(&self.wood));
        canvas.draw(Layer::Solid, &pieces, None);
    }

    fn pick(&self, _: &Shot<Pong>, _: Ray) -> Option<u8> {
        None
    }

    fn paths(&self, shot: &Shot<Pong>, mv: Move) -> Vec<[Vec3; 2]> {
        let rally = shot.next(&Pong::default());
        let (Move::Steer(direction), Turn::Decide(side)) = (mv, Pong::default().turn(&rally))
        else {
            return Vec::new();
        };
        let paddle = places(&rally)[1 + side.index()];
        vec![[paddle, paddle + Vec3::Z * 2.0 * f32::from(direction)]]
    }
}
