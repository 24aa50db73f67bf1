//! Reads back what a request was given.

use bevy::prelude::*;

use super::{NavPlace, PathRequest};
use crate::{
    geometry::NavCell,
    map::NavProfile,
    search::{Algorithm, Heuristic, Reach},
};

/// # What it asks for
impl PathRequest {
    /// The start, if it names one.
    pub fn start(&self) -> Option<NavPlace> {
        self.start
    }

    /// The goals, or the threats of a flight.
    pub fn goals(&self) -> &[NavPlace] {
        &self.goals
    }

    /// Whether it has [`adjacent`](Self::adjacent).
    pub fn is_adjacent(&self) -> bool {
        self.reach == Reach::NextTo
    }

    /// The steps of [`within`](Self::within).
    pub fn get_within(&self) -> Option<u32> {
        if let Reach::Within(steps) = self.reach { Some(steps) } else { None }
    }

    /// The steps of [`away_from`](Self::away_from).
    pub fn get_away_from(&self) -> Option<u32> {
        if let Reach::AwayFrom(steps) = self.reach { Some(steps) } else { None }
    }

    /// The size of [`footprint`](Self::footprint).
    pub fn get_footprint(&self) -> Option<UVec2> {
        self.footprint
    }

    /// Whether it has [`or_closest`](Self::or_closest).
    pub fn accepts_closest(&self) -> bool {
        self.options.closest
    }

    /// The limit of [`max_cost`](Self::max_cost).
    pub fn get_max_cost(&self) -> Option<f32> {
        self.options.max_cost
    }

    /// The profile that it names in place of its entity's.
    pub fn get_profile(&self) -> Option<&NavProfile> {
        self.profile.as_ref()
    }

    /// The cells of [`avoiding`](Self::avoiding).
    pub fn avoided(&self) -> &[NavCell] {
        &self.options.avoid
    }

    /// Whether it has [`keep_updated`](Self::keep_updated).
    pub fn is_kept_updated(&self) -> bool {
        self.keep_updated
    }

    /// Whether it has [`smoothed`](Self::smoothed).
    pub fn is_smoothed(&self) -> bool {
        self.options.smooth
    }

    /// The clearance of [`radius`](Self::radius).
    pub fn get_radius(&self) -> f32 {
        self.options.radius
    }

    /// The algorithm that it asks for.
    pub fn get_algorithm(&self) -> Algorithm {
        self.options.algorithm
    }

    /// The heuristic, if it names one.
    pub fn get_heuristic(&self) -> Option<Heuristic> {
        self.options.heuristic
    }

    /// The factor of [`weight`](Self::weight).
    pub fn get_weight(&self) -> f32 {
        self.options.weight
    }
}
