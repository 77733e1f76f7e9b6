"""From a dataset to a taught model. This part needs torch."""
