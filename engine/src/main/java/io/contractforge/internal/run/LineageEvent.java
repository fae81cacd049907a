package io.contractforge.internal.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.contractforge.contract.internal.model.Contract;
import io.contractforge.contract.internal.model.RunPolicy;
import io.openlineage.client.OpenLineage;
import java.net.URI;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/** Describes a run's ending as an OpenLineage event. */
record LineageEvent(Ending end, RunPolicy.Lineage settings, Instant now) {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .addModule(new JavaTimeModule())
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
          .build();

  String namespace() {
    return Objects.requireNonNullElse(
        settings.namespace(), "contractforge://" + end.contract.target().catalog());
  }

  JsonNode json() {
    OpenLineage model =
        new OpenLineage(URI.create(settings.producer().replaceAll("[^\\w:/?#@=&.~-]", "_")));
    Contract contract = end.contract;
    return JSON.valueToTree(
        model
            .newRunEventBuilder()
            .eventType(
                end.failure == null
                    ? OpenLineage.RunEvent.EventType.COMPLETE
                    : OpenLineage.RunEvent.EventType.FAIL)
            .eventTime(now.atZone(ZoneOffset.UTC))
            .run(
                model.newRun(
                    UUID.fromString(end.run.runId()),
                    model
                        .newRunFacetsBuilder()
                        .processing_engine(
                            model
                                .newProcessingEngineRunFacetBuilder()
                                .name("spark")
                                .version(end.run.spark().version())
                                .build())
                        .put("contractforge", own(model))
                        .build()))
            .job(
                model
                    .newJobBuilder()
                    .namespace(namespace())
                    .name(
                        String.join(
                            ".", contract.labels().layer(), contract.target().table(), end.mode()))
                    .build())
            .inputs(
                List.of(
                    model
                        .newInputDatasetBuilder()
                        .namespace(namespace())
                        .name(end.sourceLabel())
                        .build()))
            .outputs(
                List.of(
                    model
                        .newOutputDatasetBuilder()
                        .namespace(namespace())
                        .name(contract.target().toString())
                        .facets(
                            model
                                .newDatasetFacetsBuilder()
                                .schema(
                                    end.facts
                                        .state
                                        .table()
                                        .map(table -> schema(model, table.schema()))
                                        .orElse(null))
                                .build())
                        .outputFacets(
                            model
                                .newOutputDatasetOutputFacetsBuilder()
                                .outputStatistics(
                                    model
                                        .newOutputStatisticsOutputDatasetFacetBuilder()
                                        .rowCount(end.facts.counters.written())
                                        .build())
                                .build())
                        .build()))
            .build());
  }

  private OpenLineage.RunFacet own(OpenLineage model) {
    OpenLineage.RunFacet facet = model.newRunFacet();
    Map<String, Object> fields = facet.getAdditionalProperties();
    fields.put("mode", end.mode());
    fields.put("layer", end.contract.labels().layer());
    fields.put("rowsRead", end.facts.counters.read());
    fields.put("rowsWritten", end.facts.counters.written());
    end.facts.versionBefore.ifPresent(version -> fields.put("deltaVersionBefore", version));
    end.facts.versionAfter.ifPresent(version -> fields.put("deltaVersionAfter", version));
    fields.put("operationMetrics", end.facts.operationMetrics);
    fields.put("startedAt", end.startedAt.toString());
    fields.put("finishedAt", now.toString());
    return facet;
  }

  private static OpenLineage.SchemaDatasetFacet schema(OpenLineage model, StructType columns) {
    return model.newSchemaDatasetFacet(
        Stream.of(columns.fields())
            .map(
                field ->
                    model
                        .newSchemaDatasetFacetFieldsBuilder()
                        .name(field.name())
                        .type(field.dataType().simpleString())
                        .build())
            .toList());
  }
}
