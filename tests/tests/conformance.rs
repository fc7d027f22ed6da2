//! Plays every case under `conformance/`, whose README describes them. Each dimension has a directory.
#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "expected values have tolerances")]

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use detsim::d2::{D2, Simd};
use detsim::d3::D3;
use detsim::physics::World;
use detsim::scene::{PlayEvent, PlayOptions, Scene, SceneDimension};
use serde_json::{Value, json};

type Check<T = ()> = Result<T, String>;

#[test]
fn every_2d_case_passes() {
    check_directory::<D2>("2d");
}

#[test]
fn every_3d_case_passes() {
    check_directory::<D3>("3d");
}

#[test]
fn no_directory_of_cases_is_left_unplayed() {
    let directories = entries(&root()).into_iter().filter(|path| path.is_dir());
    assert_eq!(directories.collect::<Vec<_>>(), [root().join("2d"), root().join("3d")]);
}

#[test]
fn wrong_or_malformed_expectations_fail() {
    let signal = json!({"signal": "body_entered", "node": "a", "other": "b"});
    let trace = [json!({"v": [3, 4], "signals": []}), json!({"v": [2, 4], "signals": [signal]})];
    assert_eq!(evaluate(&trace, &json!({"at": 0, "path": "v.length", "equals": 5})), Ok(()));
    for expectation in [
        json!({"at": 0, "path": "v", "equals": [3, 5]}),
        json!({"at": 0, "path": "v", "near": [3, 5], "tol": 0.5}),
        json!({"at": 0, "path": "v", "contains": 5}),
        json!({"at": 0, "path": "v.z", "min": 0}),
        json!({"at": 0, "path": "v.x", "minimum": 0}),
        json!({"at": 0, "path": "v.x"}),
        json!({"at": 2, "path": "v.x", "min": 0}),
        json!({"during": [0, 1], "path": "v.x", "min": 3}),
        json!({"during": [0, 1], "path": "v.x", "never_decreases": true}),
        json!({"during": [0, 1], "signals": [], "where": {"node": "a"}}),
        json!({"sometime": [0, 1], "path": "v.x", "max": 1}),
        json!({"change": [0, 1], "path": "v.x", "equals": 1}),
    ] {
        assert!(evaluate(&trace, &expectation).is_err(), "{expectation}");
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance")
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn cases_under(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { entries(&path).into_iter().flat_map(cases_under).collect() } else { vec![path] }
}

fn check_directory<D: SceneDimension>(name: &str) {
    let cases = cases_under(root().join(name));
    let (mut failures, mut scalar_contacts) = (Vec::new(), 0);
    for path in &cases {
        match check_case::<D>(path) {
            Ok(count) => scalar_contacts += count,
            Err(why) => failures.push(format!("{}: {why}", path.display())),
        }
    }
    assert!(failures.is_empty(), "of {} cases:\n{}", cases.len(), failures.join("\n"));
    assert!(scalar_contacts > 1000, "the scalar path solved only {scalar_contacts} contacts");
}

fn ensure(holds: bool, why: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(why()) }
}

/// The trace, and the world at its end.
fn play<D: SceneDimension>(scene: &Scene<D>, change: fn(&mut PlayOptions)) -> Check<(Vec<String>, World<D>)> {
    let (mut options, mut lines) = (PlayOptions::default(), Vec::new());
    options.trace = true;
    change(&mut options);
    let played = scene.play(options, |event| {
        if let PlayEvent::Trace(line) = event {
            lines.push(line);
        }
        ControlFlow::Continue(())
    });
    played.map(|world| (lines, world)).map_err(|error| error.to_string())
}

fn check_trace(case: &Value, ticks: u32, lines: &[String]) -> Check {
    let trace: Vec<Value> = lines.iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    ensure(trace.len() == ticks as usize + 1, || "the trace is cut short".into())?;
    for (tick, frame) in trace.iter().enumerate() {
        let is_whole = frame["hash"].is_string() && frame["signals"].is_array();
        let is_whole = is_whole && frame["nodes"].is_object() && frame["results"].is_object();
        ensure(is_whole && frame["tick"] == tick, || format!("line {tick} lacks a key"))?;
    }
    for expectation in case["expect"].as_array().filter(|list| !list.is_empty()).ok_or("the case expects nothing")? {
        evaluate(&trace, expectation).map_err(|why| format!("{expectation}: {why}"))?;
    }
    Ok(())
}

/// Returns how many contacts the scalar path solved when it was forced.
fn check_case<D: SceneDimension>(path: &Path) -> Check<u64> {
    let case: Value = serde_json::from_slice(&fs::read(path).unwrap()).map_err(|error| error.to_string())?;
    let scene = Scene::<D>::parse(&case["scene"].to_string()).map_err(|error| error.to_string())?;
    let (lines, _) = play(&scene, |_| {})?;
    check_trace(&case, scene.ticks(), &lines)?;
    let same_trace =
        |mode: &str, change| ensure(play(&scene, change)?.0 == lines, || format!("{mode} changes the trace"));
    same_trace("rollback", |options| options.rollback = 7)?;
    same_trace("reload", |options| options.reload = 10)?;
    same_trace("the portable back end", |options| options.simd = Simd::Portable)?;

    // The scalar path rounds differently, so only the expectations carry over.
    let (lines, world) = play(&scene, |options| options.simd = Simd::ForceScalar)?;
    check_trace(&case, scene.ticks(), &lines).map_err(|why| format!("on the scalar path, {why}"))?;
    let [solved, scalar] = world.solved_contacts();
    ensure(solved == scalar, || format!("only {scalar} of {solved} contacts took the scalar path")).map(|()| scalar)
}

fn number(value: &Value) -> Check<f64> {
    value.as_f64().ok_or_else(|| format!("{value} is not a number"))
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn components(value: &Value) -> Check<Vec<f64>> {
    items(value).iter().map(number).collect()
}

fn differences(left: &Value, right: &Value) -> Check<Vec<f64>> {
    ensure(items(left).len() == items(right).len(), || format!("{left} and {right} differ in shape"))?;
    Ok(components(left)?.into_iter().zip(components(right)?).map(|(left, right)| left - right).collect())
}

/// Equality in which 1 is 1.0.
fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.as_f64() == right.as_f64(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
        }
        _ => left == right,
    }
}

fn look_up(frame: &Value, path: &str) -> Check<Value> {
    path.split('.').try_fold(frame.clone(), |mut value, key| {
        let axis = ["x", "y", "z", "w"].iter().position(|axis| *axis == key);
        if let Some(found) = value.get_mut(key).map(Value::take).or_else(|| value.get(axis?).cloned()) {
            // A quaternion and its negation are the same rotation.
            let is_negated = key == "rotation" && found[3].as_f64().is_some_and(|w| w < 0.0);
            return Ok(if is_negated { components(&found)?.iter().map(|part| -part).collect() } else { found });
        }
        match (&value, key) {
            (Value::Object(entries), "keys") => Ok(entries.keys().cloned().collect()),
            (Value::Array(_), "length") => {
                Ok(components(&value)?.iter().map(|part| part * part).sum::<f64>().sqrt().into())
            }
            _ => Err(format!("tick {} has no `{key}`", frame["tick"])),
        }
    })
}

/// Whether a value passes every test of an expectation, which must have at least one.
fn holds(value: &Value, expectation: &Value) -> Check<bool> {
    let mut verdicts = Vec::new();
    for (key, wanted) in expectation.as_object().into_iter().flatten() {
        verdicts.push(match key.as_str() {
            "at" | "during" | "sometime" | "change" | "path" | "tol" => continue,
            "equals" => same(value, wanted),
            "near" => {
                let tolerance = number(&expectation["tol"])?;
                differences(value, wanted)?.iter().all(|gap| gap.abs() <= tolerance)
            }
            "min" => number(value)? >= number(wanted)?,
            "max" => number(value)? <= number(wanted)?,
            "contains" => value.is_array() && items(value).iter().any(|item| same(item, wanted)),
            _ => return Err(format!("unknown key `{key}`")),
        });
    }
    verdicts.into_iter().reduce(|all, one| all && one).ok_or_else(|| "it tests nothing".into())
}

/// Each signal that passes a filter, as "node signal other".
fn signals(frames: &[Value], filter: &Value) -> Value {
    let passes = |signal: &&Value| {
        filter.as_object().into_iter().flatten().all(|(key, names)| items(names).contains(&signal[key]))
    };
    let words = |signal: &Value| {
        ["node", "signal", "other"].iter().filter_map(|key| signal[key].as_str()).collect::<Vec<_>>().join(" ")
    };
    frames.iter().flat_map(|frame| items(&frame["signals"])).filter(passes).map(words).collect()
}

fn evaluate(trace: &[Value], expectation: &Value) -> Check {
    let has = |key: &&str| expectation.get(key).is_some();
    let timings: Vec<_> = ["at", "during", "sometime", "change"].into_iter().filter(has).collect();
    let [timing] = timings[..] else { return Err("it needs exactly one timing".into()) };
    let ticks = components(&expectation[timing])?;
    let frames = trace.get(ticks[0] as usize..=ticks[ticks.len() - 1] as usize).filter(|frames| !frames.is_empty());
    let frames = frames.ok_or("it is not within the scene's ticks")?;
    if let Some(wanted) = expectation.get("signals") {
        let found = signals(frames, &expectation["where"]);
        return ensure(found == *wanted, || format!("got {found}"));
    }

    let path = expectation["path"].as_str().ok_or("it has no path")?;
    let mut values = frames.iter().map(|frame| look_up(frame, path)).collect::<Check<Vec<_>>>()?;
    if let Some((_, sign)) = [("never_decreases", 1.0), ("never_increases", -1.0)].into_iter().find(|(key, _)| has(key))
    {
        let (tolerance, mut best) = (expectation["tol"].as_f64().unwrap_or(0.0), f64::MIN);
        return values.iter().try_for_each(|value| {
            let progress = sign * number(value)?;
            best = best.max(progress);
            ensure(best - progress <= tolerance, || format!("it retreats to {value}"))
        });
    }
    if timing == "change" {
        let gaps = differences(&values[values.len() - 1], &values[0])?;
        values = vec![if values[0].is_array() { gaps.into() } else { gaps[0].into() }];
    }
    let verdicts = values.iter().map(|value| holds(value, expectation)).collect::<Check<Vec<_>>>()?;
    match verdicts.iter().position(|verdict| !verdict) {
        Some(_) if timing == "sometime" => ensure(verdicts.contains(&true), || "it never held".into()),
        Some(index) => Err(format!("got {} at tick {}", values[index], frames[index]["tick"])),
        None => Ok(()),
    }
}
