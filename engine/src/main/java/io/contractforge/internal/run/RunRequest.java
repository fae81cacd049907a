package io.contractforge.internal.run;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** What a caller asks of one run. {@code rows} is the caller's Dataset, if that is the source. */
public record RunRequest(
    @Nullable Dataset<Row> rows, boolean dryRun, boolean explain, boolean ignoreGuards) {}
