package io.contractforge.internal.write;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.lit;

import io.contractforge.internal.support.Columns;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What a row of a diff does to the target. */
enum Action {
  INSERT,
  UPDATE,
  DELETE;

  static final String COLUMN = Columns.HIDDEN + "action";

  record Counts(long inserted, long updated, long deleted) {
    boolean onlyInserts() {
      return updated + deleted == 0;
    }
  }

  static Counts count(Dataset<Row> diff) {
    Row counts =
        diff.select(
                Stream.of(values())
                    .map(action -> count_if(col(COLUMN).equalTo(action.value())))
                    .toArray(Column[]::new))
            .collectAsList()
            .get(0);
    return new Counts(counts.getLong(0), counts.getLong(1), counts.getLong(2));
  }

  Column value() {
    return lit(name());
  }

  /** Whether the source row of a merge has this action. */
  Column inSource() {
    return Change.Merge.source(COLUMN).equalTo(value());
  }
}
