//! Gravity, air and water in areas.

#[path = "volumes/gravity_and_air.rs"]
mod gravity_and_air;
#[path = "volumes/guarantees.rs"]
mod guarantees;
#[path = "volumes/waking.rs"]
mod waking;
#[path = "volumes/water.rs"]
mod water;

use crate::dimension::*;
use crate::support::*;

/// Water of density 1,000 whose surface is y = 0.
fn pool() -> Area {
    Area::new(Shape::rectangle(4000, 1000)).at(0, 500).water(1000)
}

fn flooded() -> World {
    let mut world = empty();
    world.add(pool()).unwrap();
    world
}

fn float(shape: Shape, density: impl Into<Fx>) -> RigidBody {
    RigidBody::new(shape).density(density)
}

fn share(world: &World, body: impl Into<NodeId>) -> Fx {
    world.body(body).unwrap().immersion().map_or(Fx::ZERO, |wet| wet.share)
}

/// A solid block of cells of 20 px, five deep in 3D, from the origin towards +X and +Y.
pub fn cells(columns: i32, rows: i32) -> CollisionShape {
    let size: Cell = std::array::from_fn(|axis| [columns, rows, 5][axis]);
    let count = size.iter().product::<i32>() as usize;
    let grid = Grid::new(size, Vect::splat(fx!(20)), [Tile::full()]).and_then(|grid| grid.with_cells(vec![1; count]));
    CollisionShape::new(grid.unwrap()).position(Vect::unit(2) * fx!(-50))
}
