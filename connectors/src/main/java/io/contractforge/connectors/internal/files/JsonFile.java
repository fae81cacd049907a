package io.contractforge.connectors.internal.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.contractforge.spi.SourceException;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A file of JSON records. With one record a line, a broken line is a malformed record. In any other
 * layout nothing says where the next record starts, so a syntax error fails the read.
 */
record JsonFile(TextFile source, boolean onePerLine) implements FileScan.Part<JsonFile.Item> {
  private static final int MAX_DEPTH = 200;
  private static final int SAMPLE_LINES = 200;
  private static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_DEPTH)
                          .maxStringLength(TextFile.MAX_RECORD_CHARS)
                          .build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  /** An object, or else the raw text of something that is not one. */
  record Item(long line, @Nullable JsonNode object, String raw) {
    static Item of(long line, JsonNode value) {
      Set<String> names = new HashSet<>();
      boolean good =
          value.isObject()
              && value.properties().stream()
                  .allMatch(member -> names.add(member.getKey().toLowerCase(Locale.ROOT)));
      return good ? new Item(line, value, "") : new Item(line, null, value.toString());
    }
  }

  static JsonFile of(TextFile.Sample sample, boolean knownOnePerLine) {
    List<String> lines =
        sample.text().lines().filter(line -> !line.isBlank()).limit(SAMPLE_LINES).toList();
    boolean flush =
        lines.stream()
            .noneMatch(line -> Character.isWhitespace(line.charAt(0)) || line.startsWith("["));
    long whole =
        flush
            ? lines.stream()
                .filter(line -> line.startsWith("{") && parseLine(line, 0).get(0).object() != null)
                .count()
            : 0;
    return new JsonFile(
        sample.source(), knownOnePerLine || (whole > 0 && whole * 2 >= lines.size()));
  }

  @Override
  public FileScan.Records<Item> open(Reader text) throws IOException {
    if (!onePerLine) {
      JsonParser parser = JSON.createParser(text);
      return () -> nextOfDocuments(parser);
    }
    Lines lines = new Lines(text, source.file().name());
    Deque<Item> ahead = new ArrayDeque<>();
    return () -> {
      while (ahead.isEmpty()) {
        String line = lines.read();
        if (line == null) {
          return null;
        }
        ahead.addAll(parseLine(line, lines.number()));
      }
      return ahead.poll();
    };
  }

  private static List<Item> parseLine(String line, long number) {
    List<Item> items = new ArrayList<>();
    try (JsonParser parser = JSON.createParser(line)) {
      while (advance(parser)) {
        items.add(Item.of(number, JSON.readTree(parser)));
      }
      return items;
    } catch (IOException | NumberFormatException e) {
      return List.of(new Item(number, null, line));
    }
  }

  private @Nullable Item nextOfDocuments(JsonParser parser) throws IOException {
    try {
      return advance(parser)
          ? Item.of(parser.currentTokenLocation().getLineNr(), JSON.readTree(parser))
          : null;
    } catch (StreamConstraintsException e) {
      throw new SourceException(
          "%s:%d passes a limit: 200 levels of nesting, 64 MB in one text or 1,000 digits in one number. Mend the record."
              .formatted(source.file().name(), parser.currentLocation().getLineNr()),
          e);
    } catch (JsonProcessingException | NumberFormatException e) {
      // The parser's own message quotes the data, which may be personal.
      String cause =
          String.valueOf(e.getMessage()).startsWith("Duplicate field")
              ? "repeats a key"
              : "is not valid JSON";
      throw new SourceException(
          "%s:%d:%d %s. Mend the file; if it holds one record a line, 'type: jsonl' treats only that line as malformed."
              .formatted(
                  source.file().name(),
                  parser.currentLocation().getLineNr(),
                  parser.currentLocation().getColumnNr(),
                  cause));
    }
  }

  /** Moves to the next record: a value at the root, or an element of an array there. */
  private static boolean advance(JsonParser parser) throws IOException {
    JsonToken token = parser.nextToken();
    while (token == JsonToken.END_ARRAY
        || (token == JsonToken.START_ARRAY && parser.getParsingContext().getParent().inRoot())) {
      token = parser.nextToken();
    }
    return token != null;
  }
}
