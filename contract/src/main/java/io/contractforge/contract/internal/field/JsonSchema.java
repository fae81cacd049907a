package io.contractforge.contract.internal.field;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Describes a block for editors. It accepts every value that the parser does, placeholders too. */
public final class JsonSchema {
  private static final String PLACEHOLDER = "\\$\\{|\\{\\{";

  private JsonSchema() {}

  public static Map<String, Object> of(Block block, String title) {
    Map<String, Object> schema = new LinkedHashMap<>();
    schema.put("$schema", "http://json-schema.org/draft-07/schema#");
    schema.put("title", title);
    schema.putAll(of(new Form.Fields(block, false)));
    return schema;
  }

  private static Map<String, Object> of(Form form) {
    if (form instanceof Form.Fields fields) {
      return object(fields);
    } else if (form instanceof Form.ListOf list) {
      return pair("type", List.of("array", "null"), "items", of(list.item()));
    } else if (form instanceof Form.MapOf map) {
      return pair("type", List.of("object", "null"), "additionalProperties", of(map.value()));
    } else if (form instanceof Form.Either either) {
      return Map.of("anyOf", List.of(of(either.first()), of(either.second())));
    } else if (form instanceof Form.Choice choice) {
      Map<String, Object> words = Map.of("enum", choice.words());
      return Map.of(
          "anyOf",
          List.of(
              words,
              orText(
                  choice.words().contains("false") ? "boolean" : "null", anyCase(choice.words()))));
    }
    return switch ((Form.Simple) form) {
      case ANYTHING -> Map.of();
      case TEXT -> Map.of("type", List.of("string", "number", "boolean", "null"));
      case FLAG -> orText("boolean", anyCase(List.of("true", "false", "yes", "no", "on", "off")));
      case NUMBER -> orText("number", "^[0-9.]+$");
    };
  }

  private static Map<String, Object> object(Form.Fields fields) {
    Map<String, Object> properties = new LinkedHashMap<>();
    for (Field<?> field : fields.block().fields()) {
      Map<String, Object> property =
          new LinkedHashMap<>(Map.of("description", field.description()));
      property.putAll(of(field.type().form()));
      if (field.fallback() != null) {
        property.put(
            "default",
            field.type().form() == Form.Simple.FLAG
                ? Boolean.valueOf(field.fallback())
                : field.fallback());
      }
      field.names().forEach(name -> properties.put(name, property));
    }
    Map<String, Object> object = pair("type", List.of("object", "null"), "properties", properties);
    object.put(
        "required",
        fields.block().fields().stream().filter(Field::required).map(Field::name).toList());
    object.put("additionalProperties", fields.open());
    return object;
  }

  private static Map<String, Object> orText(String type, String pattern) {
    return pair(
        "type",
        Stream.of(type, "string", "null").distinct().toList(),
        "pattern",
        pattern + "|" + PLACEHOLDER);
  }

  /** JSON Schema's patterns have no flag for ignoring case. */
  private static String anyCase(List<String> words) {
    return words.stream()
        .map(
            word ->
                word.chars()
                    .mapToObj(
                        c ->
                            Character.isLetter(c)
                                ? "[" + (char) c + (char) Character.toUpperCase(c) + "]"
                                : Character.toString(c))
                    .collect(joining()))
        .collect(joining("|", "^(", ")$"));
  }

  private static Map<String, Object> pair(String first, Object one, String second, Object other) {
    Map<String, Object> map = new LinkedHashMap<>();
    map.put(first, one);
    map.put(second, other);
    return map;
  }
}
