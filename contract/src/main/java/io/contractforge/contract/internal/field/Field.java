package io.contractforge.contract.internal.field;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A field of a contract, declared once for the parser and the reference.
 *
 * @param names its name, then its synonyms
 */
public record Field<T>(
    List<String> names,
    ValueType<T> type,
    boolean required,
    @Nullable String fallback,
    String description) {
  public String name() {
    return names.get(0);
  }
}
