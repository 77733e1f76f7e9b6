<!-- A bag into a detector, on simulated time. It takes detector.launch.xml's arguments too. -->
<launch>
  <arg name="model" description="The model's folder."/>
  <arg name="bag" description="An mcap, sqlite3 or ROS 1 bag."/>
  <arg name="topic" default="" description="The image topic, in a bag with several cameras."/>
  <arg name="loop" default="true"/>
  <arg name="namespace" default=""/>

  <group>
    <include file="$(find-pkg-share roomsight)/launch/large_images.launch.xml"/>
    <node pkg="roomsight" exec="bag_node" namespace="$(var namespace)" output="screen">
      <param name="bag" value="$(var bag)" type="str"/>
      <param name="topic" value="$(var topic)" type="str"/>
      <param name="loop" value="$(var loop)"/>
    </node>
  </group>
  <include file="$(find-pkg-share roomsight)/launch/detector.launch.xml">
    <arg name="model" value="$(var model)"/>
    <arg name="use_sim_time" value="true"/>
  </include>
</launch>
