package io.contractforge.internal.run;

import io.contractforge.contract.internal.model.Source;
import io.contractforge.internal.delta.DeltaLogs;
import io.contractforge.internal.delta.Sessions;
import io.contractforge.internal.delta.TableVersion;
import io.contractforge.internal.support.Json;
import io.contractforge.internal.support.RunFailure;
import io.contractforge.internal.warehouse.Warehouse;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A stream's checkpoint folder: Spark's files, and a note of whose they are. Starting over deletes
 * nothing; it moves to a new subfolder, which one small write makes the current one.
 */
final class Checkpoint {
  private static final List<String> FIELDS =
      List.of(
          "checkpoint_location",
          "read.checkpoint_location",
          "progress_location",
          "read.progress_location",
          "state.location.path");

  /**
   * @param tableId of the table that the stream has loaded
   * @param replacing the batch that replaces the table's rows, until its run has ended well
   * @param refresh whether a full refresh has been asked for and has not ended
   */
  record Note(
      int format,
      String target,
      int restarts,
      @Nullable String tableId,
      @Nullable Long replacing,
      boolean refresh) {}

  private final RunContext run;
  private final Path root;
  private final Path file;
  private final Configuration hadoop;
  private Note note;

  /** Writes nothing. */
  Checkpoint(RunContext run) {
    this.run = run;
    Source source = run.contract().source();
    String target = run.contract().target().toString();
    String stateKey = run.contract().policy().stateKey();
    this.root =
        FIELDS.stream()
            .flatMap(field -> source.settings().text(field).stream())
            .findFirst()
            .map(given -> new Warehouse(source.resolve(given), run.spark()).locate("."))
            .orElseGet(
                () ->
                    new Path(
                        run.controlFolder(),
                        ".checkpoints/"
                            + target
                            + "/"
                            + stateKey.replaceAll("\\W", "_")
                            + "-"
                            + DigestUtils.sha256Hex(stateKey).substring(0, 8)));
    this.file = new Path(root, "contractforge.json");
    this.hadoop = Sessions.hadoop(run.spark());
    this.note = read().orElse(new Note(1, target, 0, null, null, false));
    if (!note.target().equalsIgnoreCase(target)) {
      throw new RunFailure(
          RunFailure.Kind.STATE,
          "The checkpoint at %s belongs to %s, so this target would miss what that one has read. Give it its own 'checkpoint_location'."
              .formatted(root, note.target()));
    }
  }

  Path root() {
    return root;
  }

  /** Where Spark keeps the stream's progress now. */
  Path folder() {
    return note.restarts() == 0 ? root : new Path(root, "restart-" + note.restarts());
  }

  /** The number of the last micro-batch that is done. */
  OptionalLong lastBatch() {
    try {
      return Stream.of(root.getFileSystem(hadoop).listStatus(new Path(folder(), "commits")))
          .map(entry -> entry.getPath().getName())
          .filter(name -> name.matches("\\d+"))
          .mapToLong(Long::parseLong)
          .max();
    } catch (FileNotFoundException e) {
      return OptionalLong.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Takes the folder for this target, afresh for a refresh or for a table that has been dropped.
   */
  void claim(boolean refresh, Consumer<String> warn) {
    boolean dropped = note.tableId() != null && !Optional.of(note.tableId()).equals(tableId());
    if (dropped) {
      warn.accept(
          "The target is not the table that the checkpoint was made for, so the stream starts over.");
    }
    if (refresh || dropped) {
      restart(refresh);
    } else {
      save(note);
    }
  }

  void restart(boolean refresh) {
    save(new Note(1, note.target(), note.restarts() + 1, null, null, refresh));
  }

  boolean isRefreshing() {
    return note.refresh();
  }

  /**
   * Whether this is the first batch since a run last ended well. A batch that is played again gets
   * the same answer.
   */
  boolean isFirst(long batch) {
    if (note.replacing() == null) {
      save(new Note(1, note.target(), note.restarts(), note.tableId(), batch, note.refresh()));
    }
    return Objects.equals(note.replacing(), batch);
  }

  /** Notes the table before Spark notes the batch as done. */
  void loaded() {
    if (note.tableId() == null) {
      save(
          new Note(
              1,
              note.target(),
              note.restarts(),
              tableId().orElse(null),
              note.replacing(),
              note.refresh()));
    }
  }

  void ended() {
    if (note.replacing() != null) {
      save(new Note(1, note.target(), note.restarts(), note.tableId(), null, false));
    }
  }

  private Optional<String> tableId() {
    return DeltaLogs.latest(run.spark(), run.target()).map(TableVersion::id);
  }

  private Optional<Note> read() {
    try (InputStream in = file.getFileSystem(hadoop).open(file)) {
      return Optional.of(
          Json.read(new String(in.readAllBytes(), StandardCharsets.UTF_8), Note.class));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void save(Note next) {
    Sessions.replaceFile(run.spark(), file, Json.write(next));
    note = next;
  }
}
