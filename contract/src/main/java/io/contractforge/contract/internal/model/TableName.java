package io.contractforge.contract.internal.model;

import java.util.Locale;
import java.util.regex.Pattern;

/** A three-part table name, in lower case. */
public record TableName(String catalog, String schema, String table) {
  /** What each part may hold. It keeps a name safe as a folder name and inside backticks. */
  public static final Pattern PART = Pattern.compile("[\\p{L}\\p{N}_-]+");

  public TableName {
    catalog = catalog.toLowerCase(Locale.ROOT);
    schema = schema.toLowerCase(Locale.ROOT);
    table = table.toLowerCase(Locale.ROOT);
  }

  /** The name as Spark SQL reads it. */
  public String quoted() {
    return "`%s`.`%s`.`%s`".formatted(catalog, schema, table);
  }

  @Override
  public String toString() {
    return catalog + "." + schema + "." + table;
  }
}
