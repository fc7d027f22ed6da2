//! Passes on a session's effects, events and errors as Bevy messages.

use std::collections::BTreeMap;
use std::io;
use std::ops::Deref;

use bevy_ecs::prelude::{Local, Message, MessageWriter};
use bevy_ecs::system::SystemParam;
use detsim::rollback::{EffectEvent, EffectKey, EffectStatus, Event, Game, Session, SessionError};

/// News of something that a tick emitted. Each effect is `New` once, and then either `Cancelled` or `Confirmed` once.
///
/// Those that are still unconfirmed when their session ends are cancelled.
#[derive(Message)]
pub struct EffectMessage<G: Game<Effect: Send + Sync>>(pub EffectEvent<G::Effect>);

impl<G: Game<Effect: Send + Sync>> Deref for EffectMessage<G> {
    type Target = EffectEvent<G::Effect>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Something that happened to the match, such as a player's dropping out, or a desync.
#[derive(Message, Debug)]
pub struct SessionMessage(pub Event);

/// The error that ended the session, sent once. Its game and entities stay as they are until the match is stopped.
#[derive(Message, Debug)]
pub struct SessionFailed(pub SessionError);

#[derive(SystemParam)]
pub(super) struct Messenger<'w, 's, G: Game<Effect: Send + Sync>> {
    effects: MessageWriter<'w, EffectMessage<G>>,
    events: MessageWriter<'w, SessionMessage>,
    failures: MessageWriter<'w, SessionFailed>,
    unconfirmed: Local<'s, BTreeMap<EffectKey, EffectEvent<<G as Game>::Effect>>>,
}

impl<G: Game<Effect: Send + Sync>> Messenger<'_, '_, G> {
    /// Sends the news of the session's last update.
    pub(super) fn send_news(&mut self, session: &Session<G>) {
        for news in session.effects() {
            match news.status {
                EffectStatus::New => self.unconfirmed.insert(news.key, news.clone()),
                EffectStatus::Cancelled | EffectStatus::Confirmed => self.unconfirmed.remove(&news.key),
            };
            self.effects.write(EffectMessage(news.clone()));
        }
        self.events.write_batch(session.events().iter().filter_map(copy).map(SessionMessage));
    }

    pub(super) fn send_failure(&mut self, error: SessionError) {
        self.cancel_unconfirmed();
        self.failures.write(SessionFailed(error));
    }

    pub(super) fn cancel_unconfirmed(&mut self) {
        for mut news in std::mem::take(&mut *self.unconfirmed).into_values() {
            news.status = EffectStatus::Cancelled;
            self.effects.write(EffectMessage(news));
        }
    }
}

/// An `Event` is not `Clone`, because an `io::Error` is not. The lint names any variant that is missing here.
#[deny(clippy::wildcard_enum_match_arm)]
fn copy(event: &Event) -> Option<Event> {
    Some(match *event {
        Event::Dropped { machine } => Event::Dropped { machine },
        Event::Rejoined { machine } => Event::Rejoined { machine },
        Event::Interrupted { machine, time_left } => Event::Interrupted { machine, time_left },
        Event::Resumed { machine } => Event::Resumed { machine },
        Event::Kicked { machine } => Event::Kicked { machine },
        Event::NextMatch { machine } => Event::NextMatch { machine },
        Event::Message { machine, ref bytes } => Event::Message { machine, bytes: bytes.clone() },
        Event::Loaded { frame } => Event::Loaded { frame },
        Event::Refused { machine, ref mismatch } => Event::Refused { machine, mismatch: mismatch.clone() },
        Event::Desync(ref report) => Event::Desync(report.clone()),
        Event::RecordingFailed(ref error) => Event::RecordingFailed(io::Error::new(error.kind(), error.to_string())),
        _ => return None,
    })
}
