cmake_minimum_required(VERSION 3.22)
project(prefrank VERSION 0.4.0 LANGUAGES CXX
        DESCRIPTION "Judging speech quality by pairwise preference")

option(PREFRANK_BUILD_CLI "Build the prefrank command" ${PROJECT_IS_TOP_LEVEL})
option(PREFRANK_BUILD_TESTS "Build the tests and examples" OFF)
option(PREFRANK_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(PREFRANK_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
option(PREFRANK_NATIVE "Tune our own programs for this processor" OFF)
option(PREFRANK_FUZZ "With the tests, build the fuzzer. It needs clang and a sanitizer" OFF)
option(PREFRANK_WERROR "Treat warnings in our own programs, and CUDA that does not build, as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(.cmake/dependencies.cmake)
prefrank_compiler_refusal(refusal)
if(refusal)
  message(FATAL_ERROR "${refusal}")
endif()
if(NOT TARGET Eigen3::Eigen OR NOT TARGET Boost::headers)
  message(FATAL_ERROR "prefrank needs Eigen and Boost (Debian: libeigen3-dev libboost-dev)")
endif()

add_library(prefrank_core INTERFACE)
set_target_properties(prefrank_core PROPERTIES EXPORT_NAME prefrank)
add_library(prefrank::prefrank ALIAS prefrank_core)
target_compile_features(prefrank_core INTERFACE cxx_std_20)
target_include_directories(prefrank_core INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(prefrank_core INTERFACE Eigen3::Eigen Boost::headers Threads::Threads)

# The listener's page is kept as HTML, CSS and JavaScript, and becomes one header here.
set(PREFRANK_MADE_INCLUDE ${PROJECT_BINARY_DIR}/made)
set(page include/prefrank/live/page)
foreach(name listener.html listener.css listener.js player.js forms.js server.js)
  string(MAKE_C_IDENTIFIER ${name} variable)
  file(READ ${page}/${name} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page}/${name})
endforeach()
configure_file(${page}/listener_page.hpp.in
  ${PREFRANK_MADE_INCLUDE}/prefrank/live/listener_page.hpp @ONLY)

# So does the default judge's model file.
set(judge ${PROJECT_SOURCE_DIR}/include/prefrank/workflow/default_judge)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${judge}/head.safetensors)
file(SIZE ${judge}/head.safetensors default_head_size)
file(READ ${judge}/head.safetensors default_head HEX)
string(REGEX REPLACE ".." "0x\\0," default_head ${default_head})
configure_file(${judge}/default_head.hpp.in
  ${PREFRANK_MADE_INCLUDE}/prefrank/workflow/default_head.hpp @ONLY)

prefrank_add_optional_targets()

# Our own programs. None of these flags reaches the exported targets.
function(prefrank_own_target name)
  set_target_properties(${name} PROPERTIES
    CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(${name} PRIVATE prefrank::prefrank)
  # A program that must run on other machines sets its property PREFRANK_PORTABLE.
  set(native $<AND:$<BOOL:${PREFRANK_NATIVE}>,$<NOT:$<BOOL:$<TARGET_PROPERTY:PREFRANK_PORTABLE>>>>)
  set(flags -Wall -Wextra -Wshadow -Wconversion
    $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-sign-conversion>
    # g++ 12 raises these falsely, in its own AVX-512 and string headers. Clang still checks them.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized -Wno-maybe-uninitialized -Wno-restrict>
    $<$<BOOL:${PREFRANK_WERROR}>:-Werror> $<${native}:-march=native>)
  # nvcc hands the host compiler line markers that -Wpedantic rejects.
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags};-Wpedantic>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=$<JOIN:${flags},$<COMMA>>>")
endfunction()

function(prefrank_program name)
  add_executable(${name} ${ARGN})
  prefrank_own_target(${name})
endfunction()

# clang-tidy spends minutes on Eigen and on the library's templates in each program. So for it,
# programs are joined into one file, in which each one's main has another name.
function(prefrank_lint_together name)
  if(NOT CMAKE_UNITY_BUILD)
    return()
  endif()
  if(NOT TARGET ${name})
    add_library(${name} OBJECT EXCLUDE_FROM_ALL)
    prefrank_own_target(${name})
    set_target_properties(${name} PROPERTIES UNITY_BUILD_UNIQUE_ID main)
    target_compile_options(${name} PRIVATE -Wno-return-type)
    target_link_libraries(${name} PRIVATE prefrank::live prefrank::certify)
  endif()
  foreach(program IN LISTS ARGN)
    get_target_property(sources ${program} SOURCES)
    target_sources(${name} PRIVATE ${sources})
    target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${program},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:${program},COMPILE_DEFINITIONS>)
    set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endfunction()
include(.cmake/cuda_programs.cmake)
include(.cmake/processor_check.cmake)

if(PREFRANK_BUILD_CLI OR PREFRANK_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(PREFRANK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(PREFRANK_CUDA)
    add_subdirectory(cuda/check)
  endif()
endif()
if(PREFRANK_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()

if(PREFRANK_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/prefrank)
  write_basic_package_version_file(prefrank-config-version.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/prefrank cuda/include/prefrank ${PREFRANK_MADE_INCLUDE}/prefrank
    TYPE INCLUDE PATTERN page EXCLUDE PATTERN default_judge EXCLUDE)
  install(TARGETS prefrank_core EXPORT prefrank-targets)
  install(EXPORT prefrank-targets NAMESPACE prefrank:: DESTINATION ${package_dir})
  install(FILES .cmake/prefrank-config.cmake .cmake/dependencies.cmake
    ${PROJECT_BINARY_DIR}/prefrank-config-version.cmake DESTINATION ${package_dir})
endif()
