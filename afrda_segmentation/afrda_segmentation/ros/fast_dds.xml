<?xml version="1.0" encoding="UTF-8"?>
<!--
A raw frame overflows its sender's default shared memory, which only the sender can enlarge. So this
process asks to be sent everything by UDP, whose buffer is the receiver's. What it sends itself
still goes through shared memory, with room for large masks.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>afrda_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>8388608</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>afrda_udp</transport_id>
      <type>UDPv4</type>
      <!-- Linux grants at most net.core.rmem_max. -->
      <receiveBufferSize>16777216</receiveBufferSize>
      <!-- As ROS sets it, to find up to 32 processes without multicast. -->
      <maxInitialPeersRange>32</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="afrda_participant" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
      <userTransports>
        <transport_id>afrda_shared_memory</transport_id>
        <transport_id>afrda_udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
  <data_reader profile_name="afrda_reader" is_default_profile="true">
    <!-- Ask for lost pieces at once. -->
    <times>
      <heartbeatResponseDelay><sec>0</sec><nanosec>0</nanosec></heartbeatResponseDelay>
    </times>
  </data_reader>
</profiles>
