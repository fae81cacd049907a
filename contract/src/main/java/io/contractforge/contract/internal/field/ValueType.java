package io.contractforge.contract.internal.field;

import io.contractforge.contract.internal.document.Node;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The type of a field: how it is described, and how a value of it is read.
 *
 * @param label completes "must be ..." in messages, and stands in the field reference
 * @param block the fields of the mappings in such a value, if it has any
 */
public record ValueType<T>(String label, @Nullable Block block, Reader<T> reader) {
  /** Gives nothing for a value that it has reported, or that waits for a parameter. */
  @FunctionalInterface
  public interface Reader<T> {
    Optional<T> read(Node node, Reading reading);
  }

  public ValueType(String label, Reader<T> reader) {
    this(label, null, reader);
  }

  public Optional<T> read(Node node, Reading reading) {
    return reader.read(node, reading);
  }

  public ValueType<T> labelled(String other) {
    return new ValueType<>(other, block, reader);
  }

  public <R> ValueType<R> map(Function<T, R> convert) {
    return new ValueType<>(label, block, (node, reading) -> read(node, reading).map(convert));
  }

  public <R> ValueType<R> flatMap(Function<T, Optional<R>> convert) {
    return new ValueType<>(label, block, (node, reading) -> read(node, reading).flatMap(convert));
  }

  /** Reads a mapping as {@code forMappings} does, and anything else as this type does. */
  public ValueType<T> or(ValueType<T> forMappings) {
    return new ValueType<>(
        label + ", or " + forMappings.label(),
        forMappings.block(),
        (node, reading) -> (node instanceof Node.Mapping ? forMappings : this).read(node, reading));
  }
}
