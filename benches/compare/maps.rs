//! The maps: read or generated, and then given costs or another lattice.

use std::{fs, path::Path};

use bevy::prelude::*;
use bevy_ecs_tilemap::map::{HexCoordSystem, TilemapType};
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::movingai::{Trip, read_map, read_scenario};

const QUERIES: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lattice {
    Eight,
    Four,
    Hex,
}

#[derive(Clone)]
pub struct Map {
    pub name: String,
    pub size: IVec2,
    pub costs: Vec<u8>,
    pub lattice: Lattice,
    /// Every trip of the scenario.
    pub trips: Vec<Trip>,
}

pub fn load(folder: &Path) -> Result<Vec<Map>, String> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let named = |path: &Path, extension: &str| path.extension().is_some_and(|own| own == extension);
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let read = |path: &Path| {
        let (file, name) = (read_map(path)?, stem(path));
        let belongs = |other: &&_| {
            named(other, "scen")
                && stem(other).strip_prefix(&name).is_some_and(|rest| rest.starts_with(['.', '-']))
        };
        let scenario =
            paths.iter().map(Path::new).find(belongs).ok_or(format!("{name} has no scenario"))?;
        Ok(Map {
            size: file.size.as_ivec2(),
            costs: file.costs,
            lattice: Lattice::Eight,
            trips: read_scenario(scenario)?,
            name,
        })
    };
    paths.iter().filter(|path| named(path, "map")).map(|path| read(path)).collect()
}

pub fn generate(side: i32) -> Vec<Map> {
    ["caves", "rooms", "clutter", "city"].map(|family| Map::generated(family, side)).into()
}

/// The map of a million cells that frames and memory are measured on.
pub fn city(maps: &[Map]) -> Map {
    let paris = maps.iter().find(|map| map.name == "Paris_1_1024");
    paris.cloned().unwrap_or_else(|| Map::generated("city", 1024))
}

/// Uniform values every `cell` cells, blended bilinearly.
fn noise(at: IVec2, cell: i32, seed: u64) -> f32 {
    let (corner, blend) = (at / cell, (at % cell).as_vec2() / cell as f32);
    let value = |x: i32, y: i32| {
        Rng::with_seed(seed << 40 | ((corner.y + y) as u64) << 20 | (corner.x + x) as u64).f32()
    };
    value(0, 0).lerp(value(1, 0), blend.x).lerp(value(0, 1).lerp(value(1, 1), blend.x), blend.y)
}

impl Map {
    pub fn generated(family: &str, side: i32) -> Self {
        let mut map = Self {
            name: format!("{family}{side}"),
            size: IVec2::splat(side),
            costs: Vec::new(),
            lattice: Lattice::Eight,
            trips: Vec::new(),
        };
        let is_wall = |at: IVec2| match family {
            "caves" => noise(at, 12, 1) > 0.62,
            "rooms" => {
                (at % 16).min_element() == 0
                    && ((at % 16).max_element() != 8 || noise(at, 1, 2) > 0.8)
            }
            "clutter" => noise(at, 1, 3) < 0.2,
            _ => (at % 24).min_element() > 5 && noise(at / 6, 1, 4) < 0.7,
        };
        map.costs = map.spots().map(|at| u8::from(!is_wall(at))).collect();
        map.trips = map.random_trips(1000, 0);
        map
    }

    pub fn spots(&self) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
    }

    pub fn index(&self, at: IVec2) -> usize {
        (at.y * self.size.x + at.x) as usize
    }

    /// 0 outside the map.
    pub fn cost(&self, at: IVec2) -> u8 {
        if at.min_element() >= 0 && at.cmplt(self.size).all() {
            self.costs[self.index(at)]
        } else {
            0
        }
    }

    /// Trips between random cells that can reach each other.
    pub fn random_trips(&self, count: usize, seed: u64) -> Vec<Trip> {
        let (grid, mut rng) = (self.grid(), Rng::with_seed(seed));
        let mut spot = || IVec2::new(rng.i32(0..self.size.x), rng.i32(0..self.size.y));
        std::iter::repeat_with(|| (spot(), spot()))
            .filter(|trip| grid.is_reachable(trip.0, trip.1))
            .take(count)
            .collect()
    }

    /// About `count` trips taken evenly from the scenario. Hopeless ones are left out, because
    /// a peer would flood the map for each.
    pub fn sample(&self, count: usize) -> Vec<Trip> {
        let (grid, count) = (self.grid(), count.min(self.trips.len()));
        let even =
            (0..count).map(|index| self.trips[(2 * index + 1) * self.trips.len() / (2 * count)]);
        even.filter(|trip| trip.0 != trip.1 && grid.is_reachable(trip.0, trip.1)).collect()
    }

    pub fn queries(&self) -> Vec<Trip> {
        self.sample(QUERIES)
    }

    fn priced(&self, price: impl Fn(f32) -> u8) -> Self {
        let costs = self.spots().map(|at| self.cost(at).min(1) * price(noise(at, 16, 0))).collect();
        Self { costs, ..self.clone() }
    }

    pub fn patches(&self) -> Self {
        self.priced(|value| if value > 0.88 { 4 } else { 1 })
    }

    pub fn terrain(&self) -> Self {
        self.priced(|value| 1 << [0.4, 0.6, 0.75].iter().filter(|&&step| value >= step).count())
    }

    pub fn read_as(&self, lattice: Lattice) -> Self {
        Self { lattice, ..self.clone() }
    }

    /// With no tables.
    pub fn grid(&self) -> NavGrid {
        let tile = |cell: NavCell| NavTile::cost(self.cost(IVec2::new(cell.x, cell.y)));
        let grid = NavGrid::from_fn(self.size.as_uvec2().extend(1), tile).expect("the map fits");
        match self.lattice {
            Lattice::Eight => grid,
            Lattice::Four => grid.with_moves(Moves::Four),
            Lattice::Hex => grid
                .with_layout(TilemapType::Hexagon(HexCoordSystem::RowOdd), Vec2::ONE, Vec2::ZERO)
                .expect("the map fits"),
        }
    }

    pub fn tabled(&self) -> NavGrid {
        let mut grid = self.grid();
        grid.build_tables();
        grid
    }
}
