#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kDetectionOperators = {
    {"bb_flip", schema_of<struct FlipBoxes>},
    {"bbox_paste", schema_of<struct PasteBoxes>},
    {"box_encoder", schema_of<struct BoxEncoder>},
    {"random_bbox_crop", schema_of<struct RandomBoxCrop>},
    {"roi_random_crop", schema_of<struct RoiRandomCrop>},
    {"segmentation.random_mask_pixel", schema_of<struct RandomMaskPixel>},
    {"segmentation.random_object_bbox", schema_of<struct RandomObjectBox>},
    {"segmentation.select_masks", schema_of<struct SelectMasks>},
    {"ssd_random_crop", schema_of<struct SsdRandomCrop>},
};

std::vector<Builtin> detection_operators() { return kDetectionOperators; }

}  // namespace stoker::operators
