package io.contractforge;

import static io.contractforge.Api.answer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.contractforge.result.RunResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpSourceTest {
  private static final List<String> TWO = List.of("{'id':1}", "{'id':2}");

  private final Api api = new Api();
  private final Table table = new Table();

  @AfterEach
  void stop() {
    api.close();
  }

  private Table rest(String fields) {
    return source("rest_api", fields);
  }

  private Table source(String type, String fields) {
    return table.source(
        "{type: %s, url: '%s', read: {retry_backoff_seconds: 0, source_complete: true}, %s}"
            .formatted(type, api.url("/r"), fields));
  }

  @Test
  void pagesAreTurnedUntilAnEmptyOne() {
    api.on("/r?q=a%26b%20c&p=0", "{'d':[{'id':1}]}")
        .on("/r?q=a%26b%20c&p=1", "{'d':{'id':2}}")
        .on("/r?q=a%26b%20c&p=2", "{}");

    assertThat(
            rest("request: {params: {q: 'a&b c'}}, response: {records_path: d}, pagination: {type: page, page_param: p, start_page: 0}")
                .preview())
        .isEqualTo(TWO);
  }

  @Test
  void anOffsetAdvancesByTheRecordsThatCame() {
    api.on("/r?offset=0&limit=5", "[{'id':1}]")
        .on("/r?offset=1&limit=5", "[{'id':2}]")
        .on("/r?offset=2&limit=5", "[]");

    assertThat(rest("pagination: {type: offset, page_size: 5}, limits: {max_pages: 2}").preview())
        .isEqualTo(TWO);
  }

  @Test
  void aCursorSurvivesAnEmptyPageAndKeepsItsDigits() {
    api.on("/r", "{'m':{'next':8000000000000000001},'d':[{'id':1}]}")
        .on("/r?cursor=8000000000000000001", "{'d':[],'m':{'next':'a+b='}}")
        .on("/r?cursor=a%2Bb%3D", "{'d':[{'id':2}],'m':{'next':''}}");

    assertThat(
            rest("response: {records_path: $.d}, pagination: {type: cursor, next_cursor_path: $.m.next}")
                .preview())
        .isEqualTo(TWO);
  }

  @Test
  void aNextLinkKeepsTheKeyAtHomeAndLosesAllElsewhere() {
    try (Api other = new Api().on("/last", "{'d':[{'id':2}],'next':null}")) {
      api.on("/r", "{'d':[{'id':1}],'next':'?page=2'}")
          .on("/r?page=2&api_key=k123", "{'d':[],'next':'" + other.url("/last") + "'}");
      rest(
          "request: {params: {api_key: k123, since: 1}, headers: {X-Own: 1}}, auth: {type: api_key, value: v123}, response: {records_path: d}, pagination: {type: next_url, next_url_path: next}");

      assertThat(table.preview()).isEqualTo(TWO);
      assertThat(api.header("X-Api-Key")).containsExactly("v123", "v123");
      assertThat(other.asked()).containsExactly("/last");
      assertThat(other.requests.get(0).headers()).doesNotContainKeys("X-api-key", "X-own");
    }
  }

  @Test
  void aLinkHeaderEndsAtItself() {
    api.on(
            "/r",
            answer(
                200,
                "[{'id':1}]",
                "Link",
                "</r?a,b>; title=\"x, y\"; rel=\"last next\", </r>; rel=first"))
        .on("/r?a,b", answer(200, "[{'id':2}]", "Link", "</r?a,b>; rel=next"));

    assertThat(
            rest("pagination: {type: link_header}, auth: {type: basic, user: jo, password: 'pä:ss'}")
                .preview())
        .isEqualTo(TWO);
    assertThat(api.header("Authorization")).containsOnly("Basic am86cMOkOnNz");
  }

  @Test
  void faultsAreRetriedAndNoHalfPageIsKept() {
    api.on(
        "/r",
        answer(429, "", "Retry-After", "1"),
        Api.cutShort("[{\"id\":7},", false),
        answer(503, ""),
        answer(200, "[{'id':1},{'id':2}]"));
    Instant start = Instant.now();

    assertThat(
            rest("limits: {retry_attempts: 4}, auth: {type: bearer_token, token: t123}").preview())
        .isEqualTo(TWO);
    assertThat(Instant.now()).isAfter(start.plusSeconds(1));
    assertThat(api.header("Authorization")).hasSize(4).containsOnly("Bearer t123");
  }

  @Test
  void anExpiredTokenIsRenewedOnce() {
    api.on(
            "/token",
            answer(200, "{'access_token':'first'}"),
            answer(200, "{'access_token':'second'}"))
        .on("/r", answer(401, ""), answer(200, "[{'id':1},{'id':2}]"), answer(401, "bad second"));
    rest(
        "auth: {type: oauth_client_credentials, token_url: '"
            + api.url("/token")
            + "', client_id: me, client_secret: 's&cret', scopes: [a, b]}");

    assertThat(table.preview()).isEqualTo(TWO);
    assertThat(api.requests.get(0).body())
        .isEqualTo("grant_type=client_credentials&client_id=me&client_secret=s%26cret&scope=a%20b");
    assertThat(api.header("Authorization"))
        .containsExactly("null", "Bearer first", "null", "Bearer second");
    assertThat(table.failure()).contains("401: bad ***REDACTED***", "source.auth");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      {'d':[{'id':1}],'n':'a'}    # pagination: {type: cursor, next_cursor_path: n}             # repeats an earlier cursor
      {'d':[{'id':1}]}            # pagination: {type: page}                                    # the same page again
      {'d':[{'id':1}]}            # pagination: {type: page, max_pages: 2}                      # limits.max_pages
      {'d':[{'id':1},{'id':2}]}   # limits: {max_records: 1}                                    # limits.max_records
      {'d':[{'id':1}]}            # limits: {max_bytes: 9}                                      # limits.max_page_bytes
      {'d':[{'id':1}]}            # pagination: {type: page}, limits: {max_total_bytes: 20}     # limits.max_total_bytes
      {'d':[{'id':1}]             # name: cut                                                   # is cut short
      {'error':'slow down'}       # name: error                                                 # slow down
      {'d':[],'n':'ftp://h/'}     # pagination: {type: next_url, next_url_path: n}              # not http or https
      """)
  void aReadThatIsNotWholeLoadsNothing(String body, String fields, String message) {
    api.on("/r", body);

    assertThat(rest("response: {records_path: d}, " + fields).failure()).contains(message);
  }

  @Test
  void aServerThatStallsOrLoopsFailsTheRun() {
    api.on("/r", Api.cutShort("[", true));
    assertThat(rest("limits: {timeout_seconds: 0.3, retry_attempts: 2}").failure())
        .contains("each of 2 tries", "timeout_seconds");
    api.on("/r", answer(307, "", "Location", "/r"));
    assertThat(rest("name: loop").failure()).contains("more than 5 times");
    api.on("/r", answer(206, "[]"));
    assertThat(table.failure()).contains("answered 206");
  }

  @Test
  void aTruncatedOrMisaddressedReadIsNoWholeDataset() {
    api.on("/r", "{'d':[{'id':1}]}");
    RunResult result =
        rest("response: {records_path: d}, pagination: {type: page}, limits: {max_pages: 1, on_max_pages: truncate}")
            .dryRun();

    assertThat(result.rowsRead()).isEqualTo(1);
    assertThat(Table.metric(result, "source_complete")).isEqualTo("false");
    assertThat(table.contract("mode: snapshot\nmerge_keys: id").failure())
        .contains("not read whole", "max_pages");
    assertThat(rest("response: {records_path: items}").contract("mode: overwrite").failure())
        .contains("nothing at items");
    assertThat(table.contract("").dryRun().warnings())
        .anyMatch(warning -> warning.contains("nothing at items"));
  }

  @Test
  void theWatermarkIsSentAndItsRowIsNotLoadedTwice() {
    api.on(
        "/r",
        answer(200, "[{'id':1,'at':10}]"),
        answer(200, "[{'id':1,'at':10},{'id':2,'at':10}]"),
        answer(204, ""));
    rest("request: {method: POST, json: {size: 5, zip: '5', all: true, x: null}}, incremental: {initial_value: 0, watermark_param: since, watermark_header: X-Since, watermark_body_field: from}")
        .contract("watermark_columns: at");

    assertThat(
            List.of(
                table.run().rowsWritten(), table.run().rowsWritten(), table.run().rowsWritten()))
        .containsExactly(1L, 1L, 0L);
    assertThat(api.asked()).containsExactly("/r?since=0", "/r?since=10", "/r?since=10");
    assertThat(api.header("X-Since")).containsExactly("0", "10", "10");
    assertThat(api.requests.get(1).body())
        .isEqualTo("{\"size\":5,\"zip\":\"5\",\"all\":true,\"x\":null,\"from\":10}");
  }

  @Test
  void rawPagesAndBareValuesBecomeRows() {
    api.on("/r", "[1, 2.50]");

    assertThat(
            rest("response: {mode: raw, raw_column: body}, pagination: {type: page, max_pages: 2}")
                .preview())
        .containsExactly(
            "{'body':'[1, 2.50]','response_page_number':1}",
            "{'body':'[1, 2.50]','response_page_number':2}");
    assertThat(rest("name: values").preview()).containsExactly("{'value':1.0}", "{'value':2.5}");
  }

  @Test
  void aFileIsReadAsALocalOneAndItsCopyRemoved() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write("Cities\n\nid;city\n1;Łódź\n".getBytes("ISO-8859-2"));
    }
    api.on("/r", answer(302, "", "Location", "/f"))
        .on(
            "/f",
            answer(
                200,
                packed.toByteArray(),
                "Content-Type",
                "text/csv; charset=ISO-8859-2",
                "Content-Encoding",
                "gzip"));
    table.source(
        "{type: http_csv, url: '%s', read: {file_name_column: f, staging_path: '%s'}}"
            .formatted(api.url("/r?k=1"), table.folder.resolve("stage")));

    assertThat(table.preview())
        .containsExactly("{'id':'1','city':'Łódź','f':'" + api.url("/r") + "'}");
    assertThat(table.folder.resolve("stage")).isEmptyDirectory();
  }

  @Test
  void aFileMayBeNarrowedLimitedOrNoFileAtAll() {
    api.on("/r", "{'a':[{'b':[{'id':1},{'id':2}]}]}");
    assertThat(source("http_json", "response: {records_path: '$.a[0].b'}").preview())
        .isEqualTo(TWO);
    api.on("/r", "id\n1\n2\n");
    assertThat(source("http_file", "format: csv, limits: {max_records: 1}").failure())
        .contains("max_records");
    api.on("/r", "<!DOCTYPE html>\n<html>Log in");
    assertThat(table.failure()).contains("a web page");
  }

  @Test
  void aKeyThatTheContractSpellsOutIsHiddenEvenIfNothingIsRead() {
    RunResult result =
        rest("auth: {type: api_key, value: spelt-out}, name: '${missing}'")
            .run(RunOptions.defaults().raiseOnFailure(false));

    assertThat(result.toMap().toString())
        .contains("written out in the contract")
        .doesNotContain("spelt-out");
  }

  @Test
  void aWaitingUserHearsOfEachPage() {
    api.on("/r", "[{'id':1},{'id':2}]");
    List<String> heard = new CopyOnWriteArrayList<>();
    rest("name: n").run(RunOptions.defaults().dryRun(true).progress(heard::add));

    assertThat(heard).contains("fetched 2 records in 1 pages", "read 2 rows", "writing 2 rows");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
      limits: {max_pagse: 3}                                 # Did you mean 'max_pages'
      limits: {max_pages: many}                              # whole number
      auth: {token: x}                                       # source.auth.type
      pagination: {type: cursor}                             # next_cursor_path
      response: {mode: raw}, pagination: {type: page}        # max_pages
      response: {records_path: "$.a[*]"}                     # a path such as
      incremental: {watermark_body_field: f}                 # request.json
      request: {url: "ftp://h"}                              # differs from
      request: GET                                           # must be a mapping
      """)
  void mistakesAreFoundBeforeAnyRequest(String fields, String message) {
    assertThatThrownBy(() -> rest(fields).plan()).hasMessageContaining(message);
  }
}
