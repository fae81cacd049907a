package io.contractforge.connectors.internal.files;

import io.contractforge.contract.ProblemCode;
import io.contractforge.contract.Settings;
import io.contractforge.contract.SourceCheck;
import io.contractforge.spi.SourceException;
import io.contractforge.spi.SourceRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;

/** Finds the files of a source, once, so that every later step reads the same ones. */
final class FileListing {
  private static final String REGEX = "read.file_regex";
  private static final String SCOPE = "read.file_regex_scope";
  private static final String REGEX_RECURSIVE = "read.file_regex_recursive";
  private static final String MAX_LISTED = "read.file_regex_max_listed";
  static final List<String> FIELDS =
      List.of(
          "read.recursiveFileLookup",
          "read.pathGlobFilter",
          REGEX,
          SCOPE,
          REGEX_RECURSIVE,
          MAX_LISTED);

  private static final Pattern PARTITION = Pattern.compile("([^=]+)=(.*)");
  private static final Pattern ESCAPE = Pattern.compile("%([0-7][0-9A-Fa-f])");

  private record Found(FileStatus status, String relativePath, Map<String, String> partitions) {}

  private final SourceRequest request;
  private final Settings settings;
  private final Options options;
  private final FileSystem files;
  private final boolean recursive;
  private final List<Found> found = new ArrayList<>();
  private final List<String> passedFolders = new ArrayList<>();

  private FileListing(SourceRequest request, FileSystem files) {
    this.request = request;
    this.settings = request.source().settings();
    this.options = Options.of(request.source());
    this.files = files;
    this.recursive =
        settings
            .flag(REGEX_RECURSIVE)
            .or(() -> options.flag("recursiveFileLookup"))
            .or(() -> settings.flag("read.recursiveFileLookup"))
            .orElse(false);
  }

  static void validate(SourceCheck check) {
    Settings settings = check.source().settings();
    if (!settings.text(SCOPE).orElse("filename").matches("(?i)filename|relative_path")) {
      check.error(
          SCOPE, ProblemCode.INVALID_VALUE, "'source." + SCOPE + "' is relative_path or filename.");
    }
    try {
      settings.text(REGEX).filter(regex -> !regex.contains("${")).ifPresent(Pattern::compile);
    } catch (PatternSyntaxException e) {
      check.error(
          REGEX,
          ProblemCode.INVALID_VALUE,
          "'source." + REGEX + "' is not a regular expression: " + e.getDescription() + ".");
    }
    settings.flag(REGEX_RECURSIVE);
    settings.flag("read.recursiveFileLookup");
    settings.number(MAX_LISTED);
  }

  /** The source's files in the order of their paths; at least one. */
  static List<InputFile> list(SourceRequest request, Reach reach) {
    Path path = reach.path();
    try {
      return new FileListing(request, path.getFileSystem(reach.hadoop())).list(path);
    } catch (IOException | IllegalArgumentException e) {
      throw new SourceException(
          "Cannot list %s: %s. Check 'source.path', and the permissions or credentials for it."
              .formatted(InputFile.display(path), e.getMessage()),
          e);
    }
  }

  private List<InputFile> list(Path path) throws IOException {
    boolean literal = files.exists(path);
    FileStatus[] roots =
        literal ? new FileStatus[] {files.getFileStatus(path)} : files.globStatus(path);
    for (FileStatus root : roots == null ? new FileStatus[0] : roots) {
      if (literal || !isHidden(root)) {
        visit(root, root.isDirectory() ? "" : root.getPath().getName(), Map.of());
      }
    }
    List<Found> kept = matchingRegex(matchingGlob(found));
    if (kept.isEmpty()) {
      String remedy =
          !found.isEmpty()
              ? "Its %d file(s) fail 'pathGlobFilter' or 'file_regex'.".formatted(found.size())
              : passedFolders.isEmpty()
                  ? "Check 'source.path'; a relative path starts at the contract's file."
                  : "It holds only folders; set 'source.options.recursiveFileLookup: true' to read them.";
      throw new SourceException(
          "No file matches %s. %s".formatted(InputFile.display(path), remedy));
    }
    if (!passedFolders.isEmpty()) {
      request.warn(
          "%d folder(s) in the source, such as %s, were not read. Set 'source.options.recursiveFileLookup: true' to read them."
              .formatted(passedFolders.size(), passedFolders.get(0)));
    }
    request.metric("files_read", kept.size());
    List<InputFile> inputs = new ArrayList<>();
    kept.stream()
        .sorted(Comparator.comparing(file -> file.status().getPath().toString()))
        .forEachOrdered(
            file ->
                inputs.add(
                    new InputFile(
                        inputs.size(),
                        file.status().getPath().toUri(),
                        InputFile.display(file.status().getPath()),
                        file.status().getLen(),
                        file.status().getModificationTime(),
                        file.partitions())));
    return inputs;
  }

  private void visit(FileStatus status, String relativePath, Map<String, String> partitions)
      throws IOException {
    if (!status.isDirectory()) {
      found.add(new Found(status, relativePath, partitions));
      return;
    }
    for (FileStatus child : files.listStatus(status.getPath())) {
      String name = child.getPath().getName();
      String childPath = relativePath.isEmpty() ? name : relativePath + "/" + name;
      Matcher partition = PARTITION.matcher(name);
      if (name.equals("_delta_log")) {
        throw new SourceException(
            "%s is a Delta table, whose files include deleted rows. Read it with 'type: delta'."
                .formatted(InputFile.display(status.getPath())));
      } else if (child.isDirectory() && partition.matches() && !name.startsWith(".")) {
        Map<String, String> deeper = new LinkedHashMap<>(partitions);
        deeper.put(
            unescape(partition.group(1)),
            unescape(partition.group(2)).replace("__HIVE_DEFAULT_PARTITION__", ""));
        visit(child, childPath, deeper);
      } else if (!isHidden(child) && child.isDirectory() && !recursive) {
        passedFolders.add(childPath);
      } else if (!isHidden(child)) {
        visit(child, childPath, partitions);
      }
    }
  }

  private List<Found> matchingGlob(List<Found> candidates) throws IOException {
    Optional<String> glob =
        options.text("pathGlobFilter").or(() -> settings.text("read.pathGlobFilter"));
    if (glob.isEmpty()) {
      return candidates;
    }
    GlobFilter filter = new GlobFilter(glob.get());
    return candidates.stream().filter(file -> filter.accept(file.status().getPath())).toList();
  }

  private List<Found> matchingRegex(List<Found> candidates) {
    Optional<Pattern> regex = settings.text(REGEX).map(Pattern::compile);
    request.metric("file_regex_applied", regex.isPresent());
    if (regex.isEmpty()) {
      return candidates;
    }
    long most = settings.number(MAX_LISTED).orElse(10_000L);
    if (candidates.size() > most) {
      throw new SourceException(
          "The source has %d files, more than 'source.%s' (%d). Narrow 'source.path', or raise the limit."
              .formatted(candidates.size(), MAX_LISTED, most));
    }
    boolean byName = settings.text(SCOPE).orElse("").equalsIgnoreCase("filename");
    List<Found> matched =
        candidates.stream()
            .filter(
                file ->
                    regex
                        .get()
                        .matcher(byName ? file.status().getPath().getName() : file.relativePath())
                        .find())
            .toList();
    request.metric("file_regex", regex.get().pattern());
    request.metric("file_regex_scope", byName ? "filename" : "relative_path");
    request.metric("file_regex_recursive", recursive);
    request.metric("file_regex_max_listed", most);
    request.metric("files_listed", candidates.size());
    request.metric("files_matched", matched.size());
    return matched;
  }

  private static boolean isHidden(FileStatus status) {
    String name = status.getPath().getName();
    return name.startsWith(".") || name.startsWith("_") || name.startsWith("~$");
  }

  private static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
  }
}
