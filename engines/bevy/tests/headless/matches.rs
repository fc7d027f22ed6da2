//! Matches between two apps.

use std::time::Duration;

use bevy_detsim::{DetsimPlugin, LocalInputs, Match, ReadInput};
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use detsim::d2::D2;
use detsim::d3::D3;
use detsim::rollback::{EffectStatus, GgrsSession, LinkConditions, Session, SessionOptions, SimulatedLink};

use crate::audit::Audit;
use crate::game::{FREEZE, IDLE, LARGE_BALL, LAST_INPUT, NEW_ROUND, PUSH, Range, SMALL_BALL, Setting};
use crate::{FRAME, Machine};

fn slow_link() -> SimulatedLink {
    SimulatedLink::new(LinkConditions::default().latency(Duration::from_millis(60)), 1)
}

fn mesh<D: Setting>(link: &SimulatedLink, machine: usize) -> Session<Range<D>> {
    Session::new(Range::new(), link.endpoint(machine), SessionOptions::new(machine, 2)).unwrap()
}

fn ggrs<D: Setting>(link: &SimulatedLink, machine: usize) -> GgrsSession<Range<D>> {
    GgrsSession::new(Range::new(), link.endpoint(machine), SessionOptions::new(machine, 2)).unwrap()
}

fn run<D: Setting>(link: &SimulatedLink, machines: &mut [Machine<D>], frames: u32) {
    for _ in 0..frames {
        link.advance(FRAME);
        machines.iter_mut().for_each(|machine| machine.run(1));
    }
}

/// Two machines that are playing, with no input so far.
fn idle_pair(link: &SimulatedLink, plugin: fn() -> DetsimPlugin<Range<D2>>) -> [Machine<D2>; 2] {
    let mut machines = [0, 1].map(|machine| Machine::new(plugin(), FRAME, mesh(link, machine)));
    run(link, &mut machines, 60);
    assert!(machines[0].session().confirmed_frame() > 0);
    machines
}

fn play_a_match<D: Setting, S: Into<Session<Range<D>>>>(connect: fn(&SimulatedLink, usize) -> S) {
    let link = slow_link();
    let mut machines = [0, 1].map(|machine| Machine::scripted(connect(&link, machine)));
    run(&link, &mut machines, 1);
    let puck = machines[0].session().game().puck;
    let first_entities = machines.each_ref().map(|machine| machine.entity(puck));

    run(&link, &mut machines, LAST_INPUT + 100);

    let [left, right] = machines.each_ref().map(|machine| machine.session().confirmed_hash(LAST_INPUT + 10).unwrap());
    assert_eq!(left, right);
    let [left, right] = machines.each_ref().map(|machine| machine.heard().effects(EffectStatus::Confirmed));
    assert!(left == right && left.len() > 50);
    for (machine, first_entity) in machines.iter().zip(first_entities) {
        assert!(machine.session().stats().rollbacks > 5 && machine.session().desync().is_none());
        assert!(!machine.heard().effects(EffectStatus::Cancelled).is_empty(), "a rollback undid a spawn");
        assert!(machine.app.world().resource::<Audit>().reused_ids > 0, "a rollback gave an id to another body");
        assert_eq!(machine.entity(puck), first_entity);
        assert_eq!(machine.heard().failures, [""; 0]);
        machine.heard().assert_every_effect_has_ended();
    }
}

#[test]
fn two_apps_agree_on_the_mesh_in_2d() {
    play_a_match::<D2, _>(mesh);
}

#[test]
fn two_apps_agree_on_the_mesh_in_3d() {
    play_a_match::<D3, _>(mesh);
}

#[test]
fn two_apps_agree_on_ggrs_in_2d() {
    play_a_match::<D2, _>(ggrs);
}

#[test]
fn two_apps_agree_on_ggrs_in_3d() {
    play_a_match::<D3, _>(ggrs);
}

/// The longest way that the puck is drawn to move in one frame, when the other player starts to push it.
fn longest_move(plugin: fn() -> DetsimPlugin<Range<D2>>) -> f32 {
    let link = slow_link();
    let mut machines = idle_pair(&link, plugin);
    let puck = machines[0].session().game().puck;
    let drawn = |machine: &Machine<D2>| machine.app.world().get::<Transform>(machine.entity(puck)).unwrap().translation;
    let mut longest: f32 = 0.0;
    for frame in 0..60 {
        machines[1].inputs().hold(1, if frame < 30 { PUSH } else { IDLE });
        let before = drawn(&machines[0]);
        run(&link, &mut machines, 1);
        longest = longest.max(drawn(&machines[0]).distance(before));
    }
    let true_x = machines[0].session().game().world.node(puck).unwrap().position().x.to_f32();
    assert!(true_x > 700.0 && drawn(&machines[0]).x == true_x);
    longest
}

#[test]
fn a_correction_is_eased_out() {
    // The puck moves 10 pixels a tick, and is found to be several ticks ahead. Easing spreads that over 6 frames.
    let snapped = longest_move(|| DetsimPlugin::default().with_smoothing(Duration::ZERO));
    let eased = longest_move(DetsimPlugin::default);
    assert!(snapped >= 30.0 && eased < 12.0 + snapped / 6.0, "{snapped} and {eased}");
}

#[test]
fn a_body_that_a_rollback_recreates_keeps_its_entity() {
    let link = slow_link();
    let mut machines = idle_pair(&link, DetsimPlugin::default);
    machines[1].inputs().press(1, |input| *input = PUSH);
    run(&link, &mut machines, 2);
    machines[0].inputs().press(0, |input| *input = SMALL_BALL);
    run(&link, &mut machines, 2);
    let (ball, rollbacks) = (machines[0].session().game().balls[0], machines[0].session().stats().rollbacks);
    let entity = machines[0].entity(ball);

    run(&link, &mut machines, 10);
    assert!(machines[0].session().stats().rollbacks > rollbacks);
    assert_eq!(machines[0].entity(ball), entity);
}

#[test]
fn a_rollback_that_takes_back_steps_keeps_the_entities() {
    let link = slow_link();
    let mut machines = idle_pair(&link, DetsimPlugin::default);
    let puck = machines[0].session().game().puck;
    let entity = machines[0].entity(puck);
    machines[1].inputs().hold(1, FREEZE);
    run(&link, &mut machines, 15);
    assert!(machines[0].session().stats().rollbacks > 0);
    assert_eq!(machines[0].entity(puck), entity);
}

#[test]
fn a_mispredicted_new_round_leaves_no_stale_entity() {
    let link = slow_link();
    let mut machines = idle_pair(&link, DetsimPlugin::default);
    machines[0].inputs().press(0, |input| *input = SMALL_BALL);
    run(&link, &mut machines, 20);
    // Both start one in the same tick. Its ball is player 1's, but machine 0 first shows it as its own.
    let frame = machines[0].session().frame() + 10;
    for machine in &mut machines {
        let start_round = move |current: NonSend<Match<Range<D2>>>, mut inputs: ResMut<LocalInputs<Range<D2>>>| {
            let input = if current.session().unwrap().frame() == frame { NEW_ROUND } else { IDLE };
            inputs.players().for_each(|player| inputs.hold(player, input));
        };
        machine.app.add_systems(ReadInput, start_round);
    }
    run(&link, &mut machines, 30);
    assert_eq!(machines.each_ref().map(|machine| machine.app.world().resource::<Audit>().reused_ids), [2, 1]);
}

#[test]
fn a_machine_that_rejoins_gets_the_entities_of_the_loaded_state() {
    let link = slow_link();
    let mut machines = idle_pair(&link, DetsimPlugin::default);
    machines[1].current().stop();
    machines[0].inputs().hold(0, LARGE_BALL);
    run(&link, &mut machines, 30);
    assert!(machines[0].heard().events.contains(&"Dropped { machine: 1 }".into()));

    machines[0].inputs().hold(0, IDLE);
    // Early in a match, it would be sent the inputs and no state.
    run(&link, &mut machines, 300);
    machines[1].current().start(mesh(&link, 1));
    run(&link, &mut machines, 1);
    let puck = machines[1].session().game().puck;
    let before_the_load = machines[1].entity(puck);
    run(&link, &mut machines, 120);
    assert!(machines[1].heard().events.iter().any(|event| event.starts_with("Loaded")));
    assert!(machines[0].heard().events.contains(&"Rejoined { machine: 1 }".into()));
    assert_ne!(machines[1].entity(puck), before_the_load);
    assert_eq!(machines[1].session().game().balls, machines[0].session().game().balls);
}

#[test]
fn stopping_cancels_the_unconfirmed_effects() {
    let link = slow_link();
    let mut machines = idle_pair(&link, DetsimPlugin::default);
    machines[0].inputs().hold(0, SMALL_BALL);
    run(&link, &mut machines, 10);
    assert!(machines[0].heard().effects(EffectStatus::Cancelled).is_empty());

    machines[0].current().stop();
    run(&link, &mut machines, 1);
    assert!(!machines[0].heard().effects(EffectStatus::Cancelled).is_empty());
    machines[0].heard().assert_every_effect_has_ended();
}
