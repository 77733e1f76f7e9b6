<?xml version="1.0" encoding="UTF-8"?>
<!-- For a process that publishes raw images: Fast DDS's default shared-memory segment is smaller
     than one frame. UDP stays, to reach other machines. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor><transport_id>shared</transport_id><type>SHM</type><segment_size>67108864</segment_size></transport_descriptor>
      <transport_descriptor><transport_id>network</transport_id><type>UDPv4</type></transport_descriptor>
    </transport_descriptors>
    <participant profile_name="large_images" is_default_profile="true">
      <rtps>
        <userTransports><transport_id>shared</transport_id><transport_id>network</transport_id></userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
