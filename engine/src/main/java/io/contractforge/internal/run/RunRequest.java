package io.contractforge.internal.run;

import io.contractforge.contract.internal.parse.Plan;
import io.contractforge.spi.RunHooks;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** What a caller asks of one run. {@code rows} is the caller's Dataset, if that is the source. */
public record RunRequest(
    Plan plan,
    Map<String, String> parameters,
    @Nullable Dataset<Row> rows,
    @Nullable RunHooks hooks,
    boolean dryRun,
    boolean explain,
    boolean ignoreGuards,
    @Nullable Consumer<String> progress) {}
