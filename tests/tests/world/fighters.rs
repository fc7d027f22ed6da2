//! The fighter's kit: types of attack, intangibility, shields, owners, swings and soft pushboxes.

// The paths are spelled out so that `world3d` finds the same files.
#[path = "fighters/intangibility.rs"]
mod intangibility;
#[path = "fighters/owners.rs"]
mod owners;
#[path = "fighters/shields.rs"]
mod shields;
#[path = "fighters/soft_pushboxes.rs"]
mod soft_pushboxes;
#[path = "fighters/swings.rs"]
mod swings;
#[path = "fighters/types.rs"]
mod types;
#[path = "fighters/whole_kit.rs"]
mod whole_kit;

use crate::dimension::*;
use crate::support::*;

const FIRE: HitTypes = HitTypes::custom::<0>();
const SHIELD: u32 = 1;
const BODY: u32 = 2;
/// No steps.
const NEVER: [u64; 0] = [];

fn set<const N: usize>(boxes: [CombatBox; N]) -> BoxSet {
    BoxSet::new(boxes).unwrap()
}

fn fist() -> CombatBox {
    CombatBox::hit(Shape::circle(5))
}

fn torso() -> CombatBox {
    CombatBox::hurt(Shape::rectangle(40, 80)).tag(BODY)
}

fn holder<const N: usize>(boxes: [CombatBox; N]) -> Area {
    Area::empty().boxes(&set(boxes))
}

/// Takes one step, which must also roll back, and returns its hits.
fn step(world: &mut World) -> Vec<Hit> {
    settle(world, 1);
    world.hits().to_vec()
}

/// The hits of the first step of two bodies.
fn meeting(first: Area, second: Area) -> Vec<Hit> {
    let mut world = weightless();
    world.add(first).and(world.add(second)).unwrap();
    step(&mut world)
}

/// The steps, from 1, that have any hit.
fn steps_with_hits(world: &mut World, ticks: u32) -> Vec<u64> {
    let (start, mut steps) = (world.tick(), Vec::new());
    play(world, ticks, |_| {}, |world| steps.extend(world.hits().first().map(|_| world.tick() - start)));
    steps
}
