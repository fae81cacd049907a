package io.contractforge.connectors.internal.http;

import static java.util.Objects.requireNonNull;

import io.contractforge.spi.SourceException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Writes a body to a file as it arrives, and stops at a size that is not allowed. */
final class Download implements HttpResponse.BodySubscriber<Long> {
  private final OutputStream out;
  private final LongConsumer checkSize;
  private final CompletableFuture<Long> done = new CompletableFuture<>();
  private volatile Flow.@Nullable Subscription subscription;
  private volatile long bytes;
  private volatile long lastHeard = System.nanoTime();
  private volatile @Nullable RuntimeException refusal;

  private Download(OutputStream out, LongConsumer checkSize) {
    this.out = out;
    this.checkSize = checkSize;
  }

  /**
   * Sends a request and stores its body, unpacked.
   *
   * @param patient whether the timeout is for a silence, and not for the whole answer
   * @param eachSecond is told the bytes so far
   */
  static HttpResponse<Long> fetch(
      HttpClient client,
      HttpRequest request,
      Path file,
      Duration timeout,
      boolean patient,
      LongConsumer checkSize,
      LongConsumer eachSecond)
      throws IOException, InterruptedException {
    HttpResponse<Long> response;
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16)) {
      Download download = new Download(out, checkSize);
      response =
          download.await(client.sendAsync(request, any -> download), timeout, patient, eachSecond);
    }
    String encoding = response.headers().firstValue("Content-Encoding").orElse("identity");
    if (encoding.matches("(?i)(x-)?gzip|deflate") && response.body() > 0) {
      unpack(file, encoding.equalsIgnoreCase("deflate"), checkSize);
    }
    return response;
  }

  private HttpResponse<Long> await(
      CompletableFuture<HttpResponse<Long>> answer,
      Duration timeout,
      boolean patient,
      LongConsumer eachSecond)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    try {
      while (true) {
        long left = (patient ? lastHeard : start) + timeout.toNanos() - System.nanoTime();
        if (left <= 0) {
          throw new HttpTimeoutException(
              "it did not finish its answer within 'source.limits.timeout_seconds'");
        }
        try {
          return answer.get(Math.min(left, TimeUnit.SECONDS.toNanos(1)), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
          eachSecond.accept(bytes);
        }
      }
    } catch (ExecutionException e) {
      if (refusal != null) {
        throw refusal;
      }
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    } finally {
      answer.cancel(true);
    }
  }

  private static void unpack(Path file, boolean deflated, LongConsumer checkSize)
      throws IOException {
    Path packed = Files.move(file, file.resolveSibling(file.getFileName() + ".packed"));
    try (InputStream raw = Files.newInputStream(packed);
        InputStream in =
            deflated ? new InflaterInputStream(raw) : new GZIPInputStream(raw, 1 << 16);
        OutputStream out = Files.newOutputStream(file)) {
      byte[] buffer = new byte[1 << 16];
      long size = 0;
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        size += count;
        checkSize.accept(size);
        out.write(buffer, 0, count);
      }
    } finally {
      Files.delete(packed);
    }
  }

  @Override
  public CompletionStage<Long> getBody() {
    return done;
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription = given;
    given.request(1);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    long size = bytes;
    try {
      for (ByteBuffer buffer : buffers) {
        byte[] chunk = new byte[buffer.remaining()];
        buffer.get(chunk);
        size += chunk.length;
        checkSize.accept(size);
        out.write(chunk);
      }
      bytes = size;
      lastHeard = System.nanoTime();
      requireNonNull(subscription).request(1);
    } catch (IOException | SourceException e) {
      refusal =
          e instanceof SourceException own
              ? own
              : new SourceException(
                  "Cannot store the download: "
                      + e.getMessage()
                      + ". Make room in the temporary folder.",
                  e);
      done.completeExceptionally(e);
      requireNonNull(subscription).cancel();
    }
  }

  @Override
  public void onError(Throwable failure) {
    done.completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    done.complete(bytes);
  }
}
