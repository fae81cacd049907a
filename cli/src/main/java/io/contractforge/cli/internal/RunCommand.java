package io.contractforge.cli.internal;

import io.contractforge.ContractForge;
import io.contractforge.RunOptions;
import io.contractforge.contract.IngestionPlan;
import io.contractforge.result.RunResult;
import io.contractforge.result.RunStatus;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    sortOptions = false,
    description = "Run a contract.",
    footer = {
      "%nExamples:",
      "  contractforge run examples/orders",
      "  contractforge run orders.ingestion.yaml --param day=2031-03-02 --dry-run"
    })
final class RunCommand extends BaseCommand {
  @Parameters(paramLabel = "PATH", description = "A contract file, or a folder that holds one.")
  Path path = Path.of("");

  @Mixin ContractOptions contracts = new ContractOptions();

  @Option(names = "--dry-run", description = "Read and check, but write nothing.")
  boolean dryRun;

  @Option(names = "--explain", description = "Store Spark's plan in ctrl_ingestion_explain.")
  boolean explain;

  @Option(names = "--ignore-guards", description = "Pass over the contract's guards, this once.")
  boolean ignoreGuards;

  @Option(names = "--format", paramLabel = "text|json", description = "Default: text.")
  Format format = Format.TEXT;

  @Mixin SparkOptions spark = new SparkOptions();

  RunCommand(Commands commands, Console console) {
    super(commands, console);
  }

  @Override
  int execute() {
    ContractForge forge =
        commands.forges().open(spark.over(commands.shell()).in(contracts.environment));
    IngestionPlan plan = forge.buildPlan(path, contracts.parameters);
    RunOptions options =
        RunOptions.defaults()
            .raiseOnFailure(false)
            .dryRun(dryRun)
            .explainMode(explain)
            .ignoreGuards(ignoreGuards);
    RunResult result =
        console.whileShowing(
            "Loading " + plan.targetTable(),
            progress ->
                forge.ingestPlan(plan, progress == null ? options : options.progress(progress)));
    if (format == Format.JSON) {
      console.json(result.toMap());
    } else {
      result.warnings().forEach(console::warning);
      console.flush();
      RunSummary.print(result, console);
      console.flush();
    }
    result.errorMessage().ifPresent(console::error);
    return result.status() == RunStatus.FAILED ? Commands.FAILED : 0;
  }

  @Override
  boolean owesJson() {
    return format == Format.JSON;
  }
}
