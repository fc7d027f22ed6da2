//! A game with a bug on demand, to show what a desync report looks like.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use detsim::d2::Fx;
use detsim::rollback::{Game, GameError, Tick};
use detsim::snapshot::{Hasher, Layout, LoadError, LocalFields, State, Value, ValueReader, ValueWriter};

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

fn flip_a_character(game: &mut Value) -> Option<()> {
    let Value::List(characters) = game.field("world")?.field("characters")? else { return None };
    let id = characters.first()?.field("id")?.clone();
    let Value::List(moving) = game.field_mut("world")?.field_mut("active")? else { return None };
    let body = moving.iter_mut().find(|body| body.field("id") == Some(&id))?;
    let Value::Fixed(x) = ["motion", "pose", "position", "x"].into_iter().try_fold(body, Value::field_mut)? else {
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

    fn drop_caches(&mut self) {
        self.game.drop_caches();
    }

    fn write_value(&self, base: Option<&Self>, writer: &mut ValueWriter) -> Option<Value> {
        self.game.write_value(base.map(Self::deref), writer)
    }

    fn read_value(value: &Value, base: Option<&Self>, reader: &mut ValueReader<'_>) -> Result<Self, LoadError> {
        G::read_value(value, base.map(Self::deref), reader).map(Self::new)
    }

    fn set_local_fields(&mut self, source: LocalFields<'_, Self>) {
        source.pass_to(&mut self.game, |source| Some(&source.game));
    }

    fn describe(layout: &mut Layout) {
        G::describe(layout);
    }
}

impl<G> Deref for Rigged<G> {
    type Target = G;

    fn deref(&self) -> &G {
        &self.game
    }
}
