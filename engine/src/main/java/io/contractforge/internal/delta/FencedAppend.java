package io.contractforge.internal.delta;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.commands.WriteIntoDelta;
import scala.Option;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Delta's own append, but for how it reads the fence. Delta rebuilds the table's whole state in
 * Spark to learn that one number, which takes several times as long as appending a small batch.
 */
public final class FencedAppend {
  private FencedAppend() {}

  /**
   * Appends rows and their new columns, under the transaction version in their session's settings.
   * Like Delta, it does nothing if the table has reached that {@code fence}.
   */
  public static void append(Dataset<Row> rows, Path path, long fence) {
    org.apache.spark.sql.classic.SparkSession spark =
        (org.apache.spark.sql.classic.SparkSession) rows.sparkSession();
    Tuple2<DeltaLog, Snapshot> table = DeltaLog.forTableWithSnapshot(spark, path);
    if (DeltaLogs.fenceOf(table._2()) >= fence) {
      return;
    }
    OptimisticTransaction transaction =
        table._1().startTransaction(Option.empty(), Option.apply(table._2()));
    // Having read the fence is what makes a rival's commit of it a conflict.
    transaction.readTxn().addOne(DeltaLogs.FENCE_ID);
    WriteIntoDelta write =
        new WriteIntoDelta(
            table._1(),
            SaveMode.Append,
            new DeltaOptions(scalaMap(Map.of("mergeSchema", "true")), spark.sessionState().conf()),
            CollectionConverters.asScala(List.<String>of()).toList(),
            scalaMap(Map.of()),
            rows,
            Option.empty(),
            Option.empty(),
            false);
    transaction.commit(
        write.write(transaction, spark, Option.empty(), false),
        new DeltaOperations.Write(
            SaveMode.Append,
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Option.empty()));
  }

  private static scala.collection.immutable.Map<String, String> scalaMap(Map<String, String> map) {
    return scala.collection.immutable.Map$.MODULE$.from(CollectionConverters.asScala(map));
  }
}
