package io.contractforge.connectors.internal.files;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.regexp_replace;

import io.contractforge.spi.SourceBatch;
import io.contractforge.spi.SourceRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Reads Parquet or ORC with Spark's reader. The columns are those of all the files together. */
record ColumnarFormat(String name) implements FileFormat {
  @Override
  public SourceBatch read(SourceRequest request) {
    List<InputFile> files = FileListing.list(request);
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.put("mergeSchema", String.valueOf(files.size() > 1));
    options.putAll(request.source().options());
    options.remove("recursiveFileLookup");
    files.stream()
        .filter(file -> !file.partitions().isEmpty())
        .findFirst()
        .ifPresent(file -> options.putIfAbsent("basePath", base(file)));
    // Spark would read the folder day=007 as the number 7.
    request.spark().conf().set("spark.sql.sources.partitionColumnTypeInference.enabled", false);
    Dataset<Row> rows =
        request
            .spark()
            .read()
            .format(name)
            .options(options)
            .load(
                files.stream()
                    .map(file -> withoutGlob(new Path(file.uri())))
                    .toArray(String[]::new));

    List<String> kept = new ArrayList<>(List.of(rows.columns()));
    Optional<String> fileName = request.source().settings().text(FileRows.FILE_NAME_FIELD);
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
    Stream<Column> columns =
        kept.stream().map(column -> col("`" + column.replace("`", "``") + "`"));
    Stream<Column> file =
        fileName.stream()
            .map(
                column ->
                    functions
                        .url_decode(
                            functions.replace(
                                regexp_replace(col("_metadata.file_path"), "^file:(//)?", ""),
                                lit("+"),
                                lit("%2B")))
                        .as(column));
    return SourceBatch.of(rows.select(Stream.concat(columns, file).toArray(Column[]::new)));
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
