package io.contractforge.contract.internal.model;

import io.contractforge.contract.Position;
import io.contractforge.contract.Settings;
import io.contractforge.contract.SourceSpec;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a contract's rows come from. */
public record Source(
    Form form,
    String connector,
    @Nullable String name,
    Optional<String> path,
    Optional<String> location,
    Optional<String> format,
    Optional<String> table,
    Optional<String> query,
    Optional<String> schema,
    Map<String, String> options,
    boolean complete,
    Settings settings,
    Position at)
    implements SourceSpec {

  /** How the contract gave its source. */
  public enum Form {
    STRING,
    CONNECTOR,
    DATAFRAME
  }

  public Source withSettings(Settings other) {
    return new Source(
        form, connector, name, path, location, format, table, query, schema, options, complete,
        other, at);
  }

  /** Names the source in results and control tables. */
  public String label() {
    if (form == Form.DATAFRAME) {
      return connector;
    }
    if (form == Form.STRING && table.isPresent()) {
      return table.get();
    }
    return connector
        + ":"
        + table
            .or(() -> path)
            .or(() -> Optional.ofNullable(name))
            .orElse(query.isPresent() ? "query" : "source");
  }
}
