//! A ray against one polygon.

use detsim_core::dimension::RayMeeting;
use detsim_fixmath::{Aabb, Fx, Vec2, Vector, Wide};

use crate::polygon::Polygon;

pub(crate) fn cast(polygon: &Polygon, origin: Vec2, motion: Vec2) -> Option<RayMeeting<Vec2>> {
    if polygon.is_aligned_box {
        return RayMeeting::with_box(&Aabb { min: polygon.corners[0], max: polygon.corners[2] }, origin, motion);
    }
    let mut is_behind_every_face = polygon.corners.len() > 2;
    for ([from, to], normal) in polygon.faces() {
        let height = (origin - from).dot(normal) - polygon.radius;
        if height.is_negative() {
            continue;
        }
        is_behind_every_face = false;
        let approach = -motion.dot(normal);
        // Exact signs, so that no ray slips between two faces that share a corner.
        let lift = normal * polygon.radius;
        let side = |end: Vec2| motion.cross_wide(end + lift - origin);
        if approach.is_positive() && height <= approach && side(from) >= Wide::ZERO && side(to) <= Wide::ZERO {
            return Some(RayMeeting::Enters { covered: height, whole: approach, normal });
        }
    }
    if polygon.radius == Fx::ZERO {
        return is_behind_every_face.then_some(RayMeeting::StartsInside);
    }
    if polygon.distance_to(origin).is_negative() {
        return Some(RayMeeting::StartsInside);
    }
    let length = motion.length();
    let entries = polygon
        .corners
        .iter()
        .filter_map(|&center| Some((disc_entry(origin - center, motion, length, polygon.radius)?, center)));
    let (covered, center) = entries.min_by_key(|&(covered, _)| covered)?;
    Some(RayMeeting::Enters {
        covered,
        whole: length,
        normal: (origin - center + motion.mul_ratio(covered, length)).normalized(),
    })
}

/// How far a ray that starts at `offset` from a disc's center goes before it enters it.
///
/// It measures from the ray's nearest approach, which keeps its precision however long the ray is.
fn disc_entry(offset: Vec2, motion: Vec2, length: Fx, radius: Fx) -> Option<Fx> {
    let (nearest_at, miss) = (-offset.dot_wide(motion).over(length), offset.cross_wide(motion).over(length));
    if !nearest_at.is_positive() || miss.abs() > radius {
        return None;
    }
    let entry = nearest_at - (radius.mul_wide(radius) - miss.mul_wide(miss)).sqrt();
    (entry <= length).then_some(entry.max(Fx::ZERO))
}
