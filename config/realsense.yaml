# For realsense2_camera 4.55 or later.
/**:
  ros__parameters:
    align_depth.enable: true  # off by default, and 3D boxes need it
    enable_sync: true
    rgb_camera.color_profile: 640x480x30
    depth_module.depth_profile: 640x480x30
    enable_infra1: false
    enable_infra2: false
