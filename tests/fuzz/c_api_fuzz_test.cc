#include <dlpack/dlpack.h>
#include <stoker/c_api.h>

#include "fuzz/rounds.h"
#include "operators/examples.h"
#include "support/mutations.h"

namespace stoker::testing {
namespace {

/// Calls functions in any order, with every mistake that a library could notice. Pointers that are
/// not null have the room that they claim.
class CarelessCaller {
 public:
  CarelessCaller(const std::vector<std::string>& serialized, Dice& dice)
      : serialized_(serialized), dice_(dice) {}
  CarelessCaller(const CarelessCaller&) = delete;
  CarelessCaller& operator=(const CarelessCaller&) = delete;

  ~CarelessCaller() {
    for (const uint64_t id : ids_) {
      stoker_pipeline_destroy({id});
      stoker_batch_destroy({id});
    }
  }

  stoker_status call_any() {
    switch (pipeline_.id == 0 ? 0 : dice_.below(24)) {
      case 0:
        return create();
      case 1:
        return dice_.one_in(4) ? stoker_pipeline_destroy(pipeline())
                               : stoker_batch_destroy(batch());
      case 2:
        return stoker_pipeline_use_epochs(pipeline(), static_cast<int32_t>(number()));
      case 3:
        return stoker_pipeline_set_epoch(pipeline(), number());
      case 4:
        return stoker_pipeline_get_info(pipeline(), empty_struct(pipeline_info_));
      case 5:
        return stoker_batch_get_info(batch(), empty_struct(batch_info_));
      case 6:
        return checkpoint();
      case 7:
        return restore();
      case 8:
        return export_output();
      case 9:
      case 10:
      case 11:
        return read_output();
      default:
        return dice_.one_in(2) ? feed() : run();
    }
  }

 private:
  /// Room for a struct of a later release.
  template <class Struct>
  using Roomy = std::array<Struct, 2>;

  bool slips() { return dice_.one_in(14); }
  int64_t number() {
    return dice_.one_in(4) ? dice_.pick<int64_t>({-1, 3, 9, INT32_MAX, INT64_MAX, INT64_MIN})
                           : dice_.below(3);
  }
  template <class T>
  T* or_null(T* pointer) {
    return slips() ? nullptr : pointer;
  }
  uint64_t any_id() { return dice_.one_in(3) ? dice_.engine() : dice_.pick(ids_); }
  stoker_pipeline pipeline() { return slips() ? stoker_pipeline{any_id()} : pipeline_; }
  stoker_batch batch() { return slips() ? stoker_batch{any_id()} : batch_; }
  size_t size_of_struct(size_t right) {
    return slips() ? dice_.pick<size_t>({0, 1, right - 8, right + 1, right + 8, SIZE_MAX}) : right;
  }

  template <class Struct>
  Struct* empty_struct(Roomy<Struct>& room) {
    room = {Struct{size_of_struct(sizeof(Struct))}};
    return or_null(room.data());
  }

  stoker_status create() {
    std::string bytes = dice_.pick(serialized_);
    bytes = slips() ? mutated(bytes, dice_.engine) : bytes;
    const stoker_option option{
        or_null(dice_.pick({"batch_size", "num_threads", "seed", "prefetch_queue_depth",
                            "device_id", "on_error", "max_bad_samples", ""})),
        number()};
    stoker_pipeline made{};
    const stoker_status status = stoker_pipeline_create(
        or_null(bytes.data()), slips() ? SIZE_MAX : bytes.size(), or_null(&option),
        slips() ? SIZE_MAX : dice_.below(2), or_null(&made));
    EXPECT_EQ(made.id != 0, status == STOKER_OK);
    ids_.push_back(made.id);
    pipeline_ = made.id != 0 ? made : pipeline_;
    return status;
  }

  stoker_tensor any_tensor(Shape& shape) {
    static constexpr std::array<float, 27> kValues{1, 2, 3};
    const auto or_any = [&](int64_t right) { return slips() ? number() : right; };
    const auto bytes = static_cast<size_t>(shape.volume()) * sizeof(float);
    shape[0] = or_any(shape[0]);
    return {.struct_size = sizeof(stoker_tensor),
            .data = or_null(kValues.data()),
            .size_bytes = slips() ? bytes - 1 : bytes,
            .shape = or_null(shape.begin()),
            .rank = slips() ? dice_.pick({-1, 0, 10, INT32_MAX}) : shape.rank(),
            .dtype = static_cast<int32_t>(or_any(STOKER_FLOAT32)),
            .device_type = slips() ? dice_.pick({-1, 2}) : STOKER_CPU,
            .layout = slips() ? dice_.pick({"", "N", "NC", "NN", "far too many axes"}) : nullptr};
  }

  stoker_status feed() {
    const char* const name = or_null(slips() ? "other" : "x");
    if (dice_.one_in(2)) {
      Shape shape{2, dice_.below(4)};
      Roomy<stoker_tensor> room{any_tensor(shape)};
      room[0].struct_size = size_of_struct(sizeof(stoker_tensor));
      return stoker_pipeline_feed(pipeline(), name, or_null(room.data()));
    }
    std::array shapes{Shape{dice_.below(4)}, Shape{dice_.below(4)}};
    std::array samples{any_tensor(shapes[0]), any_tensor(shapes[1])};
    samples[dice_.below(2)].struct_size -= slips() ? 8 : 0;
    const size_t count = slips() ? dice_.pick<size_t>({0, 1, SIZE_MAX}) : samples.size();
    return stoker_pipeline_feed_samples(pipeline(), name, or_null(samples.data()), count);
  }

  stoker_status run() {
    stoker_batch made{};
    const stoker_status status = stoker_pipeline_run(pipeline(), number(), or_null(&made));
    EXPECT_EQ(made.id != 0, status == STOKER_OK);
    ids_.push_back(made.id);
    batch_ = made.id != 0 ? made : batch_;
    return status;
  }

  stoker_status read_output() {
    Roomy<stoker_tensor> room;
    const stoker_status status =
        dice_.one_in(2) ? stoker_batch_get_output(batch(), number(), empty_struct(room))
                        : stoker_batch_get_sample(batch(), number(), number(), empty_struct(room));
    if (const stoker_tensor& found = room[0]; status == STOKER_OK) {
      const Tensor copy = Tensor::copy_of(
          {static_cast<const std::byte*>(found.data), static_cast<DType>(found.dtype),
           Shape(std::span(found.shape, found.rank))},
          found.layout);
      EXPECT_EQ(copy.view().size_bytes(), found.size_bytes);
    }
    return status;
  }

  stoker_status export_output() {
    DLManagedTensor* exported = nullptr;
    const stoker_status status = stoker_batch_export_output(batch(), number(), or_null(&exported));
    EXPECT_EQ(exported != nullptr, status == STOKER_OK);
    if (exported != nullptr) {
      exported->deleter(exported);
    }
    return status;
  }

  stoker_status checkpoint() {
    char* text = nullptr;
    const stoker_status status = stoker_pipeline_checkpoint(pipeline(), or_null(&text));
    EXPECT_EQ(text != nullptr, status == STOKER_OK);
    checkpoint_ = text != nullptr ? text : checkpoint_;
    std::free(text);
    return status;
  }

  stoker_status restore() {
    const std::string text = dice_.one_in(3) ? mutated(checkpoint_, dice_.engine) : checkpoint_;
    return stoker_pipeline_restore(pipeline(), or_null(text.data()),
                                   slips() ? SIZE_MAX : text.size());
  }

  const std::vector<std::string>& serialized_;
  Dice& dice_;
  std::vector<uint64_t> ids_{0};
  stoker_pipeline pipeline_{};
  stoker_batch batch_{};
  std::string checkpoint_;
  Roomy<stoker_pipeline_info> pipeline_info_{};
  Roomy<stoker_batch_info> batch_info_{};
};

TEST(FuzzCApi, AnySequenceOfCallsGivesResultsOrErrors) {
  const ExampleFolder folder;
  const auto [files, labels] = fn<2>("readers.file", {{"file_root", folder.path()}});
  const DataNode fed = fn("external_source", {{"name", "x"}});
  std::vector<std::string> serialized;
  for (const std::vector<DataNode>& outputs : {std::vector{files, labels},
                                               {fed, fed * fn("random.uniform")},
                                               {labels, fed + labels},
                                               {fn("decoders.image", files)}}) {
    serialized.push_back(serialize({Graph::collect(outputs), {2, 2, 1}}));
  }
  std::map<stoker_status, int> counts;
  play_rounds(50, [&](Dice& dice) {
    announce("calls");
    CarelessCaller caller(serialized, dice);
    for (int call = 0; call < 60; ++call) {
      const stoker_status status = caller.call_any();
      ++counts[status];
      EXPECT_GE(status, STOKER_ERROR_DATA) << stoker_last_error();
      EXPECT_TRUE(status >= 0 || std::string_view(stoker_last_error()).starts_with("stoker_"));
    }
  });
  EXPECT_GT(counts[STOKER_OK], 400);
  EXPECT_GT(counts[STOKER_ERROR_ARGUMENT], 400);
  EXPECT_GT(counts[STOKER_ERROR_DATA], 0);
}

}  // namespace
}  // namespace stoker::testing
