//! Fits the prediction window and the input delay to the links.

use std::time::Duration;

use crate::play::{Netcode, Pace};
use crate::timeline::{Game, MAX_WINDOW};

/// The delay changes by one frame at a time, which a player does not feel.
const DELAY_INTERVAL: Duration = Duration::from_secs(1);
/// The window grows by this many frames times the share of datagrams lost. At 30%, nine in a row is 1 in 50,000.
const FRAMES_FOR_TOTAL_LOSS: i32 = 30;

#[derive(Default)]
pub(super) struct Pacing {
    delay: u32,
    next_change: Duration,
}

impl Pacing {
    pub(super) fn choose<G: Game>(&mut self, netcode: &dyn Netcode<G>) -> Pace {
        let (options, now) = (&netcode.ledger().options, netcode.links().now);
        let latency = (0..options.playing_machines()).filter_map(|machine| netcode.gauge(machine)?.latency()).max();
        let window = match latency {
            Some(latency) if options.prediction_window == MAX_WINDOW => {
                let loss = (0..options.playing_machines()).map(|machine| netcode.links().stats(machine).loss).max();
                let lost_in_a_row = (loss.unwrap_or_default() * FRAMES_FOR_TOTAL_LOSS).round().to_int() as u32;
                (options.window_for(latency) + lost_in_a_row).min(MAX_WINDOW)
            }
            _ => options.prediction_window,
        };
        if now >= self.next_change {
            let needed = options.ticks_in(latency.unwrap_or_default());
            // A frame to spare is kept, so that it does not go to and fro.
            self.delay =
                if needed > self.delay { self.delay + 1 } else { self.delay - u32::from(needed + 1 < self.delay) };
            self.next_change = now + DELAY_INTERVAL;
        }
        self.delay = self.delay.min(options.max_input_delay).max(options.input_delay);
        Pace { window, delay: self.delay }
    }
}
