package example;

import io.contractforge.ContractForge;
import io.contractforge.result.RunResult;
import java.nio.file.Path;

/** Runs a bundle. The three plug-ins are found as services. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    RunResult result = ContractForge.builder().build().ingestBundle(Path.of(arguments[0]));
    System.out.println(
        result.rowsInserted() + " inserted, " + result.rowsQuarantined() + " quarantined");
  }
}
