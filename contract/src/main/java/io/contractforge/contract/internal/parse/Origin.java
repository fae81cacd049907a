package io.contractforge.contract.internal.parse;

import io.contractforge.contract.Position;
import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.internal.field.Reading;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a contract came from.
 *
 * @param directory where its relative paths start
 * @param hasDataset whether the caller passes the source
 */
public record Origin(Path directory, boolean hasDataset) {
  private static final String PROJECT = "project://";
  private static final Pattern URI_START = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]+:/.*");

  /** The path as a URI or an absolute path. */
  Optional<String> locate(String path, Position at, Reading reading) {
    try {
      if (path.startsWith(PROJECT)) {
        return projectRoot()
            .map(root -> root.resolve(path.substring(PROJECT.length())).normalize().toString())
            .or(
                () ->
                    reading.reject(
                        ProblemCode.INVALID_VALUE,
                        at,
                        "A project:// path needs a project.yaml in or above "
                            + directory
                            + ". Add one, or use a relative path."));
      }
      return Optional.of(
          URI_START.matcher(path).matches()
              ? path
              : directory.resolve(path).normalize().toString());
    } catch (InvalidPathException e) {
      return reading.reject(
          ProblemCode.INVALID_VALUE, at, "This is not a valid path: " + e.getReason() + ".");
    }
  }

  private Optional<Path> projectRoot() {
    return Stream.iterate(directory, Objects::nonNull, Path::getParent)
        .filter(
            folder ->
                Files.exists(folder.resolve("project.yaml"))
                    || Files.exists(folder.resolve("project.yml")))
        .findFirst();
  }
}
