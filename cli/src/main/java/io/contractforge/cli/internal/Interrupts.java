package io.contractforge.cli.internal;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jline.utils.Signals;

/**
 * Turns Ctrl-C and a polite kill into an interruption, so that a run can record itself before the
 * process ends.
 */
final class Interrupts {
  private static final int KILLED = 130;
  private static volatile boolean terminated;

  private Interrupts() {}

  /** Whether the process has been asked to end, and so should take no further command. */
  static boolean isTerminated() {
    return terminated;
  }

  /** A second signal ends the process at once. */
  static <T> T during(Supplier<T> work) {
    Thread worker = Thread.currentThread();
    AtomicBoolean signalled = new AtomicBoolean();
    Runnable stop =
        () -> {
          if (signalled.getAndSet(true)) {
            Runtime.getRuntime().halt(KILLED);
          }
          worker.interrupt();
        };
    Object onInterrupt = Signals.register("INT", stop);
    Object onTerminate =
        Signals.register(
            "TERM",
            () -> {
              terminated = true;
              stop.run();
            });
    try {
      return work.get();
    } finally {
      Signals.unregister("INT", onInterrupt);
      Signals.unregister("TERM", onTerminate);
      Thread.interrupted();
    }
  }
}
