<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bloomfold</groupId>
    <artifactId>bloomfold-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>bloomfold-spark_2.13</artifactId>
  <name>Bloomfold for Spark</name>
  <description>Parallel build, broadcast and exact dedup</description>

  <properties>
    <test.jvm.flags>${spark.jvm.flags}</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.bloomfold</groupId>
      <artifactId>bloomfold-hadoop-io</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
