//! How much water a body displaces, and how deep a point lies.

use core::cmp::Reverse;

use detsim_fixmath::{Aabb, Fx, Pose, Rotation, Vector};
use detsim_kcc::TOLERANCE;

use crate::base::NodeId;
use crate::geometry::{Convex, Dimension, Gauge, Geometry, Mean, RayMeeting, Region};
use crate::query::Space;
use crate::state::{Body, Collider, Displacement, Immersion, Water};

/// The most convex parts that a depth is measured through, one above the other.
const MAX_LAYERS: usize = 4096;

/// The sums over the convex parts of water around one body. Lengths are in that body's reaches.
#[derive(Default)]
struct Sums<D: Dimension> {
    /// By volume.
    density: Mean<Fx>,
    /// These four by mass.
    centroid: Mean<D::Vector>,
    current: Mean<D::Vector>,
    drag: Mean<Fx>,
    angular_drag: Mean<Fx>,
    whole: Fx,
    heights: Option<[Fx; 2]>,
    /// The most that one collider holds, and its area.
    largest: (Fx, Reverse<NodeId>),
}

impl<D: Dimension> Sums<D> {
    /// Adds what a region of some `water` holds of a body's `solids`, and returns its volume.
    fn add<'a>(&mut self, region: &Region<D>, water: &Water<D>, solids: impl Iterator<Item = &'a D::Convex>) -> Fx {
        let Some(portion) = region.measure(solids) else { return Fx::ZERO };
        let (mass, [low, high]) = ((portion.volume * water.density).max(Fx::EPSILON), portion.heights);
        self.density.add(water.density, portion.volume);
        self.centroid.add(portion.centroid, mass);
        self.current.add(water.current, mass);
        self.drag.add(water.drag, mass);
        self.angular_drag.add(water.angular_drag, mass);
        self.whole = portion.whole;
        self.heights = Some(self.heights.map_or([low, high], |known| [known[0].min(low), known[1].max(high)]));
        portion.volume
    }
}

impl<'w, D: Dimension> Space<'w, D> {
    fn solids_of(&self, body: &Body<D>) -> impl Iterator<Item = &'w D::Convex> + use<'w, D> {
        self.state.colliders_of(body).filter_map(|(_, collider)| collider.solid())
    }

    /// The water that a movable body would displace at a pose. `up` is the unit vector against its gravity.
    pub(crate) fn displacement(
        &self,
        body: &Body<D>,
        pose: &Pose<D::Rotation>,
        up: D::Vector,
    ) -> Option<Displacement<D>> {
        let (reach, frame) = (body.extent.reach, Pose::new(body.center_at(pose), pose.rotation));
        if !reach.is_positive() {
            return None;
        }
        let gauge = Gauge { frame, center: body.extent.center_of_mass, reach, up: pose.rotation.unrotate(up) };
        // The facets that stand in for round parts stick out of their boxes by up to a twentieth.
        let bounds = body.extent.bounds.placed(pose).grown(reach / 16);
        let mut sums = Sums::default();
        self.volumes_in(&bounds, Some(body), |area, collider, settings| {
            // Segments, triangles and height maps have no inside.
            let (Some(water), Some(geometry @ (Geometry::Solid(_) | Geometry::Cells(_)))) =
                (settings.water, &collider.geometry)
            else {
                return;
            };
            let (water, mut held) = (Water { current: area.in_world_axes(water.current), ..water }, Fx::ZERO);
            let nearby = || bounds.placed(&Pose::IDENTITY.relative_to(&area.motion.pose));
            geometry.parts_in(nearby, |_, part| {
                if let Some(region) = Region::new(gauge, part, &area.motion.pose) {
                    let region = self.with_rivals(region, (collider, settings.priority), body, &bounds);
                    held += sums.add(&region, &water, self.solids_of(body));
                }
            });
            sums.largest = sums.largest.max((held, Reverse(area.id)));
        });

        let [low, high] = sums.heights?;
        // Two grids of water may cover the same place, but nothing is more than all under.
        let (volume, density) = (sums.density.weight.min(sums.whole), sums.density.get());
        // One length at a time, because a volume by itself can be too large or too small for an `Fx`.
        let lengthen = |mass: Fx, _| mass.mul_div(reach, self.state.settings.units_per_meter);
        let share = volume / sums.whole;
        Some(Displacement {
            area: sums.largest.1.0,
            // Splits round, so the pieces of a body that is wholly under need not add up to it.
            share: if share > Fx::ONE - TOLERANCE { Fx::ONE } else { share },
            mass: (0..D::Vector::AXES).fold(density * volume, lengthen),
            arm: pose.rotation.rotate(sums.centroid.get() * reach),
            thickness: self.solids_of(body).map(|solid| solid.inner_ball().1).max()? * 2,
            draft: (high - low) * reach,
            water: Water {
                density,
                current: sums.current.get(),
                drag: sums.drag.get(),
                angular_drag: sums.angular_drag.get(),
            },
        })
    }

    /// Keeps water that overlaps from counting twice. Convex shapes of one priority share a place; a grid's cells and a
    /// lower priority give way.
    fn with_rivals(
        &self,
        alone: Region<D>,
        (own, priority): (&Collider<D>, i32),
        body: &Body<D>,
        bounds: &Aabb<D::Vector>,
    ) -> Region<D> {
        let (mut region, mut all_fit, is_cell) = (alone.clone(), true, own.solid().is_none());
        self.volumes_in(bounds, Some(body), |area, rival, settings| {
            let competes = rival.id != own.id && settings.water.is_some() && (is_cell || settings.priority >= priority);
            if let Some(part) = rival.solid().filter(|_| competes && all_fit) {
                all_fit = region.add_rival(part, &area.motion.pose, is_cell || settings.priority > priority);
            }
        });
        // Which ones fit would depend on the order of the tree.
        if all_fit { region } else { alone }
    }

    /// How a movable body lies in water at a pose.
    pub(crate) fn immersion(&self, body: &Body<D>, pose: &Pose<D::Rotation>, up: D::Vector) -> Option<Immersion<D>> {
        let Displacement { area, share, arm, water, .. } = self.displacement(body, pose, up)?;
        let (wet, down) = (body.center_at(pose) + arm, pose.rotation.unrotate(-up));
        let lowest = self.solids_of(body).map(|solid| solid.support(down)).max()?;
        let depth = self.water_depth(wet, up, Some(body)).unwrap_or_default() + (wet - pose.position).dot(up) + lowest;
        Some(Immersion { area, depth: depth.max(Fx::ZERO), share, water })
    }

    /// How far water reaches from a point along `up`, through any number of areas; `None` if the point is dry.
    pub(crate) fn water_depth(&self, point: D::Vector, up: D::Vector, subject: Option<&Body<D>>) -> Option<Fx> {
        // Each look starts this far past the last surface, to be clear of it.
        let gap = TOLERANCE * 4;
        let mut depth = self.way_out_of_water(point, up, subject)?;
        for _ in 0..MAX_LAYERS {
            match self.way_out_of_water(point + up * (depth + gap), up, subject) {
                Some(further) if further.is_positive() => depth += gap + further,
                Some(_) | None => break,
            }
        }
        Some(depth)
    }

    /// The furthest that any one convex part of water which holds a point reaches from there along `up`.
    fn way_out_of_water(&self, point: D::Vector, up: D::Vector, subject: Option<&Body<D>>) -> Option<Fx> {
        let mut furthest = None;
        self.volumes_in(&Aabb::point(point), subject, |area, collider, settings| {
            let (Some(_), Some(geometry @ (Geometry::Solid(_) | Geometry::Cells(_)))) =
                (settings.water, &collider.geometry)
            else {
                return;
            };
            let (point, up) = (area.motion.pose.to_local(point), area.motion.pose.rotation.unrotate(up));
            geometry.parts_in(
                || Aabb::point(point).grown(TOLERANCE),
                |_, part| furthest = furthest.max(part.contains(point).then(|| way_out::<D>(part, point, up))),
            );
        });
        furthest
    }
}

/// The distance from a point in a part to its outline, along a unit direction.
fn way_out<D: Dimension>(part: &D::Convex, point: D::Vector, direction: D::Vector) -> Fx {
    // Come back from certainly outside.
    let outside = part.support(direction) - point.dot(direction) + Fx::ONE;
    match part.cast_ray(point + direction * outside, -direction * outside) {
        Some(RayMeeting::Enters { covered, whole, .. }) => outside - outside.mul_div(covered, whole),
        Some(RayMeeting::StartsInside) | None => Fx::ZERO,
    }
}
