<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job. These rules cover what it cannot see. -->
<module name="Checker">
  <module name="RegexpSingleline">
    <property name="format" value="@SuppressWarnings\([^)]*\)\s*$"/>
    <property name="message" value="Give the reason in a comment on the same line."/>
  </module>
  <module name="SuppressionSingleFilter">
    <property name="id" value="api"/>
    <property name="files" value="[\\/](internal|src[\\/]test|bloomfold[\\/](benchmarks|examples))[\\/](?!src[\\/])"/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="ConstantName"/>
    <module name="DefaultComesLast"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="FinalClass"/>
    <module name="InnerAssignment"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="MissingJavadocMethod">
      <property name="id" value="api"/>
      <property name="scope" value="protected"/>
    </module>
    <module name="MissingJavadocType">
      <property name="id" value="api"/>
      <property name="scope" value="protected"/>
    </module>
    <module name="JavadocVariable">
      <property name="id" value="api"/>
      <property name="accessModifiers" value="public,protected"/>
    </module>
    <module name="ModifierOrder"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="PackageName">
      <property name="format" value="^(?!.*\.(util|common)(\.|$))[a-z]+(\.[a-z][a-z0-9]*)*$"/>
    </module>
    <module name="ParameterName"/>
    <module name="RedundantImport"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="TodoComment">
      <property name="format" value="TODO|FIXME"/>
    </module>
    <module name="TypeName"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="UpperEll"/>
  </module>
</module>
