//! Long matches over seeded links. `DETSIM_SOAK_FRAMES` sets how many confirmed frames to play in all.

use crate::*;

const BLACKOUT_TICKS: u32 = 60;

fn stalls(game: &Match, players: usize) -> u64 {
    game.running().take(players).map(|session| session.stats().stalls).sum()
}

fn frames_to_play() -> u32 {
    std::env::var("DETSIM_SOAK_FRAMES").map_or(20_000, |text| text.parse().expect("DETSIM_SOAK_FRAMES is a number"))
}

/// Plays one match, and returns its confirmed frames, and its ticks and stalls outside blackouts.
fn soak(seed: u64, frames: u32) -> (u32, u64, u64) {
    let mut rng = Rng::new(seed);
    // The first is the worst link of all.
    let (players, latency, loss) =
        if seed == 0 { (8, 250, 30) } else { (rng.int(2..9) as usize, rng.int(0..251), rng.int(0..31)) };
    let (latency, jitter) = (millis(latency as u64), millis(latency as u64) / 8);
    let conditions = LinkConditions::default().latency(latency).jitter(jitter).loss(Fx::from_ratio(loss, 100));
    let mut game = Match::new(players, conditions, seed);
    game = game.started(players + seed as usize % 2);
    // A blackout is over for a machine when the first datagrams sent after it can have arrived.
    let in_flight = ((latency + jitter).as_nanos() / TICK.as_nanos()) as u32 + 1;
    let (mut ticks, mut stalled, mut blackouts) = (0, 0, 0);
    while game.common_frame() < frames {
        let (clear, before, frame) = (rng.int(300..1500) as u32, stalls(&game, players), game.common_frame());
        game.play(clear);
        (ticks, stalled) = (ticks + u64::from(clear) * players as u64, stalled + stalls(&game, players) - before);
        game.assert_in_step(frame + clear / 2);

        let victim = rng.int(0..players as i32) as usize;
        if rng.chance(fx!(0.5)) {
            game.link.set_unplugged(victim, true);
        } else {
            game.link.set_conditions(conditions.loss(Fx::ONE));
        }
        game.play(BLACKOUT_TICKS);
        game.link.set_unplugged(victim, false);
        game.link.set_conditions(conditions);
        game.play(in_flight);
        blackouts += 1;
    }
    assert!(game.diaries.values().all(|diary| diary.events.is_empty()), "seed {seed}");
    println!(
        "seed {seed}: {players} players, {latency:?}, {loss}% loss, {blackouts} blackouts: {stalled} of {ticks} ticks stalled"
    );
    assert!(stalled * 100 < ticks, "seed {seed}");
    (game.common_frame(), ticks, stalled)
}

#[test]
fn bad_links_with_blackouts_cause_no_desync_and_few_stalls() {
    let (wanted, mut frames, mut ticks, mut stalled) = (frames_to_play(), 0, 0, 0);
    for seed in 0.. {
        let outcome = soak(seed, (wanted / 5).min(10_000));
        (frames, ticks, stalled) = (frames + outcome.0, ticks + outcome.1, stalled + outcome.2);
        if frames >= wanted {
            break;
        }
    }
    println!("{frames} confirmed frames; {stalled} of {ticks} ticks stalled outside blackouts");
}

/// Has a match suffer one fault, which may drop any of its machines.
fn disrupt(game: &mut Match, players: usize, rng: &mut Rng) -> &'static str {
    let group: Vec<_> = (0..players).filter(|_| rng.chance(fx!(0.4))).collect();
    let (victim, ticks) = (rng.int(0..players as i32) as usize, rng.int(100..900) as u32);
    match rng.int(0..4) {
        0 => {
            game.split_off(&group);
            game.play(ticks);
            "split"
        }
        1 => {
            game.split_off(&group);
            game.frozen = group;
            game.play(ticks);
            game.frozen.clear();
            game.play(rng.int(0..400) as u32);
            "sleep"
        }
        2 => {
            let (down, up) = (rng.int(20..250) as u32, rng.int(5..100) as u32);
            for _ in 0..=ticks * 2 / (down + up) {
                game.split_off(&[victim]);
                game.play(down);
                game.heal();
                game.play(up);
            }
            "flapping"
        }
        _ => {
            let is_mute = rng.chance(fx!(0.5));
            *game.cuts.borrow_mut() =
                group.iter().map(|&other| if is_mute { (victim, other) } else { (other, victim) }).collect();
            game.play(ticks);
            "one-way links"
        }
    }
}

#[test]
fn after_splits_flapping_and_one_way_links_all_share_one_match_again() {
    let (mut frames, mut faults) = (0, 0);
    let first =
        std::env::var("DETSIM_FIRST_SEED").map_or(0, |text| text.parse().expect("DETSIM_FIRST_SEED is a number"));
    for seed in first.. {
        let (mut rng, players) = (Rng::new(seed), 2 + seed as usize % 7);
        let conditions = LinkConditions::default().latency(millis(rng.int(0..150) as u64)).jitter(millis(10));
        let mut game = Match::new(players, conditions.loss(rng.fx(Fx::ZERO..fx!(0.15))), seed).started(players);
        game.play(300);
        for _ in 0..2 {
            println!("seed {seed}: {players} players");
            let fault = disrupt(&mut game, players, &mut rng);
            println!("after {fault}");
            game.heal();
            // Players come back one at a time, and one that has kept the others waiting must wait itself.
            let is_whole = |game: &Match| {
                game.running().all(|own| {
                    own.confirmed_inputs(own.confirmed_frame().saturating_sub(1))
                        .is_some_and(|own| !own.contains(&None))
                })
            };
            let mut seconds_whole = 0;
            for _ in 0..90 {
                game.play(60);
                seconds_whole = if is_whole(&game) { seconds_whole + 1 } else { 0 };
                if seconds_whole == 6 {
                    break;
                }
            }
            game.assert_settles(0, &vec![true; players]);
            faults += 1;
        }
        frames += game.common_frame();
        if frames >= frames_to_play() {
            return println!("{frames} confirmed frames, through {faults} faults");
        }
    }
}

#[test]
fn memory_is_flat_through_blackouts_and_rejoins() {
    let mut game = Match::new(4, bad_link(), 1).started(5);
    let rounds = frames_to_play() / 4000;
    let mut round = |number: u32| {
        let victim = number as usize % 5;
        game.link.set_unplugged(victim, true);
        game.play(BLACKOUT_TICKS);
        game.kill(victim);
        game.start(victim);
        game.play(900);
        game.assert_in_step(500 * number);
        game.diaries.values_mut().for_each(|diary| diary.events.clear());
    };
    let mut five_rounds =
        |first: u32| allocation_counter::measure(|| (first..first + 5).for_each(&mut round)).bytes_current;
    let warm = five_rounds(0);
    let growth: i64 = (1..=rounds / 5).map(|cycle| five_rounds(5 * cycle)).sum();
    println!("{warm} bytes to warm up, and {growth} more after {} frames", game.common_frame());
    assert!(growth < warm / 20);
}
