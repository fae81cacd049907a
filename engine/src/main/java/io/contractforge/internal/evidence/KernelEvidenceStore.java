package io.contractforge.internal.evidence;

import static java.util.stream.Collectors.groupingBy;

import io.contractforge.internal.delta.KernelTable;
import io.contractforge.internal.delta.Sessions;
import io.contractforge.internal.support.Columns;
import io.contractforge.internal.support.RunFailure;
import io.contractforge.internal.support.Version;
import io.contractforge.internal.warehouse.AtomicLocalLogStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Control tables that are reached by path. Only staged and kept rows take a Spark job. */
public final class KernelEvidenceStore implements EvidenceStore {
  private static final String COMPONENT = "contractforge";
  private static final String KEPT = ".seen/";
  private static final String STAGED = ControlTable.QUARANTINE.tableName() + "/held-";
  private static final Pattern NAME =
      Pattern.compile("(" + Pattern.quote(KEPT) + "|" + STAGED + ")[0-9a-f-]{36}");

  private final SparkSession spark;
  private final Path schema;
  private final Configuration hadoop;

  public KernelEvidenceStore(SparkSession spark, Path schema) {
    this.spark = spark;
    this.schema = schema;
    this.hadoop = Sessions.hadoop(spark);
  }

  @Override
  public boolean check() {
    OptionalLong version =
        read(ControlTable.METADATA, Map.of("component", COMPONENT)).stream()
            .mapToLong(row -> row.number("ctrl_schema_version").orElse(0L))
            .max();
    if (version.orElse(0) > Version.CONTROL_SCHEMA) {
      throw new RunFailure(
          RunFailure.Kind.STATE,
          "The control tables in %s are of version %d, and this release knows %d. Upgrade ContractForge."
              .formatted(schema, version.getAsLong(), Version.CONTROL_SCHEMA));
    }
    return version.isPresent();
  }

  @Override
  public void create() {
    Stream.of(ControlTable.values()).forEach(table -> open(table).create());
    EvidenceRow row =
        ControlTable.METADATA
            .row()
            .text("component", COMPONENT)
            .time("updated_at_utc", Instant.now())
            .versions();
    open(ControlTable.METADATA)
        .replace(
            "component",
            COMPONENT,
            rows -> Stream.concat(rows.stream(), Stream.of(row.toRow())).limit(1).toList());
  }

  @Override
  public void append(List<EvidenceRow> rows) {
    rows.stream()
        .collect(
            groupingBy(
                EvidenceRow::table,
                LinkedHashMap::new,
                Collectors.mapping(EvidenceRow::toRow, Collectors.toList())))
        .forEach((table, own) -> open(table).append(own));
  }

  @Override
  public List<EvidenceRow> read(ControlTable table, Map<String, String> where) {
    return open(table).read(where).stream().map(row -> EvidenceRow.of(table, row)).toList();
  }

  @Override
  public void replaceState(String target, UnaryOperator<List<EvidenceRow>> change) {
    open(ControlTable.STATE)
        .replace(
            ControlTable.TARGET,
            target,
            rows ->
                change
                    .apply(
                        rows.stream().map(row -> EvidenceRow.of(ControlTable.STATE, row)).toList())
                    .stream()
                    .map(EvidenceRow::toRow)
                    .toList());
  }

  @Override
  public String stageQuarantine(Dataset<Row> rows) {
    return write(
        rows.select(Columns.named(List.of(ControlTable.QUARANTINE.schema().fieldNames()))), STAGED);
  }

  @Override
  public boolean publishQuarantine(String staged, String sequence, long number) {
    List<FileStatus> files = parquetFiles(staged);
    if (!files.isEmpty()) {
      open(ControlTable.QUARANTINE).addOnce(files, sequence, number);
    }
    return !files.isEmpty();
  }

  @Override
  public String keep(Dataset<Row> rows) {
    return write(rows, KEPT);
  }

  @Override
  public Optional<Dataset<Row>> kept(String name, StructType columns) {
    return parquetFiles(name).isEmpty()
        ? Optional.empty()
        : Optional.of(
            spark
                .read()
                .schema(columns)
                .option("__globPaths__", false)
                .parquet(folder(name).toString()));
  }

  @Override
  public void discard(String name) {
    try {
      schema.getFileSystem(hadoop).delete(folder(name), true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String write(Dataset<Row> rows, String prefix) {
    String name = prefix + UUID.randomUUID();
    rows.write()
        .option("mapreduce.fileoutputcommitter.marksuccessfuljobs", false)
        .parquet(folder(name).toString());
    return name;
  }

  private List<FileStatus> parquetFiles(String name) {
    try {
      return List.of(
          schema
              .getFileSystem(hadoop)
              .listStatus(folder(name), file -> file.getName().endsWith(".parquet")));
    } catch (FileNotFoundException e) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Names come back from state and receipts, which users can edit, and lead to deletions. */
  private Path folder(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new RunFailure(
          RunFailure.Kind.STATE,
          "The stored state names '%s', which no run wrote. Delete the target's rows from ctrl_ingestion_state."
              .formatted(name));
    }
    return new Path(schema, name);
  }

  private KernelTable open(ControlTable table) {
    return new KernelTable(
        hadoop,
        new AtomicLocalLogStore(hadoop),
        new Path(schema, table.tableName()),
        table.schema(),
        table.partitionColumn());
  }
}
