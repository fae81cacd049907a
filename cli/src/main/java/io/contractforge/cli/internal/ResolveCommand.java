package io.contractforge.cli.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.contractforge.contract.internal.parse.Finding;
import io.contractforge.contract.internal.parse.Plan;
import io.contractforge.internal.support.Json;
import picocli.CommandLine.Command;

@Command(
    sortOptions = false,
    description =
        "Show a bundle with its siblings, presets, connection and project defaults merged in.",
    footer = {"%nExample:", "  contractforge resolve-bundle contracts/silver/customers --env prod"})
final class ResolveCommand extends CheckCommand {
  ResolveCommand(Commands commands, Console console) {
    super(commands, console);
  }

  @Override
  void printValid(Finding finding) {
    for (Plan plan : finding.plans()) {
      console.out().println("--- # " + Console.printable(finding.path() + ": " + plan));
      plan.validated()
          .decisions()
          .forEach(
              decision ->
                  console
                      .out()
                      .println(
                          "# "
                              + Console.printable(
                                  decision.path() + " comes from " + decision.source())));
      console.out().print(Yaml.write(resolved(plan)));
    }
  }

  @Override
  void describe(Finding finding, ObjectNode item) {
    Plan plan = finding.plans().get(0);
    item.set("contract", resolved(plan));
    item.putObject("defaults").set("decisions", Json.tree(plan.validated().decisions()));
  }
}
