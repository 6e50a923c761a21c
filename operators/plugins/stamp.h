#pragma once

#include <stoker/version.h>

#include <version>

// What a plugin and the library must have in common: "RELEASE STANDARD_LIBRARY". A plugin has it in
// a section of its own, where it is read before any of its code runs. Every release must keep that
// section's name and the first word, so that it can tell which release a plugin is for.

#if defined(_LIBCPP_VERSION)
#define STOKER_STANDARD_LIBRARY "libc++"
#elif !_GLIBCXX_USE_CXX11_ABI
#define STOKER_STANDARD_LIBRARY "libstdc++ and -D_GLIBCXX_USE_CXX11_ABI=0"
#elif defined(_GLIBCXX_DEBUG)
#define STOKER_STANDARD_LIBRARY "libstdc++ and -D_GLIBCXX_DEBUG"
#else
#define STOKER_STANDARD_LIBRARY "libstdc++ and -D_GLIBCXX_USE_CXX11_ABI=1"
#endif

#define STOKER_PLUGIN_SECTION ".stoker_plugin"
#define STOKER_PLUGIN_STAMP STOKER_VERSION_STRING " " STOKER_STANDARD_LIBRARY
