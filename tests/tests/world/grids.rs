//! Tile and voxel grids, and meshes that are edited during play.

use crate::dimension::*;
use crate::properties::assert_same;
use crate::support::*;

const FULL: u16 = 1;
const LEDGE: u16 = 2;
const SLAB: u16 = 3;
/// Cells along Z in 3D.
const DEPTH: i32 = 9;

/// A grid that is drawn with Y down. In 3D it is upside down on its node, so that its own up is up here.
struct Map {
    world: World,
    body: StaticBodyId,
    shape: CollisionShapeId,
    rows: i32,
}

fn cell_of(coordinates: [i32; 3]) -> Cell {
    std::array::from_fn(|axis| coordinates[axis])
}

impl Map {
    fn new(rows: &[&str]) -> Self {
        Self::of_size(16, rows)
    }

    /// `#` is full, `=` is one-way and `_` is the lower half of its cell. The top left corner is at the origin.
    fn of_size(size: i32, rows: &[&str]) -> Self {
        let (cell_size, half) = (Vect::splat(size.into()), xy(0, size / 2));
        let slab = by_dimension((half, cell_size), (Vect::ZERO, cell_size - half));
        let tiles = [Tile::full().with_data(7), Tile::full().one_way(true), Tile::block(slab.0, slab.1).with_data(9)];
        let (columns, count) = (rows[0].len() as i32, rows.len() as i32);
        let mut grid = Grid::new(cell_of([columns, count, DEPTH]), cell_size, tiles).unwrap();
        for (y, x, z) in (0..count).flat_map(|y| (0..columns * DEPTH).map(move |n| (y, n / DEPTH, n % DEPTH))) {
            let tile = " #=_".find(rows[y as usize].as_bytes()[x as usize] as char).unwrap();
            grid.set_cell(cell_of([x, by_dimension(y, count - 1 - y), z]), tile as u16).unwrap();
        }
        let corner = xy(0, by_dimension(0, count * size)) - Vect::unit(2) * (Fx::from(size * DEPTH) / 2);
        let shape = CollisionShape::new(grid).position(corner).scale(stretch(1, -Vect::UP.y));
        let mut world = empty();
        let body = world.add(StaticBody::empty().child(shape)).unwrap();
        Self { shape: world.first_shape(body), world, body, rows: count }
    }

    fn cell(&self, x: i32, y: i32) -> Cell {
        cell_of([x, by_dimension(y, self.rows - 1 - y), DEPTH / 2])
    }

    /// Sets a cell, through the whole depth.
    fn set(&mut self, x: i32, y: i32, tile: u16) -> Outcome {
        let y = self.cell(x, y)[1];
        (0..DEPTH).try_for_each(|z| self.world.collision_shape_mut(self.shape)?.set_cell(cell_of([x, y, z]), tile))
    }

    fn slide(&mut self, hero: CharacterId, velocity: Vect) -> Vect {
        let mut body = self.world.character_mut(hero).unwrap();
        body.set_velocity(velocity).unwrap();
        body.move_and_slide();
        self.world.step();
        self.world.place(hero)
    }
}

#[test]
fn a_hit_names_its_cell_and_its_tiles_data() -> Outcome {
    let map = Map::new(&["    ", " #_ "]);
    let [full, slab] = [24, 40].map(|x| map.world.ray((x, -50), (x, 50)).unwrap());
    assert_eq!((full.position, full.normal, full.collider.data), (xy(24, 16), xy(0, -1), 7));
    assert_eq!((slab.position, slab.collider.data), (xy(40, 24), 9));
    let shape = map.world.collision_shape(map.shape)?;
    assert_eq!(shape.grid().unwrap().cell_of_index(slab.collider.index), map.cell(2, 1));
    assert_eq!((shape.cell_at(xy(40, 25)), shape.cell_at(xy(-1, 25))), (Some(map.cell(2, 1)), None));
    assert_eq!(map.world.ray((8, -50), (8, 50)), None);

    let cast = map.world.shape_cast(&Shape::circle(4), Pose::at(xy(100, 28)), xy(-100, 0), all())?.unwrap();
    assert_eq!((cast.collider.data, cast.position), (9, xy(48, 28)));
    assert_eq!([20, 28].map(|y| map.world.bodies_at(40, y).len()), [0, 1]);
    Ok(())
}

#[test]
fn a_ray_from_inside_a_grid_meets_no_seam() -> Outcome {
    let map = Map::new(&["#### #", "#### #"]);
    for from in [xy(5, 5), xy(16, 16)] {
        let to = from + xy(200, 0);
        let inside = map.world.ray_cast(from, to, all())?.unwrap();
        assert_eq!((inside.fraction, inside.normal), (Fx::ZERO, Vect::ZERO));
        let beyond = map.world.ray_cast(from, to, all().hit_from_inside(false))?.unwrap();
        assert_eq!((beyond.position.x, beyond.normal), (fx!(80), xy(-1, 0)));
    }
    Ok(())
}

#[test]
fn a_ray_that_lands_on_a_seam_gets_the_normal_of_the_surface() -> Outcome {
    let rows = ["######", "#    #", "#    #", "#    #", "#    #", "######"];
    let mut separate = empty();
    for (x, y, z) in (0..6).flat_map(|y| (0..12).map(move |n| (n / 2, y, n % 2))) {
        if rows[y as usize].as_bytes()[x as usize] == b'#' {
            let center = xy(x * 16 + 8, y * 16 + 8) + Vect::unit(2) * Fx::from(z * 16);
            let block = Shape::rectangle(16, 16);
            separate.add(StaticBody::new(block).position(center).scale(stretch(1, if y % 2 == 0 { 1 } else { -1 })))?;
        }
    }
    for world in [Map::new(&rows).world, separate] {
        for normal in [xy(1, 0), xy(-1, 0), xy(0, 1), xy(0, -1)] {
            for (along, across) in [(8, 0), (-8, 0), (8, 8), (-8, 8), (8, -8), (-8, -8)] {
                // In 3D, four voxels meet here.
                let seam = xy(48, 48) - normal * Fx::from(32) + Vect::unit(2) * Fx::from(8);
                let back =
                    normal * Fx::from(8) + xy(normal.y * along, normal.x * along) + Vect::unit(2) * Fx::from(across);
                let hit = world.ray(seam + back, seam - back).unwrap();
                assert_eq!((hit.position, hit.normal), (seam, normal), "from {back:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn t1_a_character_slides_along_cells_of_any_size_without_a_snag() -> Outcome {
    let (wall, gap) = ("#".repeat(120), format!("#{}#", " ".repeat(118)));
    let rows: Vec<&str> = [&wall; 2].into_iter().chain([&gap; 16]).chain([&wall; 2]).map(String::as_str).collect();
    for (size, margin) in [(16, 0), (16, 1), (2, 0), (2, 1)] {
        for shape in [Shape::rectangle(14, 14), Shape::rectangle(14, 28), Shape::capsule(7, 28)] {
            for into in [-1, 1] {
                let mut map = Map::of_size(size, &rows);
                let hero = map.world.add(character(shape.clone()).safe_margin(margin).at(size + 9, size * 10))?;
                (0..4).for_each(|_| _ = map.slide(hero, xy(-6000, into * 6000)));
                let start = map.world.place(hero);
                assert_eq!(start.x, Fx::from(size + 7 + margin));
                for tick in 1..=60 {
                    assert_eq!(
                        map.slide(hero, xy(180, into * 60)),
                        start + xy(tick * 3, 0),
                        "{size} {margin} {shape:?}"
                    );
                    let body = map.world.character(hero)?;
                    assert!(body.slide_collisions().iter().all(|touch| touch.normal == xy(0, -into)));
                    assert_eq!((body.is_on_floor(), body.is_on_ceiling()), (into > 0, into < 0));
                }
            }
        }
    }
    Ok(())
}

#[test]
fn t2_bodies_slide_and_roll_over_cells_without_a_bump() -> Outcome {
    for body in [ball(20, 6), cube(20, 6)] {
        let mut map = Map::new(&[&" ".repeat(40), &"#".repeat(40), &"#".repeat(40)]);
        let body = map.world.add(body.friction(0).linear_velocity(xy(500, 0)))?;
        map.world.run(5);
        for _ in 0..60 {
            map.world.step();
            assert_near(map.world.velocity(body), (500, 0), 1);
        }
    }
    Ok(())
}

#[test]
fn k23_one_way_cells_are_solid_only_from_above() -> Outcome {
    let mut map = Map::new(&["      ", "      ", "===###", "      ", "      "]);
    let hero = map.world.add(character(Shape::rectangle(10, 10)).at(16, 70))?;
    assert_eq!(map.slide(hero, xy(0, -3600)), xy(16, 10));
    assert_eq!(map.slide(hero, xy(0, 3600)), xy(16, 26));
    map.world.body_mut(hero)?.teleport(xy(72, 70))?;
    assert_eq!(map.slide(hero, xy(0, -3600)), xy(72, 54));

    let thrown = map.world.add(cube(24, 70).linear_velocity(xy(0, -400)).contact_monitor(true))?;
    map.world.run(200);
    assert_near(map.world.place(thrown).y, 22, fx!(0.1));
    Ok(())
}

#[test]
fn an_edit_wakes_only_what_is_near_and_rolls_back() -> Outcome {
    let mut map = Map::new(&["          ", "##########", "          ", "##########"]);
    let [near, far] = [32, 128].map(|x| map.world.add(RigidBody::new(Shape::rectangle(12, 12)).at(x, 10)).unwrap());
    map.world.run(REST + 30);
    let saved = Snapshot::new(&map.world);
    let mut untouched = map.world.clone();

    map.set(1, 1, 0).and(map.set(2, 1, 0))?;
    assert_eq!([near, far].map(|body| map.world.sleeps(body)), [false, true]);
    assert_ne!(map.world.state_hash(), saved.state_hash());
    map.world.run(60);
    assert_near(map.world.place(near).y, 42, fx!(0.1));
    assert_same(&map.world, &World::from_bytes(&map.world.to_bytes()).unwrap());

    saved.restore(&mut map.world);
    assert_eq!(map.world.run(10), untouched.run(10));
    assert_same(&map.world, &untouched);
    assert_eq!(map.world.ray((20, -9), (20, 99)).unwrap().position.y, fx!(16));
    Ok(())
}

#[test]
fn an_area_hears_cells_come_and_go() -> Outcome {
    let mut map = Map::new(&["      "]);
    let area = map.world.add(Area::new(Shape::rectangle(8, 8)).at(40, 4))?;
    assert_eq!(map.world.run(2), []);
    for (tile, signals) in [(FULL, vec![enter(area, map.body)]), (LEDGE, vec![]), (0, vec![exit(area, map.body)])] {
        map.set(2, 0, tile)?;
        assert_eq!(map.world.run(2), signals);
    }
    map.set(4, 0, SLAB)?;
    assert_eq!(map.world.run(2), []);
    Ok(())
}

#[test]
fn an_edit_to_a_shared_grid_reaches_every_user() -> Outcome {
    let mut world = empty();
    let shared = world.add_shared_shape(Grid::new(cell_of([2; 3]), Vect::splat(fx!(16)), [Tile::full()])?.into())?;
    let [first, _] = [0, 100].map(|x| world.add(StaticBody::new(shared).at(x, 0)).unwrap());
    world.collision_shape_mut(world.first_shape(first))?.set_cell(cell_of([1, 0, 0]), FULL)?;
    assert_eq!([8, 24, 108, 124].map(|x| world.bodies_at(x, 8).len()), [0, 1, 0, 1]);
    Ok(())
}

#[test]
fn bad_grids_and_edits_are_refused_and_change_nothing() -> Outcome {
    let (size, one) = (cell_of([2; 3]), Vect::splat(Fx::ONE));
    let grids = [
        Grid::new(cell_of([0, 1, 1]), one, []),
        Grid::new(cell_of([-1, -1, 1]), one, []),
        Grid::new(cell_of([65_536; 3]), one, []),
        Grid::new(size, Vect::ZERO, []),
        Grid::new(size, one * limits::MAX_EXTENT, []),
        Grid::new(size, one, [Tile::block(Vect::ZERO, one * fx!(2))]),
        Grid::new(size, one, [Tile::block(one, one)]),
        Grid::new(size, one, [Tile::of_parts(vec![TilePart::block(Vect::ZERO, one); 17])]),
        Grid::new(size, one, [Tile::full()])?.with_cells([2]),
        Grid::new(size, one, [Tile::full()])?.with_cells(std::iter::repeat(1)),
    ];
    for (number, grid) in grids.iter().enumerate() {
        assert!(matches!(grid, Err(Error::InvalidValue { .. })), "grid {number}");
    }
    let mut map = Map::new(&["#"]);
    let before = map.world.clone();
    let mut shape = map.world.collision_shape_mut(map.shape)?;
    let edits = [
        shape.set_cell(cell_of([1, 0, 0]), FULL),
        shape.set_cell(cell_of([0, -1, 0]), FULL),
        shape.set_cell(cell_of([0; 3]), 4),
        shape.set_height(0, 0, 1),
        shape.remove_face(0),
    ];
    assert!(edits.iter().all(Result::is_err));
    assert_same(&map.world, &before);
    Ok(())
}

#[test]
fn an_edited_mesh_answers_as_one_built_afresh() -> Outcome {
    let mut rng = Rng::new(5);
    let mut point = move |reach: i32| Vect::from_fn(|_| rng.int(-reach..reach).into());
    let mut face = |reach| {
        let center = point(reach);
        std::array::from_fn(|_| center + point(30))
    };
    let mut faces: Vec<_> = (0..60).map(|_| face(60)).collect();
    let mut world = empty();
    let body = world.add(StaticBody::new(Shape::concave_polygon(faces.clone())))?;
    let (shape, mut rng, mut hits) = (world.first_shape(body), Rng::new(6), 0);
    for _ in 0..100 {
        let index = rng.int(0..faces.len() as i32 + 1) as usize;
        faces.resize(faces.len().max(index + 1), Default::default());
        faces[index] = if rng.int(0..4) == 0 { Default::default() } else { face(90) };
        world.collision_shape_mut(shape)?.set_face(index as u32, faces[index])?;
        let afresh = holding(StaticBody::new(Shape::concave_polygon(faces.clone())));
        assert_eq!(world.collision_shape(shape)?.shape(), afresh.collision_shape(shape)?.shape());
        for [from, to] in [(); 10].map(|()| [(); 2].map(|()| face(90)[0])) {
            let cast = |world: &World| world.shape_cast(&Shape::circle(3), Pose::at(from), to - from, all());
            assert_eq!((world.ray(from, to), cast(&world)), (afresh.ray(from, to), cast(&afresh)));
            hits += u32::from(world.ray(from, to).is_some());
        }
    }
    assert!(hits > 100);
    Ok(())
}
