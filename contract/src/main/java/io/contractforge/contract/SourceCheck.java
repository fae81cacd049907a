package io.contractforge.contract;

import java.util.Collection;

/**
 * Lets a connector validate its part of a contract. A field is a dotted path under {@code source}.
 * Not for implementing outside ContractForge.
 */
public interface SourceCheck {
  /** Returns the source to check. */
  SourceSpec source();

  /**
   * Names the fields that the connector reads, besides those that every source has. Any other is
   * then reported. A connector that never calls this accepts any field.
   */
  void uses(String... fields);

  /**
   * Returns whether the contract spells out a field's value, and takes it from no secret or
   * parameter.
   */
  boolean isLiteral(String field);

  /** Reports an error at a field, or at the source if the field is absent. */
  void error(String field, ProblemCode code, String message);

  /** Reports a warning at a field, or at the source if the field is absent. */
  void warning(String field, ProblemCode code, String message);

  /** Reports a key that is not among {@code known}, with the nearest one that is. */
  void unknown(String field, Collection<String> known);
}
