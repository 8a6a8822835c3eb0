//! The experiment files that come with tdlab.

use std::fs;
use std::path::Path;

use tdlab_experiment::{Config, Experiment, GameKind};

/// The first configuration of a file, planned without its `start_from`.
fn first_config(path: &Path) -> Config {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join(path.file_name().unwrap());
    let text = fs::read_to_string(path).unwrap();
    fs::write(&copy, text.replace("start_from", "# start_from")).unwrap();
    let experiment = Experiment::load(Some(&copy), &[]).unwrap();
    let runs = experiment.plan(&GameKind::named(&experiment.game).unwrap(), Path::new(""));
    runs.unwrap().remove(0).config
}

#[test]
fn every_shipped_experiment_is_valid() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("experiments");
    let mut files = tdlab_core::files::list(&folder).unwrap();
    files.retain(|path| path.extension().is_some_and(|it| it == "toml"));
    assert!(files.len() >= 3);
    for path in files {
        let config = first_config(&path);
        // A later stage starts from a run that only its trainer has, so it is held to that run's
        // experiment instead.
        let text = fs::read_to_string(&path).unwrap();
        if let Some(line) = text.lines().find(|line| line.starts_with("start_from")) {
            let earlier = folder.join(format!("{}.toml", line.split('/').nth(1).unwrap()));
            let mut parent = first_config(&earlier).network;
            assert_eq!(parent.obstacle_to_growing(&config.network.hidden), None);
            parent.hidden.clone_from(&config.network.hidden);
            assert_eq!(config.network, parent);
        }
    }
}
