# From the repository's root:
#   docker buildx build -f docker/Dockerfile --target cpu --platform linux/amd64,linux/arm64 .
#   docker buildx build -f docker/Dockerfile --target cuda --platform linux/amd64 .
ARG ROS_DISTRO=jazzy

FROM ros:${ROS_DISTRO}-ros-base AS system
ARG RMW_IMPLEMENTATION=rmw_fastrtps_cpp
ENV RMW_IMPLEMENTATION=${RMW_IMPLEMENTATION}
WORKDIR /opt/roomsight
COPY package.xml src/roomsight/
RUN apt-get update \
    && apt-get install -y --no-install-recommends "ros-$ROS_DISTRO-$(echo "$RMW_IMPLEMENTATION" | tr _ -)" \
    && rosdep update --rosdistro "$ROS_DISTRO" \
    && rosdep install -y --from-paths src --dependency-types exec \
    && rm -rf /var/lib/apt/lists/*
COPY . src/roomsight/
ENV PIP_NO_CACHE_DIR=1
ENTRYPOINT ["/opt/roomsight/src/roomsight/docker/entrypoint.sh"]
CMD ["roomsight", "--help"]

# CUDA's libraries come as wheels, so the host needs only its driver and the container toolkit.
FROM system AS cuda
RUN src/roomsight/tools/install_beside_ros.sh venv train,drone,cuda \
    && venv/bin/python -m colcon build

FROM system AS cpu
ARG EXTRAS=drone
RUN src/roomsight/tools/install_beside_ros.sh venv "$EXTRAS" \
    && venv/bin/python -m colcon build
