package io.contractforge;

import io.contractforge.spi.RunHooks;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Settings for one run, over those of its contract. Immutable. */
public final class RunOptions {
  private static final RunOptions DEFAULTS =
      new RunOptions(Map.of(), null, false, false, false, null);

  final Map<String, String> parameters;
  final @Nullable Boolean raiseOnFailure;
  final boolean dryRun;
  final boolean explainMode;
  final boolean ignoreGuards;
  final @Nullable RunHooks hooks;

  private RunOptions(
      Map<String, String> parameters,
      @Nullable Boolean raiseOnFailure,
      boolean dryRun,
      boolean explainMode,
      boolean ignoreGuards,
      @Nullable RunHooks hooks) {
    this.hooks = hooks;
    this.parameters = Map.copyOf(parameters);
    this.raiseOnFailure = raiseOnFailure;
    this.dryRun = dryRun;
    this.explainMode = explainMode;
    this.ignoreGuards = ignoreGuards;
  }

  /** Returns the options that leave everything to the contract. */
  public static RunOptions defaults() {
    return DEFAULTS;
  }

  /** Gives the values for {@code ${name}}. They win over the plan's and the contract's own. */
  public RunOptions parameters(Map<String, String> values) {
    return new RunOptions(values, raiseOnFailure, dryRun, explainMode, ignoreGuards, hooks);
  }

  /** Says whether a failed run is thrown or returned, whatever the contract says. */
  public RunOptions raiseOnFailure(boolean raise) {
    return new RunOptions(parameters, raise, dryRun, explainMode, ignoreGuards, hooks);
  }

  /** With true, reads and checks but writes nothing. False leaves it to the contract. */
  public RunOptions dryRun(boolean dry) {
    return new RunOptions(parameters, raiseOnFailure, dry, explainMode, ignoreGuards, hooks);
  }

  /** With true, stores Spark's plan for the batch. False leaves it to the contract. */
  public RunOptions explainMode(boolean explain) {
    return new RunOptions(parameters, raiseOnFailure, dryRun, explain, ignoreGuards, hooks);
  }

  /**
   * With true, passes over the contract's guards and allows an empty batch. The run records that.
   */
  public RunOptions ignoreGuards(boolean ignore) {
    return new RunOptions(parameters, raiseOnFailure, dryRun, explainMode, ignore, hooks);
  }

  /** Gives the code to call at five points of the run. */
  public RunOptions hooks(RunHooks callbacks) {
    return new RunOptions(parameters, raiseOnFailure, dryRun, explainMode, ignoreGuards, callbacks);
  }
}
