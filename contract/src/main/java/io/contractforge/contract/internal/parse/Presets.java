package io.contractforge.contract.internal.parse;

import io.contractforge.contract.Position;
import io.contractforge.contract.Preset;
import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.document.MapReader;
import io.contractforge.contract.internal.document.Node;
import io.contractforge.contract.internal.document.Problems;
import io.contractforge.contract.internal.document.Suggestions;
import io.contractforge.contract.internal.field.Block;
import io.contractforge.contract.internal.field.Reading;
import io.contractforge.contract.internal.model.ColumnRef;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Lays a contract over the presets that it names. */
final class Presets {
  private Presets() {}

  static List<Preset> named(
      Node.Mapping contract, Reading reading, Map<String, Preset> registered) {
    Map<Preset.Kind, Preset> only = new EnumMap<>(Preset.Kind.class);
    List<Preset> presets = new ArrayList<>();
    Block names = new Block();
    names.include(ContractFields.PRESET);
    for (ColumnRef name : names.readDeclared(contract, reading).list(ContractFields.PRESET)) {
      Preset preset = registered.get(name.key());
      if (preset == null) {
        if (!name.name().contains("${")) {
          reading
              .problems()
              .error(
                  ProblemCode.INVALID_VALUE,
                  name.at(),
                  "There is no preset '%s'. %s"
                      .formatted(name.name(), Suggestions.hint(name.name(), registered.keySet())));
        }
        continue;
      }
      Preset rival =
          preset.kind() == Preset.Kind.MODIFIER ? null : only.putIfAbsent(preset.kind(), preset);
      if (rival != null) {
        reading
            .problems()
            .error(
                ProblemCode.CONFLICT,
                name.at(),
                "'%s' and '%s' are both %s presets. Keep one of them."
                    .formatted(
                        rival.name(),
                        preset.name(),
                        preset.kind().name().toLowerCase(Locale.ROOT)));
      }
      if (preset.category().equals("write_engine")) {
        reading
            .problems()
            .warning(
                ProblemCode.NO_EFFECT,
                name.at(),
                "The preset '%s' is for another platform and has no effect."
                    .formatted(preset.name()));
      }
      presets.add(preset);
    }
    return presets;
  }

  /** What a preset sets is placed where the contract names it. */
  static Node.Mapping apply(Node.Mapping contract, List<Preset> presets, Problems problems) {
    Position at = placeIn(contract);
    Node.Mapping merged = Node.Mapping.empty(at);
    for (Preset preset : presets) {
      merged =
          merged.under(
              Normaliser.normalise(
                  (Node.Mapping) placed(MapReader.read(new TreeMap<>(preset.settings())), at),
                  problems));
      if (preset.name().equals("bronze_autoloader_append")
          && Synonyms.isSet(contract, "idempotency_key")) {
        merged =
            merged.with(
                new Node.Entry("idempotency_policy", at, Node.Scalar.of("skip_if_success", at)));
      }
    }
    return Synonyms.fill(contract, merged, (path, value) -> {});
  }

  static void checkRequired(Node.Mapping contract, List<Preset> presets, Problems problems) {
    for (Preset preset : presets) {
      preset.requiredFields().stream()
          .filter(field -> !Synonyms.isSet(contract, field))
          .forEach(
              field ->
                  problems.error(
                      ProblemCode.MISSING_FIELD,
                      placeIn(contract),
                      "The preset '%s' needs '%s'. Add it to the contract."
                          .formatted(preset.name(), field)));
    }
  }

  private static Position placeIn(Node.Mapping contract) {
    return ContractFields.PRESET.names().stream()
        .flatMap(name -> contract.entry(name).stream())
        .map(Node.Entry::at)
        .findFirst()
        .orElse(contract.at());
  }

  private static Node placed(Node node, Position at) {
    if (node instanceof Node.Mapping mapping) {
      return new Node.Mapping(
          mapping.entries().stream()
              .map(entry -> new Node.Entry(entry.key(), at, placed(entry.value(), at)))
              .toList(),
          at);
    } else if (node instanceof Node.Sequence list) {
      return new Node.Sequence(list.items().stream().map(item -> placed(item, at)).toList(), at);
    }
    Node.Scalar scalar = (Node.Scalar) node;
    return new Node.Scalar(scalar.text(), scalar.nullWord(), scalar.bare(), at);
  }
}
