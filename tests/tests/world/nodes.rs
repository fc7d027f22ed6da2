//! The tree, its transforms, and what editing it does to the simulation.

use crate::dimension::*;
use crate::support::*;

#[test]
fn n1_a_global_transform_scales_then_rotates_then_translates() -> Outcome {
    let mut world = empty();
    let parent = world.add(Node::new().at(100, 0).rotation(about_z(Fx::FRAC_PI_2)).scale(stretch(2, 3)))?;
    let child = world.add_child(parent, Node::new().at(10, 1).rotation(about_z(Fx::FRAC_PI_2)).scale(stretch(5, 5)))?;
    let plain = world.add(Node::new())?;
    let global = world.node(child)?.global_transform();
    assert_near(global.position, (97, 20), ROUNDING);
    assert_near(global.rotation.rotate(xy(1, 0)), (-1, 0), ROUNDING);
    assert_near(global.scale, stretch(15, 10), ROUNDING);
    assert_eq!(world.node(plain)?.global_transform(), Transform::default());
    Ok(())
}

#[test]
fn n1_creation_order_survives_what_changes_tree_order() -> Outcome {
    let mut world = weightless();
    let (older, newer) = (world.add(block(0, 0))?, world.add(block(0, 0))?);
    let (older_shape, newer_shape) = (world.first_shape(older), world.first_shape(newer));
    world.node_mut(older)?.reparent(Some(newer.into()), true)?;
    world.node_mut(older)?.set_process_mode(ProcessMode::Disabled);
    world.node_mut(older)?.set_process_mode(ProcessMode::Inherit);
    let tree: [NodeId; 4] = [newer.into(), newer_shape.into(), older.into(), older_shape.into()];
    assert_eq!(world.nodes().collect::<Vec<_>>(), tree);
    assert_eq!(world.bodies_at(0, 0), [older, newer]);
    assert_eq!(world.node_mut(newer)?.reparent(Some(older.into()), true), Err(Error::Cycle(newer.into())));
    Ok(())
}

#[test]
fn n1_reparenting_keeps_the_global_or_the_local_transform() -> Outcome {
    let mut world = empty();
    let parent = world.add(Node::new().at(100, 0).scale(stretch(2, 2)))?;
    let (stays, follows) = (world.add(block(10, 0))?, world.add(block(10, 0))?);
    world.node_mut(stays)?.reparent(Some(parent), true)?;
    world.node_mut(follows)?.reparent(Some(parent), false)?;
    assert_eq!((world.node(stays)?.position(), world.node(stays)?.scale()), (xy(-45, 0), stretch(Fx::HALF, Fx::HALF)));
    assert_eq!(world.bodies_at(20, 0), [stays]);
    assert_eq!(world.bodies_at(140, 0), [follows]);
    Ok(())
}

#[test]
fn n2_only_direct_enabled_shapes_are_geometry() -> Outcome {
    let mut world = grounded();
    let nested = Node::new().child(CollisionShape::new(square()));
    let ghost = RigidBody::empty().at(0, -20).child(nested).child(CollisionShape::new(square()).disabled(true));
    let ghost = world.add(ghost.contact_monitor(true))?;
    world.add(zone(0, -60))?;
    assert!(world.bodies_at(0, -20).is_empty());
    assert_eq!(world.run(60), []);
    assert!(world.place(ghost).y > fx!(400));
    Ok(())
}

#[test]
fn n3_scale_is_baked_into_shapes_and_offsets_and_mirrors() -> Outcome {
    let mut world = empty();
    let wedge = CollisionShape::new(Shape::polygon([(0, 0), (10, 0), (0, 10)])).at(20, 0);
    world.add(Node::new().scale(stretch(-2, 1)).child(StaticBody::empty().scale(stretch(1, 3)).child(wedge)))?;
    assert_near(world.ray((0, 15), (-100, 15)).unwrap().position, (-40, 15), TINY);
    let slope = world.ray((-100, 15), (0, 15)).unwrap();
    assert_near(slope.position, (-50, 15), TINY);
    assert_near(slope.normal, xy(-3, 2).normalized(), TINY);
    Ok(())
}

/// How far right and down a shape reaches at a scale.
fn reach_of(shape: Shape, scale: (i32, i32)) -> Vect {
    let mut world = empty();
    world.add(StaticBody::new(shape).scale(stretch(scale.0, scale.1))).unwrap();
    xy(world.ray((500, 0), (0, 0)).unwrap().position.x, world.ray((0, 500), (0, 0)).unwrap().position.y)
}

#[test]
fn n3_round_shapes_stay_round() {
    assert_near(reach_of(Shape::circle(10), (2, -3)), (30, 30), TINY);
    assert_near(reach_of(Shape::capsule(5, 40), (-2, 3)), (10, 60), TINY);
    assert_near(reach_of(Shape::capsule(5, 40), (6, 1)), (30, 30), TINY);
}

#[test]
fn h1_primitives_are_centered_and_a_capsule_is_at_least_a_circle() {
    assert_near(reach_of(Shape::rectangle(30, 50), (1, 1)), (15, 25), TINY);
    assert_near(reach_of(Shape::circle(7), (1, 1)), (7, 7), TINY);
    assert_near(reach_of(Shape::capsule(10, 30), (1, 1)), (10, 15), TINY);
    assert_near(reach_of(Shape::capsule(10, 4), (1, 1)), (10, 10), TINY);
}

#[test]
fn n4_an_edit_to_a_shared_shape_or_material_reaches_every_user() -> Outcome {
    let mut world = weightless();
    let (shape, material) = (world.add_shared_shape(square())?, world.add_shared_material(Material::default())?);
    let wall = world.add(StaticBody::new(shape).shared_material(material))?;
    let far = world.add(RigidBody::new(shape).at(500, 0).shared_material(material))?;
    world.set_shared_shape(shape, Shape::rectangle(60, 60))?;
    world.set_shared_material(material, Material::new(0, 1))?;
    assert_eq!(world.bodies_at(29, 0), [wall]);
    assert_eq!(world.bodies_at(529, 0), [far]);
    assert_eq!(world.rigid_body(far)?.material(), Material::new(0, 1));
    let thrown = world.add(ball(-80, 0).linear_velocity(xy(200, 0)))?;
    world.run(30);
    assert_near(world.velocity(thrown), (-200, 0), 2);
    Ok(())
}

#[test]
fn n5_every_edit_rebuilds_at_once_and_keeps_velocity() -> Outcome {
    let mut world = weightless();
    let body = world.add(cube(0, 0).linear_velocity(xy(3, 4)).angular_velocity(about_z(2)))?;
    let first = world.first_shape(body);
    // `weighed` is where its center was after the last change of its shapes. Its points keep their velocities.
    let check_by = |world: &World, right_edge: i32, center: i32, weighed: i32| {
        assert_near(world.ray((500, 0), (-500, 0)).unwrap().position.x, right_edge, TINY);
        assert_near(world.rigid_body(body).unwrap().center_of_mass(), (center, 0), TINY);
        assert_eq!((world.velocity(body), world.spin(body)), (xy(3, 4 + 2 * weighed), fx!(2)));
    };
    let check = |world: &World, right_edge: i32, center: i32| check_by(world, right_edge, center, center);
    let second = world.add_child(body, CollisionShape::new(square()).at(40, 0))?;
    check(&world, 50, 20);
    world.node_mut(second)?.set_position(xy(60, 0))?;
    check(&world, 70, 30);
    world.collision_shape_mut(second)?.set_disabled(true);
    check(&world, 10, 0);
    world.collision_shape_mut(second)?.set_disabled(false);
    let double = Shape::polygon([(-10, -20), (10, -20), (10, 20), (-10, 20)]);
    world.collision_shape_mut(first)?.set_shape(double)?;
    check(&world, 70, 20);
    world.node_mut(body)?.set_scale(stretch(2, 2))?;
    check_by(&world, 140, 40, 20);
    world.free(first)?;
    world.rigid_body_mut(body)?.set_mode(BodyMode::Kinematic)?;
    world.rigid_body_mut(body)?.set_mode(BodyMode::Dynamic)?;
    world.rigid_body_mut(body)?.set_mass(4)?;
    check_by(&world, 140, 120, 100);
    world.rigid_body_mut(body)?.apply_central_impulse(xy(4, 0));
    assert_eq!(world.velocity(body), xy(4, 204));
    Ok(())
}

#[test]
fn n6_a_disabled_body_is_out_of_the_world_until_it_rejoins() -> Outcome {
    let mut world = weightless();
    let (group, area) = (world.add(Node::new())?, world.add(zone(0, 0))?);
    let body = world.add_child(group, cube(0, 0).linear_velocity(xy(60, 0)))?;
    let exempt = world.add_child(group, cube(0, 500).linear_velocity(xy(60, 0)).process_mode(ProcessMode::Always))?;
    assert_eq!(world.node(body)?.process_mode(), ProcessMode::Inherit);
    assert_eq!(world.run(1), [enter(area, body)]);
    world.node_mut(group)?.set_process_mode(ProcessMode::Disabled);
    assert_eq!(world.signals(), [exit(area, body)]);
    assert!(world.bodies_at(1, 0).is_empty());

    let passer = world.add(ball(0, -30).linear_velocity(xy(0, 600)).collision_layer(2))?;
    assert_eq!(world.run(10), []);
    assert_eq!([body, exempt, passer].map(|id| world.place(id)), [xy(1, 0), xy(11, 500), xy(0, 70)]);
    world.node_mut(group)?.set_position(xy(10, 0))?;
    world.node_mut(group)?.set_process_mode(ProcessMode::Inherit);
    assert_eq!(world.run(1), [enter(area, body)]);
    assert_eq!(world.place(body), xy(12, 0));
    Ok(())
}

#[test]
fn n6_a_restore_takes_back_enabling_and_disabling() -> Outcome {
    let mut world = empty();
    let body = world.add(cube(0, 0))?;
    let saves = [ProcessMode::Disabled, ProcessMode::Inherit, ProcessMode::Disabled].map(|mode| {
        world.node_mut(body).unwrap().set_process_mode(mode);
        Snapshot::new(&world)
    });
    for index in [1, 0, 1, 2] {
        saves[index].restore(&mut world);
        assert_eq!(world.bodies_at(0, 0).len(), index % 2);
    }
    Ok(())
}

#[test]
fn n7_static_and_dynamic_bodies_are_placed_at_once_even_by_an_ancestor() -> Outcome {
    let mut world = weightless();
    let group = world.add(Node::new())?;
    let (wall, body) = (world.add_child(group, block(0, 0))?, world.add_child(group, cube(0, 100))?);
    let bystander = world.add(cube(120, 0))?;
    world.node_mut(group)?.translate(xy(100, 0))?;
    assert_eq!(world.bodies_at(100, 0), [wall]);
    assert_eq!(world.bodies_at(100, 100), [body]);
    world.run(5);
    assert_eq!([body, bystander].map(|id| world.velocity(id)), [Vect::ZERO; 2]);
    Ok(())
}

#[test]
fn n7_a_kinematic_body_reaches_its_pose_exactly_and_pushes() -> Outcome {
    for is_character in [false, true] {
        let mut world = weightless();
        let group = world.add(Node::new())?;
        let pusher: NodeId = match is_character {
            true => world.add_child(group, character(square()))?.into(),
            false => world.add_child(group, cube(0, 0).kinematic())?.into(),
        };
        let pushed = world.add(ball(20, 0))?;
        for tick in 1..=20 {
            world.node_mut(group)?.translate(xy(2, 0))?;
            assert_eq!(world.place(pusher), xy(2 * tick, 0));
            world.step();
            assert_eq!(world.ray((-100, 0), (100, 0)).unwrap().position.x.round(), (2 * tick - 10).into());
            assert_eq!(world.place(pusher), xy(2 * tick, 0));
        }
        assert_near(world.velocity(pushed), (120, 0), 3);
    }
    Ok(())
}

#[test]
fn n7_a_moving_body_carries_those_below_it_in_the_tree() -> Outcome {
    let mut world = weightless();
    let carrier = world.add(cube(0, 0).linear_velocity(xy(600, 0)))?;
    let (area, wall) = (world.add_child(carrier, zone(0, 200))?, world.add(block(85, 200))?);
    assert_eq!(world.run(2), []);
    assert_eq!(world.run(1), [enter(area, wall)]);
    assert_eq!((world.place(area), world.node(area)?.position()), (xy(30, 200), xy(0, 200)));
    Ok(())
}

#[test]
fn n8_kinematic_bodies_follow_only_their_own_velocities() -> Outcome {
    let mut world = empty();
    let body = cube(0, 0).kinematic().damping(5, 5).axis_locks(AxisLocks::all());
    let body = world.add(body.linear_velocity(xy(60, 0)).angular_velocity(about_z(1)))?;
    let character = world.add(character(square()).at(0, 200).velocity(xy(60, 0)))?;
    world.add(block(40, 0))?;
    world.add(cube(0, 150).mass(1000))?;
    for _ in 0..60 {
        world.rigid_body_mut(body)?.apply_central_force(xy(0, 1000));
        world.rigid_body_mut(body)?.apply_impulse(xy(0, 1000), xy(5, 0))?;
        world.step();
    }
    assert_eq!((world.place(body), world.velocity(body), world.spin(body)), (xy(60, 0), xy(60, 0), Fx::ONE));
    assert_near(world.node(body)?.rotation().angle(), 1, TINY);
    assert_eq!(world.place(character), xy(0, 200));
    Ok(())
}

#[test]
fn n9_a_teleport_is_immediate_and_cancels_a_pending_move() -> Outcome {
    let mut world = weightless();
    let body = world.add(cube(0, 0).kinematic().linear_velocity(xy(60, 0)).scale(stretch(2, 2)))?;
    let on_the_way = world.add(cube(250, 0))?;
    world.step();
    world.node_mut(body)?.set_position(xy(0, 900))?;
    world.body_mut(body)?.teleport(xy(500, 0))?;
    assert_eq!(world.bodies_at(519, 0), [body]);
    assert_eq!(world.node(body)?.render_transform(Fx::ZERO).position, xy(500, 0));
    world.step();
    assert_eq!((world.place(body), world.node(body)?.scale()), (xy(501, 0), stretch(2, 2)));
    assert_eq!(world.velocity(on_the_way), Vect::ZERO);
    Ok(())
}

#[test]
fn n9_a_teleport_clears_a_characters_floor() -> Outcome {
    let mut world = grounded();
    let hero = world.add(character(square()).at(0, -11).velocity(xy(0, 60)))?;
    let mut hero = world.character_mut(hero)?;
    hero.move_and_slide();
    assert!(hero.is_on_floor());
    hero.teleport(xy(50, -11))?;
    assert!(!hero.is_on_floor() && hero.floor().is_none());
    Ok(())
}

#[test]
fn n10_freeing_takes_the_subtree_at_once_and_leaves_stale_handles() -> Outcome {
    let mut world = empty();
    let parent = world.add(block(0, 0))?;
    let child = world.add_child(parent, cube(50, 0))?;
    world.free(parent)?;
    assert!(world.bodies_at(50, 0).is_empty() && world.nodes().next().is_none());
    let newer = world.add(cube(0, 0).child(cube(50, 0)))?;
    let stale = Some(Error::StaleNode(child.into()));
    assert_eq!(world.rigid_body(child).err(), stale);
    assert_eq!((world.free(child).err(), world.queue_free(child).err()), (stale, stale));
    assert_eq!(world.add_child(child, Node::new()).err(), stale);
    assert!(matches!(world.area(NodeId::from(newer)), Err(Error::WrongKind { .. })));
    Ok(())
}

#[test]
fn n10_a_queued_free_waits_for_the_ticks_signals() -> Outcome {
    let mut world = empty();
    let (area, body) = (world.add(zone(0, 0))?, world.add(block(0, 0))?);
    world.queue_free(body)?;
    assert_eq!(world.signals(), []);
    world.step();
    assert_eq!(world.next_signal(), Some(enter(area, body)));
    assert!(world.contains(body));
    assert_eq!(world.signals(), [exit(area, body)]);
    assert!(!world.contains(body));
    Ok(())
}

#[test]
fn n11_rays_cast_before_the_solver_and_overlaps_are_found_after_it() -> Outcome {
    let mut world = weightless();
    let body = world.add(cube(0, 100).linear_velocity(xy(0, -600)))?;
    let (ray, area) = (world.add(RayCast::new(xy(0, 200)))?, world.add(zone(0, 35))?);
    assert_eq!(world.run(1), [enter(area, body)]);
    assert_near(world.ray_cast_node(ray)?.hit().unwrap().position, (0, 90), TINY);
    assert_eq!(world.place(body), xy(0, 90));
    Ok(())
}

pub fn problems(world: &World) -> Vec<(NodeId, ShapeProblem)> {
    world.diagnostics().map(|found| (found.node, found.problem)).collect()
}

#[test]
fn h3_other_bodies_ignore_concave_shapes_with_one_diagnostic() -> Outcome {
    let mut world = weightless();
    let line = Shape::segment((-100, 0), (100, 0));
    let (body, hero) = (world.add(RigidBody::new(line.clone()))?, world.add(character(line))?);
    let problem = |id: NodeId| (world.first_shape(id).into(), ShapeProblem::ConcaveOnMovingBody);
    let expected = [problem(body.into()), problem(hero.into())];
    world.run(3);
    assert_eq!((problems(&world), world.ray((0, -5), (0, 5))), (expected.into(), None));
    world.rigid_body_mut(body)?.set_mode(BodyMode::Kinematic)?;
    assert_eq!(problems(&world), expected[1..]);
    assert_eq!(world.ray((0, -5), (0, 5)).unwrap().collider.body, body);
    Ok(())
}

#[test]
fn h5_bad_values_are_errors_that_change_nothing() -> Outcome {
    let mut world = empty();
    let body = world.add(cube(0, 0))?;
    let hash = world.state_hash();
    let shapes = [Shape::rectangle(0, 1), Shape::rectangle(1, -1), Shape::circle(0), Shape::capsule(1, 0)];
    let mut refusals = Vec::new();
    for shape in shapes.into_iter().chain(bad_shapes()) {
        refusals.push(world.add(cube(0, 0).shape(shape.clone())).err());
        refusals.push(world.body_mut(body)?.set_shape(shape.clone()).err());
        refusals.push(world.add_shared_shape(shape).err());
    }
    let plain = || cube(0, 0);
    let bodies =
        [plain().mass(0), plain().damping(-1, 0), plain().damping(0, -1), plain().friction(-1), plain().bounce(-1)];
    refusals.extend(bodies.map(|bad| world.add(Node::new().child(bad)).err()));
    refusals.push(world.rigid_body_mut(body)?.set_mass(-1).err());
    refusals.push(world.rigid_body_mut(body)?.set_material(Material::new(-1, 0)).err());
    assert!(refusals.iter().all(|error| matches!(error, Some(Error::InvalidValue { .. }))), "{refusals:?}");
    assert_eq!(world.state_hash(), hash);
    Ok(())
}

#[test]
fn h5_degenerate_shapes_are_skipped_and_their_siblings_work() -> Outcome {
    let mut world = empty();
    let body = world.add(block(0, 0))?;
    let flat = world.add_child(body, CollisionShape::new(Shape::polygon([(20, 0), (30, 0), (40, 0)])))?;
    let squashed = world.add_child(body, CollisionShape::new(square()).at(30, 0).scale(stretch(0, 1)))?;
    let with_a_dot = Shape::polyline([(-50, 50), (-50, 50), (50, 50)]);
    world.add_child(body, CollisionShape::new(with_a_dot))?;
    assert_eq!(problems(&world), [flat, squashed].map(|id| (id.into(), ShapeProblem::Degenerate)));
    assert_near(world.ray((100, 0), (0, 0)).unwrap().position, (10, 0), TINY);
    assert_eq!(world.ray((30, -50), (30, 100)).unwrap().collider.index / FACETS_PER_SEGMENT, 1);
    Ok(())
}
