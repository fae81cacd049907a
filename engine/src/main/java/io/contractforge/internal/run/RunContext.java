package io.contractforge.internal.run;

import io.contractforge.contract.internal.model.Contract;
import io.contractforge.internal.evidence.EvidenceStore;
import io.contractforge.internal.evidence.KernelEvidenceStore;
import io.contractforge.internal.state.Ledger;
import io.contractforge.internal.warehouse.Warehouse;
import org.apache.spark.sql.SparkSession;

/**
 * What stays the same through all attempts of a run.
 *
 * @param spark the run's own session
 */
record RunContext(
    String runId,
    Contract contract,
    RunRequest request,
    SparkSession spark,
    Warehouse warehouse,
    Registry registry,
    StageClock clock) {

  boolean isDry() {
    return request.dryRun() || contract.policy().dryRun();
  }

  EvidenceStore store() {
    return storeOf(contract.controlSchema());
  }

  Ledger ledger() {
    return new Ledger(
        spark,
        contract.target(),
        warehouse.locate(contract.target()),
        contract.controlSchema(),
        this::storeOf);
  }

  private EvidenceStore storeOf(String schema) {
    return new KernelEvidenceStore(spark, warehouse.locate(contract.target().catalog(), schema));
  }
}
