<!-- A USB camera, and a detector in 2D. It takes detector.launch.xml's arguments too. -->
<launch>
  <arg name="model" description="The model's folder."/>
  <arg name="driver" default="true" description="false if the camera is already running."/>
  <arg name="video_device" default="/dev/video0"/>

  <group if="$(var driver)">
    <include file="$(find-pkg-share roomsight)/launch/large_images.launch.xml"/>
    <node pkg="usb_cam" exec="usb_cam_node_exe" namespace="/camera">
      <param from="$(find-pkg-share roomsight)/config/usb_camera.yaml"/>
      <param name="video_device" value="$(var video_device)" type="str"/>
    </node>
  </group>
  <include file="$(find-pkg-share roomsight)/launch/detector.launch.xml">
    <arg name="model" value="$(var model)"/>
    <arg name="image" value="/camera/image_raw"/>
    <arg name="camera_info" value="/camera/camera_info"/>
  </include>
</launch>
