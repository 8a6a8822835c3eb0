//! Records and checkpoints, sound and damaged.

use tdlab_core::Error;
use tdlab_core::game::Transcript;
use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::samples::briefly_trained;
use tdlab_net::Checkpoint;

use super::player;
use crate::{Table, record};

#[test]
fn a_record_reads_back_and_damage_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.json");
    let mut table = Table::new(&Backgammon, [&*player("pubeval"), &*player("random")]);
    let players = ["Zoë".into(), "random".into()];
    let saved = Transcript::new(players, table.record(1, 1).unwrap());
    record::save(&Backgammon, &saved, &path).unwrap();
    let read = record::load(&Backgammon, &path).unwrap().remove(0);
    assert_eq!((read.moves, read.details), (saved.moves, saved.details));

    let sound: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    for (field, value, cause) in [
        ("/moves/1", "24/1".into(), "entry 2"),
        ("/result", serde_json::Value::Null, "`result`"),
        ("/game", "chess".into(), "game of chess"),
        ("/format", 99.into(), "later tdlab"),
    ] {
        let mut damaged = sound.clone();
        *damaged.pointer_mut(field).unwrap() = value;
        std::fs::write(&path, damaged.to_string()).unwrap();
        let message = record::load(&Backgammon, &path).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_checkpoint_reads_back_and_damage_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.safetensors");
    let saved = briefly_trained();
    saved.save(&path).unwrap();
    let read = Checkpoint::load(&Backgammon, &path).unwrap();
    assert_eq!(read.saved.weights, saved.saved.weights);
    assert_eq!(read.config(), saved.config());
    assert_eq!(read.games(), saved.games());

    let sound = std::fs::read(&path).unwrap();
    let with = |old: &str, new: &str| {
        let mut windows = sound.windows(old.len());
        let at = windows.position(|bytes| bytes == old.as_bytes()).unwrap();
        [&sound[..at], new.as_bytes(), &sound[at + new.len()..]].concat()
    };
    let ending_in_nan = [&sound[..sound.len() - 4], &f32::NAN.to_le_bytes()].concat();
    let wider = with(r#"hidden\":40"#, r#"hidden\":41"#);
    for (bytes, cause) in [
        (sound[..sound.len() - 9].to_vec(), "damaged"),
        (b"hello".to_vec(), "not a tdlab checkpoint"),
        (ending_in_nan, "NaN"),
        (wider, "needs F32 [196, 41]"),
        (with("backgammon", "background"), "plays background"),
        (with(r#"format\":1"#, r#"format\":7"#), "later tdlab"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let error = Checkpoint::load(&Backgammon, &path).err().unwrap();
        assert!(matches!(error, Error::Input(_)), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}
