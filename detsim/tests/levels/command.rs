use std::fs;
use std::path::Path;
use std::process::Command;

use crate::sample;

/// The exit status, and standard output followed by standard error.
fn detsim(arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_detsim"));
    let output = command.args(arguments).current_dir(env!("CARGO_TARGET_TMPDIR")).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn an_imported_scene_plays() {
    for (name, line) in [
        ("cave.tmx", "note: no layer was named"),
        ("keep.ldtk", "note: no level was named"),
        ("yard.obj", "a 3D scene"),
    ] {
        let scene = format!("{name}.json");
        let (status, report) = detsim(&["import", sample(name).to_str().unwrap(), "-o", &scene]);
        assert!(status == 0 && report.contains(line) && !report.contains("warning"), "{report}");
        assert_eq!(detsim(&["run", &scene, "--rollback", "3"]).0, 0);
    }
}

#[test]
fn options_reach_the_importer() {
    let project = sample("keep.ldtk");
    let (_, report) =
        detsim(&["import", project.to_str().unwrap(), "--level", "Gate", "--layer", "Biomes", "--role", "1=area"]);
    assert!(report.contains(r#"imported "Gate/Biomes": 2 cells (2 area)"#) && !report.contains("Hall/"), "{report}");
}

#[test]
fn a_failed_import_or_a_slip_overwrites_nothing() {
    let path = |name| Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let empty_map = r#"{"type": "map", "orientation": "orthogonal", "tilewidth": 8, "tileheight": 8}"#;
    let files = [
        ("source.json", empty_map),
        ("other.tmx", "<map"),
        ("old.json", "old"),
        ("art.png", "art"),
        ("model.bin", "model"),
        ("model.GLBIN", "model"),
    ];
    files.iter().for_each(|(name, text)| fs::write(path(name), text).unwrap());
    for (level, scene, problem) in [
        ("source.json", "./source.json", "would overwrite"),
        ("source.json", "other.tmx", "would overwrite"),
        ("source.json", "art.png", "would overwrite"),
        ("source.json", "model.bin", "would overwrite"),
        ("source.json", "model.GLBIN", "would overwrite"),
        ("other.tmx", "old.json", "error: other.tmx: line 1"),
        (".", "old.json", "not a regular file"),
    ] {
        let (status, message) = detsim(&["import", level, "-o", scene]);
        assert!(status == 2 && message.contains(problem), "{message}");
    }
    files.iter().for_each(|(name, text)| assert_eq!(fs::read_to_string(path(name)).unwrap(), *text));
}

#[test]
fn a_sprite_sheet_becomes_a_scene() {
    let png = crate::sheets::sheet();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("Hero.PNG");
    fs::write(&path, &png).unwrap();
    let import = |flags: &str| detsim(&["import", "Hero.PNG"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>());

    let (status, report) = import("--frame-size 8x6 --concave 0.5 --threshold 9 -o hero.json");
    assert!(
        status == 0 && report.contains(r#"imported "frame3": 4 shapes"#) && !report.contains("warning"),
        "{report}"
    );
    assert_eq!(detsim(&["run", "hero.json", "--rollback", "3"]).0, 0);
    let (_, report) = import("--columns 3 --rows 2 --margin 1 --spacing 2");
    assert!(report.contains("6 × 4 pixels, in 3 columns and 2 rows"), "{report}");

    for (flags, problem) in [
        ("--frame-size 5", "24 pixels wide, which leaves 4"),
        ("--frame-size 8by6", "such as 32x48"),
        ("--concave=-1", "0 or more pixels"),
        ("--layer Ground", "not for a sprite sheet"),
        ("-o Hero.PNG", "would overwrite"),
    ] {
        let (status, message) = import(flags);
        assert!(status == 2 && message.contains(problem), "{message}");
    }
    assert_eq!(fs::read(path).unwrap(), png);
    let (status, message) = detsim(&["import", sample("cave.tmx").to_str().unwrap(), "--columns", "2"]);
    assert!(status == 2 && message.contains("only for a .png"), "{message}");
}
