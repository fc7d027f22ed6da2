//! Follows each effect through rollbacks, so that none doubles or vanishes.

/// Names one effect on this machine, from when it is new until it is cancelled or confirmed. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectKey(u64);

/// What has become of an effect. Each is `New` once, and then either `Cancelled` or `Confirmed` once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectStatus {
    /// It has happened, as far as can be told. Start the sound.
    New,
    /// A rollback showed that it never happened. Fade the sound out.
    Cancelled,
    /// No rollback can undo it. Show the knockout.
    Confirmed,
}

/// News of one effect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectEvent<E> {
    /// The same in all news of this effect.
    pub key: EffectKey,
    /// What has become of it.
    pub status: EffectStatus,
    /// The [`Tick::frame`](crate::Tick::frame) that last emitted it.
    pub frame: u32,
    /// What was last emitted.
    pub effect: E,
}

struct Emission<E> {
    /// `None` until the game has been told of it.
    key: Option<EffectKey>,
    frame: u32,
    effect: E,
}

pub(crate) struct Effects<E> {
    slack: u32,
    next_key: u64,
    /// The effects of frames before this one have all been confirmed.
    confirmed: u32,
    /// What the present timeline has emitted and is not confirmed, in order.
    current: Vec<Emission<E>>,
    /// What was announced and then rolled back. It may yet be emitted again.
    undone: Vec<Emission<E>>,
    pub(crate) news: Vec<EffectEvent<E>>,
}

impl<E: Clone + PartialEq> Effects<E> {
    pub(crate) fn new(slack: u32) -> Self {
        Self { slack, next_key: 0, confirmed: 0, current: Vec::new(), undone: Vec::new(), news: Vec::new() }
    }

    pub(crate) fn emit(&mut self, frame: u32, effects: Vec<E>) {
        // With sparse saving, GGRS goes back to before frames that are confirmed, and plays them again.
        if frame >= self.confirmed {
            self.current.extend(effects.into_iter().map(|effect| Emission { key: None, frame, effect }));
        }
    }

    pub(crate) fn undo_from(&mut self, frame: u32) {
        let kept = self.current.partition_point(|emission| emission.frame < frame);
        self.undone.extend(self.current.drain(kept..).filter(|emission| emission.key.is_some()));
    }

    /// For when the timeline is replaced by another.
    pub(crate) fn cancel_all(&mut self) {
        self.cancel_unconfirmed();
        self.confirmed = 0;
    }

    /// The same where the frames that were confirmed are to be played again, and must give no news.
    pub(crate) fn cancel_unconfirmed(&mut self) {
        self.undo_from(0);
        self.settle(u32::MAX, 0);
    }

    /// Adds to the news, for a game that has reached `frame` and confirmed `confirmed`.
    pub(crate) fn settle(&mut self, frame: u32, confirmed: u32) {
        self.confirmed = self.confirmed.max(confirmed.min(frame));
        let Self { slack, next_key, current, undone, news, .. } = self;
        // Nearest first, so that a repeating effect keeps its own keys.
        for distance in 0..=*slack {
            for again in current.iter_mut().filter(|emission| emission.key.is_none()) {
                let is_same =
                    |old: &Emission<E>| old.frame.abs_diff(again.frame) == distance && old.effect == again.effect;
                again.key = undone.iter().position(is_same).and_then(|index| undone.remove(index).key);
            }
        }
        let mut tell = |status, emission: &Emission<E>| {
            let (frame, effect) = (emission.frame, emission.effect.clone());
            news.extend(emission.key.map(|key| EffectEvent { key, status, frame, effect }));
        };
        undone.extract_if(.., |old| old.frame + *slack < frame).for_each(|old| tell(EffectStatus::Cancelled, &old));
        for fresh in current.iter_mut().filter(|emission| emission.key.is_none()) {
            fresh.key = Some(EffectKey(*next_key));
            *next_key += 1;
            tell(EffectStatus::New, fresh);
        }
        let certain = current.partition_point(|emission| emission.frame < confirmed);
        current.drain(..certain).for_each(|emission| tell(EffectStatus::Confirmed, &emission));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_confirmed_frame_that_is_played_again_gives_no_news() {
        let mut effects = Effects::new(3);
        for _ in 0..2 {
            effects.undo_from(0);
            effects.emit(2, vec!["hit"]);
            effects.settle(9, 5);
        }
        let statuses: Vec<_> = effects.news.iter().map(|news| news.status).collect();
        assert_eq!(statuses, [EffectStatus::New, EffectStatus::Confirmed]);
    }
}
