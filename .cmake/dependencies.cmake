# Finds what prefrank builds on. The source tree and the installed package both run this file, so
# an optional target exists wherever its libraries do.
find_package(Eigen3 QUIET NO_MODULE)
find_package(Boost 1.74 QUIET CONFIG)
find_package(Threads QUIET)

set(PREFRANK_GNU_LIMITS -fconstexpr-ops-limit=4000000000 -fconstexpr-loop-limit=100000000)
set(PREFRANK_CLANG_LIMITS -fconstexpr-steps=2000000000)

function(prefrank_add_interface name)
  if(NOT TARGET prefrank::${name})
    add_library(prefrank::${name} INTERFACE IMPORTED ${PREFRANK_TARGET_SCOPE})
    target_link_libraries(prefrank::${name} INTERFACE prefrank::prefrank ${ARGN})
  endif()
endfunction()

function(prefrank_add_optional_targets)
  if(TARGET prefrank_core)
    # Under FetchContent the user's targets are in another directory, and must see ours.
    set(PREFRANK_TARGET_SCOPE GLOBAL)
  endif()

  prefrank_add_interface(certify)
  target_compile_options(prefrank::certify INTERFACE
    "$<$<CXX_COMPILER_ID:GNU>:${PREFRANK_GNU_LIMITS}>"
    "$<$<CXX_COMPILER_ID:Clang,AppleClang>:${PREFRANK_CLANG_LIMITS}>")

  find_package(fmt 8 QUIET)
  find_package(nlohmann_json 3.10 QUIET)
  find_path(PREFRANK_CSV_INCLUDE csv.h)
  find_library(PREFRANK_CSV_LIBRARY csv)
  if(fmt_FOUND AND nlohmann_json_FOUND AND PREFRANK_CSV_INCLUDE AND PREFRANK_CSV_LIBRARY)
    prefrank_add_interface(io fmt::fmt nlohmann_json::nlohmann_json ${PREFRANK_CSV_LIBRARY})
    target_include_directories(prefrank::io INTERFACE ${PREFRANK_CSV_INCLUDE})
  endif()
endfunction()
