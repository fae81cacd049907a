package io.contractforge.contract.internal.document;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the name that a misspelt one was meant to be. */
public final class Suggestions {
  private static final int MOST_LISTED = 12;

  private Suggestions() {}

  /** A sentence that names the nearest candidate or, failing that, lists them. */
  public static String hint(String given, Collection<String> candidates) {
    return nearest(given, candidates)
        .map(name -> "Did you mean '" + name + "'?")
        .orElseGet(() -> choices(candidates));
  }

  public static Optional<String> nearest(String given, Collection<String> candidates) {
    String typed = given.toLowerCase(Locale.ROOT);
    int tolerance = Math.min(3, Math.max(1, typed.length() / 3));
    String best = null;
    for (String candidate : candidates) {
      if (Math.abs(candidate.length() - typed.length()) <= tolerance) {
        int distance = distance(typed, candidate.toLowerCase(Locale.ROOT));
        if (distance <= tolerance) {
          best = candidate;
          tolerance = distance - 1;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  private static String choices(Collection<String> candidates) {
    if (candidates.isEmpty()) {
      return "There is none to choose from.";
    }
    String listed = candidates.stream().limit(MOST_LISTED).collect(joining(", "));
    int more = candidates.size() - MOST_LISTED;
    return "Choose from: " + listed + (more > 0 ? " and " + more + " more." : ".");
  }

  /** Edit distance in which swapping two neighbours is one edit. */
  private static int distance(String a, String b) {
    int[] twoBack = new int[b.length() + 1];
    int[] previous = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int[] row = new int[b.length() + 1];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int substitute = previous[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        row[j] = Math.min(substitute, Math.min(previous[j], row[j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          row[j] = Math.min(row[j], twoBack[j - 2] + 1);
        }
      }
      twoBack = previous;
      previous = row;
    }
    return previous[b.length()];
  }
}
