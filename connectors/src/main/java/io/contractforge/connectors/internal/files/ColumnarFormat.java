package io.contractforge.connectors.internal.files;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.regexp_replace;

import io.contractforge.spi.SourceBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * Reads Parquet, ORC or Avro with Spark's reader. The columns are those of all the files together.
 */
record ColumnarFormat(String name) implements FileFormat {
  @Override
  public SourceBatch read(FileRequest request) {
    List<InputFile> files = request.files();
    Map<String, String> options = request.options.forSpark(request.reach);
    options.putIfAbsent("mergeSchema", String.valueOf(files.size() > 1));
    options.remove("recursiveFileLookup");
    files.stream()
        .filter(file -> !file.partitions().isEmpty())
        .findFirst()
        .ifPresent(file -> options.putIfAbsent("basePath", base(file)));
    // Spark would read the folder day=007 as the number 7.
    request.spark().conf().set("spark.sql.sources.partitionColumnTypeInference.enabled", false);
    Optional<String> fileName = request.settings().text(FileRows.FILE_NAME_FIELD);
    Function<List<InputFile>, Dataset<Row>> load =
        some -> {
          Dataset<Row> read =
              request
                  .spark()
                  .read()
                  .format(name)
                  .options(options)
                  .load(
                      some.stream()
                          .map(file -> withoutGlob(new Path(file.uri())))
                          .toArray(String[]::new));
          return fileName
              .map(column -> read.select(col("*"), nameOf(some).as(column)))
              .orElse(read);
        };
    Dataset<Row> rows =
        name.equals("avro") ? AvroFiles.load(files, request, load) : load.apply(files);
    List<String> kept =
        new ArrayList<>(FileRows.without(List.of(rows.columns()), fileName.stream().toList()));
    request
        .declaredSchema()
        .ifPresent(
            schema -> {
              List<String> inFolders = List.copyOf(files.get(0).partitions().keySet());
              List<String> declared =
                  FileRows.without(
                      FileRows.without(List.of(schema.fieldNames()), inFolders),
                      fileName.stream().toList());
              FileRows.checkDeclared(
                  declared, FileRows.without(kept, inFolders), files.get(0).name(), request);
              kept.clear();
              kept.addAll(declared);
              kept.addAll(inFolders);
            });
    fileName.ifPresent(kept::add);
    return SourceBatch.of(
        rows.select(
            kept.stream()
                .map(column -> col("`" + column.replace("`", "``") + "`"))
                .toArray(Column[]::new)));
  }

  private static Column nameOf(List<InputFile> files) {
    return files.size() == 1
        ? lit(files.get(0).name())
        : functions.url_decode(
            functions.replace(
                regexp_replace(col("_metadata.file_path"), "^file:(//)?", ""),
                lit("+"),
                lit("%2B")));
  }

  /** The folder above a file's outermost {@code name=value} folder. */
  private static String base(InputFile file) {
    String first = file.partitions().keySet().iterator().next() + "=";
    Path folder = new Path(file.uri()).getParent();
    while (!folder.getName().startsWith(first) && !folder.getParent().isRoot()) {
      folder = folder.getParent();
    }
    return folder.getParent().toString();
  }

  private static String withoutGlob(Path path) {
    return path.toString().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
  }
}
