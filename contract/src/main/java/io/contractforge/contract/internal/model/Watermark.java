package io.contractforge.contract.internal.model;

import io.contractforge.contract.Position;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a load incremental: only rows at or past the stored value of these columns are read. */
public record Watermark(List<ColumnRef> columns, @Nullable Lookback lookback, Nulls nulls) {
  public enum Nulls {
    WARN,
    INCLUDE,
    FAIL
  }

  /**
   * How far behind the stored value to read: seconds if {@code isTime}, else the column's units.
   */
  public record Lookback(BigDecimal amount, boolean isTime, Position at) {}

  /** The columns as the control tables record them. */
  public String label() {
    return String.join("|", ColumnRef.names(columns));
  }
}
