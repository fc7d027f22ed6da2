//! Hitboxes and hurtboxes. In the world each is a plain node with shapes, from which each step takes its body's `BoxSet`.

use std::collections::BTreeMap;
use std::iter::successors;

use super::prelude::*;
use crate::space::Transform;
use crate::stage::{Cast, Placing};
use crate::state::ActorId;

#[derive(Clone, Copy, State)]
pub struct BoxSettings {
    kind: BoxKind,
    body: NodeId,
    /// It is the library's tag, so that hits name the box's node, and a swing is swept from that same node.
    actor: ActorId,
    is_active: bool,
    tag: u32,
    types: HitTypes,
    open_to: HitTypes,
    immune_to: HitTypes,
}

impl Default for BoxSettings {
    fn default() -> Self {
        let (body, actor, tag, open_to, immune_to) = Default::default();
        Self { kind: BoxKind::Hit, body, actor, is_active: true, tag, types: HitTypes::MID, open_to, immune_to }
    }
}

impl BoxSettings {
    /// The world hears of them before each step.
    fn apply<D: Space>(&self, _: &mut LiveMut<D>) -> Outcome {
        Ok(())
    }
}

/// A node and its ancestors, the nearest first.
fn lineage<D: Space>(world: &World<D>, id: NodeId) -> impl Iterator<Item = NodeId> {
    successors(Some(id), |&id| world.node(id).ok()?.parent())
}

struct BoxRecipe(BoxKind);

impl<D: Space> Recipe<D> for BoxRecipe {
    fn add(self, _: &Gd<Node>, world: &mut World<D>, placing: &Placing<D>) -> Outcome<NodeId> {
        placing.add(world, Builder::<D, kind::Any>::new())
    }

    fn add_sample(self, world: &mut World<D>) -> Outcome<NodeId> {
        let body = world.add(Builder::<D, kind::Area>::empty())?;
        Ok(world.add_child(body, Builder::<D, kind::Any>::new())?)
    }

    fn start(&self, live: &mut LiveMut<D>) -> Outcome {
        let body = lineage(live.world, live.id).find(|&id| live.world.body(id).is_ok());
        let body = body.ok_or_else(|| Mistake::new(warnings::BOX_WITHOUT_BODY))?;
        let actor = live.cast.and_then(|cast| cast.actor_of::<D>(live.id)).unwrap_or_default();
        live.extras.boxes.insert(live.id, BoxSettings { kind: self.0, body, actor, ..BoxSettings::default() });
        Ok(())
    }
}

/// Gives each body the boxes that its nodes now describe. A set is baked again only if it has changed.
pub fn update_sets<D: Space>(world: &mut World<D>, extras: &Extras<D>, cast: &Cast) {
    let mut sets: BTreeMap<NodeId, Vec<CombatBox<D>>> = BTreeMap::new();
    for (&id, settings) in &extras.boxes {
        let set = sets.entry(settings.body).or_default();
        if settings.is_active && world.node(id).is_ok_and(|node| node.can_process()) {
            add_boxes(world, id, settings, set).unwrap_or_else(|mistake| report(mistake, settings.actor, cast));
        }
    }
    for (id, mut boxes) in sets {
        let Ok(mut body) = world.body_mut(id) else { continue };
        if body.combat().boxes.boxes() == boxes {
            continue;
        }
        let set = BoxSet::new(boxes.iter().cloned()).or_else(|_| {
            // One bad shape must not take the body's other boxes with it.
            boxes.retain(|one| BoxSet::new([one.clone()]).map_err(|error| report(error.into(), one.tag, cast)).is_ok());
            BoxSet::new(boxes.iter().cloned())
        });
        match set {
            Ok(set) => body.set_boxes(&set),
            Err(error) => report(error.into(), boxes[0].tag, cast),
        }
    }
}

fn report(mistake: Mistake, actor: ActorId, cast: &Cast) {
    if let Some(node) = cast.node_of_actor(actor) {
        mistake.at(node.instance_id()).report();
    }
}

fn add_boxes<D: Space>(world: &World<D>, id: NodeId, settings: &BoxSettings, set: &mut Vec<CombatBox<D>>) -> Outcome {
    let mut frame = Transform::<D>::default();
    for link in lineage(world, id).take_while(|&link| link != settings.body) {
        frame = world.node(link)?.transform() * frame;
    }
    let node = world.node(id)?;
    for shape in node.children().filter_map(|child| world.collision_shape(child).ok()) {
        if shape.is_disabled() {
            continue;
        }
        let placed = frame * shape.transform();
        if placed.scale != D::Vector::splat(Fx::ONE) {
            return Err(Mistake::new(warnings::SCALED_BOX));
        }
        let mut one = CombatBox::hit(shape.shape().clone()).tag(settings.actor).immune_to(settings.immune_to);
        (one.kind, one.pose, one.types) = (settings.kind, placed.pose(), settings.types);
        one.open_to = Some(settings.open_to).filter(|types| !types.is_empty());
        set.push(one);
    }
    Ok(())
}

macro_rules! combat_box {
    ($dim:tt, $(#[$($class_attribute:tt)*])* $class:ident = $kind:ident; properties { $($properties:tt)* } methods $methods:tt) => {
        physics_class! {
            $dim,
            $(#[$($class_attribute)*])*
            ///
            /// Put it below a body or an area, placed as for facing right, and give it convex collision shapes as
            /// children. Ticks may switch, move and turn it, and that rolls back. It cannot be scaled.
            $class = BoxRecipe(BoxKind::$kind), warnings = warnings::of_box;
            fields {}
            properties {
                /// Whether it takes part in this tick's hits.
                #[export]
                active: bool = extra!(boxes.is_active);
                /// A number of your own, such as a move or a limb, which hits report.
                #[export(range = (0.0, 100.0, or_greater))]
                tag: u32 = extra!(boxes.tag);
                $($properties)*
                /// If any are set, it meets only hitboxes that have one of these types.
                #[export(flags = (High, Mid, Low, Throw, Projectile))]
                open_to: HitTypes = extra!(boxes.open_to);
                /// It meets no hitbox that has one of these types.
                #[export(flags = (High, Mid, Low, Throw, Projectile))]
                immune_to: HitTypes = extra!(boxes.immune_to);
            }
            methods $methods
        }
    };
}

macro_rules! combat_boxes {
    ($dim:tt) => {
        combat_box! {
            $dim,
            /// The part of an attack that hits.
            DetHitbox = Hit;
            properties {
                /// What sort of attack it is. Bits 5 to 31 are for types of your own.
                #[export(flags = (High, Mid, Low, Throw, Projectile))]
                types: HitTypes = extra!(boxes.types);
            }
            methods {
                /// An attack at head height.
                #[constant]
                const TYPE_HIGH: i64 = 1;
                /// An ordinary attack.
                #[constant]
                const TYPE_MID: i64 = 2;
                /// An attack at the legs.
                #[constant]
                const TYPE_LOW: i64 = 4;
                /// A throw, which clashes only with other throws.
                #[constant]
                const TYPE_THROW: i64 = 8;
                /// A projectile.
                #[constant]
                const TYPE_PROJECTILE: i64 = 16;
                /// Every type, your own included.
                #[constant]
                const TYPE_ALL: i64 = 4294967295;
            }
        }

        combat_box! {
            $dim,
            /// The part of a fighter that can be hit.
            DetHurtbox = Hurt;
            properties {}
            methods {}
        }
    };
}

combat_boxes!(2D);
combat_boxes!(3D);
