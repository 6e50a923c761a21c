#include <stoker/operators/builtin.h>
#include <stoker/operators/decoders/numpy.h>
#include <stoker/pipeline/conditional.h>
#include <stoker/pipeline/gpu_decoding.h>
#include <stoker/pipeline/mix_reader.h>
#include <stoker/pipeline/transfer.h>

namespace stoker {
namespace operators {

/// Defined in `define.h`, and instantiated by each operator's own file.
template <class Op>
OperatorSchema schema_of(std::string_view name);

struct Builtin {
  std::string_view name;
  OperatorSchema (*schema)(std::string_view);
};

// `struct X` declares the operator where it is named, so its definition needs no header.
constexpr Builtin kBuiltins[] = {
    // audio/
    {"audio_resample", schema_of<struct AudioResample>},
    {"mel_filter_bank", schema_of<struct MelFilterBank>},
    {"mfcc", schema_of<struct Mfcc>},
    {"nonsilent_region", schema_of<struct NonsilentRegion>},
    {"power_spectrum", schema_of<struct PowerSpectrum>},
    {"preemphasis_filter", schema_of<struct PreemphasisFilter>},
    {"spectrogram", schema_of<struct Spectrogram>},
    {"to_decibels", schema_of<struct ToDecibels>},

    // batch/
    {"batch_permutation", schema_of<struct BatchPermutation>},
    {"cutmix", schema_of<struct Cutmix>},
    {"element_extract", schema_of<struct ElementExtract>},
    {"mixup", schema_of<struct Mixup>},
    {"per_frame", schema_of<struct PerFrame>},
    {"permute_batch", schema_of<struct PermuteBatch>},
    {"sequence_rearrange", schema_of<struct SequenceRearrange>},

    // colour/
    {"brightness", schema_of<struct Brightness>},
    {"brightness_contrast", schema_of<struct BrightnessContrast>},
    {"color_space_conversion", schema_of<struct ColorSpaceConversion>},
    {"color_twist", schema_of<struct ColorTwist>},
    {"contrast", schema_of<struct Contrast>},
    {"experimental.equalize", schema_of<struct Equalize>},
    {"hsv", schema_of<struct Hsv>},
    {"hue", schema_of<struct Hue>},
    {"saturation", schema_of<struct Saturation>},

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

    // detection/
    {"bb_flip", schema_of<struct FlipBoxes>},
    {"bbox_paste", schema_of<struct PasteBoxes>},
    {"box_encoder", schema_of<struct BoxEncoder>},
    {"random_bbox_crop", schema_of<struct RandomBoxCrop>},
    {"roi_random_crop", schema_of<struct RoiRandomCrop>},
    {"ssd_random_crop", schema_of<struct SsdRandomCrop>},

    // filter/
    {"experimental.filter", schema_of<struct Filter>},
    {"gaussian_blur", schema_of<struct GaussianBlur>},
    {"laplacian", schema_of<struct Laplacian>},

    // geometry/
    {"bbox_rotate", schema_of<struct BboxRotate>},
    {"coord_flip", schema_of<struct CoordFlip>},
    {"coord_transform", schema_of<struct CoordTransform>},
    {"experimental.tensor_resize", schema_of<struct TensorResize>},
    {"random_crop_generator", schema_of<struct RandomCropGenerator>},
    {"rotate", schema_of<struct Rotate>},
    {"warp_affine", schema_of<struct WarpAffine>},

    // image/
    {"crop", schema_of<struct Crop>},
    {"crop_mirror_normalize", schema_of<struct CropMirrorNormalize>},
    {"flip", schema_of<struct Flip>},
    {"random_resized_crop", schema_of<struct RandomResizedCrop>},
    {"resize", schema_of<struct Resize>},
    {"resize_crop_mirror", schema_of<struct ResizeCropMirror>},

    // math/
    {"_arithmetic", schema_of<struct Arithmetic>},
    {"normalize", schema_of<struct Normalize>},
    {"reductions.max", schema_of<struct ReduceMax>},
    {"reductions.mean", schema_of<struct ReduceMean>},
    {"reductions.mean_square", schema_of<struct ReduceMeanSquare>},
    {"reductions.min", schema_of<struct ReduceMin>},
    {"reductions.rms", schema_of<struct ReduceRootMeanSquare>},
    {"reductions.std_dev", schema_of<struct ReduceStdDev>},
    {"reductions.sum", schema_of<struct ReduceSum>},
    {"reductions.variance", schema_of<struct ReduceVariance>},

    // noise/
    {"jpeg_compression_distortion", schema_of<struct JpegCompressionDistortion>},
    {"noise.gaussian", schema_of<struct GaussianNoise>},
    {"noise.salt_and_pepper", schema_of<struct SaltAndPepperNoise>},
    {"noise.shot", schema_of<struct ShotNoise>},

    // paste/
    {"erase", schema_of<struct Erase>},
    {"grid_mask", schema_of<struct GridMask>},
    {"multi_paste", schema_of<struct MultiPaste>},
    {"paste", schema_of<struct Paste>},
    {"random_erasing", schema_of<struct RandomErasing>},
    {"spec_augment", schema_of<struct SpecAugment>},

    // random/
    {"random.beta", schema_of<struct RandomBeta>},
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
    {"readers.nemo_asr", schema_of<struct NemoAsrReader>},
    {"readers.numpy", schema_of<struct NumpyReader>},
    {"readers.tfrecord", schema_of<struct TfRecordReader>},
    {"readers.webdataset", schema_of<struct WebDatasetReader>},

    // segmentation/
    {"segmentation.random_mask_pixel", schema_of<struct RandomMaskPixel>},
    {"segmentation.random_object_bbox", schema_of<struct RandomObjectBox>},
    {"segmentation.select_masks", schema_of<struct SelectMasks>},

    // tensor/
    {"_python_function", schema_of<struct PythonFunction>},
    {"_subscript", schema_of<struct Subscript>},
    {"cast", schema_of<struct Cast>},
    {"cast_like", schema_of<struct CastLike>},
    {"cat", schema_of<struct Cat>},
    {"constant", schema_of<struct ConstantSource>},
    {"copy", schema_of<struct Copy>},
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
    {"slice", schema_of<struct SliceTensor>},
    {"squeeze", schema_of<struct Squeeze>},
    {"stack", schema_of<struct Stack>},
    {"transpose", schema_of<struct Transpose>},
    {"zeros", schema_of<struct Zeros>},
    {"zeros_like", schema_of<struct ZerosLike>},

    // transforms/
    {"transforms.combine", schema_of<struct CombineTransforms>},
    {"transforms.crop", schema_of<struct CropTransform>},
    {"transforms.rotation", schema_of<struct RotationTransform>},
    {"transforms.scale", schema_of<struct ScaleTransform>},
    {"transforms.shear", schema_of<struct ShearTransform>},
    {"transforms.translation", schema_of<struct TranslationTransform>},
};

}  // namespace operators

namespace {

void register_builtin_operators(Registry& registry) {
  for (const operators::Builtin& builtin : operators::kBuiltins) {
    registry.add(builtin.schema(builtin.name));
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

}  // namespace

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
