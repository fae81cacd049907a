package example;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.weekday;

import io.contractforge.contract.Settings;
import io.contractforge.spi.QualityRule;
import org.apache.spark.sql.types.StructType;

/** A rule that a date is from Monday to Friday. */
public final class Weekday implements QualityRule {
  @Override
  public String type() {
    return "weekday";
  }

  @Override
  public Check check(Settings settings, StructType columns) {
    return new EachRow(weekday(col(settings.text("column").orElseThrow())).lt(5));
  }
}
