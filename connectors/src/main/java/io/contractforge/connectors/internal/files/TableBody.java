package io.contractforge.connectors.internal.files;

import io.contractforge.connectors.internal.files.CsvRecords.Line;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows below a header, without blank ones, repeats of the header, and the footer. */
final class TableBody<R> implements FileScan.Records<R> {
  private static final Pattern TOTALS =
      Pattern.compile("(?i)\\s*((grand )?totals?|sum|summe|gesamt)\\s*:?\\s*");

  private final FileScan.Records<R> rows;
  private final Function<R, Line> asText;
  private final TableLayout layout;
  private final Opening opening;
  private final int footer;
  private final Deque<R> held = new ArrayDeque<>();
  private long blank;
  private long headers;
  private @Nullable R last;

  TableBody(
      FileScan.Records<R> rows,
      Function<R, Line> asText,
      TableLayout layout,
      int footer,
      Opening opening) {
    this.rows = rows;
    this.asText = asText;
    this.layout = layout;
    this.opening = opening;
    this.footer = opening.span.last() ? footer : 0;
  }

  @Override
  public @Nullable R next() throws IOException {
    for (R row = rows.next(); row != null; row = rows.next()) {
      Line line = asText.apply(row);
      if (line.isBlank()) {
        blank++;
      } else if (layout.header().isRepeatedBy(line.cells())) {
        headers++;
      } else if (held.add(row) && held.size() > footer) {
        last = held.pop();
        return last;
      }
    }
    report();
    return null;
  }

  private void report() {
    String file = layout.file().name();
    opening.count("blank_rows_skipped", blank);
    opening.count("repeated_headers_skipped", headers);
    opening.count("footer_rows_skipped", held.size());
    if (headers > 0) {
      opening.warn(
          "%d row(s) repeat their file's header in %s, and were skipped.".formatted(headers, file));
    }
    Line end = last == null || !opening.span.last() ? null : asText.apply(last);
    if (end != null
        && end.cells().size() > 1
        && end.cells().stream()
            .filter(cell -> !cell.isBlank())
            .limit(1)
            .anyMatch(TOTALS.asMatchPredicate())) {
      opening.warn(
          "%s:%d looks like a totals row, and is read as data. If it is one, set 'source.options.skip_footer: %d'."
              .formatted(file, end.number(), footer + 1));
    }
  }
}
