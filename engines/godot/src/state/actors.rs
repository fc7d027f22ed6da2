//! The record of each node that takes part in a match.

use std::rc::Rc;

use detsim::physics::NodeId;
use detsim::snapshot::{Hasher, LoadError, Shared, State, Value};

use super::Stored;

/// Actors are numbered in tree order at the start, and then as they are spawned. A parent comes before its children.
pub type ActorId = u32;

/// These two fields stand beside an actor's variables, under names that no variable can have.
const PLACE_FIELD: &str = "(node)";
const MODE_FIELD: &str = "(process_mode)";

/// The node that stands for an actor in one of the two worlds. Every `Node2D` and `Node3D` has one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, State)]
pub enum Body {
    None,
    Flat(NodeId),
    Solid(NodeId),
}

/// How a machine that lacks an actor's node gets it.
#[derive(Clone, PartialEq, State)]
pub enum Origin {
    /// It was in the tree when the match began.
    Placed,
    /// It is an instance of the scene with this path.
    Spawned(String),
    /// It came with the spawned scene that it lies in.
    Member,
    /// It was there already, and became an actor when something was spawned below it.
    Container,
}

/// What never changes about an actor.
#[derive(Clone, PartialEq, State)]
pub struct Place {
    pub id: ActorId,
    /// `None` for a child of the session.
    pub parent: Option<ActorId>,
    /// From the session, as in `Fighters/Ryu`.
    pub path: String,
    pub origin: Origin,
    pub body: Body,
    /// Its `process_physics_priority`: lower ones tick first.
    pub priority: i32,
}

impl Place {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// The declared variables of one node, by name.
#[derive(Clone, Default, PartialEq)]
pub struct Variables(pub Vec<(Rc<str>, Stored)>);

impl Variables {
    /// `likely` is where it is, unless the state is from another version of the game.
    pub fn find(&self, name: &str, likely: usize) -> Option<&Stored> {
        self.0.get(likely).into_iter().chain(&self.0).find(|(own, _)| **own == *name).map(|(_, value)| value)
    }
}

/// Its parts are shared, so saving or hashing an actor that has not changed costs two pointers.
#[derive(Clone)]
pub struct Actor {
    pub place: Shared<Place>,
    /// The number of Godot's `ProcessMode`.
    pub process_mode: u8,
    pub variables: Shared<Variables>,
}

/// In order of their ids.
#[derive(Clone, Default)]
pub struct Actors(pub Vec<Actor>);

impl Actors {
    pub fn index_of(&self, id: ActorId) -> Option<usize> {
        self.0.binary_search_by_key(&id, |actor| actor.place.id).ok()
    }

    pub fn get(&self, id: ActorId) -> Option<&Actor> {
        self.index_of(id).map(|index| &self.0[index])
    }
}

fn fields_of(value: &Value) -> Result<impl Iterator<Item = (&str, &Value)>, LoadError> {
    let Value::Record(fields) = value else { return Err(LoadError::new("expected a record")) };
    Ok(fields.iter().map(|(name, value)| (&**name, value)))
}

// These two are states by hand so that reports name nodes and variables, and not places in lists.

impl State for Variables {
    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hasher.write_len(self.0.len());
        for (name, value) in &self.0 {
            hasher.write_len(name.len());
            name.bytes().for_each(|byte| hasher.write([byte]));
            value.hash_into(hasher);
        }
    }

    fn to_value(&self) -> Value {
        Value::Record(self.0.iter().map(|(name, value)| (name.to_string().into(), value.to_value())).collect())
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        let variables = fields_of(value)?.filter(|(name, _)| ![PLACE_FIELD, MODE_FIELD].contains(name));
        variables.map(|(name, value)| Ok((name.into(), Stored::from_value(value)?))).collect::<Result<_, _>>().map(Self)
    }
}

impl State for Actors {
    fn copy_from(&mut self, source: &Self) {
        self.0.truncate(source.0.len());
        for (own, other) in self.0.iter_mut().zip(&source.0) {
            own.place.copy_from(&other.place);
            own.process_mode = other.process_mode;
            own.variables.copy_from(&other.variables);
        }
        self.0.extend_from_slice(&source.0[self.0.len()..]);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hasher.write_len(self.0.len());
        for actor in &self.0 {
            actor.place.hash_into(hasher);
            actor.process_mode.hash_into(hasher);
            actor.variables.hash_into(hasher);
        }
    }

    fn to_value(&self) -> Value {
        let field = |actor: &Actor| {
            let mut fields = actor.variables.to_value();
            fields.set_field(MODE_FIELD, &actor.process_mode);
            fields.set_field(PLACE_FIELD, &actor.place);
            (format!("[{:?}]", actor.place.path).into(), fields)
        };
        Value::Record(self.0.iter().map(field).collect())
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        let mut actors = Self::default();
        for (_, fields) in fields_of(value)? {
            let place: Shared<Place> = fields.read_field(PLACE_FIELD)?;
            let is_in_order = actors.0.last().is_none_or(|last| last.place.id < place.id);
            if !is_in_order || place.parent.is_some_and(|parent| actors.get(parent).is_none()) {
                return Err(LoadError::new(format_args!("the node {:?} is out of order", place.path)));
            }
            let (process_mode, variables) = (fields.read_field(MODE_FIELD)?, Shared::from_value(fields)?);
            actors.0.push(Actor { place, process_mode, variables });
        }
        Ok(actors)
    }
}
