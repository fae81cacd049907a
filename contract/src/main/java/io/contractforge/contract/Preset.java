package io.contractforge.contract;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Named settings that contracts take on with {@code preset}. The contract's own fields win.
 * Immutable.
 */
public final class Preset {
  /**
   * A contract may have one preset of kind {@code INGESTION}, one of kind {@code RUNTIME}, and any
   * modifiers.
   */
  public enum Kind {
    /** Sets a layer and a write mode. */
    INGESTION,
    /** Adjusts other settings. */
    MODIFIER,
    /** Suits a place where contracts run. */
    RUNTIME
  }

  private final String name;
  private final String description;
  private final Map<String, ?> settings;
  private final Kind kind;
  private final String category;
  private final List<String> requiredFields;

  private Preset(
      String name,
      String description,
      Map<String, ?> settings,
      Kind kind,
      String category,
      List<String> requiredFields) {
    this.name = name;
    this.description = description;
    this.settings = Map.copyOf(settings);
    this.kind = kind;
    this.category = category;
    this.requiredFields = requiredFields;
  }

  /**
   * Returns a modifier of category {@code custom}. Its settings are contract fields, as nested
   * maps.
   */
  public static Preset of(String name, String description, Map<String, ?> settings) {
    return new Preset(
        name.toLowerCase(Locale.ROOT), description, settings, Kind.MODIFIER, "custom", List.of());
  }

  /** Returns this preset with another kind and category. */
  public Preset as(Kind otherKind, String otherCategory) {
    return new Preset(name, description, settings, otherKind, otherCategory, requiredFields);
  }

  /** Returns this preset, for contracts that set these fields. A nested field is a dotted path. */
  public Preset requiring(String... fields) {
    return new Preset(name, description, settings, kind, category, List.of(fields));
  }

  /** Returns the name, in lower case. */
  public String name() {
    return name;
  }

  /** Returns what it is for. */
  public String description() {
    return description;
  }

  /** Returns the fields that it sets. */
  public Map<String, ?> settings() {
    return settings;
  }

  /** Returns its kind. */
  public Kind kind() {
    return kind;
  }

  /** Returns the group under which it is listed. */
  public String category() {
    return category;
  }

  /** Returns the fields that a contract must set to use it. */
  public List<String> requiredFields() {
    return requiredFields;
  }
}
