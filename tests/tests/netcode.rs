//! Where sessions meet physics: signals as effects, smoothing, and desync reports that name a node.

use std::iter::from_fn;
use std::time::Duration;

use detsim::Smoother;
use detsim::d2::*;
use detsim::rollback::*;

const TICK: Duration = Duration::from_nanos(16_666_667);

/// A 10 px box that moves 10 px a tick, through an area from x = 100 to 200.
#[derive(Clone, State)]
struct Crossing {
    world: World,
    area: AreaId,
    mover: RigidBodyId,
    #[state(cosmetic)]
    nudge_at: Option<u32>,
}

fn crossing() -> Crossing {
    let mut settings = WorldSettings::default();
    settings.gravity = Vec2::ZERO;
    let mut world = World::new(settings).unwrap();
    let area = world.add(Area::new(Shape::rectangle(100, 100)).at(150, 0)).unwrap();
    let mover = RigidBody::new(Shape::rectangle(10, 10)).damping(0, 0).linear_velocity(vec2(600, 0)).name("crate3");
    Crossing { mover: world.add(mover).unwrap(), world, area, nudge_at: None }
}

impl Game for Crossing {
    type Input = bool;
    type Effect = Signal;

    fn advance(&mut self, tick: &mut Tick<Self>) -> Result<(), GameError> {
        self.world.step();
        from_fn(|| self.world.next_signal()).for_each(|signal| tick.emit(signal));
        if self.nudge_at == Some(tick.frame() + 1) {
            self.world.rigid_body_mut(self.mover)?.set_linear_velocity(vec2(fx!(600) + Fx::from_bits(1), 0))?;
        }
        Ok(())
    }
}

#[test]
fn hazard_e3_the_confirmed_stream_holds_one_enter_and_one_exit() {
    let game = crossing();
    let (node, other) = (game.area.into(), game.mover.into());
    let (mut test, mut heard) = (SyncTest::new(game, 7), Vec::new());
    for _ in 0..40 {
        heard.extend(test.tick(&[]).unwrap().iter().map(|news| (news.frame + 1, news.effect, news.status)));
    }
    let (enter, exit) = (Signal::BodyEntered { node, other }, Signal::BodyExited { node, other });
    let (new, confirmed) = (EffectStatus::New, EffectStatus::Confirmed);
    assert_eq!(heard, [(10, enter, new), (10, enter, confirmed), (21, exit, new), (21, exit, confirmed)]);
}

#[test]
fn a_desync_report_names_the_node_and_its_field() {
    let link = SimulatedLink::new(LinkConditions::default().latency(4 * TICK), 1);
    let join = |machine, nudge_at| {
        Session::new(Crossing { nudge_at, ..crossing() }, link.endpoint(machine), SessionOptions::new(machine, 2))
    };
    let mut sessions = [join(0, None).unwrap(), join(1, Some(43)).unwrap()];
    for frame in 0..120 {
        link.advance(TICK);
        for session in &mut sessions {
            session.update(TICK, |_, _| frame % 5 == 0).unwrap();
        }
    }
    let expected = r#"frame 43: world.nodes["crate3"].linear_velocity.x is 600 here and 600.0000000002 there"#;
    assert_eq!(sessions[0].desync().unwrap().to_string(), expected);
}

#[test]
fn sessions_reuse_what_no_input_reached_and_the_sync_test_does_not() {
    let link = SimulatedLink::new(LinkConditions::default().latency(4 * TICK), 1);
    let mut sessions = [0, 1]
        .map(|machine| Session::new(crossing(), link.endpoint(machine), SessionOptions::new(machine, 2)).unwrap());
    assert_eq!(sessions[0].stats().reused_share(), Fx::ZERO);
    for frame in 0..240 {
        link.advance(TICK);
        sessions.iter_mut().for_each(|session| _ = session.update(TICK, |_, _| frame % 5 == 0).unwrap());
    }
    let stats = sessions[0].stats();
    assert!(stats.replayed_work > 100 && stats.reused_share() > fx!(0.9), "{stats:?}");

    let mut test = SyncTest::new(crossing(), 7);
    (0..20).for_each(|_| _ = test.tick(&[]).unwrap());
    let reuse = test.game().world.reuse();
    assert!(reuse.replayed > 100 && reuse.reused == 0, "{reuse:?}");
}

/// One frame as it was mispredicted and as it is, where `really` happened a tick before it.
fn timelines(really: impl Fn(&mut World, RigidBodyId) -> Result<(), Error>) -> (World, World, RigidBodyId) {
    let Crossing { world: mut before, mover, .. } = crossing();
    let hat = before.add(Node::new().at(0, 20).name("hat")).unwrap();
    before.node_mut(hat).unwrap().reparent(Some(mover.into()), false).unwrap();
    let mut after = before.clone();
    really(&mut after, mover).unwrap();
    before.step();
    after.step();
    (before, after, mover)
}

fn swerve(world: &mut World, mover: RigidBodyId) -> Result<(), Error> {
    let mut body = world.rigid_body_mut(mover)?;
    body.set_angular_velocity(fx!(12))?;
    body.set_linear_velocity(vec2(600, 480))
}

fn drawn(smoother: &Smoother<D2>, world: &World, node: impl Into<NodeId>) -> Transform {
    smoother.render_transform(world, node, Fx::ONE).unwrap()
}

#[track_caller]
fn assert_near(first: Transform, second: Transform) {
    let (gap, turn) = (first.position.distance_to(second.position), first.rotation.angle_to(second.rotation));
    assert!(gap < fx!(0.001) && turn.abs() < fx!(0.001), "{first:?} {second:?}");
}

#[test]
fn a_correction_is_eased_from_where_the_body_was_drawn_with_all_that_it_carries() {
    let (before, after, mover) = timelines(swerve);
    let (plain, mut smoother) = (Smoother::new(Duration::ZERO), Smoother::new(Duration::from_millis(100)));
    let hat = after.find("hat").unwrap();
    smoother.correct(&before, &after);
    for node in [mover.into(), hat] {
        assert_near(drawn(&smoother, &after, node), drawn(&plain, &before, node));
    }

    smoother.advance(Duration::from_millis(25));
    smoother.advance(Duration::from_millis(25));
    let halfway = drawn(&plain, &before, mover).pose().lerp(&drawn(&plain, &after, mover).pose(), fx!(0.5));
    assert!(halfway.position.distance_to(vec2(10, 4)) < fx!(0.001));
    assert_near(drawn(&smoother, &after, mover), halfway.into());

    // A second correction starts from what is on the screen.
    smoother.correct(&after, &before);
    assert_near(drawn(&smoother, &before, mover), halfway.into());
    smoother.advance(Duration::from_millis(100));
    assert_eq!(drawn(&smoother, &before, hat), drawn(&plain, &before, hat));
}

#[test]
fn a_teleport_is_never_eased() {
    let (plain, mut smoother) = (Smoother::new(Duration::ZERO), Smoother::new(Duration::from_millis(100)));
    let (before, after, mover) = timelines(|world, mover| world.rigid_body_mut(mover)?.teleport(vec2(0, 8)));
    for (first, second) in [(&before, &after), (&after, &before)] {
        smoother.correct(first, second);
        assert_eq!(drawn(&smoother, second, mover), drawn(&plain, second, mover));
    }

    let (before, mut after, mover) = timelines(swerve);
    smoother.correct(&before, &after);
    after.rigid_body_mut(mover).unwrap().teleport(vec2(-50, 0)).unwrap();
    assert_eq!(drawn(&smoother, &after, mover).position, vec2(-50, 0));
}

/// Two lists of contacts swap at each search for pairs, and once doubled past each other until memory ran out.
#[test]
fn a_world_that_was_cloned_and_then_rolled_back_stops_growing() -> Result<(), Error> {
    let mut original = World::default();
    original.add(StaticBody::new(Shape::rectangle(2000, 20)).at(0, 20))?;
    let add_crate = |place: i32| original.add(RigidBody::new(Shape::rectangle(20, 20)).at(100 * place, 0));
    let crates = (0..5).map(add_crate).collect::<Result<Vec<_>, _>>()?;
    original.step();
    let move_a_crate = |world: &mut World| {
        let place = vec2(-100 - 100 * (world.tick() as i32 % 2), 0);
        world.rigid_body_mut(crates[0]).unwrap().teleport(place).unwrap();
        world.step();
    };

    // A clone has no spare capacity, so its lists are of another size than those that it is restored from.
    let mut copy = original.clone();
    move_a_crate(&mut copy);
    original.add(RigidBody::new(Shape::rectangle(20, 20)).at(700, 0))?;
    original.step();
    Snapshot::new(&original).restore(&mut copy);
    let growth = allocation_counter::measure(|| (0..24).for_each(|_| move_a_crate(&mut copy))).bytes_current;
    assert!(growth < 100_000, "{growth} bytes");
    Ok(())
}
