package io.contractforge.connectors.internal.files;

import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.jspecify.annotations.Nullable;

/**
 * A file system that belongs to one read. Hadoop keeps one instance for each bucket, with the
 * credentials of whoever came first; without that cache it would connect anew for every file.
 */
public final class ScopedFileSystem extends FilterFileSystem {
  private static final String SCOPE = "fs.contractforge.scope";
  private static final String REAL = "fs.contractforge.scope.impl";
  private static final int MOST_KEPT = 16;

  private record Key(String scope, @Nullable String authority) {}

  /** An executor is not told that a read has ended, so it forgets the oldest. */
  private static final Map<Key, FileSystem> OPEN = new LinkedHashMap<>(MOST_KEPT, 0.75f, true);

  private String scheme = "";

  static Map<String, String> settings(
      String scope, String scheme, Class<? extends FileSystem> real) {
    return Map.of(
        "fs." + scheme + ".impl",
        ScopedFileSystem.class.getName(),
        "fs." + scheme + ".impl.disable.cache",
        "true",
        SCOPE,
        scope,
        REAL,
        real.getName());
  }

  static synchronized void end(String scope) {
    for (Key key : List.copyOf(OPEN.keySet())) {
      if (key.scope().equals(scope)) {
        org.apache.hadoop.io.IOUtils.closeStream(OPEN.remove(key));
      }
    }
  }

  private static synchronized FileSystem open(URI uri, Configuration hadoop) throws IOException {
    Key key = new Key(hadoop.get(SCOPE), uri.getAuthority());
    FileSystem files = OPEN.get(key);
    if (files == null) {
      Configuration own = new Configuration(hadoop);
      own.set("fs." + uri.getScheme() + ".impl", hadoop.get(REAL));
      files = FileSystem.get(uri, own);
      OPEN.put(key, files);
      if (OPEN.size() > MOST_KEPT) {
        OPEN.remove(OPEN.keySet().iterator().next());
      }
    }
    return files;
  }

  @Override
  public void initialize(URI uri, Configuration hadoop) throws IOException {
    scheme = uri.getScheme();
    fs = open(uri, hadoop);
    super.initialize(uri, hadoop);
  }

  @Override
  public String getScheme() {
    return scheme;
  }

  /** The real one is shared, and closes with its read. */
  @Override
  public void close() {}
}
