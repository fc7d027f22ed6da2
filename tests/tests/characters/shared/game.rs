//! Plays one character in a level. Tests read and write unmirrored coordinates, whatever the variant.

use std::collections::VecDeque;

use super::space::engine::*;
use super::space::*;
use crate::common::{Figure, Variant};

const ROLLBACK_TICKS: usize = 7;

/// A character's state after a tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    pub at: Point,
    pub velocity: Point,
    pub floor: Option<Point>,
    pub wall: Option<Point>,
    pub ceiling: bool,
    pub crushed: bool,
    pub platform_velocity: Point,
    pub normals: Vec<Point>,
}

#[derive(Clone, Default)]
struct Input {
    moves: Vec<(NodeId, Point, Fx)>,
    velocities: Vec<(CharacterId, Point)>,
}

impl Input {
    fn play(&self, world: &mut World) {
        for &(id, by, degrees) in &self.moves {
            let mut node = world.node_mut(id).unwrap();
            node.translate(lift(by)).unwrap();
            node.rotate(turn(degrees)).unwrap();
        }
        for &(id, velocity) in &self.velocities {
            let mut body = world.character_mut(id).unwrap();
            body.set_velocity(lift(velocity)).unwrap();
            body.move_and_slide();
        }
        world.step();
    }
}

fn add_piece(world: &mut World, piece: &Piece) -> NodeId {
    let (shape, pose) = placed(piece);
    let shape = CollisionShape::new(shape).one_way(piece.one_way);
    if piece.kinematic {
        let body = RigidBody::empty().kinematic().child(shape);
        world.add(body.position(pose.position).rotation(pose.rotation)).unwrap().into()
    } else {
        world.add(StaticBody::empty().child(shape).position(pose.position).rotation(pose.rotation)).unwrap().into()
    }
}

pub struct Game {
    pub world: World,
    pub hero: CharacterId,
    pub pieces: Vec<NodeId>,
    variant: Variant,
    next: Input,
    history: VecDeque<(Snapshot<World>, Input)>,
}

impl Game {
    pub fn new(level: &[Piece], shape: &impl Figure<Shape>, at: Point) -> Self {
        Self::varied(Variant::Plain, level, shape, at)
    }

    pub fn varied(variant: Variant, level: &[Piece], shape: &impl Figure<Shape>, at: Point) -> Self {
        let mut world = new_world();
        let (level, shape, at) = match variant {
            Variant::Mirrored => (level.iter().map(Piece::flipped).collect(), flip_shape(&shape.solid()), flip(at)),
            _ => (level.to_vec(), shape.solid(), at),
        };
        let hero = character(shape).position(lift(at));
        let (hero, pieces) = if variant == Variant::Reversed {
            let hero = world.add(hero).unwrap();
            let mut pieces: Vec<_> = level.iter().rev().map(|piece| add_piece(&mut world, piece)).collect();
            pieces.reverse();
            (hero, pieces)
        } else {
            let pieces = level.iter().map(|piece| add_piece(&mut world, piece)).collect();
            (world.add(hero).unwrap(), pieces)
        };
        Self { world, hero, pieces, variant, next: Input::default(), history: VecDeque::new() }
    }

    pub fn with(mut self, change: impl FnOnce(&mut CharacterSettings)) -> Self {
        self.body().configure(change).unwrap();
        self
    }

    /// Lets the character fall until it stands on a floor.
    pub fn landed(mut self) -> Self {
        assert!((0..200).any(|_| self.fall().floor.is_some()), "never landed: {:?}", self.seen());
        self.fall();
        self
    }

    pub fn body(&mut self) -> View<&mut World, kind::Character> {
        self.world.character_mut(self.hero).unwrap()
    }

    fn turned_back(&self, vector: Point) -> Point {
        if self.variant == Variant::Mirrored { flip(vector) } else { vector }
    }

    pub fn seen(&self) -> Seen {
        self.seen_of(self.hero)
    }

    pub fn seen_of(&self, id: CharacterId) -> Seen {
        let body = self.world.character(id).unwrap();
        let read = |vector| self.turned_back(lower(vector));
        Seen {
            at: read(body.position()),
            velocity: read(body.velocity()),
            floor: body.is_on_floor().then(|| read(body.floor_normal())),
            wall: body.is_on_wall().then(|| read(body.wall_normal())),
            ceiling: body.is_on_ceiling(),
            crushed: body.is_crushed(),
            platform_velocity: read(body.platform_velocity()),
            normals: body.slide_collisions().iter().map(|collision| read(collision.normal)).collect(),
        }
    }

    /// Moves and turns a piece at the start of the next tick.
    pub fn move_piece(&mut self, piece: usize, by: Point, degrees: impl Into<Fx>) -> &mut Self {
        let degrees = if self.variant == Variant::Mirrored { -degrees.into() } else { degrees.into() };
        self.next.moves.push((self.pieces[piece], self.turned_back(by), degrees));
        self
    }

    /// Slides another character in the next tick, before the hero.
    pub fn drive(&mut self, other: CharacterId, velocity: Point) -> &mut Self {
        self.next.velocities.push((other, self.turned_back(velocity)));
        self
    }

    /// Plays one tick with a given velocity.
    pub fn slide(&mut self, velocity: Point) -> Seen {
        self.drive(self.hero, velocity);
        let input = std::mem::take(&mut self.next);
        if self.variant == Variant::RolledBack {
            self.roll_back();
            self.history.push_back((Snapshot::new(&self.world), input.clone()));
        }
        input.play(&mut self.world);
        self.seen()
    }

    fn roll_back(&mut self) {
        if self.history.len() > ROLLBACK_TICKS {
            self.history.pop_front();
        }
        let Some((oldest, _)) = self.history.front() else { return };
        let hash = self.world.state_hash();
        oldest.restore(&mut self.world);
        self.history.iter().for_each(|(_, input)| input.play(&mut self.world));
        assert_eq!(self.world.state_hash(), hash, "the replay differs");
    }
}
