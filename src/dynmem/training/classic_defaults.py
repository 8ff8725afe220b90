"""Defaults of the published models. `passes` holds where no evidence labels set it."""

DMN: dict[str, float] = {
    "width": 64,
    "word_width": 64,
    "passes": 3,
    "dropout": 0.1,
    "batch_size": 32,
    "learning_rate": 7e-3,
    "weight_decay": 0.4,
    "epochs": 80,
    "patience": 15,
    "hide": 0.0,
}

DMN_PLUS: dict[str, float] = {
    "width": 80,
    "word_width": 80,
    "passes": 3,
    "dropout": 0.1,
    "batch_size": 128,
    "learning_rate": 3e-3,
    "weight_decay": 0.1,
    "epochs": 40,
    "patience": 20,
    "hide": 0.0,
}
