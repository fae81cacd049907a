package io.contractforge.cli.internal;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.contractforge.contract.internal.parse.Finding;
import io.contractforge.contract.internal.parse.Loader;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    sortOptions = false,
    description = "Check contracts, without starting Spark.",
    footer = {"%nExample:", "  contractforge validate contracts/*.ingestion.yaml"})
final class ValidateCommand extends CheckCommand {
  @Option(
      names = "--expand-presets",
      description = "Show each contract with its presets merged in.")
  boolean expand;

  ValidateCommand(Commands commands, Console console) {
    super(commands, console);
  }

  @Override
  List<Finding> check(Path path, Loader loader) {
    return List.of(Finding.of(path, Finding.Kind.CONTRACT, loader));
  }

  @Override
  void printValid(Finding finding) {
    List<String> presets = presets(finding);
    if (expand) {
      console
          .out()
          .print(
              finding.plans().stream()
                  .map(plan -> Yaml.write(resolved(plan)))
                  .collect(joining("---\n")));
    } else if (!presets.isEmpty()) {
      console.out().println("PRESETS " + finding.path() + ": " + String.join(", ", presets));
    }
    ok(finding.path() + " (" + finding.plans().size() + " contract(s))");
  }

  @Override
  void describe(Finding finding, ObjectNode item) {
    presets(finding).forEach(item.putArray("presets")::add);
    if (expand) {
      finding.plans().stream().map(CheckCommand::resolved).forEach(item.putArray("expanded")::add);
    }
  }

  private static List<String> presets(Finding finding) {
    return finding.plans().stream()
        .flatMap(plan -> plan.validated().presets().stream())
        .distinct()
        .toList();
  }
}
