package io.contractforge.connectors.internal.files;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads ASCII, until the first other bytes show whether the text is UTF-8 or Windows-1252. */
final class AsciiFirstReader extends Reader {
  private final InputStream in;
  private final Consumer<Charset> decided;
  private final byte[] bytes;
  private @Nullable Reader rest;

  AsciiFirstReader(InputStream in, int bufferSize, Consumer<Charset> decided) {
    this.in = in;
    this.bytes = new byte[bufferSize];
    this.decided = decided;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    if (rest != null) {
      return rest.read(buffer, offset, length);
    }
    int count = in.read(bytes, 0, Math.min(length, bytes.length));
    for (int i = 0; i < count; i++) {
      if (bytes[i] < 0) {
        rest = decode(new SequenceInputStream(new ByteArrayInputStream(bytes, i, count - i), in));
        return i > 0 ? i : rest.read(buffer, offset, length);
      }
      buffer[offset + i] = (char) bytes[i];
    }
    return count;
  }

  private Reader decode(InputStream remaining) throws IOException {
    byte[] first = remaining.readNBytes(4);
    Charset charset =
        TextFile.startsUtf8(first, 0, true) ? StandardCharsets.UTF_8 : TextFile.WINDOWS;
    decided.accept(charset);
    return new InputStreamReader(
        new SequenceInputStream(new ByteArrayInputStream(first), remaining), charset.newDecoder());
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
