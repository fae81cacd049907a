package io.contractforge.contract;

/** The kinds of problem that validation reports. A name keeps its meaning; more may be added. */
public enum ProblemCode {
  /** The file is missing, unreadable or not in a supported encoding. */
  UNREADABLE,
  /** The text is not well-formed YAML or JSON. */
  SYNTAX,
  /** The file is too large, too deep or has too many aliases. */
  LIMIT,
  /** A mapping holds the same key twice. */
  DUPLICATE_KEY,
  /** A key is not a field of its block. */
  UNKNOWN_FIELD,
  /** A required field is absent. */
  MISSING_FIELD,
  /** A value has the wrong form, such as a list where a number belongs. */
  WRONG_TYPE,
  /** A value has the right form but is not allowed. */
  INVALID_VALUE,
  /** A SQL expression, query or type does not parse. */
  INVALID_SQL,
  /** Two fields contradict each other. */
  CONFLICT,
  /** The contract is valid, but this release refuses to run it. */
  UNSUPPORTED,
  /** A field is valid but changes nothing here. */
  NO_EFFECT,
  /** The contract is valid but probably does not do what its author meant. */
  SUSPICIOUS
}
