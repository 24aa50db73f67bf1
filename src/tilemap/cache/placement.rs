//! Fits the tilemaps of each floor onto one lattice.

use bevy::{
    ecs::entity::EntityHashMap,
    math::Affine2,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use crate::{
    geometry::{Bounds, Frame, LatticePos, Layout, MAX_COORDINATE, TIE_BREAK, Tiling},
    map::{GridError, MAX_CELLS, check_size},
    tilemap::{
        layer_cells::{LayerCells, Placed, Pose},
        motion::Motion,
    },
};

/// A tilemap that is this near to the lattice, in cells, is on it.
const ALIGNED: f32 = 0.01;

/// What keeps the cells of a space numbered as they were, while tilemaps come, go and move.
#[derive(Default)]
pub(super) struct Numbering {
    pub origin: Option<Vec2>,
    /// Whether there have been chunks side by side, whose cells must keep their coordinates
    /// even when all of them are replaced at once.
    pub chunked: bool,
    /// The last frame of each floor of chunks, which may have none loaded now.
    frames: HashMap<i32, Frame>,
    /// Where the tilemaps lay that have left the grid and still exist, as disabled ones do.
    pub parked: EntityHashMap<Placed>,
    pub motion: Motion,
}

impl Numbering {
    /// The layout that suits `layers`.
    pub(super) fn layout(
        &mut self,
        old: &Layout,
        layers: &[&LayerCells],
        origin: Option<Vec2>,
    ) -> Layout {
        let is_renumbered = core::mem::replace(&mut self.origin, origin) != origin;
        if is_renumbered {
            self.frames.clear();
            self.parked.clear();
        } else if self.chunked {
            self.frames.extend(old.floors.iter().copied());
        }
        let mut layers: Vec<&LayerCells> =
            layers.iter().copied().filter(|layer| !layer.is_blank()).collect();
        if layers.is_empty() {
            return old.clone();
        }
        layers.sort_by_key(|layer| layer.pose.floor);
        let mut layout = Layout { floors: Vec::new(), ..old.clone() };
        for here in layers.chunk_by(|a, b| a.pose.floor == b.pose.floor) {
            let floor = here[0].pose.floor;
            let kept = (!is_renumbered).then(|| self.kept_frame(old, here)).flatten();
            let found =
                kept.or_else(|| self.new_frame(here).map(|(leader, frame)| (leader, [frame; 2])));
            // `fit` reports the layers of a floor that has no frame.
            let Some((leader, [before, after])) = found else { continue };
            self.motion.note(floor, before, after);
            if layout.floors.is_empty() {
                (layout.tiling.map_type, layout.base) = (leader.map_type, after);
            }
            layout.floors.push((floor, after));
        }
        layout
    }

    /// Keeps the cells of a layer that is or was on the grid. Returns that layer, and the frame of
    /// its floor before and after its last move.
    fn kept_frame<'a>(
        &self,
        old: &Layout,
        here: &[&'a LayerCells],
    ) -> Option<(&'a LayerCells, [Frame; 2])> {
        let floor = here[0].pose.floor;
        let on_floor = |layer: &'a LayerCells, placed: Option<Placed>| {
            Some((layer, placed.filter(|placed| placed.origin.floor == floor)?))
        };
        let stayed = || here.iter().filter_map(|layer| on_floor(layer, layer.placed));
        if let Some((still, _)) =
            stayed().find(|(layer, placed)| placed.pose.to_world == layer.pose.to_world)
        {
            return Some((still, [*old.frame(floor); 2]));
        }
        let returned = here
            .iter()
            .filter_map(|layer| on_floor(layer, self.parked.get(&layer.entity).copied()));
        let best = |(_, placed): &(&LayerCells, Placed)| placed.snapped;
        let (leader, placed) = stayed().min_by_key(best).or_else(|| returned.min_by_key(best))?;
        let [before, after] =
            [placed.pose, leader.pose].map(|pose| shifted(pose, -placed.origin.at));
        Some((leader, [before?, after?]))
    }

    /// The frame for layers that are all new, and the layer that gives it.
    fn new_frame<'a>(&self, here: &[&'a LayerCells]) -> Option<(&'a LayerCells, Frame)> {
        let rank = |layer: &&LayerCells| {
            let distance =
                layer.pose.to_world.translation.distance(self.origin.unwrap_or_default());
            // Ground with tiles comes first. An editor's layers have theirs in other layers.
            let is_plain = layer.reading.is_none();
            (
                layer.blank.is_none(),
                is_plain && layer.rules.obstacles,
                is_plain && layer.tiles == 0,
                distance.to_bits(),
                !layer.size.element_product(),
            )
        };
        let first = here.iter().copied().min_by_key(rank)?;
        // One map that stands in for disabled chunks is another scene, and not more of theirs.
        let is_interlude = !self.parked.is_empty()
            && here
                .iter()
                .filter(|layer| layer.blank.is_some())
                .all(|layer| layer.pose.to_world.abs_diff_eq(first.pose.to_world, ALIGNED));
        let known = self.frames.get(&first.pose.floor).filter(|_| !is_interlude);
        if let Some(known) = known.filter(|known| position(known, first).is_some_and(is_aligned)) {
            return Some((first, *known));
        }
        let at = Frame::new(first.pose.to_world).zip(self.origin).map(|(own, origin)| {
            first.tiling().lattice().round(own.to_lattice.transform_point2(origin))
        });
        Some((first, shifted(first.pose, at.unwrap_or_default())?))
    }

    /// Takes note of where the layers have been put.
    pub(super) fn note_placed<'a>(&mut self, layers: impl Iterator<Item = &'a LayerCells>) {
        let mut first = None;
        for (layer, placed) in layers.filter_map(|layer| Some((layer, layer.placed?))) {
            self.parked.remove(&layer.entity);
            if layer.blank.is_some() {
                self.chunked |= *first.get_or_insert(placed.origin.at) != placed.origin.at;
            }
        }
    }
}

/// The frame whose origin is the position `at` of a layer that has `pose`.
fn shifted(pose: Pose, at: IVec2) -> Option<Frame> {
    Frame::new(pose.to_world * Affine2::from_translation(at.as_vec2()))
}

/// The lattice position of the layer's tile (0, 0), if its axes are the frame's.
fn position(frame: &Frame, layer: &LayerCells) -> Option<Vec2> {
    let relative = frame.to_lattice * layer.pose.to_world;
    relative.matrix2.abs_diff_eq(Mat2::IDENTITY, 1e-3).then_some(relative.translation)
}

fn is_aligned(at: Vec2) -> bool {
    at.distance(at.round()) < ALIGNED
}

/// Where the layer lies and the cells that it spans, if there is `room` for them; or how to mend it.
pub(super) fn fit(
    layout: &Layout,
    layer: &LayerCells,
    room: &mut Room,
) -> Result<(Placed, Bounds), String> {
    let (tiling, floor) = (layout.tiling, layer.pose.floor);
    let same_lattice = Tiling { map_type: layer.map_type, ..tiling }.lattice() == tiling.lattice();
    let at = position(layout.frame(floor), layer).filter(|_| same_lattice);
    let at =
        at.ok_or("give it the same type, grid size, scale and rotation as the other tilemaps")?;
    if at.abs().max_element() > MAX_COORDINATE as f32 {
        room.refusal = Some(GridError::TooFar);
        return Err("move it to within 16,777,216 cells of the other tilemaps".into());
    }
    let origin = LatticePos { at: tiling.lattice().round(at + TIE_BREAK * ALIGNED), floor };
    let spans = layer.extent(origin, tiling);
    room.take(spans).map_err(|error| format!("with it, {}", room.refusal.insert(error)))?;
    Ok((Placed { origin, pose: layer.pose, snapped: !is_aligned(at) }, spans))
}

/// What the layers that have been placed so far take up.
#[derive(Default)]
pub(super) struct Room {
    pub extent: Bounds,
    /// Why a layer was left out.
    pub refusal: Option<GridError>,
    /// The boxes of the layers, and the sum of their cells. Layers on top of each other count once.
    boxes: HashSet<[IVec3; 2]>,
    cells: u64,
}

impl Room {
    fn take(&mut self, spans: Bounds) -> Result<(), GridError> {
        let is_new = !self.boxes.contains(&[spans.min, spans.max]);
        let cells = self.cells.saturating_add(check_size(spans)? * u64::from(is_new));
        if cells.min(check_size(self.extent.union(spans))?) > MAX_CELLS {
            return Err(GridError::TooLarge);
        }
        self.boxes.insert([spans.min, spans.max]);
        (self.cells, self.extent) = (cells, self.extent.union(spans));
        Ok(())
    }
}
