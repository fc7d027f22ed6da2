//! Solves together the rows that are not at a bound, by Gaussian elimination.
//!
//! Gauss-Seidel alone needs about as many sweeps as one body is heavier than another. This needs none.

use alloc::vec::Vec;

use detsim_fixmath::{Fx, fx};

use super::row::{Bounds, Row, Twist};
use crate::geometry::Dimension;

/// The work grows at least with the square of the rows, so more than this are left to the sweeps.
const MAX_ROWS: usize = 200;

/// How often a row that reaches its bound is set aside and the rest are solved again.
const MAX_SOLVES: usize = 6;

/// A row that has less than this share of its response left only repeats earlier ones, as a box's fourth corner does.
/// It is also the ratio of masses beyond which a heavy body is not held exactly.
const LEAST_PIVOT: Fx = fx!(0.000_002);

#[derive(Default)]
pub(super) struct DirectSolver {
    /// The rows being solved.
    free: Vec<usize>,
    /// For each of those, its responses to all of them.
    responses: Vec<Fx>,
    /// The same with each one's error after them, as elimination leaves it.
    matrix: Vec<Fx>,
    /// The columns in which the pivot's line is not zero. In a chain or a stack they are few.
    coupled: Vec<usize>,
    /// By row: the change of impulse that would solve them.
    changes: Vec<Fx>,
}

impl DirectSolver {
    pub(super) fn solve<D: Dimension>(&mut self, rows: &mut [Row<D>], twists: &mut [Twist<D>], with_friction: bool) {
        let is_free = |row: &Row<D>| {
            let [least, most] = row.bounds.range(rows);
            row.takes_part(with_friction) && least < row.impulse && row.impulse < most
        };
        self.free.clear();
        self.free.extend((0..rows.len()).filter(|&index| is_free(&rows[index])));
        if self.free.len() > MAX_ROWS {
            return;
        }
        self.responses.clear();
        for row in self.free.iter().map(|&index| &rows[index]) {
            self.responses.extend(self.free.iter().map(|&other| row.response_to(&rows[other])));
        }
        for _ in 0..MAX_SOLVES {
            self.find_changes(rows, twists);
            let (fraction, blocked) = self.room(rows);
            for &index in &self.free {
                let change = self.changes[index] * fraction;
                rows[index].apply(twists, change);
                rows[index].impulse += change;
            }
            let Some(blocked) = blocked else { return };
            self.set_aside(blocked);
        }
    }

    /// Takes out one of the free rows, with its line and column of responses.
    fn set_aside(&mut self, place: usize) {
        let (count, mut kept) = (self.free.len(), 0);
        for start in (0..count).filter(|&line| line != place).map(|line| line * count) {
            self.responses.copy_within(start..start + place, kept);
            self.responses.copy_within(start + place + 1..start + count, kept + place);
            kept += count - 1;
        }
        self.responses.truncate(kept);
        self.free.remove(place);
    }

    fn find_changes<D: Dimension>(&mut self, rows: &[Row<D>], twists: &[Twist<D>]) {
        let (count, width) = (self.free.len(), self.free.len() + 1);
        self.matrix.clear();
        for (line, row) in self.free.iter().map(|&index| &rows[index]).enumerate() {
            self.matrix.extend(&self.responses[line * count..][..count]);
            self.matrix.push(row.target - row.speed(twists));
        }

        for pivot in 0..count {
            let (above, below) = self.matrix.split_at_mut((pivot + 1) * width);
            let line = &mut above[pivot * width..];
            if line[pivot] <= rows[self.free[pivot]].response * LEAST_PIVOT {
                line[pivot] = Fx::ZERO;
                continue;
            }
            self.coupled.clear();
            self.coupled.extend((pivot + 1..width).filter(|&column| line[column] != Fx::ZERO));
            for other in below.chunks_mut(width).filter(|other| other[pivot] != Fx::ZERO) {
                let ratio = other[pivot] / line[pivot];
                self.coupled.iter().for_each(|&column| other[column] -= ratio * line[column]);
            }
        }

        self.changes.clear();
        self.changes.resize(rows.len(), Fx::ZERO);
        for (pivot, line) in
            self.matrix.chunks(width).enumerate().rev().filter(|(pivot, line)| line[*pivot] != Fx::ZERO)
        {
            let later: Fx = (pivot + 1..count)
                .filter(|&column| line[column] != Fx::ZERO)
                .map(|column| line[column] * self.changes[self.free[column]])
                .sum();
            self.changes[self.free[pivot]] = (line[count] - later) / line[pivot];
        }
    }

    /// The fraction of the changes that keeps every row within its bounds, and which free row allows no more.
    fn room<D: Dimension>(&self, rows: &[Row<D>]) -> (Fx, Option<usize>) {
        let mut tightest = (Fx::ONE, None);
        for (place, &index) in self.free.iter().enumerate() {
            let (row, change) = (&rows[index], self.changes[index]);
            let mut keep_open = |room: Fx, closing: Fx| {
                if closing > room.max(Fx::ZERO) && room.max(Fx::ZERO) / closing < tightest.0 {
                    tightest = (room.max(Fx::ZERO) / closing, Some(place));
                }
            };
            match row.bounds {
                Bounds::Hold => {}
                Bounds::Push => keep_open(row.impulse, -change),
                Bounds::Within(most) => {
                    keep_open(most - row.impulse, change);
                    keep_open(most + row.impulse, -change);
                }
                Bounds::Friction { coefficient, points: [start, end] } => {
                    // The limit moves with the pressure.
                    let limit = row.bounds.range(rows)[1];
                    let growth = coefficient * self.changes[start..end].iter().copied().sum::<Fx>();
                    keep_open(limit - row.impulse, change - growth);
                    keep_open(limit + row.impulse, -change - growth);
                }
            }
        }
        tightest
    }
}
