package io.contractforge.contract.internal.document;

import io.contractforge.contract.InvalidContractException;
import io.contractforge.contract.Position;
import io.contractforge.contract.ProblemCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingEndEvent;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceEndEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Builds a {@link Node} tree from a YAML or JSON file, within fixed limits. */
public final class YamlReader {
  static final int MAX_DEPTH = 64;
  private static final int MAX_ALIASES = 1_000;
  private static final int MAX_VALUES = 250_000;
  private static final int MAX_CHARACTERS = 16 * 1024 * 1024;
  private static final Set<String> NULL_WORDS = Set.of("", "~", "null", "Null", "NULL");
  private static final Pattern INDENT = Pattern.compile("(?m)^[ \t]+");

  /** What an alias adds to the tree each time that it is used. */
  private record Anchored(Node node, int values, int characters, int height) {}

  private final String source;
  private final Iterator<Event> events;
  private final Problems problems;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private int aliases;
  private int values;
  private int characters;
  private int deepest;

  private YamlReader(String source, String text, Problems problems) {
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(MAX_CHARACTERS)
            .setBufferSize(Math.min(1 << 16, text.length() + 16))
            .build();
    this.source = source;
    this.events = new Parse(settings).parseString(text).iterator();
    this.problems = problems;
  }

  /**
   * Reads the file's one document. Duplicate keys go to {@code problems}; anything worse throws.
   */
  public static Node read(Path file, Problems problems) {
    return read(file.toString(), ContractText.read(file), problems);
  }

  /** As {@link #read(Path, Problems)}, for text whose lines end in LF. */
  public static Node read(String source, String content, Problems problems) {
    String text = withoutJsonTabs(content);
    Position start = new Position(source, 1, 1);
    try {
      return new YamlReader(source, text, problems).document(start);
    } catch (MarkedYamlEngineException e) {
      String context = e.getContext() == null ? "" : " (" + e.getContext().strip() + ")";
      throw Problems.fatal(
          ProblemCode.SYNTAX,
          e.getProblemMark().map(mark -> place(source, mark)).orElse(start),
          "Not valid YAML: %s%s. Check indentation, brackets and quotes; quote text that holds ': ' or starts with a symbol."
              .formatted(e.getProblem(), context));
    } catch (ReaderException e) {
      throw Problems.fatal(
          ProblemCode.SYNTAX,
          ContractText.placeOf(source, text, Math.max(0, text.indexOf(e.getCodePoint()))),
          "The character U+%04X is not allowed in YAML. Remove it.".formatted(e.getCodePoint()));
    } catch (YamlEngineException | IllegalArgumentException e) {
      throw Problems.fatal(ProblemCode.SYNTAX, start, "Not valid YAML: " + e.getMessage());
    }
  }

  /** JSON may be indented with tabs, which the YAML scanner refuses. */
  private static String withoutJsonTabs(String text) {
    String start = text.stripLeading();
    boolean json = start.startsWith("{") || start.startsWith("[");
    return json
        ? INDENT.matcher(text).replaceAll(indent -> indent.group().replace('\t', ' '))
        : text;
  }

  private Node document(Position start) {
    Node root = new Node.Scalar("", true, true, start);
    while (events.hasNext()) {
      if (events.next() instanceof DocumentStartEvent) {
        Node next = node(events.next(), 1);
        if (!next.isNull() && !root.isNull()) {
          throw Problems.fatal(
              ProblemCode.SYNTAX,
              next.at(),
              "A second YAML document starts here. Give it a file of its own.");
        }
        root = next.isNull() ? root : next;
      }
    }
    return root;
  }

  private Node node(Event event, int depth) {
    Position at = place(source, event.getStartMark().orElseThrow());
    if (event instanceof AliasEvent alias) {
      return alias(alias.getAlias().getValue(), depth, at);
    }
    int valuesBefore = values;
    int charactersBefore = characters;
    int deepestBefore = deepest;
    deepest = 0;
    grow(1, event instanceof ScalarEvent scalar ? scalar.getValue().length() : 0, depth, at);
    Node node;
    if (event instanceof ScalarEvent scalar) {
      boolean bare = scalar.isPlain() && scalar.getTag().isEmpty();
      node =
          new Node.Scalar(
              scalar.getValue(), bare && NULL_WORDS.contains(scalar.getValue()), bare, at);
    } else {
      node = event instanceof MappingStartEvent ? mapping(depth, at) : sequence(depth, at);
    }
    Optional<Anchor> anchor = ((NodeEvent) event).getAnchor();
    if (anchor.isPresent()) {
      anchors.put(
          anchor.get().getValue(),
          new Anchored(
              node, values - valuesBefore, characters - charactersBefore, deepest - depth));
    }
    deepest = Math.max(deepest, deepestBefore);
    return node;
  }

  private Node alias(String name, int depth, Position at) {
    Anchored anchored = anchors.get(name);
    if (anchored == null) {
      throw Problems.fatal(
          ProblemCode.SYNTAX,
          at,
          "No finished anchor &%s stands before this alias. Define it first, or quote text that starts with '*'."
              .formatted(name));
    }
    if (++aliases > MAX_ALIASES) {
      throw Problems.fatal(
          ProblemCode.LIMIT, at, "More than the limit of 1,000 alias uses. Split the file.");
    }
    grow(anchored.values(), anchored.characters(), depth + anchored.height(), at);
    return anchored.node();
  }

  private void grow(int moreValues, int moreCharacters, int depth, Position at) {
    values += moreValues;
    characters += moreCharacters;
    deepest = Math.max(deepest, depth);
    if (depth > MAX_DEPTH) {
      throw tooDeep(at);
    }
    if (values > MAX_VALUES || characters > MAX_CHARACTERS) {
      throw Problems.fatal(
          ProblemCode.LIMIT,
          at,
          "With its aliases expanded, the file passes the limit of 250,000 values or 16 MB. Split it.");
    }
  }

  static InvalidContractException tooDeep(Position at) {
    return Problems.fatal(
        ProblemCode.LIMIT, at, "Nested deeper than the limit of 64 levels. Flatten it.");
  }

  private Node sequence(int depth, Position at) {
    List<Node> items = new ArrayList<>();
    for (Event next = events.next(); !(next instanceof SequenceEndEvent); next = events.next()) {
      items.add(node(next, depth + 1));
    }
    return new Node.Sequence(items, at);
  }

  private Node mapping(int depth, Position at) {
    Map<String, Node.Entry> entries = new LinkedHashMap<>();
    List<Node> merged = new ArrayList<>();
    for (Event next = events.next(); !(next instanceof MappingEndEvent); next = events.next()) {
      Node key = node(next, depth + 1);
      Node value = node(events.next(), depth + 1);
      if (!(key instanceof Node.Scalar name)) {
        problems.error(
            ProblemCode.SYNTAX,
            key.at(),
            "A key must be text. Quote a value that starts with '{{'.");
      } else if (next instanceof ScalarEvent scalar
          && scalar.isPlain()
          && name.text().equals("<<")) {
        merged.addAll(value instanceof Node.Sequence several ? several.items() : List.of(value));
      } else {
        Node.Entry first =
            entries.putIfAbsent(name.text(), new Node.Entry(name.text(), key.at(), value));
        if (first != null) {
          problems.error(
              ProblemCode.DUPLICATE_KEY,
              key.at(),
              "'%s' is already set on line %d. Keep one of them."
                  .formatted(name.text(), first.at().line()));
        }
      }
    }
    for (Node base : merged) {
      if (base instanceof Node.Mapping mapping) {
        mapping.entries().forEach(entry -> entries.putIfAbsent(entry.key(), entry));
      } else {
        problems.error(
            ProblemCode.WRONG_TYPE,
            base.at(),
            "'<<' merges mappings, not " + base.describe() + ".");
      }
    }
    return new Node.Mapping(List.copyOf(entries.values()), at);
  }

  private static Position place(String source, Mark mark) {
    return new Position(source, mark.getLine() + 1, mark.getColumn() + 1);
  }
}
