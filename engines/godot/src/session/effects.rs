//! Effects, as scripts get them.

use std::collections::BTreeMap;

use detsim::rollback::{EffectKey, EffectStatus};
use godot::prelude::*;

use super::DetSession;
use super::driver::EffectNews;
use crate::stage::Stage;
use crate::state::Effect;

/// The function in which a node hears of its own effects.
const ON_EFFECT: &str = "_on_effect";

/// A sound, sparks or the like, from `DetTick.emit_effect`.
///
/// It starts once, however often its tick is played. Connect `cancelled` to whatever stops it, or write
/// `if await effect.settled:` before showing what must not be taken back.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct DetEffect {
    /// The name that it was emitted with.
    #[var(no_set)]
    name: StringName,
    /// A copy of the data that it was emitted with. A rollback may have changed its floats by the time it is confirmed.
    #[var(no_set)]
    data: Variant,
    /// The node that emitted it, or null if that is gone. A despawned node is outside the tree.
    #[var(no_set, get = get_source)]
    source: PhantomVar<Option<Gd<Node>>>,
    source_id: Option<InstanceId>,
    /// The frame whose tick emitted it.
    #[var(no_set)]
    frame: u32,
    base: Base<RefCounted>,
}

#[godot_api]
impl DetEffect {
    // There is no signal for confirmation alone, because Godot never frees a function that awaits in vain.
    /// It comes once for every effect: with true when no rollback can undo it, or with false after `cancelled`.
    #[signal]
    fn settled(is_confirmed: bool);

    /// A rollback showed that it never happened, or the match stopped before that was known.
    #[signal]
    fn cancelled();

    /// The node that emitted it, or null if that is gone.
    #[func]
    fn get_source(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.source_id?).ok()
    }
}

impl DetEffect {
    fn new(frame: u32, effect: &Effect, stage: &Stage) -> Gd<Self> {
        let mut new = Gd::from_init_fn(|base| {
            let (name, data, source) = (StringName::from(&effect.name), Variant::nil(), PhantomVar::default());
            Self { name, data, source, source_id: None, frame, base }
        });
        new.bind_mut().refresh(frame, effect, stage);
        new
    }

    fn refresh(&mut self, frame: u32, effect: &Effect, stage: &Stage) {
        self.data = stage.restore(&effect.data).unwrap_or_default();
        self.source_id = stage.cast.node_of_actor(effect.source).map(|node| node.instance_id());
        self.frame = frame;
    }
}

/// What to tell scripts. It is made while the session is busy, and told once it is not.
pub enum Announcement {
    Started(Gd<DetEffect>),
    Confirmed(Gd<DetEffect>),
    Cancelled(Gd<DetEffect>),
}

impl Announcement {
    pub fn make(self, session: &Gd<DetSession>) {
        match self {
            Self::Started(effect) => {
                let source = effect.bind().get_source();
                if let Some(mut source) = source.filter(|source| source.has_method(ON_EFFECT)) {
                    let told = source.try_call(ON_EFFECT, &[effect.to_variant()]);
                    crate::mistake::reported(source.instance_id_unchecked(), told.map_err(Into::into));
                }
                if session.is_instance_valid() {
                    session.signals().effect_started().emit(&effect);
                }
            }
            Self::Confirmed(effect) => settle(&effect, true),
            Self::Cancelled(effect) => {
                effect.signals().cancelled().emit();
                settle(&effect, false);
            }
        }
    }
}

fn settle(effect: &Gd<DetEffect>, is_confirmed: bool) {
    effect.signals().settled().emit(is_confirmed);
    // A lambda that uses the effect holds it, and the effect holds the lambda: neither would ever be freed.
    for signal in ["settled", "cancelled"].map(|name| Signal::from_object_signal(effect, name)) {
        for connection in signal.connections().iter_shared() {
            connection.at("callable").try_to().iter().for_each(|callable| signal.disconnect(callable));
        }
    }
}

/// The effects that have started, and are neither confirmed nor cancelled.
#[derive(Default)]
pub struct OpenEffects(BTreeMap<EffectKey, Gd<DetEffect>>);

impl OpenEffects {
    pub fn follow(&mut self, news: EffectNews, stage: &Stage) -> Vec<Announcement> {
        let mut announcements = Vec::new();
        for event in news.followed {
            announcements.extend(match event.status {
                EffectStatus::New => {
                    let effect = DetEffect::new(event.frame, &event.effect, stage);
                    self.0.insert(event.key, effect.clone());
                    Some(Announcement::Started(effect))
                }
                EffectStatus::Confirmed => self.0.remove(&event.key).map(|mut effect| {
                    effect.bind_mut().refresh(event.frame, &event.effect, stage);
                    Announcement::Confirmed(effect)
                }),
                EffectStatus::Cancelled => self.0.remove(&event.key).map(Announcement::Cancelled),
            });
        }
        for (frame, effect) in news.certain {
            let effect = DetEffect::new(frame, &effect, stage);
            announcements.extend([Announcement::Started(effect.clone()), Announcement::Confirmed(effect)]);
        }
        announcements
    }

    pub fn cancel_all(&mut self) -> Vec<Announcement> {
        std::mem::take(&mut self.0).into_values().map(Announcement::Cancelled).collect()
    }
}
