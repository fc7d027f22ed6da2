//! Chooses which of one player's inputs to send one machine.
//!
//! Usually that is all that it has not acknowledged, in every tick, so a lost datagram costs nothing. Wide inputs on a long
//! link do not fit. Then each is sent in several ticks running, and a gap that is left is repaired from its start.

use std::ops::Range;
use std::time::Duration;

use crate::timeline::InputQueue;

/// All that is not acknowledged is sent if it takes no more than this.
const SHORT_BYTES: usize = 400;
/// The most that one span takes: 16 of the widest inputs.
pub(super) const SPAN_BYTES: usize = 800;
/// In how many ticks each input is sent, at least.
const COPIES: u32 = 8;
/// The same while it catches up or repairs.
const COPIES_IN_A_HURRY: u32 = 4;
/// Acknowledgements that stop for this long have met a gap.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Feed {
    /// Where the next span of new inputs starts, at the latest.
    fresh: u32,
    acknowledged: u32,
    /// When to start a repair, unless more is acknowledged by then.
    deadline: Duration,
    /// Where the next span of a repair starts.
    repair: Option<u32>,
}

impl Feed {
    /// Gives the start and the runs of each span to send of the frames that are `unacknowledged`.
    pub(super) fn send(
        &mut self,
        queue: &InputQueue,
        unacknowledged: Range<u32>,
        (now, round_trip): (Duration, Duration),
        mut send: impl FnMut(u32, Vec<u8>),
    ) {
        let Range { start: lacking, end } = unacknowledged;
        let (runs, reached) = queue.encode(lacking..end, SHORT_BYTES);
        if reached == end || std::mem::replace(&mut self.acknowledged, lacking) != lacking {
            self.deadline = now + PATIENCE;
        }
        if reached == end || runs.is_empty() {
            (self.fresh, self.repair) = (reached, None);
            return send(lacking, runs);
        }
        if now > self.deadline {
            (self.repair, self.deadline) = (Some(lacking), now + round_trip + PATIENCE);
        }
        // Sends a span, and gives where the next one starts.
        let mut send_from = |start: u32| {
            let (runs, reached) = queue.encode(start..end, SPAN_BYTES);
            send(start, runs);
            start + ((reached - start) / COPIES_IN_A_HURRY).max(2)
        };
        let fresh = self.fresh.min(end.saturating_sub(COPIES)).max(lacking);
        self.repair = self.repair.map(|next| next.max(lacking)).filter(|&next| next < fresh).map(&mut send_from);
        self.fresh = send_from(fresh);
    }
}
