"""Pretrained weights, the segmentation model, and the device that they run on."""
