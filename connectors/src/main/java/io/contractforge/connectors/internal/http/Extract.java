package io.contractforge.connectors.internal.http;

import com.fasterxml.jackson.core.JsonParser;
import io.contractforge.connectors.internal.files.FileFormats;
import io.contractforge.connectors.internal.files.JsonSyntax;
import io.contractforge.spi.SourceBatch;
import io.contractforge.spi.SourceException;
import io.contractforge.spi.SourceRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Reads an API's pages to their end, or knows why it did not. */
final class Extract {
  /** So many equal pages in a row mean that the server ignores the parameter that turns them. */
  private static final int MOST_EQUAL_PAGES = 3;

  /**
   * How the pages become rows.
   *
   * @param rawColumn if set, each page is one row, with its body in this column
   * @param truncates whether pages past {@code mostPages} are left unread, instead of failing the
   *     run
   */
  record Plan(
      Pagination pagination,
      JsonPath records,
      @Nullable String rawColumn,
      Optional<Charset> charset,
      long mostPages,
      boolean truncates) {}

  private final SourceRequest run;
  private final Plan plan;
  private final Limits limits;
  private final Fetcher fetcher;
  private final Spill spill;
  private final JsonSyntax syntax;
  private final Set<String> asked = new HashSet<>();
  private long pages;
  private long offset;
  private String lastBody = "";
  private int equalPages;
  private @Nullable String incompleteBecause;

  Extract(SourceRequest run, Plan plan, Limits limits, Fetcher fetcher, Spill spill) {
    this.run = run;
    this.plan = plan;
    this.limits = limits;
    this.fetcher = fetcher;
    this.spill = spill;
    this.syntax = JsonSyntax.of(run.source());
  }

  long pages() {
    return pages;
  }

  /** Fetches every page, and gives the rows. */
  SourceBatch read(Call start) throws IOException {
    Optional<Call> next = Optional.of(plan.pagination().first(start));
    while (next.isPresent() && pages < plan.mostPages()) {
      next = fetch(start, next.get());
    }
    if (next.isPresent() && holdsMore(next.get())) {
      stopEarly(start);
    }
    SourceBatch batch =
        FileFormats.read(
            "jsonl", spill.finish(run, Urls.shown(start.uri()), Map.of("encoding", "UTF-8")));
    run.metric("records_read", spill.records());
    return incompleteBecause == null ? batch : batch.asIncomplete(incompleteBecause);
  }

  private Optional<Call> fetch(Call start, Call call) throws IOException {
    if (!asked.add(DigestUtils.sha256Hex(call.uri().toString()))) {
      throw new SourceException(
          "Page %d of %s repeats an earlier cursor or link, so the pages would never end. Check 'source.pagination'."
              .formatted(pages, call));
    }
    Reply reply = fetcher.get(call);
    pages++;
    Page page = plan.rawColumn() == null ? records(reply) : raw(reply, plan.rawColumn());
    offset += page.records();
    Limits.enforce(spill.records(), limits.records(), "max_records", "The extract");
    run.progress(
        String.format(Locale.ROOT, "fetched %,d records in %,d pages", spill.records(), pages));
    JsonPath nextPath = plan.pagination().nextPath();
    if (pages == 1 && nextPath != null && page.next() == null) {
      run.warn(
          "The first page has nothing at %s, so it was taken for the last. If there are more, correct that path."
              .formatted(nextPath.text()));
    } else if (plan.pagination() instanceof Pagination.Single && reply.nextLink().isPresent()) {
      incomplete(
          call
              + " names a next page, which was not read. Set 'source.pagination.type: link_header'.");
    }
    return plan.pagination().after(start, reply, page, pages, offset);
  }

  private Page records(Reply reply) throws IOException {
    Page page =
        Page.read(
            reply,
            plan.charset(),
            syntax,
            plan.records(),
            plan.pagination().nextPath(),
            spill::add);
    boolean blank =
        reply.excerpt().isEmpty() || (pages > 1 && reply.excerpt().matches("\\{ ?}|\\[ ?]|null"));
    if (!page.error().isEmpty() && page.records() == 0) {
      throw new SourceException(
          "%s answered page %d with an error and no records: %s. Check 'source.request', or run again later."
              .formatted(reply.call(), pages, reply.excerpt()));
    } else if (!page.error().isEmpty()) {
      incomplete(
          "Page %d of %s reports an error beside its records, so some may be missing."
              .formatted(pages, reply.call()));
    } else if (!page.found() && !blank) {
      String absent =
          "Page %d of %s has nothing at %s. Check 'source.response.records_path'."
              .formatted(pages, reply.call(), plan.records().text());
      if (run.replacesRows()) {
        throw new SourceException(absent);
      }
      incomplete(absent);
    }
    if (plan.pagination().endsOnEmptyPage()) {
      requireProgress(reply);
    }
    return page;
  }

  private Page raw(Reply reply, String column) {
    try (Reader body = Page.text(reply, plan.charset())) {
      spill.addPage(column, body, pages);
    } catch (IOException e) {
      throw Page.unreadable(reply, e);
    }
    JsonPath nextPath = plan.pagination().nextPath();
    return new Page(
        plan.pagination() instanceof Pagination.Offset offsets ? offsets.size() : 1,
        true,
        nextPath == null
            ? null
            : Page.read(reply, plan.charset(), syntax, null, nextPath, JsonParser::skipChildren)
                .next(),
        "");
  }

  private void requireProgress(Reply reply) throws IOException {
    try (InputStream in = Files.newInputStream(reply.body())) {
      String body = DigestUtils.sha256Hex(in);
      equalPages = body.equals(lastBody) ? equalPages + 1 : 1;
      lastBody = body;
    }
    if (equalPages > MOST_EQUAL_PAGES) {
      throw new SourceException(
          "%s gives the same page again and again. Check the parameter names in 'source.pagination'."
              .formatted(reply.call()));
    }
  }

  /** Raw pages are not looked into, so there the limit is simply the number of pages to fetch. */
  private boolean holdsMore(Call next) {
    if (!plan.pagination().endsOnEmptyPage()) {
      return true;
    } else if (plan.rawColumn() != null) {
      return false;
    }
    Page probe =
        Page.read(
            fetcher.get(next),
            plan.charset(),
            syntax,
            plan.records(),
            null,
            JsonParser::skipChildren);
    return probe.records() > 0 || !probe.error().isEmpty();
  }

  private void stopEarly(Call start) {
    String reason =
        "%s has more pages than 'source.limits.max_pages' (%d).".formatted(start, plan.mostPages());
    if (!plan.truncates()) {
      throw new SourceException(
          reason
              + " Nothing was loaded. Raise the limit, or set 'on_max_pages: truncate' to keep the first pages.");
    }
    incomplete(
        reason
            + " The rest was not read"
            + (run.watermarkColumns().isEmpty()
                ? "."
                : ", and the watermark will pass over it unless the API sends the oldest rows first."));
  }

  private void incomplete(String reason) {
    run.warn(reason);
    incompleteBecause = reason;
  }
}
