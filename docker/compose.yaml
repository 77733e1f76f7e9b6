# MODEL=/path/to/model IMAGE=/camera/image_raw docker compose -f docker/compose.yaml up cpu
# The robot's own distribution and middleware: a Jazzy participant can crash Humble nodes.
x-ros: &ros
  ROS_DISTRO: ${ROS_DISTRO:?source the robot's ROS 2 setup, or set ROS_DISTRO}
  RMW_IMPLEMENTATION: ${RMW_IMPLEMENTATION:-rmw_fastrtps_cpp}

x-detector: &detector
  # DDS finds the robot through the host's network, and takes images through its shared memory.
  network_mode: host
  ipc: host
  # Shared memory is readable only by the user who wrote it: give the camera's.
  user: ${CAMERA_USER:-1000:1000}
  environment:
    HOME: /tmp
    ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
    RMW_IMPLEMENTATION: ${RMW_IMPLEMENTATION:-rmw_fastrtps_cpp}
  volumes:
    - type: bind
      source: ${MODEL:?give the model's folder as MODEL}
      target: /model
      read_only: true
  stop_signal: SIGINT
  restart: unless-stopped
  command:
    - ros2
    - launch
    - roomsight
    - detector.launch.xml
    - model:=/model
    - detector:=${DETECTOR:-detector}
    - image:=${IMAGE:-/camera/camera/color/image_raw}
    - depth:=${DEPTH:-/camera/camera/aligned_depth_to_color/image_raw}
    - camera_info:=${CAMERA_INFO:-/camera/camera/color/camera_info}

services:
  cpu:
    <<: *detector
    build: {context: .., dockerfile: docker/Dockerfile, target: cpu, args: *ros}

  cuda:
    <<: *detector
    profiles: [cuda]
    platform: linux/amd64
    build: {context: .., dockerfile: docker/Dockerfile, target: cuda, args: *ros}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
