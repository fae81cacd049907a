package io.contractforge.cli.internal;

import io.contractforge.contract.internal.parse.Plan;
import io.contractforge.internal.plugin.Registry;
import io.contractforge.spi.ConnectorInfo;
import io.contractforge.spi.SourceResolver;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/**
 * {@code connectors list}, {@code show} and {@code doctor}. They ask the registry, and open
 * nothing.
 */
final class ConnectorCommands {
  private ConnectorCommands() {}

  static CommandLine group(Commands commands, Console console) {
    return Commands.group(
        "List and check connectors.",
        "connectors doctor --jars my-connector.jar",
        new Listing(commands, console),
        new Show(commands, console),
        new Doctor(commands, console));
  }

  @Command(name = "list", description = "List the connectors.")
  static final class Listing extends AuthoringCommand {
    Listing(Commands commands, Console console) {
      super(commands, console);
    }

    @Override
    int execute() {
      Registry registry = registry();
      return list(entries(registry, registry.connectorNames()), "name", "family", "description");
    }
  }

  @Command(name = "show", description = "Show what connectors need and can do.")
  static final class Show extends AuthoringCommand {
    @Parameters(paramLabel = "NAME", arity = "1..*", description = "The connectors.")
    List<String> names = new ArrayList<>();

    Show(Commands commands, Console console) {
      super(commands, console);
    }

    @Override
    int execute() {
      return show(entries(registry(), names));
    }
  }

  @Command(name = "doctor", description = "Say whether connectors have the classes that they need.")
  static final class Doctor extends AuthoringCommand {
    @Parameters(paramLabel = "NAME", description = "The connectors. Default: all.")
    List<String> names = new ArrayList<>();

    Doctor(Commands commands, Console console) {
      super(commands, console);
    }

    @Override
    int execute() {
      Registry registry = registry();
      return list(
          entries(registry, names.isEmpty() ? registry.connectorNames() : names),
          "name",
          "status",
          "notes");
    }
  }

  private static List<Map<String, Object>> entries(Registry registry, Collection<String> names) {
    return names.stream().map(name -> entry(registry, name.toLowerCase(Locale.ROOT))).toList();
  }

  private static Map<String, Object> entry(Registry registry, String name) {
    SourceResolver resolver = registry.resolver(name);
    ConnectorInfo info = resolver.describe(name);
    boolean builtIn = resolver.getClass().getName().startsWith("io.contractforge.connectors.");
    boolean needsService =
        builtIn && info.capabilities().contains(ConnectorInfo.Capability.REQUIRES_SECRETS);
    Map<String, Boolean> capabilities = new LinkedHashMap<>();
    Stream.of(ConnectorInfo.Capability.values())
        .forEach(
            each ->
                capabilities.put(
                    each.name().toLowerCase(Locale.ROOT), info.capabilities().contains(each)));
    List<String> missing =
        info.requiredClasses().stream()
            .filter(
                type ->
                    Thread.currentThread()
                            .getContextClassLoader()
                            .getResource(type.replace('.', '/') + ".class")
                        == null)
            .toList();
    return Yaml.map(
        "name",
        name,
        "registered",
        true,
        "builtin",
        builtIn,
        "family",
        info.family(),
        "description",
        info.description(),
        "required",
        info.requiredFields(),
        "fields",
        Plan.sourceFields(name, registry),
        "incremental",
        info.capabilities().contains(ConnectorInfo.Capability.INCREMENTAL_READ),
        "capabilities",
        capabilities,
        "runtime",
        info.requiredClasses(),
        "missing_classes",
        missing,
        "notes",
        missing.isEmpty()
            ? (needsService
                ? "Its classes are here. A run needs the service and its credentials."
                : "")
            : "Add %s to --jars."
                .formatted(info.jar().orElse("the jar with " + String.join(" and ", missing))),
        "status",
        !missing.isEmpty() || needsService ? "runtime_required" : builtIn ? "ok" : "custom");
  }
}
