//! Random levels and random calls, each a function of a seed and of the world that it is made on.

#[path = "calls/fighters.rs"]
mod fighters;
#[path = "calls/joints.rs"]
mod joints;
#[path = "calls/vehicles.rs"]
mod vehicles;
#[path = "calls/volumes.rs"]
mod volumes;

use crate::dimension::*;
use crate::support::{Outcome, REST, all, by_dimension};

/// Lengths below are given in these: a pixel in 2D, and in 3D a power of two, so that whole numbers still lie flush.
const UNIT: Fx = by_dimension(Fx::ONE, Fx::from_ratio(1, 64));

#[derive(Clone, Copy, Debug, Default)]
pub struct Game {
    pub seed: u64,
    /// Where the level is. With one, no call depends on where the world's own origin is.
    pub origin: Option<Vect>,
    /// Whether values reach the ends of their limits.
    pub extreme: bool,
    /// Whether to leave out the calls whose effects a scene file does not hold.
    pub builds_only: bool,
    pub never_disables: bool,
    /// Whether things are put in five places that lie apart, and not in one.
    pub is_spread_out: bool,
}

/// All that a tick told the game, with positions measured from the level's origin.
#[derive(Debug, Default, PartialEq)]
pub struct Told {
    pub signals: Vec<Signal>,
    hits: Vec<Option<(ColliderRef, Vect, Vect, Fx)>>,
    found: Vec<Vec<NodeId>>,
    blows: Vec<Hit>,
    readings: Vec<volumes::Reading>,
    refused: Vec<Error>,
}

pub struct Caller<'w> {
    game: Game,
    origin: Vect,
    pub rng: Rng,
    world: &'w mut World,
    told: Told,
}

impl Game {
    fn caller(self, world: &mut World, round: u64) -> Caller<'_> {
        let rng = Rng::new(Rng::new(self.seed).next_u64() ^ round);
        Caller { game: self, origin: self.origin.unwrap_or_default(), rng, world, told: Told::default() }
    }

    pub fn level(self) -> World {
        let mut settings = WorldSettings::default();
        let mut rng = Rng::new(self.seed);
        settings.tight_rest = rng.int(0..8) == 0;
        if self.extreme {
            settings.tick_rate = *rng.pick(&[1, 60, 1000]).unwrap();
            settings.substeps = *rng.pick(&[1, 4, 64]).unwrap();
            settings.units_per_meter = *rng.pick(&[fx!(0.01), fx!(100), fx!(1e5)]).unwrap();
        }
        let mut world = World::new(settings).unwrap();
        world.add_shared_shape(Shape::rectangle(UNIT * 20, UNIT * 20)).unwrap();
        world.add_shared_material(Material::default()).unwrap();
        let ground = StaticBody::new(Shape::rectangle(UNIT * 4000, UNIT * 100));
        world.add(ground.position(self.origin.unwrap_or_default() + Vect::DOWN * (UNIT * 110))).unwrap();
        let mut caller = self.caller(&mut world, u64::MAX);
        (0..if self.is_spread_out { 30 } else { 16 }).for_each(|_| _ = caller.add());
        world
    }

    pub fn make_calls(self, world: &mut World, count: u32) -> Told {
        let tick = world.tick();
        let mut caller = self.caller(world, tick);
        (0..count).for_each(|_| caller.call());
        caller.told
    }

    /// Makes calls, steps, and makes more between the signals. Quiet spells let bodies sleep.
    pub fn tick(self, world: &mut World) -> Told {
        let is_busy = world.tick() % u64::from(REST + 70) < 50;
        let mut told = self.make_calls(world, if is_busy { 4 } else { 0 });
        world.step();
        let round = !world.tick() << 1;
        let mut caller = self.caller(world, round);
        while let Some(signal) = caller.world.next_signal() {
            told.signals.push(signal);
            if is_busy && caller.one_in(8) {
                caller.call();
            }
        }
        while let Some(mut hit) = caller.world.next_hit() {
            hit.position -= caller.origin;
            told.blows.push(hit);
        }
        told
    }
}

impl Caller<'_> {
    pub fn one_in(&mut self, count: i32) -> bool {
        self.rng.int(0..count) == 0
    }

    /// From a usual range, often whole so that things lie flush; in an extreme game, sometimes one of `ends`.
    fn number(&mut self, low: i32, high: i32, ends: [Fx; 2]) -> Fx {
        if self.game.extreme && self.one_in(4) {
            *self.rng.pick(&ends).unwrap()
        } else if self.one_in(2) {
            self.rng.int(low..high).into()
        } else {
            self.rng.fx(low.into()..high.into())
        }
    }

    fn whole(&mut self, low: i32, high: i32, ends: [i32; 2]) -> i32 {
        if self.game.extreme && self.one_in(4) { *self.rng.pick(&ends).unwrap() } else { self.rng.int(low..high) }
    }

    fn length(&mut self, low: i32, high: i32, ends: [Fx; 2]) -> Fx {
        let number = self.number(low, high, ends);
        if ends.contains(&number) { number } else { number * UNIT }
    }

    fn signed(&mut self, usual: i32, limit: Fx) -> Fx {
        self.length(-usual, usual, [-limit, limit])
    }

    fn vector(&mut self, usual: i32, limit: Fx) -> Vect {
        Vect::from_fn(|_| self.signed(usual, limit))
    }

    fn point(&mut self) -> Vect {
        let aside = if self.game.is_spread_out { UNIT * 300 * self.rng.int(-2..3) } else { Fx::ZERO };
        self.origin + Vect::unit(0) * aside + self.vector(by_dimension(70, 40), limits::MAX_POSITION)
    }

    pub fn offset(&mut self) -> Vect {
        self.vector(30, limits::MAX_EXTENT)
    }

    pub fn size(&mut self) -> Fx {
        self.length(4, 40, [Fx::EPSILON, limits::MAX_EXTENT])
    }

    fn factor(&mut self) -> Fx {
        self.number(0, 1, [Fx::EPSILON, limits::MAX_FACTOR])
    }

    fn mass(&mut self) -> Fx {
        self.number(1, 10, [limits::MIN_MASS, limits::MAX_MASS])
    }

    fn rotation(&mut self) -> Turn {
        Angular::from_fn(|_| if self.one_in(2) { Fx::ZERO } else { self.rng.fx(-Fx::PI..Fx::PI) }).into()
    }

    fn scale(&mut self) -> Vect {
        let usual = [fx!(1), fx!(1), fx!(-1), fx!(0.5), fx!(1.5), fx!(-0.75)];
        let extreme = [Fx::ONE, Fx::ZERO, Fx::EPSILON, limits::MAX_FACTOR, -limits::MAX_FACTOR, fx!(0.001)];
        Vect::from_fn(|_| *self.rng.pick(if self.game.extreme { &extreme } else { &usual }).unwrap())
    }

    /// A scale that only flips axes, so that an extreme game too has bodies that are mirrored and still of use.
    fn mirror(&mut self) -> Vect {
        Vect::from_fn(|_| if self.one_in(2) { Fx::ONE } else { -Fx::ONE })
    }

    /// Three cells along each axis.
    fn grid(&mut self) -> Grid {
        let cell_size = Vect::from_fn(|_| self.size().min(limits::MAX_EXTENT / 3).max(Fx::EPSILON * 2));
        let belt = Tile::full().one_way(true).friction(1).surface_velocity(Vect::RIGHT * UNIT * 30);
        let tiles = [Tile::full(), belt, Tile::block(cell_size / fx!(2), cell_size).with_data(3)];
        let grid = Grid::new(Cell::default().map(|_| 3), cell_size, tiles).unwrap_or_else(|_| self.grid());
        grid.with_cells((0..by_dimension(9, 27)).map(|_| self.rng.int(-2..4).max(0) as u16)).unwrap()
    }

    fn shape(&mut self) -> ShapeSource {
        match self.rng.int(0..11) {
            3 => self.grid().into(),
            kind @ (0 | 1) => self.concave(kind == 0).into(),
            2 => self.world.shared_shapes().next().unwrap().0.into(),
            _ => self.convex().into(),
        }
    }

    fn pick(&mut self, suits: impl Fn(&World, NodeId) -> bool) -> NodeId {
        let nodes: Vec<_> = self.world.nodes().filter(|&id| suits(self.world, id)).collect();
        self.rng.pick(&nodes).copied().unwrap_or_default()
    }

    fn any(&mut self) -> NodeId {
        self.pick(|_, _| true)
    }

    fn body(&mut self) -> NodeId {
        self.pick(|world, id| world.body(id).is_ok())
    }

    fn parent(&mut self) -> Option<NodeId> {
        Some(self.any()).filter(|&id| self.world.contains(id) && self.one_in(4))
    }

    fn place<K: kind::Kind>(&mut self, node: detsim::physics::Builder<Dim, K>, parent: Option<NodeId>) -> Outcome {
        let node = node.rotation(self.rotation());
        let node = if self.one_in(5) { node.scale(self.mirror()) } else { node };
        match parent {
            Some(parent) => {
                let offset = self.offset();
                self.world.add_child(parent, node.position(offset)).map(drop)
            }
            None => {
                let position = self.point();
                self.world.add(node.position(position)).map(drop)
            }
        }
    }

    fn add(&mut self) -> Outcome {
        let (shape, parent, flag) = (self.shape(), self.parent(), self.one_in(2));
        match self.rng.int(0..20) {
            0 => self.place(Node::new(), parent),
            14 | 15 => self.add_joint(),
            16 => {
                let volume = GravityVolume::radial(self.signed(900, limits::MAX_SPEED), self.size());
                self.place(volume, parent)
            }
            1 => self.place(StaticBody::empty().child(CollisionShape::new(shape).one_way(flag)), parent),
            2 => self.place(CharacterBody::new(shape), parent),
            17 | 18 => self.add_fighter(shape, parent),
            3 | 4 | 19 => self.add_area(shape, parent),
            5 => {
                let ray = RayCast::new(self.offset());
                self.place(ray, parent)
            }
            6 => {
                let body = self.body();
                self.place(CollisionShape::new(shape), self.world.contains(body).then_some(body))
            }
            8 => self.add_vehicle(shape, parent),
            7 => self.place(RigidBody::new(shape).kinematic().contact_monitor(flag), parent),
            _ => {
                let body = RigidBody::new(shape).mass(self.mass()).contact_monitor(flag).ccd(self.one_in(4));
                let body = body.friction(self.factor()).sleeping(self.one_in(8));
                self.place(body, parent)
            }
        }
    }

    fn call(&mut self) {
        let outcome = match self.rng.int(0..20) {
            0 => self.add(),
            12 | 15 => self.edit_fighter(),
            16 => self.edit_grab(),
            17 => self.edit_area(),
            18 => self.edit_character(),
            13 => self.edit_joint(),
            14 => self.edit_mass_or_surface(),
            1..=3 => self.edit_node(),
            4 | 5 => self.edit_body(),
            7 if self.one_in(2) => self.edit_vehicle(),
            6 | 7 => self.edit_rigid_body(),
            8 if self.one_in(2) => self.edit_shape(),
            8 => self.edit_terrain(),
            9 if self.one_in(3) => self.edit_world(),
            9 | 10 | 19 if !self.game.builds_only => self.move_character(),
            _ => self.query(),
        };
        self.told.refused.extend(outcome.err());
    }

    fn edit_node(&mut self) -> Outcome {
        let (id, parent, point, offset) = (self.any(), self.parent(), self.point(), self.offset());
        let (rotation, scale) = (self.rotation(), if self.one_in(3) { self.mirror() } else { self.scale() });
        let keeps_global = self.one_in(2) || self.game.origin.is_some();
        let modes = [ProcessMode::Inherit, ProcessMode::Always, ProcessMode::Disabled];
        let mode = *self.rng.pick(&modes[..if self.game.never_disables { 2 } else { 3 }]).unwrap();
        let mut node = self.world.node_mut(id)?;
        match self.rng.int(if self.game.builds_only { 0..5 } else { 0..8 }) {
            0 => node.translate(offset / fx!(4)),
            1 => node.rotate(rotation),
            2 => node.set_scale(scale),
            3 => node.set_global_position(point),
            4 => {
                node.set_process_mode(mode);
                Ok(())
            }
            5 | 6 => node.reparent(parent, keeps_global),
            _ if self.rng.chance(Fx::HALF) => self.world.free(id),
            _ => self.world.queue_free(id),
        }
    }

    fn edit_body(&mut self) -> Outcome {
        let (id, other, point, shape) = (self.body(), self.body(), self.point(), self.shape());
        let (bits, flag) = (self.rng.int(1..4) as u32, self.one_in(2));
        let mut body = self.world.body_mut(id)?;
        match self.rng.int(0..8) {
            0 => body.set_collision_layer(bits),
            1 => body.set_collision_mask(bits),
            2 => body.set_shape(shape)?,
            3 => body.add_collision_exception_with(other)?,
            4 => body.remove_collision_exception_with(other)?,
            5 => body.teleport(point)?,
            6 => self.world.area_mut(id)?.set_monitoring(flag),
            _ => {
                self.world.area_mut(id)?.configure(|area| (area.area_signals, area.shape_signals) = (flag, bits > 1))?
            }
        }
        Ok(())
    }

    fn edit_rigid_body(&mut self) -> Outcome {
        let (id, flag) = (self.pick(|world, id| world.rigid_body(id).is_ok()), self.one_in(2));
        let velocity = self.vector(600, limits::MAX_SPEED);
        let spin = Angular::from_fn(|_| self.number(-10, 10, [-limits::MAX_SPIN, limits::MAX_SPIN]));
        let (push, at, mass, factor) = (self.vector(600, Fx::MAX), self.offset(), self.mass(), self.factor());
        let locks = AxisLocks::from_bits_truncate(self.rng.int(0..64) as u8);
        let material = Material::new(self.factor(), self.factor());
        let shared = self.world.shared_materials().next().unwrap().0;
        let mut body = self.world.rigid_body_mut(id)?;
        match self.rng.int(0..13) {
            0 => body.set_linear_velocity(velocity),
            1 => body.set_angular_velocity(spin),
            2 => body.apply_force(push, at),
            3 => body.apply_impulse(push, at),
            4 => body.set_mode(if flag { BodyMode::Dynamic } else { BodyMode::Kinematic }),
            5 => body.set_mass(mass),
            6 => body.set_material(material),
            7 => body.set_shared_material(shared),
            8 if flag => body.configure(|own| own.axis_locks = locks),
            8 => {
                body.configure(|own| (own.plane_lock, own.pushbox_only) = (push.x.is_positive(), push.y.is_positive()))
            }
            9 => body.configure(|own| (own.contact_monitor, own.shape_signals) = (flag, spin.axis(0).is_positive())),
            10 => body.configure(|own| (own.gravity_scale, own.linear_damp, own.can_sleep) = (factor, factor, flag)),
            _ => {
                body.set_sleeping(flag);
                Ok(())
            }
        }
    }

    fn edit_mass_or_surface(&mut self) -> Outcome {
        let body = self.pick(|world, id| world.rigid_body(id).is_ok());
        let shape = self.pick(|world, id| world.collision_shape(id).is_ok());
        let (factor, center, velocity) = (self.factor(), self.offset(), self.vector(100, limits::MAX_SPEED));
        let density = self.number(10, 100, [limits::MIN_DENSITY, limits::MAX_DENSITY]);
        let inertia = Angular::from_fn(|_| self.size() * self.size());
        match self.rng.int(0..8) {
            0 => self.world.rigid_body_mut(body)?.set_density(density),
            1 => self.world.rigid_body_mut(body)?.set_center_of_mass(center),
            2 => self.world.rigid_body_mut(body)?.set_inertia(inertia),
            3 => self.world.rigid_body_mut(body)?.set_surface_velocity(velocity),
            4 => self.world.collision_shape_mut(shape)?.set_surface_velocity(velocity),
            5 => self.world.collision_shape_mut(shape)?.set_friction(factor),
            6 => self.world.collision_shape_mut(shape)?.set_rolling_resistance(factor),
            _ => self.world.collision_shape_mut(shape).map(|mut own| own.clear_material()),
        }
    }

    fn edit_shape(&mut self) -> Outcome {
        let (id, shape) = (self.pick(|world, id| world.collision_shape(id).is_ok()), self.shape());
        let (flag, mut node) = (self.one_in(2), self.world.collision_shape_mut(id)?);
        match self.rng.int(0..3) {
            0 => node.set_disabled(flag),
            1 => node.set_one_way(flag),
            _ => node.set_shape(shape)?,
        }
        Ok(())
    }

    fn edit_terrain(&mut self) -> Outcome {
        let is_large = |shape: &Shape| <Dim as detsim::physics::Dimension>::is_concave(shape);
        let id = self.pick(|world, id| world.collision_shape(id).is_ok_and(|node| is_large(node.shape())));
        let (cell, face) = (Cell::default().map(|_| self.rng.int(0..3)), std::array::from_fn(|_| self.offset()));
        let (number, mut node) = (self.rng.int(0..4), self.world.collision_shape_mut(id)?);
        if node.grid().is_some() || self.game.builds_only {
            return node.set_cell(cell, number as u16);
        }
        let face = if number == 0 { Default::default() } else { face };
        node.set_face(cell[0] as u32 * 3, face).or_else(|_| node.set_height(cell[0] as u32, cell[1] as u32, face[0].y))
    }

    fn edit_world(&mut self) -> Outcome {
        let (gravity, shape) = (Vect::DOWN * self.signed(2000, limits::MAX_SPEED).abs(), self.convex());
        let material = Material::new(self.factor(), self.factor());
        let shared_shape = self.world.shared_shapes().next().unwrap().0;
        let shared_material = self.world.shared_materials().next().unwrap().0;
        match self.rng.int(0..3) {
            0 => self.world.set_gravity(gravity),
            1 => self.world.set_shared_shape(shared_shape, shape),
            _ => self.world.set_shared_material(shared_material, material),
        }
    }

    fn edit_character(&mut self) -> Outcome {
        let id = self.pick(|world, id| world.character(id).is_ok());
        let (mass, height, flag) = (self.mass(), self.size(), self.one_in(2));
        let [walls, ceilings] = [(); 2].map(|()| self.whole(0, 4, [-1, i32::MIN]) as u32);
        let choice = self.rng.int(0..4);
        self.world.character_mut(id)?.configure(|own| match choice {
            0 => (own.mass, own.push_force, own.step_height) = (mass, mass, height),
            1 => (own.corner_correction, own.up_from_gravity) = (height, flag),
            2 => own.dash_correction = height,
            _ => (own.platform_wall_layers, own.platform_ceiling_layers) = (walls, ceilings),
        })
    }

    fn move_character(&mut self) -> Outcome {
        let id = self.pick(|world, id| world.character(id).is_ok());
        let (velocity, offset, shape) = (self.vector(600, limits::MAX_SPEED), self.offset(), self.convex());
        let mut character = self.world.character_mut(id)?;
        match self.rng.int(0..8) {
            0 => character.move_and_collide(offset).map(drop),
            1 => character.try_swap_shape(shape, offset).map(drop),
            2 => character.turn_upright(),
            // Only a level move is a dash.
            3 => character.set_velocity(velocity.slide(Vect::UP)).map(|()| _ = character.move_and_slide()),
            _ => character.set_velocity(velocity).map(|()| _ = character.move_and_slide()),
        }
    }

    fn query(&mut self) -> Outcome {
        let (shape, pose) = (self.convex(), Pose::new(self.point(), self.rotation()));
        let (to, motion) = (self.point(), self.vector(100, limits::MAX_POSITION));
        let filter = all().collide_with_areas(self.one_in(2)).ignore_start(self.one_in(2));
        let hits =
            [self.world.ray_cast(pose.position, to, filter)?, self.world.shape_cast(&shape, pose, motion, filter)?];
        let seen = |hit: QueryHit| (hit.collider, hit.position - self.origin, hit.normal, hit.fraction);
        self.told.hits.extend(hits.map(|hit| hit.map(seen)));
        let (mut by_shape, mut by_point) = (Vec::new(), Vec::new());
        self.world.intersect_shape(&shape, pose, filter, &mut by_shape)?;
        self.world.intersect_point(to, all(), &mut by_point)?;
        self.told.found.extend([by_shape, by_point]);
        self.read_volumes(to)
    }
}
