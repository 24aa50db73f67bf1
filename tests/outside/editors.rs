//! The editor tests of `tests/nav`, with other cargo features.

#[path = "../nav/support"]
#[allow(dead_code, reason = "each build uses a part")]
mod support {
    pub mod alone;
    pub mod game;
    pub mod ldtk;
    pub mod studio;
    pub mod tmx;
}

#[path = "../nav/editors"]
mod editors {
    mod layers;
    #[cfg(feature = "server")]
    mod ldtk;
    #[cfg(feature = "server")]
    mod tiled;
}

#[cfg(feature = "unaware")]
mod warnings;
