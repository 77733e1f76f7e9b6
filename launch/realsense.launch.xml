<!-- A RealSense with aligned depth, and a detector. It takes detector.launch.xml's arguments too. -->
<launch>
  <arg name="model" description="The model's folder."/>
  <arg name="driver" default="true" description="false if the camera is already running."/>
  <arg name="image" default="/camera/camera/color/image_raw" description="A D405's ends in image_rect_raw."/>

  <group if="$(var driver)">
    <include file="$(find-pkg-share roomsight)/launch/large_images.launch.xml"/>
    <node pkg="realsense2_camera" exec="realsense2_camera_node" namespace="/camera" name="camera">
      <param from="$(find-pkg-share roomsight)/config/realsense.yaml"/>
    </node>
  </group>
  <include file="$(find-pkg-share roomsight)/launch/detector.launch.xml">
    <arg name="model" value="$(var model)"/>
    <arg name="image" value="$(var image)"/>
    <arg name="depth" value="/camera/camera/aligned_depth_to_color/image_raw"/>
    <arg name="camera_info" value="/camera/camera/color/camera_info"/>
  </include>
</launch>
