package io.contractforge.contract.internal.parse;

import io.contractforge.contract.internal.field.Block;
import io.contractforge.contract.internal.field.Field;
import io.contractforge.contract.internal.field.Reading;
import io.contractforge.contract.internal.field.Scalars;
import io.contractforge.contract.internal.field.ValueType;
import io.contractforge.contract.internal.model.TableName;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a logical reference, {@code layer.table}, into the table that it means beside a target. */
record References(TableName target, String ownLayer, Defaults defaults, Reading reading) {
  private static final Block BLOCK = new Block();
  private static final Field<String> LAYER =
      BLOCK.required("layer", Scalars.WORD, "The table's layer.");
  private static final Field<String> TABLE =
      BLOCK.required("table", Scalars.NAME, "The table's name.");
  private static final Field<String> SCHEMA =
      BLOCK.optional("schema", Scalars.NAME, "Its schema, where the layer does not tell.");
  private static final Field<String> CATALOG =
      BLOCK.optional("catalog", Scalars.NAME, "Its catalog. Defaults to the target's.");
  private static final Pattern SHORT =
      Pattern.compile("([A-Za-z][\\w-]*)\\.(" + TableName.PART + ")");

  record Reference(String layer, String table, @Nullable String schema, @Nullable String catalog) {
    static Optional<Reference> parse(String text) {
      Matcher parts = SHORT.matcher(text.strip());
      return parts.matches()
          ? Optional.of(new Reference(parts.group(1), parts.group(2), null, null))
          : Optional.empty();
    }
  }

  static final ValueType<Reference> TYPE =
      Scalars.parsed("layer.table", Reference::parse)
          .or(
              BLOCK
                  .type()
                  .flatMap(
                      ref ->
                          ref.find(LAYER)
                              .flatMap(
                                  layer ->
                                      ref.find(TABLE)
                                          .map(
                                              table ->
                                                  new Reference(
                                                      layer,
                                                      table,
                                                      ref.orNull(SCHEMA),
                                                      ref.orNull(CATALOG))))));

  TableName resolve(Reference reference) {
    String schema =
        Optional.ofNullable(reference.schema())
            .or(
                () ->
                    defaults
                        .schemaOf(reference.layer())
                        .flatMap(node -> Scalars.NAME.read(node, reading.into("defaults.schemas"))))
            .orElseGet(() -> beside(reference.layer()));
    return new TableName(
        Objects.requireNonNullElse(reference.catalog(), target.catalog()),
        schema,
        reference.table());
  }

  private String beside(String layer) {
    String own = ownLayer.toLowerCase(Locale.ROOT);
    if (target.schema().equals(own) || target.schema().endsWith("_" + own)) {
      return target.schema().substring(0, target.schema().length() - own.length()) + layer;
    }
    return target.schema();
  }
}
