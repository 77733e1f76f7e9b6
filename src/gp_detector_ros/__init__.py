"""GP-Faster and DGP-Faster: Faster R-CNN with priors on box shape and depth, and its node."""
