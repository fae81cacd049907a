package example;

import io.contractforge.spi.CustomWriteMode;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A write mode that adds the keys which the table lacks, and never changes a row. */
public final class InsertNew implements CustomWriteMode {
  @Override
  public String name() {
    return "insert_new";
  }

  @Override
  public Write plan(Dataset<Row> batch, Optional<Dataset<Row>> target, List<String> mergeKeys) {
    String[] keys = mergeKeys.toArray(String[]::new);
    return new Write(
        Effect.APPEND, target.map(stored -> batch.join(stored, keys, "left_anti")).orElse(batch));
  }
}
