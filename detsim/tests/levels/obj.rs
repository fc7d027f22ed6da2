use detsim::d3::*;
use detsim::levels::{Level, Options, Role};

use crate::{lines, sample};

fn height(world: &World, x: Fx, z: Fx) -> Option<Fx> {
    let hit = world.ray_cast(vec3(x, 8, z), vec3(x, -8, z), QueryFilter::default()).unwrap()?;
    Some(hit.position.y.snapped(fx!(0.001)))
}

#[test]
fn a_concave_face_keeps_its_notch_and_its_side() {
    let level = Level::<D3>::from_path(sample("yard.obj"), &Options::default()).unwrap();
    let expected = [r#"imported "floor": 4 triangles (4 solid)"#, r#"imported "rock_hull": 4 triangles (4 hull)"#];
    assert_eq!(lines(level.report()), expected);
    assert_eq!(level.report().notes()[1..], ["skipped 1 `l` statement", "skipped 1 zero-area face"]);
    let floor = Some(fx!(0.1).snapped(fx!(0.001)));
    let places = [(fx!(3.5), fx!(1.5)), (fx!(1.5), fx!(3.5)), (fx!(2.2), fx!(2.2))];
    assert_eq!(places.map(|(x, z)| height(level.world(), x, z)), [floor, floor, None]);
    assert_eq!(height(level.world(), fx!(10.5), fx!(0.5)), Some(Fx::ONE.snapped(fx!(0.001))));
    assert_eq!(level.find("floor").unwrap().center(), vec3(2, fx!(0.1), 2));
}

#[test]
fn a_hull_can_be_a_body_that_falls() {
    let options = Options::default().layer("rock_hull").role("rock_hull", Role::Rigid);
    let mut world = Level::<D3>::from_path(sample("yard.obj"), &options).unwrap().into_world();
    let rock = world.find("rock_hull").unwrap();
    assert_eq!((world.node(rock).unwrap().global_position(), world.find("floor")), (vec3(11, 1, 1), None));
    world.step();
    assert!(world.rigid_body(rock).unwrap().linear_velocity().y.is_negative());
}

#[test]
fn groups_divide_a_file_that_has_no_objects() {
    let text = b"# caf\xe9\rv 0 0 0\rv 0 0 1\rv 1 0 0\rg a\rf 1 2 3\rg b\rf 3 2 1\rg a\rf\t2 3 1\rg dust\rv 5 5 5";
    let level = Level::<D3>::from_memory(&[("A.OBJ", text)], &Options::default()).unwrap();
    let counts =
        level.report().layers().iter().map(|layer| (layer.name(), layer.count(), layer.skip_reason().is_some()));
    assert_eq!(counts.collect::<Vec<_>>(), [("a", 2, false), ("b", 1, false), ("dust", 0, true)]);
}

#[test]
fn a_stray_byte_in_a_name_is_replaced() {
    let text = b"v 0 0 0\nv 0 0 1\nv 1 0 0\no caf\xe9\nf 1 2 3\no th\xc3\xa9\nf 3 2 1";
    let level = Level::<D3>::from_memory(&[("a.obj", text)], &Options::default()).unwrap();
    assert_eq!(level.objects().map(|object| object.name()).collect::<Vec<_>>(), ["caf\u{fffd}", "thé"]);
}

#[test]
fn two_objects_of_one_name_stay_apart() {
    let rock = |x| format!("o rock_hull\nv {x} 0 0\nv {x} 1 0\nv {x} 0 1\nv {x}.9 0 0\nf -4 -3 -2\nf -1 -2 -3\n");
    let level = Level::<D3>::from_memory(&[("rocks.obj", &(rock(0) + &rock(100)))], &Options::default()).unwrap();
    let is_solid = |x: Fx| height(level.world(), x, fx!(0.1)).is_some();
    assert_eq!([fx!(0.1), fx!(50), fx!(100.1)].map(is_solid), [true, false, true]);
}
