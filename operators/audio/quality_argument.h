#pragma once

#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// A base for operators that resample audio.
struct QualityArgument {
  double quality = 50;

  template <class Op>
  static void describe_quality(Schema<Op>& schema) {
    schema.arg("quality", &QualityArgument::quality,
               "From 0 to 100: resampling keeps frequencies up to 65% of the lower Nyquist "
               "frequency at 0, 91% at 50 and 98% at 100. It never aliases.");
  }

  void validate_quality() const {
    require(quality >= 0 && quality <= 100, "'quality' must be from 0 to 100, but is ", quality);
  }
};

}  // namespace stoker::operators
