package io.contractforge.connectors.internal.files;

import io.contractforge.connectors.internal.files.CsvRecords.Line;
import io.contractforge.contract.SourceCheck;
import io.contractforge.spi.SourceBatch;
import io.contractforge.spi.SourceException;
import io.contractforge.spi.SourceRequest;
import java.io.IOException;
import java.io.Reader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/** Reads CSV. Each file has its own charset, delimiter and header; columns match by name. */
record CsvFormat(@Nullable String usualDelimiter) implements FileFormat {
  private static final Pattern TOTALS =
      Pattern.compile("(?i)\\s*((grand )?totals?|sum|summe|gesamt)\\s*:?\\s*");

  /**
   * The rows of one file that held no data, and the place of a last row that looks like totals. A
   * file that is read twice reports the same twice.
   */
  private record Skipped(int file, long blank, long headers, @Nullable String totalsAt)
      implements Serializable {}

  private record Layout(TextFile source, CsvDialect dialect, CsvHeader header)
      implements Serializable {}

  /**
   * A file whose cell {@code i} goes to column {@code targets.get(i)}, or nowhere if that is -1.
   */
  private record Part(Layout layout, List<Integer> targets, CollectionAccumulator<Skipped> skipped)
      implements FileScan.Part<Line> {
    @Override
    public TextFile source() {
      return layout.source();
    }

    @Override
    public FileScan.Records<Line> open(Reader text) throws IOException {
      CsvHeader header = layout.header();
      CsvRecords records =
          new CsvRecords(text, layout.dialect(), source().file().name(), header.names().size());
      records.skipLines(header.line() - 1);
      if (!header.cells().isEmpty()) {
        records.next();
      }
      return new FileScan.Records<>() {
        private long blank;
        private long headers;
        private @Nullable Line last;

        @Override
        public @Nullable Line next() throws IOException {
          for (Line row = records.next(); row != null; row = records.next()) {
            if (row.isBlank()) {
              blank++;
            } else if (header.isRepeatedBy(row.cells())) {
              headers++;
            } else {
              last = row;
              return row;
            }
          }
          String totalsAt =
              last != null
                      && last.cells().size() > 1
                      && TOTALS.matcher(last.cells().get(0)).matches()
                  ? source().file().name() + ":" + last.number()
                  : null;
          if (blank + headers > 0 || totalsAt != null) {
            skipped.add(new Skipped(source().file().index(), blank, headers, totalsAt));
          }
          return null;
        }
      };
    }
  }

  @Override
  public void validate(SourceCheck check) {
    Options.validate(check, CsvOptions.NAMES, options -> CsvOptions.read(options, usualDelimiter));
  }

  @Override
  public SourceBatch read(SourceRequest request) {
    CsvOptions options = CsvOptions.read(Options.of(request.source()), usualDelimiter);
    List<InputFile> files = FileListing.list(request);
    List<Layout> layouts =
        files.stream().flatMap(file -> layout(file, options, request).stream()).toList();
    boolean declared = request.declaredSchema().isPresent();
    FileRows shape =
        new FileRows(
            layouts.isEmpty() && declared ? null : columns(layouts, request), files, request);
    CollectionAccumulator<Skipped> skipped = request.spark().sparkContext().collectionAccumulator();
    List<Part> parts =
        layouts.stream()
            .map(
                layout ->
                    new Part(
                        layout,
                        layout.header().names().stream().map(shape::indexOf).toList(),
                        skipped))
            .toList();
    JavaRDD<Row> rows =
        FileScan.<Line, Part, Row>scan(
            request.spark(), parts, (part, line) -> row(part, line, shape, options));
    SourceBatch batch =
        shape
            .batch(rows, files, request)
            .withAfterRead(() -> report(Set.copyOf(skipped.value()), request));
    if (layouts.stream().anyMatch(layout -> layout.dialect().delimiter().equals(";"))) {
      batch = batch.asRegional();
    }
    return options.inferSchema() && !declared
        ? batch.withInferredTypes(infer(rows, shape.columns()))
        : batch;
  }

  private static Optional<Layout> layout(
      InputFile file, CsvOptions options, SourceRequest request) {
    TextFile.Sample text = TextFile.sample(file, request);
    CsvSample sample = CsvSample.of(text, options);
    if (sample.rows().isEmpty()) {
      if (!text.whole()) {
        throw new SourceException(
            file.name()
                + " has no row in its first megabyte. Remove the blank or skipped lines at its start.");
      }
      request.warn(file.name() + " is empty.");
      return Optional.empty();
    }
    CsvHeader header = CsvHeader.find(sample, options, file.name(), request);
    request.metric("delimiter", sample.dialect().delimiter());
    request.metric("header", !header.cells().isEmpty());
    return Optional.of(new Layout(text.source(), sample.dialect(), header));
  }

  /** Every file's columns, in the order in which they first appear. */
  private static List<String> columns(List<Layout> layouts, SourceRequest request) {
    List<String> all = new ArrayList<>();
    for (Layout layout : layouts) {
      List<String> added = FileRows.without(layout.header().columns(), all);
      if (!all.isEmpty() && added.size() == layout.header().columns().size()) {
        throw new SourceException(
            "%s shares no column with %s. If it does not belong, leave it out with 'source.options.pathGlobFilter'."
                .formatted(layout.source().file().name(), layouts.get(0).source().file().name()));
      }
      all.addAll(added);
    }
    layouts.stream()
        .filter(layout -> layout.header().columns().size() < all.size())
        .findFirst()
        .ifPresent(
            narrow ->
                request.warn(
                    "The files differ in their columns: %s lacks %s. What a file lacks is null in its rows."
                        .formatted(
                            narrow.source().file().name(),
                            FileRows.abridged(FileRows.without(all, narrow.header().columns())))));
    return all;
  }

  private static Row row(Part part, Line line, FileRows shape, CsvOptions options) {
    InputFile file = part.source().file();
    if (line.raw() != null) {
      return shape.malformed(file, line.number(), line.raw());
    }
    Object[] values = shape.blank(file, line.number());
    for (int i = 0; i < line.cells().size(); i++) {
      int target = part.targets().get(i);
      String cell = line.cells().get(i);
      if (target >= 0) {
        values[target] = options.valueOf(cell, part.layout().header().spaced());
      } else if (part.layout().header().names().get(i).isEmpty() && !cell.isBlank()) {
        return shape.malformed(
            file, line.number(), String.join(part.layout().dialect().delimiter(), line.cells()));
      }
    }
    return RowFactory.create(values);
  }

  private static StructType infer(JavaRDD<Row> rows, List<String> columns) {
    TypeTally tally = new TypeTally("The source");
    columns.forEach(tally::field);
    return tally
        .merge(
            TypeTally.of(
                rows,
                "The source",
                (each, row) -> {
                  for (int i = 0; i < columns.size(); i++) {
                    if (!row.isNullAt(i)) {
                      each.field(columns.get(i)).addText(row.getString(i));
                    }
                  }
                }))
        .columns();
  }

  private static void report(Set<Skipped> skipped, SourceRequest request) {
    long headers = skipped.stream().mapToLong(Skipped::headers).sum();
    request.metric("blank_rows_skipped", skipped.stream().mapToLong(Skipped::blank).sum());
    skipped.stream()
        .map(Skipped::totalsAt)
        .filter(Objects::nonNull)
        .sorted()
        .forEach(
            place ->
                request.warn(
                    place
                        + " looks like a totals row, and is read as data. If it is one, leave it out with 'filter_expression'."));
    if (headers > 0) {
      request.metric("repeated_headers_skipped", headers);
      request.warn("%d row(s) repeat their file's header, and were skipped.".formatted(headers));
    }
  }
}
