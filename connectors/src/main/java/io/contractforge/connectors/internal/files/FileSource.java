package io.contractforge.connectors.internal.files;

import static java.util.Objects.requireNonNull;

import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.SourceCheck;
import io.contractforge.contract.SourceSpec;
import io.contractforge.spi.ConnectorInfo;
import io.contractforge.spi.SourceBatch;
import io.contractforge.spi.SourceRequest;
import io.contractforge.spi.SourceResolver;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Reads a file, a folder or a glob. */
public final class FileSource implements SourceResolver {
  private static final Map<String, FileFormat> FORMATS =
      Map.of(
          "csv", new CsvFormat(null),
          "tsv", new CsvFormat("\t"),
          "json", new JsonFormat(false),
          "jsonl", new JsonFormat(true),
          "ndjson", new JsonFormat(true),
          "text", new TextFormat(),
          "parquet", new ColumnarFormat("parquet"),
          "orc", new ColumnarFormat("orc"),
          "delta", new DeltaFormat());

  @Override
  public Set<String> names() {
    return FORMATS.keySet();
  }

  @Override
  public ConnectorInfo describe(String name) {
    ConnectorInfo info =
        ConnectorInfo.of(
                "files",
                name.equals("delta")
                    ? "A Delta table, by its location."
                    : "A file, folder or glob in format " + name + ".",
                "path")
            .with(
                ConnectorInfo.Capability.PARTITIONED_READ,
                ConnectorInfo.Capability.SCHEMA_INFERENCE);
    return Set.of("parquet", "orc", "delta").contains(name)
        ? info.with(ConnectorInfo.Capability.PUSHDOWN_FILTER)
        : info;
  }

  @Override
  public void validate(SourceCheck check) {
    SourceSpec source = check.source();
    String name = formatOf(source);
    List<String> fields = new ArrayList<>(List.of("path", "format"));
    if (!name.equals("delta")) {
      fields.addAll(FileListing.FIELDS);
      fields.add(FileRows.FILE_NAME_FIELD);
      FileListing.validate(check);
    }
    if (name.equals("text")) {
      fields.addAll(TextFormat.FIELDS);
    }
    check.uses(fields.toArray(String[]::new));
    if (source.path().isEmpty()) {
      check.error(
          "path",
          ProblemCode.MISSING_FIELD,
          "Connector '%s' needs 'source.path'.".formatted(source.connector()));
    }
    FileFormat format = FORMATS.get(name);
    if (format != null) {
      format.validate(check);
    } else if (!name.contains("${")) {
      check.error(
          "format",
          ProblemCode.INVALID_VALUE,
          "There is no file format '%s'. Choose from: %s."
              .formatted(name, String.join(", ", new TreeSet<>(names()))));
    }
  }

  @Override
  public SourceBatch read(SourceRequest request) {
    String format = formatOf(request.source());
    request.metric("read_strategy", "spark_files");
    request.metric("file_format", format);
    request.metric("schema_declared", request.source().schema().isPresent());
    return requireNonNull(FORMATS.get(format)).read(request);
  }

  private static String formatOf(SourceSpec source) {
    return source.format().orElse(source.connector());
  }
}
