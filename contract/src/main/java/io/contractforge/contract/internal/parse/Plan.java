package io.contractforge.contract.internal.parse;

import io.contractforge.contract.IngestionPlan;
import io.contractforge.contract.InvalidContractException;
import io.contractforge.contract.Problem;
import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.document.MapReader;
import io.contractforge.contract.internal.document.Node;
import io.contractforge.contract.internal.document.Problems;
import io.contractforge.contract.internal.field.Parameters;
import io.contractforge.contract.internal.model.Contract;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A contract that has passed validation, kept as written so that each run can fill it in. */
public final class Plan implements IngestionPlan {
  /** The contract for one set of parameters. It cannot run while any is {@code unresolved}. */
  public record Bound(
      Contract contract, List<Problem> warnings, List<Parameters.Unresolved> unresolved) {}

  private final Node.Mapping document;
  private final Origin origin;
  private final Map<String, String> parameters;
  private final Bound validated;

  private Plan(
      Node.Mapping document,
      Origin origin,
      Plugins plugins,
      Map<String, String> parameters,
      Problems problems) {
    this.document = document;
    this.origin = origin;
    this.parameters = Map.copyOf(parameters);
    this.validated = ContractParser.parse(document, origin, plugins, parameters, problems);
  }

  /** Validates a contract given as a map, whose relative paths start at the working directory. */
  public static Plan of(Map<?, ?> contract, boolean hasDataset, Plugins plugins) {
    return new Plan(
        MapReader.read(contract),
        new Origin(Path.of("").toAbsolutePath(), hasDataset),
        plugins,
        Map.of(),
        new Problems());
  }

  /** Validates each contract of a file or bundle. */
  public static List<Plan> load(Path path, Map<String, String> parameters, Plugins plugins) {
    Problems all = new Problems();
    Bundle bundle = Bundle.read(path, all);
    List<Plan> plans = new ArrayList<>();
    for (Node.Mapping document : bundle.contracts()) {
      try {
        plans.add(
            new Plan(
                document,
                new Origin(bundle.directory(), false),
                plugins,
                parameters,
                new Problems()));
      } catch (InvalidContractException e) {
        e.problems().forEach(all::add);
      }
    }
    if (all.hasErrors()) {
      throw all.failure();
    }
    return plans;
  }

  /** Fills in a run's parameters, over those that the plan was built with, and validates again. */
  public Bound bind(Map<String, String> runParameters, Plugins plugins) {
    Map<String, String> all = new HashMap<>(parameters);
    all.putAll(runParameters);
    Bound bound = ContractParser.parse(document, origin, plugins, all, new Problems());
    if ((bound.contract().target() + bound.contract().controlSchema())
        .matches(".*(\\$\\{|\\{\\{).*")) {
      // Any other missing parameter fails the run on record; here there is no place for a record.
      Problems problems = new Problems();
      bound
          .unresolved()
          .forEach(
              missing ->
                  problems.error(ProblemCode.MISSING_FIELD, missing.at(), missing.message()));
      throw problems.failure();
    }
    return bound;
  }

  @Override
  public String targetTable() {
    return validated.contract().target().toString();
  }

  @Override
  public String mode() {
    return validated.contract().mode().name();
  }

  @Override
  public List<Problem> warnings() {
    return validated.warnings();
  }

  @Override
  public String toString() {
    return mode() + " into " + targetTable();
  }
}
