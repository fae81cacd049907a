package io.contractforge.contract.internal.parse;

import static io.contractforge.contract.internal.field.Scalars.TEXT;

import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.document.Node;
import io.contractforge.contract.internal.field.Block;
import io.contractforge.contract.internal.field.Containers;
import io.contractforge.contract.internal.field.Field;
import io.contractforge.contract.internal.field.Scalars;
import io.contractforge.contract.internal.field.ValueType;
import io.contractforge.contract.internal.field.Values;
import io.contractforge.contract.internal.model.ColumnRef;
import java.util.List;
import java.util.Optional;

/** Validates {@code access}. No run applies it. */
final class AccessParser {
  static final Block BLOCK = new Block();
  private static final Block POLICY = new Block();
  private static final Block GRANT = new Block();
  private static final Block FILTER = new Block();
  private static final Block MASK = new Block();
  private static final Block FUNCTION = new Block();
  private static final Block APPLIES_TO = new Block();

  private static final ValueType<String> FUNCTION_NAME =
      Scalars.parsed(
          "a name of two or three parts",
          text -> Optional.of(text).filter(name -> name.matches("[^.]+(\\.[^.]+){1,2}")));
  private static final Field<ColumnRef> MASKED =
      MASK.optional("column", Scalars.COLUMN, "The masked column. Required in a list.");
  private static final Field<List<Values>> GRANTS =
      BLOCK.optional("grants", Containers.listOf("a list", GRANT.type()), "Who may do what.");
  private static final Field<List<Values>> FILTERS =
      BLOCK.optional("row_filters", Containers.listOf("a list", FILTER.type()), "At most one.");
  private static final Field<List<Values>> MASKS =
      BLOCK.optional(
          "column_masks",
          Containers.listOf("a list", MASK.type())
              .or(
                  Containers.byColumn("a map by column", MASK.type())
                      .map(masks -> masks.stream().map(Containers.Keyed::value).toList())),
          "At most one for each column.");

  static {
    POLICY.defaulted(
        "mode",
        Scalars.choice("apply", "validate_only", "ignore"),
        "apply",
        "Whether the rules are meant to be applied.");
    POLICY.defaulted(
        "on_drift",
        Scalars.choice("fail", "warn", "reconcile"),
        "warn",
        "What a difference from the catalog means.");
    POLICY.defaulted(
        "revoke_unmanaged", Scalars.FLAG, "false", "Whether other grants are meant to go.");
    BLOCK.optional("access_policy", POLICY.type(), "Its fields may also stand one level up.");
    BLOCK.include(POLICY);
    BLOCK.optional(
        "functions",
        Containers.listOf("a list", FUNCTION.type()),
        "Defines the functions of filters and masks.");
    GRANT.required("principal", TEXT, "A user or a group.");
    GRANT.required(
        "privileges",
        Containers.separated(
            "a list of privileges",
            Scalars.choice(
                "all privileges",
                "apply tag",
                "create",
                "create function",
                "create model",
                "create table",
                "create volume",
                "execute",
                "manage",
                "modify",
                "read files",
                "read volume",
                "refresh",
                "select",
                "usage",
                "write files",
                "write volume"),
            "|"),
        "Such as `SELECT`.");
    APPLIES_TO.optional("principals", Containers.TEXTS, "For readers; the function decides.");
    FILTER.required("name", TEXT, "The filter's name.");
    FILTER.required("columns", Containers.COLUMNS, "The function's arguments.");
    MASK.optional("using_columns", Containers.COLUMNS, "The function's further arguments.");
    for (Block rule : List.of(FILTER, MASK)) {
      rule.required("function", FUNCTION_NAME, "The function to apply.");
      rule.optional("applies_to", APPLIES_TO.type(), "Whom it is meant for.");
    }
    FUNCTION.required("name", FUNCTION_NAME, "The function's name.");
    FUNCTION.required("parameters", Scalars.DDL, "Its parameters.");
    FUNCTION.required("returns", Scalars.TYPE, "Its type.");
    FUNCTION.required("expression", Scalars.EXPRESSION, "Its body.");
  }

  private AccessParser() {}

  static void check(Values contract) {
    Values access = contract.block(ContractFields.ACCESS);
    if (access.list(FILTERS).size() > 1) {
      access.error(
          ProblemCode.CONFLICT,
          FILTERS,
          "A table holds only one row filter. Join the conditions in one function.");
    }
    if (access.node().get(MASKS.name()).orElse(null) instanceof Node.Sequence) {
      access.list(MASKS).stream()
          .filter(mask -> !mask.has(MASKED))
          .forEach(
              mask -> mask.error(ProblemCode.MISSING_FIELD, MASKED, "A mask needs its 'column'."));
      Containers.distinct(
          access.list(MASKS).stream().flatMap(mask -> mask.find(MASKED).stream()).toList(),
          access.reading());
    }
    if (access.has(GRANTS) || access.has(FILTERS) || access.has(MASKS)) {
      contract.noEffect(
          "in this release, which validates access rules but does not apply them",
          ContractFields.ACCESS);
    }
  }
}
