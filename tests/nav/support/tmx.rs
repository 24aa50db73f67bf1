//! Writes small Tiled maps of 16 pixel cells.

pub const IMAGE: &str = r#"<image source="tiles.png" width="144" height="64"/>"#;

/// A map that is as large as the first layer in `body`. Each layer and object gets an id.
pub fn map(body: &[&str]) -> String {
    map_of(r#"orientation="orthogonal" tilewidth="16" tileheight="16""#, body)
}

pub fn map_of(attributes: &str, body: &[&str]) -> String {
    let body = body.concat();
    let parts = (1..).zip(body.split_inclusive("id=\"?"));
    let body: String =
        parts.map(|(id, part)| part.replace("id=\"?", &format!("id=\"{id}"))).collect();
    let size = body.split("<layer ").nth(1).unwrap().split(" id=").next().unwrap();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<map version=\"1.10\" {size} {attributes}>\n{body}</map>\n"
    )
}

/// The tileset whose tiles 0 to 8 a layer draws as `1` to `9`.
pub fn ground(tiles: &[&str]) -> String {
    tileset(1, "ground", (16, 16), &tiles.concat())
}

/// The tileset whose tiles a layer draws as `a`, `b` and so on.
pub fn props(tile_size: (u32, u32), inner: &str) -> String {
    tileset(10, "props", tile_size, inner)
}

fn tileset(first: u32, name: &str, (width, height): (u32, u32), inner: &str) -> String {
    let columns = 144 / width;
    format!(
        r#"<tileset firstgid="{first}" name="{name}" tilewidth="{width}" tileheight="{height}" tilecount="{columns}" columns="{columns}">{IMAGE}{inner}</tileset>"#
    ) + "\n"
}

pub fn tile(id: u32, inner: &str) -> String {
    format!(r#"<tile id="{id}">{inner}</tile>"#)
}

/// The collision shapes of a tile.
pub fn shapes(objects: &[&str]) -> String {
    format!("<objectgroup>{}</objectgroup>", objects.concat())
}

/// A tile layer. Its rows are split by `/`, top first, and `.` is no tile.
pub fn layer(name: &str, rows: &str, inner: &str) -> String {
    let row = |row: &str| row.chars().map(|tile| tile.to_digit(36).unwrap_or(0)).collect();
    layer_of(name, &rows.split('/').map(row).collect::<Vec<_>>(), inner)
}

pub fn layer_of(name: &str, rows: &[Vec<u32>], inner: &str) -> String {
    let (width, height) = (rows[0].len(), rows.len());
    let row = |row: &Vec<u32>| row.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    let data = rows.iter().map(row).collect::<Vec<_>>().join(",\n");
    format!(
        "<layer width=\"{width}\" height=\"{height}\" id=\"?\" name=\"{name}\">{inner}<data encoding=\"csv\">\n{data}\n</data></layer>\n"
    )
}

pub fn group(name: &str, inner: &[&str]) -> String {
    format!("<group id=\"?\" name=\"{name}\">{}</group>\n", inner.concat())
}

pub fn objects(name: &str, inner: &[&str]) -> String {
    format!("<objectgroup id=\"?\" name=\"{name}\">{}</objectgroup>\n", inner.concat())
}

/// An object with a position and a size in pixels, and y down.
pub fn object([x, y, width, height]: [i32; 4], attributes: &str, inner: &str) -> String {
    format!(
        r#"<object id="?" x="{x}" y="{y}" width="{width}" height="{height}" {attributes}>{inner}</object>"#
    )
}

pub fn property(name: &str, kind: &str, value: &str) -> String {
    format!(r#"<properties><property name="{name}" type="{kind}" value="{value}"/></properties>"#)
}

pub fn collides(value: bool) -> String {
    property("collides", "bool", &value.to_string())
}

pub fn cost(value: i32) -> String {
    property("cost", "int", &value.to_string())
}

/// A property whose value is of a Rust type that was imported into the editor.
pub fn class(name: &str, type_path: &str, members: &str) -> String {
    format!(
        r#"<properties><property name="{name}" type="class" propertytype="{type_path}">{members}</property></properties>"#
    )
}
