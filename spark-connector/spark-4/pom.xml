<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bloomfold</groupId>
    <artifactId>bloomfold-spark-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>bloomfold-spark_2.13</artifactId>
  <name>Bloomfold for Spark 4</name>
  <description>Parallel build, broadcast, SQL functions, joins and exact dedup</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Iceberg and Delta for the tests, on a Spark that both are built for. ci/lakehouse turns it on. -->
      <id>lakehouse</id>
      <properties>
        <spark.version>4.1.2</spark.version>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.apache.iceberg</groupId>
          <artifactId>iceberg-spark-runtime-4.1_2.13</artifactId>
          <version>1.11.0</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>io.delta</groupId>
          <artifactId>delta-spark_4.1_2.13</artifactId>
          <version>4.4.1</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>comet</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.datafusion</groupId>
          <artifactId>comet-spark-spark4.1_2.13</artifactId>
          <version>${comet.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
