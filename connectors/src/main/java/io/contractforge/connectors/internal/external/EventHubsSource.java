package io.contractforge.connectors.internal.external;

import io.contractforge.connectors.internal.support.Fields;
import io.contractforge.spi.ConnectorInfo;
import java.util.Map;
import java.util.Set;

/** Reads Azure Event Hubs, through Microsoft's Spark connector. */
public final class EventHubsSource extends FormatSource {
  @Override
  public Set<String> names() {
    return Set.of("eventhubs_bounded", "eventhubs_available_now");
  }

  @Override
  Format format(String connector) {
    return new Format(
        "eventhubs",
        "org.apache.spark.sql.eventhubs.EventHubsSourceProvider",
        "com.microsoft.azure:azure-eventhubs-spark");
  }

  @Override
  ConnectorInfo summary(String connector) {
    return ConnectorInfo.of(
        "streaming",
        connector.endsWith("bounded")
            ? "The events of an event hub between two positions."
            : "The events of an event hub that no earlier run has read.",
        "connection_string",
        "event_hub_name");
  }

  @Override
  Mapping map(Fields fields, Map<String, String> options) {
    if (isStream(fields.source())) {
      mapStream(fields, options, "max_events_per_trigger", "maxEventsPerTrigger");
    }
    fields.warnIfLiteral("connection_string");
    options.put("eventhubs.connectionString", fields.required("connection_string"));
    options.put("eventhubs.name", fields.required("event_hub_name"));
    fields
        .textOrJson("starting_position")
        .ifPresent(position -> options.put("eventhubs.startingPosition", position));
    fields
        .textOrJson("ending_position")
        .ifPresent(position -> options.put("eventhubs.endingPosition", position));
    return new Mapping(options, null);
  }
}
