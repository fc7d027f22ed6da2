//! Shared values, changes between states, and saves that outlive a change to the game.

use std::path::Path;

use detsim_fixmath::Rng;
use detsim_snapshot::{Changes, LoadError, Shared, State, Value, write_atomically};

#[derive(Clone, Debug, PartialEq, State)]
enum Mood {
    Calm,
    Angry { at: u8 },
}

#[derive(Clone, Debug, PartialEq, State)]
struct Monster {
    mesh: Shared<Vec<u32>>,
    mood: Mood,
    loot: Option<Vec<u16>>,
}

fn horde(count: usize) -> Vec<Monster> {
    let mut rng = Rng::new(1);
    let mesh = Shared::new((0..2000).map(|_| rng.next_u64() as u32).collect());
    vec![Monster { mesh, mood: Mood::Calm, loot: None }; count]
}

#[test]
fn a_value_that_many_hold_is_stored_once() {
    let (one, many) = (horde(1).to_bytes(), horde(100).to_bytes());
    assert!(many.len() < one.len() + 2000, "{} and {} bytes", one.len(), many.len());
    assert_eq!(Vec::<Monster>::from_bytes(&many), Ok(horde(100)));
    assert_eq!(Value::from_bytes(&many), Ok(horde(100).to_value()));
}

#[test]
fn changes_are_small_and_give_the_state_back() {
    let (base, mut rng) = (horde(20), Rng::new(2));
    let mut state = base.clone();
    for _ in 0..300 {
        let at = rng.int(0..state.len() as i32) as usize;
        match rng.int(0..6) {
            0 => state[at].mood = Mood::Calm,
            1 => state[at].mood = Mood::Angry { at: rng.int(0..4) as u8 },
            2 => state[at].loot.get_or_insert_default().push(at as u16),
            3 => state[at].loot = None,
            4 if state.len() > 10 => drop(state.remove(at)),
            _ if state.len() < base.len() => state.push(state[at].clone()),
            _ => {}
        }
        let changes = Changes::write(&state, Some(&base));
        assert!(changes.len() < 1000, "{} bytes", changes.len());
        assert_eq!(Changes::read(&changes, &base).as_ref(), Ok(&state));
    }
}

#[test]
fn renamed_changed_and_new_fields_keep_a_save_open() {
    #[derive(Clone, State)]
    struct Old {
        hp: u8,
        gold: u32,
    }
    #[derive(Clone, Debug, PartialEq, State)]
    #[state(migrate = gold_to_purses)]
    struct New {
        #[state(alias = "hp")]
        health: u8,
        purses: Vec<u32>,
        #[state(default)]
        mana: u8,
    }
    fn gold_to_purses(stored: &mut Value) -> Result<(), LoadError> {
        if let Some(gold) = stored.field("gold") {
            let purses = vec![u32::from_value(gold)?];
            stored.set_field("purses", &purses);
        }
        Ok(())
    }
    let new = New::from_bytes(&Old { hp: 7, gold: 30 }.to_bytes()).unwrap();
    assert_eq!(new, New { health: 7, purses: vec![30], mana: 0 });
    assert_eq!(New::from_bytes(&new.to_bytes()), Ok(new));
}

#[test]
fn a_snapshot_that_would_not_load_leaves_the_old_file() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("too-deep.snapshot");
    write_atomically(&path, &1u8.to_bytes()).unwrap();
    let too_deep = (0..200).fold(Value::Int(0), |inner, _| Value::List(vec![inner]));
    let error = write_atomically(&path, &too_deep.to_bytes()).unwrap_err().to_string();
    assert!(error.contains("128 levels"), "{error}");
    assert_eq!(std::fs::read(&path).unwrap(), 1u8.to_bytes());
}

#[test]
fn forged_shared_values_cannot_exhaust_the_stack_or_the_memory() {
    let variant = |name: &str, content| Value::Variant(name.to_string().into(), Box::new(content));
    let reference = |number: usize| variant("~shared", Value::Int(number as i128));
    let error_of = |shared: Vec<Value>| {
        let parts = [reference(shared.len() - 1)].into_iter().chain(shared).collect();
        Value::from_bytes(&variant("~with shared", Value::List(parts)).to_bytes()).unwrap_err().to_string()
    };
    let chain = [Value::Int(0)].into_iter().chain((0..200_000).map(reference));
    assert!(error_of(chain.collect()).contains("128 levels"));

    let doublings = (0..20).map(|number| Value::List(vec![reference(number); 2]));
    let long_name = variant(&"a".repeat(20_000), Value::Int(0));
    assert!(error_of([long_name].into_iter().chain(doublings).collect()).contains("16,777,216 values"));
}
