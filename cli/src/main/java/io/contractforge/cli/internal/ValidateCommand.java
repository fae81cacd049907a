package io.contractforge.cli.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.contractforge.ContractForge;
import io.contractforge.contract.IngestionPlan;
import io.contractforge.contract.InvalidContractException;
import io.contractforge.contract.Problem;
import io.contractforge.result.RunStatus;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "validate",
    sortOptions = false,
    description = "Check contracts, without starting Spark.",
    footer = {"%nExample:", "  contractforge validate contracts/*.ingestion.yaml"})
final class ValidateCommand extends BaseCommand {
  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Contract files, or folders that hold one each.")
  List<Path> paths = new ArrayList<>();

  @Option(
      names = "--param",
      paramLabel = "NAME=VALUE",
      description = "A value for $${NAME} in the contracts. May be repeated.")
  Map<String, String> parameters = new LinkedHashMap<>();

  @Option(
      names = "--jars",
      paramLabel = "JAR",
      split = ",",
      description = "Jars with connectors or quality rules.")
  List<Path> jars = new ArrayList<>();

  @Option(names = "--format", paramLabel = "text|json", description = "Default: text.")
  Format format = Format.TEXT;

  private record Item(Path path, List<IngestionPlan> plans, List<Problem> problems) {
    boolean isValid() {
      return problems.stream().noneMatch(Problem::isError);
    }
  }

  ValidateCommand(Commands commands, Console console) {
    super(commands, console);
  }

  @Override
  int execute() {
    SparkOptions options = new SparkOptions();
    options.jars = jars;
    ContractForge forge = commands.forges().open(options.over(commands.shell()));
    List<Item> items = paths.stream().map(path -> check(forge, path)).toList();
    if (format == Format.JSON) {
      console.json(report(items));
    } else {
      items.forEach(this::print);
    }
    return items.stream().allMatch(Item::isValid) ? 0 : Commands.FAILED;
  }

  @Override
  boolean owesJson() {
    return format == Format.JSON;
  }

  private Item check(ContractForge forge, Path path) {
    try {
      List<IngestionPlan> plans = forge.buildPlans(path, parameters);
      return new Item(
          path,
          plans,
          plans.stream().flatMap(plan -> plan.warnings().stream()).distinct().toList());
    } catch (InvalidContractException e) {
      return new Item(path, List.of(), e.problems());
    }
  }

  private void print(Item item) {
    item.problems()
        .forEach(problem -> console.out().println(Console.printable(problem.toString())));
    if (item.isValid()) {
      console
          .out()
          .println(
              console.paint("OK", Console.Colour.GREEN)
                  + " "
                  + item.path()
                  + " ("
                  + item.plans().size()
                  + " contract(s))");
    }
  }

  private static ObjectNode report(List<Item> items) {
    long valid = items.stream().filter(Item::isValid).count();
    ObjectNode report =
        Console.JSON
            .createObjectNode()
            .put("status", status(valid == items.size()))
            .put("total", items.size())
            .put("succeeded", valid)
            .put("failed", items.size() - valid);
    ArrayNode listed = report.putArray("items");
    for (Item item : items) {
      ObjectNode entry =
          listed
              .addObject()
              .put("path", item.path().toString())
              .put("status", status(item.isValid()))
              .put("contracts", item.plans().size());
      item.plans().stream().map(IngestionPlan::targetTable).forEach(entry.putArray("targets")::add);
      entry.set("problems", json(item.problems()));
    }
    return report;
  }

  static ArrayNode json(List<Problem> problems) {
    ArrayNode json = Console.JSON.createArrayNode();
    problems.forEach(
        problem ->
            json.addObject()
                .put("file", problem.position().source())
                .put("line", problem.position().line())
                .put("column", problem.position().column())
                .put("severity", problem.severity().name().toLowerCase(Locale.ROOT))
                .put("code", problem.code().name())
                .put("message", problem.message()));
    return json;
  }

  private static String status(boolean valid) {
    return (valid ? RunStatus.SUCCESS : RunStatus.FAILED).name();
  }
}
