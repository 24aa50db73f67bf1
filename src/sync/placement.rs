//! Fits the tilemaps of each floor onto one lattice.

use bevy::{math::Affine2, prelude::*};

use super::sheet::Sheet;
use crate::grid::{Bounds, Frame, Layout, MAX_COORDINATE, Site, Tiling, shape_for};

/// What the last placement leaves for the next.
#[derive(Default)]
pub(super) struct Memory {
    pub origin: Option<Vec2>,
    /// Whether there have been chunks side by side, whose cells must keep their coordinates
    /// even when all of them are replaced at once.
    pub chunked: bool,
}

/// The layout that suits `sheets`, which are not empty.
pub(super) fn layout(
    old: &Layout,
    sheets: &[&Sheet],
    memory: &Memory,
    origin: Option<Vec2>,
) -> Layout {
    let mut floors: Vec<i32> = sheets.iter().map(|sheet| sheet.pose.floor).collect();
    floors.sort_unstable();
    floors.dedup();
    let mut layout = Layout { floors: Vec::new(), ..old.clone() };
    for floor in floors {
        let here = || sheets.iter().copied().filter(|sheet| sheet.pose.floor == floor);
        let known = old.floors.iter().find(|known| known.0 == floor).map(|known| known.1);
        let survivors = || {
            let placed = here().filter_map(|sheet| Some((sheet, sheet.placed?)));
            placed.filter(|(_, (site, _))| site.floor == floor && memory.origin == origin)
        };
        let rank = |sheet: &Sheet| {
            let distance = sheet.pose.to_world.translation.distance(origin.unwrap_or_default());
            (
                sheet.layer.obstacles,
                sheet.tiles == 0,
                distance.to_bits(),
                !sheet.size.element_product(),
            )
        };
        let Some(first) = here().min_by_key(|sheet| rank(sheet)) else { continue };
        let (leader, frame) = if let Some((still, _)) =
            survivors().find(|(sheet, (_, pose))| pose.to_world == sheet.pose.to_world)
        {
            (still, known)
        } else if let Some((moved, (site, _))) = survivors().next() {
            (moved, shifted(moved, -site.at))
        } else if memory.chunked
            && memory.origin == origin
            && known.is_some_and(|known| is_on(&known, first))
        {
            (first, known)
        } else {
            let own = Frame::new(first.pose.to_world).zip(origin);
            let at = own.map(|(own, origin)| {
                first.tiling().lattice().round(own.to_lattice.transform_point2(origin))
            });
            (first, shifted(first, at.unwrap_or_default()))
        };
        let Some(frame) = frame else { continue };
        if layout.floors.is_empty() {
            (layout.tiling.map_type, layout.base) = (leader.map_type, frame);
        }
        layout.floors.push((floor, frame));
    }
    layout
}

/// The frame whose origin is the site `at` of `sheet`.
fn shifted(sheet: &Sheet, at: IVec2) -> Option<Frame> {
    Frame::new(sheet.pose.to_world * Affine2::from_translation(at.as_vec2()))
}

/// The lattice position of the sheet's tile (0, 0), if its axes are the frame's.
fn position(frame: &Frame, sheet: &Sheet) -> Option<Vec2> {
    let relative = frame.to_lattice * sheet.pose.to_world;
    relative.matrix2.abs_diff_eq(Mat2::IDENTITY, 1e-3).then_some(relative.translation)
}

fn is_on(frame: &Frame, sheet: &Sheet) -> bool {
    position(frame, sheet).is_some_and(|at| at.distance(at.round()) < 0.01)
}

/// The site of the sheet's tile (0, 0), and `extent` grown to hold the sheet; or how to mend it.
pub(super) fn fit(
    layout: &Layout,
    sheet: &Sheet,
    extent: Bounds,
) -> Result<(Site, Bounds), String> {
    let (tiling, floor) = (layout.tiling, sheet.pose.floor);
    let same_lattice = Tiling { map_type: sheet.map_type, ..tiling }.lattice() == tiling.lattice();
    let at = position(layout.frame(floor), sheet).filter(|_| same_lattice);
    let at =
        at.ok_or("give it the same type, grid size, scale and rotation as the other tilemaps")?;
    if at.abs().max_element() > MAX_COORDINATE as f32 {
        return Err("move it to within 16,777,216 cells of the other tilemaps".into());
    }
    let origin = Site { at: tiling.lattice().round(at), floor };
    let extent = extent.union(sheet.extent(origin, tiling));
    shape_for(tiling, extent).map_err(|error| format!("with it, {error}"))?;
    Ok((origin, extent))
}

/// The cells to keep room for. A map that outgrows its room gets a margin, so that streaming
/// chunks seldom move the storage.
pub(super) fn room(tiling: Tiling, stored: Bounds, extent: Bounds) -> Bounds {
    if stored.is_empty() || extent.is_empty() {
        return extent;
    }
    if stored.union(extent) == stored && stored.volume() <= 6 * extent.volume() {
        return stored;
    }
    let margin = ((extent.max - extent.min + 1) / 4).with_z(0);
    let roomy = Bounds { min: extent.min - margin, max: extent.max + margin };
    let overlaps =
        !stored.intersection(extent).is_empty() && stored.volume() <= 6 * extent.volume();
    if overlaps && shape_for(tiling, roomy).is_ok() { roomy } else { extent }
}
