<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bloomfold</groupId>
    <artifactId>bloomfold-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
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
    <test.jvm.flags>"@${project.basedir}/../../jvm.options" ${test.jit}</test.jvm.flags>
    <!-- Most of these tests' time is planning, on one thread. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.bloomfold</groupId>
      <artifactId>bloomfold-hadoop-io</artifactId>
    </dependency>
    <dependency>
      <groupId>de.siegmar</groupId>
      <artifactId>fastcsv</artifactId>
      <version>4.2.0</version>
    </dependency>
    <dependency>
      <!-- Dedup states store keys in this version's normal form. See UrlNormalizer before changing it. -->
      <groupId>com.github.crawler-commons</groupId>
      <artifactId>crawler-commons</artifactId>
      <version>1.6</version>
      <exclusions>
        <exclusion>
          <!-- Spark has the logger, and the normalizer needs nothing else. -->
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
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
          <artifactId>maven-compiler-plugin</artifactId>
          <executions>
            <execution>
              <id>default-compile</id>
              <configuration>
                <compileSourceRoots>
                  <root>${project.build.sourceDirectory}</root>
                  <root>${project.basedir}/src/main/java</root>
                </compileSourceRoots>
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
            <relocations>
              <relocation>
                <!-- A crawler's own version must not change the URL rules. -->
                <pattern>crawlercommons</pattern>
                <shadedPattern>io.bloomfold.spark.internal.crawlercommons</shadedPattern>
              </relocation>
            </relocations>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
