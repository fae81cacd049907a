package io.contractforge.connectors.internal.files;

import io.contractforge.spi.SourceException;
import io.contractforge.spi.SourceRequest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.apache.hadoop.conf.Configuration;

/** A file and its charset. Bytes that the charset does not allow fail the read. */
record TextFile(InputFile file, String charset) implements Serializable {
  static final int MAX_RECORD_CHARS = 64 * 1024 * 1024;
  private static final int SAMPLE_BYTES = 1 << 20;
  private static final Charset WINDOWS = Charset.forName("windows-1252");

  /**
   * The start of a file, from which its layout is found. Unless {@code whole}, it ends anywhere.
   */
  record Sample(TextFile source, String text, boolean whole) {}

  /** Reads the start of the file, and settles its charset. */
  static Sample sample(InputFile file, SourceRequest request) {
    byte[] bytes;
    try (InputStream in = file.open(request.spark().sparkContext().hadoopConfiguration())) {
      bytes = in.readNBytes(SAMPLE_BYTES);
    } catch (IOException e) {
      throw file.unreadable(e);
    }
    boolean whole = bytes.length < SAMPLE_BYTES;
    Charset charset =
        Options.of(request.source()).charset().orElseGet(() -> detect(bytes, whole, file, request));
    request.metric("encoding", charset.name());
    String text = new String(bytes, charset);
    if (text.chars().limit(512).anyMatch(c -> c == 0)) {
      throw new SourceException(
          "%s has NUL bytes, so it is not %s text. If it is a workbook, an archive or Parquet, convert it or correct the source's type; if it is text, set 'source.options.encoding'."
              .formatted(file.name(), charset.name()));
    }
    return new Sample(
        new TextFile(file, charset.name()),
        text.startsWith("\uFEFF") ? text.substring(1) : text,
        whole);
  }

  private static Charset detect(
      byte[] bytes, boolean whole, InputFile file, SourceRequest request) {
    String start = HexFormat.of().formatHex(bytes, 0, Math.min(4, bytes.length));
    if (start.matches("fffe0000|0000feff")) {
      return Charset.forName("UTF-32");
    }
    if (start.matches("fffe.*|(?!00)..00(?!00)..00")) {
      return StandardCharsets.UTF_16LE;
    }
    if (start.matches("feff.*|00(?!00)..00(?!00)..")) {
      return StandardCharsets.UTF_16BE;
    }
    CharBuffer valid = CharBuffer.allocate(bytes.length);
    boolean utf8 =
        !StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes), valid, whole).isError();
    // A file that is UTF-8 in part is damaged, not Windows-1252; reading it will say where.
    if (utf8 || valid.flip().chars().anyMatch(c -> c > 127)) {
      return StandardCharsets.UTF_8;
    }
    request.warn(
        "%s is not UTF-8, and was read as Windows-1252. Set 'source.options.encoding' to confirm or correct that."
            .formatted(file.name()));
    return WINDOWS;
  }

  /** Opens the text, past its byte-order mark. */
  Reader open(Configuration hadoop) throws IOException {
    BufferedReader reader =
        new BufferedReader(
            new InputStreamReader(file.open(hadoop), Charset.forName(charset).newDecoder()));
    try {
      reader.mark(1);
      if (reader.read() != '\uFEFF') {
        reader.reset();
      }
      return reader;
    } catch (IOException e) {
      reader.close();
      throw e;
    }
  }

  SourceException unreadable(IOException cause, Configuration hadoop) {
    if (!(cause instanceof CharacterCodingException)) {
      return file.unreadable(cause);
    }
    return new SourceException(
        "%s holds bytes that are not %s. Set 'source.options.encoding' to the file's charset, such as Windows-1252, or mend the file."
            .formatted(placeOfBadBytes(hadoop), charset),
        cause);
  }

  static SourceException recordTooLong(String name, long line) {
    return new SourceException(
        "%s:%d starts a record of more than the limit of 64 MB. Check the file for a quote that is never closed."
            .formatted(name, line));
  }

  /** A strict decoder reads ahead and cannot say where it failed, so a lenient one looks again. */
  private String placeOfBadBytes(Configuration hadoop) {
    long line = 1;
    try (Reader lenient =
        new BufferedReader(new InputStreamReader(file.open(hadoop), Charset.forName(charset)))) {
      for (int c = lenient.read(); c >= 0 && c != '\uFFFD'; c = lenient.read()) {
        line += c == '\n' ? 1 : 0;
      }
      return file.name() + ":" + line;
    } catch (IOException e) {
      return file.name();
    }
  }
}
