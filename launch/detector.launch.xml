<launch>
  <arg name="model" description="The model's folder."/>
  <arg name="detector" default="detector" description="Which node: detector runs any kind of model.">
    <choice value="detector"/>
    <choice value="dunet"/>
    <choice value="gp_detector"/>
  </arg>
  <arg name="namespace" default="" description="For the nodes and the topics that they write."/>
  <arg name="image" default="image" description="The colour topic, raw or with /compressed under it."/>
  <arg name="depth" default="depth" description="Depth that is aligned with it; optional."/>
  <arg name="camera_info" default="camera_info" description="The colour camera's calibration."/>
  <arg name="parameters" default="$(find-pkg-share roomsight)/config/detector.yaml"/>
  <arg name="use_sim_time" default="false"/>
  <arg name="rviz" default="false" description="Start RViz, and the overlay."/>
  <arg name="overlay" default="$(var rviz)" description="Publish the picture with its boxes."/>
  <arg name="frame" default="camera_color_optical_frame" description="RViz's fixed frame."/>

  <node pkg="roomsight" exec="$(var detector)_node" namespace="$(var namespace)" output="screen"
        respawn="true" respawn_delay="2">
    <param from="$(var parameters)"/>
    <param name="model" value="$(var model)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <remap from="image" to="$(var image)"/>
    <remap from="depth" to="$(var depth)"/>
    <remap from="camera_info" to="$(var camera_info)"/>
  </node>
  <include file="$(find-pkg-share roomsight)/launch/view.launch.xml" if="$(var overlay)"/>
</launch>
