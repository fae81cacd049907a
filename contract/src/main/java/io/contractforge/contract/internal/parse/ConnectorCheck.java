package io.contractforge.contract.internal.parse;

import io.contractforge.contract.InvalidContractException;
import io.contractforge.contract.Position;
import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.SourceCheck;
import io.contractforge.contract.internal.document.Node;
import io.contractforge.contract.internal.document.Suggestions;
import io.contractforge.contract.internal.field.Reading;
import io.contractforge.contract.internal.model.Source;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Hands a source to its connector for validation, and places what the connector reports. */
record ConnectorCheck(Source source, Node.Mapping block, Reading reading, List<String> used)
    implements SourceCheck {
  private static final List<String> COMMON =
      List.of(
          "type",
          "connector",
          "connection",
          "name",
          "system",
          "options",
          "schema",
          "read",
          "read.schema",
          "read.columns",
          "read.source_complete",
          "read.full_snapshot");

  /** Recorded with the run; they describe a source and do not steer a read. */
  private static final List<String> DESCRIPTIVE =
      List.of("intent", "discovery", "state", "watermark");

  /** Fields of the contract format that some connector reads, and so no misspellings. */
  private static final List<String> OF_OTHERS =
      List.of(
          "path",
          "format",
          "table",
          "query",
          "url",
          "provider",
          "request",
          "auth",
          "pagination",
          "response",
          "incremental",
          "limits");

  void run(Plugins plugins) {
    String name = source.connector();
    if (plugins.connectorNames().contains(name)) {
      try {
        plugins.checkSource(this);
      } catch (InvalidContractException e) {
        e.problems().forEach(reading.problems()::add);
      }
    } else if (!name.isEmpty() && !name.contains("${") && !name.equals("connection")) {
      warning(
          block.get("connector").isPresent() ? "connector" : "type",
          ProblemCode.SUSPICIOUS,
          "No connector '%s' is registered here, so a run would fail. %s"
              .formatted(name, Suggestions.hint(name, plugins.connectorNames())));
    }
  }

  @Override
  public void uses(String... fields) {
    used.addAll(List.of(fields));
    List<String> known = Stream.concat(COMMON.stream(), Stream.of(fields)).toList();
    for (Node.Entry entry : block.entries()) {
      if (!known.contains(entry.key())) {
        unused(entry.key(), known.stream().filter(field -> !field.contains(".")).toList());
      }
    }
    List<String> inRead =
        known.stream()
            .filter(field -> field.startsWith("read."))
            .map(field -> field.substring(5))
            .toList();
    for (Node.Entry entry : block.child("read").map(Node.Mapping::entries).orElse(List.of())) {
      if (!inRead.contains(entry.key())) {
        unknown("read." + entry.key(), inRead);
      }
    }
  }

  private void unused(String key, List<String> known) {
    if (key.equals("intent")
        && source.settings().text(key).orElse("").equalsIgnoreCase("file_stream")) {
      warning(
          key,
          ProblemCode.UNSUPPORTED,
          "This release has no streams, and will not run a contract with 'intent: file_stream'.");
    } else if (DESCRIPTIVE.contains(key)
        || OF_OTHERS.contains(key)
        || key.startsWith("dataflow_")) {
      warning(
          key,
          ProblemCode.NO_EFFECT,
          "'source.%s' has no effect on connector '%s'.".formatted(key, source.connector()));
    } else {
      error(
          key,
          ProblemCode.UNKNOWN_FIELD,
          "Unknown field 'source.%s'. %s".formatted(key, Suggestions.hint(key, known)));
    }
  }

  @Override
  public void unknown(String field, Collection<String> known) {
    String hint =
        Suggestions.nearest(field.substring(field.indexOf('.') + 1), known)
            .map(" Did you mean '%s'?"::formatted)
            .orElse("");
    warning(
        field,
        ProblemCode.NO_EFFECT,
        "'source.%s' has no effect on connector '%s'.%s"
            .formatted(field, source.connector(), hint));
  }

  @Override
  public void error(String field, ProblemCode code, String message) {
    reading.problems().error(code, placeOf(field), message);
  }

  @Override
  public void warning(String field, ProblemCode code, String message) {
    reading.problems().warning(code, placeOf(field), message);
  }

  private Position placeOf(String field) {
    return block.find(field).map(Node.Entry::at).orElse(block.at());
  }
}
