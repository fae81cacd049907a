package io.contractforge.contract.internal.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A contract in one spelling, with its parameters filled in.
 *
 * @param controlSchema with its catalog and a dot in front, if that is not the target's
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

  public Contract withMode(WriteMode other) {
    return new Contract(
        source,
        sourceSystem,
        target,
        controlSchema,
        other,
        layout,
        guards,
        transform,
        schemaPolicy,
        quality,
        watermark,
        policy,
        labels,
        governance,
        hash);
  }

  /** What still applies when a batch has no columns: its mode, its guards and {@code min_rows}. */
  public Contract forBatchWithoutColumns() {
    WriteMode effect =
        mode instanceof WriteMode.Overwrite && watermark != null ? new WriteMode.Append() : mode;
    return withMode(effect).withOnlyMinRows();
  }

  /** This contract without transformations and watermark, and with no rule but {@code min_rows}. */
  public Contract withOnlyMinRows() {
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
    return new Contract(
        source,
        sourceSystem,
        target,
        controlSchema,
        mode,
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
