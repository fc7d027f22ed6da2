//! Box3D, through its C interface.
#![expect(unsafe_code, reason = "bindings to a C engine")]

use std::f32::consts::PI;
use std::ptr::{from_ref, null_mut};

use boxddd_sys::ffi::*;

use super::setup::{Body, Kind, Player, Reading, Setup, Solid};
use crate::scene::{DT, V};

/// Its ids all belong to `world`, and nothing is destroyed before that is dropped, so they stay valid.
pub struct Box3d {
    world: b3WorldId,
    /// Null without a track.
    mesh: *mut b3MeshData,
    bodies: Vec<b3BodyId>,
}

fn vec([x, y, z]: V) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn array(b3Vec3 { x, y, z }: b3Vec3) -> V {
    [x, y, z]
}

fn axes(b3Quat { v: b3Vec3 { x, y, z }, s }: b3Quat) -> [V; 3] {
    let halves = [
        [0.5 - y * y - z * z, x * y + s * z, x * z - s * y],
        [x * y - s * z, 0.5 - x * x - z * z, y * z + s * x],
        [x * z + s * y, y * z - s * x, 0.5 - x * x - y * y],
    ];
    halves.map(|axis| axis.map(|half| 2.0 * half))
}

impl Player for Box3d {
    fn new(setup: &Setup) -> Self {
        // SAFETY: every id is used just after the engine made it. The engine copies definitions and the strip's arrays,
        // whose layout is its own; a mesh definition is valid when zeroed.
        unsafe {
            let world = b3CreateWorld(&b3WorldDef { gravity: vec([0.0, -setup.gravity, 0.0]), ..b3DefaultWorldDef() });
            let mut surface = b3DefaultShapeDef();
            (surface.baseMaterial.friction, surface.baseMaterial.restitution) = (setup.friction, setup.bounce);
            let mut mesh = null_mut();
            if !setup.track.is_empty() {
                let (mut vertices, mut triangles) = setup.strip();
                let data = b3MeshDef {
                    vertices: vertices.as_mut_ptr().cast(),
                    vertexCount: vertices.len() as i32,
                    indices: triangles.as_mut_ptr().cast(),
                    triangleCount: triangles.len() as i32,
                    // A mesh has no defaults, so it gets the setting that smooths its joins.
                    identifyEdges: true,
                    ..std::mem::zeroed()
                };
                mesh = b3CreateMesh(&data, null_mut(), 0);
                b3CreateMeshShape(b3CreateBody(world, &b3DefaultBodyDef()), &surface, mesh, vec([1.0; 3]));
            }
            let add = |body: &Body| {
                let def = b3BodyDef {
                    type_: match body.kind {
                        Kind::Static => b3BodyType_b3_staticBody,
                        Kind::Kinematic => b3BodyType_b3_kinematicBody,
                        Kind::Dynamic => b3BodyType_b3_dynamicBody,
                    },
                    position: vec(body.at),
                    linearVelocity: vec(body.velocity),
                    angularVelocity: vec(body.spin),
                    ..b3DefaultBodyDef()
                };
                let id = b3CreateBody(world, &def);
                let filling = |volume: f32| b3ShapeDef { density: body.mass / volume, ..surface };
                match body.solid {
                    Solid::Box([x, y, z]) => {
                        b3CreateHullShape(id, &filling(8.0 * x * y * z), from_ref(&b3MakeBoxHull(x, y, z)).cast())
                    }
                    Solid::Ball(radius) => {
                        let sphere = b3Sphere { center: vec([0.0; 3]), radius };
                        b3CreateSphereShape(id, &filling(4.0 / 3.0 * PI * radius.powi(3)), &sphere)
                    }
                };
                id
            };
            Self { world, mesh, bodies: setup.bodies.iter().map(add).collect() }
        }
    }

    fn step(&mut self) {
        // SAFETY: the id is valid.
        unsafe { b3World_Step(self.world, DT, 4) }
    }

    fn read(&self, body: usize) -> Reading {
        let id = self.bodies[body];
        // SAFETY: the id is valid.
        let (t, v, w) =
            unsafe { (b3Body_GetTransform(id), b3Body_GetLinearVelocity(id), b3Body_GetAngularVelocity(id)) };
        Reading { at: array(t.p), velocity: array(v), spin: array(w), axes: Some(axes(t.q)) }
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: nothing is used again, and the mesh outlives the world that refers to it.
        unsafe {
            b3DestroyWorld(self.world);
            if !self.mesh.is_null() {
                b3DestroyMesh(self.mesh);
            }
        }
    }
}
