package io.contractforge.internal.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.contractforge.internal.quality.Verdict;
import io.contractforge.internal.schema.SchemaChange;
import io.contractforge.internal.state.Counters;
import io.contractforge.internal.state.Mark;
import io.contractforge.internal.state.TargetState;
import io.contractforge.internal.support.Json;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one attempt has established so far. It is recorded however the attempt ends. */
final class Facts {
  final Set<String> warnings = new LinkedHashSet<>();
  final ObjectNode sourceMetrics = Json.object();
  final Map<String, Boolean> sourceCapabilities = new LinkedHashMap<>();

  /** The target as the attempt last knew it: as recovered, and after a success with that run. */
  TargetState state = new TargetState(Optional.empty(), Map.of());

  OptionalLong versionBefore = OptionalLong.empty();
  OptionalLong versionAfter = OptionalLong.empty();
  @Nullable String skippedBy;
  @Nullable String explain;
  List<SchemaChange> schemaChanges = List.of();
  @Nullable Verdict verdict;
  Optional<Mark> watermarkPrevious = Optional.empty();
  Optional<Mark> watermarkCandidate = Optional.empty();
  Optional<Mark> watermarkCurrent = Optional.empty();
  Counters counters = Counters.NONE;
  boolean writeCommitted;
  Map<String, String> operationMetrics = Map.of();
  @Nullable Instant writeStarted;
  @Nullable Instant writeFinished;

  /** Files that the state refers to until it is saved, and not afterwards. */
  Optional<String> superseded = Optional.empty();

  void warn(String message) {
    warnings.add(message);
  }
}
