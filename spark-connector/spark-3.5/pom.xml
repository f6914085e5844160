<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bloomfold</groupId>
    <artifactId>bloomfold-spark-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>bloomfold-spark_2.12</artifactId>
  <name>Bloomfold for Spark 3.5</name>
  <description>Parallel build, broadcast, SQL functions, joins and exact dedup</description>

  <properties>
    <scala.line>2.12</scala.line>
    <spark-3.5.version>3.5.10</spark-3.5.version>
    <!-- ci/spark-3.5 runs the tests. That line does not run on Java 25. -->
    <skipTests>true</skipTests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.12</artifactId>
      <version>${spark-3.5.version}</version>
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
    <!-- Iceberg and Delta, for ci/lakehouse. This Delta fails on later patches of Spark 3.5. -->
    <profile>
      <id>lakehouse</id>
      <properties>
        <spark-3.5.version>3.5.5</spark-3.5.version>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.apache.iceberg</groupId>
          <artifactId>iceberg-spark-runtime-3.5_2.12</artifactId>
          <version>1.11.0</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>io.delta</groupId>
          <artifactId>delta-spark_2.12</artifactId>
          <version>3.3.2</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
