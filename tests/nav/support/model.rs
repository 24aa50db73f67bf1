//! The rules of movement written a second time, in real numbers and with no code from the product,
//! and a plain Dijkstra over them.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
    f64::consts::SQRT_2,
};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_ecs_tilemap::map::{HexCoordSystem, TilemapType};
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use super::ALL_MOVES;

const WATER: u8 = 1;
const ROAD: u8 = 2;

/// A kind of unit, as the model sees it.
#[derive(Clone, Debug)]
pub struct Unit {
    pub size: i32,
    pub swims: bool,
    pub avoid: Vec<NavCell>,
}

impl Unit {
    pub const PLAIN: Self = Self { size: 1, swims: false, avoid: Vec::new() };

    pub fn random(rng: &mut Rng) -> Self {
        Self { size: if rng.u8(..4) == 0 { 2 } else { 1 }, swims: rng.bool(), avoid: Vec::new() }
    }

    pub fn profile(&self) -> NavProfile {
        let profile = NavProfile::default().size(self.size as u8);
        if self.swims { profile.cost([WATER], 2).block([ROAD]) } else { profile }
    }
}

/// A random map, kept both as a `NavGrid` and as plain lists.
pub struct Model {
    pub size: IVec3,
    /// Odd-row hexagons if `None`.
    pub moves: Option<Moves>,
    tiles: HashMap<NavCell, NavTile>,
    barred: BTreeSet<(NavCell, NavCell)>,
    links: BTreeMap<(NavCell, NavCell), u16>,
    /// Out of 100: walls, and cells with a cost or a kind.
    odds: (u8, u8),
    dearest: u8,
    /// Whether edits make thin walls, ledges and links.
    rich: bool,
}

impl Model {
    pub fn random(rng: &mut Rng, longest: i32, rich: bool) -> (Self, NavGrid) {
        let size = IVec3::new(
            rng.i32(1..=longest),
            rng.i32(longest / 3..=longest),
            if rich { rng.i32(1..=2) } else { 1 },
        );
        let mut model = Self {
            size,
            moves: [None, Some(Moves::Eight), Some(Moves::Eight), rng.choice(ALL_MOVES)]
                [rng.usize(..4)],
            tiles: HashMap::new(),
            barred: BTreeSet::new(),
            links: BTreeMap::new(),
            odds: (rng.choice([0, 3, 10, 25, 38]).unwrap(), rng.choice([0, 0, 1, 10, 70]).unwrap()),
            dearest: rng.choice([2, 9, 255]).unwrap(),
            rich,
        };
        let grid = NavGrid::from_fn(size.as_uvec3(), |cell| {
            let tile = model.random_tile(rng);
            model.tiles.insert(cell, tile);
            tile
        });
        let mut grid = match model.moves {
            Some(moves) => grid.unwrap().with_moves(moves),
            None => grid
                .unwrap()
                .with_layout(TilemapType::Hexagon(HexCoordSystem::RowOdd), Vec2::ONE, Vec2::ZERO)
                .unwrap(),
        };
        for _ in 0..rng.u32(..30) {
            model.edit(rng, &mut grid);
        }
        (model, grid)
    }

    fn random_tile(&self, rng: &mut Rng) -> NavTile {
        if rng.u8(..100) < self.odds.0 {
            NavTile::BLOCKED.of_kind(rng.u8(0..=WATER))
        } else if rng.u8(..100) < self.odds.1 {
            NavTile::cost(rng.u8(1..=self.dearest))
                .of_kind(rng.choice([0, 0, 0, WATER, ROAD]).unwrap())
        } else {
            NavTile::OPEN
        }
    }

    pub fn cell(&self, rng: &mut Rng) -> NavCell {
        NavCell {
            x: rng.i32(0..self.size.x),
            y: rng.i32(0..self.size.y),
            floor: rng.i32(0..self.size.z),
        }
    }

    /// Makes one random change to both.
    pub fn edit(&mut self, rng: &mut Rng, grid: &mut NavGrid) {
        let cell = self.cell(rng);
        match rng.u8(..if self.rich { 8 } else { 4 }) {
            0..4 => {
                let tile = if rng.u8(..3) == 0 { NavTile::BLOCKED } else { self.random_tile(rng) };
                self.tiles.insert(cell, tile);
                grid.set(cell, tile);
            }
            4 | 5 => {
                let step = rng.choice(self.edge_steps()).unwrap();
                let old = rng.choice(&self.barred).copied().filter(|_| rng.u8(..3) == 0);
                let (from, to) = old.unwrap_or((cell, self.shift(cell, step)));
                let edge = rng
                    .choice([NavEdge::Open, NavEdge::Wall, NavEdge::Wall, NavEdge::OneWay])
                    .unwrap();
                self.barred.retain(|&pair| pair != (from, to) && pair != (to, from));
                self.barred.extend((edge == NavEdge::Wall).then_some((from, to)));
                self.barred.extend((edge != NavEdge::Open).then_some((to, from)));
                grid.set_edge(from, to, edge).unwrap();
            }
            6 => {
                let (other, length) = (self.cell(rng), rng.choice([1, 1, 3, 40, 5000]).unwrap());
                for (from, to) in [(cell, other), (other, cell)].into_iter().take(rng.usize(1..4)) {
                    self.links.insert((from, to), length);
                    grid.set_link(from, to, length).unwrap();
                }
            }
            _ => {
                if let Some((from, to)) =
                    rng.choice(self.links.keys()).copied().filter(|_| rng.bool())
                {
                    self.links.remove(&(from, to));
                    grid.remove_link(from, to);
                }
            }
        }
    }

    /// Walls up a random rectangle in both, or fills it anew.
    pub fn edit_area(&mut self, rng: &mut Rng, grid: &mut NavGrid) {
        let (corner, reach, is_wall) = (self.cell(rng), rng.i32(1..45), rng.bool());
        let is_inside = |cell: &NavCell| {
            cell.floor == corner.floor
                && (cell.x - corner.x).abs().max((cell.y - corner.y).abs()) < reach
        };
        let tile = |cell| (cell, if is_wall { NavTile::BLOCKED } else { self.random_tile(rng) });
        let tiles: Vec<_> = grid.cells().filter(is_inside).map(tile).collect();
        self.tiles.extend(tiles.iter().copied());
        grid.set_many(tiles);
    }

    fn edge_steps(&self) -> Vec<IVec2> {
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, -1), (-1, 1)];
        steps.into_iter().take(if self.moves.is_none() { 6 } else { 4 }).map(IVec2::from).collect()
    }

    fn axial(&self, cell: NavCell) -> IVec2 {
        IVec2::new(cell.x - if self.moves.is_none() { cell.y.div_euclid(2) } else { 0 }, cell.y)
    }

    fn shift(&self, cell: NavCell, by: IVec2) -> NavCell {
        let at = self.axial(cell) + by;
        NavCell {
            x: at.x + if self.moves.is_none() { at.y.div_euclid(2) } else { 0 },
            y: at.y,
            ..cell
        }
    }

    /// The steps between two cells on open ground.
    pub fn steps(&self, a: NavCell, b: NavCell) -> u32 {
        let delta = self.axial(a) - self.axial(b);
        match self.moves {
            _ if a.floor != b.floor => u32::MAX,
            None => (delta.abs().element_sum() + delta.element_sum().abs()) as u32 / 2,
            Some(Moves::Four) => delta.abs().element_sum() as u32,
            Some(_) => delta.abs().max_element() as u32,
        }
    }

    pub fn body(&self, unit: &Unit, cell: NavCell) -> Vec<NavCell> {
        match (unit.size, self.moves) {
            (1, _) => vec![cell],
            (_, None) => self
                .edge_steps()
                .into_iter()
                .map(|step| self.shift(cell, step))
                .chain([cell])
                .collect(),
            _ => [(0, 0), (1, 0), (0, 1), (1, 1)].map(|by| self.shift(cell, by.into())).into(),
        }
    }

    /// What `unit` pays to stand on `cell`.
    pub fn price(&self, unit: &Unit, cell: NavCell) -> Option<f64> {
        let body = self.body(unit, cell);
        let split = body.iter().any(|&a| body.iter().any(|&b| self.barred.contains(&(a, b))));
        let mut prices = body.iter().map(|part| match self.tiles.get(part)? {
            _ if unit.avoid.contains(part) => None,
            NavTile { kind: WATER, .. } if unit.swims => Some(2),
            NavTile { kind: ROAD, .. } if unit.swims => None,
            tile => Some(tile.cost).filter(|&cost| cost > 0),
        });
        prices.try_fold(0, |most, price| Some(price?.max(most))).filter(|_| !split).map(f64::from)
    }

    pub fn steps_onto(&self, unit: &Unit, from: NavCell, to: NavCell) -> bool {
        self.steps_from(unit, from).iter().any(|step| step.0 == to)
    }

    /// The steps out of `cell` that no corner or thin wall forbids, with their lengths.
    fn steps_from(&self, unit: &Unit, cell: NavCell) -> Vec<(NavCell, f64)> {
        let crosses = |from: NavCell, step: IVec2| {
            self.body(unit, from)
                .iter()
                .all(|&part| !self.barred.contains(&(part, self.shift(part, step))))
        };
        let mut lengths: Vec<(NavCell, f64)> = self
            .edge_steps()
            .into_iter()
            .filter(|&step| crosses(cell, step))
            .map(|step| (self.shift(cell, step), 1.0))
            .collect();
        for step in [(1, 1), (1, -1), (-1, 1), (-1, -1)].map(IVec2::from) {
            let ways = [step.with_x(0), step.with_y(0)].map(|first| {
                let side = self.shift(cell, first);
                let unfenced = crosses(cell, first) && crosses(side, step - first);
                (unfenced, unfenced && self.price(unit, side).is_some())
            });
            let legal = match self.moves {
                None | Some(Moves::Four) => false,
                Some(Moves::Eight) => ways[0].1 && ways[1].1,
                Some(Moves::EightPastCorners) => ways[0].1 || ways[1].1,
                Some(Moves::EightThroughCorners) => ways[0].0 || ways[1].0,
            };
            lengths.extend(legal.then(|| (self.shift(cell, step), SQRT_2)));
        }
        lengths
    }

    /// The moves out of `cell`, with their costs.
    pub fn moves_from(&self, unit: &Unit, cell: NavCell) -> Vec<(NavCell, f64)> {
        let mut lengths = self.steps_from(unit, cell);
        lengths.extend(
            self.links
                .iter()
                .filter(|(ends, _)| ends.0 == cell)
                .map(|(ends, &length)| (ends.1, f64::from(length))),
        );
        lengths
            .into_iter()
            .filter_map(|(next, length)| Some((next, length * self.price(unit, next)?)))
            .collect()
    }

    /// The cheapest cost from `start` to each cell that can be reached.
    pub fn dijkstra(&self, unit: &Unit, start: NavCell) -> BTreeMap<NavCell, f64> {
        let mut costs = BTreeMap::new();
        let mut heap: BinaryHeap<_> = self
            .price(unit, start)
            .map(|_| Reverse((0_f64.to_bits(), start)))
            .into_iter()
            .collect();
        while let Some(Reverse((bits, cell))) = heap.pop() {
            if costs.contains_key(&cell) {
                continue;
            }
            let cost = f64::from_bits(bits);
            costs.insert(cell, cost);
            heap.extend(
                self.moves_from(unit, cell)
                    .into_iter()
                    .map(|(next, price)| Reverse(((cost + price).to_bits(), next))),
            );
        }
        costs
    }

    /// What the cells of `path` cost one by one. Panics on a move that is not legal.
    #[track_caller]
    pub fn walk(&self, unit: &Unit, path: &NavPath) -> f64 {
        let cells: Vec<NavCell> = path.cells().collect();
        let price = |pair: &[NavCell]| {
            let offers =
                self.moves_from(unit, pair[0]).into_iter().filter(|offer| offer.0 == pair[1]);
            offers
                .map(|offer| offer.1)
                .reduce(f64::min)
                .unwrap_or_else(|| panic!("illegal move {pair:?} in {path:?}"))
        };
        cells.windows(2).map(price).sum()
    }
}
