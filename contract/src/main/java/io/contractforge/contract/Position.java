package io.contractforge.contract;

import java.io.Serializable;

/**
 * A place in a contract.
 *
 * @param source the file, or the path of the field in a contract that was given as a map
 * @param line from 1; 0 when the place has no line
 * @param column from 1; 0 when the place has no line
 */
public record Position(String source, int line, int column) implements Serializable {
  /** Gives {@code file:line:column}, or the source alone when there is no line. */
  @Override
  public String toString() {
    return line == 0 ? source : source + ":" + line + ":" + column;
  }
}
