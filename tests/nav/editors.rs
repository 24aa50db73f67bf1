//! Tiled and `LDtk` files, through their real loaders.

mod layers;
mod ldtk;
mod tiled;
