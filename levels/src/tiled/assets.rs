//! Tilesets and templates, each read once.
//!
//! No reference can lead in a circle: a tileset's file may not name another, nor a template another, and a template
//! that a tileset uses lends only its figure.

use std::collections::BTreeMap;
use std::rc::Rc;

use detsim_fixmath::{Fx, Vec2, Vector, vec2};

use super::objects::Drawn;
use super::properties::read_properties;
use super::{class_of, expect_type, parse_document};
use crate::builder::SceneBuilder;
use crate::error::{Context, Result, fail, quote};
use crate::files::{Files, resolve};
use crate::json::{Json, LevelValue, Map, each};
use crate::limits::Budget;
use crate::outline::Outline;
use crate::{Role, roles};

const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;
/// The bit below the flips turns hexagons, and is to be cleared on other maps too.
pub const ID_BITS: u32 = (1 << 28) - 1;

#[derive(Default)]
pub struct Tile {
    pub class: String,
    pub properties: Map,
    /// Its own image's size, in a collection of images.
    size: Option<Vec2>,
    /// From the image's top left corner, and whether each is one-way.
    parts: Vec<(Outline, bool)>,
}

pub struct Tileset {
    tile_size: Vec2,
    pub offset: Vec2,
    /// Where an object's position lies in its box, from 0 to 1.
    pub alignment: Vec2,
    /// Whether its tiles are drawn at the size of the map's cells.
    pub fits_grid: bool,
    keeps_aspect: bool,
    /// Whether a tile that has no shapes and says nothing fills its cell.
    pub is_solid_by_default: bool,
    tiles: BTreeMap<u32, Tile>,
}

/// One use of a tile, with its flips.
pub struct TileUse {
    pub set: Rc<Tileset>,
    /// Within its set.
    pub id: u32,
    pub gid: u32,
}

impl TileUse {
    pub fn tile(&self) -> Option<&Tile> {
        self.set.tiles.get(&self.id)
    }

    pub fn size(&self) -> Vec2 {
        self.tile().and_then(|tile| tile.size).unwrap_or(self.set.tile_size)
    }

    /// Its shapes when it is drawn at `size` with its bottom left corner at `corner`.
    pub fn parts(&self, corner: Vec2, size: Vec2, steps: &mut Budget) -> Result<Vec<(Outline, bool)>> {
        const STEPS_PER_POINT: usize = 32;
        let image = self.size();
        let parts = self.tile().map_or(&[][..], |tile| &tile.parts);
        steps.spend(parts.iter().map(|(outline, _)| (outline.points().len() + 1) * STEPS_PER_POINT).sum())?;
        let drawn = match (self.set.keeps_aspect, size.x.mul_wide(image.y) < size.y.mul_wide(image.x)) {
            (false, _) => size,
            (true, true) => image.mul_ratio(size.x, image.x),
            (true, false) => image.mul_ratio(size.y, image.y),
        };
        let scaled = |point: Vec2| Vec2::from_fn(|axis| point.axis(axis).mul_div(drawn.axis(axis), image.axis(axis)));
        let swap = |point: Vec2| if self.gid & FLIP_DIAGONAL == 0 { point } else { vec2(point.y, point.x) };
        let place = |point: Vec2| {
            let point = swap(scaled(point) + (size - drawn) / 2);
            let size = swap(size);
            let x = if self.gid & FLIP_X == 0 { point.x } else { size.x - point.x };
            let y = if self.gid & FLIP_Y == 0 { point.y } else { size.y - point.y };
            corner + scaled(self.set.offset) + vec2(x, y - size.y)
        };
        Ok(parts.iter().map(|(outline, is_one_way)| (outline.placed(place), *is_one_way)).collect())
    }
}

/// Tilesets by their first global id.
#[derive(Default)]
pub struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

impl Tilesets {
    pub fn find(&self, gid: u32) -> Result<TileUse> {
        let id = gid & ID_BITS;
        let Some((first, set)) = self.0.range(..=id).next_back() else { fail!("tile {id} is in no tileset") };
        Ok(TileUse { set: set.clone(), id: id - first, gid })
    }
}

pub struct Template {
    path: String,
    pub object: Json,
    pub properties: Map,
    tileset: Option<Json>,
}

pub struct Assets<'a, 'b> {
    files: &'a mut Files<'b>,
    tilesets: BTreeMap<String, Rc<Tileset>>,
    templates: BTreeMap<String, Rc<Template>>,
}

fn read_alignment(word: &str) -> Result<Vec2> {
    let (column, row) = match word {
        "topleft" => (0, 0),
        "top" => (1, 0),
        "topright" => (2, 0),
        "left" => (0, 1),
        "center" => (1, 1),
        "right" => (2, 1),
        "bottomleft" | "unspecified" | "" => (0, 2),
        "bottom" => (1, 2),
        "bottomright" => (2, 2),
        _ => fail!("unknown object alignment {}", quote(word)),
    };
    Ok(vec2(column, row) / 2)
}

impl<'a, 'b> Assets<'a, 'b> {
    pub fn new(files: &'a mut Files<'b>) -> Self {
        Self { files, tilesets: BTreeMap::new(), templates: BTreeMap::new() }
    }

    fn document(&mut self, path: &str, kind: &str) -> Result<Json> {
        let root = self.files.parse(path, parse_document)?;
        expect_type(&root, kind).map(|()| root)
    }

    /// The tilesets that the file at `from` lists.
    pub fn tilesets(&mut self, list: &[Json], from: &str, scene: &mut SceneBuilder<'_>) -> Result<Tilesets> {
        let mut all = Tilesets::default();
        for entry in list {
            let name = entry.name("name")?;
            let source = entry.name("source")?;
            let set = if source.is_empty() {
                Rc::new(self.read_tileset(entry, from, scene).within(|| format!("tileset {}", quote(name)))?)
            } else {
                let path = resolve(from, source);
                self.external_tileset(&path, scene).within(|| format!("tileset {}", quote(&path)))?
            };
            all.0.insert(entry.require("firstgid", Json::as_integer).within(|| "a tileset")?, set);
        }
        Ok(all)
    }

    fn external_tileset(&mut self, path: &str, scene: &mut SceneBuilder<'_>) -> Result<Rc<Tileset>> {
        if !self.tilesets.contains_key(path) {
            let json = self.document(path, "tileset")?;
            if json.get("source").is_some() {
                fail!("a tileset's file may not refer to another");
            }
            let set = self.read_tileset(&json, path, scene)?;
            self.tilesets.insert(path.into(), Rc::new(set));
        }
        Ok(self.tilesets[path].clone())
    }

    fn read_tileset(&mut self, json: &Json, path: &str, scene: &mut SceneBuilder<'_>) -> Result<Tileset> {
        let mut tiles = BTreeMap::new();
        each(json, "tiles", ("tile", "id"), |tile| {
            tiles.insert(tile.require("id", Json::as_integer)?, self.read_tile(tile, path, scene)?);
            Ok(())
        })?;
        let marks_solids = tiles.values().any(|tile: &Tile| roles::solid_flag(&tile.properties) == Some(true));
        let tile_size = json.coordinates("tilewidth", "tileheight")?;
        if tiles.values().any(|tile| !tile.parts.is_empty() && !is_positive(tile.size.unwrap_or(tile_size))) {
            fail!("`tilewidth` and `tileheight` must be positive");
        }
        Ok(Tileset {
            tile_size,
            offset: json.optional("tileoffset", |offset| offset.coordinates("x", "y"))?.unwrap_or(Vec2::ZERO),
            alignment: read_alignment(json.name("objectalignment")?)?,
            fits_grid: json.name("tilerendersize")? == "grid",
            keeps_aspect: json.name("fillmode")? == "preserve-aspect-fit",
            is_solid_by_default: roles::solid_flag(&read_properties(json)?).unwrap_or(!marks_solids),
            tiles,
        })
    }

    fn read_tile(&mut self, json: &Json, path: &str, scene: &mut SceneBuilder<'_>) -> Result<Tile> {
        let mut parts = Vec::new();
        let mut has_others = false;
        if let Some(group) = json.get("objectgroup") {
            each(group, "objects", ("object", "id"), |object| {
                let drawn = Drawn::read(object, self.template_of(object, path)?, scene)?;
                let role = roles::role_in_properties(&drawn.properties)?.or(roles::role_in_name(&drawn.class));
                match drawn.outline.filter(|_| !matches!(role, Some(Role::Area | Role::Marker))) {
                    Some(outline) => {
                        let outline = outline.turned(drawn.degrees).placed(|point| point + drawn.position);
                        parts.push((outline, role == Some(Role::OneWay)));
                    }
                    None => has_others = true,
                }
                Ok(())
            })?;
        }
        if has_others {
            scene.note("skipped the points, areas and markers that are drawn inside tiles".into())?;
        }
        // A tile may show a part of its image.
        let sizes = [json.coordinates("width", "height")?, json.coordinates("imagewidth", "imageheight")?];
        let size = sizes.into_iter().find(|size| is_positive(*size));
        Ok(Tile { class: class_of(json)?.into(), properties: read_properties(json)?, size, parts })
    }

    /// The template of an object in the file at `from`.
    pub fn template_of(&mut self, object: &Json, from: &str) -> Result<Option<Rc<Template>>> {
        let path = match object.name("template")? {
            "" => return Ok(None),
            reference => resolve(from, reference),
        };
        if !self.templates.contains_key(&path) {
            let template = self.read_template(&path).within(|| format!("template {}", quote(&path)))?;
            self.templates.insert(path.clone(), Rc::new(template));
        }
        Ok(self.templates.get(&path).cloned())
    }

    fn read_template(&mut self, path: &str) -> Result<Template> {
        let json = self.document(path, "template")?;
        let object = json.require("object", Ok)?.clone();
        let tileset = json.get("tileset").cloned();
        if object.get("template").is_some() {
            fail!("a template may not use a template");
        }
        if tileset.as_ref().is_some_and(|tileset| tileset.name("source").is_ok_and(str::is_empty)) {
            fail!("a template's tileset must be in a file of its own");
        }
        Ok(Template { path: path.into(), properties: read_properties(&object)?, object, tileset })
    }

    /// A template's tile, which is numbered by the template's own tileset.
    pub fn tile_of(&mut self, template: &Template, scene: &mut SceneBuilder<'_>) -> Result<Option<TileUse>> {
        let mut find =
            |gid: &Json| self.tilesets(template.tileset.as_slice(), &template.path, scene)?.find(gid.as_integer()?);
        template.object.get("gid").map(&mut find).transpose().within(|| format!("template {}", quote(&template.path)))
    }
}

fn is_positive(size: Vec2) -> bool {
    size.x.min(size.y) > Fx::ZERO
}
