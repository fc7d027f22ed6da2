//! Areas.

use super::prelude::*;

#[derive(Clone, Copy, PartialEq, State)]
pub enum SpaceOverride {
    Disabled,
    Combine,
    Replace,
}
choice!(SpaceOverride { Disabled = 0, Combine = 1, Replace = 3 });

/// An area's gravity, in Godot's terms.
#[derive(Clone, Copy, State)]
pub struct Gravity<D: Dimension> {
    mode: SpaceOverride,
    strength: Fx,
    direction: D::Vector,
    is_point: bool,
    center: D::Vector,
    unit_distance: Option<Fx>,
}

impl<D: Dimension> Default for Gravity<D> {
    fn default() -> Self {
        let usual = WorldSettings::<D>::default().gravity;
        let (strength, direction) = (usual.length(), usual.map(Fx::signum));
        let center = D::Vector::ZERO;
        Self { mode: SpaceOverride::Disabled, strength, direction, is_point: false, center, unit_distance: None }
    }
}

impl<D: Space> Gravity<D> {
    fn apply(&self, live: &mut LiveMut<D>) -> Outcome {
        let mut gravity = AreaGravity::<D>::default();
        gravity.mode = if self.mode == SpaceOverride::Combine { GravityMode::Combine } else { GravityMode::Replace };
        if self.is_point {
            (gravity.strength, gravity.center) = (self.strength, self.center);
            gravity.falloff = self.unit_distance.map_or(Falloff::None, Falloff::InverseSquare);
        } else {
            gravity.uniform = self.direction * self.strength;
        }
        let gravity = (self.mode != SpaceOverride::Disabled).then_some(gravity);
        live.area()?.configure_volume(|volume| volume.gravity = gravity).done()
    }
}

macro_rules! area {
    ($dim:tt) => {
        collision_object! {
            $dim,
            /// A region that detects bodies and areas, and can change their gravity.
            ///
            /// Give it collision shapes as children. Its signals are emitted in ticks, so their handlers may change
            /// the game.
            DetArea = Builder::<D, kind::Area>::empty().configure(|settings| settings.area_signals = true),
                warnings = warnings::of_body;
            fields {}
            properties {
                /// Whether it detects anything.
                #[export]
                monitoring: bool = setting!(area.monitoring);
                /// Whether it detects other areas too. Turning it off saves time where many areas overlap.
                #[export]
                area_signals: bool = setting!(area.area_signals);
                /// Whether it also detects what passes right through it within one tick.
                #[export]
                swept_overlaps: bool = setting!(area.swept_overlaps);
                /// Where areas overlap, a higher one's gravity replaces a lower one's. Equal ones give their mean.
                #[export]
                priority: i32 = Access {
                    get: |live| Ok(live.area()?.volume().priority),
                    set: |live, priority| live.area()?.configure_volume(|volume| volume.priority = priority).done(),
                };

                /// Whether its gravity acts, and whether that adds to other gravity or replaces it.
                #[export_group(name = "Gravity", prefix = "gravity_")]
                #[export(enum = (Disabled = 0, Combine = 1, Replace = 3))]
                gravity_space_override: SpaceOverride = extra!(gravities.mode);
                /// Whether it pulls towards a point, and not in one direction.
                #[export]
                gravity_point: bool = extra!(gravities.is_point);
                /// Beyond this distance a point's pull falls with the square of the distance. At 0 it never does.
                #[export(range = (0.0, 1024.0, 0.001, or_greater))]
                gravity_point_unit_distance: Option<Fx> = extra!(gravities.unit_distance);
                /// The point, in the area's own frame.
                #[export]
                gravity_point_center: Linear = extra!(gravities.center);
                /// The direction, along the area's own axes. It is multiplied by `gravity`.
                #[export]
                gravity_direction: Linear = extra!(gravities.direction);
                /// The strength, in units/s².
                #[export]
                gravity: Fx = extra!(gravities.strength);
            }
            methods {
                /// It leaves gravity alone.
                #[constant]
                const SPACE_OVERRIDE_DISABLED: i64 = 0;
                /// Its gravity adds to the rest.
                #[constant]
                const SPACE_OVERRIDE_COMBINE: i64 = 1;
                /// Its gravity replaces the session's, and that of areas with a lower priority.
                #[constant]
                const SPACE_OVERRIDE_REPLACE: i64 = 3;

                /// A body has begun to overlap it.
                #[signal]
                fn body_entered(body: Gd<Node>);
                /// A body no longer overlaps it, or is being despawned.
                #[signal]
                fn body_exited(body: Gd<Node>);
                /// Another area has begun to overlap it.
                #[signal]
                fn area_entered(area: Gd<Node>);
                /// Another area no longer overlaps it, or is being despawned.
                #[signal]
                fn area_exited(area: Gd<Node>);

                /// Whether it detects anything.
                #[func]
                fn is_monitoring(&self) -> bool {
                    self.get_monitoring()
                }

                /// The bodies that overlapped it at the end of the last step, oldest first.
                #[func]
                fn get_overlapping_bodies(&self) -> Array<Gd<Node>> {
                    self.read(|live| Ok(live.nodes_of(live.area()?.overlapping_bodies())))
                }

                /// The areas that overlapped it at the end of the last step, oldest first.
                #[func]
                fn get_overlapping_areas(&self) -> Array<Gd<Node>> {
                    self.read(|live| Ok(live.nodes_of(live.area()?.overlapping_areas())))
                }

                /// Whether any body overlaps it.
                #[func]
                fn has_overlapping_bodies(&self) -> bool {
                    self.read(|live| Ok(live.area()?.overlapping_bodies().next().is_some()))
                }

                /// Whether any area overlaps it.
                #[func]
                fn has_overlapping_areas(&self) -> bool {
                    self.read(|live| Ok(live.area()?.overlapping_areas().next().is_some()))
                }

                /// Whether a body overlaps it.
                #[func]
                fn overlaps_body(&self, body: Variant) -> bool {
                    let body = self.checked("overlaps_body", node_in(&body));
                    body.is_some_and(|body| self.get_overlapping_bodies().contains(&body))
                }

                /// Whether an area overlaps it.
                #[func]
                fn overlaps_area(&self, area: Variant) -> bool {
                    let area = self.checked("overlaps_area", node_in(&area));
                    area.is_some_and(|area| self.get_overlapping_areas().contains(&area))
                }
            }
        }
    };
}

area!(2D);
area!(3D);
