<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bloomfold</groupId>
    <artifactId>bloomfold-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>bloomfold-spark-parent</artifactId>
  <packaging>pom</packaging>
  <name>Bloomfold for Spark</name>
  <description>One source tree, built once for each of Spark's release lines</description>

  <modules>
    <module>spark-4</module>
    <module>spark-3.5</module>
  </modules>

  <properties>
    <module.name>io.bloomfold.spark</module.name>
    <test.jvm.flags>"@${project.basedir}/../../jvm.options" ${test.jit}</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.bloomfold</groupId>
      <artifactId>bloomfold-hadoop-io</artifactId>
    </dependency>
    <dependency>
      <!-- The core has its own copies of this and the next only once it is packaged. -->
      <groupId>com.github.crawler-commons</groupId>
      <artifactId>crawler-commons</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.ibm.icu</groupId>
      <artifactId>icu4j</artifactId>
      <version>${icu.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>${project.basedir}/../src/main/java</sourceDirectory>
    <testSourceDirectory>${project.basedir}/../src/test/java</testSourceDirectory>
    <testResources>
      <testResource>
        <directory>${project.basedir}/../src/test/resources</directory>
      </testResource>
    </testResources>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <version>3.6.2</version>
          <executions>
            <execution>
              <goals>
                <goal>add-source</goal>
              </goals>
              <configuration>
                <sources>
                  <source>src/main/java</source>
                </sources>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <configuration>
            <artifactSet>
              <!-- Spark has the first, and only the MapReduce tool needs the second. -->
              <excludes>
                <exclude>org.roaringbitmap:*</exclude>
                <exclude>info.picocli:*</exclude>
              </excludes>
            </artifactSet>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
