//! What the importer makes of an isometric and a hexagonal Tiled map.

use detsim::d2::*;
use detsim::levels::{Level, Options};

use crate::Outcome;
use crate::camera::Camera;
use crate::sheet::*;

/// The objects are a square and a circle on the map's own axes.
const ISOMETRIC: &str = r#"
<map orientation="isometric" width="5" height="5" tilewidth="64" tileheight="32">
  <tileset firstgid="1" name="tiles" tilewidth="64" tileheight="32"><tile id="1" type="Water"/></tileset>
  <layer name="Walls" width="5" height="5">
    <data encoding="csv">1,1,1,1,1, 1,0,0,0,0, 1,0,0,0,0, 1,0,0,0,2, 1,0,0,2,2</data>
  </layer>
  <objectgroup name="Things">
    <object id="1" x="46" y="92" width="32" height="32">
      <properties><property name="physics" value="rigid"/></properties>
    </object>
    <object id="2" x="76" y="42" width="38" height="38">
      <properties><property name="physics" value="rigid"/></properties><ellipse/>
    </object>
  </objectgroup>
</map>"#;

const HEXAGONAL: &str = r#"
<map orientation="hexagonal" staggeraxis="y" staggerindex="odd" hexsidelength="24"
     width="7" height="4" tilewidth="42" tileheight="48">
  <tileset firstgid="1" name="tiles" tilewidth="42" tileheight="48"><tile id="1" type="Water"/></tileset>
  <layer name="Walls" width="7" height="4">
    <data encoding="csv">1,1,1,1,1,1,1, 1,0,0,0,0,0,1, 1,0,0,0,0,0,1, 1,1,2,2,2,1,1</data>
  </layer>
  <objectgroup name="Things">
    <object id="1" x="96" y="62" width="32" height="32">
      <properties><property name="physics" value="rigid"/></properties>
    </object>
    <object id="2" x="180" y="59" width="38" height="38">
      <properties><property name="physics" value="rigid"/></properties><ellipse/>
    </object>
  </objectgroup>
</map>"#;

pub fn draw() -> Outcome<Sheet> {
    let mut sheet = Sheet::new(300.0);
    let maps = [
        (215.0, ISOMETRIC, "Isometric", "a square and a circle follow the grid's axes"),
        (625.0, HEXAGONAL, "Hexagonal", "they keep their shapes"),
    ];
    for (x, text, name, remark) in maps {
        let level = Level::<D2>::from_memory(&[("map.tmx", text)], &Options::default())?;
        let middle = level.maps().next().ok_or("the level has no map")?.center();
        let scale = 1.15;
        let origin = Camera::new([x, 110.0], scale).at(-middle);
        Camera::new(origin, scale).draw(&mut sheet, level.world());
        sheet.caption([x, 226.0], name, remark);
    }
    sheet.legend(&[
        (Pen::Tinted(GREEN), "solid cell"),
        (Pen::Tinted(CYAN), "area cell"),
        (Pen::Tinted(ORANGE), "rigid body"),
    ]);
    Ok(sheet)
}
