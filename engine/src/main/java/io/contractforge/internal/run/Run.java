package io.contractforge.internal.run;

import static java.util.stream.Collectors.joining;

import io.contractforge.contract.IngestionPlan;
import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.model.RunPolicy;
import io.contractforge.contract.internal.parse.Plan;
import io.contractforge.internal.delta.Freezer;
import io.contractforge.internal.delta.Sessions;
import io.contractforge.internal.evidence.EvidenceStore;
import io.contractforge.internal.plugin.Registry;
import io.contractforge.internal.run.StageClock.Stage;
import io.contractforge.internal.support.Failures;
import io.contractforge.internal.support.RunFailure;
import io.contractforge.internal.support.Wording;
import io.contractforge.internal.warehouse.Warehouse;
import io.contractforge.internal.write.WriteConflict;
import io.contractforge.result.RunResult;
import io.contractforge.result.RunStatus;
import io.contractforge.spi.RunHooks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;

/**
 * One run of a plan: its attempts, and then its record. It reports a failure, and does not throw
 * it.
 */
public final class Run {
  private final RunContext context;
  private final Plan.Bound bound;
  private final Instant startedAt;
  private Facts facts = new Facts();
  private boolean recordable;

  private Run(RunContext context, Plan.Bound bound, Instant startedAt) {
    this.context = context;
    this.bound = bound;
    this.startedAt = startedAt;
  }

  /** Runs a contract on a copy of the session. */
  public static RunResult execute(
      RunRequest request,
      Plan.Bound bound,
      SparkSession base,
      Warehouse warehouse,
      Registry registry) {
    Instant startedAt = Instant.now();
    StageClock clock = new StageClock();
    SparkSession spark = Sessions.copy(base);
    RunContext context =
        new RunContext(
            UUID.randomUUID().toString(),
            bound,
            request,
            spark,
            warehouse,
            registry,
            clock,
            ConcurrentHashMap.newKeySet());
    return Sessions.within(spark, new Run(context, bound, startedAt)::execute);
  }

  private RunResult execute() {
    RunStatus status = RunStatus.FAILED;
    Throwable failure = null;
    RunHooks hooks = context.request().hooks();
    IngestionPlan plan = context.request().plan();
    try {
      setUp();
      status = attempts();
      if (hooks != null && status == RunStatus.SUCCESS) {
        hooks.afterWrite(
            plan, Report.of(new Ending(context, facts, startedAt, status, null, List.of())));
      }
    } catch (Exception | LinkageError | StackOverflowError e) {
      status = RunStatus.FAILED;
      failure = e;
    }
    List<String> warnings =
        new ArrayList<>(
            bound.warnings().stream()
                .filter(problem -> problem.code() != ProblemCode.UNSUPPORTED)
                .map(problem -> problem.position() + ": " + problem.message())
                .toList());
    if (context.warehouse().hasUnsafeLogStore(context.spark())) {
      warnings.add(
          "This Spark session uses Delta's default log store, which loses commits when two processes write one local table. Build it with ContractForge.sparkSettings().");
    }
    Ending ending = new Ending(context, facts, startedAt, status, failure, warnings);
    RunResult result = recordable ? new Recorder(ending).record() : Report.of(ending);
    try {
      if (hooks != null) {
        hooks.afterFinalize(plan, result);
      }
    } catch (Exception e) {
      org.slf4j.LoggerFactory.getLogger(Run.class)
          .warn("The afterFinalize hook failed: {}", ending.redact(Failures.stackTrace(e)));
    }
    return result;
  }

  private void setUp() {
    SparkSession spark = context.spark();
    String catalog = context.contract().target().catalog();
    Sessions.deltaCatalog(spark);
    if (Warehouse.isForeign(spark, catalog)) {
      throw new RunFailure(
          RunFailure.Kind.SESSION,
          "The session manages the catalog '%s' itself, and this release writes only to its own warehouse. Give the target another catalog."
              .formatted(catalog));
    }
    context.warehouse().attach(spark, catalog);
    spark.conf().set("spark.sql.caseSensitive", false);
    // Text that has been escaped for SQL must not be expanded or unescaped differently by Spark.
    spark.conf().set("spark.sql.variable.substitute", false);
    spark.conf().set("spark.sql.parser.escapedStringLiterals", false);

    context.clock().enter(Stage.STATE);
    EvidenceStore store = context.store();
    if (!store.check() && !context.isDry()) {
      store.create();
    }
    recordable = !context.isDry();
    bound.warnings().stream()
        .filter(problem -> problem.code() == ProblemCode.UNSUPPORTED)
        .findFirst()
        .ifPresent(
            problem -> {
              throw RunFailure.at(problem.position(), RunFailure.Kind.CONTRACT, problem.message());
            });
    if (!bound.unresolved().isEmpty()) {
      throw new RunFailure(
          RunFailure.Kind.CONTRACT,
          bound.unresolved().stream()
              .map(missing -> missing.at() + ": " + missing.message())
              .collect(joining(" ")));
    }
  }

  private RunStatus attempts() {
    RunPolicy policy = context.contract().policy();
    for (int attempt = 1; ; attempt++) {
      facts = new Facts();
      try (Freezer freezer = new Freezer()) {
        return new Attempt(context, facts, freezer).execute();
      } catch (WriteConflict e) {
        if (attempt >= policy.attempts()) {
          throw new RunFailure(
              RunFailure.Kind.CONFLICT,
              "Another writer changed %s during each of this run's %s, and this run wrote nothing. Run it again, or raise 'retry_attempts'."
                  .formatted(context.contract().target(), Wording.count(attempt, "attempt")),
              e);
        }
        pause(policy.backoff().multipliedBy(attempt));
      }
    }
  }

  private static void pause(Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RunFailure(
          RunFailure.Kind.CONFLICT,
          "The run was interrupted while it waited to try again, and wrote nothing.",
          e);
    }
  }
}
