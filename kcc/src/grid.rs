//! The axis-by-axis mover, for worlds made of boxes on a grid.

use core::array::from_fn;

use detsim_fixmath::{Aabb, Fx, Vector, Wide};
use detsim_snapshot::State;

const VERTICAL: usize = 1;

/// One solid box of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellBox<V> {
    bounds: Aabb<V>,
    one_way: bool,
}

impl<V: Vector> CellBox<V> {
    /// A box between two corners, measured from the cell's least corner. What lies outside the cell is cut off, so the
    /// top of a fence belongs to the cell above it.
    pub fn new(min: V, max: V) -> Self {
        Self { bounds: Aabb { min, max }, one_way: false }
    }

    /// Sets whether the box only stops a fall onto it.
    #[must_use]
    pub fn one_way(self, one_way: bool) -> Self {
        Self { one_way, ..self }
    }
}

/// The cells that a [`GridMover`] moves among. Cell 0 has its least corner at the origin, and in 2D a cell's Z is 0.
pub trait GridCells<V: Vector> {
    /// The extent of every cell. Unless it is positive on each axis, nothing is solid.
    fn cell_size(&self) -> V;

    /// Visits each solid box of a cell, in any order.
    fn for_each_box(&self, cell: [i32; 3], visit: impl FnMut(CellBox<V>));

    /// The least and the greatest cell that may hold a box. No other is asked about.
    fn cell_range(&self) -> [[i32; 3]; 2] {
        [[i32::MIN; 3], [i32::MAX; 3]]
    }

    /// The cell that holds a point: floor(coordinate / cell size) on each axis, exactly.
    fn cell_at(&self, point: V) -> [i32; 3] {
        let size = self.cell_size();
        from_fn(|axis| cell_of(point.axis(axis), size.axis(axis)))
    }
}

fn cell_of(coordinate: Fx, size: Fx) -> i32 {
    let cell = coordinate.to_bits().checked_div_euclid(size.to_bits()).unwrap_or(0);
    cell.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

/// What a [`GridMover`] made of a motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
#[non_exhaustive]
pub struct GridMove<V> {
    /// The part of the motion that is free, with the rise of any step. Add it to the feet.
    pub motion: V,
    /// Whether a box shortened the motion along X, Y and Z.
    pub shortened: [bool; 3],
    /// Whether a fall was shortened.
    pub grounded: bool,
    /// Whether the motion ended early, in free space, at [`GridMover::MAX_CELLS`].
    pub incomplete: bool,
}

/// Moves an upright box through a grid one axis at a time, exactly and with no margin. It needs no world.
///
/// Lengths are in the units of the cells. Up is −Y in 2D and +Y in 3D. The vertical goes first, then the
/// larger sideways component, X on a tie. Boxes that are merely alongside, or already overlapped, do not block.
///
/// ```
/// use detsim_fixmath::{Vec2, vec2};
/// use detsim_kcc::{CellBox, GridCells, GridMover};
///
/// struct Ground;
///
/// impl GridCells<Vec2> for Ground {
///     fn cell_size(&self) -> Vec2 {
///         vec2(16, 16)
///     }
///
///     fn for_each_box(&self, [_, row, _]: [i32; 3], mut visit: impl FnMut(CellBox<Vec2>)) {
///         if row >= 10 {
///             visit(CellBox::new(Vec2::ZERO, self.cell_size()));
///         }
///     }
/// }
///
/// let moved = GridMover::new(vec2(12, 24)).resolve(&Ground, vec2(0, 150), vec2(3, 25));
/// assert_eq!((moved.motion, moved.grounded), (vec2(3, 10), true));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub struct GridMover<V> {
    size: V,
    step_height: Fx,
}

impl<V: Vector> GridMover<V> {
    /// The most cells that are read along one axis, which bounds the cost of any motion.
    pub const MAX_CELLS: u32 = 1 << 16;

    const UP: Fx = Fx::from_int(if V::AXES == 2 { -1 } else { 1 });

    /// A box of these full extents, centered on its feet and extending upward.
    pub fn new(size: V) -> Self {
        // With no width at all it would slip down the seam between two cells.
        Self { size: size.map(|extent| extent.max(Fx::EPSILON)), step_height: Fx::ZERO }
    }

    /// Sets the highest ledge that it walks up, in a move that is grounded. 0 by default.
    #[must_use]
    pub fn step_height(self, step_height: impl Into<Fx>) -> Self {
        Self { step_height: step_height.into(), ..self }
    }

    /// The box that it fills with its feet at a point.
    pub fn bounds(&self, feet: V) -> Aabb<V> {
        let half = self.size.map(|extent| extent * Fx::HALF);
        let head = Self::UP * self.size.axis(VERTICAL);
        Aabb {
            min: feet + V::from_fn(|axis| if axis == VERTICAL { head.min(Fx::ZERO) } else { -half.axis(axis) }),
            max: feet + V::from_fn(|axis| if axis == VERTICAL { head.max(Fx::ZERO) } else { half.axis(axis) }),
        }
    }

    /// Finds how much of a motion is free. Keep some gravity in it while standing: only a shortened fall is grounded.
    pub fn resolve(&self, cells: &impl GridCells<V>, feet: V, motion: V) -> GridMove<V> {
        let outcome = GridMove { motion: V::ZERO, shortened: [false; 3], grounded: false, incomplete: false };
        let fall = motion.axis(VERTICAL);
        let mut landed = Trip { start: self.bounds(feet), outcome }.along(cells, VERTICAL, fall);
        landed.outcome.grounded = landed.outcome.shortened[VERTICAL] && (fall * Self::UP).is_negative();

        let walked = landed.across(cells, motion);
        let [blocked_x, _, blocked_z] = walked.outcome.shortened;
        if !(landed.outcome.grounded && (blocked_x || blocked_z) && self.step_height.is_positive()) {
            return walked.outcome;
        }
        let raised = landed.along(cells, VERTICAL, Self::UP * self.step_height);
        let rise = (raised.outcome.motion - landed.outcome.motion).axis(VERTICAL);
        let stepped = raised.across(cells, motion).along(cells, VERTICAL, -rise);
        if stepped.sideways_squared() > walked.sideways_squared() { stepped.outcome } else { walked.outcome }
    }
}

/// A move so far.
#[derive(Clone, Copy)]
struct Trip<V> {
    start: Aabb<V>,
    outcome: GridMove<V>,
}

impl<V: Vector> Trip<V> {
    fn sideways_squared(&self) -> Wide {
        V::from_fn(|axis| if axis == VERTICAL { Fx::ZERO } else { self.outcome.motion.axis(axis) }).length_squared()
    }

    fn across(self, cells: &impl GridCells<V>, motion: V) -> Self {
        let order = if motion.axis(2).abs() > motion.axis(0).abs() { [2, 0] } else { [0, 2] };
        order.into_iter().fold(self, |trip, axis| trip.along(cells, axis, motion.axis(axis)))
    }

    fn along(mut self, cells: &impl GridCells<V>, axis: usize, wanted: Fx) -> Self {
        if wanted == Fx::ZERO {
            return self;
        }
        let sweep = Sweep { body: self.start.translated(self.outcome.motion), axis, sign: wanted.signum() };
        let (free, stop) = sweep.clip(cells, wanted.abs());
        self.outcome.motion += V::unit(axis) * if stop.is_some() { free * sweep.sign } else { wanted };
        self.outcome.shortened[axis] |= stop == Some(Stop::Blocked);
        self.outcome.incomplete |= stop == Some(Stop::TooManyCells);
        self
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Blocked,
    TooManyCells,
}

/// A box that moves along one axis.
struct Sweep<V> {
    body: Aabb<V>,
    axis: usize,
    /// 1 or −1.
    sign: Fx,
}

impl<V: Vector> Sweep<V> {
    /// From the body's leading face to the near face of a box; negative if that is behind it.
    fn gap_to(&self, other: &Aabb<V>) -> Fx {
        let gap = if self.sign.is_positive() { other.min - self.body.max } else { self.body.min - other.max };
        gap.axis(self.axis)
    }

    /// The free distance to one of a cell's boxes, if that is in the way.
    fn distance_to(&self, cell: &Aabb<V>, solid: CellBox<V>) -> Option<Fx> {
        let within_cell = |corner: V| (cell.min + corner).zip(cell.min, Fx::max).zip(cell.max, Fx::min);
        let bounds = Aabb { min: within_cell(solid.bounds.min), max: within_cell(solid.bounds.max) };
        let overlaps_on = |i| self.body.min.axis(i) < bounds.max.axis(i) && bounds.min.axis(i) < self.body.max.axis(i);
        let is_in_line = (0..V::AXES).filter(|&i| i != self.axis).all(overlaps_on);
        let is_fall = self.axis == VERTICAL && self.sign != GridMover::<V>::UP;
        let gap = self.gap_to(&bounds);
        let blocks = is_in_line && !gap.is_negative() && (is_fall || !solid.one_way);
        blocks.then_some(gap)
    }

    /// How much of a distance is free, and what ended it early. Slices of cells are read from near to far, so the cost
    /// follows the distance that is travelled and not the one that is asked for.
    fn clip(&self, cells: &impl GridCells<V>, distance: Fx) -> (Fx, Option<Stop>) {
        let size = cells.cell_size();
        let [least, greatest] = cells.cell_range();
        let reach = self.body.swept(V::unit(self.axis) * (distance * self.sign)).grown(Fx::EPSILON);
        let span = |i: usize| {
            let cell = |corner: V| cell_of(corner.axis(i), size.axis(i));
            if i < V::AXES { cell(reach.min).max(least[i])..=cell(reach.max).min(greatest[i]) } else { 0..=0 }
        };
        if (0..V::AXES).any(|i| !size.axis(i).is_positive() || span(i).is_empty()) {
            return (distance, None);
        }
        let bounds_of = |cell: [i32; 3]| {
            let min = V::from_fn(|i| size.axis(i) * cell[i]);
            Aabb { min, max: min + size }
        };
        let (second, third) = ((self.axis + 1) % 3, (self.axis + 2) % 3);
        let mut slices = span(self.axis);
        let rows = span(second);
        let columns = span(third);
        let mut free = distance;
        let mut stop = None;
        let mut cells_left = GridMover::<V>::MAX_CELLS;

        while let Some(slice) = if self.sign.is_positive() { slices.next() } else { slices.next_back() } {
            let gap = self.gap_to(&bounds_of([slice; 3])).max(Fx::ZERO);
            if gap >= free {
                break;
            }
            for (row, column) in rows.clone().flat_map(|row| columns.clone().map(move |column| (row, column))) {
                if cells_left == 0 {
                    return (gap, Some(Stop::TooManyCells));
                }
                cells_left -= 1;
                let mut cell = [slice; 3];
                cell[second] = row;
                cell[third] = column;
                let bounds = bounds_of(cell);
                cells.for_each_box(cell, |solid| {
                    if let Some(nearer) = self.distance_to(&bounds, solid).filter(|&gap| gap < free) {
                        free = nearer;
                        stop = Some(Stop::Blocked);
                    }
                });
            }
        }
        (free, stop)
    }
}
