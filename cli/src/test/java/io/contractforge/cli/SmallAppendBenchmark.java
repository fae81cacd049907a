package io.contractforge.cli;

import io.contractforge.ContractForge;
import io.contractforge.result.RunResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Times a governed 1,000-row append against a bare Delta append of the same rows, alternating in
 * one warm session. It is a program and not a test; docs/performance.md says how to run it.
 */
public final class SmallAppendBenchmark {
  private static final int ROWS = 1_000;
  private static final int WARM_UP = 20;
  private static final int TIMED = 31;

  private SmallAppendBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createTempDirectory("contractforge-benchmark");
    ContractForge forge = ContractForge.builder().warehouse(folder.toString()).build();
    Dataset<Row> rows =
        forge
            .spark()
            .range(ROWS)
            .selectExpr(
                "id",
                "concat('customer ', id % 97) AS customer",
                "element_at(array('open', 'paid', 'shipped'), int(id % 3) + 1) AS status",
                "CAST(id * 1.25 AS DECIMAL(12, 2)) AS amount",
                "timestamp_seconds(1700000000 + id) AS updated_at");
    Map<String, Object> contract =
        Map.of(
            "target", Map.of("table", "governed"),
            "quality_rules",
                Map.of(
                    "not_null", List.of("id", "customer"),
                    "accepted_values", Map.of("status", List.of("open", "paid", "shipped")),
                    "expressions",
                        List.of(Map.of("name", "not_negative", "expression", "amount >= 0"))));

    Map<String, List<Double>> seconds = new LinkedHashMap<>();
    for (int round = 0; round < WARM_UP + TIMED; round++) {
      long start = System.nanoTime();
      rows.write().format("delta").mode("append").save(folder.resolve("bare").toString());
      long middle = System.nanoTime();
      RunResult result = forge.ingest(rows, contract);
      long end = System.nanoTime();
      if (round >= WARM_UP) {
        add(seconds, "bare", middle - start);
        add(seconds, "governed", end - middle);
        result
            .stageDurations()
            .forEach((stage, spent) -> add(seconds, "  " + stage, spent.toNanos()));
      }
    }
    seconds.forEach(
        (name, all) -> System.out.printf(Locale.ROOT, "%-13s %.3f s%n", name, median(all)));
    System.out.printf(
        Locale.ROOT,
        "ratio         %.2f%n",
        median(seconds.get("governed")) / median(seconds.get("bare")));
    forge.spark().stop();
    org.apache.commons.io.FileUtils.deleteDirectory(folder.toFile());
  }

  private static void add(Map<String, List<Double>> seconds, String name, long nanos) {
    seconds.computeIfAbsent(name, unused -> new ArrayList<>()).add(nanos / 1e9);
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
