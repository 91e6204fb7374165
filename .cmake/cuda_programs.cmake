# Our own CUDA programs. After this file, PREFRANK_CUDA says whether they can be built.
if(NOT TARGET prefrank::cuda OR NOT (PREFRANK_BUILD_CLI OR PREFRANK_BUILD_TESTS))
  set(PREFRANK_CUDA OFF)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(ENV{CUDACXX} ${CUDAToolkit_NVCC_EXECUTABLE})  # It need not be on the PATH.
endif()
if(NOT DEFINED CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
  set(ENV{CUDAHOSTCXX} ${CMAKE_CXX_COMPILER})  # One compiler, so one OpenMP runtime.
endif()
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "nvcc does not work with this C++ compiler: building without CUDA")
  set(PREFRANK_CUDA OFF)
  return()
endif()
if(NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90 CACHE STRING "Machine code for both, and PTX for 90")
endif()
enable_language(CUDA)

# Lets a target that prefrank_program made have .cu sources.
function(prefrank_use_cuda name)
  target_link_libraries(${name} PRIVATE prefrank::cuda)
  set(flags -Xptxas=--warn-on-spills,--warning-as-error
    $<$<BOOL:${PREFRANK_WERROR}>:--Werror=all-warnings>)
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
endfunction()

function(prefrank_cuda_program name)
  prefrank_program(${name} ${ARGN})
  prefrank_use_cuda(${name})
endfunction()
