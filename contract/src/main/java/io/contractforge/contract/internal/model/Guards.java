package io.contractforge.contract.internal.model;

import org.jspecify.annotations.Nullable;

/** Limits on how much one run may change. */
public record Guards(
    boolean allowEmpty,
    @Nullable Double maxDeletedRatio,
    @Nullable Double maxChangedRatio,
    @Nullable Double maxQuarantinedRatio) {
  public static final Guards DEFAULT = new Guards(false, null, null, null);
  public static final Guards IGNORED = new Guards(true, null, null, null);
}
