//! Timing, and the rows that come of it.

use std::{hint::black_box, time::Instant};

/// No further pass begins once one side has been timed for this many seconds.
const ENOUGH: f64 = 0.7;

/// The seconds that `work` takes, and its result.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let began = Instant::now();
    let result = black_box(work());
    (began.elapsed().as_secs_f64(), result)
}

/// The best of up to seven passes, each of which times itself.
pub fn best_of<T>(mut pass: impl FnMut() -> (f64, T)) -> (f64, T) {
    let mut best = pass();
    let mut spent = best.0;
    for _ in 1..7 {
        if spent < ENOUGH {
            let seconds = pass().0;
            (best.0, spent) = (best.0.min(seconds), spent + seconds);
        }
    }
    best
}

/// The best seconds for each of `items`, and what `work` made of each.
pub fn each<I, T>(items: &[I], mut work: impl FnMut(&I) -> T) -> (f64, Vec<T>) {
    let (seconds, results) = best_of(|| timed(|| items.iter().map(&mut work).collect()));
    (seconds / items.len() as f64, results)
}

enum Mean {
    Geometric,
    Arithmetic,
    Least,
    Greatest,
}

pub struct Report {
    wanted: Vec<String>,
    rows: Vec<(&'static str, Mean, Vec<f64>)>,
}

impl Report {
    pub fn new(wanted: Vec<String>) -> Self {
        Self { wanted, rows: Vec::new() }
    }

    pub fn wants(&self, row: &str) -> bool {
        self.wanted.is_empty() || self.wanted.iter().any(|prefix| row.starts_with(prefix))
    }

    fn add(&mut self, row: &'static str, mean: Mean, value: f64) {
        match self.rows.iter_mut().find(|known| known.0 == row) {
            Some(known) => known.2.push(value),
            None => self.rows.push((row, mean, vec![value])),
        }
    }

    /// One map's figure for a row that is the geometric mean over the maps.
    pub fn figure(&mut self, row: &'static str, map: &str, value: f64, detail: &str) {
        if self.wants(row) {
            println!("{row:<22} {map:<24} {value:>10.2}  {detail}");
            self.add(row, Mean::Geometric, value);
        }
    }

    /// As [`figure`](Self::figure), for the peer's seconds over ours.
    pub fn speed_up(
        &mut self,
        row: &'static str,
        map: &str,
        (ours, peer): (f64, f64),
        detail: &str,
    ) {
        self.figure(
            row,
            map,
            peer / ours,
            &format!("{:>10.2} us against {:>10.1} us  {detail}", ours * 1e6, peer * 1e6),
        );
    }

    /// One map's figure for a row that is the least over the maps.
    pub fn worst(&mut self, row: &'static str, value: f64) {
        self.add(row, Mean::Least, value);
    }

    /// One scene's figure for a row that is the greatest over the scenes.
    pub fn highest(&mut self, row: &'static str, value: f64) {
        self.add(row, Mean::Greatest, value);
    }

    /// One map's figure for a row that is the plain mean over the maps.
    pub fn average(&mut self, row: &'static str, value: f64) {
        self.add(row, Mean::Arithmetic, value);
    }

    pub fn finish(&self) {
        println!();
        for (row, mean, values) in self.rows.iter().filter(|row| self.wants(row.0)) {
            let count = values.len() as f64;
            let value = match mean {
                Mean::Geometric => {
                    (values.iter().map(|value| value.ln()).sum::<f64>() / count).exp()
                }
                Mean::Arithmetic => values.iter().sum::<f64>() / count,
                Mean::Least => values.iter().copied().fold(f64::INFINITY, f64::min),
                Mean::Greatest => values.iter().copied().fold(0.0, f64::max),
            };
            println!("{row}\t{value:.3}");
        }
    }
}
