//! An SVG picture of captioned panels, side by side.

use std::fmt::Write;

use detsim::fixmath::{Fx, Vector};
use detsim::physics::{DebugLines, Dimension, World};

use crate::sheet::{WIDTH, document, hex};

/// The height of a picture, and the room round each panel's drawing, in its pixels.
const HEIGHT: f64 = 280.0;
const MARGIN: f64 = 16.0;
const CAPTION: f64 = 22.0;

/// To the right, down, and towards the viewer.
pub type Seen = [f64; 3];

/// 2D is seen as it is, and 3D from above and to the right.
pub fn see<V: Vector>(point: V) -> Seen {
    let [x, y, z] = [0, 1, 2].map(|axis| if axis < V::AXES { point.axis(axis).to_f64() } else { 0.0 });
    if V::AXES == 2 {
        return [x, y, 0.0];
    }
    let ((turn_sine, turn_cosine), (tilt_sine, tilt_cosine)) = (0.5_f64.sin_cos(), 0.5_f64.sin_cos());
    let towards = x * turn_sine + z * turn_cosine;
    [x * turn_cosine - z * turn_sine, towards * tilt_sine - y * tilt_cosine, towards * tilt_cosine + y * tilt_sine]
}

/// A line if it has two corners, and otherwise a filled polygon.
struct Figure {
    corners: Vec<Seen>,
    color: [u8; 3],
}

pub struct Panel {
    caption: &'static str,
    figures: Vec<Figure>,
}

impl Panel {
    pub fn new(caption: &'static str) -> Self {
        Self { caption, figures: Vec::new() }
    }

    /// Draws over what is there.
    pub fn add<V: Vector>(&mut self, corners: &[V], color: [u8; 3]) {
        self.figures.push(Figure { corners: corners.iter().copied().map(see).collect(), color });
    }

    /// Draws a world's debug lines.
    pub fn outline<D: Dimension>(mut self, world: &World<D>) -> Self {
        let mut batch = DebugLines::default();
        world.debug_lines(Fx::ONE, &mut batch);
        batch.lines().iter().for_each(|line| self.add(&[line.from, line.to], line.color.rgb()));
        self
    }

    /// Draws the triangles that face the viewer, far ones first, each shaded by its slope.
    pub fn solid(mut self, mut triangles: Vec<[detsim::d3::Vec3; 3]>, color: [u8; 3]) -> Self {
        let nearness = |corners: &[_; 3]| corners.iter().map(|&corner| see(corner)[2]).sum::<f64>();
        triangles.sort_by(|a, b| nearness(a).total_cmp(&nearness(b)));
        for corners @ [a, b, c] in triangles {
            let [right, down, towards] = see((b - a).normalized().cross((c - a).normalized()).normalized());
            let light = 0.35 + 0.65 * (0.55 * towards - 0.7 * down - 0.45 * right).max(0.0);
            if towards > 0.0 {
                self.add(&corners, color.map(|channel| (f64::from(channel) * light) as u8));
            }
        }
        self
    }

    /// Writes it at `left`, as tall as the picture allows and at most `widest`. Returns its width.
    fn write(&self, left: f64, widest: f64, svg: &mut String) -> Result<f64, std::fmt::Error> {
        let along = |axis: usize| self.figures.iter().flat_map(|figure| &figure.corners).map(move |seen| seen[axis]);
        let [least, most] = [(f64::MAX, f64::min as fn(f64, f64) -> f64), (f64::MIN, f64::max)]
            .map(|(start, pick)| [0, 1].map(|axis| along(axis).fold(start, pick)));
        let (size, room) = ([most[0] - least[0], most[1] - least[1]], HEIGHT - CAPTION - 2.0 * MARGIN);
        let scale = (room / size[1]).min(widest / size[0]);
        let origin = [left + MARGIN, MARGIN + (room - size[1] * scale) / 2.0];
        // One path holds each run of figures of one kind and color.
        let is_alike = |a: &Figure, b: &Figure| (a.color, a.corners.len()) == (b.color, b.corners.len());
        for run in self.figures.chunk_by(is_alike) {
            let color = hex(run[0].color);
            let fill = if run[0].corners.len() == 2 { String::new() } else { format!(r#" fill="{color}""#) };
            write!(svg, r#"<path stroke="{color}"{fill} d=""#)?;
            for (index, seen) in run.iter().flat_map(|figure| figure.corners.iter().enumerate()) {
                let [x, y] = [0, 1].map(|axis| origin[axis] + (seen[axis] - least[axis]) * scale);
                write!(svg, "{}{x:.1} {y:.1}", if index == 0 { 'M' } else { ' ' })?;
            }
            writeln!(svg, r#""/>"#)?;
        }
        let width = size[0] * scale + 2.0 * MARGIN;
        let (x, y) = (left + width / 2.0, HEIGHT - MARGIN + 2.0);
        writeln!(svg, r##"<text x="{x:.0}" y="{y}" fill="#dde1ea">{}</text>"##, self.caption)?;
        Ok(width)
    }
}

pub fn svg(panels: &[Panel]) -> Result<String, std::fmt::Error> {
    let (mut body, mut width) = (String::new(), 0.0);
    for panel in panels {
        width += panel.write(width, WIDTH / panels.len() as f64 - 2.0 * MARGIN, &mut body)?;
    }
    Ok(document(width, HEIGHT, &body))
}
