package io.contractforge.connectors.internal.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.contractforge.connectors.internal.support.Jars;
import io.contractforge.spi.SourceException;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.mapred.FsInput;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Mends two habits of Spark's Avro reader: it takes the first file's schema for all, and it stops
 * in silence where a file has been cut short.
 */
final class AvroFiles {
  static final String READER = "org.apache.spark.sql.v2.avro.AvroDataSourceV2";
  static final String JAR = "org.apache.spark:spark-avro_2.13";
  private static final int SYNC_BYTES = 16;

  private AvroFiles() {}

  /** Loads the files of each schema on their own, and joins the results by column name. */
  static Dataset<Row> load(
      List<InputFile> files, FileRequest request, Function<List<InputFile>, Dataset<Row>> loader) {
    if (!Jars.has(READER)) {
      throw Jars.missing("Avro", JAR);
    }
    List<String> schemas = request.inspect(files, AvroFiles::schema);
    Map<String, List<InputFile>> groups =
        files.stream()
            .collect(
                groupingBy(
                    file -> schemas.get(file.index()), LinkedHashMap::new, Collectors.toList()));
    Dataset<Row> all = null;
    for (List<InputFile> group : groups.values()) {
      Dataset<Row> rows = loader.apply(group);
      if (all != null) {
        requireAlike(all.schema(), rows.schema(), "", group.get(0));
      }
      all = all == null ? rows : all.unionByName(rows, true);
    }
    return requireNonNull(all);
  }

  /** The header and every block end with the same marker, so a whole file does too. */
  private static String schema(InputFile file, FileRequest request) {
    try (FSDataInputStream in = file.raw(request.reach.hadoop());
        DataFileReader<Object> reader =
            new DataFileReader<>(
                new FsInput(new org.apache.hadoop.fs.Path(file.uri()), request.reach.hadoop()),
                new GenericDatumReader<>())) {
      byte[] marker = new byte[SYNC_BYTES];
      byte[] end = new byte[SYNC_BYTES];
      in.readFully(reader.previousSync() - SYNC_BYTES, marker);
      in.readFully(file.size() - SYNC_BYTES, end);
      if (!Arrays.equals(marker, end)) {
        throw new EOFException();
      }
      return reader.getSchema().toString();
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** A union would make text of numbers, or round a long to a double. */
  private static void requireAlike(DataType known, DataType other, String column, InputFile file) {
    if (known instanceof StructType first && other instanceof StructType second) {
      for (StructField field : first.fields()) {
        Stream.of(second.fields())
            .filter(each -> each.name().equalsIgnoreCase(field.name()))
            .forEach(
                each ->
                    requireAlike(
                        field.dataType(), each.dataType(), column + "." + field.name(), file));
      }
    } else if (known instanceof ArrayType first && other instanceof ArrayType second) {
      requireAlike(first.elementType(), second.elementType(), column, file);
    } else if (!known.catalogString().equals(other.catalogString())
        && !(known.catalogString() + " " + other.catalogString())
            .matches("int bigint|bigint int|void .*|.* void")) {
      throw new SourceException(
          "%s has '%s' as %s, and an earlier file as %s. Load them apart, or give one schema for all in 'source.options.avroSchema'."
              .formatted(
                  file.name(), column.substring(1), other.simpleString(), known.simpleString()));
    }
  }
}
