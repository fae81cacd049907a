package io.contractforge.connectors.internal.files;

import java.io.Serializable;

/** The characters that structure a CSV file. Any but the delimiter may be {@link #OFF}. */
record CsvDialect(String delimiter, int quote, int escape, int comment) implements Serializable {
  static final int OFF = -2;

  CsvDialect withDelimiter(String other) {
    return new CsvDialect(other, quote, escape, comment);
  }
}
