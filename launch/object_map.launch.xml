<!-- A detector, and the map of what it finds. It takes detector.launch.xml's arguments too. -->
<launch>
  <arg name="model" description="The model's folder."/>
  <arg name="namespace" default=""/>
  <arg name="image" default="image"/>
  <arg name="depth" default="depth"/>
  <arg name="camera_info" default="camera_info"/>
  <arg name="file" default="" description="Where the map is kept; by default under ROS_HOME."/>
  <arg name="map_frame" default="map"/>
  <arg name="use_sim_time" default="false"/>

  <node pkg="roomsight" exec="object_map_node" namespace="$(var namespace)" output="screen"
        respawn="true" respawn_delay="2">
    <param name="file" value="$(var file)" type="str"/>
    <param name="map_frame" value="$(var map_frame)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <remap from="image" to="$(var image)"/>
    <remap from="depth" to="$(var depth)"/>
    <remap from="camera_info" to="$(var camera_info)"/>
  </node>
  <include file="$(find-pkg-share roomsight)/launch/detector.launch.xml">
    <arg name="model" value="$(var model)"/>
    <arg name="frame" value="$(var map_frame)"/>
  </include>
</launch>
