//! What all bodies and areas have.

/// A `physics_class!` with layers, exceptions and combat. Its `last` properties are written after those.
macro_rules! collision_object {
    (2D, $($class:tt)*) => {
        collision_object! { @shared 2D, {} {} $($class)* }
    };
    (3D, $($class:tt)*) => {
        collision_object! {
            @shared 3D,
            {
                /// `Node3D`'s Euler angles in radians, worked out so that they are the same on every machine.
                #[var(get, set)]
                rotation: PhantomVar<Vector3>,
                /// The same in degrees.
                #[var(get, set)]
                rotation_degrees: PhantomVar<Vector3>,
            }
            {
                #[func]
                fn get_rotation(&self) -> Vector3 {
                    euler::get(&self.to_gd().upcast(), euler::Unit::Radians)
                }

                #[func]
                fn set_rotation(&self, euler_radians: Vector3) {
                    self.checked("rotation", euler::set(self.to_gd().upcast(), euler_radians, euler::Unit::Radians));
                }

                #[func]
                fn get_rotation_degrees(&self) -> Vector3 {
                    euler::get(&self.to_gd().upcast(), euler::Unit::Degrees)
                }

                #[func]
                fn set_rotation_degrees(&self, euler_degrees: Vector3) {
                    let outcome = euler::set(self.to_gd().upcast(), euler_degrees, euler::Unit::Degrees);
                    self.checked("rotation_degrees", outcome);
                }

                /// Turns it about its parent's Y axis, by the same amount on every machine.
                #[func]
                fn rotate_y(&self, angle: f64) {
                    self.checked("rotate_y", euler::rotate_y(self.to_gd().upcast(), angle));
                }
            }
            $($class)*
        }
    };
    (
        @shared $dim:tt, { $($dimension_fields:tt)* } { $($dimension_methods:tt)* }
        $(#[$($class_attribute:tt)*])*
        $class:ident = $recipe:expr, warnings = $warnings:expr;
        fields { $($fields:tt)* }
        properties { $($properties:tt)* }
        $(last { $($last:tt)* })?
        methods { $($methods:tt)* }
    ) => {
        fighter! {
            $dim,
            $(#[$($class_attribute)*])*
            $class = $recipe, warnings = $warnings;
            fields { $($dimension_fields)* $($fields)* }
            properties {
                $($properties)*

                /// The layers that it is on.
                #[export_group(name = "Collision", prefix = "collision_")]
                #[export([<flags_ $dim:lower _physics>])]
                collision_layer: Layers = accessors!(body.collision_layer, set_collision_layer as Layers);
                /// The layers that it looks for. A rigid body also collides with bodies that look for it.
                #[export([<flags_ $dim:lower _physics>])]
                collision_mask: Layers = accessors!(body.collision_mask, set_collision_mask as Layers);
            }
            last { $($($last)*)? }
            methods {
                $($dimension_methods)*
                $($methods)*

                /// Whether it is on a layer, numbered from 1 to 32.
                #[func]
                fn get_collision_layer_value(&self, layer_number: i64) -> bool {
                    let bit = self.checked("get_collision_layer_value", layer_bit(layer_number));
                    bit.is_some_and(|bit| self.get_collision_layer() & bit != 0)
                }

                /// Puts it on a layer, numbered from 1 to 32, or takes it off.
                #[func]
                fn set_collision_layer_value(&self, layer_number: i64, value: bool) {
                    if let Some(bit) = self.checked("set_collision_layer_value", layer_bit(layer_number)) {
                        self.set_collision_layer(self.get_collision_layer() & !bit | if value { bit } else { 0 });
                    }
                }

                /// Whether it looks for a layer, numbered from 1 to 32.
                #[func]
                fn get_collision_mask_value(&self, layer_number: i64) -> bool {
                    let bit = self.checked("get_collision_mask_value", layer_bit(layer_number));
                    bit.is_some_and(|bit| self.get_collision_mask() & bit != 0)
                }

                /// Makes it look for a layer, numbered from 1 to 32, or not.
                #[func]
                fn set_collision_mask_value(&self, layer_number: i64, value: bool) {
                    if let Some(bit) = self.checked("set_collision_mask_value", layer_bit(layer_number)) {
                        self.set_collision_mask(self.get_collision_mask() & !bit | if value { bit } else { 0 });
                    }
                }

                /// Lets it and another body or area pass through each other.
                #[func]
                fn add_collision_exception_with(&self, body: Variant) {
                    exceptions::set(self, "add_collision_exception_with", &body, true);
                }

                /// Undoes `add_collision_exception_with`.
                #[func]
                fn remove_collision_exception_with(&self, body: Variant) {
                    exceptions::set(self, "remove_collision_exception_with", &body, false);
                }

                /// The bodies and areas that it passes through.
                #[func]
                fn get_collision_exceptions(&self) -> Array<Gd<Node>> {
                    let listed = |live: &Live<D>| Ok(live.nodes_of(live.body()?.collision_exceptions().iter().copied()));
                    access::read(self.id(), listed).unwrap_or_else(|| exceptions::own_nodes(self.own()))
                }

                /// Places it at a global position at once, as for a respawn. It pushes and hits nothing on the way, is
                /// not drawn in between, and keeps its velocity.
                #[func]
                fn teleport(&self, to: GodotVector) {
                    self.write_motion("teleport", |live| live.body()?.teleport(exact(to)?).done());
                }
            }
        }
    };
}
