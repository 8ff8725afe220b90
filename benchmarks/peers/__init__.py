"""The tools that people would use instead. Each module's `train` takes a split and returns its `Predict`."""
