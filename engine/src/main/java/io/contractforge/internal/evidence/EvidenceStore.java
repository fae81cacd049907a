package io.contractforge.internal.evidence;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** The control tables of one schema. Safe to use from several threads and processes at once. */
public interface EvidenceStore {
  /**
   * Refuses tables that a newer release has written, and says whether they exist. Writes nothing.
   */
  boolean check();

  /** Creates the tables that do not exist. */
  void create();

  /** Adds rows, in one commit for each table, in the order in which the tables first appear. */
  void append(List<EvidenceRow> rows);

  /** The rows whose text columns have these values. */
  List<EvidenceRow> read(ControlTable table, Map<String, String> where);

  /** Replaces a target's state in one commit. {@code change} may be applied more than once. */
  void replaceState(String target, UnaryOperator<List<EvidenceRow>> change);

  /** Writes quarantine rows where no query sees them yet, and returns their name. */
  String stageQuarantine(Dataset<Row> rows);

  /**
   * Makes staged rows part of the quarantine, unless {@code sequence} has reached {@code number}.
   *
   * @return false if the staged files are gone
   */
  boolean publishQuarantine(String staged, String sequence, long number);

  /** Stores rows that a later run reads back, and returns their name. */
  String keep(Dataset<Row> rows);

  /** The rows stored under a name, unless they are gone. */
  Optional<Dataset<Row>> kept(String name, StructType columns);

  /** Deletes staged or kept rows that nothing refers to. */
  void discard(String name);
}
