package io.contractforge.connectors.internal.files;

import io.contractforge.spi.SourceException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * One file of a source.
 *
 * @param index its place among the source's files
 * @param partitions the values in the {@code name=value} folders above it; empty text is null
 */
record InputFile(int index, URI uri, long size, Map<String, String> partitions)
    implements Serializable {
  /** The file as a user would write it. */
  String name() {
    return display(new Path(uri));
  }

  static String display(Path path) {
    return "file".equals(path.toUri().getScheme()) ? path.toUri().getPath() : path.toString();
  }

  /** Opens the file's bytes, unpacked if its name says that they are compressed. */
  InputStream open(Configuration hadoop) throws IOException {
    Path path = new Path(uri);
    String name = path.getName().toLowerCase(Locale.ROOT);
    InputStream in = new BufferedInputStream(path.getFileSystem(hadoop).open(path), 1 << 16);
    try {
      if (name.endsWith(".gz")) {
        return GzipCompressorInputStream.builder()
            .setInputStream(in)
            .setDecompressConcatenated(true)
            .get();
      }
      if (name.endsWith(".bz2")) {
        return new BZip2CompressorInputStream(in, true);
      }
      return name.endsWith(".zst") ? new ZstdCompressorInputStream(in) : in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  SourceException unreadable(IOException cause) {
    String reason = cause.getMessage() == null ? "it ends too early" : cause.getMessage();
    return new SourceException(
        "Cannot read %s: %s. Check that the file is whole and readable.".formatted(name(), reason),
        cause);
  }
}
