package io.contractforge.cli;

import io.contractforge.ContractForge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Times whole processes: validating one contract, validating 1,000, and a plain cold Spark program
 * that writes a CSV file to Delta. Run it from the project's root, as docs/performance.md says.
 */
public final class ValidationBenchmark {
  private static final int ROUNDS = 3;
  private static final String EXAMPLE = "examples/orders";

  private ValidationBenchmark() {}

  /** The program that the launcher is compared with. */
  public static final class ColdSpark {
    private ColdSpark() {}

    public static void main(String[] arguments) {
      SparkSession.Builder builder =
          SparkSession.builder()
              .master("local[*]")
              .config("spark.ui.enabled", false)
              .config("spark.driver.host", "127.0.0.1");
      ContractForge.sparkSettings().forEach(builder::config);
      builder
          .getOrCreate()
          .read()
          .option("header", true)
          .csv(EXAMPLE + "/data/orders-monday.csv")
          .write()
          .format("delta")
          .save(arguments[0]);
    }
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("contractforge-benchmark");
    String contract = Files.readString(Path.of(EXAMPLE, "orders.ingestion.yaml"));
    for (int i = 0; i < 1_000; i++) {
      // Each has its own SQL and DDL, so that nothing is checked only once for all.
      Files.writeString(
          folder.resolve(i + ".ingestion.yaml"),
          contract
              .replace("table: orders", "table: t" + i)
              .replace("amount > 0", "amount > " + i)
              .replace("order_id BIGINT", "order_id BIGINT, c" + i + " INT"));
    }
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    seconds("bin/contractforge", "--version");
    double[][] times = new double[3][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      times[0][round] =
          seconds(
              java,
              "@bin/jvm.options",
              "-cp",
              System.getProperty("java.class.path"),
              ColdSpark.class.getName(),
              folder.resolve("table" + round).toString());
      times[1][round] = seconds("bin/contractforge", "validate", EXAMPLE);
      times[2][round] = seconds("bin/contractforge", "validate-project", folder.toString());
    }
    double[] medians =
        Stream.of(times)
            .mapToDouble(each -> Arrays.stream(each).sorted().toArray()[ROUNDS / 2])
            .toArray();
    System.out.printf(
        Locale.ROOT,
        "cold Spark       %.2f s%none contract     %.2f s, %.3f of that%n1,000 contracts  %.2f s, %.1f times one%n",
        medians[0],
        medians[1],
        medians[1] / medians[0],
        medians[2],
        medians[2] / medians[1]);
    org.apache.commons.io.FileUtils.deleteDirectory(folder.toFile());
  }

  private static double seconds(String... command) throws IOException, InterruptedException {
    long start = System.nanoTime();
    if (new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start()
            .waitFor()
        != 0) {
      throw new IllegalStateException(command[0] + " failed");
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
