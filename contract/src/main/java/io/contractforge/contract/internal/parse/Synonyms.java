package io.contractforge.contract.internal.parse;

import io.contractforge.contract.internal.document.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Finds a field of a contract under any of its names, before the contract has been read. */
final class Synonyms {
  private static final List<List<String>> GROUPS =
      List.of(
          List.of("target.catalog", "catalog", "target_catalog"),
          List.of("target.schema", "target_schema"),
          List.of("target.table", "target_table"),
          List.of("partition_column", "partition_columns"),
          List.of("source.path", "source.options.path"),
          List.of("source.type", "source.connector"),
          List.of("access.mode", "access.access_policy.mode"),
          List.of("access.on_drift", "access.access_policy.on_drift"),
          List.of(
              "source.schema_location",
              "source.read.schema_location",
              "source.schema_tracking_location",
              "source.options.cloudFiles.schemaLocation"),
          List.of(
              "source.checkpoint_location",
              "source.read.checkpoint_location",
              "source.progress_location",
              "source.state.location.path"));

  private Synonyms() {}

  /** Whether the contract gives the field a value that is not empty. */
  static boolean isSet(Node.Mapping contract, String path) {
    String operation =
        path.startsWith("operations.")
            ? path.replaceFirst("^operations\\.(ownership\\.|operations\\.)?", "")
            : null;
    List<String> names =
        operation != null
            ? List.of(
                "operations." + operation,
                "operations.ownership." + operation,
                "operations.operations." + operation)
            : GROUPS.stream()
                .filter(group -> group.contains(path))
                .findFirst()
                .orElse(List.of(path));
    return names.stream()
        .flatMap(name -> contract.get(name).stream())
        .anyMatch(value -> !List.of("", List.of(), Map.of()).contains(value.plain()));
  }

  /**
   * Gives the contract each single value of {@code offered} that it lacks, and tells {@code
   * filled}. Where the contract has something other than a mapping, that stays, to be read or
   * reported.
   */
  static Node.Mapping fill(
      Node.Mapping contract, Node.Mapping offered, BiConsumer<String, Node> filled) {
    return fill(contract, contract, offered, "", filled);
  }

  private static Node.Mapping fill(
      Node.Mapping contract,
      Node.Mapping own,
      Node.Mapping offered,
      String prefix,
      BiConsumer<String, Node> filled) {
    Node.Mapping result = own;
    for (Node.Entry entry : offered.entries()) {
      String path = prefix + entry.key();
      Optional<Node.Entry> present = own.entry(entry.key()).filter(each -> !each.value().isNull());
      if (entry.value() instanceof Node.Mapping deeper) {
        Node inner = present.map(Node.Entry::value).orElse(Node.Mapping.empty(deeper.at()));
        if (inner instanceof Node.Mapping mapping) {
          Node.Mapping merged = fill(contract, mapping, deeper, path + ".", filled);
          result =
              merged.entries().isEmpty()
                  ? result
                  : result.with(new Node.Entry(entry.key(), present.orElse(entry).at(), merged));
        }
      } else if (!entry.value().isNull()
          && !isSet(contract, path)
          && present.filter(each -> isValue(each.value())).isEmpty()) {
        result = result.with(entry);
        filled.accept(path, entry.value());
      }
    }
    return result;
  }

  private static boolean isValue(Node node) {
    return !List.of("", List.of()).contains(node.plain());
  }
}
