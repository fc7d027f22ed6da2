//! Height maps that are raised under bodies, a sample at a time.

use detsim::d3::*;

fn raise(world: &mut World, shape: CollisionShapeId, height: impl Fn(u32, u32) -> Fx) -> Result<(), Error> {
    let mut samples = (2..7).flat_map(|x| (2..7).map(move |z| (x, z)));
    samples.try_for_each(|(x, z)| world.collision_shape_mut(shape)?.set_height(x, z, height(x, z)))
}

fn flat_map() -> Result<(World, CollisionShapeId), Error> {
    let mut world = World::default();
    let ground = world.add(StaticBody::new(Shape::height_map(9, 9, [0; 81])))?;
    let shape = world.body(ground)?.shapes().next().expect("it has a shape");
    Ok((world, shape))
}

#[test]
fn raising_a_height_map_lifts_every_shape_on_it() -> Result<(), Error> {
    let (side, half) = (Fx::HALF, fx!(0.25));
    let shapes = [
        Shape::cuboid(side, side, side),
        Shape::sphere(half),
        Shape::cylinder(half, side),
        Shape::prism(half, side, 6),
    ];
    for shape in shapes {
        for (rise, ticks) in [(fx!(0.1), 30), (fx!(0.3), 120), (fx!(0.6), 30), (fx!(1), 120), (fx!(25), 30)] {
            for (x, z) in [(fx!(0.3), fx!(0.4)), (Fx::ZERO, Fx::ZERO), (fx!(-0.9), fx!(0.1))] {
                let (mut world, map) = flat_map()?;
                let body = world.add(RigidBody::new(shape.clone()).at(x, half, z))?;
                (0..ticks).for_each(|_| world.step());
                raise(&mut world, map, |_, _| rise)?;
                for _ in 0..5 {
                    let error = world.rigid_body(body)?.global_position() - vec3(x, half + rise, z);
                    assert!(
                        error.max_norm() < fx!(0.01),
                        "{shape:?} at {x}, {z} is {error:?} off after a rise of {rise}"
                    );
                    world.step();
                }
            }
        }
    }
    Ok(())
}

#[test]
fn rough_ground_never_leaves_a_body_beneath_it() -> Result<(), Error> {
    for seed in 0..40 {
        let (rng, (mut world, map)) = (&mut Rng::new(seed), flat_map()?);
        let [x, z] = [(); 2].map(|()| rng.fx(fx!(-1)..fx!(1)));
        let shape = if seed % 2 == 0 { Shape::cuboid(1, fx!(0.2), 1) } else { Shape::sphere(fx!(0.1)) };
        let body = world.add(RigidBody::new(shape).at(x, fx!(0.1), z))?;
        let heights: Vec<Fx> = (0..81).map(|_| rng.fx(fx!(0)..fx!(3))).collect();
        raise(&mut world, map, |x, z| heights[(z * 9 + x) as usize])?;
        let from_above = world.ray_cast(vec3(x, 9, z), vec3(x, -1, z), QueryFilter::default())?;
        assert_eq!(from_above.map(|hit| hit.collider.body), Some(body.into()), "seed {seed}");
    }
    Ok(())
}
