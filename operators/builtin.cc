#include <stoker/operators/builtin.h>
#include <stoker/operators/decoders/numpy.h>
#include <stoker/operators/lists/lists.h>
#include <stoker/pipeline/conditional.h>
#include <stoker/pipeline/gpu_decoding.h>
#include <stoker/pipeline/mix_reader.h>
#include <stoker/pipeline/transfer.h>

namespace stoker {
namespace operators {

// `struct X` declares the operator where it is named, so its definition needs no header.
constexpr Builtin kBuiltins[] = {
    // audio/
    {"audio_resample", schema_of<struct AudioResample>},

    // decoders/
    {"decoders.audio", schema_of<struct DecodeAudio>},
    {"decoders.image", schema_of<struct DecodeImage>},
    {"decoders.image_crop", schema_of<struct DecodeImageCrop>},
    {"decoders.image_random_crop", schema_of<struct DecodeImageRandomCrop>},
    {"decoders.image_slice", schema_of<struct DecodeImageSlice>},
    {"decoders.numpy", decode_numpy_schema},
    {"experimental.decoders.image", schema_of<struct DecodeImage>},
    {"experimental.decoders.image_crop", schema_of<struct DecodeImageCrop>},
    {"experimental.decoders.image_random_crop", schema_of<struct DecodeImageRandomCrop>},
    {"experimental.decoders.image_slice", schema_of<struct DecodeImageSlice>},
    {"experimental.peek_image_shape", schema_of<struct ExperimentalPeekImageShape>},
    {"peek_image_shape", schema_of<struct PeekImageShape>},

    // image/: cropping
    {"crop", schema_of<struct Crop>},
    {"crop_mirror_normalize", schema_of<struct CropMirrorNormalize>},
    {"flip", schema_of<struct Flip>},

    // image/: resampling
    {"random_resized_crop", schema_of<struct RandomResizedCrop>},
    {"resize", schema_of<struct Resize>},
    {"resize_crop_mirror", schema_of<struct ResizeCropMirror>},

    // math/
    {"_arithmetic", schema_of<struct Arithmetic>},

    // math/: statistics
    {"normalize", schema_of<struct Normalize>},
    {"reductions.max", schema_of<struct ReduceMax>},
    {"reductions.mean", schema_of<struct ReduceMean>},
    {"reductions.mean_square", schema_of<struct ReduceMeanSquare>},
    {"reductions.min", schema_of<struct ReduceMin>},
    {"reductions.rms", schema_of<struct ReduceRootMeanSquare>},
    {"reductions.std_dev", schema_of<struct ReduceStdDev>},
    {"reductions.sum", schema_of<struct ReduceSum>},
    {"reductions.variance", schema_of<struct ReduceVariance>},

    // random/
    {"random.choice", schema_of<struct RandomChoice>},
    {"random.coin_flip", schema_of<struct RandomCoinFlip>},
    {"random.normal", schema_of<struct RandomNormal>},
    {"random.uniform", schema_of<struct RandomUniform>},

    // readers/
    {"_readers.dataset", schema_of<struct DatasetReader>},
    {"_readers.parquet", schema_of<struct DatasetReader>},
    {"external_source", schema_of<struct ExternalSource>},
    {"io.file.read", schema_of<struct ReadFile>},
    {"readers.coco", schema_of<struct CocoReader>},
    {"readers.file", schema_of<struct FileReader>},
    {"readers.mxnet", schema_of<struct MxNetReader>},
    {"readers.numpy", schema_of<struct NumpyReader>},
    {"readers.tfrecord", schema_of<struct TfRecordReader>},
    {"readers.webdataset", schema_of<struct WebDatasetReader>},

    // tensor/: copying
    {"_subscript", schema_of<struct Subscript>},
    {"cat", schema_of<struct Cat>},
    {"copy", schema_of<struct Copy>},
    {"slice", schema_of<struct SliceTensor>},
    {"stack", schema_of<struct Stack>},
    {"transpose", schema_of<struct Transpose>},

    // tensor/: shapes and values
    {"cast", schema_of<struct Cast>},
    {"cast_like", schema_of<struct CastLike>},
    {"expand_dims", schema_of<struct ExpandDims>},
    {"full", schema_of<struct Full>},
    {"full_like", schema_of<struct FullLike>},
    {"get_property", schema_of<struct GetProperty>},
    {"lookup_table", schema_of<struct LookupTable>},
    {"one_hot", schema_of<struct OneHot>},
    {"ones", schema_of<struct Ones>},
    {"ones_like", schema_of<struct OnesLike>},
    {"pad", schema_of<struct Pad>},
    {"pad_sequence", schema_of<struct PadSequence>},
    {"reinterpret", schema_of<struct Reinterpret>},
    {"reshape", schema_of<struct Reshape>},
    {"shapes", schema_of<struct Shapes>},
    {"squeeze", schema_of<struct Squeeze>},
    {"zeros", schema_of<struct Zeros>},
    {"zeros_like", schema_of<struct ZerosLike>},

    // tensor/
    {"_python_function", schema_of<struct PythonFunction>},
    {"constant", schema_of<struct ConstantSource>},
};

}  // namespace operators

void register_builtin_operators(Registry& registry) {
  for (const operators::Builtin& builtin : operators::kBuiltins) {
    registry.add(builtin.schema(builtin.name));
  }
  for (const auto list :
       {operators::colour_operators, operators::geometry_operators, operators::filter_operators,
        operators::detection_operators, operators::audio_operators, operators::batch_operators}) {
    for (const operators::Builtin& builtin : list()) {
      registry.add(builtin.schema(builtin.name));
    }
  }
  for (OperatorSchema& schema : mix_schemas()) {
    registry.add(std::move(schema));
  }
  registry.add(if_schema());
  registry.add(merge_schema());
  registry.add(upload_schema());
  registry.add(download_schema());
  registry.add(unpack_schema());
}

Registry& default_registry() {
  // Never destroyed: pipelines may still be running while the process exits.
  static Registry* const registry = [] {
    auto* builtins = new Registry;
    register_builtin_operators(*builtins);
    return builtins;
  }();
  return *registry;
}

}  // namespace stoker
