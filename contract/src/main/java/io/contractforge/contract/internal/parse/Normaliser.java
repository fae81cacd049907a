package io.contractforge.contract.internal.parse;

import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.document.Node;
import io.contractforge.contract.internal.document.Problems;
import io.contractforge.contract.internal.document.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Rewrites a contract into the one spelling that the parsers read, and sets aside the fields of the
 * contract format that this release does not act on.
 */
final class Normaliser {
  private static final Set<String> OTHER_PLATFORMS = Set.of("aws", "snowflake", "fabric", "gcp");

  /** Running without these would load other rows than the author meant. */
  private static final Map<String, String> REFUSED =
      Map.of(
          "preset",
          "presets",
          "presets",
          "presets",
          "applied_presets",
          "presets",
          "execution",
          "execution windows",
          "apply_as_deletes",
          "change feeds",
          "scd2_apply_as_deletes",
          "change feeds",
          "sequence_by",
          "change feeds",
          "scd2_sequence_by",
          "change feeds");

  private static final Map<String, String> PASSED_OVER =
      Map.of(
          "access", "applies no access rules",
          "openlineage_enabled", "emits no lineage events",
          "openlineage_namespace", "emits no lineage events",
          "openlineage_producer", "emits no lineage events");

  private Normaliser() {}

  static Node.Mapping normalise(Node.Mapping contract, Problems problems) {
    return setAside(hoistExtensions(contract, problems), problems);
  }

  private static Node.Mapping hoistExtensions(Node.Mapping contract, Problems problems) {
    Node.Mapping result = contract.without("extensions");
    for (Node.Entry platform : entriesOf("extensions", contract.get("extensions"), problems)) {
      if (platform.key().equals("databricks")) {
        result =
            hoist(
                entriesOf("extensions.databricks", Optional.of(platform.value()), problems),
                result,
                problems);
      } else if (OTHER_PLATFORMS.contains(platform.key())) {
        problems.warning(
            ProblemCode.NO_EFFECT,
            platform.at(),
            "'extensions.%s' is for another platform and has no effect.".formatted(platform.key()));
      } else {
        problems.error(
            ProblemCode.UNKNOWN_FIELD,
            platform.at(),
            "Unknown field 'extensions.%s'. %s"
                .formatted(
                    platform.key(),
                    Suggestions.hint(
                        platform.key(),
                        List.of("databricks", "aws", "snowflake", "fabric", "gcp"))));
      }
    }
    return result;
  }

  private static Node.Mapping hoist(
      List<Node.Entry> newer, Node.Mapping contract, Problems problems) {
    Node.Mapping result = contract;
    for (Node.Entry entry : newer) {
      String name = entry.key().equals("cache_source") ? "use_cache" : entry.key();
      Optional<Node> older = result.get(name);
      if (!ContractFields.ALL.names().contains(name)
          && !REFUSED.containsKey(name)
          && !PASSED_OVER.containsKey(name)) {
        String hint =
            Suggestions.nearest(name, ContractFields.ALL.names())
                .map(" Did you mean '%s'?"::formatted)
                .orElse("");
        problems.warning(
            ProblemCode.NO_EFFECT,
            entry.at(),
            "'extensions.databricks.%s' has no effect.%s".formatted(name, hint));
      } else if (older.isEmpty()) {
        result = result.with(new Node.Entry(name, entry.at(), entry.value()));
      } else if (!entry.value().isNull()
          && !Objects.equals(older.get().plain(), entry.value().plain())) {
        problems.error(
            ProblemCode.CONFLICT,
            entry.at(),
            "'extensions.databricks.%s' differs from '%s' at %s. Keep one of them."
                .formatted(entry.key(), name, older.get().at()));
      }
    }
    Optional<Node> fix = result.get("fix_encoding");
    if (fix.isPresent()
        && contract.get("fix_encoding").isEmpty()
        && result.get("encoding").isEmpty()) {
      result =
          result.with(
              new Node.Entry("encoding", fix.get().at(), Node.Scalar.of("utf-8", fix.get().at())));
    }
    return result;
  }

  private static List<Node.Entry> entriesOf(String path, Optional<Node> block, Problems problems) {
    if (block.isEmpty() || block.get().isNull()) {
      return List.of();
    }
    if (block.get() instanceof Node.Mapping mapping) {
      return mapping.entries();
    }
    problems.error(
        ProblemCode.WRONG_TYPE,
        block.get().at(),
        "'%s' must be a mapping, not %s.".formatted(path, block.get().describe()));
    return List.of();
  }

  private static Node.Mapping setAside(Node.Mapping contract, Problems problems) {
    List<Node.Entry> kept = new ArrayList<>();
    for (Node.Entry entry : contract.entries()) {
      String key = entry.key();
      if (!REFUSED.containsKey(key) && !PASSED_OVER.containsKey(key)) {
        kept.add(entry);
      } else if (REFUSED.containsKey(key) && !entry.value().isNull()) {
        problems.error(
            ProblemCode.UNSUPPORTED,
            entry.at(),
            "This release has no %s. Remove '%s'.".formatted(REFUSED.get(key), key));
      } else if (!entry.value().isNull()) {
        problems.warning(
            ProblemCode.NO_EFFECT,
            entry.at(),
            "'%s' has no effect: this release %s.".formatted(key, PASSED_OVER.get(key)));
      }
    }
    return new Node.Mapping(kept, contract.at());
  }
}
