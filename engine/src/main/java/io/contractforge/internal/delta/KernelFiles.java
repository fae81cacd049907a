package io.contractforge.internal.delta;

import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.hadoopio.HadoopFileIO;
import io.delta.kernel.defaults.engine.hadoopio.HadoopOutputFile;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.storage.LogStore;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Has Kernel commit to local disk through a given log store. Its own setting takes a class name,
 * which it cannot load where Delta comes with Spark and ContractForge with the application.
 */
final class KernelFiles extends HadoopFileIO {
  private final Configuration hadoop;
  private final LogStore local;

  KernelFiles(Configuration hadoop, LogStore local) {
    super(hadoop);
    this.hadoop = hadoop;
    this.local = local;
  }

  @Override
  public OutputFile newOutputFile(String path) {
    if (!"file".equals(new Path(path).toUri().getScheme())) {
      return super.newOutputFile(path);
    }
    return new HadoopOutputFile(hadoop, path) {
      @Override
      public void writeAtomically(CloseableIterator<String> lines, boolean overwrite)
          throws IOException {
        try (lines) {
          local.write(new Path(path()), lines, overwrite, hadoop);
        }
      }
    };
  }
}
