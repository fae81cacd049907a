package io.contractforge.contract.internal.model;

import io.contractforge.contract.Position;

/** A SQL expression, query or type from a contract, with the field and the place that hold it. */
public record Sql(String text, String field, Position at) {}
