//! Shapes that are fitted to a mesh, and bodies made of them.

use alloc::vec;
use alloc::vec::Vec;

use detsim_core::Builder;
use detsim_core::kind::HasShapes;
use detsim_core::limits::MIN_DENSITY;
use detsim_fixmath::{Fx, fx};
use detsim_shapes::solid::{self, MeshError, Piece, fit};

use super::Mesh;
use crate::{CollisionShape, D3, NodeId, Pose, RigidBody, Shape, StaticBody, Transform, World};

/// Pieces that a mesh fills this much of are exact, but for rounding.
const FULL: Fx = fx!(0.9999);

/// What to fit to a mesh. The first four enclose it as tightly as they can, and take an open mesh too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// A box, which is turned if that saves 2% of its volume.
    Box,
    /// A ball.
    Sphere,
    /// A capsule, which leaves the Y axis if that saves 2% of its volume.
    Capsule,
    /// The convex hull, of up to 255 corners.
    Hull,
    /// Convex pieces of a closed mesh, which fill none of its openings. They stand out from it by up to about 1% of its
    /// longest side, and by a tenth of an opening's width. A solid with only right angles is matched exactly.
    Pieces,
    /// Convex pieces of a closed mesh, which stand out from it by up to about this many meters. They may fill grooves
    /// and holes that are narrower than twice that.
    PiecesWithin(Fx),
}

/// The shapes that fit a mesh, from [`Mesh::fit`]. Fit once, and make any number of bodies: they share the hulls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fitted {
    /// As it was when it was fitted.
    mesh: Mesh,
    shapes: Vec<(Shape, Pose)>,
    /// What a hit reports on a shape that has no faces of its own.
    data: u32,
    /// The share of the shapes' volume that has mass.
    fill: Fx,
    density: Fx,
}

impl Mesh {
    /// Fits shapes to it. They are placed in its own coordinates, so a body's origin is the mesh's.
    ///
    /// # Errors
    /// If it is empty, has no area, or is out of range. For pieces, also if it is open, broken or flat, or past a limit.
    pub fn fit(&self, fit: Fit) -> Result<Fitted, MeshError> {
        let faces = self.faces();
        let whole = |shape: Shape, pose: Pose| (vec![(shape, pose)], Fx::ONE);
        let (shapes, fill) = match fit {
            Fit::Box => fit::cuboid(faces).map(|it| whole(Shape::Box { size: it.size }, it.pose))?,
            Fit::Sphere => fit::sphere(faces).map(|it| whole(Shape::sphere(it.radius), Pose::at(it.center)))?,
            Fit::Capsule => fit::capsule(faces).map(|it| whole(Shape::capsule(it.radius, it.height), it.pose))?,
            Fit::Hull => whole(Shape::convex_polygon(fit::hull(faces)?), Pose::IDENTITY),
            Fit::Pieces => self.place(&solid::decompose(faces)?)?,
            Fit::PiecesWithin(tolerance) => self.place(&solid::decompose_within(faces, tolerance)?)?,
        };
        // A piece's face that is numbered 0 reports its shape's number, so that must be 0 too.
        let data = if matches!(fit, Fit::Pieces | Fit::PiecesWithin(_)) { 0 } else { self.commonest_data() };
        Ok(Fitted { mesh: self.clone(), shapes, data, fill, density: Fitted::DEFAULT_DENSITY })
    }

    /// Pieces as shapes, and the share of them that the mesh fills. They may overlap, and stand out from it.
    fn place(&self, pieces: &[Piece]) -> Result<(Vec<(Shape, Pose)>, Fx), MeshError> {
        let (own, theirs): (Fx, Fx) = (self.volume()?, pieces.iter().map(Piece::volume).sum());
        let fill = if own.is_positive() && own < theirs * FULL { own / theirs } else { Fx::ONE };
        Ok((pieces.iter().map(|piece| (self.shape_of(piece), Pose::IDENTITY)).collect(), fill))
    }
}

impl Fitted {
    /// Half of water's, in kg/m³.
    pub const DEFAULT_DENSITY: Fx = Fx::from_int(500);

    /// Sets the density of its rigid bodies, in kg/m³. The world checks it when one is added.
    #[must_use]
    pub fn density(self, density: impl Into<Fx>) -> Self {
        Self { density: density.into(), ..self }
    }

    /// Each shape, and where it lies in the mesh's coordinates.
    pub fn shapes(&self) -> &[(Shape, Pose)] {
        &self.shapes
    }

    /// A dynamic body. Its mass is the density times the mesh's volume if it is made of pieces, or else the shape's.
    pub fn rigid_body(&self) -> RigidBody {
        // A density that is out of range must stay so, for the world to refuse it.
        let density = (self.density * self.fill).max(MIN_DENSITY.min(self.density));
        self.attach_to(RigidBody::empty()).density(density)
    }

    /// A static body.
    pub fn static_body(&self) -> StaticBody {
        self.attach_to(StaticBody::empty())
    }

    /// Adds a collision shape child for each shape to a body of any kind, such as `Area::empty()`.
    pub fn attach_to<K: HasShapes>(&self, body: Builder<D3, K>) -> Builder<D3, K> {
        self.shapes.iter().fold(body, |body, (shape, pose)| {
            body.child(
                CollisionShape::new(shape.clone()).position(pose.position).rotation(pose.rotation).data(self.data),
            )
        })
    }

    /// Whether `mesh` is still the one that was fitted, and `body` still has just these shapes, in place and enabled.
    ///
    /// The body's own position, rotation and scale do not matter. It is false for a node that is gone, or is no body.
    pub fn matches(&self, mesh: &Mesh, world: &World, body: impl Into<NodeId>) -> bool {
        let Ok(body) = world.body(body) else { return false };
        let is_alike = |(id, (shape, pose)): (_, &(Shape, Pose))| {
            world.collision_shape(id).is_ok_and(|node| {
                node.shape() == shape && node.transform() == Transform::from(*pose) && !node.is_disabled()
            })
        };
        *mesh == self.mesh
            && body.shapes().count() == self.shapes.len()
            && body.shapes().zip(&self.shapes).all(is_alike)
    }
}
