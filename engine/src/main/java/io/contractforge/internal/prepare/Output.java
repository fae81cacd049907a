package io.contractforge.internal.prepare;

import io.contractforge.internal.support.Columns;
import java.util.Collection;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.jspecify.annotations.Nullable;

/**
 * A column that a step produces.
 *
 * @param inputs the columns that it is computed from
 * @param copies whether it is its one input under another name
 * @param misfit what arrived, in the rows where computing it failed
 */
public record Output(
    String name, Column value, Set<String> inputs, boolean copies, @Nullable Misfit misfit) {
  public record Misfit(Fault fault, Column raw) {}

  public static Output of(String name, Column value, Collection<String> inputs) {
    return new Output(name, value, Set.copyOf(inputs), false, null);
  }

  public static Output copy(String from, String to) {
    return new Output(to, Columns.named(from), Set.of(from), true, null);
  }

  public static Output same(String name) {
    return copy(name, name);
  }
}
