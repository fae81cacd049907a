package io.contractforge.internal.run;

import io.contractforge.contract.internal.model.Contract;
import io.contractforge.contract.internal.model.Source;
import io.contractforge.contract.internal.parse.Plan;
import io.contractforge.internal.evidence.EvidenceStore;
import io.contractforge.internal.evidence.KernelEvidenceStore;
import io.contractforge.internal.plugin.Registry;
import io.contractforge.internal.state.Ledger;
import io.contractforge.internal.support.RedactedLog;
import io.contractforge.internal.support.Redaction;
import io.contractforge.internal.warehouse.Warehouse;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * What stays the same through all attempts of a run.
 *
 * @param spark the run's own session
 * @param secrets those that the source has been given so far, which nothing may show
 */
record RunContext(
    String runId,
    Plan.Bound bound,
    RunRequest request,
    SparkSession spark,
    Warehouse warehouse,
    Registry registry,
    StageClock clock,
    Set<String> secrets) {

  Contract contract() {
    return bound.contract();
  }

  /** The source with its secrets looked up, which happens only when it is read. */
  Source revealSource() {
    if (!contract().source().settings().toMap().toString().contains("{{")) {
      return contract().source();
    }
    return request
        .plan()
        .revealSource(
            request.parameters(),
            registry,
            reference -> {
              String secret = registry.secret(reference, System.getenv());
              hide(secret);
              return secret;
            });
  }

  void hide(String secret) {
    secrets.add(secret);
    RedactedLog.remember(secret);
  }

  void tell(String progress) {
    if (request.progress() != null) {
      request.progress().accept(new Redaction(secrets).text(progress));
    }
  }

  /** Where the control tables of this run lie. */
  Path controlFolder() {
    return folderOf(contract().controlSchema());
  }

  boolean isDry() {
    return request.dryRun() || contract().policy().dryRun();
  }

  EvidenceStore store() {
    return storeOf(contract().controlSchema());
  }

  Ledger ledger() {
    return new Ledger(
        spark,
        contract().target(),
        warehouse.locate(contract().target()),
        contract().controlSchema(),
        this::storeOf);
  }

  private EvidenceStore storeOf(String schema) {
    return new KernelEvidenceStore(spark, folderOf(schema));
  }

  private Path folderOf(String schema) {
    return schema.contains(".")
        ? warehouse.locate(schema.split("\\.", -1))
        : warehouse.locate(contract().target().catalog(), schema);
  }
}
