# The libraries behind the image and audio formats, gathered as the target codec_libraries.

add_library(codec_libraries INTERFACE IMPORTED)
stoker_need_library(codec_libraries libwebp webp/demux.h webpdemux webp)
stoker_need_library(codec_libraries libtiff tiffio.h tiff)
stoker_need_library(codec_libraries giflib gif_lib.h gif)
stoker_need_library(codec_libraries libsndfile sndfile.h sndfile)
stoker_need_library(codec_libraries ISA-L isa-l/igzip_lib.h isal)
stoker_need_library(codec_libraries libFLAC FLAC/stream_decoder.h FLAC)
stoker_need_library(codec_libraries libmpg123 mpg123.h mpg123)
stoker_need_library(codec_libraries libogg ogg/ogg.h ogg)
stoker_need_library(codec_libraries libsoxr soxr.h soxr)

# Only since 4.5 can libtiff report errors for each file, rather than for the whole process.
if(STOKER_libtiff_INCLUDE_DIR)
  file(STRINGS ${STOKER_libtiff_INCLUDE_DIR}/tiffio.h tiff_options REGEX TIFFClientOpenExt)
  stoker_need(libtiff tiff_options)
endif()

# The option STOKER_<feature>, which has an effect only if `header` and `library` are found. It then
# defines STOKER_HAS_<feature> for `source` alone. Folders that may hold the header follow.
function(stoker_optional_codec feature source header library)
  option(STOKER_${feature} "Decode ${feature} if lib${library} is found" ON)
  find_path(STOKER_${feature}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN})
  find_library(STOKER_${library}_LIBRARY ${library})
  if(NOT (STOKER_${feature} AND STOKER_${feature}_INCLUDE_DIR AND STOKER_${library}_LIBRARY))
    message(STATUS "Building without ${feature}, which needs lib${library}")
    return()
  endif()
  target_include_directories(codec_libraries INTERFACE ${STOKER_${feature}_INCLUDE_DIR})
  target_link_libraries(codec_libraries INTERFACE ${STOKER_${library}_LIBRARY})
  set_source_files_properties(kernels/codecs/${source} PROPERTIES
    COMPILE_DEFINITIONS STOKER_HAS_${feature})
endfunction()

stoker_optional_codec(AVIF avif_codec.cc avif/avif.h avif)
# Before 2.5, OpenJPEG could not be told to refuse a truncated file.
stoker_optional_codec(JPEG2000 jpeg2000_codec.cc openjpeg.h openjp2 openjpeg-2.5 openjpeg-2.6)

# Only its C++ header is used. It is optional because conda-forge has no package of it.
option(STOKER_FFT "Compute spectra on the CPU if KISS FFT is found" ON)
find_path(STOKER_FFT_INCLUDE_DIR kissfft/kissfft.hh)
if(STOKER_FFT AND STOKER_FFT_INCLUDE_DIR)
  target_include_directories(codec_libraries INTERFACE ${STOKER_FFT_INCLUDE_DIR})
  set_source_files_properties(kernels/dsp/transform_frames.cc PROPERTIES
    COMPILE_DEFINITIONS STOKER_HAS_FFT)
else()
  message(STATUS "Building without spectra on the CPU, which need KISS FFT")
endif()

# Skylake and its successors do not cache a jump that touches a 32-byte boundary. Unless the
# assembler avoids those, the JPEG decoder's speed moves by 5% or more with where it is linked.
include(CheckCXXCompilerFlag)
set(padded_jumps -Wa,-mbranches-within-32B-boundaries)
check_cxx_compiler_flag(${padded_jumps} STOKER_CAN_PAD_JUMPS)
if(STOKER_CAN_PAD_JUMPS AND NOT STOKER_SANITIZE)
  file(GLOB jpeg_sources ${PROJECT_SOURCE_DIR}/kernels/jpeg/*.cc)
  set_property(SOURCE ${jpeg_sources} APPEND PROPERTY COMPILE_OPTIONS ${padded_jumps})
endif()
