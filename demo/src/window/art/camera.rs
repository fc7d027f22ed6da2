//! A camera for 2D or 3D.

use detsim::d2::{Fx, Vector};
use detsim::physics::{DebugLines, Dimension, World};
use macroquad::camera::Camera as _;
use macroquad::prelude::*;

use super::flat;
use crate::window::ui::Ui;

const FIELD_OF_VIEW: f32 = 0.75;

/// Z is 0 for a 2D vector.
pub fn to_floats<V: Vector>(vector: V) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|axis| if axis < V::AXES { vector.axis(axis).to_f32() } else { 0.0 }))
}

#[derive(Clone, Copy)]
pub struct Camera {
    pub target: Vec3,
    /// How much of the world is seen from top to bottom, at the target.
    pub height: f32,
    /// In 3D, the eye's angles around and above the target.
    pub orbit: Option<Vec2>,
}

impl Camera {
    pub fn flat(target: Vec2, height: f32) -> Self {
        Self { target: target.extend(0.0), height, orbit: None }
    }

    pub fn lerp(self, to: Self, share: f32) -> Self {
        Self { target: self.target.lerp(to.target, share), height: self.height.lerp(to.height, share), ..to }
    }

    fn perspective(&self, rect: Rect) -> Option<Camera3D> {
        let orbit = self.orbit?;
        let distance = self.height / 2.0 / (FIELD_OF_VIEW / 2.0).tan();
        let way = Quat::from_rotation_y(orbit.x) * Quat::from_rotation_x(-orbit.y) * Vec3::Z;
        Some(Camera3D {
            position: self.target + way * distance,
            target: self.target,
            up: Vec3::Y,
            fovy: FIELD_OF_VIEW,
            aspect: Some(rect.w / rect.h),
            z_near: distance / 12.0,
            z_far: distance * 12.0,
            ..Camera3D::default()
        })
    }

    /// Draws in the world's units from now on, within a rectangle.
    pub fn look(&self, ui: &Ui, rect: Rect) {
        let viewport = Some(ui.viewport(rect));
        let zoom = vec2(rect.h / rect.w, 1.0) * 2.0 / self.height;
        match self.perspective(rect) {
            Some(camera) => set_camera(&Camera3D { viewport, ..camera }),
            None => set_camera(&Camera2D { target: self.target.xy(), zoom, viewport, ..Camera2D::default() }),
        }
    }

    /// Where a point of the world is seen, unless it is behind the eye.
    pub fn project(&self, point: Vec3, rect: Rect) -> Option<Vec2> {
        let Some(camera) = self.perspective(rect) else {
            return Some(rect.center() + (point - self.target).xy() * rect.h / self.height);
        };
        let seen = camera.matrix() * point.extend(1.0);
        (seen.w > 0.0).then(|| rect.center() + vec2(seen.x, -seen.y) / seen.w * rect.size() / 2.0)
    }

    /// Outlines every collision shape, after [`Self::look`].
    pub fn outline<D: Dimension>(&self, world: &World<D>, alpha: Fx, rect: Rect) {
        let mut lines = DebugLines::default();
        let eye = self.perspective(rect).map(|camera| camera.position);
        world.debug_lines(alpha, &mut lines);
        for line in lines.lines() {
            let [red, green, blue] = line.color.rgb();
            let from = to_floats(line.from);
            let to = to_floats(line.to);
            let color = Color::from_rgba(red, green, blue, 255);
            match eye {
                // A little nearer than the faces that it lies on.
                Some(eye) => draw_line_3d(from.lerp(eye, 0.004), to.lerp(eye, 0.004), color),
                None => flat::line(from.xy(), to.xy(), 1.4 * self.height / rect.h, color),
            }
        }
    }
}
