package io.contractforge.internal.state;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import io.contractforge.contract.internal.model.Watermark;
import io.contractforge.internal.support.Columns;
import io.contractforge.internal.support.Literals;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;

/**
 * Compares rows with a watermark value. Several columns compare in order, like the words of a name.
 */
record MarkOrder(Watermark watermark, List<Column> values) {
  Column isNull() {
    return Columns.anyOf(values.stream().map(Column::isNull));
  }

  /** False for a row with any null value. */
  Column after(Mark mark) {
    return compare(mark, false);
  }

  /**
   * Whether a run that starts from this mark reads the row. False for a row with any null value.
   */
  Column reachedFrom(Mark mark) {
    Watermark.Lookback lookback = watermark.lookback();
    return lookback == null
        ? compare(mark, true)
        : not(isNull()).and(values.get(0).geq(behind(mark, lookback)));
  }

  /** Aggregates that give the greatest value among some rows, as collectable text. */
  List<Column> greatest(Column among, List<DataType> types) {
    Column[] parts =
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i).as("_" + i))
            .toArray(Column[]::new);
    Column greatest = functions.max(when(among.and(not(isNull())), struct(parts)));
    return IntStream.range(0, values.size())
        .mapToObj(i -> Literals.collectable(greatest.getField("_" + i), types.get(i)))
        .toList();
  }

  /** The mark for what {@link #greatest} collected. */
  Mark mark(List<String> collected, List<DataType> types) {
    Map<String, Mark.Part> parts = new LinkedHashMap<>();
    for (int i = 0; i < values.size(); i++) {
      parts.put(
          watermark.columns().get(i).name(),
          new Mark.Part(
              types.get(i).simpleString(), Literals.text(collected.get(i), types.get(i))));
    }
    return new Mark(parts);
  }

  private Column compare(Mark mark, boolean orEqual) {
    List<Column> bounds = mark.literals();
    int last = values.size() - 1;
    Column passes =
        orEqual ? values.get(last).geq(bounds.get(last)) : values.get(last).gt(bounds.get(last));
    for (int i = last - 1; i >= 0; i--) {
      passes = values.get(i).gt(bounds.get(i)).or(values.get(i).equalTo(bounds.get(i)).and(passes));
    }
    return not(isNull()).and(passes);
  }

  private static Column behind(Mark mark, Watermark.Lookback lookback) {
    Mark.Part first = mark.parts().values().iterator().next();
    if (first.dataType() instanceof NumericType) {
      return first.literal().minus(lit(lookback.amount()));
    }
    BigDecimal seconds =
        lookback.isTime()
            ? lookback.amount()
            : lookback.amount().multiply(BigDecimal.valueOf(Duration.ofDays(1).toSeconds()));
    return first.literal().minus(lit(Duration.ofMillis(seconds.movePointRight(3).longValue())));
  }
}
