package io.contractforge.internal.delta;

import static java.util.stream.Collectors.joining;

import io.contractforge.internal.support.Columns;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/** The care of a control table that Kernel cannot give, through Spark. */
public record Upkeep(SparkSession spark, TableAddress address) {
  private static final int TIDY_EVERY = 200;
  private static final int VACUUM_EVERY = 1_000;
  private static final long SMALL_FILE_BYTES = 16L << 20;

  /** Adds the columns that the table lacks. A rival may be adding the same. */
  public void widen(StructType columns) {
    for (int attempt = 1; ; attempt++) {
      StructType stored = DeltaLogs.latest(spark, address).orElseThrow().schema();
      String missing =
          Stream.of(columns.fields())
              .filter(field -> Columns.find(stored, field.name()).isEmpty())
              .map(StructField::toDDL)
              .collect(joining(", "));
      try {
        if (!missing.isEmpty()) {
          spark.sql("ALTER TABLE %s ADD COLUMNS (%s)".formatted(address.sql(), missing));
        }
        return;
      } catch (Exception e) {
        if (attempt == 3) {
          throw e;
        }
      }
    }
  }

  /**
   * Now and then, by the version just committed, joins small files and removes the log entries and
   * files that are past the table's retention. A failure costs nothing but speed.
   *
   * @param vacuums false for a table whose folder holds files that await their commit
   */
  public void after(long version, boolean compacts, boolean vacuums) {
    if (version <= 0 || version % TIDY_EVERY != 0) {
      return;
    }
    SparkSession own = Sessions.copy(spark);
    own.conf().set("spark.databricks.delta.optimize.minFileSize", SMALL_FILE_BYTES);
    try {
      Sessions.within(
          own,
          () -> {
            if (compacts) {
              address.table(own).optimize().executeCompaction();
            }
            TableAddress.Opened table = address.open(own).orElseThrow();
            // Delta cleans up its log after a checkpoint of its own.
            table.log().checkpoint(table.snapshot(), table.entry());
            return vacuums && version % VACUUM_EVERY == 0 ? address.table(own).vacuum() : table;
          });
    } catch (Exception e) {
      LoggerFactory.getLogger(Upkeep.class)
          .warn("{} was not tidied; a later run tries again", address.sql(), e);
    }
  }
}
