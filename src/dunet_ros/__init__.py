"""DUNet, the dense upscaled network: its two presets and its node."""
