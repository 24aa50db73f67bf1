//! The source keeps to its layers: each module imports only from those before it.

use std::{fs, path::Path};

/// The order that `docs/architecture.md` gives.
const LAYERS: [&str; 18] = [
    "format",
    "geometry",
    "map",
    "search",
    "grid",
    "settings",
    "spaces",
    "agent",
    "tilemap",
    "editors",
    "orders",
    "calls",
    "crowd",
    "movement",
    "plugin",
    "snapshot",
    "diagnostics",
    "debug",
];
/// These and the layers before them know nothing of entities.
const LAST_PLAIN_LAYER: &str = "grid";

/// The code of every file in a layer, without its comments.
fn code(path: &Path) -> String {
    let own = fs::read_to_string(path.with_extension("rs")).unwrap();
    let own =
        own.lines().map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n");
    let files = fs::read_dir(path).into_iter().flatten().map(|entry| entry.unwrap().path());
    own + &files
        .filter(|file| file.is_file())
        .map(|file| code(&file.with_extension("")))
        .collect::<String>()
}

/// The first name of each path that begins with `crate::`, with groups such as `{a::X, b}` opened.
fn imports(code: &str) -> Vec<String> {
    let name = |path: &str| path.trim_start().chars().take_while(|c| c.is_alphanumeric()).collect();
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        if !path.starts_with('{') {
            names.push(name(path));
            continue;
        }
        let mut depth = 0;
        for (at, symbol) in path.char_indices() {
            depth += i32::from(symbol == '{') - i32::from(symbol == '}');
            match (depth, symbol) {
                (0, _) => break,
                (1, '{' | ',') => names.push(name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name: &String| !name.is_empty());
    names
}

#[test]
fn imports_run_one_way() {
    assert_eq!(imports("use crate::{a::{B, C}, d,}; crate::E::f()"), ["a", "d", "E"]);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in fs::read_dir(&source).unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert!(name == "lib" || LAYERS.contains(&name), "{name} has no place among the layers");
    }
    let mut is_plain = true;
    for (rank, layer) in LAYERS.into_iter().enumerate() {
        let (path, allowed) = (source.join(layer), &LAYERS[..=rank]);
        let (root, code) = (fs::read_to_string(path.with_extension("rs")).unwrap(), code(&path));
        for import in imports(&code) {
            assert!(allowed.contains(&import.as_str()), "{layer} imports {import}");
        }
        assert!(
            !code.contains("super::super") && !root.contains("super::"),
            "{layer} reaches out by `super`"
        );
        let mut words = code.split(|c: char| !c.is_alphanumeric());
        let of_the_ecs = words.find(|word| ["Entity", "Query", "Commands", "World"].contains(word));
        assert!(!is_plain || of_the_ecs.is_none(), "{layer} uses {of_the_ecs:?}");
        is_plain &= layer != LAST_PLAIN_LAYER;
    }
}
