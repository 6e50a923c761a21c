#include <stoker/core/error_context.h>
#include <stoker/core/hash.h>
#include <stoker/pipeline/order/checkpoint.h>

#include <limits>
#include <nlohmann/json.hpp>

namespace stoker {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormatName = "stoker-checkpoint";
constexpr int kVersion = 1;
/// Raised whenever the same seed and position would give other samples or random numbers.
constexpr int kAlgorithm = 1;
constexpr size_t kMaxBytes = size_t{1} << 20;
constexpr int kMaxDepth = 8;
constexpr int64_t kMaxInt = std::numeric_limits<int>::max();
constexpr int64_t kMaxSerial = int64_t{1} << 62;

// By the numbers of `Remainder`.
constexpr std::array<std::string_view, 4> kRemainders{"drop", "pad", "wrap", "partial"};

// 64-bit numbers are text, since many JSON tools would round them.
std::string as_text(uint64_t hash) { return std::to_string(hash); }

std::string_view kind_of(const BatchPosition& position) {
  if (!position.rule) {
    return "stream";
  }
  return position.is_for_loader() ? "loader" : "iterator";
}

uint64_t hash_of_operator_seeds(const Plan& plan) {
  uint64_t hash = 0;
  for (const Plan::Step& step : plan.steps) {
    // A reader's seed matters only through its order, unless it seeds a dataset's own code.
    if (step.node->seed && step.kind != OperatorKind::Reader) {
      hash = derive_key(hash, *step.node->seed);
    }
  }
  return hash;
}

/// The arguments that shape an order, for messages. Arrays are too long to hash at each checkpoint.
Json describe_sampling(const ReaderArguments& arguments) {
  Json given = Json::object();
  const auto add_value = [&](const char* name, const auto& value) {
    if (value) {
      given[name] = concat(*value);
    }
  };
  const auto add_if = [&](const char* name, bool is_given) {
    add_value(name, is_given ? std::optional("given") : std::nullopt);
  };
  add_if("random_shuffle", arguments.random_shuffle);
  add_if("shuffle_after_epoch", arguments.shuffle_after_epoch);
  add_if("indices", arguments.indices.has_value());
  add_if("sample_weights", arguments.sample_weights.has_value());
  add_if("balance_classes", arguments.balance_classes);
  add_if("sample_lengths", arguments.sample_lengths.has_value());
  add_value("shuffle_seed", arguments.shuffle_seed);
  add_value("split", arguments.split);
  add_value("split_seed", arguments.split_seed);
  add_value("samples_per_epoch", arguments.samples_per_epoch);
  add_value("max_tokens", arguments.max_tokens);
  add_value("max_length", arguments.max_length);
  add_value("bucket_window", arguments.bucket_window);
  return given;
}

std::string why_order_differs(const Json& before, const ReaderArguments& arguments) {
  const Json now = describe_sampling(arguments);
  const auto value_in = [](const Json& sampling, const std::string& name) {
    const auto found = sampling.find(name);
    return found != sampling.end() && found->is_string() ? found->get<std::string>() : "not given";
  };
  for (const Json* sampling : {&before, &now}) {
    for (const auto& entry : sampling->items()) {
      const std::string& name = entry.key();
      if (value_in(before, name) != value_in(now, name)) {
        return concat("'", name, "' was ", value_in(before, name), ", but is now ",
                      value_in(now, name));
      }
    }
  }
  std::string suspects = "the reader's 'seed'";
  for (const char* name : {"indices", "sample_weights", "sample_lengths"}) {
    suspects += now.contains(name) ? concat(" or '", name, "'") : "";
  }
  suspects += arguments.balance_classes ? " or 'labels'" : "";
  suspects += arguments.mixed_sources.empty() ? "" : " or the mix's 'weights' or sources";
  return concat(suspects, " changed");
}

void check_intact(bool condition, std::string_view key) {
  require(condition, "it is damaged: '", key, "' is missing or out of range; use another one");
}

const Json& member(const Json& object, const char* key, bool (Json::*has_type)() const noexcept) {
  check_intact(object.is_object() && object.contains(key) && (object[key].*has_type)(), key);
  return object[key];
}

int64_t integer(const Json& object, const char* key, int64_t least, int64_t most) {
  const auto value = member(object, key, &Json::is_number_integer).get<int64_t>();
  check_intact(value >= least && value <= most, key);
  return value;
}

std::string text(const Json& object, const char* key) {
  return member(object, key, &Json::is_string).get<std::string>();
}

Json parse(std::string_view source) {
  require(source.size() <= kMaxBytes, "it is over the limit of ", kMaxBytes,
          " bytes, so it is not a Stoker checkpoint");
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    require(depth <= kMaxDepth, "it nests deeper than the limit of ", kMaxDepth,
            ", so it is not a Stoker checkpoint");
    return true;
  };
  Json stored = Json::parse(source, limit_depth, /*allow_exceptions=*/false);
  require(stored.is_object() && stored.contains("format") && stored["format"] == kFormatName,
          "it is cut short, or not a Stoker checkpoint (DALI's own format is not read)");
  const int64_t version = integer(stored, "version", 1, kMaxInt);
  require(version <= kVersion, "it has format version ", version, ", but this Stoker reads up to ",
          kVersion, "; upgrade Stoker");
  const int64_t algorithm = integer(stored, "algorithm", 1, kMaxInt);
  require(algorithm == kAlgorithm, "its order and random numbers come from algorithm version ",
          algorithm, ", but this Stoker has ", kAlgorithm, "; upgrade Stoker");
  return stored;
}

int64_t read_seed(const Json& stored) {
  const std::string digits = text(stored, "seed");
  const int64_t seed = std::strtoll(digits.c_str(), nullptr, 10);
  check_intact(std::to_string(seed) == digits, "seed");
  return seed;
}

std::optional<EpochRule> read_rule(const Json& stored, const Schedule& schedule,
                                   const std::optional<EpochRule>& loader_rule) {
  const std::string kind = text(stored, "kind");
  check_intact(kind == "stream" || kind == "iterator" || kind == "loader", "kind");
  require(kind != "loader" || loader_rule, "it is a Loader's; give it to a Loader");
  require(kind == "loader" || !loader_rule,
          "it is a pipeline's or an iterator's, not a Loader's; give it to the pipeline");
  if (kind != "iterator") {
    return loader_rule;
  }
  const auto* const remainder = std::ranges::find(kRemainders, text(stored, "last_batch"));
  check_intact(remainder != kRemainders.end(), "last_batch");
  return EpochRule{static_cast<int>(integer(stored, "reader", 0, schedule.reader_count() - 1)),
                   static_cast<Remainder>(remainder - kRemainders.begin())};
}

void check_same_dataset(const Json& stored, const Operator& reader) {
  const int64_t size = integer(stored, "size", 1, std::numeric_limits<int64_t>::max());
  require(size == reader.size(), "the dataset had ", size, " samples, but now has ", reader.size(),
          "; use the same dataset, or start afresh");
  require(text(stored, "dataset") == as_text(reader.reader_arguments()->fingerprint),
          "the dataset has as many samples as it had, but other names or labels, or another "
          "'fingerprint'; use the same dataset, or start afresh");
}

/// `old_batch_size` is the checkpoint's.
void check_same_order(const Json& stored, const Resumption& resumed, int reader,
                      int64_t old_batch_size) {
  const BatchPosition& position = resumed.position;
  const SampleOrder& order = resumed.schedule->order(reader);
  const auto check_batch_size = [&](bool matters, std::string_view why) {
    require(!matters || old_batch_size == resumed.schedule->batch_size(), "the batch size was ",
            old_batch_size, ", but is now ", resumed.schedule->batch_size(), ", and ", why,
            "; use the same 'batch_size'");
  };
  check_batch_size(order.arguments().sample_lengths.has_value(),
                   "length buckets are formed from it");
  const Json& sampling = member(stored, "sampling", &Json::is_object);
  if (text(stored, "order") != as_text(order.sampler().fingerprint())) {
    throw ArgumentError("the order of samples differs, since ",
                        why_order_differs(sampling, order.arguments()),
                        "; use the same arguments, or start afresh");
  }

  const int64_t old_shards = integer(stored, "num_shards", 1, kMaxInt);
  const auto check_shards = [&](bool matters, std::string_view why) {
    require(!matters || old_shards == order.arguments().num_shards, "'num_shards' was ", old_shards,
            ", but is now ", order.arguments().num_shards, ", and ", why);
  };
  if (position.is_for_loader()) {
    const bool is_under_way =
        reader == 0 && position.consumed > 0 && position.consumed < order.size();
    check_shards(is_under_way && !order.sampler().interleaves_shards(),
                 "each shard of an unshuffled reader was partway through its own stretch; use the "
                 "same number, or a checkpoint from the end of an epoch");
  } else if (position.epoch > 0 || position.consumed > 0) {
    check_shards(true, "only a Loader resumes on another number; use the same");
    check_batch_size(position.rule || order.arguments().pad_last_batch,
                     "epochs are padded or cut to it");
  }
}

Resumption resume(const Json& stored, const SchedulePtr& present, bool may_adopt_seed,
                  const std::optional<EpochRule>& loader_rule) {
  const Json& readers = member(stored, "readers", &Json::is_array);
  require(std::ssize(readers) == present->reader_count(), "the pipeline had ", readers.size(),
          " readers, but now has ", present->reader_count(), "; use the same graph");
  const auto for_each_reader = [&](const auto& visit) {
    for (int reader = 0; reader < present->reader_count(); ++reader) {
      try {
        visit(reader, readers[reader]);
      } catch (...) {
        rethrow_with_context(present->reader(reader).node->label());
      }
    }
  };
  Resumption resumed{present, {read_rule(stored, *present, loader_rule)}};

  std::vector<bool> ignores_seed;
  for_each_reader([&](int reader, const Json& entry) {
    check_same_dataset(entry, *present->reader(reader).op);
    ignores_seed.push_back(member(entry, "ignores_seed", &Json::is_boolean).get<bool>());
  });
  const int64_t seed = read_seed(stored);
  require(may_adopt_seed || seed == present->seed(), "the seed was ", seed, ", but is now ",
          present->seed(), "; give the pipeline that 'seed', or none");
  require(text(stored, "operator_seeds") == as_text(hash_of_operator_seeds(present->plan())),
          "an operator's own 'seed' differs; use the same ones");
  if (seed != present->seed() || ignores_seed != present->ignores_seed()) {
    resumed.schedule = std::make_shared<const Schedule>(present->plan(), seed,
                                                        present->batch_size(), ignores_seed);
  }

  BatchPosition& position = resumed.position;
  position.epoch = integer(stored, "epoch", 0, position.rule ? kMaxEpoch : 0);
  position.consumed = integer(stored, "consumed", 0, kMaxSerial);
  const int64_t batch_size = integer(stored, "batch_size", 1, kMaxInt);
  for_each_reader(
      [&](int reader, const Json& entry) { check_same_order(entry, resumed, reader, batch_size); });
  check_intact(!position.rule || position.consumed <= present->order(position.rule->reader).size(),
               "consumed");
  return resumed;
}

}  // namespace

std::string write_checkpoint(const Schedule& schedule, const BatchPosition& position) {
  Json stored{{"format", kFormatName},
              {"version", kVersion},
              {"algorithm", kAlgorithm},
              {"kind", kind_of(position)},
              {"epoch", position.epoch},
              {"consumed", position.consumed},
              {"batch_size", schedule.batch_size()},
              {"seed", std::to_string(schedule.seed())},
              {"operator_seeds", as_text(hash_of_operator_seeds(schedule.plan()))},
              {"readers", Json::array()}};
  if (position.rule && !position.is_for_loader()) {
    stored["reader"] = position.rule->reader;
    stored["last_batch"] = kRemainders.at(static_cast<size_t>(position.rule->last_batch));
  }
  for (int reader = 0; reader < schedule.reader_count(); ++reader) {
    const SampleOrder& order = schedule.order(reader);
    stored["readers"].push_back({{"size", schedule.reader(reader).op->size()},
                                 {"dataset", as_text(order.arguments().fingerprint)},
                                 {"order", as_text(order.sampler().fingerprint())},
                                 {"sampling", describe_sampling(order.arguments())},
                                 {"ignores_seed", schedule.ignores_seed()[reader]},
                                 {"num_shards", order.arguments().num_shards}});
  }
  return stored.dump();
}

Resumption read_checkpoint(std::string_view text, const SchedulePtr& present, bool may_adopt_seed,
                           const std::optional<EpochRule>& loader_rule) {
  try {
    return resume(parse(text), present, may_adopt_seed, loader_rule);
  } catch (...) {
    rethrow_with_context("cannot resume from the checkpoint");
  }
}

}  // namespace stoker
