package io.contractforge.spi;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A write mode that contracts select by its name, or as {@code custom:<name>}. It only describes
 * the change: the run checks, counts and commits it like any other. Register one on the builder, or
 * list it in {@code META-INF/services}. One instance serves every run, on any thread.
 */
public interface CustomWriteMode {
  /** Returns the mode's name. */
  String name();

  /**
   * Describes what to write. It must write nothing itself, and may be called again if the run
   * starts over.
   *
   * @param batch the valid rows, in the user's columns
   * @param target the table as the run read it, if it exists
   * @param mergeKeys the contract's {@code merge_keys}, which are unique in the batch
   */
  Write plan(Dataset<Row> batch, Optional<Dataset<Row>> target, List<String> mergeKeys);

  /** What becomes of the rows of a {@link Write}. */
  enum Effect {
    /** They are added. */
    APPEND,
    /** They replace the table's rows. */
    OVERWRITE,
    /** They are merged on {@code merge_keys}. */
    UPSERT
  }

  /**
   * Rows to write. The run adds its own columns to them.
   *
   * @param effect what becomes of them
   * @param rows the rows, which the run computes once
   */
  record Write(Effect effect, Dataset<Row> rows) {}
}
