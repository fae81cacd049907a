package io.contractforge.internal.state;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import io.contractforge.contract.internal.model.Watermark;
import io.contractforge.internal.support.Columns;
import io.contractforge.internal.support.Literals;
import io.contractforge.spi.SourceRequest;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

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

  /**
   * The least value of the first column that {@link #reachedFrom} lets through, or a little less.
   */
  SourceRequest.Resume start(Mark mark) {
    Mark.Part first = mark.first();
    Watermark.Lookback lookback = watermark.lookback();
    DataType type = first.dataType();
    String value = first.value();
    if (lookback != null && type instanceof NumericType) {
      BigDecimal less = new BigDecimal(value).subtract(lookback.amount());
      value = (Columns.isWhole(type) ? less.setScale(0, RoundingMode.FLOOR) : less).toPlainString();
    } else if (lookback != null && type instanceof TimestampType) {
      value = Instant.parse(value).minus(span(lookback)).toString();
    } else if (lookback != null && type instanceof TimestampNTZType) {
      value =
          DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
              LocalDateTime.parse(value).minus(span(lookback)));
    } else if (lookback != null && type instanceof DateType) {
      value = LocalDate.parse(value).atStartOfDay().minus(span(lookback)).toLocalDate().toString();
    }
    return new SourceRequest.Resume(type, value);
  }

  private static Column behind(Mark mark, Watermark.Lookback lookback) {
    Mark.Part first = mark.first();
    return first
        .literal()
        .minus(
            first.dataType() instanceof NumericType ? lit(lookback.amount()) : lit(span(lookback)));
  }

  private static Duration span(Watermark.Lookback lookback) {
    BigDecimal seconds =
        lookback.isTime()
            ? lookback.amount()
            : lookback.amount().multiply(BigDecimal.valueOf(Duration.ofDays(1).toSeconds()));
    return Duration.ofMillis(seconds.movePointRight(3).longValue());
  }
}
