package io.contractforge.connectors.internal.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Reader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Spreads text files over Spark's tasks, each file whole in one, and streams their records. */
final class FileScan {
  private static final long TASK_BYTES = 128L << 20;
  private static final long OPENING_BYTES = 64L << 10;

  /** A file, and how to take records from its text. */
  interface Part<R> extends Serializable {
    TextFile source();

    Records<R> open(Reader text) throws IOException;
  }

  /** Gives one record a call, and then null. */
  @FunctionalInterface
  interface Records<R> {
    @Nullable R next() throws IOException;
  }

  /** Turns a record of a file into a value, or into null to leave it out. */
  @FunctionalInterface
  interface Mapper<P, R, T> extends Serializable {
    @Nullable T map(P part, R record);
  }

  private FileScan() {}

  static <R, P extends Part<R>, T> JavaRDD<T> scan(
      SparkSession spark, List<P> parts, Mapper<P, R, T> mapper) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    Broadcast<SerializableConfiguration> hadoop =
        context.broadcast(new SerializableConfiguration(context.hadoopConfiguration()));
    List<List<P>> tasks = pack(parts, context.defaultParallelism());
    // The parts travel in the closure. An accumulator in a partition's data would never report
    // back.
    return context
        .parallelize(IntStream.range(0, tasks.size()).boxed().toList(), Math.max(1, tasks.size()))
        .flatMap(task -> tasks.get(task).iterator())
        .flatMap(part -> new Cursor<>(part, mapper, hadoop.value().value()));
  }

  private static <P extends Part<?>> List<List<P>> pack(List<P> parts, int cores) {
    long total = parts.stream().mapToLong(FileScan::cost).sum();
    long perTask = Math.min(TASK_BYTES, Math.max(16 * OPENING_BYTES, total / cores));
    List<List<P>> tasks = new ArrayList<>();
    long filled = perTask;
    for (P part : parts) {
      if (filled >= perTask) {
        tasks.add(new ArrayList<>());
        filled = 0;
      }
      tasks.get(tasks.size() - 1).add(part);
      filled += cost(part);
    }
    return tasks;
  }

  private static long cost(Part<?> part) {
    return part.source().file().size() + OPENING_BYTES;
  }

  /** Reads one file inside a task, and closes it at its end or at the task's. */
  private static final class Cursor<R, P extends Part<R>, T> implements Iterator<T> {
    private final P part;
    private final Mapper<P, R, T> mapper;
    private final Configuration hadoop;
    private @Nullable Reader text;
    private @Nullable Records<R> records;
    private @Nullable T ahead;

    Cursor(P part, Mapper<P, R, T> mapper, Configuration hadoop) {
      this.part = part;
      this.mapper = mapper;
      this.hadoop = hadoop;
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> close());
      try {
        text = part.source().open(hadoop);
        records = part.open(text);
      } catch (IOException e) {
        throw part.source().unreadable(e, hadoop);
      }
    }

    @Override
    public boolean hasNext() {
      try {
        while (ahead == null && records != null) {
          R record = records.next();
          if (record == null) {
            close();
          } else {
            ahead = mapper.map(part, record);
          }
        }
        return ahead != null;
      } catch (IOException e) {
        throw part.source().unreadable(e, hadoop);
      }
    }

    @Override
    public T next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      T value = requireNonNull(ahead);
      ahead = null;
      return value;
    }

    private void close() {
      Reader open = text;
      text = null;
      records = null;
      try {
        if (open != null) {
          open.close();
        }
      } catch (IOException e) {
        throw part.source().file().unreadable(e);
      }
    }
  }
}
