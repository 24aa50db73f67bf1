//! What the Tiled and `LDtk` loaders need in an app that has no renderer.

use bevy::{
    image::{CompressedImageFormats, ImageLoader},
    prelude::*,
};
use bevy_ecs_tilemap::TilemapPlugin;

/// Add it after `MinimalPlugins` and `AssetPlugin`, and before the loader's plugin.
pub struct NoRenderer;

impl Plugin for NoRenderer {
    fn build(&self, app: &mut App) {
        app.add_plugins((ImagePlugin::default(), TransformPlugin))
            .init_asset::<TextureAtlasLayout>()
            .init_resource::<ClearColor>()
            .register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE));
    }

    /// The loaders add `TilemapPlugin`, which may need a renderer, unless its name is taken.
    fn name(&self) -> &str {
        std::any::type_name::<TilemapPlugin>()
    }
}
