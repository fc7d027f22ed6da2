//! How much mass rides on a body. A light raft may follow a lift that would throw it if it were empty.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, Vector};

use crate::base::{Islands, NodeId};
use crate::geometry::Dimension;
use crate::query::Space;

/// What each awake body carries. It is worked out only in a step that asks.
#[derive(Default)]
pub(super) struct Cargo {
    islands: Islands,
    /// By island root, in kg.
    island_masses: Vec<Fx>,
    /// By active body: the force with which other dynamic bodies press or pull on it, in kg × m/s².
    forces: Vec<Fx>,
}

impl Cargo {
    /// Has the next question weigh the islands again.
    pub(super) fn forget(&mut self) {
        self.forces.clear();
    }
}

/// The kilograms that press or pull on an active body under some `gravity`, going by the last step's forces.
///
/// It is at most what the rest of its island weighs, so bodies that only push each other cannot wind each other up.
pub(super) fn carried_mass<D: Dimension>(space: Space<'_, D>, index: usize, gravity: Fx, cargo: &mut Cargo) -> Fx {
    if cargo.forces.is_empty() {
        weigh_islands(space, cargo);
    }
    let own_mass = space.state.bodies[space.state.active[index].body].rigid.mass;
    let others = cargo.island_masses[cargo.islands.root(index as u32) as usize] - own_mass;
    cargo.forces[index].mul_div(space.state.settings.units_per_meter, gravity.max(Fx::EPSILON)).min(others)
}

fn weigh_islands<D: Dimension>(space: Space<'_, D>, Cargo { islands, island_masses, forces }: &mut Cargo) {
    let (state, settings) = (space.state, &space.state.settings);
    let mass_of = |index: u32| state.bodies[state.active[index as usize].body].rigid.mass;
    let simulated = |slot: u32| {
        let body = state.bodies.get(slot).filter(|body| body.is_simulated())?;
        space.active_index(body.id).map(|index| index as u32)
    };
    let named = |id: NodeId| simulated(state.body_of(id)?);

    let contacts = state.contacts.loose.iter().filter(|contact| contact.is_touching()).filter_map(|contact| {
        let ends = [simulated(contact.bodies[0])?, simulated(contact.bodies[1])?];
        // An impulse is that of one substep, over the pair's reduced mass.
        let [first, second] = ends.map(mass_of);
        let impulse: Fx = contact.points.iter().map(|point| point.impulse.abs()).sum();
        Some((ends, first.mul_div(second, first + second) * (impulse * settings.substep_rate())))
    });
    let joints = state.active.iter().flat_map(|active| {
        let held = state.joints_holding(state.bodies[active.body].joint_edges());
        held.filter(|(_, joint)| joint.body == active.id).filter_map(|(_, joint)| {
            Some(([named(joint.body)?, named(joint.other?)?], joint.force.length() / settings.units_per_meter))
        })
    });

    forces.resize(state.active.len(), Fx::ZERO);
    let links = contacts.chain(joints).map(|(ends, force)| {
        ends.iter().for_each(|&end| forces[end as usize] += force);
        ends
    });
    islands.build(state.active.len(), links);
    island_masses.clear();
    island_masses.resize(state.active.len(), Fx::ZERO);
    (0..state.active.len() as u32).for_each(|index| island_masses[islands.root(index) as usize] += mass_of(index));
}
