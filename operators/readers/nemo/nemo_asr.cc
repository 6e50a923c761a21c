#include <stoker/kernels/audio/part.h>
#include <stoker/operators/audio/decode_arguments.h>
#include <stoker/operators/define.h>
#include <stoker/operators/readers/nemo/utterances.h>
#include <stoker/operators/readers/path_patterns.h>
#include <stoker/operators/readers/read_ahead.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/input_file.h>
#include <stoker/operators/storage/location.h>

#include <cmath>

namespace stoker::operators {

struct NemoAsrReader : ReaderArguments, DecodeArguments {
  std::vector<std::string> manifest_filepaths;
  float sample_rate = -1;
  double min_duration = 0;
  double max_duration = 0;
  bool read_sample_rate = true;
  bool read_text = true;
  bool read_idxs = false;

  NemoAsrReader() { downmix = true; }

  static void describe(Schema<NemoAsrReader>& schema) {
    using Self = NemoAsrReader;
    schema
        .doc(
            "Reads and decodes the speech that NeMo manifests list.\n\n"
            "Each line of a manifest is a JSON object with an \"audio_filepath\", and optionally "
            "a \"text\", and an \"offset\" and a \"duration\" in seconds that pick a part of the "
            "file.\n\n"
            "The outputs are the audio, as `decoders.audio` gives it, and then those of the "
            "following that are asked for: its sample rate as a float32 scalar, the text's UTF-8 "
            "as uint8, and the sample's index as int64 of shape (1,).")
        .required_arg("manifest_filepaths", &Self::manifest_filepaths,
                      "The manifests' paths or URLs, which may have braces and wildcards.")
        .arg("sample_rate", &Self::sample_rate,
             "The rate in Hz to resample to. Unless it is positive, each file keeps its own.")
        .arg("min_duration", &Self::min_duration,
             "If positive, leave out entries with a smaller \"duration\", or with none.")
        .arg("max_duration", &Self::max_duration,
             "If positive, leave out entries with a greater \"duration\".")
        .arg("read_sample_rate", &Self::read_sample_rate, "Give the sample rate.")
        .arg("read_text", &Self::read_text, "Give the text, which is empty if there is none.")
        .arg("read_idxs", &Self::read_idxs, "Give the index among the entries that are kept.")
        .hints({"normalize_text"});
    describe_decoding(schema);
    ReaderArguments::describe(schema);
  }

  void validate() const {
    validate_decoding();
    require(!manifest_filepaths.empty(), "'manifest_filepaths' is empty. Give at least one path");
    for (const std::string& path : manifest_filepaths) {
      check_location("manifest_filepaths", path);
    }
    require(std::isfinite(sample_rate), "'sample_rate' must be finite, but is ", sample_rate);
    require(!std::isnan(min_duration) && !std::isnan(max_duration),
            "'min_duration' and 'max_duration' must be numbers, not NaN");
  }

  void prepare() {
    int64_t listed = 0;
    const auto is_wanted = [&](const ManifestEntry& entry) {
      ++listed;
      const double duration = entry.duration.value_or(0);
      return duration >= min_duration && (max_duration <= 0 || duration <= max_duration);
    };
    for (const std::string& path : expand_path_patterns("manifest_filepaths", manifest_filepaths)) {
      utterances_.add_manifest(path, read_text, is_wanted);
    }
    require(listed > 0, "the manifests have no entries");
    require(size() > 0, "none of the ", listed,
            " entries has a \"duration\" from 'min_duration' to 'max_duration'");
    fingerprint = utterances_.fingerprint();
    offer_read_ahead(*this, utterances_[0].location,
                     [this](int64_t index, std::vector<Extent>& extents) {
                       extents.push_back({utterances_[index].location});
                     });
  }

  int output_count() const { return 1 + read_sample_rate + read_text + read_idxs; }

  std::vector<TensorSpec> infer() const {
    std::vector<TensorSpec> specs{audio_spec()};
    if (read_sample_rate) {
      specs.push_back({DType::Float32, {}});
    }
    if (read_text) {
      specs.push_back({DType::UInt8, {kUnknownExtent}});
    }
    if (read_idxs) {
      specs.push_back({DType::Int64, {1}});
    }
    return specs;
  }

  int64_t size() const { return utterances_.size(); }

  void read(Sample& sample, int64_t index) const {
    const Utterances::Utterance utterance = utterances_[index];
    float rate = 0;
    try {
      rate = read_audio(sample, utterance);
    } catch (DataError& error) {
      error.add_context(concat("the manifest \"", utterance.manifest, "\", line ", utterance.line));
      throw;
    }
    int output = 1;
    if (read_sample_rate) {
      sample.output(output++, {}).set(0, rate);
    }
    if (read_text) {
      std::ranges::copy(std::as_bytes(std::span(utterance.text)),
                        sample.output(output++, {std::ssize(utterance.text)}).data);
    }
    if (read_idxs) {
      sample.output(output, {1}).set(0, index);
    }
    sample.set_source(std::string(public_name(utterance.location)));
  }

 private:
  /// Makes output 0, and returns its rate.
  float read_audio(Sample& sample, const Utterances::Utterance& utterance) const {
    const kernels::audio::Interval interval{utterance.offset, utterance.duration};
    if (kernels::audio::Clip clip(sample.storage(), dtype);
        !fetch && seek(utterance.location, interval, clip)) {
      return output_audio(sample, clip.samples(), clip.rate(), sample_rate);
    }
    Scratchpad& scratchpad = sample.cpu().scratchpad();
    const Scratchpad::Scope scope(scratchpad);
    std::span<uint8_t> file;
    read_whole_file(utterance.location, [&](int64_t size) {
      file = scratchpad.allocate<uint8_t>(size);
      return std::as_writable_bytes(file);
    });
    try {
      kernels::audio::Clip clip(sample.storage(), dtype);
      const TensorView part = kernels::audio::decode_part(file, interval, clip);
      return output_audio(sample, part, clip.rate(), sample_rate);
    } catch (DataError& error) {
      error.add_context(concat('"', public_name(utterance.location), '"'));
      throw;
    }
  }

  /// Tries to read only `interval`, if the file is local and long.
  static bool seek(const std::string& location, const kernels::audio::Interval& interval,
                   kernels::audio::Clip& clip) {
    constexpr int64_t kLongFileBytes = int64_t{1} << 20;
    if (std::isinf(interval.duration) || is_remote(location)) {
      return false;
    }
    const InputFile file(location);
    const auto read = [&](int64_t offset, std::span<std::byte> bytes) {
      file.read_part(file.version(), offset, bytes);
    };
    return file.version().size >= kLongFileBytes &&
           kernels::audio::seek_part({file.version().size, read}, interval, clip);
  }

  Utterances utterances_;
};

template OperatorSchema schema_of<NemoAsrReader>(std::string_view);

}  // namespace stoker::operators
