//! How a body or an area fights.

use super::prelude::*;

/// A pushbox, which keeps its other settings while it has no size.
#[derive(Clone, Copy, State)]
pub struct PushboxSettings<D: Dimension> {
    pub size: D::Vector,
    pub offset: D::Vector,
    pub weight: Fx,
    pub immovable: bool,
    pub pass_through: bool,
    pub soft_speed: Option<Fx>,
}

impl<D: Dimension> Default for PushboxSettings<D> {
    fn default() -> Self {
        let Pushbox { size, offset, weight, immovable, pass_through, soft_speed, .. } = Pushbox::new(D::Vector::ZERO);
        Self { size, offset, weight, immovable, pass_through, soft_speed }
    }
}

impl<D: Space> PushboxSettings<D> {
    pub fn apply(&self, live: &mut LiveMut<D>) -> Outcome {
        // The inspector sets one extent at a time, so a box that is still flat is none, and no mistake.
        let is_flat = (0..D::Vector::AXES).any(|axis| self.size.axis(axis) == Fx::ZERO);
        let size = if is_flat { D::Vector::splat(Fx::ONE) } else { self.size };
        let mut pushbox = Pushbox::new(size).offset(self.offset).weight(self.weight);
        (pushbox.immovable, pushbox.pass_through, pushbox.soft_speed) =
            (self.immovable, self.pass_through, self.soft_speed);
        // The world checks the other settings even so.
        live.body()?.set_pushbox(Some(pushbox))?;
        if is_flat { live.body()?.set_pushbox(None).done() } else { Ok(()) }
    }
}

/// A property that is a field of a body's combat settings.
macro_rules! combat_setting {
    ($field:ident) => {
        Access {
            get: |live| Ok(live.body()?.combat().$field),
            set: |live, value| live.body()?.configure_combat(|settings| settings.$field = value).done(),
        }
    };
}

/// A `physics_class!` with the properties, methods and signals of combat.
macro_rules! fighter {
    (
        $dim:tt,
        $(#[$($class_attribute:tt)*])*
        $class:ident = $recipe:expr, warnings = $warnings:expr;
        fields { $($fields:tt)* }
        properties { $($properties:tt)* }
        last { $($last:tt)* }
        methods { $($methods:tt)* }
    ) => {
        physics_class! {
            $dim,
            $(#[$($class_attribute)*])*
            $class = $recipe, warnings = $warnings;
            fields { $($fields)* }
            properties {
                $($properties)*

                /// Which way along X its boxes point: 1 for right, as they are placed, or -1 to mirror them.
                #[export_group(name = "Combat")]
                #[export(enum = (Right = 1, Left = -1))]
                facing: Facing = accessors!(body.facing, set_facing);
                /// Members of one team never hit each other. 0 is no team.
                #[export(range = (0.0, 16.0, or_greater))]
                team: u32 = combat_setting!(team);
                /// Whose projectile it is. It never hits that node, or anything else of that owner's. A change rearms it.
                #[export]
                combat_owner: Option<NodeId> = accessors!(body.owner, set_owner);
                /// Whether its boxes are tested all along its move, as a fast projectile needs.
                #[export]
                swept: bool = combat_setting!(swept);
                /// Whether each hitbox is tested all the way from its place in the last tick, as a fast swing needs.
                #[export]
                swept_hitboxes: bool = combat_setting!(swept_hitboxes);
                /// The types of attack that pass through its hurtboxes.
                #[export(flags = (High, Mid, Low, Throw, Projectile))]
                intangible: HitTypes = accessors!(body.intangible, set_intangible);
                /// How fast its time passes: 0, or from 0.01 to 100.
                #[export(range = (0.0, 100.0, 0.01))]
                time_scale: Fx = accessors!(body.time_scale, set_time_scale);
                /// For how many more ticks it is frozen. It keeps its velocity, and can still hit and be hit.
                hit_stop: u32 = accessors!(body.hit_stop, set_hit_stop);

                /// The size of the upright box that keeps fighters from standing in each other. At zero it has none.
                #[export_group(name = "Pushbox", prefix = "pushbox_")]
                #[export]
                pushbox_size: Linear = extra!(pushboxes.size);
                /// From its origin to the center of its pushbox, when it faces right.
                #[export]
                pushbox_offset: Linear = extra!(pushboxes.offset);
                /// A pushbox of twice the weight gives way half as far.
                #[export(range = (0.001, 1000.0, 0.001, exp))]
                pushbox_weight: Fx = extra!(pushboxes.weight);
                /// Whether its pushbox never gives way.
                #[export]
                pushbox_immovable: bool = extra!(pushboxes.immovable);
                /// Whether its pushbox passes through others, as in a roll.
                #[export]
                pushbox_pass_through: bool = extra!(pushboxes.pass_through);
                /// Above 0, its pushbox may overlap others, and is eased out of them at this many units/s.
                #[export(range = (0.0, 1000.0, 0.001, or_greater))]
                pushbox_soft_speed: Option<Fx> = extra!(pushboxes.soft_speed);

                $($last)*
            }
            methods {
                $($methods)*

                /// One of its hitboxes has met a hurtbox. An attack hits each target once.
                #[signal]
                fn hit_landed(hit: Gd<[<DetHit $dim>]>);
                /// A hitbox has met one of its hurtboxes. It follows the attacker's `hit_landed`.
                #[signal]
                fn hit_taken(hit: Gd<[<DetHit $dim>]>);
                /// One of its hitboxes has met another's. Each side hears of it as the attacker.
                #[signal]
                fn hit_clashed(hit: Gd<[<DetHit $dim>]>);

                /// Lets its attack hit again what it has already hit. A tick without an active hitbox does that too.
                #[func]
                fn rearm(&self) {
                    self.write("rearm", |live| live.body()?.rearm().done());
                }

                /// Sets `intangible` for a number of ticks, which do not count down in hit-stop.
                #[func]
                fn set_intangible_for(&self, types: i64, ticks: i64) {
                    self.write("set_intangible_for", |live| {
                        live.body()?.set_intangible_for(hit_types(types), whole(ticks)?).done()
                    });
                }

                /// How many of those ticks are left.
                #[func]
                fn get_intangible_ticks(&self) -> i64 {
                    self.read(|live| Ok(live.body()?.intangible_ticks().unwrap_or_default().into()))
                }

                /// Shifts its pushbox sideways once its hit-stop is over. What a wall stops of that shifts the attacker.
                #[func]
                fn push_back(&self, motion: GodotVector, attacker: Variant) {
                    self.write("push_back", |live| {
                        let attacker = live.read().id_of(&attacker)?;
                        live.body()?.push_back(exact(motion)?, attacker).done()
                    });
                }

                /// Holds a character or a rigid body at an offset, given as for facing right, until `release`.
                #[func]
                fn grab(&self, target: Variant, offset: GodotVector) {
                    self.write_with_others("grab", |live| {
                        let target = live.read().id_of(&target)?;
                        live.body()?.grab(target, exact(offset)?).done()
                    });
                }

                /// Lets go of all that it holds. To throw a body, set its velocity afterwards.
                #[func]
                fn release(&self) {
                    self.write_with_others("release", |live| live.body()?.release().done());
                }

                /// Makes its holder let go of it.
                #[func]
                fn break_free(&self) {
                    self.write_with_others("break_free", |live| live.body()?.break_free().done());
                }

                /// The body that has grabbed it, or null.
                #[func]
                fn get_held_by(&self) -> Option<Gd<Node>> {
                    self.read(|live| Ok(live.body()?.held_by().and_then(|holder| live.node_of(holder))))
                }
            }
        }
    };
}
