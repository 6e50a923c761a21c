#include <stoker/core/hash.h>
#include <stoker/core/strings.h>
#include <stoker/operators/define.h>
#include <stoker/operators/readers/path_patterns.h>
#include <stoker/operators/readers/read_ahead.h>
#include <stoker/operators/readers/shards/shard_set.h>
#include <stoker/operators/readers/shards/tar.h>
#include <stoker/operators/readers/shards/tar_report.h>

#include <numeric>

namespace stoker::operators {

struct WebDatasetReader : ReaderArguments {
  std::vector<std::string> paths;
  std::vector<std::string> ext;
  std::vector<std::string> index_paths;
  std::optional<std::vector<DType>> dtypes;
  std::string missing_component_behavior = "empty";
  bool case_sensitive_extensions = true;

  static void describe(Schema<WebDatasetReader>& schema) {
    using Self = WebDatasetReader;
    schema
        .doc(
            "Reads samples from tar archives, with one output for each entry of `ext`.\n\n"
            "The members of one archive whose names agree up to the first dot of their last part "
            "are one sample, wherever they lie. Hidden members are ignored, and so are samples "
            "with none of the extensions. Archives may be compressed with gzip.")
        .required_arg("paths", &Self::paths,
                      "The archives, as paths or URLs. Each may be a pattern, such as "
                      "\"train-{000..127}.tar\" or \"train-*.tar\".")
        .required_arg("ext", &Self::ext,
                      "For each output, the extension of its member, such as \"seg.png\", or "
                      "several with semicolons between, such as \"jpg;png\".")
        .arg("index_paths", &Self::index_paths,
             "One of DALI's index files for each archive. Without them the archives are scanned.")
        .arg("dtypes", &Self::dtypes, "For each output, the dtype of its bytes. By default uint8.")
        .arg("missing_component_behavior", &Self::missing_component_behavior,
             "For a sample that lacks a member: \"empty\" gives an empty tensor, \"skip\" leaves "
             "the sample out of the dataset, and \"error\" makes it a bad sample.")
        .arg("case_sensitive_extensions", &Self::case_sensitive_extensions,
             "Whether \"jpg\" differs from \"JPG\".");
    ReaderArguments::describe(schema);
  }

  void validate() {
    check_shard_paths("paths", paths);
    require(!ext.empty() && ext.size() <= OperatorSchema::kMaxInputs, "'ext' must have from 1 to ",
            OperatorSchema::kMaxInputs, " entries, such as [\"jpg\", \"cls\"]");
    require(!dtypes || dtypes->size() == ext.size(), "'ext' has ", ext.size(),
            " entries. Give 'dtypes' with one for each, or leave it out");
    rules_ = make_rules();
  }

  void prepare() {
    const std::vector<std::string> locations = expand_path_patterns("paths", paths);
    samples_.resize(locations.size());
    shards_ = ShardSet(locations, expand_index_paths("index_paths", index_paths, locations.size()),
                       kTarFormat, [&](size_t number, ShardContents& contents) {
                         samples_[number] = TarSamples(contents, rules_);
                         return samples_[number].names.size();
                       });
    report_unread_members(samples_, rules_);
    fingerprint = derive_key(shards_.fingerprint(), size());
    offer_read_ahead(*this, locations.front(), [this](int64_t index, std::vector<Extent>& extents) {
      const ShardSet::Place place = shards_.find(index);
      const int64_t header = place.shard.is_from_index() ? kTarBlock : 0;
      for (const ByteSpan& member : components(place)) {
        place.shard.add_extent({member.offset - header, member.size > 0 ? member.size + header : 0},
                               extents);
      }
    });
  }

  int output_count() const { return static_cast<int>(ext.size()); }

  std::vector<TensorSpec> infer() const {
    std::vector<TensorSpec> specs;
    specs.reserve(ext.size());
    for (size_t output = 0; output < ext.size(); ++output) {
      specs.push_back({dtypes ? (*dtypes)[output] : DType::UInt8, {kUnknownExtent}});
    }
    return specs;
  }

  int64_t size() const { return shards_.size(); }

  void read(Sample& sample, int64_t index) const {
    const ShardSet::Place place = shards_.find(index);
    const std::span<const ByteSpan> members = components(place);
    const auto first =
        std::ranges::find_if(members, [](const ByteSpan& at) { return at.offset >= 0; });
    sample.set_source(concat(place.shard.file().name(), ':', first->offset, ':',
                             samples_[place.number].names.path(place.sample)));
    // In the order in which they lie, since a compressed archive is slow to go back in.
    const std::span<int> outputs = sample.cpu().scratchpad().allocate<int>(output_count());
    std::iota(outputs.begin(), outputs.end(), 0);
    std::ranges::sort(outputs, {}, [&](int output) { return members[output].offset; });
    std::optional<InputFile> opened;
    for (const int output : outputs) {
      read_component(sample, output, place.shard, members[output], opened);
    }
  }

 private:
  using Missing = ComponentRules::Missing;

  ComponentRules make_rules() const {
    ComponentRules made{.case_sensitive = case_sensitive_extensions};
    for (const std::string& choices : ext) {
      std::vector<std::string>& extensions = made.extensions.emplace_back();
      for (std::string_view choice : split_text(choices, ';')) {
        choice = trim_text(choice);
        choice.remove_prefix(choice.starts_with('.') ? 1 : 0);
        extensions.push_back(case_sensitive_extensions ? std::string(choice) : lower_case(choice));
      }
    }
    const std::string policy = lower_case(missing_component_behavior);
    require(policy.empty() || policy == "empty" || policy == "skip" || policy == "error",
            R"('missing_component_behavior' must be "empty", "skip" or "error", not )",
            excerpt(missing_component_behavior));
    if (policy == "skip" || policy == "error") {
      made.missing = policy == "skip" ? Missing::Skip : Missing::Error;
    }
    return made;
  }

  std::span<const ByteSpan> components(const ShardSet::Place& place) const {
    return std::span(samples_[place.number].components)
        .subspan(place.sample * ext.size(), ext.size());
  }

  void read_component(Sample& sample, int output, const Shard& shard, const ByteSpan& member,
                      std::optional<InputFile>& opened) const {
    shard.check(member);
    if (member.offset < 0 && rules_.missing == Missing::Error) {
      throw DataError("the sample has no member with the extension \"", ext[output],
                      "\"; add it, or change 'missing_component_behavior'");
    }
    const DType dtype = sample.output_spec(output).dtype;
    const auto element_size = static_cast<int64_t>(size_of(dtype));
    if (member.size % element_size != 0) {
      throw DataError("its \"", ext[output], "\" member has ", member.size,
                      " bytes, which is no whole number of ", dtype, "; check 'dtypes'");
    }
    if (shard.is_from_index() && member.offset >= 0) {
      std::string header(kTarBlock, '\0');
      shard.read(member.offset - kTarBlock, std::as_writable_bytes(std::span(header)), opened);
      if (!is_tar_header_of(header, member.size) ||
          !may_have_extension(header, rules_.extensions[output])) {
        throw DataError(
            explain_mismatch(shard, concat("no \"", ext[output], "\" member of ", member.size,
                                           " bytes is at byte ", member.offset)));
      }
    }
    const TensorView bytes = sample.output(output, {member.size / element_size});
    if (member.size > 0) {
      shard.read(member.offset, bytes.bytes(), opened);
    }
  }

  ShardSet shards_;
  std::vector<TarSamples> samples_;
  ComponentRules rules_;
};

template OperatorSchema schema_of<WebDatasetReader>(std::string_view);

}  // namespace stoker::operators
