"""From a dataset to a model folder. Needs the `train` extra."""
