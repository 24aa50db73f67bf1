//! Every search against an independent Dijkstra, on random maps that keep changing.

use std::{cell::RefCell, collections::BTreeMap};

use bevy_tilenav::{NavSearch, prelude::*};
use fastrand::Rng;

use crate::support::{
    EXACT, close,
    model::{Model, Unit},
    seeds,
};

/// One start on a map, with the truth about it.
struct Case<'a> {
    model: &'a Model,
    grid: &'a NavGrid,
    unit: Unit,
    start: NavCell,
    truth: BTreeMap<NavCell, f64>,
    seed: u64,
}

impl Case<'_> {
    fn find(&self, request: PathRequest) -> Result<NavPath, PathError> {
        self.grid.find_path(
            self.start,
            request.profile(self.unit.profile()).avoiding(self.unit.avoid.clone()),
        )
    }

    /// A cell that the unit can stand on, most often one that it can reach.
    fn goal(&self, rng: &mut Rng) -> NavCell {
        let any = Some(self.model.cell(rng))
            .filter(|&cell| rng.u8(..4) == 0 && self.model.price(&self.unit, cell).is_some());
        any.unwrap_or_else(|| *rng.choice(self.truth.keys()).unwrap())
    }

    /// Checks that `request` gives a legal path that costs at most `bound` times `best`.
    #[track_caller]
    fn check(&self, request: PathRequest, best: Option<f64>, bound: f64) -> Option<NavPath> {
        let found = self.find(request.clone());
        let context = format!(
            "seed {} from {}: {request:?} gave {found:?}, best {best:?}",
            self.seed, self.start
        );
        assert_eq!(found.is_ok(), best.is_some(), "{context}");
        let (path, best) = found.ok().zip(best)?;
        assert_eq!(path.start(), self.start, "{context}");
        assert!(close(path.cost(), self.model.walk(&self.unit, &path)), "{context}");
        assert!(f64::from(path.cost()) <= best * bound * 1.0001 + 1e-4, "{context}");
        assert!(!path.is_optimal() || close(path.cost(), best), "{context}");
        Some(path)
    }

    fn cheapest(&self, accepts: impl Fn(NavCell) -> bool) -> Option<f64> {
        self.truth
            .iter()
            .filter(|(cell, _)| accepts(**cell))
            .map(|(_, &cost)| cost)
            .reduce(f64::min)
    }
}

/// Which algorithm ran for each that was asked for. One that always handed over would go untested.
#[derive(Default)]
struct Tally(RefCell<Vec<(Algorithm, Algorithm)>>);

impl Tally {
    fn note(&self, asked: Algorithm, path: &NavPath) {
        self.0.borrow_mut().push((asked, path.algorithm()));
    }

    #[track_caller]
    fn assert_ran(&self, pairs: &[(Algorithm, Algorithm)]) {
        for pair in pairs {
            let count = self.0.borrow().iter().filter(|&ran| ran == pair).count();
            assert!(count >= 30, "{pair:?} ran {count} times");
        }
    }
}

/// Runs `test` between edits, with tables absent, partly built, built and undone by edits.
fn for_cases(maps: u64, test: impl Fn(&Case, &mut Rng)) {
    for seed in seeds(maps) {
        let rng = &mut Rng::with_seed(seed);
        let (mut model, mut grid) =
            Model::random(rng, if seed % 4 == 0 { 70 } else { 30 }, seed % 2 == 1);
        let unit = Unit::random(rng);
        for _ in 0..6 {
            let start = model.cell(rng);
            let mut unit = unit.clone();
            if rng.u8(..6) == 0 {
                unit.avoid = (0..12)
                    .map(|_| model.cell(rng))
                    .filter(|cell| !model.body(&unit, start).contains(cell))
                    .collect();
            }
            let truth = model.dijkstra(&unit, start);
            if !truth.is_empty() {
                test(&Case { model: &model, grid: &grid, unit, start, truth, seed }, rng);
            }
            match rng.u8(..3) {
                0 => grid.build_tables(),
                _ => _ = grid.upkeep(rng.u64(..3000)),
            }
            for _ in 0..rng.u8(..6) {
                model.edit(rng, &mut grid);
            }
        }
    }
}

#[test]
fn exact_algorithms_give_dijkstras_cost() {
    let tally = Tally::default();
    for_cases(120, |case, rng| {
        for _ in 0..6 {
            let goal = case.goal(rng);
            for algorithm in EXACT {
                let path = case.check(
                    PathRequest::to(goal).algorithm(algorithm),
                    case.truth.get(&goal).copied(),
                    1.0,
                );
                let Some(path) = path else { continue };
                assert!(path.is_optimal() && path.end() == goal);
                let (used, avoids) = (path.algorithm(), !case.unit.avoid.is_empty());
                let allowed: &[Algorithm] = match algorithm {
                    _ if goal == case.start => &[Algorithm::AStar],
                    // These depend on the map and on its tables.
                    Algorithm::Auto | Algorithm::JumpPoint => {
                        &[Algorithm::JumpPoint, Algorithm::Hierarchical, Algorithm::AStar]
                    }
                    Algorithm::Dijkstra | Algorithm::Hierarchical => &[algorithm],
                    _ => &[if avoids { Algorithm::AStar } else { algorithm }],
                };
                assert!(allowed.contains(&used), "seed {}: {used:?} for {algorithm:?}", case.seed);
                tally.note(algorithm, &path);
            }
        }
    });
    tally.assert_ran(&[
        (Algorithm::Auto, Algorithm::JumpPoint),
        (Algorithm::Auto, Algorithm::Hierarchical),
        (Algorithm::Auto, Algorithm::AStar),
    ]);
    tally.assert_ran(&EXACT.map(|algorithm| (algorithm, algorithm))[1..]);
}

#[test]
fn inexact_algorithms_keep_their_bounds() {
    let heuristics = [
        Heuristic::Manhattan,
        Heuristic::Euclidean,
        Heuristic::Chebyshev,
        Heuristic::Octile,
        Heuristic::Hex,
        Heuristic::Zero,
    ];
    let tally = Tally::default();
    for_cases(100, |case, rng| {
        for _ in 0..4 {
            let goal = case.goal(rng);
            let (to, best) = (|| PathRequest::to(goal), case.truth.get(&goal).copied());
            let weight = 1.0 + 2.0 * rng.f32();
            case.check(to().weight(weight), best, weight.into());
            case.check(to().algorithm(Algorithm::Greedy), best, 1e9)
                .inspect(|path| tally.note(Algorithm::Greedy, path));
            case.check(
                to().heuristic(Heuristic::custom(|a, b| ((a.x - b.y) % 7) as f32)),
                best,
                1e9,
            );
            for heuristic in heuristics {
                case.check(
                    to().heuristic(heuristic).algorithm(rng.choice(EXACT).unwrap()),
                    best,
                    2.0,
                );
            }
        }
    });
    tally.assert_ran(&[(Algorithm::Greedy, Algorithm::Greedy)]);
}

#[test]
fn any_angle_paths_are_legal_and_no_dearer() {
    for_cases(100, |case, rng| {
        for _ in 0..4 {
            let goal = case.goal(rng);
            let to = PathRequest::to(goal).radius(rng.f32() / 2.0);
            for request in [to.clone().smoothed(), to.algorithm(Algorithm::ThetaStar)] {
                let is_theta =
                    request.get_algorithm() == Algorithm::ThetaStar && goal != case.start;
                let (found, best) = (case.find(request), case.truth.get(&goal));
                assert_eq!(found.is_ok(), best.is_some(), "seed {}", case.seed);
                if let Some((path, best)) = found.ok().zip(best) {
                    case.model.walk(&case.unit, &path);
                    assert_eq!(path.algorithm() == Algorithm::ThetaStar, is_theta);
                    assert_eq!((path.start(), path.end()), (case.start, goal));
                    assert!(
                        f64::from(path.cost()) <= best * 1.0001,
                        "seed {}: {path:?}",
                        case.seed
                    );
                }
            }
        }
    });
}

#[test]
fn rich_goals_give_dijkstras_cost() {
    for_cases(100, |case, rng| {
        let (model, unit) = (case.model, &case.unit);
        let gap = |cell: NavCell, target: NavCell| {
            model.body(unit, cell).iter().map(|&part| model.steps(part, target)).min().unwrap()
        };
        for algorithm in EXACT {
            let goals: Vec<NavCell> = (0..rng.usize(1..12)).map(|_| case.goal(rng)).collect();
            let request = PathRequest::to_nearest(goals.clone()).algorithm(algorithm);
            let path = case.check(request, case.cheapest(|cell| goals.contains(&cell)), 1.0);
            assert!(path.is_none_or(|path| goals[path.goal_index()] == path.end()));

            let (target, steps) = (model.cell(rng), rng.u32(..9));
            let best = case.cheapest(|cell| gap(cell, target) <= steps);
            case.check(PathRequest::to(target).within(steps).algorithm(algorithm), best, 1.0);
            // Next to an open cell is where a move onto it is legal.
            if unit.size == 1 && unit.avoid.is_empty() && model.price(unit, target).is_some() {
                let best = case.cheapest(|cell| {
                    gap(cell, target) == 1 && model.steps_onto(unit, cell, target)
                });
                case.check(PathRequest::to(target).adjacent().algorithm(algorithm), best, 1.0);
            }
            let threats = [case.start, target];
            let best =
                case.cheapest(|cell| threats.iter().all(|&threat| gap(cell, threat) >= steps));
            case.check(PathRequest::away_from(threats, steps).algorithm(algorithm), best, 1.0);

            let (goal, limit) = (case.goal(rng), rng.u8(..60));
            if case.truth.get(&goal).is_none_or(|&cost| !close(limit.into(), cost)) {
                let best = case.truth.get(&goal).copied().filter(|&cost| cost <= limit.into());
                case.check(
                    PathRequest::to(goal).max_cost(limit.into()).algorithm(algorithm),
                    best,
                    1.0,
                );
            }
        }
    });
}

#[test]
fn the_closest_cell_is_the_nearest_that_can_be_reached() {
    for_cases(80, |case, rng| {
        let target = case.model.cell(rng);
        if case.unit.size > 1 || case.model.moves.is_none() {
            return;
        }
        let miss = |cell: &NavCell| {
            (
                (cell.floor - target.floor).abs(),
                (cell.x - target.x).pow(2) + (cell.y - target.y).pow(2),
            )
        };
        let least = case.truth.keys().map(miss).min();
        let best = case.cheapest(|cell| Some(miss(&cell)) == least);
        let path = case.check(PathRequest::to(target).or_closest(), best, 1.0).unwrap();
        assert_eq!(
            (Some(miss(&path.end())), path.is_partial()),
            (least, least != Some((0, 0))),
            "seed {}",
            case.seed
        );
    });
}

#[test]
fn ranges_and_reachability_match_dijkstra() {
    for_cases(60, |case, rng| {
        let budget = f32::from(rng.u8(..30)) + 0.01;
        let range =
            case.grid.range(case.start, budget, &case.unit.profile(), &case.unit.avoid).unwrap();
        assert_eq!(
            range.cells().len(),
            case.truth.values().filter(|&&cost| cost <= budget.into()).count()
        );
        for (cell, cost) in range.cells() {
            assert!(
                close(cost, case.truth[&cell])
                    && close(cost, case.model.walk(&case.unit, &range.path_to(cell).unwrap()))
            );
        }
        let plain = case.model.dijkstra(&Unit::PLAIN, case.start);
        for _ in 0..30 {
            let cell = case.model.cell(rng);
            assert_eq!(
                case.grid.is_reachable(case.start, cell),
                plain.contains_key(&cell),
                "seed {}",
                case.seed
            );
            let random = case
                .grid
                .random_reachable(case.start, &NavProfile::default(), |count| rng.usize(..count));
            assert!(random.map_or(plain.is_empty(), |cell| plain.contains_key(&cell)));
        }
    });
}

#[test]
fn a_search_run_in_slices_gives_the_same_path() {
    for_cases(30, |case, rng| {
        for algorithm in EXACT.into_iter().chain([Algorithm::ThetaStar]) {
            let request = PathRequest::to(case.goal(rng)).algorithm(algorithm);
            let mut search = NavSearch::new(case.start, request.clone());
            while search.step(case.grid, 7).is_none() {}
            assert_eq!(search.step(case.grid, 0), Some(&case.grid.find_path(case.start, request)));
        }
    });
}

#[test]
fn repaired_searches_and_fields_stay_exact() {
    for seed in seeds(120) {
        let rng = &mut Rng::with_seed(seed);
        let (mut model, mut grid) = Model::random(rng, 22, seed % 2 == 1);
        let (unit, goal, mut start) = (Unit::random(rng), model.cell(rng), model.cell(rng));
        let (mut replanner, mut field) =
            (NavReplanner::default(), NavField::new([goal], unit.profile()));
        for _ in 0..25 {
            for _ in 0..rng.u8(..4) {
                model.edit(rng, &mut grid);
                field.update(&grid, rng.u64(..40)).unwrap();
            }
            field.update(&grid, u64::MAX).unwrap();
            let found = replanner
                .find_path(&grid, start, PathRequest::to(goal).profile(unit.profile()))
                .ok();
            if model.price(&unit, goal).is_some() {
                let best = model.dijkstra(&unit, start).get(&goal).copied();
                for path in [found.clone(), field.path_from(&grid, start)] {
                    assert_eq!(path.is_some(), best.is_some(), "seed {seed}");
                    assert!(
                        path.zip(best).is_none_or(|(path, best)| close(path.cost(), best)
                            && close(path.cost(), model.walk(&unit, &path))),
                        "seed {seed}"
                    );
                }
            }
            start = found
                .and_then(|path| path.cells().nth(rng.usize(..3)))
                .unwrap_or_else(|| model.cell(rng));
        }
    }
}
