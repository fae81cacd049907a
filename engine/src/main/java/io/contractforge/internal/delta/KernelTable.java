package io.contractforge.internal.delta;

import static java.util.stream.Collectors.groupingBy;

import io.contractforge.internal.support.RunFailure;
import io.contractforge.internal.support.Wording;
import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.Scan;
import io.delta.kernel.ScanBuilder;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.Transaction;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.exceptions.ConcurrentWriteException;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.exceptions.TableAlreadyExistsException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.transaction.CreateTableTransactionBuilder;
import io.delta.kernel.transaction.DataLayoutSpec;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A small Delta table that the driver reads and writes through Delta Kernel, with no Spark job. */
public final class KernelTable {
  private static final String WRITER = "ContractForge";
  private static final int MOST_TRIES = 200;

  private final Engine engine;
  private final String path;
  private final StructType columns;
  private final @Nullable String partitionColumn;

  /** Rows go in and come out in the order of {@code columns}. The partition column is text. */
  public KernelTable(
      Configuration hadoop,
      io.delta.storage.LogStore localStore,
      Path path,
      org.apache.spark.sql.types.StructType columns,
      @Nullable String partitionColumn) {
    this.engine = DefaultEngine.create(new KernelFiles(hadoop, localStore));
    this.path = path.toString();
    this.columns = KernelRows.schema(columns);
    this.partitionColumn = partitionColumn;
  }

  /** Creates the table, unless it exists or another writer creates it at the same moment. */
  public void create() {
    try {
      CreateTableTransactionBuilder builder =
          TableManager.buildCreateTableTransaction(path, columns, WRITER);
      if (partitionColumn != null) {
        builder =
            builder.withDataLayoutSpec(
                DataLayoutSpec.partitioned(List.of(new Column(partitionColumn))));
      }
      commit(builder.build(engine), List.of());
    } catch (TableAlreadyExistsException | ConcurrentWriteException e) {
      if (latest().isEmpty()) {
        throw e;
      }
    }
  }

  public void append(List<org.apache.spark.sql.Row> rows) {
    Transaction transaction =
        writable().buildUpdateTableTransaction(WRITER, Operation.WRITE).build(engine);
    commit(transaction, write(transaction, rows));
  }

  /** The rows whose text columns have these values. A table that does not exist has none. */
  public List<org.apache.spark.sql.Row> read(Map<String, String> where) {
    return latest().stream()
        .flatMap(snapshot -> scan(snapshot, where, file -> {}).stream())
        .filter(
            row ->
                where.entrySet().stream()
                    .allMatch(term -> holds(row, term.getKey(), term.getValue())))
        .toList();
  }

  /**
   * Replaces the rows whose {@code column} holds {@code value}. If another writer replaces them
   * first, {@code change} is applied again to what that one left.
   */
  public void replace(
      String column, String value, UnaryOperator<List<org.apache.spark.sql.Row>> change) {
    for (int attempt = 1; ; attempt++) {
      Snapshot snapshot = writable();
      List<Row> actions = new ArrayList<>();
      List<org.apache.spark.sql.Row> rows =
          scan(snapshot, Map.of(column, value), file -> actions.add(removal(file)));
      try {
        // Kernel does not notice that a rival removed the same files; it does notice this id.
        Transaction transaction =
            snapshot
                .buildUpdateTableTransaction(WRITER, Operation.WRITE)
                .withTransactionId(value, snapshot.getVersion() + 1)
                .build(engine);
        List<org.apache.spark.sql.Row> changed =
            change.apply(rows.stream().filter(row -> holds(row, column, value)).toList());
        actions.addAll(
            write(
                transaction,
                Stream.concat(
                        changed.stream(), rows.stream().filter(row -> !holds(row, column, value)))
                    .toList()));
        commit(transaction, actions);
        return;
      } catch (ConcurrentWriteException e) {
        if (attempt == MOST_TRIES) {
          throw e;
        }
      }
    }
  }

  /**
   * Adds Parquet files that lie in the table's folder, unless {@code id} has reached {@code
   * number}.
   */
  public void addOnce(List<FileStatus> files, String id, long number) {
    for (int attempt = 1; ; attempt++) {
      Snapshot snapshot = writable();
      if (snapshot.getLatestTransactionVersion(engine, id).orElse(-1L) >= number) {
        return;
      }
      try {
        Transaction transaction =
            snapshot
                .buildUpdateTableTransaction(WRITER, Operation.WRITE)
                .withTransactionId(id, number)
                .build(engine);
        Row state = transaction.getTransactionState(engine);
        Iterator<DataFileStatus> staged =
            files.stream()
                .map(
                    file ->
                        new DataFileStatus(
                            file.getPath().toString(),
                            file.getLen(),
                            file.getModificationTime(),
                            Optional.empty()))
                .iterator();
        commit(
            transaction,
            Transaction.generateAppendActions(
                    engine,
                    state,
                    Utils.toCloseableIterator(staged),
                    Transaction.getWriteContext(engine, state, Map.of()))
                .toInMemoryList());
        return;
      } catch (ConcurrentWriteException e) {
        if (attempt == MOST_TRIES) {
          throw e;
        }
      }
    }
  }

  private Optional<Snapshot> latest() {
    try {
      return Optional.of(TableManager.loadSnapshot(path).build(engine));
    } catch (TableNotFoundException e) {
      return Optional.empty();
    }
  }

  private Snapshot writable() {
    Snapshot snapshot =
        latest()
            .orElseGet(
                () -> {
                  create();
                  return latest().orElseThrow();
                });
    List<String> missing =
        columns.fieldNames().stream()
            .filter(name -> snapshot.getSchema().indexOf(name) < 0)
            .toList();
    if (!missing.isEmpty()) {
      throw new RunFailure(
          RunFailure.Kind.STATE,
          "The control table at %s lacks %s. Add them with ALTER TABLE, or choose another 'ctrl_schema'."
              .formatted(path, Wording.quoted(missing)));
    }
    return snapshot;
  }

  private List<Row> write(Transaction transaction, List<org.apache.spark.sql.Row> rows) {
    Row state = transaction.getTransactionState(engine);
    Map<List<String>, List<org.apache.spark.sql.Row>> partitions =
        rows.stream()
            .collect(
                groupingBy(
                    row ->
                        partitionColumn == null
                            ? List.<String>of()
                            : List.of(row.getString(columns.indexOf(partitionColumn)))));
    List<Row> actions = new ArrayList<>();
    partitions.forEach(
        (value, own) -> {
          Map<String, Literal> partition =
              partitionColumn == null
                  ? Map.of()
                  : Map.of(partitionColumn, Literal.ofString(value.get(0)));
          FilteredColumnarBatch batch =
              new FilteredColumnarBatch(
                  KernelRows.batch(own, columns, transaction.getSchema(engine)), Optional.empty());
          DataWriteContext context = Transaction.getWriteContext(engine, state, partition);
          try {
            CloseableIterator<DataFileStatus> files =
                engine
                    .getParquetHandler()
                    .writeParquetFiles(
                        context.getTargetDirectory(),
                        Transaction.transformLogicalData(
                            engine, state, Utils.singletonCloseableIterator(batch), partition),
                        context.getStatisticsColumns().stream()
                            .filter(KernelTable::isWorthStatistics)
                            .toList());
            actions.addAll(
                Transaction.generateAppendActions(engine, state, files, context).toInMemoryList());
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    return actions;
  }

  /**
   * Statistics copy a value into the log, so only short columns that queries filter on get them.
   */
  private static boolean isWorthStatistics(Column column) {
    return column.getNames()[0].matches("run_id|target_table|key_hash|.*_date");
  }

  private void commit(Transaction transaction, List<Row> actions) {
    TransactionCommitResult result =
        transaction.commit(
            engine,
            CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator())));
    for (PostCommitHook hook : result.getPostCommitHooks()) {
      try {
        if (hook.getType() == PostCommitHook.PostCommitHookType.CHECKPOINT) {
          hook.threadSafeInvoke(engine);
        }
      } catch (IOException | KernelException | UncheckedIOException e) {
        LoggerFactory.getLogger(KernelTable.class)
            .warn("No checkpoint of {}; a later commit writes one", path, e);
      }
    }
  }

  /** Every row of the files that may hold these values. */
  private List<org.apache.spark.sql.Row> scan(
      Snapshot snapshot, Map<String, String> where, Consumer<Row> eachFile) {
    ScanBuilder builder = snapshot.getScanBuilder();
    Scan scan =
        where.entrySet().stream()
            .map(
                term ->
                    new Predicate(
                        "=", new Column(term.getKey()), Literal.ofString(term.getValue())))
            .reduce((a, b) -> new Predicate("AND", a, b))
            .map(builder::withFilter)
            .orElse(builder)
            .build();
    Row state = scan.getScanState(engine);
    List<org.apache.spark.sql.Row> rows = new ArrayList<>();
    for (FilteredColumnarBatch files : scan.getScanFiles(engine).toInMemoryList()) {
      for (Row file : files.getRows().toInMemoryList()) {
        eachFile.accept(file);
        readFile(state, file, rows);
      }
    }
    return rows;
  }

  private boolean holds(org.apache.spark.sql.Row row, String column, String value) {
    return value.equals(row.get(columns.indexOf(column)));
  }

  private void readFile(Row state, Row file, List<org.apache.spark.sql.Row> rows) {
    try {
      CloseableIterator<ColumnarBatch> physical =
          engine
              .getParquetHandler()
              .readParquetFiles(
                  Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                  ScanStateRow.getPhysicalDataReadSchema(state),
                  Optional.empty())
              .map(FileReadResult::getData);
      for (FilteredColumnarBatch batch :
          Scan.transformPhysicalData(engine, state, file, physical).toInMemoryList()) {
        batch.getRows().toInMemoryList().forEach(row -> rows.add(KernelRows.toSpark(row, columns)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Row removal(Row file) {
    AddFile added = new AddFile(file.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL));
    return SingleAction.createRemoveFileSingleAction(added.toRemoveFileRow(true, Optional.empty()));
  }
}
