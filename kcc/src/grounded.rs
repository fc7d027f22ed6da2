//! The slide of a character that walks on floors.

use detsim_fixmath::{Fx, Vector, fx};

use crate::clip::Planes;
use crate::mover::Progress;
use crate::{Mover, SlideCollision, Surface, Surroundings, TOLERANCE, same_direction};

/// Sideways speed under this, in m/s, is standing.
const STANDING_SPEED: Fx = fx!(0.00001);
/// How many margins down settling looks: one margin from a floor, on any slope up to 82°.
const SETTLING_MARGINS: i32 = 8;

/// What stays the same throughout one grounded slide.
pub(crate) struct Walk<'a, V: Vector, S: Surroundings<V>> {
    pub(crate) mover: &'a Mover<'a, V, S>,
    pub(crate) up: V,
    pub(crate) intent: V,
    least_floor_cos: Fx,
    rising: bool,
    stops_on_floor: bool,
    /// The floor that the previous slide ended on.
    last_floor: Option<SlideCollision<V, S::Collider>>,
}

/// The planes that a slide has met.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contacts<V: Default> {
    /// All of them, which clip the velocity.
    touched: Planes<V>,
    /// Those at the margin now, which clip the motion.
    blocking: Planes<V>,
    /// The floor to follow at constant speed.
    guide: Option<V>,
    /// A point on the last wall or ledge that stood in the way.
    pub(crate) obstacle: Option<V>,
}

impl<V: Vector, S: Surroundings<V>> Mover<'_, V, S> {
    pub(crate) fn slide_grounded(
        &self,
        progress: &mut Progress<'_, V, S::Collider>,
        surfaces: &[Surface<V, S::Collider>],
        is_touching: &impl Fn(&Surface<V, S::Collider>) -> bool,
        last_floor: Option<SlideCollision<V, S::Collider>>,
    ) {
        let walk = Walk::new(self, progress.velocity, last_floor);
        let start = progress.position;
        let underfoot = surfaces.iter().filter(|surface| walk.footing(start, surface).is_some());
        let ground = underfoot.min_by_key(|surface| (!is_touching(surface), !walk.is_floor(surface.normal)));

        let mut contacts = Contacts::default();
        let has_floor = surfaces.iter().any(|surface| walk.is_floor(surface.normal) && !walk.is_ledge(start, surface));
        for surface in surfaces.iter().filter(|surface| is_touching(surface)) {
            walk.touch(progress, &mut contacts, surface, !has_floor);
        }
        if contacts.guide.is_none() {
            contacts.guide = ground.map(|ground| ground.normal).filter(|&normal| walk.snapping_holds_on(normal));
        }
        if !progress.report.crushed {
            walk.slide(progress, &mut contacts, self.per_tick(walk.intent));
        }
        progress.velocity = walk.remaining_velocity(&contacts);
        if walk.rising || progress.report.crushed {
            return;
        }
        if let (Some(ground), Some(obstacle)) = (ground, contacts.obstacle) {
            walk.try_step(progress, start, ground, obstacle);
        }
        walk.snap_and_settle(progress);
    }
}

impl<'a, V: Vector, S: Surroundings<V>> Walk<'a, V, S> {
    fn new(mover: &'a Mover<'a, V, S>, intent: V, last_floor: Option<SlideCollision<V, S::Collider>>) -> Self {
        let (settings, up) = (mover.settings, mover.settings.up_direction);
        // A tilted `up` leaves rounding in a velocity whose vertical part was just removed.
        let rising = intent.dot(up) > TOLERANCE;
        let standing_speed = STANDING_SPEED * mover.units_per_meter;
        let standing = !rising && intent.slide(up).length_squared() < standing_speed.mul_wide(standing_speed);
        let least_floor_cos = mover.least_floor_cos();
        Self {
            mover,
            up,
            intent,
            least_floor_cos,
            rising,
            stops_on_floor: standing && settings.floor_stop_on_slope,
            last_floor,
        }
    }

    pub(crate) fn is_floor(&self, normal: V) -> bool {
        normal.dot(self.up) >= self.least_floor_cos
    }

    fn is_wall(&self, normal: V) -> bool {
        normal.dot(self.up).abs() < self.least_floor_cos
    }

    /// What a foot on a surface stands on: the face at an edge, unless the foot is more level than that.
    pub(crate) fn face_of(&self, surface: &Surface<V, S::Collider>) -> V {
        let is_flat_foot = same_direction(surface.normal, self.up);
        let is_on_a_peak = surface.normal.dot(self.up) >= surface.face_normal.dot(self.up);
        if is_flat_foot || is_on_a_peak { surface.normal } else { surface.face_normal }
    }

    /// Whether a surface is the edge of a step, on which a round foot stands halfway up or down it.
    fn is_ledge(&self, position: V, surface: &Surface<V, S::Collider>) -> bool {
        let settings = self.mover.settings;
        let height_above_feet = || (surface.point - position).dot(self.up) + self.mover.surroundings.reach(-self.up);
        settings.step_height.is_positive()
            && !self.rising
            && surface.is_edge()
            && self.face_of(surface) != surface.normal
            && self.is_floor(surface.face_normal)
            && surface.normal.dot(self.up).is_positive()
            && height_above_feet() <= settings.step_height * 2
            && self.last_floor.is_some_and(|floor| self.is_within_a_step(surface.point - floor.position, floor.normal))
    }

    /// How high an offset is over a floor. It counts from the floor's plane, so that a tilt neither helps nor hinders.
    pub(crate) fn height_over(&self, offset: V, floor_normal: V) -> Fx {
        offset.dot(floor_normal) / self.up.dot(floor_normal)
    }

    pub(crate) fn is_within_a_step(&self, offset: V, floor_normal: V) -> bool {
        offset.dot(floor_normal) <= (self.mover.settings.step_height + TOLERANCE * 2) * self.up.dot(floor_normal)
    }

    /// The floor that a surface offers, if the character can stand on it.
    fn footing(&self, position: V, surface: &Surface<V, S::Collider>) -> Option<SlideCollision<V, S::Collider>> {
        if self.is_ledge(position, surface) {
            return Some(SlideCollision { normal: surface.face_normal, ..surface.into() });
        }
        self.is_floor(surface.normal).then(|| surface.into())
    }

    /// Whether snapping would keep the character on a floor that slopes away from it.
    fn snapping_holds_on(&self, floor_normal: V) -> bool {
        if !(self.mover.settings.floor_constant_speed && self.last_floor.is_some() && self.is_floor(floor_normal)) {
            return false;
        }
        let drop = -self.along_floor(self.mover.per_tick(self.intent), floor_normal).dot(self.up);
        drop <= self.mover.settings.floor_snap_length
    }

    /// A motion's sideways part, turned up or down the floor without changing its length or heading.
    fn along_floor(&self, motion: V, floor_normal: V) -> V {
        let sideways = motion.slide(self.up);
        let rise = -self.height_over(sideways, floor_normal);
        if rise == Fx::ZERO { sideways } else { (sideways + self.up * rise).normalized() * sideways.length() }
    }

    /// Classifies a contact and notes its plane.
    fn touch(
        &self,
        progress: &mut Progress<'_, V, S::Collider>,
        contacts: &mut Contacts<V>,
        surface: &Surface<V, S::Collider>,
        may_stand_on_ledge: bool,
    ) {
        let (report, mut normal) = (&mut progress.report, surface.normal);
        report.list(surface);
        let is_ledge = self.is_ledge(progress.position, surface);
        if is_ledge && may_stand_on_ledge {
            report.floor = self.footing(progress.position, surface);
            contacts.touched.add(surface.face_normal);
            contacts.blocking.add(surface.face_normal);
            // Stepping takes the character over a steep edge, which must not lift it if that fails.
            if !self.is_floor(normal) {
                normal = normal.slide(self.up).try_normalized().unwrap_or(normal);
            }
        } else if self.is_floor(normal) {
            report.floor = Some(surface.into());
            let floors = contacts.guide.into_iter().chain([normal]);
            contacts.guide = floors.min_by_key(|floor| floor.dot(self.intent.slide(self.up)));
        } else if self.is_wall(normal) {
            report.wall_normal = Some(normal);
        } else {
            report.on_ceiling = true;
        }
        if (is_ledge || self.is_wall(normal)) && self.intent.slide(self.up).dot(normal).is_negative() {
            contacts.obstacle = Some(surface.point);
        }
        contacts.touched.add(normal);
        if surface.gap <= self.mover.settings.safe_margin + TOLERANCE {
            contacts.blocking.add(normal);
        }
    }

    /// Clips a motion or velocity. Walls that block also act as upright planes, so that they never lift.
    fn clip(&self, vector: V, planes: &Planes<V>) -> V {
        let settings = self.mover.settings;
        let is_leaning_wall = |normal: &V| self.is_wall(*normal) && normal.dot(self.up) != Fx::ZERO;
        let walls_block = settings.floor_block_on_wall || settings.step_height.is_positive();
        if !walls_block || !planes.iter().any(|normal| is_leaning_wall(&normal)) {
            return planes.clip(vector);
        }
        let upright = planes.iter().filter(is_leaning_wall).map(|normal| normal.slide(self.up).normalized());
        if planes.iter().any(|normal| self.is_floor(normal)) {
            let mut all = *planes;
            upright.for_each(|normal| all.add(normal));
            return all.clip(vector);
        }
        // In the air only the sideways part is blocked, so that gravity still slides the character down.
        let mut walls = Planes::default();
        upright.for_each(|normal| walls.add(normal));
        let sideways = vector.slide(self.up);
        planes.clip(vector - sideways + walls.clip(sideways))
    }

    /// Traces, advances and clips until the motion is used up or stopped.
    ///
    /// Each pass clips what is left of the original motion, not the last pass's result: otherwise a ramp's rise would
    /// carry on up the wall at its end.
    pub(crate) fn slide(&self, progress: &mut Progress<'_, V, S::Collider>, contacts: &mut Contacts<V>, mut left: V) {
        let settings = self.mover.settings;
        for _ in 0..settings.max_slides {
            if self.stops_on_floor && progress.report.floor.is_some() {
                return;
            }
            let keeps_speed = || settings.floor_constant_speed && !self.rising && left.slide(self.up) != V::ZERO;
            let guide = contacts.guide.filter(|_| keeps_speed());
            let wanted = guide.map_or(left, |floor| self.along_floor(left, floor));
            let motion = self.clip(wanted, &contacts.blocking);
            let Some(hit) = self.mover.trace(progress.position, motion) else {
                progress.position += motion;
                return;
            };
            let covered = hit.fraction.of(motion);
            progress.position += covered;
            left -= hit.fraction.of(left);
            contacts.blocking.retain(|plane| covered.dot(plane) <= TOLERANCE);
            let may_stand_on_ledge = progress.report.floor.is_none();
            self.touch(progress, contacts, &Surface { gap: settings.safe_margin, ..hit.surface }, may_stand_on_ledge);
        }
    }

    /// The velocity that is left after the planes met.
    pub(crate) fn remaining_velocity(&self, contacts: &Contacts<V>) -> V {
        self.clip(self.intent, &contacts.touched)
    }

    /// How far a character comes down, and on what.
    ///
    /// In 3D a floor can fall away along the foot of a leaning wall. Straight down is then the wall, so it is followed.
    /// So is a ridge of the floor that has passed from under a foot to its steep side.
    fn descend(
        &self,
        from: V,
        down: V,
        beside_wall: bool,
        has_left_floor: bool,
    ) -> Option<(V, Surface<V, S::Collider>)> {
        let hit = self.mover.trace(from, down)?;
        let drop = hit.fraction.of(down);
        let is_ridge = has_left_floor && hit.surface.is_edge() && self.is_floor(hit.surface.face_normal);
        if !(V::AXES == 3 && beside_wall || is_ridge) || self.footing(from + drop, &hit.surface).is_some() {
            return Some((drop, hit.surface));
        }
        let along = (down - drop).slide(hit.surface.normal);
        self.mover.trace(from + drop, along).map(|hit| (drop + hit.fraction.of(along), hit.surface))
    }

    /// Puts a character that is not rising back on the floor, exactly one margin from it.
    fn snap_and_settle(&self, progress: &mut Progress<'_, V, S::Collider>) {
        let (settings, report) = (self.mover.settings, &mut progress.report);
        let snaps = self.last_floor.is_some() && settings.floor_snap_length.is_positive();
        if snaps || report.floor.is_some() {
            let snap_length = if snaps { settings.floor_snap_length } else { Fx::ZERO };
            let down = self.up * -(snap_length.max(settings.safe_margin * SETTLING_MARGINS) + TOLERANCE * 4);
            let has_left_floor = report.floor.is_none();
            let beside_wall = has_left_floor && report.wall_normal.is_some();
            if let Some((drop, surface)) = self.descend(progress.position, down, beside_wall, has_left_floor) {
                let snapped = snaps && -drop.dot(self.up) <= snap_length + TOLERANCE;
                let settled = report.floor.is_some() && -drop.dot(surface.normal) <= settings.safe_margin + TOLERANCE;
                if let Some(floor) = self.footing(progress.position + drop, &surface).filter(|_| snapped || settled) {
                    progress.position += drop;
                    // A ledge beside the character does not replace the floor that it is standing on.
                    if drop != V::ZERO || report.floor.is_none() || self.is_floor(surface.normal) {
                        report.floor = Some(floor);
                    }
                }
            }
        }
        if report.floor.is_some() {
            progress.velocity = if self.stops_on_floor { V::ZERO } else { progress.velocity.slide(self.up) };
        }
    }
}
