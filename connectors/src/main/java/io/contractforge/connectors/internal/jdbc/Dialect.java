package io.contractforge.connectors.internal.jdbc;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Where databases differ in how a value is written, or in how a session gives exact values. */
enum Dialect {
  POSTGRES,
  MYSQL,
  SQL_SERVER,
  STANDARD;

  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 6, true)
          .toFormatter(Locale.ROOT);

  static Dialect of(String url) {
    String kind =
        url.toLowerCase(Locale.ROOT).replaceFirst("(?s)^jdbc:(?:aws-wrapper:)?(\\w+).*", "$1");
    return switch (kind) {
      case "postgresql" -> POSTGRES;
      case "mysql", "mariadb" -> MYSQL;
      case "sqlserver" -> SQL_SERVER;
      default -> STANDARD;
    };
  }

  /** MySQL's drivers would make booleans of small numbers, and one would load all rows at once. */
  Map<String, String> properties() {
    return this == MYSQL
        ? Map.of("tinyInt1isBit", "false", "yearIsDateType", "false", "useCursorFetch", "true")
        : Map.of();
  }

  /** The drivers would otherwise take the session's zone from this machine or from the server. */
  Optional<String> toUtc() {
    return Optional.ofNullable(
        this == POSTGRES
            ? "SET TIME ZONE 'UTC'"
            : this == MYSQL ? "SET time_zone = '+00:00'" : null);
  }

  /** Text as it stands between single quotes. */
  String escaped(String text) {
    return (this == MYSQL ? text.replace("\\", "\\\\") : text).replace("'", "''");
  }

  /** A number, a date, a time or text, as it stands between quotes. */
  String spelt(Object value) {
    if (value instanceof Instant instant) {
      return TIME.format(LocalDateTime.ofInstant(instant, ZoneOffset.UTC))
          + (this == MYSQL ? "" : "+00:00");
    } else if (value instanceof LocalDateTime time) {
      return TIME.format(time);
    }
    return value instanceof BigDecimal number ? number.toPlainString() : escaped(value.toString());
  }

  String literal(Object value) {
    String quoted = "'" + spelt(value) + "'";
    if (value instanceof BigDecimal) {
      return spelt(value);
    } else if (value instanceof String) {
      return quoted;
    } else if (this == SQL_SERVER) {
      return "CAST(%s AS %s)"
          .formatted(quoted, value instanceof Instant ? "datetimeoffset" : "datetime2");
    }
    return (value instanceof LocalDate
            ? "DATE "
            : value instanceof Instant && this == POSTGRES ? "TIMESTAMPTZ " : "TIMESTAMP ")
        + quoted;
  }
}
