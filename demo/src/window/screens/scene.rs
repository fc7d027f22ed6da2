//! Views any scene file, and plays its script.

use detsim::d2::{D2, Fx, NodeType, State, Vector};
use detsim::d3::D3;
use detsim::fixmath::Transform;
use detsim::physics::{DebugLines, World};
use detsim::scene::{self, Playhead, Scene, SceneDimension};
use detsim_games::Outcome;
use macroquad::prelude::*;

use super::seek_bar::{self, SeekBar};
use super::{Next, Screen, page};
use crate::window::art::{Camera, flat, solid, to_fixed, to_floats};
use crate::window::controls::Pads;
use crate::window::palette::*;
use crate::window::ui::{Cut, Ui};

/// Rewinding plays on from a copy that is kept this often.
const KEYFRAME_TICKS: u32 = 60;
/// How long a scene without a script plays before it pauses.
const UNSCRIPTED_TICKS: u32 = 600;

type Painter<D> =
    fn(&<D as detsim::physics::Dimension>::Shape, &Transform<<D as detsim::physics::Dimension>::Rotation>, Color);

struct Viewer<D: SceneDimension> {
    name: String,
    playhead: Playhead<D>,
    keyframes: Vec<Playhead<D>>,
    last_tick: u32,
    /// Why the script cannot go on, if it cannot.
    refusal: Option<String>,
    paint: Painter<D>,
    camera: Camera,
    dragged_from: Option<Vec2>,
    bar: SeekBar,
}

pub fn open(name: String, text: &str) -> Outcome<Box<dyn Screen>> {
    let opened = scene::dimension_of(text).and_then(|dimension| match dimension {
        2 => Scene::<D2>::parse(text).map(|scene| Viewer::open(&name, scene, flat::shape)),
        _ => Scene::<D3>::parse(text).map(|scene| Viewer::open(&name, scene, solid::shape)),
    });
    opened.map_err(|error| format!("{name}: {error}").into())
}

/// Frames the whole world, but not so widely that what moves in it is lost on a vast floor.
fn frame_all<D: SceneDimension>(world: &World<D>) -> Camera {
    let (mut lines, is_deep) = (DebugLines::default(), D::Vector::AXES == 3);
    world.debug_lines(Fx::ONE, &mut lines);
    let bounds = |with_static: bool| {
        let wanted = lines.lines().iter().filter(|line| with_static || line.color != detsim::d2::DebugColor::Static);
        let points = wanted.flat_map(|line| [line.from, line.to].map(to_floats)).map(|point| (point, point));
        points.reduce(|(low, high), (point, _)| (low.min(point), high.max(point)))
    };
    let meter = if is_deep { 1.0 } else { 100.0 };
    let (mut low, mut high) = bounds(true).unwrap_or_default();
    if let Some((least, most)) = bounds(false) {
        let margin = (most - least).max_element() / 2.0 + 4.0 * meter;
        low = low.max(least - margin);
        high = high.min(most + margin);
    }
    let size = high - low;
    // In 3D the nearer end looks larger.
    let height = ((size.y + size.z / 2.0).max(size.x / 2.0) * if is_deep { 1.7 } else { 1.15 }).max(2.0 * meter);
    Camera { target: low.midpoint(high), height, orbit: is_deep.then_some(vec2(0.4, 0.45)) }
}

impl<D: SceneDimension> Viewer<D> {
    fn open(name: &str, scene: Scene<D>, paint: Painter<D>) -> Box<dyn Screen> {
        let last_tick = if scene.ticks() == 0 { UNSCRIPTED_TICKS } else { scene.ticks() };
        let (camera, playhead) = (frame_all(scene.world()), Playhead::new(scene));
        let (name, keyframes) = (name.into(), vec![playhead.clone()]);
        let bar = SeekBar { is_paused: false, shows_shapes: true };
        Box::new(Self { name, playhead, keyframes, last_tick, refusal: None, paint, camera, dragged_from: None, bar })
    }

    fn seek(&mut self, tick: u32) {
        let keyframe = &self.keyframes[((tick / KEYFRAME_TICKS) as usize).min(self.keyframes.len() - 1)];
        if !(keyframe.tick()..=tick).contains(&self.playhead.tick()) || self.refusal.is_some() {
            self.playhead = keyframe.clone();
            self.refusal = None;
        }
        while self.playhead.tick() < tick && self.refusal.is_none() {
            self.refusal = self.playhead.step().err().map(|error| error.to_string());
            if self.playhead.tick() == self.keyframes.len() as u32 * KEYFRAME_TICKS {
                self.keyframes.push(self.playhead.clone());
            }
        }
        self.bar.is_paused |= self.refusal.is_some() || self.playhead.tick() == self.last_tick;
    }

    fn steer_camera(&mut self, ui: &Ui, rect: Rect) {
        let mouse = ui.drag(rect);
        let motion = std::mem::replace(&mut self.dragged_from, mouse).zip(mouse).map(|(from, to)| to - from);
        let (motion, camera) = (motion.unwrap_or_default(), &mut self.camera);
        let key = |less, more| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
        let pan = vec2(key(KeyCode::A, KeyCode::D), key(KeyCode::W, KeyCode::S)) * camera.height * get_frame_time();
        if let Some(orbit) = &mut camera.orbit {
            *orbit = vec2(orbit.x - motion.x / 200.0, (orbit.y + motion.y / 200.0).clamp(-1.5, 1.5));
            camera.target += Quat::from_rotation_y(orbit.x) * vec3(pan.x, 0.0, pan.y);
        } else {
            camera.target += (pan - motion * camera.height / rect.h).extend(0.0);
        }
        camera.height = (camera.height * 0.87_f32.powf(mouse_wheel().1.clamp(-1.0, 1.0))).clamp(0.01, 1e9);
    }

    fn draw_world(&self, ui: &Ui, rect: Rect, alpha: Fx) {
        let world = self.playhead.world();
        flat::gradient(rect, SKY, HILL);
        self.camera.look(ui, rect);
        for shape in world.nodes().filter_map(|node| world.collision_shape(node).ok()) {
            let Some(owner) = shape.parent().and_then(|body| world.node(body).ok()) else { continue };
            let color = match owner.node_type() {
                _ if shape.is_disabled() || !shape.can_process() => continue,
                NodeType::StaticBody => STONE,
                NodeType::RigidBody => WOOD,
                NodeType::CharacterBody => PLAYERS[0],
                _ => continue,
            };
            (self.paint)(shape.shape(), &shape.render_transform(alpha), color);
        }
        if self.bar.shows_shapes {
            self.camera.outline(world, alpha, rect);
        }
        ui.clip(ui.screen());
    }
}

impl<D: SceneDimension> Screen for Viewer<D> {
    fn tick(&mut self, _pads: &Pads) -> Outcome {
        if !self.bar.is_paused {
            self.seek(self.playhead.tick().saturating_add(1));
        }
        Ok(())
    }

    fn draw(&mut self, ui: &Ui, alpha: f32) -> Outcome<Option<Next>> {
        let (world, tick) = (self.playhead.world(), self.playhead.tick());
        let subtitle = format!("{} nodes. Hash {:.24}", world.nodes().count(), world.state_hash());
        let (mut room, leaves) = page(ui, &self.name, &subtitle);
        let bar = room.cut_bottom(seek_bar::HEIGHT + 8.0).inset(0.0, 4.0);
        let footer = room.cut_bottom(32.0);
        self.steer_camera(ui, room);
        self.draw_world(ui, room, to_fixed(if self.bar.is_paused { 1.0 } else { alpha }));
        if let Some(refusal) = &self.refusal {
            ui.label(refusal, footer, 0.0, 14.0, ALARM);
        } else {
            let dragging = if self.camera.orbit.is_some() { "orbit" } else { "pan" };
            let hints = [("Drag", dragging), ("Wheel", "zoom"), ("W A S D", "pan")];
            hints.into_iter().fold(footer.center().with_x(footer.x), |at, (keys, meaning)| ui.hint(at, keys, meaning));
        }
        let reached = (self.keyframes.len() as u32 - 1) * KEYFRAME_TICKS;
        if let Some(wanted) = self.bar.draw(ui, bar, tick, 0..=self.last_tick.max(reached).max(tick)) {
            self.seek(wanted);
        }
        Ok(leaves.then_some(Next::Menu))
    }
}
