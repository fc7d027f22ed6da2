//! Finds the meshes of a subtree, and reads their triangles.

use detsim::d3::{Vec3, Vector};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, CsgShape3D, Mesh, MeshInstance3D};
use godot::obj::IndexEnum;
use godot::prelude::*;

use super::DetMeshCollision3D;
use crate::mistake::{Mistake, Outcome};
use crate::numbers::Exact;
use crate::shapes::{body_class, solid};

/// Godot's meshes whose corners come from a file, or from plain arithmetic. The others use the system's sine.
const EXACT_MESHES: [&str; 4] = ["ArrayMesh", "BoxMesh", "PlaneMesh", "PrismMesh"];

#[derive(Clone)]
pub enum Geometry {
    Mesh(Gd<Mesh>),
    Csg(Gd<CsgShape3D>),
}

/// A mesh, and the transforms that place it, the outermost first.
pub struct Source {
    pub geometry: Geometry,
    pub transforms: Vec<Transform3D>,
}

/// Lists the meshes below a node in tree order, but for those of other bodies and other collision nodes.
pub fn find(parent: &Gd<Node>, transforms: &[Transform3D], found: &mut Vec<Source>) {
    for child in parent.get_children().iter_shared() {
        if body_class(&child, "3D").is_some() || child.is_dynamic_class_of::<DetMeshCollision3D>() {
            continue;
        }
        let Ok(spatial) = child.clone().try_cast::<Node3D>() else { continue };
        let transforms = [transforms, &[spatial.get_transform()]].concat();
        let geometry = match_class! { spatial,
            it @ MeshInstance3D => it.get_mesh().map(Geometry::Mesh),
            it @ CsgShape3D => it.is_root_shape().then_some(Geometry::Csg(it)),
            _ => None,
        };
        found.extend(geometry.map(|geometry| Source { geometry, transforms: transforms.clone() }));
        find(&child, &transforms, found);
    }
}

impl Source {
    /// Whether each machine works its corners out for itself, and may get others.
    pub fn is_generated(&self) -> bool {
        !matches!(&self.geometry, Geometry::Mesh(mesh) if EXACT_MESHES.iter().any(|&class| mesh.is_class(class)))
    }

    /// Counter-clockwise, and in place.
    pub fn triangles(&self) -> Outcome<Vec<[Vec3; 3]>> {
        let mesh = match self.geometry.clone() {
            Geometry::Mesh(mesh) => Some(mesh),
            Geometry::Csg(mut csg) => {
                // Godot would build it only at the end of the frame.
                csg.try_call("_update_shape", &[])?;
                csg.bake_static_mesh().map(Gd::upcast)
            }
        };
        let mut faces = mesh.map_or(Ok(Vec::new()), |mesh| triangles_of(&mesh))?;
        for transform in self.transforms.iter().rev().filter(|&&transform| transform != Transform3D::IDENTITY) {
            let Transform3D { basis, origin } = *transform;
            let [x, y, z, origin] = [basis.col_a(), basis.col_b(), basis.col_c(), origin].map(Vec3::from_godot);
            let (x, y, z, origin) = (x?, y?, z?, origin?);
            let is_mirrored = x.normalized().cross(y.normalized()).dot(z.normalized()).is_negative();
            for face in &mut faces {
                let placed = face.map(|at| origin + x * at.x + y * at.y + z * at.z);
                *face = if is_mirrored { solid::flipped(placed) } else { placed };
            }
        }
        Ok(faces)
    }
}

fn triangles_of(mesh: &Gd<Mesh>) -> Outcome<Vec<[Vec3; 3]>> {
    let mut faces = Vec::new();
    for surface in 0..mesh.get_surface_count() {
        let primitive = mesh.clone().try_cast::<ArrayMesh>().map(|mesh| mesh.surface_get_primitive_type(surface));
        let arrays = mesh.surface_get_arrays(surface);
        let array = |kind: ArrayType| arrays.get(kind.to_index()).unwrap_or_default();
        let vertices = solid::points(&array(ArrayType::VERTEX).try_to()?)?;
        let corners = match array(ArrayType::INDEX).try_to::<PackedInt32Array>() {
            Ok(indices) if !indices.is_empty() => {
                let corners = indices.as_slice().iter().map(|&index| vertices.get(index as usize).copied());
                corners.collect::<Option<_>>().ok_or_else(|| Mistake::new("a mesh names a vertex that it lacks"))?
            }
            _ => vertices,
        };
        match primitive.unwrap_or(PrimitiveType::TRIANGLES) {
            PrimitiveType::TRIANGLES => faces.extend(solid::triangles(&corners)?),
            PrimitiveType::TRIANGLE_STRIP => {
                // Every other triangle of a strip runs the other way.
                let wound = |(index, &face)| if index % 2 == 0 { solid::flipped(face) } else { face };
                faces.extend(corners.array_windows().enumerate().map(wound));
            }
            // Points and lines have no surface.
            _ => {}
        }
    }
    Ok(faces)
}
