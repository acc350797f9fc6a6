<!-- The libraries of Beam's job server for Flink, which hold all of Flink too. See `make test-flink`. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>treegraft</groupId>
  <artifactId>flink-tests</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-flink-1.20</artifactId>
      <version>2.77.0</version>
    </dependency>
  </dependencies>
</project>
