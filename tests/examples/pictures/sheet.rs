//! A diagram that is laid out by hand: lines, arrows, boxes and labels, in the picture's pixels with Y down.

use detsim::physics::DebugColor;

pub type Point = [f64; 2];
pub type Color = [u8; 3];

/// About as wide as GitHub shows a README.
pub const WIDTH: f64 = 840.0;

pub const INK: Color = [221, 225, 234];
pub const MUTED: Color = [160, 168, 182];
pub const RULE: Color = [52, 58, 68];
pub const PINK: Color = [255, 130, 210];
pub const GREEN: Color = DebugColor::Static.rgb();
pub const ORANGE: Color = DebugColor::Dynamic.rgb();
pub const BLUE: Color = DebugColor::Kinematic.rgb();
pub const CYAN: Color = DebugColor::Area.rgb();
pub const YELLOW: Color = DebugColor::Joint.rgb();
pub const RED: Color = [255, 105, 110];

/// From one baseline to the next.
pub const LINE_HEIGHT: f64 = 18.0;

/// A corner that is nearer than this to the line between its neighbors is left out, to save bytes.
const FLATNESS: f64 = 0.12;

#[derive(Clone, Copy)]
pub enum Pen {
    Solid(Color),
    Bold(Color),
    Dashed(Color),
    /// For an earlier pose, or a guide.
    Faint(Color),
    /// An outline with a see-through fill.
    Tinted(Color),
    Filled(Color),
}

impl Pen {
    fn color(self) -> Color {
        let (Self::Solid(color)
        | Self::Bold(color)
        | Self::Dashed(color)
        | Self::Faint(color)
        | Self::Tinted(color)
        | Self::Filled(color)) = self;
        color
    }

    fn attributes(self) -> String {
        let color = hex(self.color());
        let style = match self {
            Self::Solid(_) => String::new(),
            Self::Bold(_) => r#" stroke-width="2.4""#.into(),
            Self::Dashed(_) => r#" stroke-dasharray="3 5""#.into(),
            Self::Faint(_) => r#" opacity=".42""#.into(),
            Self::Tinted(_) => format!(r#" fill="{color}" fill-opacity=".16""#),
            Self::Filled(_) => format!(r#" fill="{color}""#),
        };
        format!(r#"stroke="{color}"{style}"#)
    }
}

pub fn hex(color: Color) -> String {
    format!("#{}", color.map(|channel| format!("{channel:02x}")).concat())
}

/// Wraps a drawing in its own dark background, so that it reads the same on a light page and a dark one.
pub fn document(width: f64, height: f64, body: &str) -> String {
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height}" viewBox="0 0 {width:.0} {height}" fill="none"
 stroke-linejoin="round" stroke-linecap="round" font-family="sans-serif" font-size="14" text-anchor="middle">
<rect width="100%" height="100%" fill="#1c2026"/>
{body}</svg>
"##
    )
}

/// Rounds to a tenth of a pixel. Adding zero turns −0 into 0.
fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

fn distance_to_segment(point: Point, from: Point, to: Point) -> f64 {
    let (along, offset) = ([to[0] - from[0], to[1] - from[1]], [point[0] - from[0], point[1] - from[1]]);
    let length_squared = (along[0] * along[0] + along[1] * along[1]).max(f64::MIN_POSITIVE);
    let share = ((offset[0] * along[0] + offset[1] * along[1]) / length_squared).clamp(0.0, 1.0);
    (offset[0] - share * along[0]).hypot(offset[1] - share * along[1])
}

/// The corners that show, by the Ramer–Douglas–Peucker algorithm.
fn simplified(points: &[Point]) -> Vec<Point> {
    let [first, inner @ .., last] = points else { return points.to_vec() };
    let distances = inner.iter().map(|&point| distance_to_segment(point, *first, *last));
    match (1..).zip(distances).max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((furthest, distance)) if distance > FLATNESS => {
            [&simplified(&points[..=furthest])[..], &simplified(&points[furthest..])[1..]].concat()
        }
        _ => vec![*first, *last],
    }
}

/// One polyline as path data. Relative steps are shorter to write, and are taken after rounding so that they add up.
fn path_data(points: &[Point]) -> String {
    let corners: Vec<Point> = simplified(points).into_iter().map(|point| point.map(tenths)).collect();
    let Some([x, y]) = corners.first() else { return String::new() };
    let step = |pair: &[Point]| format!("{} {}", tenths(pair[1][0] - pair[0][0]), tenths(pair[1][1] - pair[0][1]));
    let steps: Vec<String> = corners.windows(2).map(step).collect();
    format!("M{x} {y}{}{}", if steps.is_empty() { "" } else { "l" }, steps.join(" ").replace(" -", "-"))
}

pub struct Sheet {
    height: f64,
    body: String,
}

impl Sheet {
    pub fn new(height: f64) -> Self {
        Self { height, body: String::new() }
    }

    pub fn svg(&self) -> String {
        document(WIDTH, self.height, &format!("<g stroke-width=\"1.4\">\n{}</g>\n", self.body))
    }

    pub fn lines(&mut self, polylines: &[Vec<Point>], pen: Pen) {
        let data: String = polylines.iter().map(|points| path_data(points)).collect();
        if !data.is_empty() {
            self.body += &format!("<path {} d=\"{data}\"/>\n", pen.attributes());
        }
    }

    pub fn line(&mut self, points: &[Point], pen: Pen) {
        self.lines(&[points.to_vec()], pen);
    }

    /// A polyline with a head on its last point.
    pub fn arrow(&mut self, points: &[Point], pen: Pen) {
        self.line(points, pen);
        let [.., from, tip] = simplified(points)[..] else { return };
        let heading = (tip[1] - from[1]).atan2(tip[0] - from[0]);
        let barb = |turn: f64| [tip[0] - 8.0 * (heading + turn).cos(), tip[1] - 8.0 * (heading + turn).sin()];
        self.line(&[tip, barb(0.4), barb(-0.4), tip], Pen::Filled(pen.color()));
    }

    pub fn dot(&mut self, center: Point, radius: f64, color: Color) {
        let [x, y] = center.map(tenths);
        self.body += &format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"{radius}\" fill=\"{}\"/>\n", hex(color));
    }

    /// A rounded box, by its top left corner.
    pub fn block(&mut self, [x, y]: Point, [width, height]: Point, pen: Pen) {
        let place = format!(r#"x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}""#);
        self.body += &format!("<rect {place} rx=\"4\" {}/>\n", pen.attributes());
    }

    /// Lines of text that are centered on a point of the first one's baseline.
    pub fn text(&mut self, at: Point, text: &str, color: Color) {
        self.write(at, text, color, r#"font-size="13""#);
    }

    /// The same, but starting at the point.
    pub fn text_from(&mut self, at: Point, text: &str, color: Color) {
        self.write(at, text, color, r#"font-size="13" text-anchor="start""#);
    }

    /// A centered name, over a remark that may be empty.
    pub fn caption(&mut self, [x, y]: Point, name: &str, remark: &str) {
        self.write([x, y], name, INK, r#"font-weight="bold""#);
        self.text([x, y + LINE_HEIGHT + 1.0], remark, MUTED);
    }

    fn write(&mut self, [x, mut y]: Point, text: &str, color: Color, style: &str) {
        for line in text.lines() {
            let line = line.replace('&', "&amp;").replace('<', "&lt;");
            self.body += &format!("<text x=\"{x:.0}\" y=\"{y:.0}\" fill=\"{}\" {style}>{line}</text>\n", hex(color));
            y += LINE_HEIGHT;
        }
    }

    /// A centered row along the bottom, which says what each pen means.
    pub fn legend(&mut self, entries: &[(Pen, &str)]) {
        // The reader's font is unknown, so this allows for a wide one.
        let width = |label: &str| 50.0 + 7.2 * label.chars().count() as f64;
        let total: f64 = entries.iter().map(|(_, label)| width(label)).sum();
        let (mut x, y) = (((WIDTH - total) / 2.0 + 12.0).round(), self.height - 20.0);
        self.line(&[[16.0, y - 20.0], [WIDTH - 16.0, y - 20.0]], Pen::Solid(RULE));
        for &(pen, label) in entries {
            match pen {
                Pen::Tinted(_) | Pen::Faint(_) => self.block([x + 4.0, y - 7.0], [16.0, 14.0], pen),
                Pen::Filled(color) => self.dot([x + 14.0, y], 4.0, color),
                Pen::Solid(_) | Pen::Bold(_) | Pen::Dashed(_) => self.line(&[[x, y], [x + 20.0, y]], pen),
            }
            self.text_from([x + 27.0, y + 4.0], label, INK);
            x += width(label);
        }
    }
}
