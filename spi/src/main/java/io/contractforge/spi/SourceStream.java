package io.contractforge.spi;

import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A source whose progress is kept in a checkpoint. Each of its micro-batches is loaded by a run of
 * its own.
 */
public interface SourceStream {
  /** The rows of one micro-batch. */
  @FunctionalInterface
  interface MicroBatch {
    /** Describes the rows, as {@link SourceResolver#read} does. */
    SourceBatch read(SourceRequest request);

    /** Is told that the rows are in the target. After a crash it may be told again, or never. */
    default void loaded() {}
  }

  /** Returns the streaming Dataset. */
  Dataset<Row> rows();

  /** Returns what to load for a micro-batch of {@link #rows()}, or nothing to pass over it. */
  default Optional<MicroBatch> batch(Dataset<Row> rows) {
    return Optional.of(request -> SourceBatch.of(rows));
  }
}
