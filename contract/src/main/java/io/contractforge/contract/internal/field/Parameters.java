package io.contractforge.contract.internal.field;

import io.contractforge.contract.Position;
import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.document.Node;
import io.contractforge.contract.internal.document.Problems;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills {@code ${name}} and {@code ${env:NAME}} into text that has already been parsed. */
public final class Parameters {
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$\\$\\{|\\$\\{([^${}]*)}|\\{\\{(?!\")([^{}]*)}}");

  /** A placeholder without a value, and where it first stands. */
  public record Unresolved(String name, Position at) {
    public String message() {
      return name.startsWith("env:")
          ? "The environment variable %s is not set. Set it and run again."
              .formatted(name.substring(4))
          : "The parameter '%s' has no value. Pass --param %s=VALUE, or set it in runtime_parameters."
              .formatted(name, name);
    }
  }

  /** Text after filling; it is not {@code resolved} while a placeholder remains in it. */
  public record Filled(String text, boolean resolved) {}

  private final Map<String, String> values;
  private final Map<String, String> environment;
  private final Problems problems;
  private final Map<String, Unresolved> unresolved = new LinkedHashMap<>();

  public Parameters(
      Map<String, String> values, Map<String, String> environment, Problems problems) {
    this.values = new HashMap<>(values);
    this.environment = environment;
    this.problems = problems;
  }

  public void define(String name, String value) {
    values.put(name, value);
  }

  public List<Unresolved> unresolved() {
    return List.copyOf(unresolved.values());
  }

  public Filled fill(Node.Scalar scalar) {
    return fill(scalar, false);
  }

  /** As {@link #fill}, but a value that lands between SQL quotes is escaped, so it stays text. */
  public Filled fillSql(Node.Scalar scalar) {
    return fill(scalar, true);
  }

  private Filled fill(Node.Scalar scalar, boolean sql) {
    String text = scalar.text();
    SqlText quotes = new SqlText(text);
    StringBuilder filled = new StringBuilder();
    boolean resolved = true;
    Matcher match = PLACEHOLDER.matcher(text);
    while (match.find()) {
      Optional<String> value = valueOf(match, scalar.at());
      resolved &= value.isPresent();
      String inserted =
          value
              .map(v -> sql ? SqlText.escape(v, quotes.quoteAt(match.start())) : v)
              .orElse(match.group());
      match.appendReplacement(filled, Matcher.quoteReplacement(inserted));
    }
    return new Filled(match.appendTail(filled).toString(), resolved);
  }

  private Optional<String> valueOf(Matcher match, Position at) {
    if (match.group().equals("$${")) {
      return Optional.of("${");
    }
    String name = (match.group(1) == null ? match.group(2) : match.group(1)).strip();
    if (match.group(1) == null) {
      if (!name.equals("dt")) {
        refuse(name, at);
        return Optional.empty();
      }
      name = "run_date";
    }
    String value = name.startsWith("env:") ? environment.get(name.substring(4)) : values.get(name);
    if (value == null) {
      unresolved.putIfAbsent(name, new Unresolved(name, at));
    }
    return Optional.ofNullable(value);
  }

  private void refuse(String name, Position at) {
    if (name.startsWith("secret:") || name.startsWith("table_ref:")) {
      problems.error(
          ProblemCode.UNSUPPORTED,
          at,
          "This release does not resolve {{ %s:... }}. Use ${name} or ${env:NAME}."
              .formatted(name.substring(0, name.indexOf(':'))));
    } else {
      problems.error(
          ProblemCode.INVALID_VALUE,
          at,
          "Unknown placeholder {{ %s }}. A parameter is written ${name}.".formatted(name));
    }
  }
}
