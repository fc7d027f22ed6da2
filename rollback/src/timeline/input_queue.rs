//! One player's inputs, and their run-length encoding.

use std::collections::VecDeque;

use super::PackedInput;

/// One player's real inputs for a span of frames. An entry never changes once it is there.
#[derive(Default)]
pub(crate) struct InputQueue {
    start: u32,
    inputs: VecDeque<PackedInput>,
}

impl InputQueue {
    pub(crate) fn starting_at(start: u32) -> Self {
        Self { start, inputs: VecDeque::new() }
    }

    /// The first frame whose input is not known yet.
    pub(crate) fn end(&self) -> u32 {
        self.start + self.inputs.len() as u32
    }

    pub(crate) fn get(&self, frame: u32) -> Option<PackedInput> {
        self.inputs.get(frame.checked_sub(self.start)? as usize).copied()
    }

    pub(crate) fn last(&self) -> Option<PackedInput> {
        self.inputs.back().copied()
    }

    /// Repeats an input up to `end`, if the queue is shorter.
    pub(crate) fn fill(&mut self, end: u32, input: PackedInput) {
        self.inputs.extend((self.end()..end).map(|_| input));
    }

    pub(crate) fn forget_before(&mut self, frame: u32) {
        while self.start < frame && self.inputs.pop_front().is_some() {
            self.start += 1;
        }
    }

    /// As many of these frames as fit in `budget` bytes, as runs: a count, then an input. Also gives where they end.
    pub(crate) fn encode(&self, frames: std::ops::Range<u32>, budget: usize) -> (Vec<u8>, u32) {
        let (mut bytes, mut end) = (Vec::new(), frames.start);
        let mut inputs = frames.map_while(|frame| self.get(frame)).peekable();
        while let Some(input) = inputs.next().filter(|input| bytes.len() + 2 + input.content().len() <= budget) {
            let repeats = (1..u8::MAX).take_while(|_| inputs.next_if_eq(&input).is_some()).count();
            bytes.push(repeats as u8 + 1);
            input.write(&mut bytes);
            end += repeats as u32 + 1;
        }
        (bytes, end)
    }

    /// Adds what is new in runs that begin at `start`, up to the frame `limit`.
    pub(crate) fn absorb(&mut self, start: u32, mut runs: &[u8], limit: u32) {
        let mut frame = start;
        while frame <= self.end()
            && let Some((&count, input)) = runs.split_off_first().zip(PackedInput::read(&mut runs))
        {
            frame += u32::from(count);
            self.fill(frame.min(limit), input);
        }
    }
}
