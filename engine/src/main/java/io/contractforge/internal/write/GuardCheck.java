package io.contractforge.internal.write;

import io.contractforge.contract.internal.model.Guards;
import io.contractforge.contract.internal.model.WriteMode;
import io.contractforge.internal.state.Counters;
import io.contractforge.internal.support.RunFailure;
import io.contractforge.internal.support.Wording;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Stops a run that would change more than its contract allows. */
public final class GuardCheck {
  private static final String OVERRIDE = " If this is intended, run once with --ignore-guards.";

  private GuardCheck() {}

  public static void enforce(Guards guards, WriteMode mode, Counters counters, PlannedWrite plan) {
    boolean empties =
        mode instanceof WriteMode.Snapshot
            ? counters.read() == 0 && plan.deleted() > 0
            : plan.replacesLive() && plan.inserted() == 0;
    if (empties && !guards.allowEmpty()) {
      throw new RunFailure(
          RunFailure.Kind.GUARD,
          "The batch has no rows to write, so mode '%s' would %s the target's. If an empty source is right, set 'guards.allow_empty: true'."
              .formatted(mode.name(), plan.replacesLive() ? "delete" : "deactivate"));
    }
    check(
        "max_quarantined_ratio",
        guards.maxQuarantinedRatio(),
        counters.quarantined(),
        counters.read(),
        "hold",
        "read");
    boolean deletes =
        guards.maxDeletedRatio() != null && (plan.deleted() > 0 || plan.replacesLive());
    if (deletes || (guards.maxChangedRatio() != null && plan.updated() > 0)) {
      long live = plan.countLive();
      check(
          "max_deleted_ratio",
          guards.maxDeletedRatio(),
          plan.replacesLive() ? live - plan.inserted() : plan.deleted(),
          live,
          "remove",
          "live");
      check("max_changed_ratio", guards.maxChangedRatio(), plan.updated(), live, "update", "live");
    }
  }

  private static void check(
      String guard, @Nullable Double most, long rows, long of, String verb, String kind) {
    if (most != null && of > 0 && (double) rows / of > most) {
      throw new RunFailure(
          RunFailure.Kind.GUARD,
          String.format(
              Locale.ROOT,
              "The run would %s %,d of %,d rows %s (%s), more than 'guards.%s' allows (%s).%s",
              verb,
              rows,
              of,
              kind,
              Wording.percent((double) rows / of),
              guard,
              Wording.percent(most),
              OVERRIDE));
    }
  }
}
