//! Tiled maps, in XML or JSON.

mod assets;
mod cells;
mod objects;
mod properties;
mod xml;

use detsim_fixmath::{Fx, Vec2, Vector, vec2};

use self::assets::{Assets, ID_BITS, Tilesets};
use self::properties::read_properties;
use crate::builder::{BODY_KEYS, SceneBuilder};
use crate::error::{Context, Result, fail, quote};
use crate::files::Files;
use crate::grid::{Cells, Kind, add_cells};
use crate::json::{self, Json, LevelValue, each};
use crate::limits::{Budget, MAX_NODES, check_name};
use crate::object::{Layer, add_level};
use crate::roles::{self, Purpose};
use crate::{LayerReport, Role};

pub fn parse_document(text: &str) -> Result<Json> {
    if text.trim_start().starts_with('<') { xml::parse(text) } else { json::parse(text) }
}

fn expect_type(root: &Json, expected: &str) -> Result<()> {
    match root.name("type")? {
        found if found == expected => Ok(()),
        // Old JSON files do not say what they are.
        "" if root.get(if expected == "template" { "object" } else { "tilewidth" }).is_some() => Ok(()),
        "" => fail!("the file is not a Tiled {expected}{}", if expected == "map" { " or an LDtk file" } else { "" }),
        found => fail!("expected a Tiled {expected}, and the file holds a {}", quote(found)),
    }
}

/// Tiled 1.9 alone writes an object's or a tile's `type` as `class`.
fn class_of(json: &Json) -> Result<&str> {
    json.name(if json.get("class").is_some() { "class" } else { "type" })
}

/// A layer, with what its groups pass down.
#[derive(Clone)]
struct Entry<'a> {
    json: &'a Json,
    layer: Layer<'a>,
    purpose: Purpose,
    is_asked_for: Option<bool>,
    given_role: Option<Role>,
}

/// Lists groups before their contents.
fn flatten<'a>(
    parent: &Entry<'a>,
    entries: &mut Vec<Entry<'a>>,
    count: &mut Budget,
    scene: &mut SceneBuilder<'_>,
) -> Result<()> {
    each(parent.json, "layers", ("layer", "name"), |json| {
        count.spend(1)?;
        let name = json.name("name")?;
        let class = json.name("class")?;
        let properties = read_properties(json)?;
        let path = if parent.layer.path.is_empty() { name.into() } else { format!("{}/{name}", parent.layer.path) };
        let mut settings = scene.inherit(&parent.layer.settings)?;
        settings.extend(
            BODY_KEYS.into_iter().filter_map(|key| Some((key.into(), roles::property(&properties, key)?.clone()))),
        );
        let parallax = [json.optional("parallaxx", Json::as_number)?, json.optional("parallaxy", Json::as_number)?];
        let is_backdrop =
            parallax.iter().flatten().any(|factor| *factor != Fx::ONE) || parent.purpose == Purpose::Decoration;
        let purpose = match Purpose::of(&[name, class], &properties)? {
            // Lava in the distance is no hazard.
            Purpose::Unknown | Purpose::Special if is_backdrop && roles::role_in_properties(&properties)?.is_none() => {
                Purpose::Decoration
            }
            Purpose::Unknown => parent.purpose,
            own @ (Purpose::Collision | Purpose::Special | Purpose::Decoration) => own,
        };
        let role_in_name =
            if json.name("type")? == "objectgroup" { roles::role_in_name } else { roles::cell_role_in_name };
        let role = roles::role_in_properties(&properties)?.or(role_in_name(class)).or(role_in_name(name));
        let origin = parent.layer.origin + json.coordinates("offsetx", "offsety")?;
        let entry = Entry {
            json,
            purpose,
            is_asked_for: scene.is_asked_for(&[name, check_name(&path)?]).max(parent.is_asked_for),
            given_role: scene.given_role(&[&path, name, class]).or(parent.given_role),
            layer: Layer {
                name,
                path,
                class,
                level: "",
                origin,
                properties,
                settings,
                role: role.or(parent.layer.role),
            },
        };
        entries.push(entry.clone());
        flatten(&entry, entries, count, scene)
    })
}

struct Importer<'a, 'b> {
    path: &'a str,
    assets: Assets<'a, 'b>,
    tilesets: Tilesets,
    cell_size: Vec2,
    is_infinite: bool,
    any_is_collision: bool,
}

pub fn import(map: &Json, path: &str, files: &mut Files<'_>, scene: &mut SceneBuilder<'_>) -> Result<()> {
    expect_type(map, "map")?;
    scene.refuse_levels()?;
    let orientation = map.require("orientation", Json::as_text)?;
    if orientation != "orthogonal" {
        fail!("the map is {}, and only orthogonal maps are supported", quote(orientation));
    }
    let cell_size =
        vec2(map.require("tilewidth", Json::as_coordinate)?, map.require("tileheight", Json::as_coordinate)?);
    let mut assets = Assets::new(files);
    let tilesets = assets.tilesets(map.items("tilesets")?, path, scene)?;
    let size = map.coordinates("width", "height")?.scaled(cell_size);
    add_level("map", map.name("class")?, [Vec2::ZERO, size], read_properties(map)?, scene)?;

    let root =
        Entry { json: map, layer: Layer::default(), purpose: Purpose::Unknown, is_asked_for: None, given_role: None };
    let mut entries = Vec::new();
    flatten(&root, &mut entries, &mut Budget::new(MAX_NODES, "layers"), scene)?;
    let is_collision =
        |entry: &Entry<'_>| entry.purpose == Purpose::Collision && entry.json.name("type") == Ok("tilelayer");
    let any_is_collision = entries.iter().any(is_collision);
    if scene.options.layers.is_empty() {
        scene.note(roles::describe_choice("tile", any_is_collision))?;
    }
    let is_infinite = map.optional("infinite", Json::as_flag)?.unwrap_or(false);
    let mut importer = Importer { path, assets, tilesets, cell_size, is_infinite, any_is_collision };
    for entry in &entries {
        importer.add_layer(entry, scene).within(|| format!("layer {}", quote(&entry.layer.path)))?;
    }
    Ok(())
}

impl Importer<'_, '_> {
    fn add_layer(&mut self, entry: &Entry<'_>, scene: &mut SceneBuilder<'_>) -> Result<()> {
        let Entry { json, layer, is_asked_for, .. } = entry;
        let skipped = |count, unit, reason| LayerReport::skipped(&layer.path, count, unit, reason);
        match json.require("type", Json::as_text)? {
            "tilelayer" => self.add_tiles(entry, scene),
            "objectgroup" if *is_asked_for == Some(false) => {
                scene.account_for(skipped(json.items("objects")?.len(), "object", "not named"))
            }
            "objectgroup" => {
                layer.add_node(scene)?;
                let is_decoration = entry.purpose == Purpose::Decoration && is_asked_for.is_none();
                let layer = &Layer { role: layer.role.or(is_decoration.then_some(Role::Marker)), ..layer.clone() };
                let mut report = LayerReport::imported(&layer.path, "object");
                each(json, "objects", ("object", "id"), |object| {
                    self.add_object(object, layer, entry.given_role, scene).map(|role| report.add(role, 1))
                })?;
                scene.account_for(report)
            }
            "imagelayer" => scene.account_for(skipped(1, "image", "images do not collide")),
            "group" if *is_asked_for == Some(false) => Ok(()),
            "group" => layer.add_node(scene),
            other => fail!("layers of type {} are not supported", quote(other)),
        }
    }

    fn add_tiles(&self, entry: &Entry<'_>, scene: &mut SceneBuilder<'_>) -> Result<()> {
        let mut parts = cells::read_parts(entry.json, self.is_infinite, scene)?;
        // A flip without a tile is an empty cell.
        let gids = parts.iter_mut().flat_map(|part| &mut part.numbers);
        gids.filter(|gid| **gid & ID_BITS == 0).for_each(|gid| *gid = 0);
        let by_default = entry.purpose.skip_reason(self.any_is_collision).filter(|_| entry.given_role.is_none());
        if let Some(reason) = entry.is_asked_for.map_or(by_default, |is_so| (!is_so).then_some("not named")) {
            let count = parts.iter().flat_map(Cells::filled).count();
            return scene.account_for(LayerReport::skipped(&entry.layer.path, count, "cell", reason));
        }
        let cells = if parts.len() == 1 && !self.is_infinite { parts.remove(0) } else { Cells::merged(&parts, scene)? };
        let kind_of = |gid, scene: &mut SceneBuilder<'_>| self.kind_of(gid, entry, scene);
        add_cells(&entry.layer, (&cells, self.cell_size), kind_of, scene)
    }

    fn kind_of(&self, gid: u32, entry: &Entry<'_>, scene: &mut SceneBuilder<'_>) -> Result<Kind> {
        let used = self.tilesets.find(gid)?;
        let id = gid & ID_BITS;
        let size = if used.set.fits_grid { self.cell_size } else { used.size() };
        let mut kind =
            Kind { data: id, parts: used.parts(vec2(0, self.cell_size.y), size, &mut scene.steps)?, ..Kind::default() };
        if let Some(tile) = used.tile() {
            kind.class = tile.class.clone();
            kind.properties = scene.inherit(&tile.properties)?;
        }
        let given = scene.given_role(&[&kind.class, &id.to_string()]).or(entry.given_role);
        let stated = roles::role_in_properties(&kind.properties).within(|| format!("tile {id}"))?;
        let own = stated.or(roles::cell_role_in_name(&kind.class));
        // A solid tile on a layer of one-way floors or areas is one of those.
        let special = entry.layer.role.filter(|role| matches!(role, Role::OneWay | Role::Area));
        let is_solid = own.is_some() || used.set.is_solid_by_default || !kind.parts.is_empty();
        let by_default = if is_solid { Role::Solid } else { Role::Marker };
        kind.role = given.or(own.filter(|role| *role != Role::Solid)).or(special).or(Some(by_default));
        Ok(kind)
    }
}
