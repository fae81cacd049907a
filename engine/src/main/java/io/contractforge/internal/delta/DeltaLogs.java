package io.contractforge.internal.delta;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.actions.SetTransaction;
import org.apache.spark.sql.delta.skipping.clustering.ClusteredTableUtils;
import org.apache.spark.sql.delta.skipping.clustering.ClusteringColumnInfo;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/** Reads a Delta table's log directly, which is many times quicker than asking in SQL. */
public final class DeltaLogs {
  /** The transaction id whose version counts ContractForge's commits to a table. */
  public static final String FENCE_ID = "contractforge";

  /** A commit that moved the fence, and the receipt that it carries. */
  public record Commit(long version, long fence, String receipt, Map<String, String> metrics) {}

  private DeltaLogs() {}

  /** A table exists when it has a commit, not when it has a folder. */
  public static boolean exists(SparkSession spark, Path path) {
    return snapshot(spark, path).isPresent();
  }

  public static Optional<TableVersion> latest(SparkSession spark, Path path) {
    return snapshot(spark, path)
        .map(
            snapshot ->
                new TableVersion(
                    path,
                    snapshot.metadata().id(),
                    snapshot.version(),
                    snapshot.schema(),
                    CollectionConverters.asJava(snapshot.metadata().partitionColumns()),
                    ClusteredTableUtils.isSupported(snapshot.protocol())
                        ? CollectionConverters.asJava(
                                ClusteringColumnInfo.extractLogicalNames(snapshot))
                            .stream()
                            .map(DeltaLogs::unquoted)
                            .toList()
                        : List.of(),
                    Map.copyOf(CollectionConverters.asJava(snapshot.getProperties())),
                    fenceOf(snapshot)));
  }

  /** The fenced commits from a version on, as far back as the log still reaches. */
  public static List<Commit> commitsFrom(SparkSession spark, Path path, long version) {
    List<Commit> commits = new ArrayList<>();
    if (!exists(spark, path)) {
      return commits;
    }
    Iterator<Tuple2<Object, Seq<Action>>> changes =
        CollectionConverters.asJava(
            DeltaLog.forTable(spark, path).getChanges(version, Option.empty(), false));
    changes.forEachRemaining(
        change ->
            fenced((Long) change._1(), CollectionConverters.asJava(change._2()))
                .ifPresent(commits::add));
    return commits;
  }

  /** Drops what Delta remembers of a table whose files have gone. */
  public static void forget(SparkSession spark, Path path) {
    DeltaLog.invalidateCache(spark, path);
  }

  private static Optional<Commit> fenced(long version, List<Action> actions) {
    Optional<Long> fence = fenceIn(actions);
    return actions.stream()
        .filter(CommitInfo.class::isInstance)
        .map(CommitInfo.class::cast)
        .findFirst()
        .filter(info -> fence.isPresent() && info.userMetadata().isDefined())
        .map(
            info ->
                new Commit(
                    version,
                    fence.orElseThrow(),
                    info.userMetadata().get(),
                    OptionConverters.toJava(info.operationMetrics())
                        .<Map<String, String>>map(
                            metrics -> new TreeMap<>(CollectionConverters.asJava(metrics)))
                        .orElse(Map.of())));
  }

  /** The checksum file usually knows, which saves the Spark job that rebuilds the table's state. */
  static long fenceOf(Snapshot snapshot) {
    Seq<SetTransaction> transactions =
        OptionConverters.toJava(snapshot.checksumOpt())
            .flatMap(checksum -> OptionConverters.toJava(checksum.setTransactions()))
            .orElseGet(snapshot::setTransactions);
    return fenceIn(CollectionConverters.asJava(transactions)).orElse(0L);
  }

  private static String unquoted(String column) {
    return column.matches("`([^`]|``)*`")
        ? column.substring(1, column.length() - 1).replace("``", "`")
        : column;
  }

  private static Optional<Long> fenceIn(List<? extends Action> actions) {
    return actions.stream()
        .filter(SetTransaction.class::isInstance)
        .map(SetTransaction.class::cast)
        .filter(transaction -> transaction.appId().equals(FENCE_ID))
        .map(SetTransaction::version)
        .findFirst();
  }

  private static Optional<Snapshot> snapshot(SparkSession spark, Path path) {
    try {
      if (!path.getFileSystem(Sessions.hadoop(spark)).exists(new Path(path, "_delta_log"))) {
        return Optional.empty();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.of(DeltaLog.forTableWithSnapshot(spark, path)._2())
        .filter(snapshot -> snapshot.version() >= 0);
  }
}
