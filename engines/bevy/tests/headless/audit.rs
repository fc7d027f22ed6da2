//! Dresses each new entity as a game would, and checks that the entities are exactly the world's bodies.

use std::collections::BTreeMap;

use bevy_app::App;
use bevy_detsim::{Bodies, Body, HasWorld};
use bevy_ecs::prelude::*;
use detsim::physics::{BodyMode, NodeId};

/// Stands for a sprite, on a child of the body's entity.
#[derive(Component)]
pub struct Sprite;

/// What has been seen so far.
#[derive(Resource, Default)]
pub struct Audit {
    /// The look of each entity's body when the entity first appeared.
    dressed_as: BTreeMap<Entity, String>,
    last_look: BTreeMap<NodeId, String>,
    /// How often an id was another body's than in the frame before.
    pub reused_ids: u32,
    pub spawned: u32,
}

pub fn plugin<S: HasWorld>(app: &mut App) {
    let dress = |added: On<Add, Body>, found: Query<&Body>, bodies: Res<Bodies<S>>, mut commands: Commands| {
        assert_eq!(bodies.entity(found.get(added.entity).unwrap().id()), Some(added.entity));
        commands.entity(added.entity).with_child(Sprite);
        commands.queue(|world: &mut World| world.resource_mut::<Audit>().spawned += 1);
    };
    app.init_resource::<Audit>().add_observer(dress);
}

/// The owner and shape of each body.
fn looks<S: HasWorld>(state: &S) -> BTreeMap<NodeId, String> {
    let world = state.world();
    let look = |id| {
        let body = world.body(id).ok()?;
        let is_ball = world.rigid_body(id).is_ok_and(|body| body.settings().mode == BodyMode::Dynamic);
        let shape = world.collision_shape(body.shapes().next()?).unwrap().shape().clone();
        Some((id, format!("{:?} {shape:?}", is_ball.then(|| body.user_data()))))
    };
    world.nodes().filter_map(look).collect()
}

pub fn check<S: HasWorld>(app: &mut App, state: Option<&S>) {
    let (world, looks) = (app.world_mut(), state.map(looks).unwrap_or_default());
    let mut entities: Vec<_> = world.query::<(&Body, Entity)>().iter(world).map(|(body, own)| (*body, own)).collect();
    entities.sort_by_key(|(body, _)| body.id());

    assert!(entities.iter().map(|(body, _)| body.id()).eq(looks.keys().copied()), "one entity for each body");
    assert!(entities.iter().map(|(body, entity)| (body.id(), *entity)).eq(world.resource::<Bodies<S>>().iter()));
    assert_eq!(world.query::<&Sprite>().iter(world).count(), looks.len(), "children go with their parents");

    let mut audit = world.resource_mut::<Audit>();
    for (body, entity) in entities {
        let look = &looks[&body.id()];
        assert_eq!(audit.dressed_as.entry(entity).or_insert(look.clone()), look, "{} has a stale entity", body.id());
        assert_eq!(body.user_data(), state.unwrap().world().node(body.id()).unwrap().user_data());
        audit.reused_ids += u32::from(audit.last_look.get(&body.id()).is_some_and(|last| last != look));
    }
    audit.last_look = looks;
}
