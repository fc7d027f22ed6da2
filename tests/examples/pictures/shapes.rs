//! Each kind of shape, in 2D and in 3D.

use detsim::physics::kind::Kind;
use detsim::physics::{Builder, Dimension, World};
use detsim::{d2, d3};

use crate::Outcome;
use crate::camera::Camera;
use crate::sheet::*;

type Row<D> = Vec<(&'static str, World<D>)>;

/// Gives each of a list of named bodies a world of its own.
fn row<D: Dimension, K: Kind>(bodies: impl IntoIterator<Item = (&'static str, Builder<D, K>)>) -> Outcome<Row<D>> {
    let mut row = Vec::new();
    for (name, body) in bodies {
        let mut world = World::default();
        world.add(body)?;
        row.push((name, world));
    }
    Ok(row)
}

fn convex_2d() -> Outcome<Row<d2::D2>> {
    use d2::*;
    row([
        ("rectangle", Shape::rectangle(76, 50)),
        ("circle", Shape::circle(32)),
        ("capsule", Shape::capsule(18, 70)),
        ("convex_polygon", Shape::convex_polygon([(-38, 8), (-16, -32), (28, -24), (38, 14), (-4, 32)])),
    ]
    .map(|(name, shape)| (name, RigidBody::new(shape))))
}

fn concave_2d() -> Outcome<Row<d2::D2>> {
    use d2::*;
    let corners = [(-38, -28), (0, -2), (38, -28), (28, 30), (-28, 30)].map(Vec2::from);
    let edges = (0..corners.len()).map(|index| [corners[index], corners[(index + 1) % corners.len()]]);
    let tiles = [Tile::full(), Tile::polygon([(0, 20), (20, 20), (20, 0)])];
    let grid = TileGrid::new([4, 3], (20, 20), tiles)?.with_cells([1, 0, 0, 0, 1, 0, 2, 1, 1, 1, 1, 1])?;
    let mut ground = Terrain::from_heights([23, 17], 4, |point| (point.x / 14).sin() * 6 + 14)?;
    ground.sculpt(Sculpt::Carve, Brush::ball(vec2(52, 22), 19))?;
    row([
        ("segment", StaticBody::new(Shape::segment((-38, 22), (38, -22)))),
        ("polyline", StaticBody::new(Shape::polyline([(-42, -22), (-22, 24), (2, -4), (20, 18), (42, -24)]))),
        ("concave_polygon", StaticBody::new(Shape::concave_polygon(edges))),
        ("TileGrid", StaticBody::new(grid).at(-40, -30)),
        ("Terrain", StaticBody::new(ground).at(-44, -34)),
    ])
}

fn convex_3d() -> Outcome<Row<d3::D3>> {
    use d3::*;
    let gem = [(0, 38, 0), (-30, 0, -22), (30, 0, -22), (30, 0, 22), (-30, 0, 22), (0, -38, 0)];
    row([
        ("cuboid", Shape::cuboid(56, 42, 42)),
        ("sphere", Shape::sphere(34)),
        ("capsule", Shape::capsule(19, 76)),
        ("cylinder", Shape::cylinder(27, 52)),
        ("prism", Shape::prism(29, 52, 6)),
        ("convex_polygon", Shape::convex_polygon(gem)),
    ]
    .map(|(name, shape)| (name, RigidBody::new(shape))))
}

fn concave_3d() -> Outcome<Row<d3::D3>> {
    use d3::*;
    let trough = [(-36, 16), (-20, -4), (8, -10), (34, -2)];
    let faces = trough.windows(2).flat_map(|pair| {
        let [a, b, c, d] = [(0, -26), (0, 26), (1, 26), (1, -26)].map(|(end, z)| vec3(pair[end].0, pair[end].1, z));
        [[a, b, c], [a, c, d]]
    });
    let heights = [0, 2, 3, 1, 0, 3, 4, 1, 0, 1, 1, 0, 0, 0, 0, 0].map(|height| fx!(0.22) * height);
    let grid = VoxelGrid::new([2, 2, 1], (28, 28, 28), [Tile::full()])?.with_cells([1, 1, 1, 0])?;
    let ground = Terrain::from_heights([3, 2, 2], 1, |point| (point.x * fx!(1.6)).sin() / 2 + fx!(0.35))?;
    let enlarged = |body: StaticBody, scale: i32| body.scale(Vec3::ONE * Fx::from_int(scale));
    row([
        ("concave_polygon", StaticBody::new(Shape::concave_polygon(faces))),
        ("height_map", enlarged(StaticBody::new(Shape::height_map(4, 4, heights)), 24).at(0, -6, 0)),
        ("VoxelGrid", StaticBody::new(grid).at(-28, -26, -14)),
        ("Terrain", enlarged(StaticBody::new(ground), 36).at(-36, -12, -18)),
    ])
}

fn draw_row<D: Dimension>(sheet: &mut Sheet, y: f64, title: [&str; 2], row: &Row<D>) {
    sheet.caption([54.0, y - 4.0], title[0], title[1]);
    for (column, (name, world)) in (0..).zip(row) {
        let x = 164.0 + 121.0 * f64::from(column);
        Camera::new([x, y], 1.0).draw_wires(sheet, world);
        sheet.text([x, y + 58.0], name, INK);
    }
}

pub fn draw() -> Outcome<Sheet> {
    let mut sheet = Sheet::new(540.0);
    draw_row(&mut sheet, 54.0, ["2D", "convex"], &convex_2d()?);
    draw_row(&mut sheet, 172.0, ["2D", "concave"], &concave_2d()?);
    draw_row(&mut sheet, 300.0, ["3D", "convex"], &convex_3d()?);
    draw_row(&mut sheet, 424.0, ["3D", "concave"], &concave_3d()?);
    sheet.legend(&[
        (Pen::Solid(ORANGE), "for any body or area"),
        (Pen::Solid(GREEN), "for static bodies, kinematic bodies and areas"),
    ]);
    Ok(sheet)
}
