package io.contractforge.spi;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code contractforge connectors} says of a connector. Immutable. */
public final class ConnectorInfo {
  /** What a connector can do, or needs. */
  public enum Capability {
    /** It reads a batch. */
    BATCH,
    /** It reads a stream. */
    STREAMING,
    /** Filters reach the source. */
    PUSHDOWN_FILTER,
    /** It reads in parallel. */
    PARTITIONED_READ,
    /** It asks the source for new rows only. */
    INCREMENTAL_READ,
    /** It finds the columns itself. */
    SCHEMA_INFERENCE,
    /** It needs credentials. */
    REQUIRES_SECRETS,
    /** Every read is the whole dataset. */
    SOURCE_COMPLETE
  }

  private final String family;
  private final String description;
  private final List<String> requiredFields;
  private final Set<Capability> capabilities;
  private final List<String> requiredClasses;
  private final @Nullable String jar;

  private ConnectorInfo(
      String family,
      String description,
      List<String> requiredFields,
      Set<Capability> capabilities,
      List<String> requiredClasses,
      @Nullable String jar) {
    this.jar = jar;
    this.family = family;
    this.description = description;
    this.requiredFields = requiredFields;
    this.capabilities = capabilities;
    this.requiredClasses = requiredClasses;
  }

  /** Describes a connector that reads batches. A plug-in's family is usually {@code custom}. */
  public static ConnectorInfo of(String family, String description, String... requiredFields) {
    return new ConnectorInfo(
        family, description, List.of(requiredFields), Set.of(Capability.BATCH), List.of(), null);
  }

  /** Returns this description with further capabilities. */
  public ConnectorInfo with(Capability... more) {
    return new ConnectorInfo(
        family,
        description,
        requiredFields,
        Stream.concat(capabilities.stream(), Stream.of(more))
            .collect(Collectors.toUnmodifiableSet()),
        requiredClasses,
        jar);
  }

  /**
   * Names classes that the runtime must supply, such as a driver. {@code connectors doctor} looks
   * for them.
   */
  public ConnectorInfo needing(String... classNames) {
    return new ConnectorInfo(
        family, description, requiredFields, capabilities, List.of(classNames), jar);
  }

  /** Names the jar that holds those classes, as {@code group:artifact}. */
  public ConnectorInfo fromJar(String coordinates) {
    return new ConnectorInfo(
        family, description, requiredFields, capabilities, requiredClasses, coordinates);
  }

  /** Returns the group under which it is listed. */
  public String family() {
    return family;
  }

  /** Returns what it reads. */
  public String description() {
    return description;
  }

  /** Returns the fields of {@code source} that it needs. */
  public List<String> requiredFields() {
    return requiredFields;
  }

  /** Returns what it can do. */
  public Set<Capability> capabilities() {
    return capabilities;
  }

  /** Returns the classes that the runtime must supply. */
  public List<String> requiredClasses() {
    return requiredClasses;
  }

  /** Returns the jar that holds those classes. */
  public Optional<String> jar() {
    return Optional.ofNullable(jar);
  }
}
