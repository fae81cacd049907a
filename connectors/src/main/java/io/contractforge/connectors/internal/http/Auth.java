package io.contractforge.connectors.internal.http;

import io.contractforge.connectors.internal.support.Fields;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How requests prove who sends them. */
sealed interface Auth {
  record None() implements Auth {}

  /** {@code secret} is the part of the value that no output may show. */
  record Header(String name, String prefix, String secret) implements Auth {}

  record ClientCredentials(URI tokenUrl, String clientId, String clientSecret, List<String> scopes)
      implements Auth {}

  static Auth read(Fields fields, Call call, boolean mayUseOauth) {
    List<String> types = new ArrayList<>(List.of("none", "bearer_token", "api_key", "basic"));
    if (mayUseOauth) {
      types.add("oauth_client_credentials");
    }
    if (fields.has("auth") && !fields.has("auth.type")) {
      fields.missing("auth", "'source.auth.type', one of " + String.join(", ", types));
    }
    fields.warnIfLiteral(
        "auth.token", "auth.value", "auth.key", "auth.password", "auth.client_secret");
    return switch (fields.choice(types, "auth.type").orElse("none")) {
      case "bearer_token" ->
          new Header("Authorization", "Bearer ", fields.required("auth.token").strip());
      case "api_key" ->
          new Header(
              fields
                  .parsed(
                      "a header's name", name -> Call.isSettable(name) ? name : null, "auth.header")
                  .orElse("X-Api-Key"),
              "",
              fields.required("auth.value", "auth.key").strip());
      case "basic" -> basic(fields.required("auth.username", "auth.user") + ":" + password(fields));
      case "oauth_client_credentials" ->
          new ClientCredentials(
              tokenUrl(fields, call),
              fields.required("auth.client_id"),
              fields.required("auth.client_secret"),
              Stream.concat(fields.list("auth.scope").stream(), fields.list("auth.scopes").stream())
                  .distinct()
                  .toList());
      default -> call.home().getUserInfo() == null ? new None() : basic(call.home().getUserInfo());
    };
  }

  /** Some services take a key as the user, and an empty password. */
  private static String password(Fields fields) {
    return fields.text("auth.password").orElseGet(() -> fields.required("auth.password"));
  }

  private static Auth basic(String userAndPassword) {
    return new Header(
        "Authorization",
        "Basic ",
        Base64.getEncoder().encodeToString(userAndPassword.getBytes(StandardCharsets.UTF_8)));
  }

  private static URI tokenUrl(Fields fields, Call call) {
    Optional<URI> given =
        fields.parsed("an http or https URL", text -> Urls.resolve(null, text), "auth.token_url");
    Optional<URI> ofTenant =
        fields.parsed(
            "a tenant's id or domain",
            id ->
                id.matches("[\\w.-]+")
                    ? URI.create("https://login.microsoftonline.com/" + id + "/oauth2/v2.0/token")
                    : null,
            "auth.tenant_id");
    if (!fields.has("auth.token_url") && !fields.has("auth.tenant_id")) {
      fields.missing("auth", "'source.auth.token_url' or 'source.auth.tenant_id'");
    }
    return given.or(() -> ofTenant).orElse(call.home());
  }
}
