//! A game with a bug on demand, to show what a desync report looks like.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use detsim::d2::Fx;
use detsim::rollback::{Game, GameError, Tick};
use detsim::snapshot::{Hasher, LoadError, State, Value};

/// Its state, hash and files are those of the game inside.
#[derive(Clone)]
pub struct Rigged<G> {
    game: G,
    /// Shared by all its snapshots, so that the bit flips again whenever the frame is played again.
    bad_frame: Rc<Cell<Option<u32>>>,
}

impl<G> Rigged<G> {
    pub fn new(game: G) -> Self {
        Self { game, bad_frame: Rc::default() }
    }

    /// Makes the tick that reaches `frame` flip the lowest bit of the first character's position. The rules
    /// would soon overwrite a lift's.
    pub fn flip_a_bit_at(&self, frame: u32) {
        self.bad_frame.set(Some(frame));
    }
}

fn field_mut<'a>(record: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    let Value::Record(fields) = record else { return None };
    fields.iter_mut().find(|(own, _)| own == name).map(|(_, field)| field)
}

fn flip_a_character(game: &mut Value) -> Option<()> {
    let Value::List(characters) = game.field("world")?.field("characters")? else { return None };
    let id = characters.first()?.field("id")?.clone();
    let Value::List(moving) = field_mut(field_mut(game, "world")?, "active")? else { return None };
    let body = moving.iter_mut().find(|body| body.field("id") == Some(&id))?;
    let Value::Fixed(x) = ["motion", "pose", "position", "x"].into_iter().try_fold(body, field_mut)? else {
        return None;
    };
    *x = Fx::from_bits(x.to_bits() ^ 1);
    Some(())
}

impl<G: Game> Game for Rigged<G> {
    type Input = G::Input;
    type Effect = G::Effect;

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        let inputs = tick.inputs().enumerate().map(|(player, input)| tick.is_connected(player).then_some(input));
        let mut inner = Tick::new(tick.frame(), inputs);
        self.game.advance(&mut inner)?;
        inner.into_effects().into_iter().for_each(|effect| tick.emit(effect));
        if self.bad_frame.get() == Some(tick.frame() + 1) {
            // Through the field tree, since moving a body by its own methods changes more than one bit.
            let mut fields = self.game.to_value();
            if flip_a_character(&mut fields).is_none() {
                return Err("there is no character, so there is no bit to flip".into());
            }
            self.game = G::from_value(&fields)?;
        }
        Ok(())
    }
}

impl<G: State> State for Rigged<G> {
    fn copy_from(&mut self, source: &Self) {
        self.game.copy_from(&source.game);
    }

    fn rebuild_caches(&mut self) {
        self.game.rebuild_caches();
    }

    fn visit_reuse(&mut self, visit: &mut impl FnMut(&mut detsim::snapshot::Reuse)) {
        self.game.visit_reuse(visit);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        self.game.hash_into(hasher);
    }

    fn to_value(&self) -> Value {
        self.game.to_value()
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        G::from_value(value).map(Self::new)
    }
}

impl<G> Deref for Rigged<G> {
    type Target = G;

    fn deref(&self) -> &G {
        &self.game
    }
}
