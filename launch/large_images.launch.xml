<!-- Gives the nodes started after it a Fast DDS profile that carries raw images, unless the
     environment names one already. Jazzy reads the first variable, and later releases the second. -->
<launch>
  <let name="own_profile" value="$(find-pkg-share roomsight)/config/fastdds.xml"/>
  <!-- On Humble, a profile's own UDP transport stays open whatever ROS_LOCALHOST_ONLY says. -->
  <let name="own_profile" value="$(find-pkg-share roomsight)/config/fastdds_local.xml" if="$(env ROS_LOCALHOST_ONLY 0)"/>
  <let name="older_profile" value="$(env FASTRTPS_DEFAULT_PROFILES_FILE $(var own_profile))"/>
  <let name="profile" value="$(env FASTDDS_DEFAULT_PROFILES_FILE $(var older_profile))"/>
  <set_env name="FASTRTPS_DEFAULT_PROFILES_FILE" value="$(var profile)"/>
  <set_env name="FASTDDS_DEFAULT_PROFILES_FILE" value="$(var profile)"/>
</launch>
