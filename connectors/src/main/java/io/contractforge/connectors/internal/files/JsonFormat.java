package io.contractforge.connectors.internal.files;

import com.fasterxml.jackson.databind.JsonNode;
import io.contractforge.connectors.internal.files.JsonFile.Item;
import io.contractforge.contract.SourceCheck;
import io.contractforge.spi.SourceBatch;
import io.contractforge.spi.SourceException;
import io.contractforge.spi.SourceRequest;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/** Reads JSON. Each member of a record becomes a text cell, which the run converts to its type. */
record JsonFormat(boolean onePerLine) implements FileFormat {
  @Override
  public void validate(SourceCheck check) {
    Options.validate(
        check, List.of("multiLine", "inferSchema"), options -> options.flag("inferSchema"));
  }

  @Override
  public SourceBatch read(SourceRequest request) {
    List<InputFile> files = FileListing.list(request);
    List<JsonFile> parts =
        files.stream()
            .map(file -> JsonFile.of(TextFile.sample(file, request), onePerLine))
            .toList();
    boolean declared = request.declaredSchema().isPresent();
    boolean infer = !declared && Options.of(request.source()).flag("inferSchema").orElse(true);
    StructType found = survey(parts, infer, request);
    List<String> names = List.of(found.fieldNames());
    // A key that no record of this batch has is an ordinary null in JSON, unless all are absent.
    FileRows shape = new FileRows(declared ? null : names, files, request);
    if (declared && !names.isEmpty()) {
      List<String> absent = FileRows.without(shape.columns(), names);
      if (absent.size() == shape.columns().size()) {
        FileRows.checkDeclared(absent, names, files.get(0).name(), request);
      }
      FileRows.warnOfUndeclared(FileRows.without(names, shape.columns()), request);
    }
    JavaRDD<Row> rows =
        FileScan.<Item, JsonFile, Row>scan(
            request.spark(),
            parts,
            (part, item) -> row(part.source().file(), item, shape, !declared));
    SourceBatch batch = shape.batch(rows, files, request);
    return infer ? batch.withInferredTypes(found) : batch;
  }

  /** Reads every record once for its keys and, if asked, their types. */
  private static StructType survey(List<JsonFile> parts, boolean withTypes, SourceRequest request) {
    JavaRDD<JsonNode> objects =
        FileScan.<Item, JsonFile, JsonNode>scan(
            request.spark(), parts, (part, item) -> item.object());
    return TypeTally.of(
            objects,
            parts.get(0).source().file().name(),
            (tally, object) -> {
              if (withTypes) {
                tally.addJson(object);
              } else {
                object.fieldNames().forEachRemaining(tally::field);
              }
            })
        .columns();
  }

  private static Row row(InputFile file, Item item, FileRows shape, boolean everyKeyKnown) {
    JsonNode object = item.object();
    if (object == null) {
      return shape.malformed(file, item.line(), item.raw());
    }
    Object[] values = shape.blank(file, item.line());
    for (Map.Entry<String, JsonNode> member : object.properties()) {
      int index = shape.indexOf(member.getKey());
      JsonNode value = member.getValue();
      if (index < 0 && everyKeyKnown) {
        throw new SourceException(
            file.name() + " changed while it was being read. Run again once it is complete.");
      }
      if (index >= 0 && !value.isNull()) {
        values[index] = value.isContainerNode() ? value.toString() : plain(value);
      }
    }
    return RowFactory.create(values);
  }

  private static String plain(JsonNode scalar) {
    return scalar.isBigDecimal()
            && Math.abs(scalar.decimalValue().scale()) <= DecimalType.MAX_PRECISION()
        ? scalar.decimalValue().toPlainString()
        : scalar.asText();
  }
}
