package io.contractforge.connectors.internal.files;

import io.contractforge.spi.SourceException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** A file that holds a table, as CSV and workbooks do, and its header. */
interface TableLayout extends Serializable {
  InputFile file();

  CsvHeader header();

  /** Chooses the columns for these tables, which are all of the files that are not empty. */
  static FileRows shape(
      List<? extends TableLayout> layouts, List<InputFile> files, FileRequest request) {
    request.metric("blank_rows_skipped", 0);
    return new FileRows(
        layouts.isEmpty() && request.declaredSchema().isPresent()
            ? null
            : columns(layouts, request),
        files,
        request);
  }

  /** Every file's columns, in the order in which they first appear. */
  private static List<String> columns(List<? extends TableLayout> layouts, FileRequest request) {
    List<String> all = new ArrayList<>();
    for (TableLayout layout : layouts) {
      List<String> added = FileRows.without(layout.header().columns(), all);
      if (!all.isEmpty() && added.size() == layout.header().columns().size()) {
        throw new SourceException(
            "%s shares no column with %s. If it does not belong, leave it out with 'source.options.pathGlobFilter'."
                .formatted(layout.file().name(), layouts.get(0).file().name()));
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
                            narrow.file().name(),
                            FileRows.abridged(FileRows.without(all, narrow.header().columns())))));
    return all;
  }
}
