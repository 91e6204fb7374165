# Finds what prefrank builds on. The source tree and the installed package both run this file, so
# an optional target exists wherever its libraries do.
find_package(Eigen3 QUIET NO_MODULE)
find_package(Boost 1.74 QUIET CONFIG)
find_package(Threads QUIET)
option(PREFRANK_ONEDNN "Take matrix products from oneDNN, where it is installed" ON)
option(PREFRANK_CUDA "Use CUDA, where nvcc 12 or later and cuBLAS are installed" ON)

set(PREFRANK_GNU_LIMITS -fconstexpr-ops-limit=4000000000 -fconstexpr-loop-limit=100000000)
set(PREFRANK_CLANG_LIMITS -fconstexpr-steps=2000000000)

# Sets `result` to a sentence if the compiler is too old, and otherwise to nothing.
function(prefrank_compiler_refusal result)
  set(${result} "" PARENT_SCOPE)
  if(PREFRANK_COMPILER_WORKS)
    return()
  endif()
  set(folder ${CMAKE_BINARY_DIR}/CMakeFiles/prefrank_compiler)
  file(WRITE ${folder}/probe.cpp
    "#include <vector>\nstatic_assert(std::vector<int>(1).size() == 1);\nint main() {}\n")
  try_compile(PREFRANK_COMPILER_WORKS ${folder} ${folder}/probe.cpp CXX_STANDARD 20)
  if(NOT PREFRANK_COMPILER_WORKS)
    string(CONCAT sentence "prefrank needs C++20's constexpr std::vector, which "
      "${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_VERSION}) or its standard library lacks, so "
      "configure a new build folder with g++ 12 or later, as in CXX=g++-12.")
    set(${result} "${sentence}" PARENT_SCOPE)
  endif()
endfunction()

function(prefrank_add_interface name)
  if(NOT TARGET prefrank::${name})
    add_library(prefrank::${name} INTERFACE IMPORTED ${PREFRANK_TARGET_SCOPE})
    target_link_libraries(prefrank::${name} INTERFACE prefrank::prefrank ${ARGN})
  endif()
endfunction()

# prefrank::kernels threads and vectorises the loops on the CPU, which is all that pair scoring
# needs. prefrank::cuda adds the GPU.
function(prefrank_add_kernel_targets)
  # Neither flag changes a value. Without them, loops with a root or a choice stay scalar.
  set(flags -fno-math-errno -fno-trapping-math)
  set(host_flags ${flags} ${OpenMP_CXX_FLAGS})
  list(TRANSFORM host_flags PREPEND -Xcompiler=)
  prefrank_add_interface(kernels OpenMP::OpenMP_CXX)
  target_compile_options(prefrank::kernels INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:${flags}>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${host_flags}>")

  prefrank_add_interface(pair_scoring prefrank::kernels)

  if(PREFRANK_CUDA)
    find_package(CUDAToolkit 12 QUIET)
  endif()
  if(NOT PREFRANK_CUDA OR NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE
     OR NOT TARGET CUDA::cublas)
    return()
  endif()
  prefrank_add_interface(cuda prefrank::kernels CUDA::cudart_static CUDA::cublas)
  # A policy that is not marked for the device would otherwise get a warning, and wrong results.
  set(flags --extended-lambda --expt-relaxed-constexpr --Werror=cross-execution-space-call)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    list(APPEND flags -std=c++20)  # These do not know that nvcc has it.
  endif()
  target_compile_options(prefrank::cuda INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${flags}>")
  if(TARGET prefrank_core)  # An install has all headers in one folder.
    set_target_properties(prefrank::cuda PROPERTIES IMPORTED_NO_SYSTEM ON)
    target_include_directories(prefrank::cuda INTERFACE ${prefrank_SOURCE_DIR}/cuda/include)
  endif()
endfunction()

function(prefrank_add_live_target)
  find_package(SQLite3 QUIET)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_search_module(httplib QUIET IMPORTED_TARGET ${PREFRANK_TARGET_SCOPE} cpp-httplib httplib)
    pkg_check_modules(study QUIET IMPORTED_TARGET ${PREFRANK_TARGET_SCOPE} tomlplusplus libebur128)
  endif()
  if(NOT httplib_FOUND)
    find_package(httplib QUIET)
  endif()
  if(NOT SQLite3_FOUND OR NOT httplib_FOUND OR NOT study_FOUND)
    return()
  endif()
  prefrank_add_interface(live prefrank::workflow ${SQLite3_LIBRARIES} PkgConfig::study
    $<TARGET_NAME_IF_EXISTS:PkgConfig::httplib> $<TARGET_NAME_IF_EXISTS:httplib::httplib>)
  target_include_directories(prefrank::live INTERFACE ${SQLite3_INCLUDE_DIRS})
  if(httplib_VERSION VERSION_LESS 0.15)
    target_compile_definitions(prefrank::live INTERFACE PREFRANK_BOUND_REQUESTS
      $<$<VERSION_LESS:${httplib_VERSION},0.11.4>:PREFRANK_HTTPLIB_LACKS_LOCAL_ADDRESS>)
  endif()
endfunction()

function(prefrank_add_optional_targets)
  if(TARGET prefrank_core)
    # Under FetchContent the user's targets are in another directory, and must see ours.
    set(PREFRANK_TARGET_SCOPE GLOBAL)
  endif()

  prefrank_add_interface(certify)
  target_compile_options(prefrank::certify INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:${PREFRANK_GNU_LIMITS}>"
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:${PREFRANK_CLANG_LIMITS}>")

  find_package(fmt 8 QUIET)
  find_package(nlohmann_json 3.10 QUIET)
  find_path(PREFRANK_CSV_INCLUDE csv.h)
  find_library(PREFRANK_CSV_LIBRARY csv)
  find_path(PREFRANK_UTF8PROC_INCLUDE utf8proc.h)
  find_library(PREFRANK_UTF8PROC_LIBRARY utf8proc)
  if(fmt_FOUND AND nlohmann_json_FOUND AND PREFRANK_CSV_INCLUDE AND PREFRANK_CSV_LIBRARY
     AND PREFRANK_UTF8PROC_INCLUDE AND PREFRANK_UTF8PROC_LIBRARY)
    prefrank_add_interface(io fmt::fmt nlohmann_json::nlohmann_json ${PREFRANK_CSV_LIBRARY}
      ${PREFRANK_UTF8PROC_LIBRARY})
    target_include_directories(prefrank::io INTERFACE ${PREFRANK_CSV_INCLUDE} ${PREFRANK_UTF8PROC_INCLUDE})
    prefrank_add_interface(report prefrank::io)
  endif()

  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    prefrank_add_kernel_targets()
  endif()

  find_library(PREFRANK_SNDFILE_LIBRARY sndfile)
  find_library(PREFRANK_SOXR_LIBRARY soxr)
  find_path(PREFRANK_SNDFILE_INCLUDE sndfile.h)
  find_path(PREFRANK_SOXR_INCLUDE soxr.h)
  find_path(PREFRANK_XXHASH_INCLUDE xxhash.h)
  if(NOT TARGET prefrank::io OR NOT OpenMP_CXX_FOUND OR NOT PREFRANK_XXHASH_INCLUDE)
    return()
  endif()
  prefrank_add_interface(nn prefrank::io prefrank::kernels)
  target_include_directories(prefrank::nn INTERFACE ${PREFRANK_XXHASH_INCLUDE})
  # oneDNN's own package file insists on OpenCL's headers, which we do not need.
  find_path(PREFRANK_DNNL_INCLUDE oneapi/dnnl/dnnl.h)
  find_library(PREFRANK_DNNL_LIBRARY dnnl)
  if(PREFRANK_ONEDNN AND PREFRANK_DNNL_INCLUDE AND PREFRANK_DNNL_LIBRARY)
    target_link_libraries(prefrank::nn INTERFACE ${PREFRANK_DNNL_LIBRARY})
    target_include_directories(prefrank::nn INTERFACE ${PREFRANK_DNNL_INCLUDE})
    target_compile_definitions(prefrank::nn INTERFACE PREFRANK_HAS_ONEDNN)
  endif()

  if(NOT (PREFRANK_SNDFILE_LIBRARY AND PREFRANK_SOXR_LIBRARY AND PREFRANK_SNDFILE_INCLUDE
          AND PREFRANK_SOXR_INCLUDE))
    return()
  endif()
  prefrank_add_interface(audio prefrank::io prefrank::kernels
    ${PREFRANK_SNDFILE_LIBRARY} ${PREFRANK_SOXR_LIBRARY})
  target_include_directories(prefrank::audio INTERFACE
    ${PREFRANK_SNDFILE_INCLUDE} ${PREFRANK_SOXR_INCLUDE} ${PREFRANK_XXHASH_INCLUDE})
  prefrank_add_interface(speech prefrank::audio prefrank::report prefrank::nn prefrank::pair_scoring)
  find_package(CURL 7.61 QUIET)
  find_package(OpenSSL QUIET COMPONENTS Crypto)
  if(NOT CURL_FOUND OR NOT OpenSSL_FOUND)
    return()
  endif()
  prefrank_add_interface(hub prefrank::io OpenSSL::Crypto ${CMAKE_DL_LIBS})  # It loads libcurl itself.
  target_include_directories(prefrank::hub INTERFACE ${CURL_INCLUDE_DIRS})
  prefrank_add_interface(workflow prefrank::speech prefrank::hub)
  target_include_directories(prefrank::workflow INTERFACE ${PREFRANK_MADE_INCLUDE})
  prefrank_add_live_target()
endfunction()
