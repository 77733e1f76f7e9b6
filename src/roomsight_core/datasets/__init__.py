"""Labelled images, read from COCO, VOC or YOLO folders."""
