//! `detsim import`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use detsim::d2::D2;
use detsim::d3::D3;
use detsim::levels::{self, Level, Options, Role, TracedSheet};
use detsim::scene::SceneDimension;

use crate::sheet::SheetFlags;
use crate::{Failure, bad_input, files, warn};

#[derive(Args)]
pub struct Import {
    /// A .tmx, .tmj, .world, .ldtk, .ldtkl, .gltf, .glb or .obj file, or a .png sprite sheet
    #[arg(value_name = "LEVEL")]
    file: PathBuf,
    /// The scene file to write; without it, only the report is printed
    #[arg(short, long, value_name = "SCENE.json")]
    output: Option<PathBuf>,
    /// Import only this layer, Tiled group, glTF node or OBJ object; may be repeated
    #[arg(long, value_name = "NAME")]
    layer: Vec<String>,
    /// Import only this LDtk level or world, map of a Tiled world, or glTF scene; may be repeated
    #[arg(long, value_name = "NAME")]
    level: Vec<String>,
    /// Make what has this name or class solid, one_way, area, marker, rigid, kinematic or hull; may be repeated
    #[arg(long, value_name = "NAME=ROLE", value_parser = read_role)]
    role: Vec<(String, Role)>,
    /// The .tiled-project file with the defaults of classes; without it, the nearest one
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    #[command(flatten)]
    sheet: SheetFlags,
}

fn read_role(text: &str) -> Result<(String, Role), String> {
    let (name, role) = text.rsplit_once('=').ok_or("expected NAME=ROLE, such as ladder=area")?;
    role.parse().map(|role| (name.into(), role)).map_err(|error| format!("{error}"))
}

impl Import {
    pub fn run(&self, out: &mut impl Write) -> Result<(), Failure> {
        let is_sheet = self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        let import = if is_sheet { self.read_sheet() } else { self.read_level() }?;
        let nodes = if import.dimension() == 2 { self.check::<D2>(&import) } else { self.check::<D3>(&import) }?;
        if let Some(path) = &self.output {
            refuse_source(path, &import)?;
            files::write_atomically(path, import.scene().as_bytes()).map_err(bad_input(path))?;
        }
        write!(out, "{}", import.report())?;
        let scene = format!("a {}D scene of {nodes} nodes", import.dimension());
        Ok(match &self.output {
            Some(path) => writeln!(out, "wrote {scene} to {}", path.display()),
            None => writeln!(out, "-o SCENE.json would write {scene}"),
        }?)
    }

    fn read_level(&self) -> Result<levels::Import, Failure> {
        if self.sheet != SheetFlags::default() {
            return Err(bad_input(&self.file)("the options for frames and tracing are only for a .png file"));
        }
        let options = self.layer.iter().fold(Options::default(), Options::layer);
        let options = self.level.iter().fold(options, Options::level);
        let mut options = self.role.iter().fold(options, |options, (name, role)| options.role(name, *role));
        if let Some(project) = &self.project {
            // The option would take a relative path from the map's folder, and a shell means the current one.
            options = options.project(std::path::absolute(project).map_err(bad_input(project))?.to_string_lossy());
        }
        levels::Import::from_path(&self.file, &options).map_err(bad_input(&self.file))
    }

    fn read_sheet(&self) -> Result<levels::Import, Failure> {
        if !(self.layer.is_empty() && self.level.is_empty() && self.role.is_empty() && self.project.is_none()) {
            return Err(bad_input(&self.file)("--layer, --level, --role and --project are not for a sprite sheet"));
        }
        let sheet = TracedSheet::from_path(&self.file, &self.sheet.options());
        sheet.and_then(|sheet| sheet.to_import()).map_err(bad_input(&self.file))
    }

    /// Loads the scene, so that none is written that cannot be played. Returns how many nodes it has.
    fn check<D: SceneDimension>(&self, import: &levels::Import) -> Result<usize, Failure> {
        let world = Level::<D>::from_import(import).map_err(bad_input(&self.file))?.into_world();
        world.diagnostics().for_each(|problem| warn(format_args!("{}: {problem}", self.file.display())));
        Ok(world.nodes().count())
    }
}

fn refuse_source(output: &Path, import: &levels::Import) -> Result<(), Failure> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let is_source = import.sources().iter().any(|source| source.canonicalize().is_ok_and(|source| source == existing));
    // A scene under such a name is a slip that would cost someone's work.
    if is_source || detsim_levels::is_editor_file(&existing) {
        return Err(bad_input(output)("-o would overwrite an editor's file"));
    }
    Ok(())
}
