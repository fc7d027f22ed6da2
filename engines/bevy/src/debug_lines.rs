//! Draws a world's debug lines with gizmos.

use bevy_color::Color;
use bevy_ecs::system::{Local, SystemParam};
use bevy_gizmos::config::GizmoConfigGroup;
use bevy_gizmos::gizmos::Gizmos;
use bevy_reflect::Reflect;
use detsim::fixmath::Fx;
use detsim::physics::{DebugLines, Dimension, World};

use crate::BevyDimension;

/// The gizmo group of the debug lines. Hide them, or change their width, in Bevy's `GizmoConfigStore`.
#[derive(Debug, Default, Reflect, GizmoConfigGroup)]
pub struct DetsimGizmos;

#[derive(SystemParam)]
pub(crate) struct Pen<'w, 's, D: BevyDimension> {
    gizmos: Gizmos<'w, 's, DetsimGizmos>,
    batch: Local<'s, DebugLines<<D as Dimension>::Vector>>,
}

impl<D: BevyDimension> Pen<'_, '_, D> {
    pub(crate) fn draw(&mut self, world: &World<D>, alpha: Fx) {
        if !self.gizmos.config.enabled {
            return;
        }
        world.debug_lines(alpha, &mut self.batch);
        for line in self.batch.lines() {
            let [red, green, blue] = line.color.rgb();
            let (from, to) = (D::to_bevy_vector(line.from), D::to_bevy_vector(line.to));
            self.gizmos.line(from, to, Color::srgb_u8(red, green, blue));
        }
    }
}
