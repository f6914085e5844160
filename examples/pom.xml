<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bloomfold</groupId>
    <artifactId>bloomfold-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>bloomfold-examples</artifactId>
  <name>Bloomfold examples</name>
  <description>Short programs, each run by a test</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <test.jvm.flags>${spark.jvm.flags}</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.bloomfold</groupId>
      <artifactId>bloomfold-spark_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
  </dependencies>
</project>
