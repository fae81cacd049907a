package io.contractforge.contract.internal.model;

import io.contractforge.contract.Position;
import io.contractforge.contract.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A contract's quality rules; {@code onFail} applies to those without a severity of their own. */
public record Quality(
    Severity onFail,
    List<ColumnRef> requiredColumns,
    List<ColumnRef> notNull,
    List<AcceptedValues> acceptedValues,
    List<Expression> expressions,
    List<ColumnRef> uniqueKey,
    @Nullable Long minRows,
    List<NullRatio> maxNullRatios,
    List<Custom> custom) {

  public record AcceptedValues(ColumnRef column, List<String> values) {}

  public record Expression(
      String name, Sql passes, @Nullable Severity severity, @Nullable String message) {}

  public record NullRatio(ColumnRef column, double most) {}

  public record Custom(
      String name,
      String type,
      Severity severity,
      @Nullable String message,
      Settings settings,
      Position at) {}
}
