"""The detector that `teach` makes: a small head on frozen DINOv2 features."""
