//! What scripts are told of a hit.

use super::prelude::*;
use crate::stage::Cast;

/// A hit with its nodes.
pub struct Report<D: Space> {
    hit: Hit<D::Vector>,
    attacker: Option<InstanceId>,
    target: Option<InstanceId>,
    owner: Option<InstanceId>,
    /// The attacker's box and the target's, each with its tag.
    boxes: [(Option<InstanceId>, i64); 2],
}

/// Emits the signals of a hit. The state is not borrowed, so handlers may use it.
pub fn announce_hit<D: Space>(hit: Hit<D::Vector>, cast: &Cast) {
    let instance = |id: NodeId| cast.node_of::<D>(id).map(|node| node.instance_id());
    let boxes = [hit.attacker_tag, hit.target_tag].map(|actor| {
        let node = cast.node_of_actor(actor);
        (node.as_ref().map(Gd::instance_id), node.and_then(|node| node.get("tag").try_to().ok()).unwrap_or_default())
    });
    let (attacker, target, owner) = (instance(hit.attacker), instance(hit.target), hit.owner.and_then(instance));
    let arguments = [D::new_hit(Report { hit, attacker, target, owner, boxes })];
    if hit.kind == HitKind::Clash {
        emit(existing(attacker), "hit_clashed", &arguments);
    } else {
        emit(existing(attacker), "hit_landed", &arguments);
        emit(existing(target), "hit_taken", &arguments);
    }
}

macro_rules! hit_class {
    ($dim:tt) => {
        hit_class! {
            $dim, report,
            /// The body or area whose hitbox it is.
            attacker: Option<Gd<Node>> = existing(report.attacker);
            /// The body or area whose box it met.
            target: Option<Gd<Node>> = existing(report.target);
            /// The attacker's `combat_owner`, or null.
            combat_owner: Option<Gd<Node>> = existing(report.owner);
            /// The attacker's hitbox.
            attacker_box: Option<Gd<Node>> = existing(report.boxes[0].0);
            /// The target's hurtbox, or in a clash its hitbox.
            target_box: Option<Gd<Node>> = existing(report.boxes[1].0);
            /// The `tag` of the attacker's box.
            attacker_tag: i64 = report.boxes[0].1;
            /// The `tag` of the target's box.
            target_tag: i64 = report.boxes[1].1;
            /// The `types` of the attacker's box.
            types: i64 = report.hit.types.bits().into();
            /// The global point where they met, for a spark.
            position: GodotVector = report.hit.position.to_godot();
            /// How far through the tick they met, from 0 to 1. It is 1 unless either is swept.
            fraction: f64 = report.hit.fraction.to_f64();
            /// Whether the target hit the attacker in the same tick.
            is_trade: bool = report.hit.kind == HitKind::Trade;
        }
    };
    ($dim:tt, $report:ident, $($(#[$($attribute:tt)*])* $name:ident: $type:ty = $value:expr;)*) => {
        in_dimension! {
            DetHit, $dim,

            /// One attack that met one target.
            ///
            /// All of a tick's hits are found before the first is told, so reacting to one never cancels another.
            #[derive(GodotClass)]
            #[class(no_init)]
            pub struct [<DetHit $dim>] {
                $($(#[$($attribute)*])* #[var(get, no_set)] $name: PhantomVar<$type>,)*
                report: Report<D>,
            }

            impl [<DetHit $dim>] {
                pub fn new(report: Report<D>) -> Gd<Self> {
                    Gd::from_object(Self { $($name: PhantomVar::default(),)* report })
                }
            }

            #[godot_api]
            impl [<DetHit $dim>] {
                $(
                    #[func]
                    fn [<get_ $name>](&self) -> $type {
                        let $report = &self.report;
                        $value
                    }
                )*
            }
        }
    };
}

hit_class!(2D);
hit_class!(3D);
