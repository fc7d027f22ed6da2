//! A property is in the world while its node is in a match, and otherwise in the node.

use std::cell::RefCell;
use std::collections::BTreeMap;

use detsim::physics::kind::Kind;
use detsim::physics::{Builder, Error, NodeId, World};
use godot::prelude::*;

use super::value::Value;
use super::{Extras, Live, LiveMut};
use crate::mistake::{Outcome, reported};
use crate::space::Space;
use crate::stage::{Part, Placing, access};

/// How one property is read from a world, and written to it. A `set` that fails must change nothing.
pub struct Access<D: Space, T> {
    pub get: fn(&Live<D>) -> Outcome<T>,
    pub set: fn(&mut LiveMut<D>, T) -> Outcome,
}

/// What a node was given outside a match, which each match starts from. The rest has the library's defaults.
#[derive(Default)]
pub struct Own {
    values: RefCell<BTreeMap<&'static str, Variant>>,
    /// The nodes that it passes through.
    pub exceptions: RefCell<Vec<InstanceId>>,
}

impl Own {
    /// `None` if it was never set, or is a node that has been freed.
    pub fn get<T: FromGodot>(&self, name: &str) -> Option<T> {
        self.values.borrow().get(name)?.try_to().ok()
    }

    pub fn set(&self, name: &'static str, value: &impl ToGodot) {
        self.values.borrow_mut().insert(name, value.to_variant());
    }
}

/// How a class of nodes enters a world.
pub trait Recipe<D: Space> {
    const IS_JOINT: bool = false;

    /// Adds it with default settings.
    fn add(self, node: &Gd<Node>, world: &mut World<D>, placing: &Placing<D>) -> Outcome<NodeId>;

    /// The same for an empty scratch world.
    fn add_sample(self, world: &mut World<D>) -> Outcome<NodeId>;

    /// Runs once its scene is in the world, before its properties are written.
    fn start(&self, _live: &mut LiveMut<D>) -> Outcome {
        Ok(())
    }
}

impl<D: Space, K: Kind> Recipe<D> for Builder<D, K> {
    fn add(self, _: &Gd<Node>, world: &mut World<D>, placing: &Placing<D>) -> Outcome<NodeId> {
        placing.add(world, self)
    }

    fn add_sample(self, world: &mut World<D>) -> Outcome<NodeId> {
        Ok(world.add(self)?.into())
    }
}

/// A class that `physics_class!` has made.
pub trait Physical: GodotClass<Declarer = godot::obj::bounds::DeclUser> + Inherits<Node> {
    type Space: Space;

    fn recipe() -> impl Recipe<Self::Space>;
    fn id(&self) -> InstanceId;
    fn own(&self) -> &Own;
    /// Writes what it was given outside the match into the world.
    fn write_own(&self, live: &mut LiveMut<Self::Space>) -> Outcome;

    /// Reads the world. It gives the default if the node is not in one.
    fn read<R: Default>(&self, work: impl FnOnce(&Live<Self::Space>) -> Outcome<R>) -> R {
        access::read(self.id(), work).unwrap_or_default()
    }

    /// The same for a call that looks around the node, from where scripts have just put it.
    fn look<R: Default>(&self, action: &str, work: impl FnOnce(&Live<Self::Space>) -> Outcome<R>) -> R {
        access::look(self.id(), action, work).unwrap_or_default()
    }

    fn write<R: Default>(&self, action: &str, work: impl FnOnce(&mut LiveMut<Self::Space>) -> Outcome<R>) -> R {
        access::write(self.id(), action, work).unwrap_or_default()
    }

    fn write_motion<R: Default>(&self, action: &str, work: impl FnOnce(&mut LiveMut<Self::Space>) -> Outcome<R>) -> R {
        access::write_motion(self.id(), action, work).unwrap_or_default()
    }

    fn write_with_others(&self, action: &str, work: impl FnOnce(&mut LiveMut<Self::Space>) -> Outcome) {
        access::write_with_others(self.id(), action, work);
    }

    /// Reports a mistake in a call's arguments.
    fn checked<T>(&self, action: &str, outcome: Outcome<T>) -> Option<T> {
        reported(self.id(), outcome.map_err(|mistake| mistake.about(action)))
    }
}

/// Works on a new node of a class, alone in a world. So defaults and ranges are the library's, and stand only there.
fn with_sample<C: Physical, R>(work: impl FnOnce(&mut LiveMut<C::Space>) -> Outcome<R>) -> Outcome<R> {
    let (mut world, mut extras) = (World::default(), Extras::default());
    let id = C::recipe().add_sample(&mut world)?;
    let mut sample = LiveMut { world: &mut world, extras: &mut extras, id, cast: None };
    C::recipe().start(&mut sample)?;
    work(&mut sample)
}

pub struct Property<D: Space, T> {
    pub name: &'static str,
    pub access: Access<D, T>,
}

impl<D: Space, T: Value<D>> Property<D, T> {
    fn read(&self, live: &Live<D>) -> Outcome<T::Script> {
        Ok((self.access.get)(live)?.to_script(live.cast))
    }

    fn write(&self, live: &mut LiveMut<D>, value: T::Script) -> Outcome {
        (self.access.set)(live, T::from_script(value, live.cast)?)
    }

    pub fn get<C: Physical<Space = D>>(&self, node: &C) -> T::Script {
        // In a match its own values never count: a machine that has rebuilt the node lacks those that its spawner set.
        access::read(node.id(), |live| self.read(live))
            .or_else(|| node.own().get(self.name).filter(|_| !access::is_bound(node.id())))
            .unwrap_or_else(|| with_sample::<C, _>(|sample| self.read(&sample.read())).unwrap_or_default())
    }

    pub fn set<C: Physical<Space = D>>(&self, node: &C, value: T::Script) {
        if access::is_bound(node.id()) {
            node.write(self.name, |live| self.write(live, value));
            return;
        }
        let trial = with_sample::<C, _>(|sample| {
            let default = self.read(&sample.read())?;
            self.write(sample, value.clone()).map(|()| default)
        });
        // A default is not written, so that it cannot undo another property, as an axis lock would `lock_rotation`.
        match node.checked(self.name, trial) {
            Some(default) if default == value => drop(node.own().values.borrow_mut().remove(self.name)),
            Some(_) => node.own().set(self.name, &value),
            None => {}
        }
    }

    pub fn write_own(&self, own: &Own, live: &mut LiveMut<D>) -> Outcome {
        own.get(self.name).map_or(Ok(()), |value| self.write(live, value)).map_err(|mistake| mistake.about(self.name))
    }
}

/// What a setter of the library returns, whether or not it can fail.
pub trait Done {
    fn done(self) -> Outcome;
}

impl Done for () {
    fn done(self) -> Outcome {
        Ok(())
    }
}

impl Done for Result<(), Error> {
    fn done(self) -> Outcome {
        Ok(self?)
    }
}

struct NodePart<C: Physical>(Gd<C>);

impl<C: Physical> Part<C::Space> for NodePart<C> {
    fn add(&mut self, world: &mut World<C::Space>, placing: &Placing<C::Space>) -> Outcome<NodeId> {
        C::recipe().add(&self.0.clone().upcast(), world, placing)
    }

    fn is_joint(&self) -> bool {
        fn is_joint<D: Space, R: Recipe<D>>(_: fn() -> R) -> bool {
            R::IS_JOINT
        }
        is_joint(C::recipe)
    }

    /// Properties come after the shapes, which would change a spinning body's velocity and wake a sleeping one.
    fn connect(&mut self, live: &mut LiveMut<C::Space>) -> Outcome {
        let node = self.0.bind();
        C::recipe().start(live)?;
        super::exceptions::write_own(node.own(), live)?;
        node.write_own(live)
    }
}

pub fn part<C: Physical>(node: &Gd<Node>) -> Option<Box<dyn Part<C::Space>>> {
    Some(Box::new(NodePart::<C>(node.clone().try_cast().ok()?)))
}
