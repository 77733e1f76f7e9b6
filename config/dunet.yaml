# dunet_node --ros-args --params-file dunet.yaml -p model:=MODEL
/**:
  ros__parameters:
    threshold: -1.0  # the model's own
    device: auto
    threads: 0
    autostart: true
