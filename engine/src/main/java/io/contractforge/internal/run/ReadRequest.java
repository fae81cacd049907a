package io.contractforge.internal.run;

import io.contractforge.contract.SourceSpec;
import io.contractforge.internal.support.Json;
import io.contractforge.spi.SourceBatch;
import io.contractforge.spi.SourceRequest;
import io.contractforge.spi.SourceResolver;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Asks the contract's connector for its rows. */
record ReadRequest(RunContext run, Facts facts, SourceSpec source) implements SourceRequest {
  SourceBatch read() {
    Dataset<Row> given = run.request().rows();
    SourceResolver resolver =
        given == null ? run.registry().resolver(source.connector()) : new DatasetSource(given);
    metric("source_complete", source().complete());
    return resolver.read(this);
  }

  @Override
  public SparkSession spark() {
    return run.spark();
  }

  @Override
  public String targetCatalog() {
    return run.contract().target().catalog();
  }

  @Override
  public String targetSchema() {
    return run.contract().target().schema();
  }

  @Override
  public Optional<StructType> declaredSchema() {
    return source().schema().map(StructType::fromDDL);
  }

  @Override
  public void warn(String message) {
    facts.warn(message);
  }

  @Override
  public void metric(String name, Object value) {
    facts.sourceMetrics.set(name, Json.tree(value));
  }
}
