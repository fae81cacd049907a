package io.contractforge.internal.run;

import io.contractforge.contract.SourceSpec;
import io.contractforge.contract.internal.model.ColumnRef;
import io.contractforge.contract.internal.model.Watermark;
import io.contractforge.contract.internal.model.WriteMode;
import io.contractforge.internal.delta.Sessions;
import io.contractforge.internal.support.Failures;
import io.contractforge.internal.support.Json;
import io.contractforge.internal.support.Redaction;
import io.contractforge.internal.support.RunFailure;
import io.contractforge.internal.warehouse.Warehouse;
import io.contractforge.spi.ConnectorInfo;
import io.contractforge.spi.SourceBatch;
import io.contractforge.spi.SourceRequest;
import io.contractforge.spi.SourceResolver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;

/** Asks the contract's connector for its rows, and frees what the read has taken. */
final class ReadRequest implements SourceRequest, AutoCloseable {
  private final RunContext run;
  private final Facts facts;
  private final SourceSpec source;
  private final Optional<Resume> resume;
  private final LongAccumulator rowCounter;
  private final Deque<Runnable> closers = new ArrayDeque<>();

  ReadRequest(RunContext run, Facts facts, Optional<Resume> resume) {
    this.run = run;
    this.facts = facts;
    this.source = run.revealSource();
    this.resume = resume;
    this.rowCounter = run.spark().sparkContext().longAccumulator("rows read");
    Redaction.secretsIn(Json.tree(source.settings().toMap())).forEach(this::hide);
  }

  SourceBatch read() {
    Dataset<Row> given = run.request().rows();
    SourceResolver resolver =
        given == null ? run.registry().resolver(source.connector()) : new DatasetSource(given);
    ConnectorInfo info = resolver.describe(source.connector());
    for (ConnectorInfo.Capability each : ConnectorInfo.Capability.values()) {
      facts.sourceCapabilities.put(
          each.name().toLowerCase(Locale.ROOT), info.capabilities().contains(each));
    }
    if (run.request().progress() != null) {
      RowProgress listener = new RowProgress(rowCounter.id(), run::tell);
      spark().sparkContext().addSparkListener(listener);
      onClose(() -> spark().sparkContext().removeSparkListener(listener));
    }
    metric("source_complete", source.complete());
    SourceBatch batch =
        run.microBatch() == null ? resolver.read(this) : run.microBatch().read(this);
    batch.incompleteBecause().ifPresent(this::acceptIncomplete);
    return batch;
  }

  private void acceptIncomplete(String reason) {
    metric("source_complete", false);
    WriteMode mode = run.contract().mode();
    if (mode instanceof WriteMode.Snapshot || mode instanceof WriteMode.ReplacePartitions) {
      throw new RunFailure(
          RunFailure.Kind.SOURCE,
          "The source was not read whole, so this write would remove rows that it still has. "
              + reason);
    }
  }

  @Override
  public SparkSession spark() {
    return run.spark();
  }

  @Override
  public SourceSpec source() {
    return source;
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
    return source.schema().map(StructType::fromDDL);
  }

  @Override
  public void warn(String message) {
    facts.warn(message);
  }

  @Override
  public void metric(String name, Object value) {
    facts.sourceMetrics.set(name, Json.tree(value));
  }

  @Override
  public List<String> watermarkColumns() {
    Watermark watermark = run.contract().watermark();
    return watermark == null ? List.of() : ColumnRef.names(watermark.columns());
  }

  @Override
  public Optional<Resume> resume() {
    return resume;
  }

  @Override
  public boolean replacesRows() {
    WriteMode mode = run.contract().mode();
    return run.contract().replacesTable()
        || mode instanceof WriteMode.Overwrite
        || mode instanceof WriteMode.Snapshot
        || mode instanceof WriteMode.ReplacePartitions;
  }

  /** The executors of a cluster cannot see the driver's disk, but they can see the warehouse. */
  @Override
  public String scratchFolder() {
    Path parent =
        source
            .settings()
            .text("read.staging_path")
            .map(source::resolve)
            .or(() -> Optional.ofNullable(System.getenv("CONTRACTFORGE_SOURCE_JSON_STAGING_DIR")))
            .or(
                () ->
                    Optional.of(System.getProperty("java.io.tmpdir"))
                        .filter(any -> spark().sparkContext().isLocal()))
            .map(location -> new Warehouse(location, spark()).locate("."))
            .orElseGet(() -> new Path(run.controlFolder(), ".scratch"));
    Path folder = new Path(parent, "contractforge-" + UUID.randomUUID());
    try {
      FileSystem files = folder.getFileSystem(Sessions.hadoop(spark()));
      if (!files.mkdirs(
          folder,
          spark().sparkContext().isLocal()
              ? new FsPermission("700")
              : FsPermission.getDirDefault())) {
        throw new IOException("it cannot be created");
      }
      onClose(() -> delete(files, folder));
      return folder.toString();
    } catch (IOException e) {
      throw new RunFailure(
          RunFailure.Kind.SOURCE,
          "Cannot keep the download in %s: %s. Name a writable folder in 'source.read.staging_path'."
              .formatted(parent, e.getMessage()),
          e);
    }
  }

  private static void delete(FileSystem files, Path folder) {
    try {
      files.delete(folder, true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void onClose(Runnable action) {
    closers.push(action);
  }

  @Override
  public void hide(String secret) {
    run.hide(secret);
  }

  @Override
  public void progress(String text) {
    run.tell(text);
  }

  @Override
  public LongAccumulator rowCounter() {
    return rowCounter;
  }

  /** The run's outcome is settled by now, so a failure here is only a warning. */
  @Override
  public void close() {
    while (!closers.isEmpty()) {
      try {
        closers.pop().run();
      } catch (RuntimeException e) {
        warn("The source could not be cleaned up after: " + Failures.message(e));
      }
    }
  }
}
