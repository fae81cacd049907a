package io.contractforge.spi;

import io.contractforge.contract.SourceSpec;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** What a run gives a connector. Not for implementing outside ContractForge. */
public interface SourceRequest {
  /** Returns the run's session. Settings made on it end with the run. */
  SparkSession spark();

  /** Returns the contract's source, with parameters filled in. */
  SourceSpec source();

  /** Returns the target's catalog. */
  String targetCatalog();

  /** Returns the target's schema. */
  String targetSchema();

  /** Returns the columns that the contract declares for the source. */
  Optional<StructType> declaredSchema();

  /** Adds a warning to the run's result. */
  void warn(String message);

  /**
   * Records a fact about the read, such as a detected delimiter. Give text, a number or a boolean.
   */
  void metric(String name, Object value);
}
