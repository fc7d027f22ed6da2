//! Finds the stacks that would buckle under their own weight.
//!
//! Soft contacts make a stack an elastic column. By Greenhill's formula, `N` cubes of side `a` on contacts of frequency
//! `ω` fall over once `N³ > 0.8 ω² a / g`. That is 14 cubes of 1 m, and only 5 of 5 cm. Stiffer contacts alone would
//! shake, so such an island takes more substeps as well. Other islands do not pay for that.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Vector, fx};

use super::{Constraint, IslandKind, Problem};
use crate::geometry::Dimension;

/// A stack is a tower once `N³` is over this many times its smallest half-extent in meters: 70% of the limit.
const LEVELS_CUBED_PER_METER: i32 = 4000;

/// A larger island is a heap or a wall, which props itself up.
const MAX_BODIES: u32 = 64;

/// In rad/s. A tower that tips this fast is already falling.
const TOPPLING_SPIN: Fx = fx!(0.4);

/// The bodies in a set of contacts at which one face lies on another.
#[derive(Clone, Copy)]
struct Stack {
    beds: i32,
    /// The smallest half-extent, in world units.
    size: Fx,
    /// The least and the greatest.
    heights: [Fx; 2],
    masses: [Fx; 2],
}

impl Stack {
    const EMPTY: Self = Self { beds: 0, size: Fx::MAX, heights: [Fx::MAX, Fx::MIN], masses: [Fx::MAX, Fx::MIN] };

    /// Adds a contact, if it is that of one dynamic body lying flat on another.
    #[inline]
    fn add<D: Dimension>(&mut self, problem: &Problem<'_, D>, constraint: &Constraint) {
        let (first, second) =
            (&problem.bodies[constraint.ends[0] as usize], &problem.bodies[constraint.ends[1] as usize]);
        if !first.is_simulated || !second.is_simulated || second.path.kind != IslandKind::Plain {
            return;
        }
        let (contact, weight) = (&problem.contacts[constraint.contact as usize], second.velocity_gain.max_norm());
        let is_up = |&axis: &usize| {
            second.velocity_gain.axis(axis).abs() == weight && contact.normal.axis(axis).abs() > Fx::HALF
        };
        let Some(up) = (0..D::Vector::AXES).find(is_up).filter(|_| weight.is_positive() && contact.points.len() > 1)
        else {
            return;
        };
        // What rolls over is no part of a column. A turn about the vertical, as on a carousel, does no harm.
        let is_level = |&axis: &usize| D::Angular::AXES == 1 || axis != up;
        if (0..D::Angular::AXES).filter(is_level).any(|axis| second.spin.axis(axis).abs() > TOPPLING_SPIN) {
            return;
        }
        let widen = |range: &mut [Fx; 2], value: Fx| *range = [range[0].min(value), range[1].max(value)];
        self.beds += 1;
        for body in [first, second] {
            self.size = self.size.min(body.size);
            widen(&mut self.heights, body.center.axis(up));
            widen(&mut self.masses, body.mass);
        }
    }

    fn would_buckle(&self, levels: i32, meters_per_unit: Fx) -> bool {
        let levels = levels.min(MAX_BODIES as i32);
        // A weight on top counts three times as much as one that is spread along the column.
        let load = (self.masses[1] / self.masses[0]).min(Fx::from_int(1000)) * 3;
        load.max(Fx::from_int(levels)) * (levels * levels) > self.size * meters_per_unit * LEVELS_CUBED_PER_METER
    }
}

#[derive(Default)]
pub(super) struct Towers {
    /// By island root: how many bodies it has, and its stack.
    islands: Vec<(u32, Stack)>,
}

impl Towers {
    /// Lists one body of each tower.
    pub(super) fn find<D: Dimension>(&mut self, problem: &mut Problem<'_, D>, found: &mut Vec<u32>) {
        found.clear();
        // If all the beds together would stand, no island needs a look.
        let mut all = Stack::EMPTY;
        let may_buckle = problem.constraints.chunks(32).any(|constraints| {
            constraints.iter().for_each(|constraint| all.add(problem, constraint));
            all.beds > 0 && all.would_buckle(all.beds + 1, problem.meters_per_unit)
        });
        if !may_buckle {
            return;
        }

        problem.find_islands();
        self.islands.clear();
        self.islands.resize(problem.bodies.len(), (0, Stack::EMPTY));
        (0..problem.bodies.len() as u32).for_each(|body| self.islands[problem.islands.root(body) as usize].0 += 1);
        for constraint in problem.constraints {
            let (bodies, stack) = &mut self.islands[problem.islands.root(constraint.ends[1]) as usize];
            if *bodies <= MAX_BODIES {
                stack.add(problem, constraint);
            }
        }
        for (root, (_, stack)) in
            (0..).zip(&self.islands).filter(|(_, (_, stack))| stack.beds > 0 && stack.size.is_positive())
        {
            let storeys = ((stack.heights[1] - stack.heights[0]) / (stack.size * 2)).round().to_int();
            if stack.would_buckle(storeys.min(stack.beds) + 1, problem.meters_per_unit) {
                found.push(root);
            }
        }
    }
}
