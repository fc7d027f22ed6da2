//! Box2D, through its C interface.
#![expect(unsafe_code, reason = "bindings to a C engine")]

use std::ffi::c_void;

use boxdd_sys::ffi::*;

use crate::game::Engine;
use crate::rollback::Snapshots;
use crate::scene::*;

const SOLID: u64 = 1;
const UNSEEN_BY_MOVERS: u64 = 2;
const UPRIGHT: b2Rot = b2Rot { c: 1.0, s: 0.0 };
const SPINE: f32 = CHARACTER_HALF_HEIGHT - CHARACTER_RADIUS;
const CAPSULE: b2Capsule =
    b2Capsule { center1: vec([0.0, -SPINE, 0.0]), center2: vec([0.0, SPINE, 0.0]), radius: CHARACTER_RADIUS };

const fn vec(v: V) -> b2Vec2 {
    b2Vec2 { x: v[0], y: v[1] }
}

/// Its ids all belong to `world`, and nothing is destroyed before that is dropped, so they stay valid.
pub struct Box2d {
    world: b2WorldId,
    bodies: Vec<b2BodyId>,
    characters: Vec<b2BodyId>,
    drums: Vec<b2BodyId>,
    planes: Vec<b2CollisionPlane>,
    buffer: Vec<u8>,
}

/// # Safety
/// `body` must be valid.
unsafe fn attach(body: b2BodyId, def: &b2ShapeDef, at: V, shape: Shape) {
    // SAFETY: the caller vouches for the body, and the engine copies the definitions.
    unsafe {
        let polygon =
            |half: V, turn| b2CreatePolygonShape(body, def, &b2MakeOffsetBox(half[0], half[1], vec(at), turn));
        match shape {
            Shape::Box(half) => polygon(half, UPRIGHT),
            Shape::Ramp(half) => polygon(half, b2Rot { c: RAMP_SINE.asin().cos(), s: RAMP_SINE }),
            Shape::Ball(radius) => b2CreateCircleShape(body, def, &b2Circle { center: vec(at), radius }),
        };
    }
}

/// # Safety
/// `hit` must be valid, and `planes` must point to a `Vec<b2CollisionPlane>` that nothing else is using.
unsafe extern "C" fn gather(_: b2ShapeId, hit: *const b2PlaneResult, planes: *mut c_void) -> bool {
    // SAFETY: as the caller promises.
    let (planes, plane) = unsafe { (&mut *planes.cast::<Vec<b2CollisionPlane>>(), (*hit).plane) };
    planes.push(b2CollisionPlane { plane, pushLimit: f32::MAX, push: 0.0, clipVelocity: true });
    true
}

#[derive(Default)]
pub struct Bytes {
    buffer: Vec<u8>,
    /// How much of it is in use.
    len: usize,
}

impl Bytes {
    /// # Safety
    /// `world` must be valid.
    pub unsafe fn save(&mut self, world: b2WorldId) {
        loop {
            // SAFETY: the engine writes at most the length given, and returns the length that it needs.
            self.len = unsafe { b2World_Snapshot(world, self.buffer.as_mut_ptr(), self.buffer.len() as i32) } as usize;
            if self.len <= self.buffer.len() {
                return;
            }
            self.buffer.resize(self.len + self.len / 4, 0);
        }
    }

    /// # Safety
    /// `world` must be valid, and the one that was saved.
    pub unsafe fn restore(&self, world: b2WorldId) {
        // SAFETY: `save` wrote these bytes, from this world.
        assert!(unsafe { b2World_Restore(world, self.buffer.as_ptr(), self.len as i32) });
    }
}

/// # Safety
/// The ids must be valid.
pub unsafe fn hash_poses<'a>(buffer: &mut Vec<u8>, bodies: impl Iterator<Item = &'a b2BodyId>) -> [u8; 32] {
    let poses = bodies.flat_map(|&id| {
        // SAFETY: as the caller promises.
        let (t, v, w) =
            unsafe { (b2Body_GetTransform(id), b2Body_GetLinearVelocity(id), b2Body_GetAngularVelocity(id)) };
        [t.p.x, t.p.y, t.q.c, t.q.s, v.x, v.y, w]
    });
    super::hash_floats(buffer, poses)
}

impl Snapshots for Box2d {
    type Snapshot = Bytes;

    fn save(&mut self, into: &mut Bytes) {
        // SAFETY: the id is valid.
        unsafe { into.save(self.world) }
    }

    fn restore(&mut self, from: &Bytes) {
        // SAFETY: the id is valid, and a game restores only its own snapshots.
        unsafe { from.restore(self.world) }
    }

    fn checksum(&mut self) -> [u8; 32] {
        // SAFETY: the ids are valid.
        unsafe { hash_poses(&mut self.buffer, self.bodies.iter().chain(&self.characters)) }
    }
}

impl Engine for Box2d {
    const NAME: &'static str = "Box2D";

    fn new(scene: &Scene) -> Self {
        // SAFETY: every id is used just after the engine made it, and the chain's points outlive their call.
        unsafe {
            let gravity = vec([0.0, -GRAVITY, 0.0]);
            let world = b2CreateWorld(&b2WorldDef { gravity, enableSleep: scene.is_game, ..b2DefaultWorldDef() });
            let body = |type_, at| {
                b2CreateBody(
                    world,
                    &b2BodyDef { type_, position: vec(at), enableContactRecycling: true, ..b2DefaultBodyDef() },
                )
            };
            let mut def = b2ShapeDef { density: 1.0, invokeContactCreation: false, ..b2DefaultShapeDef() };
            def.material.friction = FRICTION;

            let ground = body(b2BodyType_b2_staticBody, [0.0; 3]);
            for &(at, shape) in &scene.statics {
                attach(ground, &b2ShapeDef { updateBodyMass: false, ..def }, at, shape);
            }
            if let [first, .., last] = scene.terrain[..] {
                // Solid side up means right to left, with a ghost point at each end.
                let ghost = |v: V, dx| [vec([v[0] + dx, v[1], 0.0])];
                let points = [
                    &ghost(last, 1.0)[..],
                    &scene.terrain.iter().rev().copied().map(vec).collect::<Vec<_>>(),
                    &ghost(first, -1.0),
                ]
                .concat();
                b2CreateChain(
                    ground,
                    &b2ChainDef { points: points.as_ptr(), count: points.len() as i32, ..b2DefaultChainDef() },
                );
            }

            def.enableSensorEvents = true;
            let bodies: Vec<_> = scene.bodies.iter().map(|&(at, _)| body(b2BodyType_b2_dynamicBody, at)).collect();
            bodies.iter().zip(&scene.bodies).for_each(|(&id, &(_, shape))| attach(id, &def, [0.0; 3], shape));
            let drums: Vec<_> = scene.drums.iter().map(|&at| body(b2BodyType_b2_kinematicBody, at)).collect();
            for &drum in &drums {
                drum_walls(Dim::D2).for_each(|(center, half)| attach(drum, &def, center, Shape::Box(half)));
                b2Body_SetAngularVelocity(drum, DRUM_SPIN);
            }
            def.filter.categoryBits = UNSEEN_BY_MOVERS;
            scene
                .sensors
                .iter()
                .for_each(|&(at, shape)| attach(ground, &b2ShapeDef { isSensor: true, ..def }, at, shape));
            let characters: Vec<_> = scene.characters.iter().map(|&at| body(b2BodyType_b2_kinematicBody, at)).collect();
            characters.iter().for_each(|&id| _ = b2CreateCapsuleShape(id, &def, &CAPSULE));
            b2World_RebuildStaticTree(world);
            Self { world, bodies, characters, drums, planes: Vec::new(), buffer: Vec::new() }
        }
    }

    fn step(&mut self) {
        // SAFETY: the id is valid.
        unsafe { b2World_Step(self.world, DT, 4) }
    }

    fn position(&self, body: usize) -> V {
        // SAFETY: the id is valid.
        let p = unsafe { b2Body_GetPosition(self.bodies[body]) };
        [p.x, p.y, 0.0]
    }

    /// Box2D ships mover primitives, not a controller: collide, solve planes and cast, up to five times.
    fn move_character(&mut self, index: usize, from: V, delta: V) -> (V, bool) {
        let filter = b2QueryFilter { categoryBits: SOLID, maskBits: SOLID };
        let mut p = vec(from);
        for _ in 0..5 {
            self.planes.clear();
            let wanted = b2Vec2 { x: from[0] + delta[0] - p.x, y: from[1] + delta[1] - p.y };
            // SAFETY: `gather` gets the list that it expects, and the solver gets that list's true length.
            let (d, f) = unsafe {
                b2World_CollideMover(self.world, p, &CAPSULE, filter, Some(gather), (&raw mut self.planes).cast());
                let d = b2SolvePlanes(wanted, self.planes.as_mut_ptr(), self.planes.len() as i32).translation;
                (d, b2World_CastMover(self.world, p, &CAPSULE, d, filter))
            };
            p = b2Vec2 { x: p.x + f * d.x, y: p.y + f * d.y };
            if f * f * (d.x * d.x + d.y * d.y) < 1e-4 {
                break;
            }
        }
        // SAFETY: the id is valid.
        unsafe { b2Body_SetTargetTransform(self.characters[index], b2Transform { p, q: UPRIGHT }, DT, true) };
        ([p.x, p.y, 0.0], self.planes.iter().any(|contact| contact.plane.normal.y > 0.7))
    }

    fn set_velocity(&mut self, body: usize, velocity: V) {
        // SAFETY: the id is valid.
        unsafe { b2Body_SetLinearVelocity(self.bodies[body], vec(velocity)) }
    }

    fn set_drum_spins(&mut self, spin: f32) {
        // SAFETY: the ids are valid.
        self.drums.iter().for_each(|&drum| unsafe { b2Body_SetAngularVelocity(drum, spin) });
    }

    fn cast_rays(&self, rays: &[[V; 2]]) -> Vec<f32> {
        // SAFETY: it only fills in constants.
        let filter = unsafe { b2DefaultQueryFilter() };
        // SAFETY: the id is valid.
        let cast =
            |&[origin, span]: &[V; 2]| unsafe { b2World_CastRayClosest(self.world, vec(origin), vec(span), filter) };
        rays.iter().map(cast).filter(|result| result.hit).map(|result| result.fraction).collect()
    }

    fn serialized_len(snapshot: &Self::Snapshot) -> Option<usize> {
        Some(snapshot.len)
    }

    fn awake_bodies(&self) -> usize {
        // SAFETY: the ids are valid.
        self.bodies.iter().filter(|&&id| unsafe { b2Body_IsAwake(id) }).count()
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        // SAFETY: the id is valid, and is not used again.
        unsafe { b2DestroyWorld(self.world) }
    }
}
