package io.contractforge.contract.internal.field;

import java.util.List;
import java.util.Optional;

/** The outward form of a field's values, from which the JSON Schema and the reference are made. */
public sealed interface Form {
  enum Simple implements Form {
    ANYTHING,
    TEXT,
    FLAG,
    NUMBER
  }

  record Choice(List<String> words) implements Form {}

  record ListOf(Form item) implements Form {}

  record MapOf(Form value) implements Form {}

  /** A mapping of a block's fields and, if {@code open}, of any others. */
  record Fields(Block block, boolean open) implements Form {}

  record Either(Form first, Form second) implements Form {}

  /** The fields of the mappings in such a value, if it has any. */
  default Optional<Block> nested() {
    if (this instanceof Fields fields) {
      return Optional.of(fields.block());
    } else if (this instanceof Either either) {
      return either.first().nested().or(either.second()::nested);
    } else if (this instanceof ListOf list) {
      return list.item().nested();
    }
    return this instanceof MapOf map ? map.value().nested() : Optional.empty();
  }
}
