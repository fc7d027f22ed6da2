//! Box3D, through its C interface.
//!
//! It has no public snapshot call. But a recording starts with a snapshot, so a save here is an empty recording, and a
//! restore is a new replay player whose world is then stepped directly.
#![expect(unsafe_code, reason = "bindings to a C engine")]

use std::ffi::c_void;
use std::ptr::null_mut;

use boxddd_sys::ffi::*;

use crate::game::Engine;
use crate::rollback::Snapshots;
use crate::scene::*;

const SOLID: u64 = 1;
const UNSEEN_BY_MOVERS: u64 = 2;
const UPRIGHT: b3Quat = b3Quat { v: vec([0.0; 3]), s: 1.0 };
const SPINE: f32 = CHARACTER_HALF_HEIGHT - CHARACTER_RADIUS;
const CAPSULE: b3Capsule =
    b3Capsule { center1: vec([0.0, -SPINE, 0.0]), center2: vec([0.0, SPINE, 0.0]), radius: CHARACTER_RADIUS };

const fn vec([x, y, z]: V) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

/// Its ids all belong to `world`, and a restore moves them to the new one, so they stay valid.
pub struct Box3d {
    world: OwnedWorld,
    bodies: Vec<b3BodyId>,
    characters: Vec<b3BodyId>,
    drums: Vec<b3BodyId>,
    planes: Vec<b3CollisionPlane>,
    buffer: Vec<u8>,
}

pub struct Recording(*mut b3Recording);

impl Default for Recording {
    fn default() -> Self {
        // SAFETY: 0 asks for the default capacity.
        Self(unsafe { b3CreateRecording(0) })
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // SAFETY: it owns the recording, and no world is writing to it.
        unsafe { b3DestroyRecording(self.0) }
    }
}

/// # Safety
/// `hits` must hold `count` results, and `planes` must point to a `Vec<b3CollisionPlane>` that nothing else is using.
unsafe extern "C" fn gather(_: b3ShapeId, hits: *const b3PlaneResult, count: i32, planes: *mut c_void) -> bool {
    // SAFETY: as the caller promises.
    let (planes, hits) = unsafe { (&mut *planes.cast::<Vec<_>>(), std::slice::from_raw_parts(hits, count as usize)) };
    planes.extend(hits.iter().map(|hit| b3CollisionPlane {
        plane: hit.plane,
        pushLimit: f32::MAX,
        push: 0.0,
        clipVelocity: true,
    }));
    true
}

/// A world that can be restored, and the mesh that it refers to.
pub struct OwnedWorld {
    pub id: b3WorldId,
    /// Owns the world after the first restore; null until then.
    player: *mut b3RecPlayer,
    /// Null without a terrain.
    mesh: *mut b3MeshData,
}

impl OwnedWorld {
    /// # Safety
    /// Both must be valid, or the mesh null, and nothing else may destroy them.
    pub unsafe fn new(id: b3WorldId, mesh: *mut b3MeshData) -> Self {
        Self { id, player: null_mut(), mesh }
    }

    pub fn save(&mut self, into: &mut Recording) {
        // SAFETY: both are valid, and the world lets go of the recording at once.
        unsafe {
            b3World_StartRecording(self.id, into.0);
            b3World_StopRecording(self.id);
        }
    }

    /// Replaces the world, and moves the ids of the `bodies` that were saved to the new one.
    pub fn restore<'a>(&mut self, from: &Recording, bodies: impl Iterator<Item = &'a mut b3BodyId>) {
        // SAFETY: the recording gives its own bytes and their length, and the world is replaced at once.
        unsafe {
            self.destroy();
            self.player = b3RecPlayer_Create(b3Recording_GetData(from.0).cast(), b3Recording_GetSize(from.0), 1);
            assert!(!self.player.is_null());
            self.id = b3RecPlayer_GetWorldId(self.player);
        }
        bodies.for_each(|id| id.world0 = self.id.index1 - 1);
    }

    /// # Safety
    /// The world must be replaced before any id is used again.
    unsafe fn destroy(&mut self) {
        // SAFETY: whichever of the two owns the world is destroyed once.
        unsafe { if self.player.is_null() { b3DestroyWorld(self.id) } else { b3RecPlayer_Destroy(self.player) } }
    }
}

impl Drop for OwnedWorld {
    fn drop(&mut self) {
        // SAFETY: nothing is used again, and the mesh outlives the world that refers to it.
        unsafe {
            self.destroy();
            if !self.mesh.is_null() {
                b3DestroyMesh(self.mesh);
            }
        }
    }
}

/// # Safety
/// The ids must be valid.
pub unsafe fn hash_poses<'a>(buffer: &mut Vec<u8>, bodies: impl Iterator<Item = &'a b3BodyId>) -> [u8; 32] {
    let poses = bodies.flat_map(|&id| {
        // SAFETY: as the caller promises.
        let (t, v, w) =
            unsafe { (b3Body_GetTransform(id), b3Body_GetLinearVelocity(id), b3Body_GetAngularVelocity(id)) };
        [t.p.x, t.p.y, t.p.z, t.q.v.x, t.q.v.y, t.q.v.z, t.q.s, v.x, v.y, v.z, w.x, w.y, w.z]
    });
    super::hash_floats(buffer, poses)
}

impl Snapshots for Box3d {
    type Snapshot = Recording;

    fn save(&mut self, into: &mut Recording) {
        self.world.save(into);
    }

    fn restore(&mut self, from: &Recording) {
        self.world.restore(from, self.bodies.iter_mut().chain(&mut self.characters).chain(&mut self.drums));
    }

    fn checksum(&mut self) -> [u8; 32] {
        // SAFETY: the ids are valid.
        unsafe { hash_poses(&mut self.buffer, self.bodies.iter().chain(&self.characters)) }
    }
}

impl Engine for Box3d {
    const NAME: &'static str = "Box3D";

    fn new(scene: &Scene) -> Self {
        // SAFETY: every id is used just after the engine made it. The engine copies definitions and only reads the
        // scene's arrays, whose layout is its own; a mesh definition is valid when zeroed.
        unsafe {
            let gravity = vec([0.0, -GRAVITY, 0.0]);
            let world = b3CreateWorld(&b3WorldDef { gravity, enableSleep: scene.is_game, ..b3DefaultWorldDef() });
            let body = |type_, at, rotation| {
                b3CreateBody(
                    world,
                    &b3BodyDef {
                        type_,
                        position: vec(at),
                        rotation,
                        enableContactRecycling: true,
                        ..b3DefaultBodyDef()
                    },
                )
            };
            let (sin, cos) = (RAMP_SINE.asin() / 2.0).sin_cos();
            let piece = |kind, def: &b3ShapeDef, &(at, shape): &(V, Shape)| {
                let id = body(
                    kind,
                    at,
                    if let Shape::Ramp(_) = shape { b3Quat { v: vec([0.0, 0.0, sin]), s: cos } } else { UPRIGHT },
                );
                match shape {
                    Shape::Box([x, y, z]) | Shape::Ramp([x, y, z]) => {
                        b3CreateHullShape(id, def, std::ptr::from_ref(&b3MakeBoxHull(x, y, z)).cast())
                    }
                    Shape::Ball(radius) => b3CreateSphereShape(id, def, &b3Sphere { center: vec([0.0; 3]), radius }),
                };
                id
            };
            let mut def = b3ShapeDef { density: 1.0, invokeContactCreation: false, ..b3DefaultShapeDef() };
            def.baseMaterial.friction = FRICTION;

            scene.statics.iter().for_each(|item| _ = piece(b3BodyType_b3_staticBody, &def, item));
            let mut mesh = null_mut();
            if !scene.terrain.is_empty() {
                let data = b3MeshDef {
                    vertices: scene.terrain.as_ptr().cast_mut().cast(),
                    vertexCount: scene.terrain.len() as i32,
                    indices: scene.triangles.as_ptr().cast_mut().cast(),
                    triangleCount: scene.triangles.len() as i32,
                    ..std::mem::zeroed()
                };
                mesh = b3CreateMesh(&data, null_mut(), 0);
                b3CreateMeshShape(body(b3BodyType_b3_staticBody, [0.0; 3], UPRIGHT), &def, mesh, vec([1.0; 3]));
            }

            def.enableSensorEvents = true;
            let bodies = scene.bodies.iter().map(|item| piece(b3BodyType_b3_dynamicBody, &def, item)).collect();
            let drums: Vec<_> = scene.drums.iter().map(|&at| body(b3BodyType_b3_kinematicBody, at, UPRIGHT)).collect();
            for &drum in &drums {
                for (center, [x, y, z]) in drum_walls(Dim::D3) {
                    b3CreateHullShape(
                        drum,
                        &def,
                        std::ptr::from_ref(&b3MakeOffsetBoxHull(x, y, z, vec(center))).cast(),
                    );
                }
                b3Body_SetAngularVelocity(drum, vec([0.0, 0.0, DRUM_SPIN]));
            }
            def.filter.categoryBits = UNSEEN_BY_MOVERS;
            scene
                .sensors
                .iter()
                .for_each(|item| _ = piece(b3BodyType_b3_staticBody, &b3ShapeDef { isSensor: true, ..def }, item));
            let characters: Vec<_> =
                scene.characters.iter().map(|&at| body(b3BodyType_b3_kinematicBody, at, UPRIGHT)).collect();
            characters.iter().for_each(|&id| _ = b3CreateCapsuleShape(id, &def, &CAPSULE));
            b3World_RebuildStaticTree(world);
            Self {
                world: OwnedWorld::new(world, mesh),
                bodies,
                characters,
                drums,
                planes: Vec::new(),
                buffer: Vec::new(),
            }
        }
    }

    fn step(&mut self) {
        // SAFETY: the id is valid.
        unsafe { b3World_Step(self.world.id, DT, 4) }
    }

    fn position(&self, body: usize) -> V {
        // SAFETY: the id is valid.
        let b3Vec3 { x, y, z } = unsafe { b3Body_GetPosition(self.bodies[body]) };
        [x, y, z]
    }

    /// The same loop as for Box2D.
    fn move_character(&mut self, index: usize, from: V, delta: V) -> (V, bool) {
        let mut at = from;
        for _ in 0..5 {
            self.planes.clear();
            let wanted = vec([0, 1, 2].map(|axis| from[axis] + delta[axis] - at[axis]));
            // SAFETY: `gather` gets the list that it expects, and the solver gets that list's true length.
            let moved = unsafe {
                let filter = b3QueryFilter { categoryBits: SOLID, maskBits: SOLID, ..b3DefaultQueryFilter() };
                b3World_CollideMover(
                    self.world.id,
                    vec(at),
                    &CAPSULE,
                    filter,
                    Some(gather),
                    (&raw mut self.planes).cast(),
                );
                let d = b3SolvePlanes(wanted, self.planes.as_mut_ptr(), self.planes.len() as i32).delta;
                let fraction = b3World_CastMover(self.world.id, vec(at), &CAPSULE, d, filter, None, null_mut());
                [d.x, d.y, d.z].map(|distance| distance * fraction)
            };
            at = [0, 1, 2].map(|axis| at[axis] + moved[axis]);
            if moved.iter().map(|distance| distance * distance).sum::<f32>() < 1e-4 {
                break;
            }
        }
        // SAFETY: the id is valid.
        unsafe { b3Body_SetTargetTransform(self.characters[index], b3Transform { p: vec(at), q: UPRIGHT }, DT, true) };
        (at, self.planes.iter().any(|contact| contact.plane.normal.y > 0.7))
    }

    fn set_velocity(&mut self, body: usize, velocity: V) {
        // SAFETY: the id is valid.
        unsafe { b3Body_SetLinearVelocity(self.bodies[body], vec(velocity)) }
    }

    fn set_drum_spins(&mut self, spin: f32) {
        // SAFETY: the ids are valid.
        self.drums.iter().for_each(|&drum| unsafe { b3Body_SetAngularVelocity(drum, vec([0.0, 0.0, spin])) });
    }

    fn cast_rays(&self, rays: &[[V; 2]]) -> Vec<f32> {
        // SAFETY: it only fills in constants.
        let filter = unsafe { b3DefaultQueryFilter() };
        // SAFETY: the id is valid.
        let cast =
            |&[origin, span]: &[V; 2]| unsafe { b3World_CastRayClosest(self.world.id, vec(origin), vec(span), filter) };
        rays.iter().map(cast).filter(|result| result.hit).map(|result| result.fraction).collect()
    }

    fn serialized_len(snapshot: &Self::Snapshot) -> Option<usize> {
        // SAFETY: the recording is valid.
        Some(unsafe { b3Recording_GetSize(snapshot.0) } as usize)
    }

    fn awake_bodies(&self) -> usize {
        // SAFETY: the ids are valid.
        self.bodies.iter().filter(|&&id| unsafe { b3Body_IsAwake(id) }).count()
    }
}
