#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct SelectMasks {
  bool reindex_masks = false;

  static void describe(Schema<SelectMasks>& schema) {
    schema
        .doc(
            "Keeps the polygons of some masks, in the order of `mask_ids`. The polygons and "
            "vertices are as `readers.coco` gives them.")
        .gpu()
        .input("mask_ids",
               "A list of integers without repeats, such as the indices from `random_bbox_crop`.")
        .on_host()
        .input("polygons",
               "Integers, with a row for each: its mask, and the start and end of its vertices.")
        .on_host()
        .input("vertices", "Any dtype, with a row for each.")
        .output("polygons", "Those of the masks, with their new starts and ends, as int32.")
        .output("vertices", "Theirs.")
        .arg("reindex_masks", &SelectMasks::reindex_masks,
             "Number the masks by their places in `mask_ids`.");
  }

  std::vector<TensorSpec> infer(const InputSpecs& inputs) const {
    require(inputs[0].rank() == 1 && is_integer(inputs[0].dtype),
            "the mask ids must be integers on one axis, but are ", inputs[0].dtype, " on ",
            inputs[0].rank());
    require(inputs[1].rank() == 2 && is_integer(inputs[1].dtype),
            "the polygons must be integers on 2 axes, but are ", inputs[1].dtype, " on ",
            inputs[1].rank());
    check_columns(inputs[1].shape);
    require(inputs[2].rank() == 2, "the vertices must have 2 axes, with a row for each, but have ",
            inputs[2].rank());
    return {{DType::Int32, {kUnknownExtent, 3}},
            {inputs[2].dtype, {kUnknownExtent, inputs[2].shape[1]}}};
  }

  void run(Sample& sample) const {
    const StridedView vertices = sample.input(2);
    const int64_t columns = vertices.shape[1];
    const std::vector<Polygon> polygons = select(sample);
    const TensorView rows = sample.storage().tensor(DType::Int32, {std::ssize(polygons), 3});
    int32_t* row = rows.values<int32_t>().data();
    int64_t total = 0;
    for (const Polygon& polygon : polygons) {
      *row++ = polygon.mask;
      *row++ = static_cast<int32_t>(total);
      total += polygon.end - polygon.start;
      require(std::in_range<int32_t>(total), "the masks must have fewer than 2^31 vertices");
      *row++ = static_cast<int32_t>(total);
    }
    sample.output_constant(0, rows);

    const TensorView out = sample.output(1, {total, columns});
    if (out.data == nullptr) {
      return;  // It is empty, or a GPU batch is only learning its shapes.
    }
    int64_t written = 0;
    for (size_t index = 0; index < polygons.size();) {
      const int64_t start = polygons[index].start;
      int64_t end = start;
      for (; index < polygons.size() && polygons[index].start == end; ++index) {
        end = polygons[index].end;
      }
      const Shape shape = {end - start, columns};
      const kernels::CopyTask task{vertices.crop({{start, 0}, shape}),
                                   MutableStridedView(out).crop({{written, 0}, shape})};
      written == 0 ? sample.submit(task) : sample.submit_beside(task);
      written += end - start;
    }
  }

 private:
  struct Polygon {
    int32_t mask;
    int32_t start;
    int32_t end;
  };

  static void check_columns(const Shape& polygons) {
    require(polygons[1] == 3 || polygons[1] == kUnknownExtent,
            "a polygon must be 3 numbers: its mask, and the start and end of its vertices; these "
            "are ",
            polygons[1]);
  }

  /// Sorted by mask, and otherwise in their order.
  static std::vector<Polygon> read_polygons(const ConstTensorView& rows, int64_t vertices) {
    check_columns(rows.shape);
    std::vector<Polygon> polygons(rows.shape[0]);
    for (int64_t row = 0; row < rows.shape[0]; ++row) {
      const auto at = [&](int column) { return number_at<int32_t>(rows, 3 * row + column); };
      const Polygon polygon = {at(0), at(1), at(2)};
      require(polygon.start >= 0 && polygon.start <= polygon.end && polygon.end <= vertices,
              "polygon ", row, " has the vertices from ", polygon.start, " to ", polygon.end,
              ", but there are ", vertices);
      polygons[row] = polygon;
    }
    if (!std::ranges::is_sorted(polygons, {}, &Polygon::mask)) {
      std::ranges::stable_sort(polygons, {}, &Polygon::mask);
    }
    return polygons;
  }

  std::vector<Polygon> select(Sample& sample) const {
    const ConstTensorView ids = sample.input(0);
    const std::vector<Polygon> all = read_polygons(sample.input(1), sample.input_shape(2)[0]);
    std::vector<bool> is_taken(all.size());
    std::vector<Polygon> selected;
    selected.reserve(all.size());
    for (int32_t place = 0; place < ids.shape[0]; ++place) {
      const auto id = number_at<int32_t>(ids, place);
      const auto polygons = std::ranges::equal_range(all, id, {}, &Polygon::mask);
      require(!polygons.empty(), "no polygon belongs to the mask ", id);
      const auto first = polygons.begin() - all.begin();
      require(!is_taken[first], "the mask ids have ", id, " twice; give each once");
      is_taken[first] = true;
      for (const Polygon& polygon : polygons) {
        selected.push_back({reindex_masks ? place : id, polygon.start, polygon.end});
      }
    }
    return selected;
  }
};

template OperatorSchema schema_of<SelectMasks>(std::string_view);

}  // namespace stoker::operators
