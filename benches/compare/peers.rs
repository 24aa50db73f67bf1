//! The alternatives, each set up at its best.

use bevy::prelude::*;
use bevy_northstar::prelude::{GridSettingsBuilder, Nav, OrdinalGrid, PathfindArgs, filter};
use bevy_tilenav::prelude::{NavPath, PathError};

use crate::{
    maps::{Lattice, Map},
    movingai::Trip,
};

const STEPS: [(i32, i32); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// The `pathfinding` crate, with integer costs, the lattice's own distance and precomputed moves.
#[derive(Clone)]
pub struct Pathfinding {
    pub map: Map,
    moves: Vec<u8>,
    offsets: [i32; 8],
    lengths: [u32; 8],
}

impl Pathfinding {
    pub fn new(map: &Map) -> Self {
        let lengths =
            std::array::from_fn(|dir| if dir < 4 || map.lattice == Lattice::Hex { 70 } else { 99 });
        let offsets = STEPS.map(|(x, y)| y * map.size.x + x);
        let mut peer = Self { map: map.clone(), moves: Vec::new(), offsets, lengths };
        peer.moves = map.spots().map(|at| peer.moves_at(at)).collect();
        peer
    }

    fn moves_at(&self, at: IVec2) -> u8 {
        let open = |x: i32, y: i32| self.map.cost(at + IVec2::new(x, y)) > 0;
        let legal = |(x, y): (i32, i32)| match self.map.lattice {
            _ if x * y == 0 => true,
            Lattice::Eight => open(x, 0) && open(0, y),
            Lattice::Four => false,
            Lattice::Hex => x == if at.y % 2 == 1 { 1 } else { -1 },
        };
        (0..8)
            .zip(STEPS)
            .map(|(dir, step)| u8::from(open(0, 0) && open(step.0, step.1) && legal(step)) << dir)
            .sum()
    }

    pub fn set(&mut self, at: IVec2, cost: u8) {
        let index = self.map.index(at);
        self.map.costs[index] = cost;
        for near in STEPS.map(|step| at + IVec2::from(step)).into_iter().chain([at]) {
            if near.min_element() >= 0 && near.cmplt(self.map.size).all() {
                self.moves[self.map.index(near)] = self.moves_at(near);
            }
        }
    }

    pub fn node(&self, at: IVec2) -> u32 {
        self.map.index(at) as u32
    }

    /// The moves out of `node`, or with `backward` those into it.
    #[inline]
    pub fn moves(&self, node: u32, backward: bool) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        let mut mask = self.moves[node as usize];
        std::iter::from_fn(move || {
            let dir = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
            mask &= mask - 1;
            let next = node.wrapping_add_signed(self.offsets[dir]);
            Some((
                next,
                self.lengths[dir]
                    * u32::from(self.map.costs[if backward { node } else { next } as usize]),
            ))
        })
    }

    /// The cost in tiles.
    pub fn find(&self, &(start, goal): &Trip) -> Option<f64> {
        let (width, target) = (self.map.size.x as u32, self.node(goal));
        let distance = |&node: &u32| {
            let (x, y) = ((node % width) as i32, (node / width) as i32);
            let (dx, dy) = (x.abs_diff(goal.x), y.abs_diff(goal.y));
            match self.map.lattice {
                Lattice::Eight => 70 * dx.max(dy) + 29 * dx.min(dy),
                Lattice::Four => 70 * (dx + dy),
                Lattice::Hex => {
                    let dq = (x - y / 2) - (goal.x - goal.y / 2);
                    70 * dq.unsigned_abs().max(dy).max((dq + y - goal.y).unsigned_abs())
                }
            }
        };
        let found = pathfinding::prelude::astar(
            &self.node(start),
            |&node| self.moves(node, false),
            distance,
            |&node| node == target,
        );
        std::hint::black_box(found).map(|found| f64::from(found.1) / 70.0)
    }
}

/// Fails the run unless each of our answers costs what the exact peer's does.
#[track_caller]
pub fn check(map: &Map, ours: &[Result<NavPath, PathError>], truth: &[Option<f64>]) {
    assert_eq!(ours.len(), truth.len());
    for (found, &best) in ours.iter().zip(truth) {
        let cost = found.as_ref().ok().map(NavPath::cost);
        assert_eq!(cost, best.map(|best| best as f32), "wrong on {}: {found:?}", map.name);
    }
}

pub struct Northstar(OrdinalGrid);

impl Northstar {
    pub fn new(map: &Map) -> Self {
        // Its chunks must tile the grid, so the grid is rounded up with walls.
        let size = map.size.as_uvec2().map(|side| side.next_multiple_of(16));
        let settings =
            GridSettingsBuilder::new_2d(size.x, size.y).chunk_size(16).default_impassable();
        let mut peer = Self(OrdinalGrid::new(
            &settings.add_neighbor_filter(filter::NoCornerCuttingFlat).build(),
        ));
        for at in map.spots().filter(|&at| map.cost(at) > 0) {
            peer.set(at, map.cost(at));
        }
        peer.build();
        peer
    }

    pub fn set(&mut self, at: IVec2, cost: u8) {
        self.0.set_nav(
            at.as_uvec2().extend(0),
            if cost == 0 { Nav::Impassable } else { Nav::Passable(cost.into()) },
        );
    }

    pub fn build(&mut self) {
        self.0.build();
    }

    /// The seconds for each trip, and a note on how good its paths are.
    pub fn race(&self, map: &Map, trips: &[Trip], truth: &[Option<f64>]) -> (f64, String) {
        let find = |trip: &Trip| {
            self.0.pathfind(&mut PathfindArgs::new(
                trip.0.as_uvec2().extend(0),
                trip.1.as_uvec2().extend(0),
            ))
        };
        let (seconds, paths) = crate::report::each(trips, find);
        let ratios: Vec<f64> = (paths.iter().zip(trips).zip(truth))
            .filter_map(|((path, trip), best)| {
                let (mut last, cells) =
                    (trip.0, path.as_ref()?.path().iter().map(|cell| cell.truncate().as_ivec2()));
                let cost: f64 = cells
                    .map(|at| {
                        (at - std::mem::replace(&mut last, at)).as_dvec2().length()
                            * f64::from(map.cost(at))
                    })
                    .sum();
                Some(cost / (*best)?)
            })
            .collect();
        let excess = (ratios.iter().sum::<f64>() / ratios.len() as f64 - 1.0) * 100.0;
        (seconds, format!("its paths {excess:+.1} %, {} not found", trips.len() - ratios.len()))
    }
}
