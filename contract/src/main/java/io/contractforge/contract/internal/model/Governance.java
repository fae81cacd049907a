package io.contractforge.contract.internal.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of a contract's annotations and operations that a run acts on. */
public record Governance(List<ColumnRef> piiColumns, @Nullable Operations operations) {
  /** Who answers for a table, and what they promise. */
  public record Operations(
      Map<String, String> ownership,
      @Nullable String criticality,
      @Nullable String expectedFrequency,
      @Nullable Long freshnessSlaMinutes,
      boolean alertOnFailure,
      boolean alertOnQualityFail,
      @Nullable String runbookUrl,
      List<String> owners,
      List<String> groups,
      Map<String, String> tags) {}
}
