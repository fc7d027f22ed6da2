//! The `detsim` command, as its user runs it.
#![cfg(feature = "cli")]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

fn scene_file(name: &str, dimension: u32, ticks: u32, shape: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    let node = format!(r#"{{"name": "ball", "type": "rigid_body", "shape": {shape}}}"#);
    let text = format!("{{\"format\": 1, \"dimension\": {dimension}, \"ticks\": {ticks},\n\"nodes\": [{node}]}}");
    std::fs::write(&path, text).unwrap();
    path
}

fn command(scene: &PathBuf, options: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_detsim"));
    command.arg("run").arg(scene).args(options).env_remove("DETSIM_SIMD");
    command
}

/// The exit status, standard output and standard error.
fn outcome(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn the_summary_ends_in_the_last_hash_of_the_trace_in_every_mode() {
    for (dimension, shape) in [(2, r#"{"type": "circle"}"#), (3, r#"{"type": "sphere"}"#)] {
        let scene = scene_file(&format!("fall{dimension}.json"), dimension, 20, shape);
        let (_, summary, _) = outcome(command(&scene, &[]).env("DETSIM_SIMD", "portable"));
        let plain @ (status, trace, errors) = &outcome(&mut command(&scene, &["--trace"]));
        assert_eq!((*status, trace.lines().count(), errors.as_str()), (0, 21, ""));
        assert!(summary.contains("solver: portable"), "{summary}");
        let hash = format!(r#""hash": "{}""#, summary.lines().last().unwrap());
        assert!(trace.lines().last().unwrap().contains(&hash));
        assert_eq!(&outcome(&mut command(&scene, &["--trace", "--rollback", "7", "--reload", "3"])), plain);
    }
}

#[test]
fn bad_input_exits_2_with_one_message() {
    let typo = scene_file("typo.json", 2, 1, r#"{"type": "circle", "radus": 3}"#);
    let (status, output, errors) = outcome(&mut command(&typo, &["--trace"]));
    assert_eq!((status, output.as_str(), errors.lines().count()), (2, "", 1));
    assert!(
        errors.contains("line 2, at nodes[0].shape.radus: unknown key `radus`; did you mean `radius`?"),
        "{errors}"
    );
    let (status, _, errors) = outcome(&mut command(&typo.with_file_name("absent.json"), &[]));
    assert!(status == 2 && errors.contains("absent.json"), "{errors}");
}

#[test]
fn a_skipped_shape_is_one_warning_and_no_failure() {
    let scene = scene_file("concave.json", 2, 5, r#"{"type": "segment"}"#);
    let (status, _, errors) = outcome(&mut command(&scene, &["--rollback", "2"]));
    assert!(status == 0 && errors.lines().count() == 1 && errors.contains("\"ball\" is skipped"), "{errors}");
}

#[test]
fn a_reader_that_stops_early_ends_the_run_quietly() {
    let scene = scene_file("endless.json", 2, u32::MAX, r#"{"type": "circle"}"#);
    let mut child = command(&scene, &["--trace"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

fn tool(arguments: &[&PathBuf], verb: &str) -> (i32, String, String) {
    outcome(Command::new(env!("CARGO_BIN_EXE_detsim")).arg(verb).args(arguments))
}

#[test]
fn saved_snapshots_can_be_inspected_and_compared_by_node_name() {
    let [early, late] = [5, 6].map(|ticks| {
        let scene = scene_file(&format!("save{ticks}.json"), 3, ticks, r#"{"type": "sphere"}"#);
        let snapshot = scene.with_extension("snap");
        assert_eq!(outcome(command(&scene, &["--save"]).arg(&snapshot)).0, 0);
        assert_eq!(outcome(command(&scene, &["--save"]).arg(&scene)).0, 2);
        snapshot
    });
    let (status, description, _) = tool(&[&early], "inspect");
    assert!(status == 0 && description.ends_with("3D world at tick 5: 2 nodes, 1 moving, 0 asleep\n"), "{description}");
    assert_eq!(tool(&[&early, &early], "diff"), (0, String::new(), String::new()));
    let (status, fields, _) = tool(&[&early, &late], "diff");
    assert!(status == 1 && fields.contains("nodes[\"ball\"].linear_velocity.y: -0.81"), "{fields}");

    let (cut, bytes) = (early.with_extension("cut"), std::fs::read(&early).unwrap());
    std::fs::write(&cut, &bytes[..bytes.len() / 2]).unwrap();
    let (status, _, errors) = tool(&[&early, &cut], "diff");
    assert!(status == 2 && errors.contains("save5.cut: the snapshot is damaged or cut short"), "{errors}");
    let error = <detsim::d2::World as detsim::d2::State>::from_bytes(&bytes).unwrap_err();
    assert_eq!(error.to_string(), "the world is 3D, not 2D");
}

#[test]
fn a_snapshot_can_refer_to_its_scene_or_to_another_snapshot() {
    let [start, early, late] =
        [0, 5, 6].map(|ticks| scene_file(&format!("refer{ticks}.json"), 2, ticks, r#"{"type": "circle"}"#));
    let save = |scene: &PathBuf, extension: &str, shared: &[&PathBuf]| {
        let snapshot = scene.with_extension(extension);
        assert_eq!(outcome(command(scene, &["--save"]).arg(&snapshot).args(shared)).0, 0);
        snapshot
    };
    let (option, base, whole) = (&PathBuf::from("--shared"), save(&start, "snap", &[]), save(&early, "snap", &[]));
    let (first, second) = (save(&early, "part", &[option, &early]), save(&late, "part", &[option, &base]));
    assert!(first.metadata().unwrap().len() < whole.metadata().unwrap().len());
    assert_eq!(outcome(command(&early, &["--save"]).args([&base, option, &base])).0, 2);

    let (_, alone, _) = tool(&[&first], "inspect");
    assert!(alone.contains("refers to the shared content") && alone.contains("2D world at tick 5;"), "{alone}");
    assert!(tool(&[&first, option, &start], "inspect").1.ends_with("tick 5: 2 nodes, 1 moving, 0 asleep\n"));
    assert_eq!(tool(&[&first, option, &whole], "inspect").0, 0, "any content that has the same parts will do");
    let unrelated = save(&scene_file("refer3d.json", 3, 0, r#"{"type": "sphere"}"#), "snap", &[]);
    let (status, _, errors) = tool(&[&first, option, &unrelated], "inspect");
    assert!(status == 2 && errors.contains(", not to "), "{errors}");

    assert_eq!(tool(&[&first, &whole, option, &base], "diff"), (0, String::new(), String::new()));
    assert_eq!(tool(&[&first, &whole], "diff").0, 2);
    let (status, fields, _) = tool(&[&first, &second], "diff");
    assert!(status == 1 && fields.contains("tick: 5 != 6"), "{fields}");
    assert!(tool(&[&first, &second, option, &late], "diff").1.contains("nodes[\"ball\"].linear_velocity.y"));
}

#[test]
fn a_file_that_is_too_large_or_of_the_other_kind_is_refused() {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("large");
    for (verb, mib) in [("run", 64), ("inspect", 128)] {
        std::fs::File::create(&path).unwrap().set_len((mib << 20) + 1).unwrap();
        let (status, _, errors) = tool(&[&path], verb);
        assert!(status == 2 && errors.contains(&format!("large: the file is over the limit of {mib} MiB")), "{errors}");
    }
    std::fs::write(&path, detsim::snapshot::State::to_bytes(&0u8)).unwrap();
    assert!(tool(&[&path], "run").2.contains("this is a snapshot, not a scene"));
}

#[test]
fn a_closed_standard_error_changes_no_exit_status() {
    let (scene, (reader, writer)) = (scene_file("unheard.json", 2, 1, "7"), std::io::pipe().unwrap());
    drop(reader);
    assert_eq!(command(&scene, &[]).stderr(writer).status().unwrap().code(), Some(2));
}

#[test]
fn a_replay_is_described_even_if_cut_short_and_refused_if_damaged() {
    let whole = include_bytes!("../../rollback/tests/fixtures/format-1.replay");
    let inspect = |bytes: &[u8]| {
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("match.replay");
        std::fs::write(&path, bytes).unwrap();
        tool(&[&path], "inspect")
    };
    let (status, text, _) = inspect(whole);
    let facts =
        "game version \"mixer 1\"\nplayers 3\nframes 0 to 1369, 0:22 at 60 Hz\nkeyframes 3, the last at frame 1200\n";
    assert!(status == 0 && text.starts_with("detsim replay, format 1, ") && text.ends_with(facts), "{text}");
    assert!(inspect(&whole[..5000]).1.contains("and then it was cut short"));
    let (status, text, error) = inspect(&[&whole[..5000], &whole[5001..]].concat());
    assert!(status == 2 && text.is_empty() && error.contains("the replay is damaged"), "{error}");
}
