package io.contractforge.contract;

import java.util.List;

/**
 * A validated, immutable contract, ready to run any number of times. Parameters are filled in
 * afresh for each run. Not for implementing outside ContractForge.
 */
public interface IngestionPlan {
  /** Returns the target as {@code catalog.schema.table}, in lower case. */
  String targetTable();

  /** Returns the write mode's first name, such as {@code upsert}. */
  String mode();

  /** Returns what validation warned of. */
  List<Problem> warnings();
}
