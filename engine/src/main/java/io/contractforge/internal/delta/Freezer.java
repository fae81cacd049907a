package io.contractforge.internal.delta;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Computes rows once and keeps them until it is closed, so that every later step sees the same. */
public final class Freezer implements AutoCloseable {
  private final List<Dataset<Row>> frozen = new ArrayList<>();

  public Dataset<Row> freeze(Dataset<Row> rows) {
    Dataset<Row> checkpoint = rows.localCheckpoint();
    frozen.add(checkpoint);
    return checkpoint;
  }

  @Override
  public void close() {
    frozen.forEach(Plans::release);
    frozen.clear();
  }
}
