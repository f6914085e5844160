<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bloomfold</groupId>
    <artifactId>bloomfold-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>bloomfold-cli</artifactId>
  <name>Bloomfold command line</name>
  <description>The commands, and the file formats that they read and write</description>

  <properties>
    <module.name>io.bloomfold.cli</module.name>
    <test.jvm.flags>${spark.jvm.flags}</test.jvm.flags>
    <!-- The launcher needs only the directory. -->
    <archive.skip>false</archive.skip>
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
    <dependency>
      <!-- Spark's own version. -->
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.21.2</version>
    </dependency>
    <dependency>
      <groupId>de.siegmar</groupId>
      <artifactId>fastcsv</artifactId>
      <version>4.4.0</version>
    </dependency>
    <dependency>
      <groupId>org.brotli</groupId>
      <artifactId>dec</artifactId>
      <version>0.1.2</version>
    </dependency>
    <dependency>
      <!-- The one module of Parquet that Spark does not bring. It puts shredded variants together. -->
      <groupId>org.apache.parquet</groupId>
      <artifactId>parquet-variant</artifactId>
      <version>1.17.0</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-minicluster</artifactId>
      <version>${hadoop.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- A second writer and reader of Parquet. -->
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <version>1.5.6.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- The core has its own copy only once it is packaged. -->
      <groupId>com.github.crawler-commons</groupId>
      <artifactId>crawler-commons</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>io.bloomfold.cli.Main</mainClass>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <skip>${archive.skip}</skip>
          <artifactSet>
            <!-- What spark-submit does not bring. -->
            <includes>
              <include>io.bloomfold:*</include>
              <include>com.dynatrace.hash4j:*</include>
              <include>de.siegmar:*</include>
              <include>info.picocli:*</include>
              <include>org.apache.parquet:parquet-variant</include>
              <include>org.brotli:*</include>
            </includes>
          </artifactSet>
          <transformers>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
              <mainClass>io.bloomfold.cli.Main</mainClass>
              <manifestEntries>
                <Implementation-Version>${project.version}</Implementation-Version>
                <Multi-Release>true</Multi-Release>
              </manifestEntries>
            </transformer>
          </transformers>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <configuration>
          <descriptors>
            <descriptor>src/main/archive/assembly.xml</descriptor>
          </descriptors>
          <appendAssemblyId>false</appendAssemblyId>
          <attach>false</attach>
          <tarLongFileMode>posix</tarLongFileMode>
        </configuration>
        <executions>
          <execution>
            <id>directory</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>unpacked</finalName>
              <formats>dir</formats>
            </configuration>
          </execution>
          <execution>
            <id>archive</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <skipAssembly>${archive.skip}</skipAssembly>
              <finalName>bloomfold-${project.version}</finalName>
              <!-- Nearly all of it is jars, which are compressed already. -->
              <formats>tar</formats>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
