package io.contractforge;

import static java.util.Objects.requireNonNull;

import io.contractforge.contract.IngestionPlan;
import io.contractforge.contract.InvalidContractException;
import io.contractforge.contract.Position;
import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.document.Problems;
import io.contractforge.contract.internal.parse.Plan;
import io.contractforge.internal.delta.Sessions;
import io.contractforge.internal.run.Registry;
import io.contractforge.internal.run.Run;
import io.contractforge.internal.run.RunRequest;
import io.contractforge.internal.warehouse.EmbeddedSpark;
import io.contractforge.internal.warehouse.Warehouse;
import io.contractforge.result.RunResult;
import io.contractforge.result.RunStatus;
import io.contractforge.spi.QualityRule;
import io.contractforge.spi.SourceResolver;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Loads Delta tables from contracts.
 *
 * <pre>{@code
 * ContractForge forge = ContractForge.builder().warehouse("warehouse").build();
 * RunResult result = forge.ingestPlan(forge.buildPlan(Path.of("orders.ingestion.yaml")));
 * }</pre>
 *
 * <p>An instance is safe to share between threads. It works on the caller's session, whose settings
 * it leaves alone, or else starts Spark in this process when that is first needed. A process has
 * one Spark, which runs until the process ends or {@code spark().stop()} is called.
 */
public final class ContractForge {
  private final String location;
  private final @Nullable SparkSession callersSession;
  private final @Nullable String master;
  private final Map<String, String> settings;
  private final Registry registry;
  private @Nullable SparkSession embedded;

  private ContractForge(Builder builder) {
    location = builder.warehouse;
    callersSession = builder.session;
    master = builder.master;
    settings = Map.copyOf(builder.settings);
    ClassLoader loader =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), ContractForge.class.getClassLoader());
    registry = new Registry(loader, builder.resolvers, builder.rules);
  }

  /** Returns a builder. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Returns the settings with which a caller's session must be built: Delta, and a safe log store.
   */
  public static Map<String, String> sparkSettings() {
    return EmbeddedSpark.requiredSettings();
  }

  /**
   * Validates a contract given as nested maps and lists, without starting Spark. Its relative paths
   * start at the working directory.
   *
   * @throws InvalidContractException with every problem that it has
   */
  public IngestionPlan buildPlan(Map<String, ?> contract) {
    return Plan.of(contract, false, registry);
  }

  /**
   * Validates a contract file or bundle, without starting Spark.
   *
   * @throws InvalidContractException with every problem that it has, or if it holds several
   *     contracts
   */
  public IngestionPlan buildPlan(Path contract) {
    return buildPlan(contract, Map.of());
  }

  /** As {@link #buildPlan(Path)}, with values for {@code ${name}}. */
  public IngestionPlan buildPlan(Path contract, Map<String, String> parameters) {
    List<IngestionPlan> plans = buildPlans(contract, parameters);
    if (plans.size() > 1) {
      throw Problems.fatal(
          ProblemCode.INVALID_VALUE,
          new Position(contract.toString(), 1, 1),
          "The file holds %d contracts, and a run takes one. Give each its own file."
              .formatted(plans.size()));
    }
    return plans.get(0);
  }

  /**
   * Validates each contract of a file that holds one, or a list of them.
   *
   * @throws InvalidContractException with the problems of them all
   */
  public List<IngestionPlan> buildPlans(Path contracts, Map<String, String> parameters) {
    return List.copyOf(Plan.load(contracts, parameters, registry));
  }

  /**
   * Validates a contract and runs it. It throws what {@link #buildPlan(Map)} and {@link
   * #ingestPlan(IngestionPlan)} do.
   */
  public RunResult ingest(Map<String, ?> contract) {
    return ingestPlan(buildPlan(contract));
  }

  /**
   * As {@link #ingest(Map)}, with these rows as the source. The contract then has no {@code
   * source}.
   */
  public RunResult ingest(Dataset<Row> rows, Map<String, ?> contract) {
    return ingest(rows, contract, RunOptions.defaults());
  }

  /** As {@link #ingest(Dataset, Map)}, with options. */
  public RunResult ingest(Dataset<Row> rows, Map<String, ?> contract, RunOptions options) {
    return run(Plan.of(contract, true, registry), requireNonNull(rows), options);
  }

  /**
   * Runs a plan. A run that fails before its commit leaves the target, the watermark and the
   * quarantine as they were.
   *
   * @throws ContractForgeExecutionException if the run fails and {@code raise_on_failure} is on
   * @throws InvalidContractException if the parameters make the contract invalid
   */
  public RunResult ingestPlan(IngestionPlan plan) {
    return ingestPlan(plan, RunOptions.defaults());
  }

  /** As {@link #ingestPlan(IngestionPlan)}, with options. */
  public RunResult ingestPlan(IngestionPlan plan, RunOptions options) {
    if (!(plan instanceof Plan own)) {
      throw new IllegalArgumentException("A plan must come from buildPlan");
    }
    return run(own, null, options);
  }

  /**
   * Returns a session in which the warehouse's tables can be queried by name. If the caller gave a
   * session, this is a new copy of it.
   */
  public SparkSession spark() {
    SparkSession spark = callersSession == null ? embedded() : Sessions.copy(callersSession);
    new Warehouse(location, spark).attach(spark);
    return spark;
  }

  private RunResult run(Plan plan, @Nullable Dataset<Row> rows, RunOptions options) {
    Plan.Bound bound = plan.bind(options.parameters, registry);
    SparkSession spark = callersSession == null ? embedded() : callersSession;
    RunRequest request =
        new RunRequest(rows, options.dryRun, options.explainMode, options.ignoreGuards);
    RunResult result = Run.execute(request, bound, spark, new Warehouse(location, spark), registry);
    if (result.status() == RunStatus.FAILED
        && Objects.requireNonNullElse(
            options.raiseOnFailure, bound.contract().policy().raiseOnFailure())) {
      throw new ContractForgeExecutionException(result);
    }
    return result;
  }

  private synchronized SparkSession embedded() {
    if (embedded == null || embedded.sparkContext().isStopped()) {
      embedded = EmbeddedSpark.session(master, settings);
      Warehouse.makeDefault(embedded);
    }
    return embedded;
  }

  /**
   * Sets up a {@link ContractForge}. Plug-ins listed as services of the context class loader are
   * found by themselves.
   */
  public static final class Builder {
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final List<SourceResolver> resolvers = new ArrayList<>();
    private final List<QualityRule> rules = new ArrayList<>();
    private String warehouse =
        Optional.ofNullable(System.getenv("CONTRACTFORGE_WAREHOUSE"))
            .filter(value -> !value.isBlank())
            .orElse("warehouse");
    private @Nullable SparkSession session;
    private @Nullable String master;

    private Builder() {}

    /**
     * Sets the folder or URI of the tables. The default is {@code CONTRACTFORGE_WAREHOUSE}, else
     * {@code ./warehouse}.
     */
    public Builder warehouse(String location) {
      if (location.isBlank()) {
        throw new IllegalArgumentException(
            "The warehouse's location is blank. Give a folder or a URI.");
      }
      warehouse = location;
      return this;
    }

    /** Works on the caller's session, which must have been built with {@link #sparkSettings()}. */
    public Builder session(SparkSession spark) {
      session = spark;
      return this;
    }

    /** Sets the master of the Spark that ContractForge starts. The default is {@code local[*]}. */
    public Builder master(String url) {
      master = url;
      return this;
    }

    /** Adds a setting for the Spark that ContractForge starts. */
    public Builder config(String key, String value) {
      settings.put(key, value);
      return this;
    }

    /** Adds a connector. Its names must be new. */
    public Builder registerSourceResolver(SourceResolver resolver) {
      resolvers.add(resolver);
      return this;
    }

    /** Adds a kind of quality rule. Its type must be new. */
    public Builder registerQualityRule(QualityRule rule) {
      rules.add(rule);
      return this;
    }

    /**
     * Returns the instance, without starting Spark.
     *
     * @throws IllegalArgumentException if two plug-ins share a name, or a session comes with
     *     settings
     */
    public ContractForge build() {
      if (session != null && (master != null || !settings.isEmpty())) {
        throw new IllegalArgumentException(
            "master and config are for the Spark that ContractForge starts. Set them on your own session.");
      }
      return new ContractForge(this);
    }
  }
}
