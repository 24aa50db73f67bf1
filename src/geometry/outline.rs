//! Shapes that are drawn in an editor, and the cells that they cover.

use bevy::math::{Affine2, IRect, IVec2, Mat2, Rect, Vec2};

use super::{lattice::Lattice, layout::TIE_BREAK};

/// A centre that is this near to a shape's border, in cells, is on it.
const TOLERANCE: f32 = 0.01;

/// A ring of points, or a line through them if it is not closed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Polygon {
    pub points: Vec<Vec2>,
    pub closed: bool,
}

impl Polygon {
    pub(crate) fn rectangle(Rect { min, max }: Rect) -> Self {
        Self { points: vec![min, min.with_x(max.x), max, min.with_y(max.y)], closed: true }
    }

    #[must_use]
    pub(crate) fn transformed(mut self, by: Affine2) -> Self {
        self.points.iter_mut().for_each(|point| *point = by.transform_point2(*point));
        self
    }

    fn bounds(&self) -> Rect {
        self.points.iter().fold(Rect::EMPTY, |bounds, &point| bounds.union_point(point))
    }

    /// The stretches of the lines `y = row + shift` that lie inside, as a row and two x.
    fn spans(&self, shift: f32, [first, last]: [f32; 2]) -> Vec<(i32, f32, f32)> {
        let starts = &self.points[..self.points.len() - usize::from(!self.closed)];
        let mut crossings = Vec::new();
        for (a, b) in starts.iter().zip(self.points.iter().cycle().skip(1)) {
            let low = (a.y.min(b.y) - shift).ceil().max(first);
            let high = (a.y.max(b.y) - shift).ceil().min(last + 1.0);
            for row in low as i32..high as i32 {
                let share = ((row as f32 + shift - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
                crossings.push((row, a.x + (b.x - a.x) * share));
            }
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let ends = crossings.chunks_exact(if self.closed { 2 } else { 1 });
        ends.map(|ends| (ends[0].0, ends[0].1, ends[ends.len() - 1].1)).collect()
    }

    /// The covered cells in and about `window`, as runs from a cell to a last x. They may overlap.
    fn runs(&self, lattice: Lattice, window: Rect) -> Vec<(IVec2, i32)> {
        // Each of these turns rows into one family of the lines that join neighbouring centres.
        let families = [
            Mat2::IDENTITY,
            Mat2::from_cols(Vec2::Y, Vec2::X),
            Mat2::from_cols(Vec2::new(1.0, -1.0), Vec2::Y),
        ];
        // A line holds the centres that it runs through. A ring is nudged, so that it holds those on
        // its upper and right borders only, and covers as many cells wherever it is put.
        let (nudge, slack) =
            if self.closed { (TIE_BREAK * TOLERANCE / 4.0, 0.0) } else { (Vec2::ZERO, TOLERANCE) };
        let mut runs = Vec::new();
        for &family in &families[..if lattice == Lattice::Hex { 3 } else { 2 }] {
            let to_rows = Affine2::from_mat2(family.inverse());
            let turned = self.clone().transformed(to_rows * Affine2::from_translation(nudge));
            let Rect { min, max } = Self::rectangle(window).transformed(to_rows).bounds();
            let shifts = [-slack].into_iter().chain((!self.closed).then_some(slack));
            for (row, from, to) in shifts.flat_map(|shift| turned.spans(shift, [min.y, max.y])) {
                let mut ends = [(from - slack).ceil(), (to + slack).floor()];
                if ends[0] > ends[1] {
                    ends = [(from.midpoint(to) + 0.5 + slack).floor(); 2];
                }
                let [first, last] = ends.map(|x| {
                    (family * Vec2::new(x.clamp(min.x - 1.0, max.x + 1.0), row as f32)).as_ivec2()
                });
                if first.y == last.y {
                    runs.push((first, last.x));
                } else {
                    // The rows fill in the cells between these two.
                    runs.extend([(first, first.x), (last, last.x)]);
                }
            }
        }
        if runs.is_empty() && window.contains(self.bounds().center().round()) {
            let middle = lattice.round(self.bounds().center() + TIE_BREAK * TOLERANCE);
            runs.push((middle, middle.x));
        }
        runs
    }
}

/// Any number of polygons.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outline(pub Vec<Polygon>);

impl Outline {
    #[must_use]
    pub(crate) fn transformed(self, by: Affine2) -> Self {
        Self(self.0.into_iter().map(|polygon| polygon.transformed(by)).collect())
    }

    pub(crate) fn bounds(&self) -> Rect {
        self.0.iter().fold(Rect::EMPTY, |bounds, polygon| bounds.union(polygon.bounds()))
    }

    /// The cells within `window` that it covers, row by row. Its points are lattice positions.
    ///
    /// A polygon covers each cell whose centre it holds. Where it passes between two neighbouring
    /// centres and holds neither, it covers the nearer, so no step crosses it. One that is too
    /// small for that covers the cell under its middle.
    pub(crate) fn cells(&self, lattice: Lattice, window: IRect) -> Vec<IVec2> {
        let sound = self.0.iter().filter(|polygon| {
            !polygon.points.is_empty() && polygon.points.iter().all(|point| point.is_finite())
        });
        let mut runs: Vec<_> =
            sound.flat_map(|polygon| polygon.runs(lattice, window.as_rect())).collect();
        runs.retain(|(first, _)| (window.min.y..=window.max.y).contains(&first.y));
        runs.sort_unstable_by_key(|(first, _)| (first.y, first.x));
        let mut cells: Vec<IVec2> = Vec::new();
        for (first, last) in runs {
            let done = cells.last().filter(|cell| cell.y == first.y);
            let from = first.x.max(done.map_or(window.min.x, |cell| cell.x + 1));
            cells.extend((from..=last.min(window.max.x)).map(|x| first.with_x(x)));
        }
        cells
    }
}
