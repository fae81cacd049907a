package io.contractforge.contract.internal.parse;

import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.document.Node;
import io.contractforge.contract.internal.field.Block;
import io.contractforge.contract.internal.field.Field;
import io.contractforge.contract.internal.field.Reading;
import io.contractforge.contract.internal.field.Scalars;
import io.contractforge.contract.internal.field.Values;
import io.contractforge.contract.internal.model.TableName;
import java.util.Map;
import java.util.Optional;

/** Reads the target's name from its nested or its flat form. */
final class TargetParser {
  static final Block BLOCK = new Block();
  private static final Field<String> CATALOG =
      BLOCK.defaulted("catalog", Scalars.NAME, "main", "The table's catalog.");
  private static final Field<String> SCHEMA =
      BLOCK.optional("schema", Scalars.NAME, "The table's schema. Defaults to `layer`.");
  private static final Field<String> TABLE =
      BLOCK.optional(
          "table", Scalars.NAME, "The table's name. Required, here or as `target_table`.");

  static {
    BLOCK.optional("catalog_type", Scalars.TEXT, "For readers of the contract only.");
  }

  private TargetParser() {}

  static TableName parse(Values contract) {
    Values target = contract.block(ContractFields.TARGET);
    boolean unreadable =
        contract.has(ContractFields.TARGET) && contract.find(ContractFields.TARGET).isEmpty();
    if (!target.has(TABLE) && !contract.has(ContractFields.FLAT_TABLE) && !unreadable) {
      contract.error(
          ProblemCode.MISSING_FIELD,
          ContractFields.TARGET,
          "The contract names no table to load. Add 'target: {table: NAME}'.");
    }
    TableName name =
        new TableName(
            part(target, CATALOG, contract, ContractFields.FLAT_CATALOG)
                .orElseGet(() -> target.get(CATALOG)),
            part(target, SCHEMA, contract, ContractFields.FLAT_SCHEMA)
                .orElseGet(() -> contract.get(ContractFields.LAYER)),
            part(target, TABLE, contract, ContractFields.FLAT_TABLE).orElse(""));
    if (name.schema().equalsIgnoreCase(contract.get(ContractFields.CTRL_SCHEMA))
        && name.table().startsWith("ctrl_ingestion_")) {
      target.error(
          ProblemCode.CONFLICT,
          TABLE,
          "Names that start with ctrl_ingestion_ are kept for control tables in this schema. Choose another.");
    }
    return name;
  }

  /** A sibling may repeat the target, so that a copied file cannot describe the wrong table. */
  static void checkSibling(Node.Mapping written, TableName target, Reading reading) {
    Values sibling = BLOCK.readDeclared(written, reading.into("target"));
    Map.of(CATALOG, target.catalog(), SCHEMA, target.schema(), TABLE, target.table())
        .forEach(
            (part, name) ->
                sibling
                    .find(part)
                    .filter(
                        given -> !name.equalsIgnoreCase(given) && !(name + given).contains("${"))
                    .ifPresent(
                        given ->
                            reading
                                .problems()
                                .error(
                                    ProblemCode.CONFLICT,
                                    written.get(part.name()).orElseThrow().at(),
                                    "This file is for %s '%s', but its contract loads '%s'. Correct one of them."
                                        .formatted(part.name(), given, name))));
  }

  private static Optional<String> part(
      Values target, Field<String> nested, Values contract, Field<String> flat) {
    Optional<String> first = target.find(nested);
    Optional<String> second = contract.find(flat);
    if (first.isPresent() && second.isPresent() && !first.get().equalsIgnoreCase(second.get())) {
      contract.error(
          ProblemCode.CONFLICT,
          flat,
          "'%s' is '%s' but '%s' is '%s'. Keep one of them."
              .formatted(contract.path(flat), second.get(), target.path(nested), first.get()));
    }
    return first.or(() -> second);
  }
}
