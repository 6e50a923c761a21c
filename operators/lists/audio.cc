#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kAudioOperators = {
    {"mel_filter_bank", schema_of<struct MelFilterBank>},
    {"mfcc", schema_of<struct Mfcc>},
    {"nonsilent_region", schema_of<struct NonsilentRegion>},
    {"power_spectrum", schema_of<struct PowerSpectrum>},
    {"preemphasis_filter", schema_of<struct PreemphasisFilter>},
    {"readers.nemo_asr", schema_of<struct NemoAsrReader>},
    {"spectrogram", schema_of<struct Spectrogram>},
    {"to_decibels", schema_of<struct ToDecibels>},
};

std::vector<Builtin> audio_operators() { return kAudioOperators; }

}  // namespace stoker::operators
