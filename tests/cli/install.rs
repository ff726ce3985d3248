use walkdir::WalkDir;

/// It looks for packages in every folder but hidden ones and `target`, and refuses two programs.
#[test]
fn cargo_install_from_git_finds_one_package() {
    let walk = WalkDir::new(env!("CARGO_MANIFEST_DIR")).min_depth(1);
    let searched = walk.into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && name != "target"
    });
    let manifests = searched
        .map(Result::unwrap)
        .filter(|entry| entry.file_name() == "Cargo.toml");
    let depths: Vec<_> = manifests.map(|entry| entry.depth()).collect();
    assert_eq!(depths, [1]);
}
