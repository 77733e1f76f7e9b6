<!-- A GP-Faster or DGP-Faster model. The arguments are detector.launch.xml's. -->
<launch>
  <arg name="model" description="The model's folder."/>
  <include file="$(find-pkg-share roomsight)/launch/detector.launch.xml">
    <arg name="model" value="$(var model)"/>
    <arg name="detector" value="gp_detector"/>
  </include>
</launch>
