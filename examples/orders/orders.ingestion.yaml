description: Orders of the web shop, one row for each order, in its latest state.
layer: silver
target: {catalog: main, schema: shop, table: orders}

source:
  type: csv
  path: data/orders-${day}.csv
  read:
    schema: >-
      order_id BIGINT, customer STRING, status STRING,
      amount DECIMAL(9, 2), updated_at TIMESTAMP
runtime_parameters:
  day: monday

transform:
  standardize:
    status: {trim: true, lower: true}

mode: upsert
merge_keys: [order_id]
watermark_columns: [updated_at]

on_quality_fail: quarantine
quality_rules:
  not_null: [customer]
  accepted_values:
    status: [open, paid, shipped, cancelled]
  expressions:
    - {name: positive_amount, expression: amount > 0, message: the amount is not positive}
