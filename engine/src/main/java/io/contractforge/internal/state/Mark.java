package io.contractforge.internal.state;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.contractforge.internal.support.Json;
import io.contractforge.internal.support.Literals;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataType;

/**
 * A watermark's value: each column's type and value, as text, in the order in which they compare.
 */
public record Mark(@JsonValue Map<String, Part> parts) {
  public record Part(String type, String value) {
    /** Other writers of the state spell a time with a space, and in UTC without a zone. */
    public Part {
      if (type.startsWith("timestamp") && value.matches("\\d{4}-\\d\\d-\\d\\d [\\d:.]+")) {
        value = value.replace(' ', 'T') + (type.equals("timestamp") ? "Z" : "");
      }
    }

    DataType dataType() {
      return DataType.fromDDL(type);
    }

    Column literal() {
      return Literals.of(value, dataType());
    }
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Mark {
    parts = Collections.unmodifiableMap(new LinkedHashMap<>(parts));
  }

  public String json() {
    return Json.write(this);
  }

  Part first() {
    return parts.values().iterator().next();
  }

  List<Column> literals() {
    return parts.values().stream().map(Part::literal).toList();
  }
}
