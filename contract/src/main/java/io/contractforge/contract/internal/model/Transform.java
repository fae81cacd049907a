package io.contractforge.contract.internal.model;

import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What happens to rows between source and checks, in the order of these components. */
public record Transform(
    List<ColumnRef> select,
    List<Rename> renames,
    Shape shape,
    List<Cast> casts,
    List<Standardize> standardize,
    List<Derive> derived,
    @Nullable Sql filter,
    List<CompositeKey> compositeKeys,
    @Nullable Deduplication deduplication,
    @Nullable FixEncoding fixEncoding) {

  public static final Transform NONE =
      new Transform(
          List.of(),
          List.of(),
          Shape.NONE,
          List.of(),
          List.of(),
          List.of(),
          null,
          List.of(),
          null,
          null);

  public record Rename(ColumnRef from, String to) {}

  public record Cast(ColumnRef column, Sql type) {}

  public record Standardize(
      ColumnRef column,
      boolean normalizeWhitespace,
      boolean trim,
      boolean lower,
      boolean upper,
      boolean emptyAsNull) {}

  public record Derive(ColumnRef column, Sql expression) {}

  public record CompositeKey(ColumnRef column, List<ColumnRef> parts) {}

  /** Without {@code columns}, every text column. */
  public record FixEncoding(Charset charset, List<ColumnRef> columns) {}
}
