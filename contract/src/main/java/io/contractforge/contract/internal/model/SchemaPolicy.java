package io.contractforge.contract.internal.model;

import java.util.Locale;

/** Which differences between a batch's columns and the target's a run accepts. */
public record SchemaPolicy(Level level, boolean allowWidening) {
  public enum Level {
    PERMISSIVE,
    ADDITIVE_ONLY,
    STRICT
  }

  public String name() {
    return level.name().toLowerCase(Locale.ROOT);
  }
}
