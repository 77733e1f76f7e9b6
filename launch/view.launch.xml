<launch>
  <arg name="namespace" default="" description="The detector's."/>
  <arg name="image" default="image" description="The detector's colour topic."/>
  <arg name="detections" default="detections"/>
  <arg name="use_sim_time" default="false"/>
  <arg name="rviz" default="true"/>
  <arg name="frame" default="camera_color_optical_frame" description="RViz's fixed frame."/>

  <include file="$(find-pkg-share roomsight)/launch/large_images.launch.xml"/>
  <node pkg="roomsight" exec="overlay_node" namespace="$(var namespace)" output="screen">
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <remap from="image" to="$(var image)"/>
    <remap from="detections" to="$(var detections)"/>
  </node>
  <node pkg="rviz2" exec="rviz2" namespace="$(var namespace)" if="$(var rviz)"
        args="-d $(find-pkg-share roomsight)/config/roomsight.rviz -f $(var frame)">
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
