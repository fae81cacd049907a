package io.contractforge.contract.internal.model;

import io.contractforge.contract.internal.document.Node;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a contract says about itself. It is recorded with each run and changes no row. */
public record Labels(
    String layer,
    @Nullable String notebookName,
    @Nullable String description,
    @Nullable String owner,
    @Nullable String domain,
    @Nullable String sla,
    Node tags,
    Map<String, String> parameters,
    Node.Mapping extras,
    Parents parents) {

  Labels under(String parentRunId) {
    return new Labels(
        layer,
        notebookName,
        description,
        owner,
        domain,
        sla,
        tags,
        parameters,
        extras,
        new Parents(
            parentRunId, parents.runGroupId(), parents.masterJobId(), parents.masterRunId()));
  }

  /** The ids by which an orchestrator groups runs. */
  public record Parents(
      @Nullable String parentRunId,
      @Nullable String runGroupId,
      @Nullable String masterJobId,
      @Nullable String masterRunId) {}
}
