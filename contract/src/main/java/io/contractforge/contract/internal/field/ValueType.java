package io.contractforge.contract.internal.field;

import io.contractforge.contract.internal.document.Node;
import java.util.Optional;
import java.util.function.Function;

/**
 * The type of a field: how it is described, and how a value of it is read.
 *
 * @param label completes "must be ..." in messages, and stands in the field reference
 */
public record ValueType<T>(String label, Form form, Reader<T> reader) {
  /** Gives nothing for a value that it has reported, or that waits for a parameter. */
  @FunctionalInterface
  public interface Reader<T> {
    Optional<T> read(Node node, Reading reading);
  }

  /** A type whose values are text. */
  public ValueType(String label, Reader<T> reader) {
    this(label, Form.Simple.TEXT, reader);
  }

  public Optional<T> read(Node node, Reading reading) {
    return reader.read(node, reading);
  }

  public ValueType<T> labelled(String other) {
    return new ValueType<>(other, form, reader);
  }

  public ValueType<T> formed(Form other) {
    return new ValueType<>(label, other, reader);
  }

  public <R> ValueType<R> map(Function<T, R> convert) {
    return new ValueType<>(label, form, (node, reading) -> read(node, reading).map(convert));
  }

  public <R> ValueType<R> flatMap(Function<T, Optional<R>> convert) {
    return new ValueType<>(label, form, (node, reading) -> read(node, reading).flatMap(convert));
  }

  /** Reads a mapping as {@code forMappings} does, and anything else as this type does. */
  public ValueType<T> or(ValueType<T> forMappings) {
    return new ValueType<>(
        label + ", or " + forMappings.label(),
        new Form.Either(form, forMappings.form()),
        (node, reading) -> (node instanceof Node.Mapping ? forMappings : this).read(node, reading));
  }
}
