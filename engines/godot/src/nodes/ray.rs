//! Ray nodes.

use super::prelude::*;

fn last_hit<D: Space>(live: &Live<D>) -> Outcome<Option<QueryHit<D::Vector>>> {
    Ok(live.ray()?.hit().or(live.extras.forced_hits.get(&live.id).copied()))
}

/// As in Godot, a ray that is not enabled casts on demand. The world keeps no result for such a ray.
fn force_update<D: Space>(live: &mut LiveMut<D>) -> Outcome {
    let mut ray = live.ray()?;
    if ray.settings().enabled {
        ray.force_raycast_update();
        return Ok(());
    }
    set_enabled(live, true)?;
    let hit = live.ray()?.force_raycast_update();
    set_enabled(live, false)?;
    live.extras.forced_hits.extend(hit.map(|hit| (live.id, hit)));
    Ok(())
}

fn set_enabled<D: Space>(live: &mut LiveMut<D>, is_enabled: bool) -> Outcome {
    live.extras.forced_hits.remove(&live.id);
    live.ray()?.configure(|settings| settings.enabled = is_enabled).done()
}

macro_rules! ray_cast {
    ($dim:tt) => {
        physics_class! {
            $dim,
            /// A ray that finds the first body between its origin and `target_position`.
            ///
            /// It casts once in each tick, after all scripts have run and before bodies move. For a result at once,
            /// call `force_raycast_update`.
            DetRayCast = Builder::<D, kind::Ray>::new(RayCastSettings::<D>::default().target_position),
                warnings = |_| Vec::new();
            fields {}
            properties {
                /// Whether it casts in each tick.
                #[export]
                enabled: bool = Access { get: |live| Ok(live.ray()?.settings().enabled), set: set_enabled };
                /// Whether it passes through its parent.
                #[export]
                exclude_parent: bool = setting!(ray.exclude_parent);
                /// Where it ends, in its own frame.
                #[export]
                target_position: Linear = setting!(ray.target_position);
                /// The layers that it hits.
                #[export([<flags_ $dim:lower _physics>])]
                collision_mask: Layers = setting!(ray.collision_mask);
                /// Whether it hits a convex shape that it starts inside. The normal is then zero.
                #[export]
                hit_from_inside: bool = setting!(ray.hit_from_inside);
                /// Whether it hits areas.
                #[export_group(name = "Collide With", prefix = "collide_with_")]
                #[export]
                collide_with_areas: bool = setting!(ray.collide_with_areas);
                /// Whether it hits bodies.
                #[export]
                collide_with_bodies: bool = setting!(ray.collide_with_bodies);
            }
            methods {
                /// Casts now, even if it is not `enabled`.
                #[func]
                fn force_raycast_update(&self) {
                    self.write_motion("force_raycast_update", force_update);
                }

                /// Whether its last cast hit anything.
                #[func]
                fn is_colliding(&self) -> bool {
                    self.read(|live| Ok(last_hit(live)?.is_some()))
                }

                /// What it hit, or null.
                #[func]
                fn get_collider(&self) -> Option<Gd<Node>> {
                    self.read(|live| Ok(last_hit(live)?.and_then(|hit| live.node_of(hit.collider.body))))
                }

                /// The global point that it hit.
                #[func]
                fn get_collision_point(&self) -> GodotVector {
                    self.read(|live| Ok(last_hit(live)?.map(|hit| hit.position.to_godot()).unwrap_or_default()))
                }

                /// The outward normal of the surface that it hit.
                #[func]
                fn get_collision_normal(&self) -> GodotVector {
                    self.read(|live| Ok(last_hit(live)?.map(|hit| hit.normal.to_godot()).unwrap_or_default()))
                }

                /// Lets it pass through a body or an area.
                #[func]
                fn add_exception(&self, node: Variant) {
                    exceptions::set(self, "add_exception", &node, true);
                }

                /// Undoes `add_exception`.
                #[func]
                fn remove_exception(&self, node: Variant) {
                    exceptions::set(self, "remove_exception", &node, false);
                }

                /// Undoes every `add_exception`.
                #[func]
                fn clear_exceptions(&self) {
                    if access::is_bound(self.id()) {
                        self.write("clear_exceptions", |live| live.ray()?.configure(|ray| ray.exceptions.clear()).done());
                    } else {
                        self.own().exceptions.take();
                    }
                }

                /// Whether it hits a layer, numbered from 1 to 32.
                #[func]
                fn get_collision_mask_value(&self, layer_number: i64) -> bool {
                    let bit = self.checked("get_collision_mask_value", layer_bit(layer_number));
                    bit.is_some_and(|bit| self.get_collision_mask() & bit != 0)
                }

                /// Makes it hit a layer, numbered from 1 to 32, or not.
                #[func]
                fn set_collision_mask_value(&self, layer_number: i64, value: bool) {
                    if let Some(bit) = self.checked("set_collision_mask_value", layer_bit(layer_number)) {
                        self.set_collision_mask(self.get_collision_mask() & !bit | if value { bit } else { 0 });
                    }
                }
            }
        }
    };
}

ray_cast!(2D);
ray_cast!(3D);
