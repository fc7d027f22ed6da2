//! The swept separating axis test of an upright prism against a triangle or a box.
//!
//! A prism is a ring extruded along Y. So its reach along any axis needs only the ring, in two dimensions, and all of
//! its upright edges make one axis with each edge of the other solid. One pass over those axes tells that most of the
//! pieces around a walker are missed, and for the rest, how far it can go at once.

use detsim_core::dimension::Approach;
use detsim_fixmath::{Fx, Vec3, Vector, Wide};
use detsim_kcc::TOLERANCE;

use crate::column::{Column, level, raised};
use crate::polytope::Polytope;

/// The stretch of the motion in which no axis so far keeps the solids apart, as fractions of it.
struct Window {
    opens: Fx,
    closes: Fx,
    /// The widest gap at the start.
    gap: Fx,
}

impl Window {
    /// Takes in an axis along which the solids start `gap` apart, and which the motion closes by `approach`. Returns
    /// `None` once they are sure to stay over `aim` apart.
    #[inline]
    fn narrow(&mut self, gap: Wide, approach: Fx, aim: Fx) -> Option<()> {
        self.gap = self.gap.max(gap.narrow());
        let excess = gap.narrow() - aim;
        match (excess.is_positive(), excess > approach) {
            (true, true) => return None,
            (true, false) => self.opens = self.opens.max(excess / approach),
            (false, true) => self.closes = self.closes.min(excess / approach),
            (false, false) => {}
        }
        (self.opens <= self.closes).then_some(())
    }

    /// Takes in every axis, the likeliest to part the solids first.
    fn take_in_all(
        &mut self,
        part: &Polytope<'_>,
        prism: &Column,
        position: Vec3,
        motion: Vec3,
        aim: Fx,
    ) -> Option<()> {
        // Each axis points from the part to the prism, and comes with the prism's reach back along it.
        let mut test = |axis: Vec3, reach: Wide| {
            self.narrow(position.dot_wide(axis) - reach - part.support(axis), -motion.dot(axis), aim)
        };
        for &normal in part.normals {
            test(normal, prism.support(-normal))?;
        }
        test(Vec3::UP, (-prism.bottom).into())?;
        test(Vec3::DOWN, prism.top.into())?;
        for edge in part.edges {
            let [left, right] = edge.faces.map(|face| part.normals[usize::from(face)].y);
            // Only an edge on the outline seen from above can meet an upright edge.
            if left.signum() != right.signum() {
                let across = level(part.vertex(edge.ends[1]) - part.vertex(edge.ends[0])).perpendicular();
                let Some(across) = across.try_normalized() else { continue };
                let across = if left > right { across } else { -across };
                test(raised(across, Fx::ZERO), prism.ring_support(-across).0)?;
            }
        }
        let (position, motion) = (level(position), level(motion));
        let deepest = Wide::from(aim - motion.x.abs() - motion.y.abs() - TOLERANCE);
        for side in &prism.sides {
            let gap_to = |&vertex: &Vec3| (level(vertex) - position).dot_wide(side.normal) - side.offset;
            // A side that has a vertex well behind it all the way tells nothing.
            if gap_to(&part.vertices[0]) >= deepest {
                self.narrow(
                    part.vertices.iter().map(gap_to).fold(Fx::MAX.into(), Wide::min),
                    motion.dot(side.normal),
                    aim,
                )?;
            }
        }
        Some(())
    }
}

/// The origin of the prism's frame is at `position` in that of `part`.
pub(crate) fn approach(part: &Polytope<'_>, prism: &Column, position: Vec3, motion: Vec3, margin: Fx) -> Approach {
    let mut window = Window { opens: Fx::ZERO, closes: Fx::ONE, gap: Fx::MIN };
    match window.take_in_all(part, prism, position, motion, margin - TOLERANCE) {
        None => Approach::Misses,
        Some(()) if window.gap >= margin => Approach::ClearUntil(window.opens),
        Some(()) => Approach::Unknown,
    }
}
