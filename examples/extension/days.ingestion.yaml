source: {type: calendar, from: 2031-03-03, days: "${days}"}
runtime_parameters: {days: 7}
target: {schema: reference, table: working_days}
mode: insert_new
merge_keys: [day]
quality_rules:
  custom:
    working_day: {type: weekday, column: day, severity: quarantine}
