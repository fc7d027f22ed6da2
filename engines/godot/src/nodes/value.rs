//! The library's values as scripts see them.

use detsim::d3::Fx;
use detsim::fixmath::{Vec2, Vec3};
use detsim::physics::{Facing, HitTypes, MotionMode, NodeId, PlatformOnLeave};
use godot::meta::FromGodot;
use godot::prelude::*;

use crate::mistake::{Mistake, Outcome};
use crate::numbers::Exact;
use crate::space::Space;
use crate::stage::Cast;

/// The type of a property. `cast` is `None` outside a match.
pub trait Value<D: Space>: Sized {
    type Script: ToGodot + FromGodot + Clone + Default + PartialEq;

    fn from_script(value: Self::Script, cast: Option<&Cast>) -> Outcome<Self>;
    fn to_script(self, cast: Option<&Cast>) -> Self::Script;
}

macro_rules! value {
    ($own:ty as $script:ty, $from_script:expr, $to_script:expr) => {
        impl<D: Space> Value<D> for $own {
            type Script = $script;

            fn from_script(value: $script, _: Option<&Cast>) -> Outcome<Self> {
                let convert: fn($script) -> Outcome<Self> = $from_script;
                convert(value)
            }

            fn to_script(self, _: Option<&Cast>) -> $script {
                let convert: fn(Self) -> $script = $to_script;
                convert(self)
            }
        }
    };
}

/// An enum, by the numbers that Godot has for its variants.
macro_rules! choice {
    ($own:ty { $($variant:ident = $number:literal),* }) => {
        impl<D: $crate::space::Space> $crate::nodes::value::Value<D> for $own {
            type Script = i64;

            fn from_script(value: i64, _: Option<&$crate::stage::Cast>) -> Outcome<Self> {
                match value {
                    $($number => Ok(Self::$variant),)*
                    _ => Err(Mistake::new(format!("{value} is not one of {:?}", [$($number),*]))),
                }
            }

            fn to_script(self, _: Option<&$crate::stage::Cast>) -> i64 {
                [$((Self::$variant, $number)),*].into_iter().find(|(own, _)| *own == self).map_or(0, |(_, number)| number)
            }
        }
    };
}
pub(super) use choice;

/// A set of layers. As in Godot, only the low 32 bits of a number count, so that `~1` is every layer but the first.
#[derive(Clone, Copy)]
pub struct Layers(pub u32);

impl From<u32> for Layers {
    fn from(bits: u32) -> Self {
        Self(bits)
    }
}

impl From<Layers> for u32 {
    fn from(layers: Layers) -> Self {
        layers.0
    }
}

value!(bool as bool, Ok, |flag| flag);
value!(Fx as f64, Fx::from_godot, Exact::to_godot);
value!(Vec2 as Vector2, <Vec2 as Exact>::from_godot, Exact::to_godot);
value!(Vec3 as Vector3, <Vec3 as Exact>::from_godot, Exact::to_godot);
value!(u8 as i64, whole, i64::from);
value!(u32 as i64, whole, i64::from);
value!(i32 as i64, whole, i64::from);
value!(Layers as i64, |bits| Ok(Layers(bits as u32)), |layers| layers.0.into());
value!(HitTypes as i64, |bits| Ok(hit_types(bits)), |types| types.bits().into());
// A limit that 0 turns off.
value!(
    Option<Fx> as f64,
    |limit| Ok(Some(Fx::from_godot(limit)?).filter(|_| limit != 0.0)),
    |limit| limit.unwrap_or_default().to_f64()
);
choice!(Facing { Right = 1, Left = -1 });
choice!(MotionMode { Grounded = 0, Floating = 1 });
choice!(PlatformOnLeave { AddVelocity = 0, AddUpwardVelocity = 1, DoNothing = 2 });

impl<D: Space> Value<D> for Option<NodeId> {
    type Script = Option<Gd<Node>>;

    fn from_script(node: Option<Gd<Node>>, cast: Option<&Cast>) -> Outcome<Self> {
        node.zip(cast).map(|(node, cast)| cast.id_of::<D>(&node)).transpose()
    }

    fn to_script(self, cast: Option<&Cast>) -> Option<Gd<Node>> {
        cast?.node_of::<D>(self?)
    }
}

pub fn whole<T: TryFrom<i64>>(number: i64) -> Outcome<T> {
    T::try_from(number).map_err(|_| Mistake::new(format!("{number} is out of range")))
}

pub fn hit_types(bits: i64) -> HitTypes {
    HitTypes::from_bits_retain(bits as u32)
}

/// A number or a vector from a script, in fixed point.
pub fn exact<T: Exact>(value: T::Godot) -> Outcome<T> {
    T::from_godot(value)
}

/// Nodes are passed as variants, because only a variant can tell that its node has been freed.
pub fn node_in(argument: &Variant) -> Outcome<Gd<Node>> {
    argument.try_to().map_err(|_| Mistake::new("it needs a node that is not null, and has not been freed"))
}

/// The bit of a layer that is numbered from 1 to 32.
pub fn layer_bit(number: i64) -> Outcome<i64> {
    let bit = (1..=32).contains(&number).then(|| 1 << (number - 1));
    bit.ok_or_else(|| Mistake::new(format!("layers are numbered from 1 to 32, so there is no layer {number}")))
}
