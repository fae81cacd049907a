package io.contractforge.connectors.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.contractforge.spi.SourceException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * A column of a result, and how to read it exactly. Spark's own reader rounds an unbounded number,
 * and takes times through the JVM's zone, which moves those that the zone skips.
 *
 * @param element of an array
 * @param asText whether the run converts it, so that a value which does not fit can be held
 */
record DbColumn(String name, Kind kind, DataType type, @Nullable DbColumn element, boolean asText)
    implements Serializable {
  enum Kind {
    BOOLEAN,
    WHOLE,
    BITS,
    FLOAT,
    MYSQL_FLOAT,
    DOUBLE,
    DECIMAL,
    DATE,
    ZONELESS,
    INSTANT,
    MYSQL_DATE,
    MYSQL_ZONELESS,
    MYSQL_INSTANT,
    BYTES,
    ARRAY,
    TEXT
  }

  /**
   * The value cannot be held in the column's type. The message says what it is, without the value.
   */
  static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unfit(String what) {
      super(what);
    }
  }

  private static final DataType UNBOUNDED = DataTypes.createDecimalType(38, 18);
  private static final Set<Kind> RISKY = EnumSet.range(Kind.DECIMAL, Kind.MYSQL_INSTANT);

  /** The types by which the drivers of SQL Server and Oracle mean a time with a zone. */
  private static final Set<Integer> ZONED = Set.of(Types.TIMESTAMP_WITH_TIMEZONE, -155, -101, -102);

  private static final Map<String, Integer> POSTGRES_ELEMENTS =
      Map.ofEntries(
          Map.entry("int2", Types.SMALLINT),
          Map.entry("int4", Types.INTEGER),
          Map.entry("int8", Types.BIGINT),
          Map.entry("float4", Types.REAL),
          Map.entry("float8", Types.DOUBLE),
          Map.entry("bool", Types.BOOLEAN),
          Map.entry("numeric", Types.NUMERIC),
          Map.entry("date", Types.DATE),
          Map.entry("timestamp", Types.TIMESTAMP),
          Map.entry("timestamptz", Types.TIMESTAMP),
          Map.entry("bytea", Types.BINARY));

  private record Reported(int type, String typeName, int precision, int scale, boolean signed) {}

  static List<DbColumn> of(ResultSetMetaData columns, Dialect dialect) throws SQLException {
    List<DbColumn> all = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      all.add(
          of(
              columns.getColumnLabel(i),
              new Reported(
                  columns.getColumnType(i),
                  String.valueOf(columns.getColumnTypeName(i)).toLowerCase(Locale.ROOT),
                  columns.getPrecision(i),
                  columns.getScale(i),
                  columns.isSigned(i)),
              dialect));
    }
    return all;
  }

  private static DbColumn of(String name, Reported column, Dialect dialect) {
    boolean mysql = dialect == Dialect.MYSQL;
    BiFunction<Kind, DataType, DbColumn> as =
        (kind, type) -> new DbColumn(name, kind, type, null, false);
    if (ZONED.contains(column.type()) || column.typeName().equals("timestamptz")) {
      return as.apply(Kind.INSTANT, DataTypes.TimestampType);
    } else if (dialect == Dialect.POSTGRES && column.typeName().matches("money|bit|varbit")) {
      return as.apply(Kind.TEXT, DataTypes.StringType);
    } else if (mysql && column.typeName().equals("bit") && column.precision() > 1) {
      return as.apply(Kind.BITS, DataTypes.createDecimalType(20, 0));
    } else if (mysql && column.typeName().equals("year")) {
      return as.apply(Kind.WHOLE, DataTypes.ShortType);
    }
    boolean unsigned = column.typeName().contains("unsigned");
    return switch (column.type()) {
      case Types.BIT, Types.BOOLEAN -> as.apply(Kind.BOOLEAN, DataTypes.BooleanType);
      case Types.TINYINT ->
          as.apply(
              Kind.WHOLE, unsigned || !column.signed() ? DataTypes.ShortType : DataTypes.ByteType);
      case Types.SMALLINT ->
          as.apply(
              Kind.WHOLE,
              unsigned && !column.typeName().startsWith("tiny")
                  ? DataTypes.IntegerType
                  : DataTypes.ShortType);
      case Types.INTEGER ->
          as.apply(
              Kind.WHOLE,
              unsigned && column.typeName().startsWith("int")
                  ? DataTypes.LongType
                  : DataTypes.IntegerType);
      case Types.BIGINT ->
          unsigned && column.typeName().startsWith("big")
              ? as.apply(Kind.DECIMAL, DataTypes.createDecimalType(20, 0))
              : as.apply(Kind.WHOLE, DataTypes.LongType);
      case Types.REAL -> as.apply(mysql ? Kind.MYSQL_FLOAT : Kind.FLOAT, DataTypes.FloatType);
      case Types.FLOAT, Types.DOUBLE -> as.apply(Kind.DOUBLE, DataTypes.DoubleType);
      case Types.NUMERIC, Types.DECIMAL -> as.apply(Kind.DECIMAL, decimal(column));
      case Types.DATE -> as.apply(mysql ? Kind.MYSQL_DATE : Kind.DATE, DataTypes.DateType);
      case Types.TIMESTAMP ->
          mysql && column.typeName().equals("timestamp")
              ? as.apply(Kind.MYSQL_INSTANT, DataTypes.TimestampType)
              : as.apply(mysql ? Kind.MYSQL_ZONELESS : Kind.ZONELESS, DataTypes.TimestampNTZType);
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
          as.apply(Kind.BYTES, DataTypes.BinaryType);
      case Types.ARRAY ->
          dialect == Dialect.POSTGRES
              ? array(name, column)
              : as.apply(Kind.TEXT, DataTypes.StringType);
      default -> as.apply(Kind.TEXT, DataTypes.StringType);
    };
  }

  private static DataType decimal(Reported column) {
    if (column.precision() < 1 || column.scale() < 0 || column.scale() > column.precision()) {
      return UNBOUNDED;
    }
    return column.precision() <= 38
        ? DataTypes.createDecimalType(column.precision(), column.scale())
        : DataTypes.createDecimalType(38, Math.min(column.scale(), 18));
  }

  private static DbColumn array(String name, Reported column) {
    String typeName = column.typeName().replaceFirst("^_", "");
    DbColumn element =
        of(
            name,
            new Reported(
                POSTGRES_ELEMENTS.getOrDefault(typeName, Types.OTHER),
                typeName,
                column.precision(),
                column.scale(),
                true),
            Dialect.POSTGRES);
    return new DbColumn(
        name, Kind.ARRAY, DataTypes.createArrayType(element.type()), element, false);
  }

  /** The column when the contract declares its type. */
  DbColumn declaredAs(DataType declared) {
    return new DbColumn(
        name,
        kind,
        type,
        element,
        RISKY.contains(kind) || (kind == Kind.ARRAY && declared instanceof StringType));
  }

  /**
   * How to select a value of this column. MySQL sends six digits of a float, and its drivers take a
   * time through the JVM's zone.
   */
  String selected(String value) {
    return switch (kind) {
      case MYSQL_FLOAT -> value + " + 0E0";
      case MYSQL_DATE, MYSQL_ZONELESS, MYSQL_INSTANT -> "CAST(" + value + " AS CHAR)";
      default -> value;
    };
  }

  boolean isFloating() {
    return type instanceof FloatType || type instanceof DoubleType;
  }

  StructField field() {
    return DataTypes.createStructField(name, asText ? DataTypes.StringType : type, true);
  }

  /** With {@code zeroDatesAreNull}, MySQL's {@code 0000-00-00} is read as null. */
  @Nullable Object read(ResultSet row, int index, boolean zeroDatesAreNull) throws SQLException {
    try {
      Object value =
          asText && kind == Kind.ARRAY ? row.getString(index) : value(row, index, zeroDatesAreNull);
      return asText && value != null ? text(value) : value;
    } catch (Unfit e) {
      if (asText) {
        return row.getString(index);
      }
      throw new SourceException(
          "The column '%s' holds %s, which %s cannot hold. Declare the column in 'source.read.schema': as STRING to keep such values, or with a type to make them break the rule cast:%1$s."
              .formatted(name, e.getMessage(), type.simpleString()));
    }
  }

  /** Some drivers let each value be fetched only once, and only in the columns' order. */
  private @Nullable Object value(ResultSet row, int index, boolean zeroDatesAreNull)
      throws SQLException {
    return switch (kind) {
      case BOOLEAN -> unlessNull(row, row.getBoolean(index));
      case WHOLE -> unlessNull(row, whole(row.getLong(index)));
      case FLOAT, MYSQL_FLOAT -> unlessNull(row, row.getFloat(index));
      case DOUBLE -> unlessNull(row, row.getDouble(index));
      case BYTES -> row.getBytes(index);
      case BITS ->
          Optional.ofNullable(row.getBytes(index))
              .map(bits -> new BigDecimal(new BigInteger(1, bits)))
              .orElse(null);
      case DECIMAL -> decimal(row, index);
      case DATE -> held(row.getObject(index, LocalDate.class));
      case ZONELESS -> held(row.getObject(index, LocalDateTime.class));
      case INSTANT ->
          Optional.ofNullable(held(row.getObject(index, OffsetDateTime.class)))
              .map(OffsetDateTime::toInstant)
              .orElse(null);
      case MYSQL_DATE, MYSQL_ZONELESS, MYSQL_INSTANT -> mysqlTime(row, index, zeroDatesAreNull);
      case ARRAY -> elements(row.getArray(index));
      case TEXT -> string(row, index);
    };
  }

  private static @Nullable Object unlessNull(ResultSet row, Object value) throws SQLException {
    return row.wasNull() ? null : value;
  }

  private Object whole(long value) {
    Number held =
        type instanceof LongType
            ? (Number) value
            : type instanceof IntegerType
                ? (Number) (int) value
                : type instanceof ShortType ? (Number) (short) value : (Number) (byte) value;
    if (held.longValue() != value) {
      throw new Unfit("a larger number than its driver announces");
    }
    return held;
  }

  private @Nullable BigDecimal decimal(ResultSet row, int index) throws SQLException {
    Object value = row.getObject(index);
    if (value == null) {
      return null;
    } else if (value instanceof Double special && !Double.isFinite(special)) {
      throw new Unfit("NaN or infinity");
    }
    BigDecimal number =
        value instanceof BigDecimal exact ? exact : new BigDecimal(value.toString());
    DecimalType room = (DecimalType) type;
    BigDecimal least = number.scale() <= room.scale() ? number : number.stripTrailingZeros();
    if (!asText
        && least.signum() != 0
        && (least.scale() > room.scale()
            || least.precision() - least.scale() > room.precision() - room.scale())) {
      throw new Unfit(
          "a number of %d digits before the point and %d after it"
              .formatted(
                  Math.max(0, least.precision() - least.scale()), Math.max(0, least.scale())));
    }
    return asText ? number : least;
  }

  private <T extends TemporalAccessor> @Nullable T held(@Nullable T time) {
    if (time != null && Math.abs(time.get(ChronoField.YEAR)) > 290_000) {
      throw new Unfit("an infinite date");
    } else if (time != null
        && !asText
        && time.isSupported(ChronoField.NANO_OF_SECOND)
        && time.get(ChronoField.NANO_OF_SECOND) % 1_000 != 0) {
      throw new Unfit("a time finer than a microsecond");
    }
    return time;
  }

  private @Nullable Object mysqlTime(ResultSet row, int index, boolean zeroDatesAreNull)
      throws SQLException {
    String text = row.getString(index);
    if (text == null || (zeroDatesAreNull && text.startsWith("0000-00-00"))) {
      return null;
    }
    try {
      if (kind == Kind.MYSQL_DATE) {
        return LocalDate.parse(text);
      }
      LocalDateTime time = LocalDateTime.parse(text.replace(' ', 'T'));
      return kind == Kind.MYSQL_INSTANT ? time.toInstant(ZoneOffset.UTC) : time;
    } catch (DateTimeParseException e) {
      throw new Unfit(
          "a date with a zero in it (to read 0000-00-00 as null, set 'source.options.zeroDateTimeBehavior: CONVERT_TO_NULL')");
    }
  }

  private Object @Nullable [] elements(@Nullable Array array) throws SQLException {
    if (array == null) {
      return null;
    }
    List<@Nullable Object> elements = new ArrayList<>();
    try (ResultSet each = array.getResultSet()) {
      while (each.next()) {
        if (each.getMetaData().getColumnType(2) == Types.ARRAY) {
          throw new Unfit("an array of several dimensions");
        }
        elements.add(requireNonNull(element).value(each, 2, false));
      }
    }
    return elements.toArray();
  }

  private @Nullable String string(ResultSet row, int index) throws SQLException {
    String text = row.getString(index);
    if (text == null && !row.wasNull()) {
      throw new SourceException(
          "The column '%s' has a type that its driver cannot give as text. Convert it in 'source.query', or leave it out."
              .formatted(name));
    }
    return text;
  }

  private static String text(Object value) {
    return value instanceof BigDecimal number
        ? number.toPlainString()
        : value instanceof LocalDateTime time
            ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time)
            : value.toString();
  }
}
