ownership:
  business_owner: sales-operations
  technical_owner: data-platform
criticality: high
expected_frequency: daily
freshness_sla_minutes: 1440
