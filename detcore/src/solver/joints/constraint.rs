//! Solves joints, one at a time in `Fx`, on the body records that the contact lanes use.
//!
//! A joint's held rows are solved together, and its motors, springs and limits include the held rows' reaction. So one
//! joint alone is exact, however small its body is beside its arm.

#![expect(clippy::needless_range_loop, reason = "each index is a row of several arrays")]

use core::array::from_fn;

use detsim_fixmath::lanes::Pack;
use detsim_fixmath::{Fx, Vector, Wide, fx};

use super::record::{Impulses, Joint};
use super::rows::{Jacobian, JointAnchor, JointGeometry};
use super::settings::JointKind;
use crate::base::Stage;
use crate::base::limits::{MAX_SPIN, clamp_components};
use crate::geometry::{Dimension, Inertia};
use crate::solver::{IslandKind, JOINT_REFINEMENT, Pass, Path, Problem, Softness, SolverBody, Workspace};

/// Cycles in a substep for a rigid joint. Any stiffer, and a loaded chain shakes itself apart.
const RIGID_CYCLES: Fx = fx!(0.25);

const RIGID_DAMPING_RATIO: Fx = fx!(5);

/// The fastest that a rigid joint corrects an error, in m/s or rad/s.
const MAX_CORRECTION: Fx = fx!(20);

/// A row that responds less than this share of what it would alone is held by locks or by other rows.
const LEAST_RESPONSE: Fx = fx!(1e-7);

/// What acts along a row that the joint leaves free.
#[derive(Clone, Copy, Default)]
struct DegreeOfFreedom {
    limits: [Option<Fx>; 2],
    /// The speed, and the most impulse.
    motor: Option<(Fx, Fx)>,
    is_sprung: bool,
}

/// The velocities of the other and of the body.
type Motions<D> = [(<D as Dimension>::Vector, <D as Dimension>::Angular); 2];

/// A row of a joint that does not give.
pub(crate) struct RigidRow<D: Dimension> {
    pub(crate) direction: D::Vector,
    pub(crate) arms: [D::Angular; 2],
    /// The error of a held row, or the room left before a limit.
    pub(crate) gap: Fx,
    pub(crate) is_limit: bool,
}

/// One joint during one step, in meters. Its impulses are over the pair's reduced mass.
#[derive(Clone, Copy)]
pub(crate) struct JointConstraint<D: Dimension> {
    pub(crate) slot: u32,
    /// The solver bodies of the other and of the body, and one of those that is simulated.
    pub(crate) ends: [u32; 2],
    pub(crate) lead: u32,
    pub(crate) reduced_mass: Fx,
    pub(crate) time_scale: Fx,
    pub(crate) impulses: Impulses,
    /// The linear and angular impulse on the body over the whole step.
    pub(crate) applied: (D::Vector, D::Angular),
    kind: JointKind,
    geometry: JointGeometry<D>,
    warm_start: Impulses,
    shares: [Fx; 2],
    substep_rate: Fx,
    rigid: Softness,
    elastic: Option<Softness>,
    /// Of a target.
    max_pull: Option<Fx>,
    free_axes: [DegreeOfFreedom; 2],
    rows: Jacobian<D>,
    /// How each row responds to each, swept on the held ones (Goodnight, "A Tutorial on the SWEEP Operator"). Between
    /// held rows it is the negated inverse, from a free one to a held one the reaction, and between free ones what is left.
    swept: [[Fx; 6]; 6],
    /// Each body's change of spin for a unit impulse on each row.
    spins: [[D::Angular; 2]; 6],
}

impl<D: Dimension> JointConstraint<D> {
    /// `None` if neither end can move.
    pub(crate) fn new(
        slot: u32,
        joint: &Joint<D>,
        ends: [JointAnchor<D>; 2],
        bodies: &[SolverBody<D>],
        contact_substep_rate: i32,
        units_per_meter: Fx,
    ) -> Option<Self> {
        let [other, own] = ends.map(|end| &bodies[end.index as usize]);
        let (share, reduced_mass) = match (other.is_simulated, own.is_simulated) {
            (false, false) => return None,
            (false, true) => (Fx::ZERO, own.mass),
            (true, false) => (Fx::ONE, other.mass),
            (true, true) => (own.mass / (own.mass + other.mass), own.mass.mul_div(other.mass, own.mass + other.mass)),
        };
        let (kind, settings, meters_per_unit) = (joint.kind, &joint.settings, Fx::ONE / units_per_meter);
        let substep_rate = contact_substep_rate * JOINT_REFINEMENT;
        let (geometry, mut rows) = (JointGeometry::new(joint, &ends, meters_per_unit), Jacobian::default());
        geometry.rows(Default::default(), Default::default(), &mut rows);

        // Motors and springs keep the time of the body that they move.
        let time_scale = ends[usize::from(own.is_simulated)].time_scale;
        let in_meters = |length: Fx| length / units_per_meter;
        let pull =
            settings.max_force.map(|force| in_meters(force) * time_scale * time_scale / reduced_mass / substep_rate);
        let twist = settings
            .max_force
            .map(|torque| in_meters(in_meters(torque)) * time_scale * time_scale / reduced_mass / substep_rate);
        let motor =
            |speed: Option<Fx>, cap: Option<Fx>| speed.map(|speed| (speed * time_scale, cap.unwrap_or(Fx::MAX)));
        let limits = settings.limits.map_or([None; 2], |limits| limits.map(Some));
        let travel = DegreeOfFreedom { limits: limits.map(|limit| limit.map(in_meters)), ..DegreeOfFreedom::default() };
        let turning = DegreeOfFreedom { motor: motor(settings.motor_speed, twist), ..DegreeOfFreedom::default() };
        let up_to = |limit: Option<Fx>| DegreeOfFreedom { limits: [None, limit], ..DegreeOfFreedom::default() };
        let free_axes = match kind {
            JointKind::Hinge => [DegreeOfFreedom { limits, ..turning }; 2],
            JointKind::Slider => {
                [DegreeOfFreedom { motor: motor(settings.motor_speed.map(in_meters), pull), ..travel }; 2]
            }
            JointKind::Wheel if settings.stiffness.is_none() => [turning; 2],
            JointKind::Wheel => [DegreeOfFreedom { is_sprung: true, ..travel }, turning],
            JointKind::Ball if settings.cone_angle.is_none() => {
                [DegreeOfFreedom { limits, ..DegreeOfFreedom::default() }; 2]
            }
            JointKind::Ball => [up_to(settings.cone_angle), DegreeOfFreedom { limits, ..DegreeOfFreedom::default() }],
            JointKind::Weld | JointKind::Rope | JointKind::Distance | JointKind::Spring | JointKind::Target => {
                [up_to(Some(geometry.length)); 2]
            }
        };
        let elastic =
            |hertz: Fx| Softness::new((hertz * time_scale / substep_rate).min(RIGID_CYCLES), settings.damping_ratio);
        Some(Self {
            slot,
            ends: ends.map(|end| end.index),
            lead: ends[usize::from(own.is_simulated)].index,
            reduced_mass,
            time_scale,
            impulses: joint.impulses,
            applied: Default::default(),
            kind,
            geometry,
            warm_start: joint.impulses,
            shares: [share, Fx::ONE - share],
            substep_rate: substep_rate.into(),
            rigid: Softness::new(RIGID_CYCLES, RIGID_DAMPING_RATIO),
            elastic: settings.stiffness.map(elastic),
            max_pull: pull.filter(|_| kind == JointKind::Target),
            free_axes,
            rows,
            swept: Default::default(),
            spins: Default::default(),
        })
    }

    /// Whether a motor has anywhere left to go. `slack` is how near a limit counts as at it.
    pub(crate) fn is_driven(&self, slack: Fx) -> bool {
        let runs = |own: &DegreeOfFreedom| own.motor.filter(|&(speed, cap)| speed != Fx::ZERO && cap.is_positive());
        self.rows.all[self.rows.held..].iter().zip(&self.free_axes).any(|(row, own)| {
            runs(own).is_some_and(|(speed, _)| {
                let limit = own.limits[usize::from(speed.is_positive())];
                limit.is_none_or(|limit| (limit - row.position) * speed.signum() > slack)
            })
        })
    }

    /// Visits the held rows and the limits, as they are once each body has traveled and turned this far.
    pub(crate) fn rigid_rows(&self, movements: Motions<D>, mut visit: impl FnMut(RigidRow<D>)) {
        let mut rows = Jacobian::default();
        self.geometry.rows(movements.map(|(travel, _)| travel), movements.map(|(_, turn)| turn), &mut rows);
        let (held, free) = rows.all.split_at(rows.held);
        let is_elastic = self.elastic.is_some() && self.kind != JointKind::Wheel;
        for row in held.iter().filter(|_| !is_elastic) {
            visit(RigidRow { direction: row.direction, arms: row.arms, gap: row.position, is_limit: false });
        }
        for (row, own) in free.iter().zip(&self.free_axes).filter(|_| !(is_elastic && self.kind == JointKind::Rope)) {
            for (limit, sign) in own.limits.into_iter().zip([Fx::ONE, -Fx::ONE]) {
                let Some(limit) = limit else { continue };
                let (direction, arms) = (row.direction * sign, row.arms.map(|arm| arm * sign));
                visit(RigidRow { direction, arms, gap: (row.position - limit) * sign, is_limit: true });
            }
        }
    }

    /// Starts the step, or starts it again on the scalar path.
    pub(crate) fn begin(&mut self, bodies: &[SolverBody<D>]) {
        self.applied = Default::default();
        self.follow(bodies, Default::default());
        // What no longer acts, such as a limit that was switched off, must not be applied again.
        let free_rows = self.rows.all.len() - self.rows.held;
        self.impulses.held = from_fn(|row| if row < self.rows.held { self.warm_start.held[row] } else { Fx::ZERO });
        self.impulses.free = from_fn(|row| {
            let DegreeOfFreedom { limits: [lower, upper], motor, is_sprung } = self.free_axes[row];
            let acts = [motor.is_some() || is_sprung, lower.is_some(), upper.is_some()];
            from_fn(|part| if row < free_rows && acts[part] { self.warm_start.free[row][part] } else { Fx::ZERO })
        });
    }

    /// Rebuilds the rows from the sums of the substeps' velocities.
    fn follow(&mut self, bodies: &[SolverBody<D>], sums: Motions<D>) {
        let per_substep = |sum: Fx| sum / self.substep_rate.to_int();
        let turns = sums.map(|(_, turn)| clamp_components(turn.map(per_substep), MAX_SPIN));
        self.geometry.rows(sums.map(|(travel, _)| travel.map(per_substep)), turns, &mut self.rows);

        let (rows, bodies, swept) = (&self.rows.all, self.ends.map(|end| &bodies[end as usize]), &mut self.swept);
        for (index, row) in rows.iter().enumerate() {
            let spins = [0, 1].map(|end| bodies[end].inertia.respond(row.arms[end]) * self.shares[end]);
            // Locks are left out of the response, which only slows convergence. With them, a row that nearly lines up
            // with a lock would seem so heavy that correcting it would fling the body along the others.
            for (earlier, other) in rows[..=index].iter().enumerate() {
                let turning = other.arms[0].dot_wide(spins[0]) + other.arms[1].dot_wide(spins[1]);
                swept[index][earlier] = (other.direction.dot_wide(row.direction) + turning).narrow();
                swept[earlier][index] = swept[index][earlier];
            }
            if row.direction == D::Vector::ZERO {
                swept[index][index] +=
                    (0..2).map(|end| locked_turning(bodies[end], row.arms[end]) * self.shares[end]).sum::<Fx>();
            }
            self.spins[index] = spins;
        }
        let least: [Fx; 6] = from_fn(|row| (swept[row][row] + 1) * LEAST_RESPONSE);
        for pivot in 0..self.rows.held {
            let (column, responds) = (swept[pivot], swept[pivot][pivot] > least[pivot]);
            for row in (0..rows.len()).filter(|&row| row != pivot) {
                let ratio = if responds && column[row] != Fx::ZERO { column[row] / column[pivot] } else { Fx::ZERO };
                for other in (0..=row).filter(|&other| other != pivot) {
                    swept[row][other] -= ratio * column[other];
                    swept[other][row] = swept[row][other];
                }
                (swept[row][pivot], swept[pivot][row]) = (ratio, ratio);
            }
            swept[pivot][pivot] = if responds { -Fx::ONE / column[pivot] } else { Fx::ZERO };
        }
        for row in self.rows.held..rows.len() {
            swept[row][row] = if swept[row][row] > least[row] { swept[row][row] } else { Fx::ZERO };
        }
    }

    fn speed(&self, row: usize, [other, own]: &Motions<D>) -> Fx {
        let row = &self.rows.all[row];
        (row.direction.dot_wide(own.0 - other.0) + row.arms[0].dot_wide(other.1) + row.arms[1].dot_wide(own.1)).narrow()
    }

    /// The sum over the rows of an impulse on each, times a vector of each.
    fn combine<V: Vector>(&self, impulses: &[Fx; 6], vector: impl Fn(usize) -> V) -> V {
        let term = |axis, row: usize| vector(row).axis(axis).mul_wide(impulses[row]);
        V::from_fn(|axis| (0..self.rows.all.len()).fold(Wide::ZERO, |sum, row| sum + term(axis, row)).narrow())
    }

    fn apply(&self, bodies: &[SolverBody<D>], motions: &mut Motions<D>, impulses: &[Fx; 6]) {
        let push = self.combine(impulses, |row| self.rows.all[row].direction);
        for (end, push) in [-push, push].into_iter().enumerate().filter(|&(end, _)| self.shares[end] != Fx::ZERO) {
            motions[end].0 += bodies[self.ends[end] as usize].locks.free_linear(push * self.shares[end]);
            motions[end].1 += self.combine(impulses, |row| self.spins[row][end]);
        }
    }

    /// The accumulated impulse on each row.
    fn totals(&self) -> [Fx; 6] {
        from_fn(|row| match row.checked_sub(self.rows.held) {
            None => self.impulses.held[row],
            Some(free) => self.impulses.free.get(free).map_or(Fx::ZERO, |&[drive, lower, upper]| drive + lower - upper),
        })
    }

    /// The speed at which a row should correct an error.
    fn bias(&self, error: Fx, softness: &Softness, is_rigid: bool) -> Fx {
        let bias = error * self.substep_rate * softness.bias_rate;
        if is_rigid { bias.clamp(-MAX_CORRECTION, MAX_CORRECTION) } else { bias }
    }

    /// One pass. The relaxing one takes back the speed that corrections added, and leaves springs alone.
    fn solve(&mut self, bodies: &[SolverBody<D>], motions: &mut Motions<D>, relaxes: bool) {
        let (held, count) = (self.rows.held, self.rows.all.len());
        let rigid = if relaxes { Softness::HARD } else { self.rigid };
        let elastic = self.elastic.filter(|_| self.kind != JointKind::Wheel);
        if relaxes && elastic.is_some() && count == held {
            return;
        }
        let before = self.totals();
        if !(relaxes && elastic.is_some()) {
            let softness = elastic.unwrap_or(rigid);
            let mut errors = [Fx::ZERO; 6];
            for row in 0..held {
                let bias = self.bias(self.rows.all[row].position, &softness, elastic.is_none());
                errors[row] = (self.speed(row, motions) + bias) * softness.mass_scale;
            }
            for row in 0..held {
                let sum = (0..held).fold(Wide::ZERO, |sum, other| sum + self.swept[row][other].mul_wide(errors[other]));
                self.impulses.held[row] += sum.narrow() - before[row] * softness.impulse_scale;
            }
            if let Some(most) = self.max_pull {
                let pull = D::Vector::from_fn(|axis| self.impulses.held[axis]).limit_length(most);
                self.impulses.held = from_fn(|row| pull.axis(row));
            }
            self.apply(
                bodies,
                motions,
                &from_fn(|row| if row < held { self.impulses.held[row] - before[row] } else { Fx::ZERO }),
            );
        }
        for row in held..count {
            let change = self.solve_free(row, self.speed(row, motions), &rigid, relaxes);
            if change != Fx::ZERO {
                let mut impulses = [Fx::ZERO; 6];
                impulses[row] = change;
                for other in 0..held {
                    impulses[other] = -self.swept[row][other] * change;
                    self.impulses.held[other] += impulses[other];
                }
                self.apply(bodies, motions, &impulses);
            }
        }
    }

    /// Solves a free row's motor or spring, then its limits. Returns the change in its impulse.
    fn solve_free(&mut self, row: usize, speed: Fx, rigid: &Softness, relaxes: bool) -> Fx {
        let (response, position, free) = (self.swept[row][row], self.rows.all[row].position, row - self.rows.held);
        let (DegreeOfFreedom { limits, motor, is_sprung }, old) = (self.free_axes[free], self.impulses.free[free]);
        if response == Fx::ZERO {
            self.impulses.free[free] = Default::default();
            return Fx::ZERO;
        }
        let settle = |impulse: Fx, error: Fx, own: &Softness| {
            impulse - impulse * own.impulse_scale - error.mul_div(own.mass_scale, response)
        };
        let mut new = old;
        if let Some(spring) = self.elastic.filter(|_| is_sprung && !relaxes) {
            new[0] = settle(old[0], speed + self.bias(position, &spring, false), &spring);
        } else if let Some((wanted, cap)) = motor {
            // A motor stops short of a limit, or without a cap it would force its way through.
            let room = |side: usize| limits[side].map(|limit| (limit - position) * self.substep_rate);
            let least = room(0).map_or(Fx::MIN, |room| room.min(Fx::ZERO));
            let wanted = wanted.clamp(least, room(1).map_or(Fx::MAX, |room| room.max(Fx::ZERO)));
            new[0] = settle(old[0], speed - wanted, &Softness::HARD).clamp(-cap, cap);
        }
        let mut change = new[0] - old[0];
        for (side, sign) in [Fx::ONE, -Fx::ONE].into_iter().enumerate() {
            let Some(limit) = limits[side] else { continue };
            let (gap, parting, held) = ((position - limit) * sign, (speed + change * response) * sign, old[side + 1]);
            let impulse = match self.elastic.filter(|_| self.kind == JointKind::Rope) {
                Some(_) if relaxes => held,
                Some(_) if gap.is_positive() => Fx::ZERO,
                Some(spring) => settle(held, parting + self.bias(gap, &spring, false), &spring),
                None if gap.is_positive() => settle(held, parting + gap * self.substep_rate, &Softness::HARD),
                None => settle(held, parting + self.bias(gap, rigid, true), rigid),
            };
            new[side + 1] = impulse.max(Fx::ZERO);
            change += (new[side + 1] - held) * sign;
        }
        self.impulses.free[free] = new;
        change
    }

    fn add_to_applied(&mut self) {
        let (totals, rows) = (self.totals(), &self.rows.all);
        let turning =
            |row: usize| if rows[row].direction == D::Vector::ZERO { rows[row].arms[1] } else { D::Angular::ZERO };
        let (linear, angular) = (self.combine(&totals, |row| rows[row].direction), self.combine(&totals, turning));
        self.applied = (self.applied.0 + linear, self.applied.1 + angular);
    }
}

/// A stand-in for the response that locks take from a turn about an axis: that of the axes which are left free.
fn locked_turning<D: Dimension>(body: &SolverBody<D>, axis: D::Angular) -> Fx {
    let locked = axis - body.locks.free_angular(axis);
    if locked == D::Angular::ZERO {
        Fx::ZERO
    } else {
        locked.dot(locked) * body.inertia.respond(D::Angular::splat(Fx::ONE)).max_norm()
    }
}

/// Makes bodies under tension harder to turn, where the pull on their anchors would make them flutter faster than the
/// substeps can follow (Andrews et al., "Geometric Stiffness for Real-time Constrained Multibody Dynamics").
pub(crate) fn add_geometric_stiffness<D: Dimension>(problem: &mut Problem<'_, D>) {
    for joint in problem.joints.iter() {
        let pull = joint.combine(&joint.totals(), |row| joint.rows.all[row].direction).length();
        for end in 0..2 {
            let moment = pull * joint.shares[end] * joint.geometry.arms[end].length();
            problem.bodies[joint.ends[end] as usize].extra_inertia += moment / joint.substep_rate;
        }
    }
    for body in problem.bodies.iter_mut().filter(|body| body.extra_inertia.is_positive()) {
        body.inertia = body.inertia.with_extra(body.extra_inertia);
    }
}

/// The joints' part of a pass, for the islands that take a path.
pub(crate) fn run_pass<D: Dimension, P: Pack, const L: usize, const A: usize, const N: usize, const F: usize>(
    problem: &mut Problem<'_, D>,
    path: Path,
    pass: Pass,
    workspace: &mut Workspace<P, L, A, N, F>,
) {
    if path.kind != IslandKind::Jointed {
        return;
    }
    problem.timer.lap(Stage::Solver);
    let bodies = &*problem.bodies;
    for joint in problem.joints.iter_mut().filter(|joint| bodies[joint.lead as usize].path == path) {
        let read = |records| joint.ends.map(|end| Workspace::<P, L, A, N, F>::read(records, end as usize));
        let mut motions = read(&workspace.velocities);
        match pass {
            Pass::WarmStart => joint.apply(bodies, &mut motions, &joint.totals()),
            Pass::Push => joint.solve(bodies, &mut motions, false),
            Pass::Relax => {
                let sums = read(&workspace.travels);
                joint.follow(bodies, sums);
                joint.solve(bodies, &mut motions, true);
                joint.add_to_applied();
            }
        }
        for (end, (linear, angular)) in joint.ends.map(|end| end as usize).into_iter().zip(motions) {
            if bodies[end].is_simulated {
                Workspace::<P, L, A, N, F>::write(
                    &mut workspace.velocities,
                    end,
                    linear,
                    angular,
                    &mut workspace.overflowed[end],
                );
            }
        }
    }
    problem.timer.lap(Stage::Joints);
}
