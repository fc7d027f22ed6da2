//! Makes shapes of meshes, once for all the instances of a scene.

use std::cell::RefCell;
use std::collections::VecDeque;

use detsim::d3::{Aabb, Fit, Fx, Mesh, Shape, Vec3, Vector, fx};
use godot::prelude::*;

use super::MeshFit;
use super::gather::{Geometry, Source};
use crate::mistake::{Mistake, Outcome};
use crate::shapes::cache::{Cache, Watch};
use crate::shapes::solid;

/// How many bakes are kept. The one that was used longest ago goes first.
const KEPT: usize = 256;

thread_local! {
    static MESHES: Cache<()> = const { Cache::new() };
    static BAKED: RefCell<VecDeque<(Recipe, Vec<Shape>)>> = const { RefCell::new(VecDeque::new()) };
}

pub fn watch(mesh: &Gd<godot::classes::Mesh>) -> Watch {
    // A primitive mesh is built when it is first read, and says then that it has changed.
    mesh.get_surface_count();
    MESHES.with(|meshes| meshes.watch(mesh))
}

/// All that a bake follows from. A watch stands for a mesh as it was at one time.
#[derive(PartialEq)]
struct Recipe {
    fit: MeshFit,
    has_backs: bool,
    saved: Vec<Vector3>,
    meshes: Vec<(Option<Watch>, Vec<Transform3D>)>,
}

/// `saved` stands in for the generated sources, unless it is empty.
pub fn bake(sources: &[Source], saved: &PackedVector3Array, fit: MeshFit, has_backs: bool) -> Outcome<Vec<Shape>> {
    let watch_of = |source: &Source| match &source.geometry {
        Geometry::Mesh(mesh) => Some(watch(mesh)),
        Geometry::Csg(_) => None,
    };
    let meshes = sources.iter().map(|source| (watch_of(source), source.transforms.clone())).collect();
    let recipe = Recipe { fit, has_backs, saved: saved.to_vec(), meshes };
    let is_known_in_full = !saved.is_empty() || recipe.meshes.iter().all(|(watch, _)| watch.is_some());

    let known = BAKED.with_borrow_mut(|baked| baked.remove(baked.iter().position(|(known, _)| *known == recipe)?));
    let shapes = match known {
        Some((_, shapes)) => shapes,
        None => fitted(triangles(sources, saved)?, fit, has_backs)?,
    };
    if is_known_in_full {
        BAKED.with_borrow_mut(|baked| {
            baked.truncate(KEPT - 1);
            baked.push_front((recipe, shapes.clone()));
        });
    }
    Ok(shapes)
}

/// The triangles of the sources that are generated, or of the others.
pub fn triangles_where(sources: &[Source], is_generated: bool) -> Outcome<Vec<[Vec3; 3]>> {
    let chosen = sources.iter().filter(|source| source.is_generated() == is_generated);
    Ok(chosen.map(Source::triangles).collect::<Outcome<Vec<_>>>()?.concat())
}

fn triangles(sources: &[Source], saved: &PackedVector3Array) -> Outcome<Vec<[Vec3; 3]>> {
    let mut generated = triangles_where(sources, true)?;
    if !saved.is_empty() && sources.iter().any(Source::is_generated) {
        let saved = solid::triangles(&solid::points(saved)?)?;
        if !are_alike(&saved, &generated) {
            return Err(Mistake::new("its meshes have changed since its scene was saved. Open that scene and save it"));
        }
        generated = saved;
    }
    Ok([triangles_where(sources, false)?, generated].concat())
}

/// Whether two surfaces have the same bounds and area, but for rounding.
fn are_alike(first: &[[Vec3; 3]], second: &[[Vec3; 3]]) -> bool {
    let [(bounds, area), (other_bounds, other_area)] = [first, second].map(|faces| {
        let area: Fx = faces.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2).sum();
        (Aabb::around(faces.iter().flatten().copied()).unwrap_or_default(), area)
    });
    let shift = (bounds.min - other_bounds.min).max_norm().max((bounds.max - other_bounds.max).max_norm());
    shift <= fx!(0.001) && (area - other_area).abs() <= area * fx!(0.0001) + fx!(0.00001)
}

fn fitted(faces: Vec<[Vec3; 3]>, fit: MeshFit, has_backs: bool) -> Outcome<Vec<Shape>> {
    if faces.is_empty() {
        return Err(Mistake::new("it has no triangles. Give it a mesh, or put a MeshInstance3D below or beside it"));
    }
    Ok(match fit {
        MeshFit::Automatic | MeshFit::Triangles => vec![solid::concave(faces, has_backs)],
        MeshFit::Hull => Mesh::new(faces).fit(Fit::Hull)?.shapes().iter().map(|(hull, _)| hull.clone()).collect(),
        MeshFit::Pieces => Mesh::new(faces).convex_pieces()?,
    })
}
