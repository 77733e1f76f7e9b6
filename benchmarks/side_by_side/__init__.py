"""`make bench`: roomsight beside its peers, on the same data, cores, minutes and scorer."""
