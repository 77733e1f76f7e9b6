# dunet_node (or gp_detector_node) --ros-args --params-file detector.yaml -p model:=MODEL
/**:
  ros__parameters:
    threshold: -1.0  # the model's own
    max_depth_offset: 0.05
    device: auto
    threads: 0
    autostart: true
