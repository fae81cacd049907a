package io.contractforge.contract.internal.parse;

import static java.util.Objects.requireNonNull;

import io.contractforge.contract.Position;
import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.document.Node;
import io.contractforge.contract.internal.document.Problems;
import io.contractforge.contract.internal.document.YamlReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The contracts of an ingestion file, each with its sibling files merged in. */
record Bundle(Path directory, List<Node.Mapping> contracts) {
  private static final List<String> EXTENSIONS = List.of(".yaml", ".yml", ".json");
  private static final List<String> SIBLINGS = List.of("annotations", "operations", "access");
  private static final Pattern FILE_NAME =
      Pattern.compile(
          "(.+?)(?:\\.(ingestion|annotations|operations|access|environment))?\\.(?:yaml|yml|json)");

  static Bundle read(Path given, Problems problems) {
    Path file = ingestionFile(given);
    List<Node.Mapping> contracts = contracts(YamlReader.read(file, problems), problems);
    Path base = baseOf(file);
    for (String kind : SIBLINGS) {
      Optional<Path> sibling = existing(base, "." + kind);
      if (sibling.isPresent()) {
        Node block = YamlReader.read(sibling.get(), problems);
        contracts =
            contracts.stream().map(contract -> merge(contract, kind, block, problems)).toList();
      }
    }
    existing(base, ".environment")
        .ifPresent(
            environment ->
                problems.error(
                    ProblemCode.UNSUPPORTED,
                    new Position(environment.toString(), 1, 1),
                    "This release has no environment files. Move its values into the contract, or pass them with --param."));
    return new Bundle(requireNonNull(file.toAbsolutePath().normalize().getParent()), contracts);
  }

  private static Path ingestionFile(Path given) {
    Path base = given;
    if (Files.isRegularFile(given)) {
      Matcher name = FILE_NAME.matcher(String.valueOf(given.getFileName()));
      if (!name.matches() || name.group(2) == null || name.group(2).equals("ingestion")) {
        return given;
      }
      base = baseOf(given);
    }
    Optional<Path> file = existing(base, ".ingestion");
    if (file.isEmpty()) {
      file = existing(base, "");
    }
    return file.orElseGet(() -> onlyOneIn(given));
  }

  private static Path onlyOneIn(Path directory) {
    Position at = new Position(directory.toString(), 0, 0);
    if (!Files.isDirectory(directory)) {
      throw Problems.fatal(
          ProblemCode.UNREADABLE,
          at,
          "No contract at %s. Give a contract file, or a folder that holds one *.ingestion.yaml."
              .formatted(directory.toAbsolutePath().normalize()));
    }
    try (Stream<Path> files = Files.list(directory)) {
      List<Path> found =
          files
              .filter(
                  file ->
                      String.valueOf(file.getFileName())
                          .matches("[^.].*\\.ingestion\\.(yaml|yml|json)"))
              .sorted()
              .toList();
      if (found.size() != 1) {
        throw Problems.fatal(
            ProblemCode.UNREADABLE,
            at,
            found.isEmpty()
                ? "This folder holds no *.ingestion.yaml. Give the contract's file."
                : "This folder holds %d contracts. Name one, such as %s."
                    .formatted(found.size(), found.get(0)));
      }
      return found.get(0);
    } catch (IOException e) {
      throw Problems.fatal(
          ProblemCode.UNREADABLE,
          at,
          "Cannot list the folder (" + e.getClass().getSimpleName() + "). Check its permissions.");
    }
  }

  private static Path baseOf(Path file) {
    Matcher name = FILE_NAME.matcher(String.valueOf(file.getFileName()));
    return name.matches() ? file.resolveSibling(name.group(1)) : file;
  }

  private static Optional<Path> existing(Path base, String kind) {
    return EXTENSIONS.stream()
        .map(extension -> Path.of(base + kind + extension))
        .filter(Files::isRegularFile)
        .findFirst();
  }

  /** A file holds one contract, a list of them, or a list under {@code plans}. */
  private static List<Node.Mapping> contracts(Node root, Problems problems) {
    Node content = root;
    if (root instanceof Node.Mapping mapping && mapping.entries().size() == 1) {
      content = mapping.get("plans").or(() -> mapping.get("ingestion")).orElse(root);
    }
    List<Node> items =
        content instanceof Node.Sequence list && !list.items().isEmpty()
            ? list.items()
            : List.of(content);
    List<Node.Mapping> contracts = new ArrayList<>();
    for (Node item : items) {
      if (item instanceof Node.Mapping contract) {
        contracts.add(contract);
      } else {
        problems.error(
            ProblemCode.WRONG_TYPE,
            item.at(),
            "A contract is a mapping with 'source' and 'target', not " + item.describe() + ".");
      }
    }
    return contracts;
  }

  private static Node.Mapping merge(
      Node.Mapping contract, String kind, Node sibling, Problems problems) {
    if (!(sibling instanceof Node.Mapping file)) {
      if (!sibling.isNull()) {
        problems.error(
            ProblemCode.WRONG_TYPE,
            sibling.at(),
            "This file must hold a mapping, not " + sibling.describe() + ".");
      }
      return contract;
    }
    Node.Mapping fields = file.without("target", "_metadata");
    Node.Mapping unwrapped =
        fields.entries().size() == 1 ? fields.child(kind).orElse(fields) : fields;
    file.child("target")
        .or(() -> unwrapped.child("target"))
        .ifPresent(target -> checkTarget(target, contract, problems));
    Node.Entry block = new Node.Entry(kind, file.at(), unwrapped.without("target", "_metadata"));
    return contract.under(new Node.Mapping(List.of(block), contract.at()));
  }

  /** A sibling may repeat the target, so that a copied file cannot describe the wrong table. */
  private static void checkTarget(Node.Mapping target, Node.Mapping contract, Problems problems) {
    Map<String, String> own =
        Map.of(
            "catalog", firstText(contract, "main", "target.catalog", "catalog", "target_catalog"),
            "schema", firstText(contract, "bronze", "target.schema", "target_schema", "layer"),
            "table", firstText(contract, "", "target.table", "target_table"));
    own.forEach(
        (part, name) ->
            target
                .get(part)
                .filter(given -> !name.equalsIgnoreCase(String.valueOf(given.plain())))
                .ifPresent(
                    given ->
                        problems.error(
                            ProblemCode.CONFLICT,
                            given.at(),
                            "This file is for %s %s, but its contract loads '%s'. Correct one of them."
                                .formatted(part, given.describe(), name))));
  }

  private static String firstText(Node.Mapping contract, String fallback, String... paths) {
    return Stream.of(paths)
        .flatMap(path -> contract.get(path).stream())
        .findFirst()
        .map(node -> String.valueOf(node.plain()))
        .orElse(fallback);
  }
}
