#include "operators/examples.h"

#include <stoker/kernels/dsp/spectrum.h>
#include <stoker/pipeline/transfer.h>

namespace stoker::testing {

Examples all_examples() {
  Examples examples = image_examples();
  examples.merge(audio_and_numpy_examples());
  examples.merge(colour_examples());
  examples.merge(geometry_examples());
  examples.merge(filter_examples());
  examples.merge(detection_examples());
  examples.merge(signal_examples());
  examples.merge(batch_examples());
  examples.merge(coco_examples());
  examples.merge(copy_examples());
  examples.merge(reader_examples());
  examples.merge(decoder_examples());
  examples.merge(shape_and_value_examples());
  examples.merge(source_examples());
  examples.merge(statistics_examples());
  return examples;
}

std::vector<Example> examples_of(const std::string& name) {
  std::vector<Example> found;
  const Examples all = all_examples();
  for (auto [example, last] = all.equal_range(name); example != last; ++example) {
    found.push_back(example->second);
  }
  return found;
}

std::vector<std::string> example_names() {
  std::vector<std::string> names = default_registry().names();
  std::erase(names, upload_schema().name);
  std::erase(names, download_schema().name);
  std::erase(names, "_decoders.unpack");  // Only `decode_on_gpu` makes its inputs.
  std::erase(names, "_if");               // The example of "_merge" has one.
  // Python does their work, so its tests cover them.
  std::erase(names, "_python_function");
  std::erase(names, "_readers.dataset");
  std::erase(names, "_readers.mix");
  std::erase(names, "_readers.parquet");
  if (!kernels::dsp::has_kiss_fft()) {
    std::erase(names, "power_spectrum");
    std::erase(names, "spectrogram");
  }
  return names;
}

std::string test_name(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

}  // namespace stoker::testing
