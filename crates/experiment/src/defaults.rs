//! A game's own recipe.

use tdlab_core::error::Invalid;
use tdlab_games::GameKind;

use super::settings::{Settings, flatten};

/// What a game puts in place of the classic recipe's settings.
pub(super) fn default_settings(game: &GameKind) -> Result<Settings, Invalid> {
    let inputs = game
        .own_encoder_names()
        .first()
        .copied()
        .unwrap_or_default();
    let opponent = game.first_baseline().unwrap_or("random");
    let mut settings = Settings::from_iter([
        ("game".into(), game.facts.name.into()),
        ("network.inputs".into(), inputs.into()),
        ("evaluation.opponents".into(), vec![opponent].into()),
    ]);
    let unusable = |cause: &dyn std::fmt::Display| {
        Invalid::new(
            "game",
            format!(
                "is `{}`, whose `DEFAULTS` cannot be used: {cause}",
                game.facts.name
            ),
        )
    };
    let own = game
        .facts
        .defaults
        .parse()
        .map_err(|cause: toml::de::Error| unusable(&cause))?;
    for (key, value) in flatten(own, &|_| false) {
        super::keys::check_key(&key, &[])
            .map_err(|invalid| unusable(&tdlab_core::Error::from(invalid)))?;
        settings.insert(key, value);
    }
    Ok(settings)
}
