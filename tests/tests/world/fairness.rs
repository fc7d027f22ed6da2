//! Random matches give exactly the same when the players change slots, and exactly the mirror on a mirrored stage.

use crate::combat::{high, pushbox};
use crate::dimension::*;
use crate::properties::seeds;
use crate::support::*;

struct Match {
    world: World,
    /// By player, whatever their slots.
    ids: Vec<CharacterId>,
    /// Each player's projectile, if they have the whole kit.
    shots: Vec<AreaId>,
    /// `Left` on the mirrored stage.
    mirror: Facing,
    moves: Vec<BoxSet>,
    rng: Rng,
}

/// What the players see of a tick, by player and unmirrored. Projectiles are numbered after the players.
type Seen = (Vec<(Vect, Vect, HitTypes)>, Vec<SeenHit>);

#[derive(Debug, PartialEq)]
struct SeenHit {
    /// The attacker and the target.
    parties: [usize; 2],
    owner: Option<usize>,
    kind: HitKind,
    tags: [u32; 2],
    types: HitTypes,
    position: Vect,
    fraction: Fx,
}

const SWORD: u32 = 6;
const SHIELD: u32 = 7;

/// Three frames of a sword's swing, a shield and a throw.
fn kit_moves() -> [Vec<CombatBox>; 5] {
    let body = CombatBox::hurt(Shape::rectangle(36, 70));
    let sword = |x, height, angle| {
        let blade = CombatBox::hit(Shape::rectangle(50, 4)).position(high(x, height)).rotation(degrees(angle));
        vec![body.clone(), blade.types(HitTypes::HIGH).tag(SWORD)]
    };
    let shield = CombatBox::hurt(Shape::circle(25)).position(high(15, 5)).immune_to(HitTypes::THROW).tag(SHIELD);
    let throw = CombatBox::hit(Shape::circle(15)).position(high(30, 0)).types(HitTypes::THROW);
    let ducking = body.clone().immune_to(HitTypes::HIGH);
    [sword(20, 70, 65), sword(55, 5, 0), sword(30, -60, -50), vec![shield, body.clone()], vec![throw, ducking]]
}

impl Match {
    fn new(seed: u64, mirror: Facing, swapped: bool) -> Outcome<Self> {
        let (mut world, mut rng) = (weightless(), Rng::new(seed));
        let place = |x: i32, height: i32| mirror.apply(high(x, height));
        world.add(StaticBody::new(Shape::rectangle(2000, 100)).position(place(0, -90)))?;
        world.add(StaticBody::new(Shape::rectangle(100, 2000)).position(place(200, 0)))?;
        let ramp =
            StaticBody::new(Shape::rectangle(200, 200)).rotation(degrees(20 * mirror.sign() * -Vect::UP.y.to_int()));
        world.add(ramp.position(place(-170, -125)))?;
        world.set_stage_walls(Some(if mirror == Facing::Right { [-160, 500] } else { [-500, 160] }.map(Fx::from)))?;

        let body = CombatBox::hurt(Shape::rectangle(36, 70)).position(high(3, 0));
        let limb = CombatBox::hurt(Shape::capsule(7, 40)).position(high(25, 9)).rotation(degrees(70)).tag(2);
        let jab = CombatBox::hit(Shape::rectangle(40, 12)).position(high(44, 10)).tag(3);
        let kick = CombatBox::hit(Shape::circle(13)).position(high(50, -20)).tag(4);
        let spike = CombatBox::hit(Shape::polygon([(0, 0), (60, 9), (20, 30)])).tag(5);
        let sets = [vec![body.clone()], vec![body.clone(), limb, jab], vec![kick, body.clone()], vec![spike, body]];

        let mut players: Vec<_> = (0..2 + seed as usize % 3)
            .map(|player| {
                let own = pushbox(*rng.pick(&[40, 40, 31]).unwrap()).offset(xy(rng.int(0..2) * 3, 0));
                let fighter = CharacterBody::new(Shape::rectangle(30, 80)).safe_margin(0).floor_snap_length(6);
                let fighter =
                    fighter.pushbox(own.weight(*rng.pick(&[1, 1, 3]).unwrap())).swept(player == 1).facing(mirror);
                (player, fighter.position(place(player as i32 * 45 - 20, 0)))
            })
            .collect();
        players.rotate_left(usize::from(swapped));
        let mut ids: Vec<_> = players.into_iter().map(|(player, body)| (player, world.add(body).unwrap())).collect();
        ids.sort();
        let (ids, moves) =
            (ids.into_iter().map(|(_, id)| id).collect(), sets.map(|set| BoxSet::new(set).unwrap()).into());
        Ok(Self { world, ids, shots: Vec::new(), mirror, moves, rng })
    }

    /// Adds more moves, swept hitboxes and a projectile each, and makes most pushboxes soft.
    fn with_the_whole_kit(mut self) -> Outcome<Self> {
        self.moves.extend(kit_moves().map(|set| BoxSet::new(set).unwrap()));
        for (player, &id) in self.ids.iter().enumerate() {
            let soft_speed = *self.rng.pick(&[None, Some(fx!(100)), Some(fx!(100)), Some(fx!(333))]).unwrap();
            let mut body = self.world.body_mut(id)?;
            body.set_time_scale(if player == 2 { fx!(0.7) } else { Fx::ONE })?;
            body.configure_combat(|own| {
                own.swept_hitboxes = true;
                own.pushbox.as_mut().unwrap().soft_speed = soft_speed;
            })?;
        }
        // In the order of the players' slots, so that the projectiles are swapped too.
        let mut by_slot: Vec<_> = self.ids.iter().copied().zip(0..).collect();
        by_slot.sort();
        let boxes = BoxSet::new([CombatBox::hit(Shape::circle(4)).types(HitTypes::PROJECTILE).tag(1)])?;
        let shot = Area::empty().boxes(&boxes).swept(true).facing(self.mirror);
        let mut shots: Vec<_> =
            by_slot.into_iter().map(|(id, player)| (player, self.world.add(shot.clone().owner(id)).unwrap())).collect();
        shots.sort();
        self.shots = shots.into_iter().map(|(_, shot)| shot).collect();
        Ok(self)
    }

    /// Each player may dodge or shoot, and the projectiles fly on.
    fn use_the_kit(&mut self) -> Outcome {
        for (&id, &shot) in self.ids.iter().zip(&self.shots) {
            let (facing, place) = (self.world.body(id)?.facing(), self.world.place(id));
            match self.rng.int(0..24) {
                0 => self.world.body_mut(id)?.set_intangible_for(HitTypes::all(), 5),
                1 => self.world.body_mut(id)?.set_intangible_for(HitTypes::PROJECTILE, 9),
                2..=4 => self.world.body_mut(id)?.rearm(),
                5..=7 => {
                    let mut shot = self.world.body_mut(shot)?;
                    shot.teleport(place)?;
                    shot.set_facing(facing);
                    shot.set_owner(Some(id.into()))?;
                    shot.rearm();
                }
                _ => {}
            }
            let flight = self.world.body(shot)?.facing().apply(xy(37, 0));
            self.world.node_mut(shot)?.translate(flight)?;
        }
        Ok(())
    }

    fn tick(&mut self) -> Outcome<Seen> {
        self.use_the_kit()?;
        let Self { world, ids, shots, mirror, moves, rng } = self;
        let inputs: Vec<_> = ids.iter().map(|&id| (id, [12, 8, 25, 16, 30].map(|count| rng.int(0..count)))).collect();
        for slot in world.nodes().collect::<Vec<_>>() {
            let Some(&(id, [changes, speed, jumps, attack, turns])) = inputs.iter().find(|(id, _)| *id == slot) else {
                continue;
            };
            let mut body = world.character_mut(id)?;
            let mut velocity = body.velocity() + body.per_tick(high(0, -2400));
            if changes < 3 {
                velocity.x = mirror.apply(xy([-4800, -600, -240, 0, 0, 240, 600, 2400][speed as usize], 0)).x;
            }
            if jumps == 0 && body.is_on_floor() {
                velocity.y = high(0, 900).y;
            }
            if turns == 0 {
                body.set_facing(body.facing().flipped());
            }
            moves.get(attack as usize).into_iter().for_each(|boxes| body.set_boxes(boxes));
            body.set_velocity(velocity)?;
            body.move_and_slide();
        }
        world.step();

        let everyone = || ids.iter().map(|&id| NodeId::from(id)).chain(shots.iter().map(|&id| id.into()));
        let (number, mut hits) = (|id: NodeId| everyone().position(|own| own == id).unwrap(), Vec::new());
        while let Some(hit) = world.next_hit() {
            let knockback = world.body(hit.attacker)?.facing().apply(xy(hit.attacker_tag as i32 * 5, 0));
            if hit.kind != HitKind::Clash {
                world.body_mut(hit.target)?.push_back(knockback, hit.attacker)?;
                [hit.attacker, hit.target].into_iter().for_each(|id| world.body_mut(id).unwrap().set_hit_stop(2));
            }
            hits.push(SeenHit {
                parties: [hit.attacker, hit.target].map(number),
                owner: hit.owner.map(number),
                kind: hit.kind,
                tags: [hit.attacker_tag, hit.target_tag],
                types: hit.types,
                position: mirror.apply(hit.position),
                fraction: hit.fraction,
            });
        }
        hits.sort_by_key(|hit| (hit.parties, hit.kind as u8));
        for hit in hits.iter().filter(|hit| hit.owner.is_some() && hit.tags[1] == SHIELD) {
            let mut reflected = world.body_mut(shots[hit.parties[0] - ids.len()])?;
            reflected.set_owner(Some(ids[hit.parties[1]].into()))?;
            reflected.set_facing(reflected.facing().flipped());
        }
        let seen = |&id: &CharacterId| {
            let body = world.character(id).unwrap();
            (mirror.apply(world.place(id)), mirror.apply(body.velocity()), body.intangible())
        };
        Ok((ids.iter().map(seen).collect(), hits))
    }
}

/// Plays each seed's match as it is, swapped and mirrored, and returns all the hits.
fn play_three_ways(start: impl Fn(u64, Facing, bool) -> Outcome<Match>) -> Outcome<Vec<SeenHit>> {
    let mut hits = Vec::new();
    for seed in 0..seeds(by_dimension(30, 9)) {
        let mut plain = start(seed, Facing::Right, false)?;
        let mut variants = [start(seed, Facing::Right, true)?, start(seed, Facing::Left, false)?];
        for tick in 0..300 {
            let seen = plain.tick()?;
            for (variant, name) in variants.iter_mut().zip(["swapped", "mirrored"]) {
                assert_eq!(variant.tick()?, seen, "{name}, seed {seed}, tick {tick}");
            }
            hits.extend(seen.1);
        }
    }
    Ok(hits)
}

#[test]
fn swapping_slots_or_mirroring_the_stage_swaps_or_mirrors_a_match_exactly() -> Outcome {
    let hits = play_three_ways(Match::new)?;
    for kind in [HitKind::Hit, HitKind::Trade, HitKind::Clash] {
        assert!(hits.iter().filter(|hit| hit.kind == kind).count() > 5, "too few of {kind:?}");
    }
    Ok(())
}

#[test]
fn a_match_with_the_whole_kit_is_as_fair() -> Outcome {
    let hits = play_three_ways(|seed, mirror, swapped| Match::new(seed, mirror, swapped)?.with_the_whole_kit())?;
    let count = |is_one: fn(&SeenHit) -> bool| hits.iter().filter(|hit| is_one(hit)).count();
    let counts = [
        count(|hit| hit.tags[0] == SWORD && hit.fraction < Fx::ONE),
        count(|hit| hit.tags[1] == SHIELD && hit.owner.is_some()),
        count(|hit| hit.types == HitTypes::THROW),
        count(|hit| hit.kind == HitKind::Clash && hit.tags == [SWORD; 2]),
    ];
    assert!(counts.iter().all(|&count| count > 5), "swings, reflections, throws and clashes of swords: {counts:?}");
    Ok(())
}
