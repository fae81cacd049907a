package example;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.date_add;
import static org.apache.spark.sql.functions.lit;

import io.contractforge.contract.Settings;
import io.contractforge.contract.SourceCheck;
import io.contractforge.spi.SourceBatch;
import io.contractforge.spi.SourceRequest;
import io.contractforge.spi.SourceResolver;
import java.time.LocalDate;
import java.util.Set;

/** A source with a row for each of some days. */
public final class Calendar implements SourceResolver {
  @Override
  public Set<String> names() {
    return Set.of("calendar");
  }

  @Override
  public void validate(SourceCheck check) {
    check.uses("from", "days");
  }

  @Override
  public SourceBatch read(SourceRequest request) {
    Settings settings = request.source().settings();
    LocalDate from = LocalDate.parse(settings.text("from").orElse("2000-01-01"));
    return SourceBatch.of(
        request
            .spark()
            .range(settings.number("days").orElse(1L))
            .select(date_add(lit(from), col("id").cast("int")).as("day")));
  }
}
