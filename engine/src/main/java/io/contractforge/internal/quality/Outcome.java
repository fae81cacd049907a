package io.contractforge.internal.quality;

import io.contractforge.contract.internal.model.Severity;
import io.contractforge.result.QualityStatus;
import org.jspecify.annotations.Nullable;

/**
 * How one rule fared.
 *
 * @param failedCount the rows that broke it; for a rule about keys or columns, the number of those
 * @param message what is wrong, if it was broken
 */
public record Outcome(
    String rule,
    Severity severity,
    long failedCount,
    @Nullable String message,
    boolean configured) {
  static Outcome passed(String rule, Severity severity, boolean configured) {
    return new Outcome(rule, severity, 0, null, configured);
  }

  public QualityStatus status() {
    if (message == null) {
      return QualityStatus.PASSED;
    }
    return switch (severity) {
      case WARN -> QualityStatus.WARNED;
      case QUARANTINE -> QualityStatus.QUARANTINED;
      case ABORT -> QualityStatus.FAILED;
    };
  }
}
