package io.contractforge.contract.internal.field;

import java.util.ArrayList;
import java.util.List;

/** Walks SQL text from left to right, knowing when it is inside quotes, a comment or brackets. */
public final class SqlText {
  private static final char NONE = 0;

  private final String text;
  private int next;
  private char quote = NONE;
  private int brackets;

  SqlText(String text) {
    this.text = text;
  }

  /** Splits at the commas that stand outside quotes and brackets. */
  public static List<String> splitAtCommas(String text) {
    SqlText walk = new SqlText(text);
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int i = text.indexOf(','); i >= 0; i = text.indexOf(',', i + 1)) {
      if (walk.quoteAt(i) == NONE && walk.brackets == 0 && walk.next == i) {
        parts.add(text.substring(start, i));
        start = i + 1;
      }
    }
    parts.add(text.substring(start));
    return parts;
  }

  /** How deep the brackets outside quotes and comments go. */
  static int depth(String text) {
    SqlText walk = new SqlText(text);
    int deepest = 0;
    for (int i = 1; i <= text.length(); i++) {
      walk.quoteAt(i);
      deepest = Math.max(deepest, walk.brackets);
    }
    return deepest;
  }

  public static String identifier(String name) {
    return "`" + escape(name, '`') + "`";
  }

  public static String literal(String text) {
    return "'" + escape(text, '\'') + "'";
  }

  static String escape(String value, char quote) {
    return switch (quote) {
      case NONE -> value;
      case '`' -> value.replace("`", "``");
      default -> value.replace("\\", "\\\\").replace(String.valueOf(quote), "\\" + quote);
    };
  }

  /** The quote that is open at an index, or 0. Indexes must not go backwards. */
  char quoteAt(int index) {
    while (next < index) {
      char c = text.charAt(next++);
      if (quote != NONE) {
        if (c == '\\' && quote != '`') {
          next++;
        } else if (c == quote) {
          quote = NONE;
        }
      } else if (c == '\'' || c == '"' || c == '`') {
        quote = c;
      } else if (c == '(' || c == '[') {
        brackets++;
      } else if (c == ')' || c == ']') {
        brackets--;
      } else if (text.startsWith("--", next - 1)) {
        skipPast("\n");
      } else if (text.startsWith("/*", next - 1)) {
        skipPast("*/");
      }
    }
    return quote;
  }

  private void skipPast(String end) {
    int found = text.indexOf(end, next);
    next = found < 0 ? text.length() : found + end.length();
  }
}
