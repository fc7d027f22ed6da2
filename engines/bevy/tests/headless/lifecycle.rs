//! One app, offline: inputs, drawing between ticks, and sessions that fail, stop or are replaced.

use std::time::Duration;

use bevy_app::RunFixedMainLoop;
use bevy_detsim::{DetsimPlugin, DetsimSystems};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use detsim::d2::D2;
use detsim::rollback::{EffectStatus, Session, SessionOptions};

use crate::audit::Audit;
use crate::game::{FAIL, FREEZE, LARGE_BALL, NEW_ROUND, PUSH, Range, SMALL_BALL};
use crate::{FRAME, Machine};

fn options() -> SessionOptions {
    SessionOptions::new(0, 2)
}

fn with_ball(size: u8) -> Range<D2> {
    let mut game = Range::new();
    game.drop_ball(0, size);
    game
}

/// A machine that has drawn a few frames of a game with one small ball.
fn offline(frame_time: Duration) -> Machine<D2> {
    let session = Session::offline(with_ball(SMALL_BALL), options()).unwrap();
    let mut machine = Machine::new(DetsimPlugin::default(), frame_time, session);
    machine.run(10);
    machine
}

fn audit(machine: &Machine<D2>) -> &Audit {
    machine.app.world().resource()
}

#[test]
fn a_press_reaches_exactly_one_tick_at_any_frame_rate() {
    for frame_time in [FRAME / 4, FRAME * 3] {
        let mut machine = offline(frame_time);
        assert!(machine.inputs().players().eq([0, 1]));
        for _ in 0..4 {
            machine.inputs().press(1, |input| *input = SMALL_BALL);
            machine.run(5);
        }
        assert_eq!(machine.heard().effects(EffectStatus::Confirmed).len(), 4);
    }
}

#[test]
fn a_body_moves_evenly_between_ticks_and_keeps_its_layer() {
    let mut machine = offline(FRAME / 4);
    let puck = machine.entity(machine.session().game().puck);
    machine.app.world_mut().get_mut::<Transform>(puck).unwrap().translation.z = 7.0;
    machine.inputs().hold(0, PUSH);
    machine.run(8);
    for _ in 0..12 {
        let before = machine.app.world().get::<Transform>(puck).unwrap().translation;
        machine.run(1);
        let after = machine.app.world().get::<Transform>(puck).unwrap().translation;
        assert!((after.x - before.x - 2.5).abs() < 0.01 && after.z == 7.0, "from {before} to {after}");
    }
}

#[test]
fn presses_that_wait_for_the_same_tick_add_up() {
    let mut machine = offline(FRAME / 100);
    // Each of the two bits alone drops a ball. Together they are `PUSH`.
    for button in [SMALL_BALL, LARGE_BALL] {
        machine.inputs().press(0, |input| *input |= button);
        machine.run(1);
    }
    machine.run(100);
    assert_eq!(machine.session().confirmed_inputs(0).unwrap()[0], Some(PUSH));
}

#[test]
fn a_world_that_is_not_stepped_is_drawn_still() {
    let mut machine = offline(FRAME / 4);
    let puck = machine.session().game().puck;
    machine.inputs().hold(0, PUSH);
    machine.run(8);
    machine.inputs().hold(0, FREEZE);
    machine.run(4);
    let true_x = machine.session().game().world.node(puck).unwrap().position().x.to_f32();
    for _ in 0..12 {
        machine.run(1);
        assert_eq!(machine.app.world().get::<Transform>(machine.entity(puck)).unwrap().translation.x, true_x);
    }
}

#[test]
fn a_body_at_rest_is_not_marked_as_changed() {
    let mut machine = offline(FRAME);
    let (puck, ball) = (machine.session().game().puck, machine.session().game().balls[0]);
    let changed = |machine: &Machine<D2>, body| {
        machine.app.world().entity(machine.entity(body)).get_ref::<Transform>().unwrap().last_changed()
    };
    let before = [changed(&machine, puck), changed(&machine, ball)];
    machine.run(1);
    assert!(changed(&machine, puck) == before[0] && changed(&machine, ball) != before[1]);
}

#[test]
fn a_new_session_has_new_entities_and_a_stopped_one_has_none() {
    let mut machine = offline(FRAME);
    machine.inputs().hold(0, SMALL_BALL);
    machine.current().start(Session::offline(with_ball(LARGE_BALL), options()).unwrap());
    machine.run(5);
    assert_eq!((audit(&machine).spawned, audit(&machine).reused_ids), (6, 1), "and the old input is forgotten");

    let entity = machine.entity(machine.session().game().puck);
    assert!(machine.current().stop().is_some());
    machine.run(1);
    assert!(machine.app.world().get_entity(entity).is_err());
}

#[test]
fn a_session_swapped_in_place_leaves_no_stale_entity() {
    // Too little time passes for a tick, so the worlds' ticks do not tell them apart.
    let mut machine = offline(FRAME / 100);
    let mut current = machine.current();
    let session = current.session_mut().unwrap();
    *session = session.next_match(with_ball(LARGE_BALL), options()).unwrap();
    machine.run(1);
    assert_eq!(audit(&machine).reused_ids, 1);
}

#[test]
fn a_world_replaced_in_a_tick_leaves_no_stale_entity() {
    let mut machine = offline(FRAME);
    machine.inputs().press(0, |input| *input = NEW_ROUND);
    machine.run(3);
    assert_eq!(audit(&machine).reused_ids, 1);
}

#[test]
fn a_failure_is_reported_once_and_the_game_stays_on_show() {
    let mut machine = offline(FRAME);
    machine.inputs().hold(0, FAIL);
    machine.run(10);
    let [failure] = &machine.heard().failures[..] else { panic!("{:?}", machine.heard().failures) };
    assert!(failure.ends_with("on purpose"));
    assert_eq!(audit(&machine).spawned, 3);
}

#[test]
fn an_entity_that_the_game_despawns_comes_back_and_a_disabled_one_is_not_doubled() {
    let mut machine = offline(FRAME);
    let puck = machine.session().game().puck;
    let despawned = machine.entity(puck);
    machine.app.world_mut().despawn(despawned);
    machine.run(1);

    let disabled = machine.entity(puck);
    machine.app.world_mut().entity_mut(disabled).insert(Disabled);
    machine.app.update();
    assert!(disabled != despawned && machine.entity(puck) == disabled);
    assert_eq!(audit(&machine).spawned, 4);
}

#[test]
fn a_run_condition_pauses_the_game() {
    #[derive(Resource)]
    struct Paused;

    let mut machine = offline(FRAME);
    machine.app.configure_sets(RunFixedMainLoop, DetsimSystems::Play.run_if(not(resource_exists::<Paused>)));
    let frame = machine.session().frame();
    machine.app.insert_resource(Paused);
    machine.run(10);
    machine.app.world_mut().remove_resource::<Paused>();
    machine.run(2);
    assert_eq!(machine.session().frame(), frame + 2);
}
