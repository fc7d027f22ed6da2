//! Finding, reading and decoding the files of a level.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use detsim_formats::text;

use crate::error::{Context, Result, fail};
use crate::limits::{Budget, MAX_BYTES_READ, MAX_FILE_BYTES, MAX_FILES};

const PROJECT_EXTENSION: &str = "tiled-project";
/// The formats that only editors and modeling tools save.
const EDITOR_EXTENSIONS: &[&str] = &[
    "tmx",
    "tmj",
    "tsx",
    "tsj",
    "tx",
    "tj",
    "world",
    PROJECT_EXTENSION,
    "ldtk",
    "ldtkl",
    "obj",
    "mtl",
    "gltf",
    "glb",
    "bin",
    "glbin",
    "glbuf",
];
/// The files on the disk that a level may refer to have one of those, or one of these.
const GENERAL_EXTENSIONS: &[&str] = &["xml", "json"];

/// Whether a path ends as that of a map, a tileset, a model or a sprite sheet does, so that no scene should replace it.
pub fn is_editor_file(path: &Path) -> bool {
    let path = path.to_string_lossy();
    has_extension(&path, EDITOR_EXTENSIONS) || has_extension(&path, &["png"])
}

fn may_be_referred_to(path: &str) -> bool {
    has_extension(path, EDITOR_EXTENSIONS) || has_extension(path, GENERAL_EXTENSIONS)
}

/// Where the files of a level come from. Paths have `/` between folders.
pub trait Source {
    fn read(&mut self, path: &str) -> io::Result<Vec<u8>>;

    /// The names of the files in the same folder as the level's first, in any order.
    fn names_beside(&self, _first: &str) -> io::Result<Vec<String>> {
        Err(io::Error::other("a game's own reader has no list of files, so load it from the disk or from memory"))
    }

    /// The paths of the Tiled projects that are nearest to the level's first file, in any order.
    fn projects_near(&self, _first: &str) -> Vec<String> {
        Vec::new()
    }
}

impl<F: FnMut(&str) -> io::Result<Vec<u8>>> Source for F {
    fn read(&mut self, path: &str) -> io::Result<Vec<u8>> {
        self(path)
    }
}

/// Files in memory, by their paths.
pub struct Memory<'a>(BTreeMap<String, &'a [u8]>);

impl<'a> Memory<'a> {
    /// Of two files with one path, the first counts.
    pub fn new<B: AsRef<[u8]>>(files: &'a [(&str, B)]) -> Self {
        Self(files.iter().rev().map(|(path, bytes)| (resolve("", path), bytes.as_ref())).collect())
    }
}

impl Source for Memory<'_> {
    fn read(&mut self, path: &str) -> io::Result<Vec<u8>> {
        let found = self.0.get(&resolve("", path));
        found.map(|bytes| bytes.to_vec()).ok_or_else(|| io::Error::other("it is not among those given"))
    }

    fn names_beside(&self, first: &str) -> io::Result<Vec<String>> {
        let first = resolve("", first);
        let names = self.0.keys().filter_map(|path| Some(path.strip_prefix(folder_of(&first))?.to_owned()));
        Ok(names.filter(|name| !name.contains('/')).collect())
    }

    /// Those in the deepest folder that holds the file, or else all that were given.
    fn projects_near(&self, first: &str) -> Vec<String> {
        let first = resolve("", first);
        let nearness = |path: &str| first.starts_with(folder_of(path)).then(|| folder_of(path).len());
        let projects = || self.0.keys().filter(|path| has_extension(path, &[PROJECT_EXTENSION]));
        let nearest = projects().filter_map(|path| nearness(path)).max();
        projects().filter(|path| nearness(path) == nearest).cloned().collect()
    }
}

/// The disk, as seen from the folder of a level's first file. A stranger's map may name any path, so this is the guard.
pub struct Disk<'a> {
    first: &'a Path,
    /// The name of the first file, as the importers know it.
    pub name: String,
    /// The files that were read.
    pub sources: Vec<PathBuf>,
}

impl<'a> Disk<'a> {
    pub fn new(first: &'a Path) -> Self {
        Self { first, name: first.file_name().unwrap_or_default().to_string_lossy().into(), sources: Vec::new() }
    }

    fn folder(&self) -> &Path {
        self.first.parent().unwrap_or(self.first)
    }

    /// The files of some formats in a folder, which is given from the first file's.
    fn names_in(&self, folder: &str, extensions: &[&str]) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.folder().join(folder).read_dir()? {
            let entry = entry?;
            let name = entry.file_name().into_string().unwrap_or_default();
            // macOS leaves a `._` file beside each one that it copies or zips.
            if has_extension(&name, extensions) && !name.starts_with("._") && entry.path().is_file() {
                names.push(name);
            }
        }
        Ok(names)
    }
}

impl Source for Disk<'_> {
    fn read(&mut self, path: &str) -> io::Result<Vec<u8>> {
        // The game chose the first file, so that may have any name. The others are refused before the disk is touched.
        let source = if path == self.name { self.first.into() } else { self.folder().join(path) };
        if path != self.name && !may_be_referred_to(path) {
            return Err(io::Error::other(
                "its name does not end as that of a map, a tileset, a template or a model does",
            ));
        }
        // On Windows, even a look at such a path signs in to another machine.
        if path.starts_with("//") {
            return Err(io::Error::other("it is a network path"));
        }
        let target = source.canonicalize()?;
        let is_level_file = may_be_referred_to(&target.to_string_lossy()) || target.extension() == source.extension();
        if !is_level_file && target.is_file() {
            return Err(io::Error::other("it is a link to a file of another format"));
        }
        read_from_disk(&target).inspect(|_| self.sources.push(source))
    }

    fn names_beside(&self, _first: &str) -> io::Result<Vec<String>> {
        self.names_in(".", &[EDITOR_EXTENSIONS, GENERAL_EXTENSIONS].concat())
    }

    /// Those in the first folder that has any, going up from the file's own.
    fn projects_near(&self, _first: &str) -> Vec<String> {
        let depth = self.folder().join(".").canonicalize().map_or(0, |folder| folder.ancestors().count());
        let projects_in = |folder: String| -> Vec<String> {
            let names = self.names_in(&format!("{folder}."), &[PROJECT_EXTENSION]).unwrap_or_default();
            names.iter().map(|name| format!("{folder}{name}")).collect()
        };
        (0..depth).map(|steps| projects_in("../".repeat(steps))).find(|found| !found.is_empty()).unwrap_or_default()
    }
}

/// A source, within the limits.
pub struct Files<'a> {
    source: &'a mut dyn Source,
    count: Budget,
    bytes: Budget,
}

impl<'a> Files<'a> {
    pub fn new(source: &'a mut dyn Source) -> Self {
        Self { source, count: Budget::new(MAX_FILES, "files"), bytes: Budget::new(MAX_BYTES_READ, "bytes of files") }
    }

    /// Sorted, since a folder's own order differs between machines.
    pub fn names_beside(&self, first: &str) -> io::Result<Vec<String>> {
        self.source.names_beside(first).map(sorted)
    }

    pub fn projects_near(&self, first: &str) -> Vec<String> {
        sorted(self.source.projects_near(first))
    }

    pub fn read(&mut self, path: &str) -> Result<Vec<u8>> {
        self.count.spend(1)?;
        let bytes = self.source.read(path).within(|| "cannot read the file")?;
        if bytes.len() > MAX_FILE_BYTES {
            fail!("the file is over {} MiB", MAX_FILE_BYTES >> 20);
        }
        self.bytes.spend(bytes.len()).map(|()| bytes)
    }

    /// Gives a file's text to `parse`.
    pub fn parse<T>(&mut self, path: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let text = normalize(&text::decode(&self.read(path)?)?);
        if text.trim().is_empty() {
            fail!("the file is empty");
        }
        parse(&text)
    }

    /// Parses a file that another one named, and that should be a `format`, whose text has one of the `signs`.
    ///
    /// It may be any file on the machine, and a parser's message may quote it. So only a file with a sign gets one.
    pub fn parse_named<T>(
        &mut self,
        path: &str,
        (format, signs): (&str, &[&str]),
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<T> {
        self.parse(path, |text| match parse(text) {
            Err(_) if !signs.iter().any(|sign| text.contains(sign)) => fail!("the file is not {format}"),
            parsed => parsed,
        })
    }

    /// The text of a file whose format has no set encoding.
    pub fn read_lossy(&mut self, path: &str) -> Result<String> {
        Ok(normalize(&text::decode_lossy(&self.read(path)?)))
    }
}

/// A checkout's line ends must not change a level's names or properties.
fn normalize(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort_unstable();
    names
}

/// Whether a path ends in a dot and one of these, in any case.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}

/// With its last separator; empty for a bare name.
fn folder_of(path: &str) -> &str {
    path.rfind(['/', '\\']).map_or("", |end| &path[..=end])
}

pub fn read_from_disk(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    // A map may name a pipe or a device, and opening one could wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES as u64 {
        return Err(io::Error::other(format!("the file is over {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// The path that the file at `from` means by `reference`.
pub fn resolve(from: &str, reference: &str) -> String {
    let is_absolute = matches!(reference.as_bytes(), [b'/' | b'\\', ..] | [_, b':', ..]);
    let folder = if is_absolute { "" } else { folder_of(from) };
    let joined = [folder, reference].concat();
    let mut parts = Vec::new();
    for part in joined.split(['/', '\\']) {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, ".." | "")) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
