//! The few kinds of chart that we draw, as SVG.

use plotters::coord::Shift;
use plotters::prelude::*;

const PANEL: (u32, u32) = (440, 280);
const BINS: usize = 36;

/// Colours that stay apart for colour-blind readers (Okabe and Ito).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are colours")]
pub enum Colour {
    Blue,
    Orange,
    Green,
    Grey,
    Black,
}

impl Colour {
    fn mix(self, opacity: f64) -> RGBAColor {
        let (red, green, blue) = match self {
            Self::Blue => (0, 114, 178),
            Self::Orange => (213, 94, 0),
            Self::Green => (0, 158, 115),
            Self::Grey => (120, 120, 120),
            Self::Black => (0, 0, 0),
        };
        RGBAColor(red, green, blue, opacity)
    }
}

type Points = Vec<(f64, f64)>;

#[derive(Clone, Debug)]
enum Mark {
    Line { points: Points, thin: bool },
    Area(Points),
    Histogram(Vec<f64>),
    Rule(f64),
}

/// One pair of axes, and what is drawn on it.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    title: String,
    axis: String,
    /// Each mark with its colour and its entry in the legend, which may be empty.
    marks: Vec<(Mark, Colour, String)>,
}

impl Chart {
    /// An empty chart with a title, and a label for the horizontal axis.
    pub fn new(title: impl Into<String>, axis: impl Into<String>) -> Self {
        Self { title: title.into(), axis: axis.into(), marks: Vec::new() }
    }

    fn with(mut self, mark: Mark, colour: Colour, label: &str) -> Self {
        self.marks.push((mark, colour, label.to_owned()));
        self
    }

    /// Adds a line. An empty `label` stays out of the legend.
    pub fn line(self, points: Points, colour: Colour, label: &str) -> Self {
        self.with(Mark::Line { points, thin: false }, colour, label)
    }

    /// Adds a faint line, as one of many.
    pub fn thread(self, points: Points, colour: Colour) -> Self {
        self.with(Mark::Line { points, thin: true }, colour, "")
    }

    /// Shades the region between two lines.
    pub fn band(self, low: Points, high: Points, colour: Colour) -> Self {
        self.with(Mark::Area(low.into_iter().chain(high.into_iter().rev()).collect()), colour, "")
    }

    /// Adds a histogram, as shares of `values`. All of a chart's histograms have the same bins.
    pub fn histogram(self, values: &[f64], colour: Colour, label: &str) -> Self {
        self.with(Mark::Histogram(values.to_vec()), colour, label)
    }

    /// Adds a vertical line.
    pub fn rule(self, at: f64, colour: Colour, label: &str) -> Self {
        self.with(Mark::Rule(at), colour, label)
    }

    /// The chart as an SVG element.
    pub fn svg(self) -> String {
        panels(&[self], 1)
    }

    fn draw(
        &self,
        area: &DrawingArea<SVGBackend<'_>, Shift>,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let across = extent(self.marks.iter().flat_map(|(mark, ..)| match mark {
            Mark::Line { points, .. } | Mark::Area(points) => {
                points.iter().map(|point| point.0).collect()
            }
            Mark::Histogram(values) => values.clone(),
            Mark::Rule(at) => vec![*at],
        }));
        let outlines: Vec<Points> =
            self.marks.iter().map(|(mark, ..)| mark.outline(across)).collect();
        let [low, high] = extent(outlines.iter().flatten().map(|point| point.1));
        let has_legend = self.marks.iter().any(|(.., label)| !label.is_empty());
        let high = if has_legend { high + 0.25 * (high - low) } else { high };

        let mut builder = ChartBuilder::on(area);
        builder
            .caption(&self.title, ("sans-serif", 16))
            .margin(10)
            .margin_right(22)
            .x_label_area_size(38)
            .y_label_area_size(52);
        let mut chart = builder.build_cartesian_2d(across[0]..across[1], low..high)?;
        let x_tick = |x: &f64| tick(*x, across);
        let y_tick = |y: &f64| tick(*y, [low, high]);
        let mut mesh = chart.configure_mesh();
        mesh.x_labels(6)
            .y_labels(6)
            .max_light_lines(0)
            .bold_line_style(Colour::Grey.mix(0.15))
            .axis_style(Colour::Grey.mix(1.0));
        mesh.x_label_formatter(&x_tick)
            .y_label_formatter(&y_tick)
            .label_style(("sans-serif", 14))
            .x_desc(&self.axis)
            .draw()?;
        for ((mark, colour, label), outline) in self.marks.iter().zip(outlines) {
            let solid = colour.mix(1.0).stroke_width(2);
            let series = match mark {
                Mark::Line { thin: true, .. } => {
                    chart.draw_series([PathElement::new(outline, colour.mix(0.45))])?
                }
                Mark::Line { .. } => chart.draw_series([PathElement::new(outline, solid)])?,
                Mark::Rule(at) => chart.draw_series([PathElement::new(
                    [(*at, low), (*at, low + 0.78 * (high - low))],
                    solid,
                )])?,
                Mark::Area(_) => chart.draw_series([Polygon::new(outline, colour.mix(0.16))])?,
                Mark::Histogram(_) => {
                    chart.draw_series([Polygon::new(outline, colour.mix(0.5))])?
                }
            };
            if !label.is_empty() {
                series.label(label).legend(move |(x, y)| {
                    PathElement::new([(x, y), (x + 16, y)], solid.stroke_width(4))
                });
            }
        }
        if has_legend {
            let mut legend = chart.configure_series_labels();
            legend
                .position(SeriesLabelPosition::UpperRight)
                .margin(2)
                .legend_area_size(22)
                .label_font(("sans-serif", 14))
                .background_style(WHITE.mix(0.7))
                .draw()?;
        }
        Ok(())
    }
}

impl Mark {
    fn outline(&self, [low, high]: [f64; 2]) -> Points {
        match self {
            Self::Line { points, .. } | Self::Area(points) => points.clone(),
            Self::Rule(_) => Vec::new(),
            Self::Histogram(values) => {
                let mut shares = [0.0; BINS];
                let width = (high - low) / BINS as f64;
                values.iter().for_each(|value| {
                    shares[(((value - low) / width) as usize).min(BINS - 1)] +=
                        1.0 / values.len() as f64
                });
                let tops = (0..).zip(shares).flat_map(|(bin, share)| {
                    [bin, bin + 1].map(|edge| (low + f64::from(edge) * width, share))
                });
                [(low, 0.0)].into_iter().chain(tops).chain([(high, 0.0)]).collect()
            }
        }
    }
}

/// A range that holds `values`, and that is wide enough to have ticks.
fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let (low, high) = values.fold((1e300f64, -1e300f64), |(low, high), value| {
        (low.min(value.max(-1e300)), high.max(value.min(1e300)))
    });
    let size = low.abs().max(high.abs());
    match high - low {
        width if width < 0.0 || size < 1e-300 => [0.0, 1.0],
        width if width < 1e-12 * size => [low - 0.01 * size, high + 0.01 * size],
        _ => [low, high],
    }
}

/// A tick's label, with as many digits as its axis needs.
fn tick(value: f64, [low, high]: [f64; 2]) -> String {
    let magnitude = low.abs().max(high.abs()).log10().floor();
    let step = ((high - low) / 6.0).log10().floor();
    if value.abs() < 1e-6 * (high - low) {
        "0".into()
    } else if (-4.0..6.0).contains(&magnitude) {
        format!("{value:.*}", -step as usize)
    } else {
        format!("{value:.*e}", (magnitude - step) as usize)
    }
}

/// Several charts as one SVG element, `columns` to a row.
pub fn panels(charts: &[Chart], columns: usize) -> String {
    let columns = columns.max(1);
    let mut svg = String::new();
    let rows = charts.len().div_ceil(columns).max(1);
    let draw = |svg: &mut String| -> Result<(), Box<dyn std::error::Error>> {
        let root = SVGBackend::with_string(svg, (PANEL.0 * columns as u32, PANEL.1 * rows as u32))
            .into_drawing_area();
        root.fill(&WHITE)?;
        charts
            .iter()
            .zip(root.split_evenly((rows, columns)))
            .try_for_each(|(chart, area)| chart.draw(&area))?;
        Ok(root.present()?)
    };
    draw(&mut svg).expect("drawing into a string has no way to fail");
    svg
}
