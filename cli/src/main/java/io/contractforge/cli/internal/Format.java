package io.contractforge.cli.internal;

/** How a command prints its result. */
enum Format {
  TEXT,
  JSON
}
