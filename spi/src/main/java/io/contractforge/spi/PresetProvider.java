package io.contractforge.spi;

import io.contractforge.contract.Preset;
import java.util.List;

/** Supplies presets from a jar that lists it in {@code META-INF/services}. */
@FunctionalInterface
public interface PresetProvider {
  /** Returns the presets. Their names must be new. */
  List<Preset> presets();
}
