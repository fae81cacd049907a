package io.contractforge.contract.internal.parse;

import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.field.Block;
import io.contractforge.contract.internal.field.Containers;
import io.contractforge.contract.internal.field.Field;
import io.contractforge.contract.internal.field.Scalars;
import io.contractforge.contract.internal.field.ValueType;
import io.contractforge.contract.internal.field.Values;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Validates {@code execution}, and flags what a contract asks for that this release cannot run. */
final class ExecutionParser {
  static final Block BLOCK = new Block();
  private static final Block WINDOW = new Block();
  private static final Block CATCHUP = new Block();
  private static final Block BOUNDS = new Block();

  private static final ValueType<String> TIME =
      Scalars.parsed(
          "an ISO-8601 date or time",
          text ->
              Optional.of(text)
                  .filter(
                      time ->
                          time.matches(
                              "\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?(Z|[-+]\\d\\d(:?\\d\\d)?)?)?")));
  private static final ValueType<String> SPAN =
      Scalars.parsed(
          "a number of hours, days or weeks, such as '1 day'",
          text ->
              Optional.of(text).filter(span -> span.matches("(?i)[1-9]\\d* *(hour|day|week)s?")));

  private static final Field<Values> WINDOW_BLOCK =
      BLOCK.optional(
          "window", WINDOW.type(), "Runs in windows of time. This release refuses to run it.");
  private static final Field<Values> CATCHUP_BLOCK =
      BLOCK.optional(
          "catchup",
          CATCHUP.type(),
          "Catches up from the watermark in windows. This release refuses to run it.");
  private static final Field<Boolean> ENABLED =
      CATCHUP.defaulted("enabled", Scalars.FLAG, "true", "Turns it on.");
  private static final Field<String> PREFERRED =
      BLOCK.optional(
          "preferred",
          Scalars.choice("available_now", "continuous", "event_driven", "scheduled"),
          "A hint, recorded with the run.");
  private static final Field<String> FALLBACK =
      BLOCK.optional(
          "fallback",
          Scalars.choice("batch_incremental", "fail", "review_required", "scheduled"),
          "With `fail`, a preference that cannot be met is an error.");

  static {
    BLOCK.optional(
        "freshness",
        Scalars.choice("batch", "near_real_time", "real_time"),
        "A hint, recorded with the run.");
    BLOCK.optional("latency_target", Scalars.TEXT, "A hint, recorded with the run.");
    WINDOW.required("column", Scalars.COLUMN, "The column that windows divide.");
    WINDOW.optional(
        "windows",
        Containers.listOf("a list", BOUNDS.type()),
        "The windows, instead of `start`, `end` and `every`.");
    WINDOW.optional("label_format", Scalars.TEXT, "Labels a window by its start.");
    CATCHUP.optional("column", Scalars.COLUMN, "One of `watermark_columns`.");
    for (Block block : List.of(WINDOW, CATCHUP)) {
      block.optional("start", TIME, "The first window's start.");
      block.optional("end", TIME, "The last window's end.");
      block.optional("every/interval", SPAN, "The length of a window.");
      block.defaulted(
          "stop_on_failure", Scalars.FLAG, "true", "Whether a failed window ends the run.");
    }
    BOUNDS.required("start", TIME, "Its first instant.");
    BOUNDS.required("end", TIME, "The instant after it.");
    BOUNDS.optional("label", Scalars.TEXT, "Its name.");
  }

  private ExecutionParser() {}

  static void check(Values contract) {
    Values execution = contract.block(ContractFields.EXECUTION);
    boolean catchup = execution.find(CATCHUP_BLOCK).map(block -> block.get(ENABLED)).orElse(false);
    if (catchup && execution.has(WINDOW_BLOCK)) {
      execution.error(
          ProblemCode.CONFLICT,
          CATCHUP_BLOCK,
          "'execution' has both 'window' and 'catchup'. Keep one of them.");
    } else if (catchup || execution.has(WINDOW_BLOCK)) {
      refuse(execution, catchup ? CATCHUP_BLOCK : WINDOW_BLOCK, "execution windows");
    }
    if (execution.find(PREFERRED).equals(Optional.of("continuous"))) {
      if (execution.find(FALLBACK).equals(Optional.of("fail"))) {
        execution.error(
            ProblemCode.CONFLICT,
            PREFERRED,
            "A run ends when it has caught up, so it cannot be 'continuous'. Choose another 'fallback'.");
      } else {
        execution.warning(
            ProblemCode.NO_EFFECT,
            PREFERRED,
            "A run ends when it has caught up; schedule it to come near 'continuous'.");
      }
    }
    Stream.of(ContractFields.APPLY_AS_DELETES, ContractFields.SEQUENCE_BY)
        .filter(contract::has)
        .forEach(field -> refuse(contract, field, "change feeds"));
    if (contract.find(ContractFields.LINEAGE).orElse(false)) {
      contract.noEffect("in this release, which emits no lineage events", ContractFields.LINEAGE);
    } else {
      contract.noEffect(
          "without 'openlineage_enabled: true'",
          ContractFields.LINEAGE_NAMESPACE,
          ContractFields.LINEAGE_PRODUCER);
    }
  }

  /** Running without the field would load other rows than its author meant. */
  private static void refuse(Values within, Field<?> field, String feature) {
    within.warning(
        ProblemCode.UNSUPPORTED,
        field,
        "This release has no %s, and will not run a contract with '%s'."
            .formatted(feature, within.path(field)));
  }
}
