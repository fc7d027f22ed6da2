//! The derive, files, diffs and shared storage, as a game uses them.

use std::collections::BTreeMap;

use detsim_fixmath::{Rng, Vec2, vec2};
use detsim_snapshot::{Chunked, Shared, Snapshot, State, Value, diff};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug, PartialEq, State)]
enum Stance {
    Idle,
    Stunned(u8),
    Attacking { frame: u16, target: Option<Vec2> },
}

#[derive(Clone, Debug, PartialEq, State)]
struct Match {
    stances: Vec<Stance>,
    scores: BTreeMap<u8, i64>,
    stage: Shared<String>,
    rng: Rng,
    #[state(cosmetic)]
    shake: usize,
}

fn sample() -> Match {
    Match {
        stances: vec![Stance::Idle, Stance::Stunned(3), Stance::Attacking { frame: 9, target: Some(vec2(1, -2)) }],
        scores: BTreeMap::from([(0, -5), (1, 7)]),
        stage: Shared::new("docks".into()),
        rng: Rng::new(u64::MAX),
        shake: 0,
    }
}

#[test]
fn bytes_round_trip() {
    assert_eq!(Match::from_bytes(&sample().to_bytes()), Ok(sample()));
}

#[test]
fn restoring_undoes_every_change() {
    let mut game = sample();
    let saved = Snapshot::new(&game);
    game.stances = vec![Stance::Stunned(1), Stance::Stunned(2)];
    game.scores.remove(&0);
    game.rng.next_u64();
    game.shake = 4;
    saved.restore(&mut game);
    assert_eq!(game, sample());
}

#[test]
fn cosmetic_fields_stay_out_of_hashes_and_files() {
    let shaken = Match { shake: 9, ..sample() };
    assert_eq!((shaken.state_hash(), shaken.to_bytes()), (sample().state_hash(), sample().to_bytes()));
}

#[test]
fn list_boundaries_are_part_of_the_hash() {
    assert_ne!((vec![1u8, 2], vec![3u8]).state_hash(), (vec![1u8], vec![2u8, 3]).state_hash());
}

#[test]
fn the_hash_is_blake3_of_little_endian_bytes_and_padding() {
    let numbers: Vec<u32> = (0..10_000).collect();
    let mut bytes = vec![7];
    bytes.extend([10_000].iter().chain(&numbers).flat_map(|n| n.to_le_bytes()));
    assert_eq!((7u8, 10_000u32).state_hash().to_bytes(), *blake3::hash(&bytes[..5]).as_bytes());
    bytes.resize(10 * 4096, 0);
    assert_eq!((7u8, numbers).state_hash().to_bytes(), *blake3::hash(&bytes).as_bytes());
}

#[test]
fn a_diff_names_the_field() {
    let mut other = sample();
    other.stances[2] = Stance::Attacking { frame: 9, target: Some(vec2(1, 5)) };
    other.stances.push(Stance::Idle);
    let lines: Vec<_> = diff(&sample().to_value(), &other.to_value()).iter().map(ToString::to_string).collect();
    assert_eq!(lines, ["stances[2].target.y: -2 != 5", "stances[3]: absent != Idle"]);
}

#[test]
fn an_added_field_needs_a_default_to_read_older_files() {
    #[derive(Clone, Debug, State)]
    struct Lenient {
        #[state(default)]
        round: u8,
    }
    #[derive(Clone, Debug, State)]
    struct Strict {
        round: u8,
    }
    assert_eq!(Lenient::from_bytes(&sample().to_bytes()).unwrap().round, 0);
    assert_eq!(Strict::from_bytes(&sample().to_bytes()).unwrap_err().to_string(), "round: the field is missing");
}

#[test]
fn any_damage_to_a_file_is_an_error() {
    let bytes = sample().to_bytes();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x10;
        assert!(Match::from_bytes(&flipped).is_err() && Match::from_bytes(&bytes[..at]).is_err(), "byte {at}");
    }
}

#[test]
fn forged_files_with_a_valid_checksum_are_errors_or_values() {
    let (bytes, mut rng, mut rejected) = (sample().to_bytes(), Rng::new(5), 0);
    for _ in 0..5000 {
        let mut forged = bytes[..bytes.len() - 32].to_vec();
        let at = rng.int(16..forged.len() as i32) as usize;
        forged[at] = *rng.pick(&[0, 1, 5, 6, 251, 252, 253, 254, 255]).unwrap();
        forged.extend(*blake3::hash(&forged).as_bytes());
        rejected += u32::from(Match::from_bytes(&forged).is_err());
    }
    assert!(rejected > 4000, "{rejected}");
    let deep = (0..200).fold(Value::Nothing, |inner, _| Value::List(vec![inner]));
    assert!(Value::from_bytes(&deep.to_bytes()).unwrap_err().to_string().contains("128 levels"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_chunked_list_behaves_as_a_vec_through_saves_and_restores(seed: u64) {
        let mut rng = Rng::new(seed);
        let (mut list, mut model, mut follower) = (Chunked::<u64>::default(), Vec::new(), Vec::new());
        let mut ring = vec![(Snapshot::new(&list), model.clone()); 4];
        for _ in 0..200 {
            let (slot, value) = (&mut ring[rng.int(0..4) as usize], rng.next_u64());
            match rng.int(0..5) {
                0 => for _ in 0..rng.int(0..90) {
                    list.push(value);
                    model.push(value);
                    follower.push(value);
                },
                1 | 2 if !model.is_empty() => {
                    let index = rng.int(0..model.len() as i32) as usize;
                    (list[index], model[index], follower[index]) = (value, value, value);
                }
                3 => {
                    slot.0.save(&list);
                    slot.1.clone_from(&model);
                }
                _ => {
                    slot.0.restore(&mut list);
                    model.clone_from(&slot.1);
                    follower.resize(model.len(), 0);
                    list.take_replaced(|index, item| follower[index] = *item);
                }
            }
            prop_assert!(list.iter().eq(&model) && follower == model);
            prop_assert_eq!(list.state_hash(), model.iter().copied().collect::<Chunked<_>>().state_hash());
        }
    }
}

#[test]
fn a_paged_list_is_a_value_whatever_the_writes_that_made_it() {
    let (mut rng, mut paged, mut plain) = (detsim_fixmath::Rng::new(3), detsim_snapshot::Paged::default(), Vec::new());
    for round in 1..400 {
        let (before, before_hash, old) = (paged.clone(), paged.state_hash(), plain.clone());
        let (index, item) = (rng.int(0..round * round / 32 + 1) as usize, rng.int(0..3) as u16);
        plain.resize(plain.len().max(index + 1), 0);
        plain[index] = item;
        paged.set(index as u32, item);
        let built: detsim_snapshot::Paged<u16> = plain.iter().copied().collect();
        assert!(paged.iter().eq(plain.iter().copied()) && before.iter().eq(old.iter().copied()));
        assert_eq!((&paged, paged.state_hash()), (&built, built.state_hash()));
        assert_eq!((paged == before, paged.state_hash() == before_hash), (plain == old, plain == old));
    }
    assert_eq!(State::from_bytes(&paged.to_bytes()), Ok(paged));
}

#[test]
fn sparse_fields_tell_every_value_apart() {
    #[derive(Clone, State)]
    struct Pair(#[state(sparse)] u8, #[state(sparse)] u8);

    let pairs = (0..3).flat_map(|first| (0..3).map(move |second| Pair(first, second)));
    assert_eq!(pairs.map(|pair| pair.state_hash()).collect::<std::collections::BTreeSet<_>>().len(), 9);
}

#[test]
fn a_shared_part_has_one_digest_however_much_is_hashed_before_it() {
    for part_len in [1, 3000, 40_000] {
        let part = || detsim_snapshot::Shared::new(vec![7u8; part_len]);
        let known = part();
        known.state_hash();
        for before in [0, 14_000, 14_400, 16_380, 17_000] {
            let lead = vec![1u8; before];
            assert_eq!((lead.clone(), part(), 5u8).state_hash(), (lead, known.clone(), 5u8).state_hash());
        }
    }
}

#[test]
fn a_long_list_hashes_where_its_items_are() {
    let mut hashes = std::collections::BTreeSet::new();
    for place in (0..2048).step_by(8) {
        let items = || (0..2048).map(|index| u8::from(index == place));
        assert!(hashes.insert(items().collect::<detsim_snapshot::Paged<u8>>().state_hash()), "{place}");
        assert!(hashes.insert((0u8, items().collect::<detsim_snapshot::Chunked<u8>>()).state_hash()), "{place}");
    }
}

#[test]
fn an_edited_list_equals_a_new_one_with_its_items_and_leaves_its_copies_alone() {
    use detsim_snapshot::Paged;

    let mut rng = detsim_fixmath::Rng::new(1);
    for (len, share_set) in [(40, 1), (700, 1), (5000, 1), (5000, 200)] {
        let mut items: Vec<u8> = (0..len).map(|_| u8::from(rng.int(0..share_set) == 0)).collect();
        let (mut list, mut kept) = (items.iter().copied().collect::<Paged<u8>>(), Vec::new());
        for round in 0..300 {
            let set = items.iter().position(|&item| item != 0).filter(|_| round % 2 == 0);
            let (index, item) = set.map_or((rng.int(0..len + 8 * round) as usize, 1), |index| (index, 0));
            items.resize(items.len().max(index + 1), 0);
            items[index] = item;
            list.set(index as u32, item);
            // Writes meet nodes that are shared or not, and hashed or not.
            if rng.int(0..2) == 0 {
                let fresh: Paged<u8> = items.iter().copied().collect();
                assert_eq!((&list, list.state_hash(), list.to_bytes()), (&fresh, fresh.state_hash(), fresh.to_bytes()));
            }
            kept.extend((rng.int(0..2) == 0).then(|| (list.clone(), items.clone())));
        }
        assert!(kept.into_iter().all(|(list, items)| list.iter().eq(items)));
    }
}

#[test]
fn a_chunked_list_that_has_been_popped_equals_one_that_never_grew() {
    let list_of = |len: u64| {
        let mut list = Chunked::<u64>::default();
        (0..len).for_each(|item| list.push(item));
        list
    };
    let mut list = list_of(300);
    let whole = Snapshot::new(&list);
    for len in (0..300).rev() {
        assert_eq!(list.pop(), Some(len));
        assert_eq!(list.state_hash(), list_of(len).state_hash(), "at {len}");
    }
    assert_eq!(list.pop(), None);
    whole.restore(&mut list);
    assert_eq!(list.state_hash(), list_of(300).state_hash());
}
