package io.contractforge;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Spans of 200 kB stand in for those of 128 MB. */
class LargeFileTest {
  private static final int ROWS = 60_000;

  private final Table table = new Table().typed("id int, note string");

  LargeFileTest() {
    Table.FORGE.spark();
    table.on(
        Table.builder()
            .config("spark.sql.files.maxPartitionBytes", "200k")
            .registerQualityRule(new Table.Capture())
            .build());
  }

  private static String rows(IntFunction<String> note) {
    return "Notes on \"all\n\nid,note\n"
        + IntStream.range(0, ROWS)
            .mapToObj(i -> i + "," + note.apply(i) + "\r\n")
            .collect(joining());
  }

  @Test
  void severalTasksReadOneFileAndKnowItsLines() {
    table.file("in.csv", rows(i -> "\"first\n" + i + ",second\""));

    assertThat(table.preview())
        .containsExactlyElementsOf(
            IntStream.range(0, ROWS)
                .mapToObj(i -> "{'id':%d,'note':'first\\n%1$d,second'}".formatted(i))
                .toList());
    assertThat(
            table
                .contract("transform: {derive: {task: spark_partition_id()}}")
                .preview()
                .get(ROWS - 1))
        .doesNotContain("'task':0");
    assertThat(
            table
                .contract("quality_rules: {expressions: [{name: r, expression: id <> 50000}]}")
                .failure())
        .contains("in.csv:100004");
  }

  @Test
  void theFirstByteThatIsNotAsciiDecidesTheCharsetHoweverLate() {
    table.file(
        "in.csv",
        rows(i -> i == ROWS - 1 ? "Köln" : "x".repeat(20))
            .getBytes(Charset.forName("windows-1252")));

    assertThat(table.preview()).endsWith("{'id':59999,'note':'Köln'}");
    assertThat(table.dryRun().warnings()).anyMatch(warning -> warning.contains("Windows-1252"));
    table.file(
        "in.csv",
        rows(i -> i == ROWS - 1 ? "Köln" : i == 45_000 ? "KÃ¶ln" : "x".repeat(20))
            .getBytes(Charset.forName("windows-1252")));
    assertThat(table.failure()).contains("UTF-8 in one part");
  }
}
