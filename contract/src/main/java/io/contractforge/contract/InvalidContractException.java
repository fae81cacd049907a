package io.contractforge.contract;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Thrown for a contract that cannot run. Nothing has been read or written. */
public final class InvalidContractException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final List<Problem> problems;

  /** Creates the exception for these problems, of which at least one is an error. */
  public InvalidContractException(List<Problem> problems) {
    super(problems.stream().map(Problem::toString).collect(joining("\n")));
    this.problems = List.copyOf(problems);
  }

  /** Returns every error and warning, in the order of their places. */
  public List<Problem> problems() {
    return problems;
  }
}
