package io.contractforge.internal.support;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps secrets out of results and control tables. */
public final class Redaction {
  private static final String MASK = "***REDACTED***";
  private static final int SHORTEST_SECRET = 4;
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i)authorization|password|passphrase|secret|token|key|credential|private|sas|session|signature|connection_?string|jaas|cookie");

  /**
   * Of the keys that are masked, those whose values are certainly secrets, wherever they turn up.
   */
  private static final Pattern CERTAIN_KEY =
      Pattern.compile("(?i)authorization|password|passphrase|secret|token|api_?key|credential");

  private static final List<Pattern> AFTER_PREFIX =
      List.of(
          Pattern.compile("(\\b(?:[Bb]earer|BEARER|Basic) )[\\w.~+/=-]{8,}"),
          Pattern.compile("()\\{\\{\\s*secret:[^{}]*}}"),
          Pattern.compile("(://)[^/\\s:@]+:[^/\\s@]+(?=@)"),
          Pattern.compile(
              "(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----"),
          Pattern.compile(
              "(?i)((?:password|passwd|\\bpwd|token|secret|api_?key|authorization|credential|\\bsig|signature|\\bsas|private_key|passphrase|sharedaccesskey|connection_string|(?<=[?&])code)[\"']?\\s?(?:=|:(?! in \\d))\\s?[\"']?)[^\\s\"'&;,)]+"));

  private final List<String> secrets;

  /** Hides only what looks like a secret. */
  public Redaction() {
    this(Set.of());
  }

  /**
   * Also hides, wherever they appear, the known secrets and the values that these settings hold
   * under secret keys.
   */
  public Redaction(Set<String> known, JsonNode... settings) {
    Set<String> found = new HashSet<>();
    known.stream()
        .filter(secret -> !secret.isEmpty())
        .forEach(
            secret ->
                found.addAll(
                    List.of(secret, java.net.URLEncoder.encode(secret, StandardCharsets.UTF_8))));
    Stream.of(settings).forEach(each -> collect(each, false, found));
    secrets = found.stream().sorted(Comparator.comparingInt(String::length).reversed()).toList();
  }

  private static void collect(JsonNode node, boolean secret, Set<String> found) {
    if (node.isObject()) {
      node.properties()
          .forEach(
              member ->
                  collect(
                      member.getValue(),
                      secret || CERTAIN_KEY.matcher(member.getKey()).find(),
                      found));
    } else if (secret && node.asText().length() >= SHORTEST_SECRET) {
      found.add(node.asText());
    }
  }

  public String text(String text) {
    String redacted = text;
    for (String secret : secrets) {
      redacted = redacted.replace(secret, MASK);
    }
    for (Pattern pattern : AFTER_PREFIX) {
      redacted = pattern.matcher(redacted).replaceAll("$1" + MASK);
    }
    return redacted;
  }

  /** A copy of settings in which secret keys have no values, and the other values are redacted. */
  public JsonNode settings(JsonNode node) {
    if (node.isObject()) {
      com.fasterxml.jackson.databind.node.ObjectNode copy = Json.object();
      node.properties()
          .forEach(
              member ->
                  copy.set(
                      member.getKey(),
                      SECRET_KEY.matcher(member.getKey()).find()
                          ? Json.tree(MASK)
                          : settings(member.getValue())));
      return copy;
    }
    if (node.isArray()) {
      return Json.tree(node.valueStream().map(this::settings).toList());
    }
    return node.isTextual() ? Json.tree(text(node.asText())) : node;
  }
}
