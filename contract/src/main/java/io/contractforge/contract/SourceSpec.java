package io.contractforge.contract;

import java.util.Map;
import java.util.Optional;

/**
 * A contract's {@code source}, with its synonyms resolved. Not for implementing outside
 * ContractForge.
 */
public interface SourceSpec {
  /** Returns the connector's name, in lower case. */
  String connector();

  /** Returns {@code path} as written. */
  Optional<String> path();

  /** Returns {@code path} as a URI or an absolute path; a relative one starts at the contract. */
  Optional<String> location();

  /**
   * Returns another field's path as a URI or an absolute path; a relative one starts at the
   * contract.
   */
  String resolve(String path);

  /** Returns {@code format}, in lower case. */
  Optional<String> format();

  /** Returns {@code table} as written. */
  Optional<String> table();

  /** Returns {@code query}. */
  Optional<String> query();

  /** Returns the declared columns as Spark DDL. */
  Optional<String> schema();

  /** Returns {@code options}. Its keys ignore case. */
  Map<String, String> options();

  /** Returns whether the contract declares that a read is the whole dataset. */
  boolean complete();

  /** Returns the whole block, for the fields that only one connector knows. */
  Settings settings();
}
