package io.contractforge.cli.internal;

import io.contractforge.internal.support.Version;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Parses and runs one command line.
 *
 * @param shell the options of the shell that the command runs in, which are its defaults
 */
record Commands(Forges forges, @Nullable SparkOptions shell) {
  static final int FAILED = 1;
  static final int BAD_USAGE = 2;

  @Command(
      name = "contractforge",
      mixinStandardHelpOptions = true,
      description = "Loads Delta tables from contracts, and keeps evidence of every run.",
      footer = "%nStart with: contractforge run examples/orders")
  static final class Root {}

  int execute(Console console, String... arguments) {
    CommandLine line = parser(console);
    try {
      if (arguments.length == 0) {
        line.usage(console.err());
        return BAD_USAGE;
      }
      return line.execute(arguments);
    } finally {
      console.flush();
    }
  }

  CommandLine parser(Console console) {
    CommandLine line =
        new CommandLine(new Root())
            .addSubcommand(new RunCommand(this, console))
            .addSubcommand(new ValidateCommand(this, console))
            .addSubcommand(new SqlCommand(this, console));
    if (shell == null) {
      line.addSubcommand(new ShellCommand(this, console));
    }
    line.getCommandSpec().version("contractforge " + Version.FRAMEWORK);
    return line.setOut(console.out())
        .setErr(console.err())
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(
                console.isTerminal() ? CommandLine.Help.Ansi.AUTO : CommandLine.Help.Ansi.OFF))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((problem, unused) -> badUsage(problem, console));
  }

  private static int badUsage(ParameterException problem, Console console) {
    console.error(String.valueOf(problem.getMessage()));
    UnmatchedArgumentException.printSuggestions(problem, console.err());
    console
        .err()
        .println("See '" + problem.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
    return BAD_USAGE;
  }
}
