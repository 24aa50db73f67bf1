//! Draws the time of a query on each map.

use std::fmt::{Error, Write};

const SERIES: [(&str, &str); 3] = [
    ("bevy_tilenav (exact)", "#15803d"),
    ("bevy_northstar (not exact)", "#d97706"),
    ("pathfinding (exact)", "#64748b"),
];

/// The mean seconds of a query on one map, in the order of `SERIES`.
pub struct Bars {
    pub map: String,
    pub seconds: [f64; 3],
}

/// An SVG with a dot for each figure, on a logarithmic axis.
pub fn draw(rows: &[Bars]) -> Result<String, Error> {
    let (x, bottom) =
        (|seconds: f64| 150.0 + 105.0 * (seconds.log10() + 6.5), 60 + 24 * rows.len());
    let mut svg = String::new();
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{}" font-family="sans-serif" font-size="13">"#,
        bottom + 50
    )?;
    writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    for (power, label) in (-6..).zip(["1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms"]) {
        let x = x(10_f64.powi(power));
        writeln!(
            svg,
            r##"<path d="M{x:.0} 44V{bottom}" stroke="#e2e8f0"/><text x="{x:.0}" y="{}" text-anchor="middle">{label}</text>"##,
            bottom + 18
        )?;
    }
    writeln!(
        svg,
        r#"<text x="465" y="{}" text-anchor="middle">Mean time of one query (logarithmic)</text>"#,
        bottom + 40
    )?;
    for (x, (name, colour)) in (170..).step_by(200).zip(SERIES) {
        writeln!(
            svg,
            r#"<circle cx="{x}" cy="22" r="6" fill="{colour}"/><text x="{}" y="27">{name}</text>"#,
            x + 11
        )?;
    }
    for (y, row) in (62..).step_by(24).zip(rows) {
        let name = row.map.replace('&', "&amp;").replace('<', "&lt;");
        writeln!(svg, r#"<text x="135" y="{}" text-anchor="end">{name}</text>"#, y + 4)?;
        writeln!(
            svg,
            r##"<path d="M{:.0} {y}H{:.0}" stroke="#cbd5e1"/>"##,
            x(row.seconds[0]),
            x(row.seconds[2])
        )?;
        for (seconds, (_, colour)) in row.seconds.into_iter().zip(SERIES) {
            writeln!(svg, r#"<circle cx="{:.0}" cy="{y}" r="6" fill="{colour}"/>"#, x(seconds))?;
        }
    }
    Ok(svg + "</svg>\n")
}
