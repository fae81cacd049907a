package io.contractforge.contract;

import java.util.Map;
import java.util.Optional;

/**
 * A block of a contract as its author wrote it, with parameters filled in. A path is keys joined by
 * dots. Not for implementing outside ContractForge.
 */
public interface Settings {
  /**
   * Returns the text at a path, exactly as typed.
   *
   * @throws InvalidContractException if a list or a mapping stands there
   */
  Optional<String> text(String path);

  /**
   * Returns the boolean at a path: true/false, yes/no or on/off, in any case.
   *
   * @throws InvalidContractException if something else stands there
   */
  Optional<Boolean> flag(String path);

  /**
   * Returns the whole number at a path.
   *
   * @throws InvalidContractException if something else stands there
   */
  Optional<Long> number(String path);

  /**
   * Returns the value at a path as JSON, in which a number or a boolean without quotes stays one.
   */
  Optional<String> json(String path);

  /** Returns the whole block as nested maps, lists and strings. */
  Map<String, Object> toMap();
}
