<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.contractforge</groupId>
    <artifactId>contractforge-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>contractforge-dist</artifactId>
  <description>The release archive, and the jar for spark-submit and notebooks.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.contractforge</groupId>
      <artifactId>contractforge-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <!-- The example is a project of its own; compiling it here puts it before the linter. -->
    <testSourceDirectory>../examples/extension/src/main/java</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/contractforge-spark-${project.version}.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <!-- Everything else comes with Spark and Delta. -->
              <artifactSet>
                <includes>
                  <include>io.contractforge:*</include>
                  <include>org.snakeyaml:*</include>
                  <include>info.picocli:*</include>
                  <include>org.jline:jline-reader</include>
                  <include>org.jline:jline-terminal</include>
                </includes>
              </artifactSet>
              <relocations>
                <relocation>
                  <pattern>org.snakeyaml</pattern>
                  <shadedPattern>io.contractforge.shaded.snakeyaml</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>picocli</pattern>
                  <shadedPattern>io.contractforge.shaded.picocli</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.jline</pattern>
                  <shadedPattern>io.contractforge.shaded.jline</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <includes>
                    <include>io/contractforge/**</include>
                    <include>org/snakeyaml/**</include>
                    <include>picocli/**</include>
                    <include>org/jline/**</include>
                    <include>META-INF/services/io.contractforge.*</include>
                  </includes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>io.contractforge.cli.internal.Main</mainClass>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <goals>
              <goal>single</goal>
            </goals>
            <phase>package</phase>
            <configuration>
              <finalName>contractforge-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
              <descriptors>
                <descriptor>src/assembly/release.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
