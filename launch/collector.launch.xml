<launch>
  <arg name="dataset" description="The dataset's folder: a new one, or one to add to."/>
  <arg name="source" default="tello" description="A real drone, the simulator, or the image topic.">
    <choice value="tello"/>
    <choice value="sim"/>
    <choice value="topic"/>
  </arg>
  <arg name="namespace" default=""/>
  <arg name="image" default="image" description="The drone's picture goes here; or the camera's topic."/>
  <arg name="depth" default="depth" description="With source:=topic, if it is not found."/>
  <arg name="filters" default="" description="Their rates, such as flip=0,rotation=2."/>
  <arg name="faults" default="" description="The simulator's, such as video_delay=0.5,loss=0.03."/>
  <arg name="console_port" default="0" description="0 is any free one."/>
  <arg name="browser" default="true"/>
  <arg name="network" default="false" description="Let ROS nodes on other machines reach it."/>
  <arg name="rviz" default="false"/>
  <arg name="overlay" default="$(var rviz)" description="Publish the picture with the tracked box."/>

  <let name="flags" value=""/>
  <let name="flags" value="--network" if="$(var network)"/>
  <!-- On Ctrl-C it lands first, which takes longer than launch would otherwise wait. -->
  <let name="sigterm_timeout" value="12"/>
  <node pkg="roomsight" exec="collector_node" namespace="$(var namespace)" args="$(var flags)" output="screen">
    <param name="dataset" value="$(var dataset)" type="str"/>
    <param name="source" value="$(var source)" type="str"/>
    <param name="filters" value="$(var filters)" type="str"/>
    <param name="faults" value="$(var faults)" type="str"/>
    <param name="console_port" value="$(var console_port)"/>
    <param name="browser" value="$(var browser)"/>
    <remap from="image" to="$(var image)"/>
    <remap from="depth" to="$(var depth)"/>
  </node>
  <include file="$(find-pkg-share roomsight)/launch/view.launch.xml" if="$(var overlay)">
    <arg name="detections" value="tracked"/>
    <arg name="frame" value="tello_camera_optical_frame"/>
  </include>
</launch>
