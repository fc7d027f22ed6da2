//! What all joints share. As in Godot, body B moves relative to body A, which may be the world.

use super::prelude::*;
use crate::space::Transform;
use crate::stage::Placing;

/// A joint's limits and motor, which keep their values while they are off.
#[derive(Clone, Copy, Default, State)]
pub struct Motion {
    pub is_limited: bool,
    pub lower: Fx,
    pub upper: Fx,
    pub is_driven: bool,
    pub speed: Fx,
}

impl Motion {
    pub fn between(lower: Fx, upper: Fx) -> Self {
        Self { lower, upper, ..Self::default() }
    }

    pub fn apply<D: Space>(&self, live: &mut LiveMut<D>) -> Outcome {
        // Crossed limits are none, as in Godot, so the two can be set in either order.
        let limits = (self.is_limited && self.lower <= self.upper).then_some([self.lower, self.upper]);
        let speed = self.is_driven.then_some(self.speed);
        live.joint()?.configure(|settings| (settings.limits, settings.motor_speed) = (limits, speed)).done()
    }
}

/// Where a joint holds body B. It holds body A at its own origin.
#[derive(Clone, Copy)]
pub enum Anchor {
    Origin,
    /// Along its Y axis, at the distance that this property gives.
    Below(&'static str),
    /// At its `anchor_b`, in B's frame.
    OnBody,
}

pub struct JointRecipe<D: Space> {
    pub kind: JointKind,
    pub anchor: Anchor,
    /// The library's `axis` and `axle` in the frame of the joint's node, if its kind uses them.
    pub axis: Option<D::Vector>,
    pub axle: Option<D::Vector>,
    pub motion: Option<Motion>,
    /// Any other settings. The node is `None` for a sample.
    pub prepare: Prepare<D>,
}

type JointBuilder<D> = Builder<D, kind::Joint>;
type Prepare<D> = fn(Option<&Gd<Node>>, JointBuilder<D>) -> Outcome<JointBuilder<D>>;

impl<D: Space> JointRecipe<D> {
    pub fn new(kind: JointKind) -> Self {
        Self { kind, anchor: Anchor::Origin, axis: None, axle: None, motion: None, prepare: |_, builder| Ok(builder) }
    }
}

/// Reads one of the properties that lay a joint out.
pub fn layout<D: Space, T: Value<D>>(node: &Gd<Node>, property: &str) -> Outcome<T> {
    T::from_script(node.get(property).try_to().unwrap_or_default(), None).map_err(|mistake| mistake.about(property))
}

/// `None` if the path is empty.
fn body_at<D: Space>(node: &Gd<Node>, property: &str, placing: &Placing<D>) -> Outcome<Option<NodeId>> {
    let Some(body) = warnings::joined_body(node, property).map_err(Mistake::new)? else { return Ok(None) };
    placing.cast.id_of::<D>(&body).map(Some).map_err(|mistake| mistake.about(property))
}

impl<D: Space> Recipe<D> for JointRecipe<D>
where
    D::Vector: Value<D>,
{
    const IS_JOINT: bool = true;

    fn add(self, node: &Gd<Node>, world: &mut World<D>, placing: &Placing<D>) -> Outcome<NodeId> {
        let (a, b) = match (body_at(node, "node_a", placing)?, body_at(node, "node_b", placing)?) {
            (a, Some(b)) => (a, b),
            (Some(only), None) => (None, only),
            (None, None) => return Err(Mistake::new(warnings::JOINT_WITHOUT_BODIES)),
        };
        let frame_of = |id: Option<NodeId>| -> Outcome<Transform<D>> {
            Ok(id.map(|id| world.node(id)).transpose()?.map(|node| node.global_transform()).unwrap_or_default())
        };
        let (parent_frame, frame_a) = (frame_of(placing.parent)?, frame_of(a)?);
        let frame = parent_frame * placing.transform;
        let direction_in_a = |own: D::Vector| {
            let global = frame.rotation.rotate(own.scaled(frame.scale.map(Fx::signum)));
            frame_a.rotation.unrotate(global).scaled(frame_a.scale.map(Fx::signum))
        };

        let mut builder = JointBuilder::<D>::new(self.kind, b);
        if let Some(a) = a {
            builder = builder.to(a);
        }
        if let Some(axis) = self.axis {
            builder = builder.axis(direction_in_a(axis));
        }
        if let Some(axle) = self.axle {
            builder = builder.axle(direction_in_a(axle));
        }
        let point_on_b = match self.anchor {
            Anchor::Origin => None,
            Anchor::Below(distance) => Some(frame.to_global(D::Vector::unit(1) * layout::<D, Fx>(node, distance)?)),
            Anchor::OnBody => Some(frame_of(Some(b))?.to_global(layout::<D, D::Vector>(node, "anchor_b")?)),
        };
        // The library holds B where the joint is placed.
        let mut transform = placing.transform;
        if let Some(point) = point_on_b {
            builder = builder.other_anchor(frame_a.to_local(frame.position));
            transform.position = parent_frame.to_local(point);
        }
        Placing { transform, ..*placing }.add(world, (self.prepare)(Some(node), builder)?)
    }

    fn add_sample(self, world: &mut World<D>) -> Outcome<NodeId> {
        let body = world.add(Builder::<D, kind::Rigid>::empty())?;
        (self.prepare)(None, JointBuilder::<D>::new(self.kind, body))?.add_sample(world)
    }

    fn start(&self, live: &mut LiveMut<D>) -> Outcome {
        let Some(motion) = self.motion else { return Ok(()) };
        live.extras.motions.insert(live.id, motion);
        motion.apply(live)
    }
}

/// Sets a property that is read only when the joint is made.
pub fn set_layout<C: Physical>(joint: &C, name: &'static str, value: &impl ToGodot) {
    if !access::is_bound(joint.id()) {
        joint.own().set(name, value);
        existing(Some(joint.id())).into_iter().for_each(|mut node| node.update_configuration_warnings());
    } else {
        let problem = "it cannot change during a match. Despawn the joint, and spawn another";
        joint.write(name, |_| Err::<(), _>(Mistake::new(problem)));
    }
}

/// A `physics_class!` with two bodies. Its `layout` properties are read once, when it enters a match.
macro_rules! joint_class {
    (2D, $($class:tt)*) => {
        joint_class! { @named 2D, disable_collision, $($class)* }
    };
    (3D, $($class:tt)*) => {
        joint_class! { @named 3D, exclude_nodes_from_collision, $($class)* }
    };
    (
        @named $dim:tt, $passes_through:ident,
        $(#[$($class_attribute:tt)*])* $class:ident = $recipe:expr;
        layout { $($layout:tt)* } $($rest:tt)*
    ) => {
        joint_class! {
            @laid_out $dim, $passes_through,
            $(#[$($class_attribute)*])* $class = $recipe;
            layout {
                /// The first body. If only one of the two is set, that one is joined to the world.
                node_a: NodePath = NodePath::default();
                /// The second body, whose motion relative to the first is what limits and motors measure.
                node_b: NodePath = NodePath::default();
                $($layout)*
            }
            $($rest)*
        }
    };
    (
        @laid_out $dim:tt, $passes_through:ident,
        $(#[$($class_attribute:tt)*])* $class:ident = $recipe:expr;
        layout { $($(#[$($attribute:tt)*])* $name:ident: $type:ty = $default:expr;)* }
        properties { $($properties:tt)* }
        $(breaking { $($breaking:tt)* })?
        methods { $($methods:tt)* }
    ) => {
        physics_class! {
            $dim,
            $(#[$($class_attribute)*])*
            $class = $recipe, warnings = warnings::of_joint;
            fields { $($(#[$($attribute)*])* #[export] #[var(get, set)] $name: PhantomVar<$type>,)* }
            properties {
                /// Whether its two bodies pass through each other.
                #[export]
                $passes_through: bool = Access {
                    get: |live| Ok(!live.joint()?.settings().collide_connected),
                    set: |live, passes| live.joint()?.configure(|settings| settings.collide_connected = !passes).done(),
                };
                /// How springy it is, in Hz, whatever the masses: 1 is soft, 5 firm and 20 stiff. At 0 it is rigid.
                #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "Hz"))]
                stiffness: Option<Fx> = setting!(joint.stiffness);
                /// At 0 a springy joint swings for ever, and at 1 it never overshoots.
                #[export(range = (0.0, 2.0, 0.01, or_greater))]
                damping_ratio: Fx = setting!(joint.damping_ratio);

                $($properties)*

                /// The force at which it lets go for good, in kg × units / s². At 0 it never does.
                #[export_group(name = "Breaking", prefix = "break_")]
                #[export(range = (0.0, 100000.0, 0.01, or_greater))]
                break_force: Option<Fx> = setting!(joint.break_force);
                $($($breaking)*)?
            }
            methods {
                $(
                    #[func]
                    fn [<get_ $name>](&self) -> $type {
                        self.own().get(stringify!($name)).unwrap_or_else(|| $default)
                    }

                    #[func]
                    fn [<set_ $name>](&self, value: $type) {
                        joint::set_layout(self, stringify!($name), &value);
                    }
                )*

                $($methods)*

                /// Its load has passed its limit, and it has let go.
                #[signal]
                fn broken();

                /// Whether it has let go.
                #[func]
                fn is_broken(&self) -> bool {
                    self.read(|live| Ok(live.joint()?.is_broken()))
                }

                /// The mean force on body B in its last step awake, in kg × units / s².
                #[func]
                fn get_force(&self) -> GodotVector {
                    self.read(|live| Ok(live.joint()?.force().to_godot()))
                }

                /// The same for the torque, in kg × units² / s².
                #[func]
                fn get_torque(&self) -> GodotAngular {
                    self.read(|live| Ok(live.joint()?.torque().to_godot()))
                }
            }
        }
    };
}

/// A `joint_class!` that carries torque.
macro_rules! rigid_joint_class {
    (
        $dim:tt, $(#[$($class_attribute:tt)*])* $class:ident = $recipe:expr;
        layout $layout:tt properties $properties:tt methods $methods:tt
    ) => {
        joint_class! {
            $dim, $(#[$($class_attribute)*])* $class = $recipe;
            layout $layout
            properties $properties
            breaking {
                /// The torque at which it lets go for good, in kg × units² / s². At 0 it never does.
                #[export(range = (0.0, 100000.0, 0.01, or_greater))]
                break_torque: Option<Fx> = setting!(joint.break_torque);
            }
            methods $methods
        }
    };
}
