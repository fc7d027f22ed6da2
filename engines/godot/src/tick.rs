//! What a script may ask of the tick that it is in.

use std::rc::Rc;

use detsim::fixmath::Rng;
use godot::prelude::*;

use crate::mistake::{Mistake, Outcome};
use crate::stage::{Phase, Stage, access};
use crate::state::Controls;

/// The tick that is being played: its inputs, its random numbers, despawning and effects.
///
/// Call these from `_tick(delta)`, or from a signal that a tick emits, in any script below a `DetSession`. A tick runs
/// again after each rollback, so it must read `DetTick` and never `Input`, `randf()` or a clock.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct DetTick {}

#[godot_api]
impl DetTick {
    /// How many ticks were played before this one. Between ticks, how many have been played.
    #[func]
    fn get_frame() -> i64 {
        let frame = |stage: Rc<Stage>| match stage.phase() {
            Phase::Ticking => i64::from(stage.turn.borrow().frame),
            Phase::Idle | Phase::Loading => stage.state.borrow().world_2d.tick() as i64,
        };
        Stage::current().map(frame).unwrap_or_default()
    }

    /// Whether a tick is being played now. It is false in a `_ready` that runs because a node is being rebuilt.
    #[func]
    fn is_in_tick() -> bool {
        Stage::current().is_some_and(|stage| stage.phase() == Phase::Ticking)
    }

    /// How many players the match has. They are numbered from 0.
    #[func]
    fn get_player_count() -> i64 {
        Stage::current().map_or(0, |stage| stage.state.borrow().last_controls.len() as i64)
    }

    /// Whether a player is in the match. Every machine sees a player drop or return on the same frame.
    #[func]
    fn is_player_connected(player: i64) -> bool {
        in_tick("is_player_connected", |stage| Ok(stage.turn.borrow().connected[index_of_player(stage, player)?]))
    }

    /// Whether a player holds one of the session's `input_actions`.
    #[func]
    fn is_action_pressed(player: i64, action: StringName) -> bool {
        strengths("is_action_pressed", player, &action).now > 0.0
    }

    /// Whether a player holds an action, and did not in the last tick.
    #[func]
    fn is_action_just_pressed(player: i64, action: StringName) -> bool {
        let strengths = strengths("is_action_just_pressed", player, &action);
        strengths.now > 0.0 && strengths.before == 0.0
    }

    /// Whether a player held an action in the last tick, and does not now.
    #[func]
    fn is_action_just_released(player: i64, action: StringName) -> bool {
        let strengths = strengths("is_action_just_released", player, &action);
        strengths.now == 0.0 && strengths.before > 0.0
    }

    /// How far a player presses an action, from 0 to 1 in 255 steps.
    #[func]
    fn get_action_strength(player: i64, action: StringName) -> f64 {
        strengths("get_action_strength", player, &action).now
    }

    /// The strength of the positive action less that of the negative one.
    #[func]
    fn get_axis(player: i64, negative_action: StringName, positive_action: StringName) -> f64 {
        strengths("get_axis", player, &positive_action).now - strengths("get_axis", player, &negative_action).now
    }

    /// Two axes as a vector, whose length is at most 1.
    #[func]
    fn get_vector(
        player: i64,
        negative_x: StringName,
        positive_x: StringName,
        negative_y: StringName,
        positive_y: StringName,
    ) -> Vector2 {
        let (x, y) = (Self::get_axis(player, negative_x, positive_x), Self::get_axis(player, negative_y, positive_y));
        // IEEE 754 defines the square root exactly, as it does sums and products.
        let length = (x * x + y * y).sqrt().max(1.0);
        Vector2::new((x / length) as f32, (y / length) as f32)
    }

    /// One of the session's `input_values`, such as an angle to aim at, as its `input_source` gave it.
    #[func]
    fn get_value(player: i64, name: StringName) -> f64 {
        in_tick("get_value", |stage| {
            let names = stage.state.borrow().input_names.clone();
            let value = index_of_input(&names.values, &name, "input_values")?;
            Ok(stage.turn.borrow().controls[index_of_player(stage, player)?].value(&names, value))
        })
    }

    /// A random number from 0 up to 1, the same on every machine.
    #[func]
    fn randf() -> f64 {
        // A double has 53 bits of precision.
        in_tick("randf", |stage| Ok((with_random(stage, Rng::next_u64) >> 11) as f64 / (1_u64 << 53) as f64))
    }

    /// A random number from `from` up to `to`.
    #[func]
    fn randf_range(from: f64, to: f64) -> f64 {
        from + (to - from) * Self::randf()
    }

    /// A random whole number from 0 to 4,294,967,295.
    #[func]
    fn randi() -> i64 {
        Self::randi_range(0, u32::MAX.into())
    }

    /// A random whole number from `from` to `to`, both included.
    #[func]
    fn randi_range(from: i64, to: i64) -> i64 {
        let choices = u128::from(from.abs_diff(to)) + 1;
        let offset =
            in_tick("randi_range", |stage| Ok((u128::from(with_random(stage, Rng::next_u64)) * choices) >> 64));
        from.min(to).wrapping_add(offset as i64)
    }

    /// Removes a node and its children from the match at the end of this tick. It is `queue_free` for a match: a
    /// rollback can bring the node back. State variables that refer to it become null.
    #[func]
    pub fn despawn(node: Option<Gd<Node>>) {
        in_tick("despawn", |stage| stage.despawn(&node.ok_or_else(|| Mistake::new("the node is null"))?));
    }

    /// Whether a node has been despawned, or will be at the end of this tick.
    #[func]
    fn is_despawned(node: Option<Gd<Node>>) -> bool {
        node.is_none_or(|node| Stage::current().is_some_and(|stage| stage.is_despawned(&node)))
    }

    /// Reports a sound, sparks or anything else that must not happen again in each rollback. It comes out once, after
    /// the frame's ticks, as a `DetEffect`: to `source._on_effect(effect)`, and by the session's `effect_started`.
    #[func]
    fn emit_effect(source: Option<Gd<Node>>, name: StringName) {
        Self::emit_effect_with(source, name, Variant::nil());
    }

    /// The same with data, such as where it happened, which may be whatever a state variable may. If a rollback changes
    /// only the data's floats and vectors, it is still the same effect.
    #[func]
    fn emit_effect_with(source: Option<Gd<Node>>, name: StringName, data: Variant) {
        in_tick("emit_effect", |stage| {
            stage.emit_effect(&source.ok_or_else(|| Mistake::new("the source is null"))?, name.to_string(), &data)
        });
    }
}

/// Gives the default outside a tick, or after a mistake.
fn in_tick<R: Default>(method: &str, work: impl FnOnce(&Stage) -> Outcome<R>) -> R {
    let work = |stage: &Stage| if stage.may_change("it")? { work(stage) } else { Ok(R::default()) };
    access::with_current(["DetTick", method], work).unwrap_or_default()
}

fn with_random<R>(stage: &Stage, draw: impl FnOnce(&mut Rng) -> R) -> R {
    draw(&mut stage.state.borrow_mut().random)
}

fn index_of_player(stage: &Stage, player: i64) -> Outcome<usize> {
    let players = stage.turn.borrow().controls.len();
    let index = usize::try_from(player).ok().filter(|&index| index < players);
    index.ok_or_else(|| {
        Mistake::new(format!("there is no player {player}: they are numbered from 0 to {}", players - 1))
    })
}

fn index_of_input(names: &[String], name: &StringName, list: &str) -> Outcome<usize> {
    let name = name.to_string();
    let index = names.iter().position(|own| *own == name);
    index.ok_or_else(|| Mistake::new(format!("\"{name}\" is not in the session's {list}")))
}

#[derive(Default)]
struct Strengths {
    before: f64,
    now: f64,
}

fn strengths(method: &str, player: i64, action: &StringName) -> Strengths {
    in_tick(method, |stage| {
        let (state, player) = (stage.state.borrow(), index_of_player(stage, player)?);
        let action = index_of_input(&state.input_names.actions, action, "input_actions")?;
        let strength = |controls: &[Controls]| controls.get(player).map_or(0.0, |own| own.strength(action));
        Ok(Strengths { before: strength(&state.last_controls), now: strength(&stage.turn.borrow().controls) })
    })
}
