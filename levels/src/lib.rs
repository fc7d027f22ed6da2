//! Turns Tiled, LDtk, glTF and Wavefront OBJ files into detsim scenes, reading every number exactly.
//!
//! Games use it through `detsim::levels`, which also builds the world. `docs/levels.md` says what becomes what.

mod builder;
mod error;
mod files;
mod fill;
mod grid;
mod json;
mod lattice;
mod ldtk;
mod limits;
mod meshes;
mod object;
mod options;
mod outline;
mod polygon;
mod report;
mod roles;
pub mod scene;
pub mod sheet;
mod tiled;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use builder::SceneBuilder;
pub use error::ImportError;
use error::{Result, fail};
pub use files::is_editor_file;
use files::{Disk, Files, Memory, Source};
use json::{Json, LevelValue};
pub use options::{Options, Role};
pub use report::{LayerReport, Report};
use scene::Scene;

/// A level as a scene, with an account of what went into it.
#[derive(Clone, Debug)]
pub struct Import {
    scene: Scene,
    /// A game that only loads the level never needs it.
    scene_text: OnceLock<String>,
    report: Report,
    sources: Vec<PathBuf>,
}

impl PartialEq for Import {
    fn eq(&self, other: &Self) -> bool {
        self.scene == other.scene && self.report == other.report && self.sources == other.sources
    }
}

impl Eq for Import {}

impl Import {
    /// Imports a file on disk, and those that it refers to.
    ///
    /// It follows references only to regular files whose names end as those of its formats do, also after any link.
    ///
    /// # Errors
    ///
    /// As for [`Import::from_files`].
    pub fn from_path(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let mut disk = Disk::new(path.as_ref());
        let import = Self::from_source(&disk.name.clone(), options, &mut disk)?;
        Ok(Self { sources: disk.sources, ..import })
    }

    /// Imports the first of some files, each a path and its contents. The rest are what it refers to, and its project.
    ///
    /// # Errors
    ///
    /// As for [`Import::from_files`], where a file that is not among `files` cannot be read.
    pub fn from_memory<B: AsRef<[u8]>>(files: &[(&str, B)], options: &Options) -> Result<Self> {
        let Some((first, _)) = files.first() else { fail!("no file was given") };
        Self::from_source(first, options, &mut Memory::new(files))
    }

    /// Imports the file that `read` gives for `path`.
    ///
    /// `read` is also asked for tilesets, templates and level files. Their paths are joined to the folder of the file
    /// that names them, with `/` between folders and with `.` and `..` resolved as far as they can be.
    /// No folder is listed, so a Tiled project must be named in `options`, and a world cannot have patterns.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, is damaged, uses what is not supported or is over a limit, or if a name in `options`
    /// matches nothing.
    pub fn from_files<B: AsRef<[u8]>>(
        path: &str,
        options: &Options,
        mut read: impl FnMut(&str) -> io::Result<B>,
    ) -> Result<Self> {
        let mut read = |path: &str| read(path).map(|bytes| bytes.as_ref().to_vec());
        Self::from_source(path, options, &mut read)
    }

    fn from_source(path: &str, options: &Options, source: &mut dyn Source) -> Result<Self> {
        let (scene, report) = import(path, options, &mut Files::new(source))?.finish()?;
        Ok(Self { scene, scene_text: OnceLock::new(), report, sources: Vec::new() })
    }

    /// The text of the scene file.
    pub fn scene(&self) -> &str {
        self.scene_text.get_or_init(|| self.scene.to_string())
    }

    /// The scene as values, for `detsim` to load.
    #[doc(hidden)]
    pub fn typed_scene(&self) -> &Scene {
        &self.scene
    }

    /// 2 for Tiled and LDtk, and 3 for glTF and OBJ.
    pub fn dimension(&self) -> u32 {
        self.scene.dimension
    }

    /// The files that [`Import::from_path`] read, for a build script or a hot reload to watch.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    /// What was imported and what was skipped.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

fn import<'a>(path: &str, options: &'a Options, files: &mut Files<'_>) -> Result<SceneBuilder<'a>> {
    if meshes::is_mesh_file(path) {
        let mut scene = SceneBuilder::new(3, options);
        meshes::import(path, files, &mut scene)?;
        return Ok(scene);
    }
    let mut scene = SceneBuilder::new(2, options);
    let root = files.parse(path, parse_level)?;
    if ["levels", "worlds", "layerInstances"].iter().any(|key| root.get(key).is_some()) {
        ldtk::import(&root, path, files, &mut scene)?;
    } else {
        tiled::import(&root, path, files, &mut scene)?;
    }
    Ok(scene)
}

fn parse_level(text: &str) -> Result<Json> {
    if !text.trim_start().starts_with(['<', '{', '/']) {
        fail!(
            "the file is not a Tiled map or world, an LDtk project or level, or a glTF or Wavefront model whose name ends in .gltf, .glb or .obj"
        );
    }
    tiled::parse_document(text)
}
