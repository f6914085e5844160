package io.bloomfold.cli;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import com.tngtech.archunit.library.dependencies.SliceRule;
import io.bloomfold.Filter;
import io.bloomfold.FilterFormatException;
import io.bloomfold.hadoop.FilterJob;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.FilterKryoSerializer;
import io.bloomfold.internal.format.Kind;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dependencies point one way. This module is the one that sees all the others. */
class ArchitectureTest {
  private static final String[] CORE = {"io.bloomfold", "io.bloomfold.internal.."};
  private static final JavaClasses ALL = read();

  /** The tasks of a job add to these counters, whose released name is inside {@link FilterJob}. */
  private static final DescribedPredicate<JavaClass> JOB_COUNTER =
      equivalentTo(FilterJob.Counter.class);

  private static JavaClasses read() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    return new ClassFileImporter()
        .withImportOption(new ImportOption.DoNotIncludeTests())
        // The packaged core holds other libraries under its own name.
        .withImportOption(at -> !at.contains("/internal/shaded/"))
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
    "io.bloomfold.cli.., io.bloomfold.spark.internal.. io.bloomfold.internal.kernel io.bloomfold.internal.table",
    "io.bloomfold.cli.., org.apache.spark.sql.execution.datasources.. org.apache.spark.sql.execution.vectorized..",
    "io.bloomfold.cli, org.apache.spark.sql.execution.."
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
  void packagesFormNoCycle() {
    noCycleOf(JavaClass::getPackageName)
        // The format's readers throw this released exception, which depends on nothing.
        .ignoreDependency(alwaysTrue(), equivalentTo(FilterFormatException.class))
        // Only a class beside the filters can implement this, and nothing there depends on that
        // class.
        .ignoreDependency(name("io.bloomfold.Internals"), equivalentTo(Access.class))
        // Kryo needs the serializer to be public, and beside the filters it would be public API.
        .ignoreDependency(assignableTo(Filter.class), equivalentTo(FilterKryoSerializer.class))
        .ignoreDependency(alwaysTrue(), JOB_COUNTER)
        .check(ALL);
  }

  @Test
  void topLevelClassesFormNoCycle() {
    noCycleOf(type -> isOfTheFilterFamily(topLevel(type)) ? "the filters" : topLevel(type))
        .ignoreDependency(alwaysTrue(), JOB_COUNTER)
        .check(ALL);
  }

  /**
   * The sealed interface and its kinds name each other. So do they and the classes that stand for
   * any kind when it is read or serialized, since the released {@code Filter} has those calls.
   */
  private static boolean isOfTheFilterFamily(String name) {
    return ALL.get(name).isAssignableTo(Filter.class)
        || name.matches(".*\\.(FilterReader|SerializedFilter|FilterKryoSerializer)");
  }

  private static String topLevel(JavaClass type) {
    return type.getBaseComponentType().getName().replaceFirst("\\$.*", "");
  }

  private static SliceRule noCycleOf(Function<JavaClass, String> group) {
    return slices()
        .assignedFrom(
            new SliceAssignment() {
              @Override
              public SliceIdentifier getIdentifierOf(JavaClass type) {
                return ALL.contain(type.getName())
                    ? SliceIdentifier.of(group.apply(type))
                    : SliceIdentifier.ignore();
              }

              @Override
              public String getDescription() {
                return "Bloomfold's classes";
              }
            })
        .should()
        .beFreeOfCycles();
  }

  /** A kind fails to compile where it is not handled, so each filter class must have one. */
  @Test
  void eachFilterClassHasAKind() {
    assertThat(ALL.that(assignableTo(Filter.class)))
        .filteredOn(type -> type.getModifiers().contains(JavaModifier.FINAL))
        .hasSameSizeAs(Kind.values());
  }

  @Test
  void thePublicApiShowsNoInternalType() {
    List<JavaMember> members =
        ALL.stream()
            .filter(type -> isApi(type) && !type.getPackageName().contains(".internal"))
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

  private static boolean isApi(JavaClass type) {
    return isApi(type.getModifiers())
        && type.getEnclosingClass().map(ArchitectureTest::isApi).orElse(true);
  }

  private static boolean isApi(Set<JavaModifier> modifiers) {
    return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
  }
}
