//! Reads the controls of the players at this machine.

use detsim::snapshot::Shared;
use godot::classes::{Input, InputMap};
use godot::prelude::*;

use crate::mistake::{Mistake, Outcome};
use crate::state::{Controls, InputNames};

/// One action of one player.
struct Binding {
    /// Its name in the Input Map, if it is there.
    action: Option<StringName>,
    /// Whether it has been pressed since the last tick. A tap may be over before a tick sees it held.
    was_tapped: bool,
}

pub struct LocalInput {
    names: Shared<InputNames>,
    /// Each player here, and a binding for each action.
    seats: Vec<(usize, Vec<Binding>)>,
}

impl LocalInput {
    /// The nth player here uses the actions named `pn_jump` and so on. The first uses plain `jump` if there is no such.
    pub fn new(names: Shared<InputNames>, players: &[usize]) -> Self {
        let map = InputMap::singleton();
        let binding = |seat: usize, action: &String| {
            let plain = (seat == 0).then(|| action.clone());
            let mut candidates = [format!("p{}_{action}", seat + 1)].into_iter().chain(plain);
            let action = candidates.find(|name| map.has_action(name)).map(|name| StringName::from(&name));
            Binding { action, was_tapped: false }
        };
        let seat = |(seat, &player)| (player, names.actions.iter().map(|action| binding(seat, action)).collect());
        Self { seats: players.iter().enumerate().map(seat).collect(), names }
    }

    /// The actions that the first player here has no way to press.
    pub fn unmapped(&self) -> impl Iterator<Item = &String> {
        let bindings = self.seats.iter().take(1).flat_map(|(_, bindings)| bindings);
        self.names.actions.iter().zip(bindings).filter(|(_, binding)| binding.action.is_none()).map(|(name, _)| name)
    }

    /// Call it in every frame, whether a tick is due or not.
    pub fn notice_taps(&mut self) {
        let input = Input::singleton();
        for binding in self.seats.iter_mut().flat_map(|(_, bindings)| bindings) {
            binding.was_tapped |= binding.action.as_ref().is_some_and(|action| input.is_action_just_pressed(action));
        }
    }

    /// A player's controls for one tick, from the Input Map.
    pub fn read(&mut self, player: usize) -> Controls {
        let (input, mut controls) = (Input::singleton(), Controls::default());
        let bindings = self.seats.iter_mut().filter(|(own, _)| *own == player).flat_map(|(_, bindings)| bindings);
        for (index, binding) in bindings.enumerate() {
            let held = binding.action.as_ref().map_or(0.0, |action| input.get_action_strength(action));
            let is_over = std::mem::take(&mut binding.was_tapped) && held == 0.0;
            controls.set_strength(index, if is_over { 1.0 } else { held.into() });
        }
        controls
    }

    /// Replaces those that a game's `input_source` gives.
    pub fn override_with(&self, controls: &mut Controls, given: &Variant) -> Outcome {
        let wrong_form = || Mistake::new("it must take a player's number, and return a Dictionary of bools or numbers");
        for (name, value) in given.try_to::<AnyDictionary>().map_err(|_| wrong_form())?.iter_shared() {
            let (name, number) = (name.to_string(), value.try_to_relaxed::<f64>().map_err(|_| wrong_form())?);
            let find = |names: &[String]| names.iter().position(|own| *own == name);
            match (find(&self.names.actions), find(&self.names.values)) {
                (Some(action), _) => controls.set_strength(action, number),
                (_, Some(value)) => controls.set_value(&self.names, value, number),
                _ => return Err(Mistake::new(format!("\"{name}\" is in neither input_actions nor input_values"))),
            }
        }
        Ok(())
    }
}
