<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.bloomfold</groupId>
  <artifactId>bloomfold-parent</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <name>Bloomfold</name>
  <description>Bloom filters for Spark and Hadoop</description>

  <modules>
    <module>core</module>
    <module>hadoop-io</module>
    <module>spark-connector</module>
    <module>cli</module>
    <module>examples</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <spark.version>4.3.0</spark.version>
    <scala.line>2.13</scala.line>
    <hadoop.version>3.5.0</hadoop.version>
    <!-- URL rules v2 map hosts by this version's Unicode tables, so it must never change. -->
    <icu.version>78.3</icu.version>
    <jmh.version>1.37</jmh.version>
    <!-- JVM flags for a module's tests. -->
    <test.jvm.flags></test.jvm.flags>
    <!-- Tests on Spark and Hadoop mostly run small jobs, which the optimizing compiler only slows down. -->
    <test.jit>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseParallelGC</test.jit>
    <spark.jvm.flags>"@${project.basedir}/../jvm.options" ${test.jit}</spark.jvm.flags>
    <test.heap>2g</test.heap>
    <!-- Most of the tests' time is on one thread. -->
    <forkCount>2</forkCount>
    <!-- These need gigabytes or minutes; ci/slow and ci/large run them. -->
    <excludedGroups>slow,large,s3,lakehouse,spark-sql,comet</excludedGroups>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>io.bloomfold</groupId>
        <artifactId>bloomfold-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.bloomfold</groupId>
        <artifactId>bloomfold-hadoop-io</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.bloomfold</groupId>
        <artifactId>bloomfold-spark_2.13</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.spark</groupId>
        <artifactId>spark-sql_2.13</artifactId>
        <version>${spark.version}</version>
      </dependency>
      <dependency>
        <!-- URL rules v1 are this version's results, and states store them, so it must never change. -->
        <groupId>com.github.crawler-commons</groupId>
        <artifactId>crawler-commons</artifactId>
        <version>1.6</version>
        <exclusions>
          <exclusion>
            <!-- The normalizer needs only a logger. -->
            <groupId>*</groupId>
            <artifactId>*</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
      <dependency>
        <groupId>info.picocli</groupId>
        <artifactId>picocli</artifactId>
        <version>4.7.7</version>
      </dependency>
      <dependency>
        <groupId>net.jqwik</groupId>
        <artifactId>jqwik</artifactId>
        <version>1.9.3</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <proc>none</proc>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.6</version>
          <configuration>
            <argLine>-Xmx${test.heap} ${test.jvm.flags}</argLine>
            <systemPropertyVariables>
              <test.jit>${test.jit}</test.jit>
              <!-- An error that a query would survive fails a test. -->
              <spark.bloomfold.fallback>false</spark.bloomfold.fallback>
            </systemPropertyVariables>
            <environmentVariables>
              <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
              <!-- For tests that start executors in JVMs of their own. -->
              <SPARK_HOME>${project.build.directory}/spark-home</SPARK_HOME>
              <SPARK_SCALA_VERSION>${scala.line}</SPARK_SCALA_VERSION>
            </environmentVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <archive>
              <manifestEntries>
                <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <!-- The "bundle": one jar, with the libraries that a cluster lacks. -->
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
          <configuration>
            <shadedArtifactAttached>true</shadedArtifactAttached>
            <shadedClassifierName>bundle</shadedClassifierName>
            <createDependencyReducedPom>false</createDependencyReducedPom>
            <filters>
              <filter>
                <artifact>*:*</artifact>
                <excludes>
                  <exclude>**/module-info.class</exclude>
                  <exclude>META-INF/MANIFEST.MF</exclude>
                  <!-- Unused, and it would hide a crawler's own. -->
                  <exclude>effective_tld_names.dat</exclude>
                </excludes>
              </filter>
            </filters>
            <transformers>
              <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                <manifestEntries>
                  <Multi-Release>true</Multi-Release>
                </manifestEntries>
              </transformer>
            </transformers>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>shade</goal>
              </goals>
              <configuration>
                <relocations combine.children="append">
                  <relocation>
                    <!-- An older copy on a cluster's class path would come first, and lacks what the hash needs. -->
                    <pattern>com.dynatrace.hash4j</pattern>
                    <shadedPattern>io.bloomfold.internal.hash4j</shadedPattern>
                  </relocation>
                  <relocation>
                    <!-- The plugin leaves a multi-release jar's classes at their old paths. -->
                    <pattern>^(META-INF/versions/\d+)/com/dynatrace/hash4j</pattern>
                    <shadedPattern>$1/io/bloomfold/internal/hash4j</shadedPattern>
                    <rawString>true</rawString>
                  </relocation>
                </relocations>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <includes>
                <include>src/**/*.java</include>
              </includes>
              <googleJavaFormat>
                <version>1.28.0</version>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-checkstyle-plugin</artifactId>
          <version>3.6.0</version>
          <configuration>
            <configLocation>ci/checkstyle.xml</configLocation>
            <sourceDirectories>src</sourceDirectories>
            <includeResources>false</includeResources>
            <includeTestResources>false</includeTestResources>
          </configuration>
          <dependencies>
            <dependency>
              <groupId>com.puppycrawl.tools</groupId>
              <artifactId>checkstyle</artifactId>
              <version>12.3.1</version>
            </dependency>
          </dependencies>
        </plugin>
      </plugins>
    </pluginManagement>
    <!-- Sources and Javadoc are made only for "mvn install", just before the jars are installed. -->
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.4.0</version>
        <executions>
          <execution>
            <phase>install</phase>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <excludePackageNames>*.internal:*.internal.*</excludePackageNames>
          <!-- Checkstyle finds missing comments. This check would also want a tag for each parameter. -->
          <doclint>all,-missing</doclint>
          <detectOfflineLinks>false</detectOfflineLinks>
          <legacyMode>true</legacyMode>
          <quiet>true</quiet>
        </configuration>
        <executions>
          <execution>
            <phase>install</phase>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
        <executions>
          <execution>
            <id>default-install</id>
            <phase>none</phase>
          </execution>
          <execution>
            <id>install-last</id>
            <phase>install</phase>
            <goals>
              <goal>install</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- DataFusion Comet, for ci/comet and for the benchmarks' option of that name. -->
      <id>comet</id>
      <properties>
        <spark.version>4.1.2</spark.version>
        <comet.version>1.2.0</comet.version>
      </properties>
    </profile>
    <profile>
      <!-- Error Prone and NullAway on main sources. ci/lint turns it on. ByteBufferBackingArray is
           off because it cannot see that the format allocates all of its own buffers, and
           SameNameButDifferent because each of Hadoop's mappers and reducers has its own Context. -->
      <id>typecheck</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <proc>full</proc>
              <fork>true</fork>
              <showWarnings>true</showWarnings>
              <compilerArgs combine.children="append">
                <arg>-Xlint:rawtypes,unchecked,deprecation,cast,fallthrough,static</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne -Xep:ByteBufferBackingArray:OFF -Xep:SameNameButDifferent:OFF -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.bloomfold -XepExcludedPaths:.*/generated-sources/.*</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.main=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.model=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.processing=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.code=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.comp=ALL-UNNAMED</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
