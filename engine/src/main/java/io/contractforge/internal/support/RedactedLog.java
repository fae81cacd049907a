package io.contractforge.internal.support;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps secrets out of what libraries print, in a process that ContractForge owns. */
public final class RedactedLog extends OutputStream {
  private static final Set<String> SECRETS = new HashSet<>();
  private static volatile @Nullable Redaction redaction;

  private final PrintStream target;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();

  private RedactedLog(PrintStream target) {
    this.target = target;
  }

  /** A stream that redacts each line. From now on, secrets are remembered for it. */
  public static synchronized PrintStream over(PrintStream target) {
    redaction = new Redaction(SECRETS);
    return new PrintStream(new RedactedLog(target), true, StandardCharsets.UTF_8);
  }

  /** Does nothing in a caller's process, whose logs are its own. */
  public static synchronized void remember(String secret) {
    if (redaction != null && SECRETS.addAll(secret.lines().toList())) {
      redaction = new Redaction(SECRETS);
    }
  }

  @Override
  public synchronized void write(int b) {
    line.write(b);
    if (b == '\n') {
      target.print(requireNonNull(redaction).text(line.toString(StandardCharsets.UTF_8)));
      line.reset();
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    for (int i = 0; i < length; i++) {
      write(bytes[offset + i]);
    }
  }
}
