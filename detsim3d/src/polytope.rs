//! Shapes with flat faces: boxes, triangles and hulls, behind one view.

use detsim_fixmath::{Aabb, Fx, Vec3, Vector, Wide};

/// An edge that runs counter-clockwise round its left face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Edge {
    pub(crate) ends: [u8; 2],
    /// Left, then right.
    pub(crate) faces: [u16; 2],
}

const fn edge(from: u8, to: u8, left: u16, right: u16) -> Edge {
    Edge { ends: [from, to], faces: [left, right] }
}

#[derive(Clone, Copy)]
pub(crate) struct Polytope<'a> {
    pub(crate) vertices: &'a [Vec3],
    /// Each face's outward unit normal.
    pub(crate) normals: &'a [Vec3],
    /// What `offset` gives for each face; empty where it is not worth keeping.
    pub(crate) offsets: &'a [Wide],
    /// Each face's vertices, counter-clockwise, one face after another.
    pub(crate) loops: &'a [u8],
    /// Where each face's loop starts, and where the last one ends.
    pub(crate) loop_starts: &'a [u16],
    pub(crate) edges: &'a [Edge],
}

impl Polytope<'_> {
    #[inline]
    pub(crate) fn face(&self, face: usize) -> &[u8] {
        &self.loops[self.loop_starts[face].into()..self.loop_starts[face + 1].into()]
    }

    #[inline]
    pub(crate) fn vertex(&self, index: u8) -> Vec3 {
        self.vertices[usize::from(index)]
    }

    /// The ends of each side of a face, counter-clockwise.
    #[inline]
    pub(crate) fn sides(&self, face: usize) -> impl Iterator<Item = [Vec3; 2]> {
        let corners = self.face(face);
        (0..corners.len())
            .map(|index| [self.vertex(corners[index]), self.vertex(*corners.get(index + 1).unwrap_or(&corners[0]))])
    }

    /// A face's distance from the origin along its normal. Every corner counts, so that it is the same in a mirror.
    #[inline]
    pub(crate) fn offset(&self, face: usize) -> Wide {
        let heights = || self.face(face).iter().map(|&corner| self.vertex(corner).dot_wide(self.normals[face]));
        self.offsets.get(face).copied().or_else(|| heights().max()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn support(&self, direction: Vec3) -> Wide {
        self.vertices.iter().map(|vertex| vertex.dot_wide(direction)).max().unwrap_or_default()
    }

    /// The face that looks most along a direction.
    #[inline]
    pub(crate) fn facing(&self, direction: Vec3) -> usize {
        (0..self.normals.len()).max_by_key(|&face| self.normals[face].dot_wide(direction)).unwrap_or(0)
    }

    /// Whether a face has a corner at least this far along a direction.
    pub(crate) fn reaches(&self, face: usize, direction: Vec3, least: Wide) -> bool {
        self.face(face).iter().any(|&corner| self.vertex(corner).dot_wide(direction) >= least)
    }

    /// Whether a point lies straight over a face, more than about `inset` from its sides.
    pub(crate) fn covers(&self, face: usize, point: Vec3, inset: Fx) -> bool {
        self.sides(face).all(|[from, to]| (point - from).dot(inward(self.normals[face], to - from)) >= inset)
    }

    #[inline]
    pub(crate) fn middle(&self) -> Vec3 {
        let sum =
            |axis: usize| self.vertices.iter().map(|vertex| i128::from(vertex.axis(axis).to_bits())).sum::<i128>();
        Vec3::from_fn(|axis| Fx::from_bits((sum(axis) / self.vertices.len().max(1) as i128) as i64))
    }
}

/// A vector scaled by a power of two, so that its largest component is from ½ to 1. Far cheaper than normalising.
#[inline]
pub(crate) fn roughly_unit(vector: Vec3) -> Vec3 {
    let magnitude = |component: Fx| component.to_bits().unsigned_abs();
    let magnitudes = [magnitude(vector.x), magnitude(vector.y), magnitude(vector.z)];
    let spare_bits = (magnitudes[0] | magnitudes[1] | magnitudes[2] | 1).leading_zeros();
    Vec3::from_fn(|axis| {
        let scaled = (magnitudes[axis] << spare_bits >> 32) as i64;
        Fx::from_bits(if vector.axis(axis).is_negative() { -scaled } else { scaled })
    })
}

/// A vector scaled to within 2⁻²⁹ of unit length, which is finer than the solver's lanes, in 64-bit arithmetic.
#[inline]
pub(crate) fn nearly_unit(vector: Vec3) -> Vec3 {
    let rough = roughly_unit(vector);
    let length = (rough.dot(rough).to_bits().unsigned_abs() << 30).isqrt();
    rough * Fx::from_bits(((1 << 63) / length.max(1 << 29)) as i64)
}

/// The direction of an exact product, however large or small it is.
#[inline]
pub(crate) fn direction_of(product: [Wide; 3]) -> Option<Vec3> {
    let components = product.map(Wide::to_bits);
    let size = 128 - components.iter().fold(0, |all, component| all | component.unsigned_abs()).leading_zeros();
    let shortened = Vec3::from_fn(|axis| {
        let magnitude = (components[axis].unsigned_abs() >> size.saturating_sub(53)) as i64;
        Fx::from_bits(if components[axis] < 0 { -magnitude } else { magnitude })
    });
    shortened.try_normalized()
}

/// Across a face's side and into the face; of about unit length.
#[inline]
pub(crate) fn inward(normal: Vec3, side: Vec3) -> Vec3 {
    normal.cross(roughly_unit(side))
}

/// A box, or what uneven scale has sheared one into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub(crate) center: Vec3,
    /// From the center to the middle of three faces; right-handed.
    pub(crate) halves: [Vec3; 3],
    /// Bit n of a vertex's index says which way it lies along half n.
    vertices: [Vec3; 8],
    normals: [Vec3; 6],
    /// Whether its halves point along +X, +Y and +Z, which spares most products.
    pub(crate) is_aligned: bool,
}

#[rustfmt::skip]
const BLOCK_LOOPS: [u8; 24] = [0, 4, 6, 2,  1, 3, 7, 5,  0, 1, 5, 4,  2, 6, 7, 3,  0, 2, 3, 1,  4, 5, 7, 6];
#[rustfmt::skip]
const BLOCK_EDGES: [Edge; 12] = [
    edge(0, 1, 2, 4), edge(2, 3, 4, 3), edge(4, 5, 5, 2), edge(6, 7, 3, 5),
    edge(0, 2, 4, 0), edge(1, 3, 1, 4), edge(4, 6, 0, 5), edge(5, 7, 5, 1),
    edge(0, 4, 0, 2), edge(1, 5, 2, 1), edge(2, 6, 3, 0), edge(3, 7, 1, 3),
];

impl Block {
    /// `None` if it is flat.
    pub(crate) fn new(center: Vec3, mut halves: [Vec3; 3]) -> Option<Self> {
        let across =
            |halves: &[Vec3; 3], axis: usize| direction_of(halves[(axis + 1) % 3].cross_wide(halves[(axis + 2) % 3]));
        match across(&halves, 0)?.dot_wide(halves[0]).cmp(&Wide::ZERO) {
            core::cmp::Ordering::Less => halves[0] = -halves[0],
            core::cmp::Ordering::Equal => return None,
            core::cmp::Ordering::Greater => {}
        }
        let [x, y, z] = [across(&halves, 0)?, across(&halves, 1)?, across(&halves, 2)?];
        let vertex = |index: usize| {
            (0..3).fold(center, |at, n| if index >> n & 1 == 0 { at - halves[n] } else { at + halves[n] })
        };
        let is_aligned = (0..3).all(|axis| halves[axis] == Vec3::unit(axis) * halves[axis].max_norm());
        let normals = [-x, x, -y, y, -z, z];
        Some(Self { center, halves, vertices: core::array::from_fn(vertex), normals, is_aligned })
    }

    #[inline]
    pub(crate) fn translated(&self, by: Vec3) -> Self {
        Self { center: self.center + by, vertices: self.vertices.map(|vertex| vertex + by), ..*self }
    }

    #[inline]
    pub(crate) fn view(&self) -> Polytope<'_> {
        let (vertices, normals) = (&self.vertices, &self.normals);
        Polytope {
            vertices,
            normals,
            offsets: &[],
            loops: &BLOCK_LOOPS,
            loop_starts: &[0, 4, 8, 12, 16, 20, 24],
            edges: &BLOCK_EDGES,
        }
    }

    /// Itself, if it is aligned.
    #[inline]
    pub(crate) fn aligned_bounds(&self) -> Aabb<Vec3> {
        Aabb { min: self.vertices[0], max: self.vertices[7] }
    }

    /// From its center.
    #[inline]
    pub(crate) fn reach(&self, direction: Vec3) -> Wide {
        if self.is_aligned {
            let half = Vec3::from_fn(|axis| self.halves[axis].axis(axis));
            return half.dot_wide(direction.map(Fx::abs));
        }
        self.halves.iter().fold(Wide::ZERO, |reach, half| reach + half.dot_wide(direction).abs())
    }
}

/// One triangle of a concave shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Triangle {
    pub(crate) vertices: [Vec3; 3],
    pub(crate) normal: Vec3,
}

impl Triangle {
    /// `None` if it has no area.
    #[inline]
    pub(crate) fn new(vertices @ [a, b, c]: [Vec3; 3]) -> Option<Self> {
        Some(Self { vertices, normal: direction_of((b - a).cross_wide(c - a))? })
    }
}

/// A triangle as a flat polytope: a front and a back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plate {
    pub(crate) vertices: [Vec3; 3],
    pub(crate) normals: [Vec3; 2],
}

impl Plate {
    #[inline]
    pub(crate) fn view(&self) -> Polytope<'_> {
        const EDGES: [Edge; 3] = [edge(0, 1, 0, 1), edge(1, 2, 0, 1), edge(2, 0, 0, 1)];
        Polytope {
            vertices: &self.vertices,
            normals: &self.normals,
            offsets: &[],
            loops: &[0, 1, 2, 2, 1, 0],
            loop_starts: &[0, 3, 6],
            edges: &EDGES,
        }
    }
}

#[cfg(test)]
mod tests {
    use detsim_fixmath::vec3;

    use super::*;

    #[test]
    fn a_mirrored_box_has_outward_loops_and_edges_that_match_them() {
        let block = Block::new(Vec3::ONE, [vec3(-1, 0, 0), vec3(0, 2, 0), vec3(0, 1, 3)]).unwrap();
        let view = block.view();
        for face in 0..6 {
            let middle = block.center + block.halves[face / 2] * if face % 2 == 0 { -1 } else { 1 };
            assert!(view.covers(face, middle, Fx::EPSILON), "face {face}");
            assert!((view.offset(face) - view.support(view.normals[face])).narrow().abs() <= Fx::EPSILON * 4);
        }
        for Edge { ends, faces } in BLOCK_EDGES {
            let [from, to] = ends.map(|end| view.vertex(end));
            assert!(view.sides(faces[0].into()).any(|side| side == [from, to]), "{ends:?}");
            assert!(view.sides(faces[1].into()).any(|side| side == [to, from]), "{ends:?}");
        }
    }
}
