package io.contractforge.contract.internal.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A contract in one spelling, with its parameters filled in.
 *
 * @param hash identifies the contract's content, before parameters and whatever its formatting
 */
public record Contract(
    Source source,
    String sourceSystem,
    TableName target,
    String controlSchema,
    WriteMode mode,
    Layout layout,
    Guards guards,
    Transform transform,
    SchemaPolicy schemaPolicy,
    Quality quality,
    @Nullable Watermark watermark,
    RunPolicy policy,
    Labels labels,
    Governance governance,
    String hash) {

  /** What still applies when a batch has no columns: its mode, its guards and {@code min_rows}. */
  public Contract forBatchWithoutColumns() {
    Quality minRows =
        new Quality(
            quality.onFail(),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            quality.minRows(),
            List.of(),
            List.of());
    WriteMode effect =
        mode instanceof WriteMode.Overwrite && watermark != null ? new WriteMode.Append() : mode;
    return new Contract(
        source,
        sourceSystem,
        target,
        controlSchema,
        effect,
        layout,
        guards,
        Transform.NONE,
        schemaPolicy,
        minRows,
        null,
        policy,
        labels,
        governance,
        hash);
  }
}
