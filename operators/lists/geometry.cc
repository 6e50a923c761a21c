#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kGeometryOperators = {
    {"bbox_rotate", schema_of<struct BboxRotate>},
    {"coord_flip", schema_of<struct CoordFlip>},
    {"coord_transform", schema_of<struct CoordTransform>},
    {"experimental.tensor_resize", schema_of<struct TensorResize>},
    {"random_crop_generator", schema_of<struct RandomCropGenerator>},
    {"rotate", schema_of<struct Rotate>},
    {"transforms.combine", schema_of<struct CombineTransforms>},
    {"transforms.crop", schema_of<struct CropTransform>},
    {"transforms.rotation", schema_of<struct RotationTransform>},
    {"transforms.scale", schema_of<struct ScaleTransform>},
    {"transforms.shear", schema_of<struct ShearTransform>},
    {"transforms.translation", schema_of<struct TranslationTransform>},
    {"warp_affine", schema_of<struct WarpAffine>},
};

std::vector<Builtin> geometry_operators() { return kGeometryOperators; }

}  // namespace stoker::operators
