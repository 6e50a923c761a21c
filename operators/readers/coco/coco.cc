#include <stoker/core/hash.h>
#include <stoker/core/warning.h>
#include <stoker/operators/define.h>
#include <stoker/operators/readers/coco/dataset.h>
#include <stoker/operators/readers/read_ahead.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/location.h>

#include <bit>
#include <utility>

namespace stoker::operators {

struct CocoReader : ReaderArguments, CocoSelection {
  std::string annotations_file;
  std::optional<std::string> file_root;
  bool ltrb = false;
  bool polygon_masks = false;
  bool pixelwise_masks = false;
  bool masks = false;
  bool image_ids = false;
  DType image_id_dtype = DType::Int32;
  std::string preprocessed_annotations;
  bool save_preprocessed_annotations = false;

  static void describe(Schema<CocoReader>& schema) {
    using Self = CocoReader;
    schema
        .doc(
            "Reads images with their boxes, labels and masks from a COCO annotations file.\n\n"
            "Images come in the order of their ids. The outputs are the image file's bytes, the "
            "boxes as float32 of shape (M, 4), their labels as int32 of shape (M,), and then what "
            "`polygon_masks` or `pixelwise_masks` adds, and what `image_ids` adds.\n\n"
            "An image with a bad record or annotation raises `DataError` when its turn comes.")
        .arg("annotations_file", &Self::annotations_file, "The JSON file.")
        .arg("file_root", &Self::file_root,
             "The folder that each `file_name` is relative to: by default the JSON file's.")
        .arg("images", &Self::images, "Read only the images with these file names, in this order.")
        .arg("ltrb", &Self::ltrb,
             "Give boxes as left, top, right and bottom, not as left, top, width and height.")
        .arg("ratio", &Self::ratio,
             "Give boxes and vertices as fractions of the image's annotated size.")
        .arg("size_threshold", &Self::size_threshold,
             "Leave out objects whose boxes are narrower or lower than this many pixels.")
        .arg("skip_empty", &Self::skip_empty, "Leave out images that have no objects.")
        .arg("include_iscrowd", &Self::include_iscrowd, "Keep the objects marked as `iscrowd`.")
        .arg("avoid_class_remapping", &Self::avoid_class_remapping,
             "Use category ids as labels. Otherwise categories count from 1 in the file's order.")
        .arg("polygon_masks", &Self::polygon_masks,
             "Add the polygons, as int32 rows of an object's index, a first vertex and one past "
             "the last, and the vertices, as float32 rows of x and y. An object with a run-length "
             "mask has no polygons.")
        .arg("pixelwise_masks", &Self::pixelwise_masks,
             "Add each pixel's label, as int32 of shape (H, W, 1), from polygons and run-length "
             "masks. The background is 0, and the greatest label wins where objects overlap.")
        .arg("masks", &Self::masks,
             "The older form of `polygon_masks`, whose rows count coordinates, not vertices.")
        .arg("image_ids", &Self::image_ids, "Add the image's id, with the shape (1,).")
        .arg("image_id_dtype", &Self::image_id_dtype, "The type of that id: INT32 or INT64.")
        .arg("preprocessed_annotations", &Self::preprocessed_annotations,
             "DALI's own files are not read, so `annotations_file` is needed in any case.")
        .arg("save_preprocessed_annotations", &Self::save_preprocessed_annotations,
             "Nothing is saved, and a warning says so.")
        .alias("save_img_ids", "image_ids")
        .alias("meta_files_path", "preprocessed_annotations")
        .alias("dump_meta_files", "save_preprocessed_annotations")
        .hints({"save_preprocessed_annotations_dir", "dump_meta_files_path"});
    ReaderArguments::describe(schema);
  }

  void validate() const {
    require(!annotations_file.empty(), "give the JSON file as 'annotations_file'",
            preprocessed_annotations.empty()
                ? ""
                : ". DALI's 'preprocessed_annotations' are in a private format, and are not read");
    check_location("annotations_file", annotations_file);
    check_location("file_root", file_root.value_or(""));
    require(!has_polygons() || !pixelwise_masks,
            "give 'polygon_masks' or 'pixelwise_masks', not both");
    require(!images || !images->empty(), "'images' is empty. Give at least one file name");
    require(image_id_dtype == DType::Int32 || image_id_dtype == DType::Int64,
            "'image_id_dtype' must be INT32 or INT64, but is ", image_id_dtype);
  }

  void prepare() {
    const DataFile file(absolute_location(annotations_file));
    name_ = file.name();
    root_ = file_root ? absolute_location(*file_root) : parent_location(file.location());
    const auto read_json = [&](int64_t offset, std::span<std::byte> bytes) {
      file.read(offset, bytes);
    };
    const CocoMasks kept = pixelwise_masks  ? CocoMasks::Pixels
                           : has_polygons() ? CocoMasks::Vertices
                                            : CocoMasks::None;
    dataset_.emplace(JsonInput{name_, file.size(), read_json}, kept, *this);
    images.reset();

    class_names = dataset_->class_names();
    for (int64_t index = 0; index < size(); ++index) {
      check_id(dataset_->image(index).id);
      fingerprint = derive_key(fingerprint, hash_bytes(dataset_->image(index).file_name));
      for (const CocoObject& object : dataset_->objects(index)) {
        fingerprint = derive_key(fingerprint, object.label);
      }
    }
    offer_read_ahead(*this, root_, [this](int64_t index, std::vector<Extent>& extents) {
      if (dataset_->fault(index) == nullptr) {
        extents.push_back({location_of(index)});
      }
    });
    if (const std::vector<int64_t>& orphans = dataset_->orphans(); !orphans.empty()) {
      warn(
          {concat("\"", name_, "\" has ", orphans.size(), " annotation(s) whose \"image_id\" no ",
                  "image has, which are passed over. The first is annotations[", orphans[0], "]")});
    }
    if (save_preprocessed_annotations) {
      warn({"'save_preprocessed_annotations' saves nothing. Keep giving 'annotations_file'"});
    }
  }

  int output_count() const { return static_cast<int>(infer().size()); }

  std::vector<TensorSpec> infer() const {
    std::vector<TensorSpec> specs = {{DType::UInt8, {kUnknownExtent}},
                                     {DType::Float32, {kUnknownExtent, 4}},
                                     {DType::Int32, {kUnknownExtent}}};
    if (has_polygons()) {
      specs.push_back({DType::Int32, {kUnknownExtent, 3}});
      specs.push_back({DType::Float32, {kUnknownExtent, 2}});
    }
    if (pixelwise_masks) {
      specs.push_back({DType::Int32, {kUnknownExtent, kUnknownExtent, 1}, Layout("HWC")});
    }
    if (image_ids) {
      specs.push_back({image_id_dtype, {1}});
    }
    return specs;
  }

  int64_t size() const { return dataset_->size(); }

  void read(Sample& sample, int64_t index) const {
    const CocoImage& image = dataset_->image(index);
    if (const std::string* fault = dataset_->fault(index)) {
      const bool has_id = image.id.kind != CocoId::Kind::Missing;
      throw DataError(
          "\"", name_, "\": the image \"",
          is_remote(with_slashes(image.file_name)) ? "at a URL" : image.file_name.c_str(), "\"",
          has_id ? " with the id " + dataset_->document().ids.text_of(image.id) : "", ": ", *fault,
          ". Mend or remove that record");
    }
    const std::string location = location_of(index);
    read_whole_file(location, [&](int64_t bytes) { return sample.output(0, {bytes}).bytes(); });
    sample.set_source(std::string(public_name(location)));

    const std::span<const CocoObject> objects = dataset_->objects(index);
    const std::array<float, 2> unit = {ratio ? image.width : 1, ratio ? image.height : 1};
    write_boxes(sample, objects, unit);
    if (has_polygons()) {
      write_polygons(sample, objects, unit);
    } else if (pixelwise_masks) {
      const Shape shape = {static_cast<int64_t>(image.height), static_cast<int64_t>(image.width),
                           1};
      dataset_->paint(index, sample.output(3, shape).values<int32_t>());
    }
    if (image_ids) {
      sample.output(has_polygons() ? 5 : pixelwise_masks ? 4 : 3, {1}).set(0, image.id.value);
    }
  }

 private:
  bool has_polygons() const { return polygon_masks || masks; }

  std::string location_of(int64_t index) const {
    return join_location(root_, with_slashes(dataset_->image(index).file_name));
  }

  void check_id(CocoId id) const {
    const bool is_text = id.kind == CocoId::Kind::Text;
    const bool fits = image_id_dtype == DType::Int64 || std::in_range<int32_t>(id.value);
    if (image_ids && (is_text || !fits)) {
      throw ArgumentError("'image_ids' gives ", image_id_dtype, ", but \"", name_,
                          "\" has the image id ", dataset_->document().ids.text_of(id), ". ",
                          is_text ? "Remove it, and tell images apart by their source_info"
                                  : "Give image_id_dtype=types.INT64");
    }
  }

  void write_boxes(Sample& sample, std::span<const CocoObject> objects,
                   std::array<float, 2> unit) const {
    auto* boxes = sample.output(1, {std::ssize(objects), 4}).values<float>().data();
    auto* labels = sample.output(2, {std::ssize(objects)}).values<int32_t>().data();
    for (const CocoObject& object : objects) {
      const std::array<float, 4>& box = dataset_->document().annotations[object.annotation].box;
      for (int side = 0; side < 4; ++side) {
        *boxes++ = (ltrb && side >= 2 ? box[side - 2] + box[side] : box[side]) / unit[side % 2];
      }
      *labels++ = object.label;
    }
  }

  void write_polygons(Sample& sample, std::span<const CocoObject> objects,
                      std::array<float, 2> unit) const {
    const CocoDocument& document = dataset_->document();
    const auto for_each_polygon = [&](FunctionRef<void(int32_t, const CocoMaskPart&)> visit) {
      for (int32_t object = 0; object < std::ssize(objects); ++object) {
        const int64_t annotation = objects[object].annotation;
        const int64_t stop = document.parts_end(annotation);
        for (int64_t at = document.annotations[annotation].first_part; at < stop; ++at) {
          visit(object, document.mask_parts[at]);
        }
      }
    };
    int64_t polygon_count = 0;
    int64_t value_count = 0;
    for_each_polygon([&](int32_t, const CocoMaskPart& part) {
      ++polygon_count;
      value_count += part.count;
    });
    auto* rows = sample.output(3, {polygon_count, 3}).values<int32_t>().data();
    auto* vertices = sample.output(4, {value_count / 2, 2}).values<float>().data();
    const int counted_as_one = masks ? 1 : 2;
    int64_t done = 0;
    for_each_polygon([&](int32_t object, const CocoMaskPart& part) {
      *rows++ = object;
      *rows++ = static_cast<int32_t>(done / counted_as_one);
      *rows++ = static_cast<int32_t>((done + part.count) / counted_as_one);
      auto value = document.mask_values.begin() + part.first;
      for (const int64_t stop = done + part.count; done < stop; ++done) {
        vertices[done] = std::bit_cast<float>(*value++) / unit[done % 2];
      }
    });
  }

  std::string name_;
  std::string root_;
  std::optional<CocoDataset> dataset_;
};

template OperatorSchema schema_of<CocoReader>(std::string_view);

}  // namespace stoker::operators
