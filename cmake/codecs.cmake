# The libraries behind the image and audio formats, gathered as the target codec_libraries.

add_library(codec_libraries INTERFACE IMPORTED)
stoker_need_library(codec_libraries libwebp webp/demux.h webpdemux webp)
stoker_need_library(codec_libraries libtiff tiffio.h tiff)
stoker_need_library(codec_libraries giflib gif_lib.h gif)
stoker_need_library(codec_libraries libsndfile sndfile.h sndfile)
stoker_need_library(codec_libraries libmpg123 mpg123.h mpg123)
stoker_need_library(codec_libraries libogg ogg/ogg.h ogg)
stoker_need_library(codec_libraries libsoxr soxr.h soxr)
