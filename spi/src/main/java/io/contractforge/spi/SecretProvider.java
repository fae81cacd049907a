package io.contractforge.spi;

import java.util.Optional;

/**
 * Looks up the secrets that a source names as <code>{{ secret:scope/key }}</code>. Register one on
 * the builder, or list it in {@code META-INF/services}. It is asked when a run reads, never in
 * validation.
 */
@FunctionalInterface
public interface SecretProvider {
  /** Returns the secret, or nothing to let the next provider or the environment answer. */
  Optional<String> secret(String scope, String key);
}
