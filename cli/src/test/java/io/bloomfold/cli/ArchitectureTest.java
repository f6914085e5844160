package io.bloomfold.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dependencies point one way. This module is the one that sees all the others. */
class ArchitectureTest {
  private static final String[] CORE = {"io.bloomfold", "io.bloomfold.internal.."};
  private static final JavaClasses ALL = read();

  private static JavaClasses read() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    return new ClassFileImporter()
        .withImportOption(new ImportOption.DoNotIncludeTests())
        .importPackages("io.bloomfold");
  }

  @Test
  void theCoreKnowsNoFramework() {
    noClasses()
        .that()
        .resideInAnyPackage(CORE)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache..", "scala..", "picocli..", "io.bloomfold.hadoop..", "io.bloomfold.spark..")
        .check(ALL);
  }

  @ParameterizedTest
  @CsvSource({
    "io.bloomfold.hadoop.., org.apache.spark.. scala.. io.bloomfold.spark.. io.bloomfold.cli..",
    "io.bloomfold.spark.., io.bloomfold.cli.. picocli..",
    "io.bloomfold.internal.kernel, io.bloomfold io.bloomfold.internal",
    "io.bloomfold.internal.sizing, io.bloomfold io.bloomfold.internal",
    "io.bloomfold.internal.table, io.bloomfold io.bloomfold.internal",
    "io.bloomfold.cli, io.bloomfold.internal.kernel io.bloomfold.internal.table org.apache.spark.sql.execution.."
  })
  void aLayerKnowsNothingAboveIt(String layer, String forbidden) {
    noClasses()
        .that()
        .resideInAPackage(layer)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(forbidden.split(" "))
        .check(ALL);
  }

  @Test
  void internalPackagesFormNoCycle() {
    slices().matching("io.bloomfold.internal.(*)").should().beFreeOfCycles().check(ALL);
    slices().matching("io.bloomfold.(*).internal.(*)").should().beFreeOfCycles().check(ALL);
  }

  @Test
  void thePublicApiShowsNoInternalType() {
    List<JavaMember> members =
        ALL.stream()
            .filter(
                type -> isApi(type.getModifiers()) && !type.getPackageName().contains(".internal"))
            .flatMap(type -> type.getAllMembers().stream())
            .filter(member -> isApi(member.getModifiers()))
            .toList();
    assertThat(members).hasSizeGreaterThan(200);
    assertThat(members)
        .noneMatch(
            member ->
                member.getAllInvolvedRawTypes().stream()
                    .anyMatch(resideInAPackage("io.bloomfold..internal..")));
  }

  private static boolean isApi(Set<JavaModifier> modifiers) {
    return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
  }
}
