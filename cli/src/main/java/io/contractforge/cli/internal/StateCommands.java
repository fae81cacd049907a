package io.contractforge.cli.internal;

import io.contractforge.ContractForge;
import io.contractforge.RunOptions;
import io.contractforge.contract.IngestionPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code state show}, {@code set} and {@code reset}. */
final class StateCommands {
  private StateCommands() {}

  static CommandLine group(Commands commands, Console console) {
    return Commands.group(
        "Show or repair a contract's watermark and checkpoint.",
        "state set orders.ingestion.yaml --watermark 2031-03-01T00:00:00Z",
        new Show(commands, console),
        new SetWatermark(commands, console),
        new Reset(commands, console));
  }

  @Command(name = "show", description = "Show where the next run will start.")
  static final class Show extends ContractCommand {
    Show(Commands commands, Console console) {
      super(commands, console);
    }

    @Override
    int execute(ContractForge forge, IngestionPlan plan) {
      Map<String, @Nullable Object> state = forge.showState(plan);
      if (format == Format.JSON) {
        console.json(state);
      } else {
        state.forEach(
            (name, value) -> {
              if (value != null) {
                console
                    .out()
                    .printf(
                        Locale.ROOT,
                        "%-20s %s%n",
                        name,
                        Console.printable(
                            name.equals("watermark_value")
                                ? RunSummary.watermark(value.toString())
                                : value.toString()));
              }
            });
      }
      return 0;
    }
  }

  @Command(name = "set", description = "Move the watermark. The change is recorded as a run.")
  static final class SetWatermark extends ContractCommand {
    @Option(
        names = "--watermark",
        paramLabel = "VALUE",
        required = true,
        description = "The new value. Repeat it for each of several watermark columns.")
    List<String> values = new ArrayList<>();

    SetWatermark(Commands commands, Console console) {
      super(commands, console);
    }

    @Override
    int execute(ContractForge forge, IngestionPlan plan) {
      return report(
          plan, RunOptions.defaults(), options -> forge.setWatermark(plan, values, options));
    }
  }

  @Command(
      name = "reset",
      description = "Forget the watermark and the checkpoint. The change is recorded as a run.")
  static final class Reset extends ContractCommand {
    Reset(Commands commands, Console console) {
      super(commands, console);
    }

    @Override
    int execute(ContractForge forge, IngestionPlan plan) {
      return report(plan, RunOptions.defaults(), options -> forge.resetState(plan, options));
    }
  }
}
