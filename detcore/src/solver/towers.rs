//! Finds the stacks that would buckle under their own weight.
//!
//! Soft contacts make a stack an elastic column. By Greenhill's formula, `N` cubes of side `a` on contacts of frequency
//! `ω` fall over once `N³ > 0.8 ω² a / g`. That is 14 cubes of 1 m, and only 5 of 5 cm. Stiffer contacts alone would
//! shake, so such an island takes more substeps as well. Other islands do not pay for that.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Vector};

use super::{Constraint, IslandKind, Problem};
use crate::geometry::Dimension;

/// A stack is a tower once `N³` is over this many times its smallest half-extent in meters: 70% of the limit.
const LEVELS_CUBED_PER_METER: i32 = 4000;

/// A larger island is a heap or a wall, which props itself up.
const MAX_BODIES: u32 = 64;

#[derive(Clone, Copy)]
struct Stack {
    bodies: u32,
    /// How many times one face lies on another.
    beds: i32,
    /// Of the bodies in those contacts, in world units: the smallest half-extent, and the range of their heights.
    size: Fx,
    lowest: Fx,
    highest: Fx,
}

impl Stack {
    const EMPTY: Self = Self { bodies: 0, beds: 0, size: Fx::MAX, lowest: Fx::MAX, highest: Fx::MIN };
}

fn would_buckle(levels: i32, size_in_meters: Fx) -> bool {
    Fx::from_int(levels.min(MAX_BODIES as i32).pow(3)) > size_in_meters * LEVELS_CUBED_PER_METER
}

#[derive(Default)]
pub(super) struct Towers {
    /// By island root.
    stacks: Vec<Stack>,
}

impl Towers {
    /// Lists one body of each tower.
    pub(super) fn find<D: Dimension>(&mut self, problem: &mut Problem<'_, D>, found: &mut Vec<u32>) {
        found.clear();
        let (mut beds, mut size) = (0, Fx::MAX);
        for constraint in problem.constraints.iter().filter(|own| bed_axis(problem, own).is_some()) {
            beds += 1;
            size = constraint.ends.iter().fold(size, |least, &end| least.min(problem.bodies[end as usize].size));
        }
        if beds == 0 || !would_buckle(beds + 1, size * problem.meters_per_unit) {
            return;
        }

        problem.find_islands();
        self.stacks.clear();
        self.stacks.resize(problem.bodies.len(), Stack::EMPTY);
        (0..problem.bodies.len() as u32).for_each(|body| self.stacks[problem.islands.root(body) as usize].bodies += 1);
        for constraint in problem.constraints {
            let stack = &mut self.stacks[problem.islands.root(constraint.ends[1]) as usize];
            let Some(axis) = (stack.bodies <= MAX_BODIES).then(|| bed_axis(problem, constraint)).flatten() else {
                continue;
            };
            stack.beds += 1;
            for body in constraint.ends.map(|end| &problem.bodies[end as usize]) {
                stack.size = stack.size.min(body.size);
                stack.lowest = stack.lowest.min(body.center.axis(axis));
                stack.highest = stack.highest.max(body.center.axis(axis));
            }
        }
        for (root, stack) in (0..).zip(&self.stacks).filter(|(_, stack)| stack.beds > 0 && stack.size.is_positive()) {
            let levels = ((stack.highest - stack.lowest) / (stack.size * 2)).round().to_int().min(stack.beds) + 1;
            if would_buckle(levels, stack.size * problem.meters_per_unit) {
                found.push(root);
            }
        }
    }
}

/// If a contact is that of one dynamic body lying flat on another, the world axis that is nearest to up.
#[inline]
fn bed_axis<D: Dimension>(problem: &Problem<'_, D>, constraint: &Constraint) -> Option<usize> {
    let [first, second] = constraint.ends.map(|end| &problem.bodies[end as usize]);
    let contact = &problem.contacts[constraint.contact as usize];
    if !first.is_dynamic() || contact.points.len() < 2 || second.path.kind != IslandKind::Plain {
        return None;
    }
    let weight = second.velocity_gain.max_norm();
    let axis = (0..D::Vector::AXES).find(|&axis| second.velocity_gain.axis(axis).abs() == weight)?;
    (weight.is_positive() && contact.normal.axis(axis).abs() > Fx::HALF).then_some(axis)
}
