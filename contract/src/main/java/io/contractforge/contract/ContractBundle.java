package io.contractforge.contract;

import java.nio.file.Path;
import java.util.Map;

/**
 * A contract with its sibling files, presets, project and environment. Not for implementing outside
 * ContractForge.
 */
public interface ContractBundle extends IngestionPlan {
  /**
   * Returns its files by kind: {@code ingestion}, {@code annotations}, {@code operations}, {@code
   * access}, {@code environment}.
   */
  Map<String, Path> files();

  /**
   * Returns the contract with everything merged in, as nested maps, lists and text. Placeholders
   * stay.
   */
  Map<String, Object> toMap();
}
