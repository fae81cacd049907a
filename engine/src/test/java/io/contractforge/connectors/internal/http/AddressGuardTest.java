package io.contractforge.connectors.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.contractforge.Api;
import io.contractforge.ContractForge;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AddressGuardTest {
  @Test
  void aRedirectIsCheckedBeforeItIsFollowed() {
    AtomicInteger checks = new AtomicInteger();
    ContractForge forge =
        Api.forgeWith(
            new HttpFileSource(new AddressGuard(address -> checks.incrementAndGet() > 1)));
    try (Api api = new Api().on("/a", Api.answer(302, "", "Location", "/b")).on("/b", "id\n1\n")) {
      assertThatThrownBy(
              () ->
                  forge.ingest(
                      Map.of(
                          "target_table",
                          "guarded",
                          "dry_run",
                          true,
                          "source",
                          Map.of("type", "http_csv", "url", api.url("/a")))))
          .hasMessageContaining("/b is a link-local address");
      assertThat(api.asked()).containsExactly("/a");
    }
  }
}
