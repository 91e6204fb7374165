find_package(Catch2 REQUIRED)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
prefrank_program(prefrank_tests ${test_sources}
  support/cpu_results.cpp support/catch_main.cpp cuda/imitated_gpu.cpp)
target_include_directories(prefrank_tests PRIVATE . ${PROJECT_SOURCE_DIR}/cuda/include)
set_source_files_properties(support/catch_main.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
target_link_libraries(prefrank_tests PRIVATE prefrank::live prefrank::certify Boost::context
  $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
target_compile_options(prefrank_tests PRIVATE -O2)
target_compile_definitions(prefrank_tests PRIVATE
  PREFRANK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PREFRANK_COMMAND="$<TARGET_FILE:prefrank>")
add_dependencies(prefrank_tests prefrank)

# The tests of NAME_test.cpp carry the tag [NAME].
set(checks ${CMAKE_CURRENT_SOURCE_DIR}/checks)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE ".*/(.*)_test.cpp" "\\1" tag ${source})
  if(NOT tag STREQUAL real_data)
    add_test(NAME ${tag} COMMAND prefrank_tests [${tag}] --warn NoAssertions)
    set_tests_properties(${tag} PROPERTIES FAIL_REGULAR_EXPRESSION "No test cases matched")
  endif()
endforeach()
set_tests_properties(pair_scoring PROPERTIES ENVIRONMENT
  "ASAN_OPTIONS=fast_unwind_on_malloc=0;LSAN_OPTIONS=suppressions=${checks}/leaks.txt")
add_test(NAME real_data COMMAND bash ${checks}/shared_data.sh ${PROJECT_SOURCE_DIR}/../shared
  $<TARGET_FILE:prefrank_tests> [shared])
add_test(NAME default_judge_on_speech COMMAND bash ${checks}/shared_data.sh ${PROJECT_SOURCE_DIR}/../shared
  bash ${checks}/with_download.sh $<TARGET_FILE:prefrank> $<TARGET_FILE:prefrank_tests> [download])
set_tests_properties(real_data default_judge_on_speech PROPERTIES SKIP_RETURN_CODE 77)

# These speak HTTP with the command. Debian's Python is the one with Selenium.
find_program(PREFRANK_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB http_tests CONFIGURE_DEPENDS live/*_test.py hub/*_test.py)
foreach(source IN LISTS http_tests)
  string(REGEX REPLACE ".*/(.*)/(.*)_test.py" "\\1_\\2" name ${source})
  add_test(NAME ${name} COMMAND ${PREFRANK_PYTHON} -B ${source})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "PREFRANK_COMMAND=$<TARGET_FILE:prefrank>;PREFRANK_EXAMPLE=$<TARGET_FILE:example_serve_selector>")
endforeach()

if(PREFRANK_FUZZ)
  prefrank_program(prefrank_fuzz fuzz/readers.cpp)
  target_include_directories(prefrank_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_compile_definitions(prefrank_fuzz PRIVATE PREFRANK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(prefrank_fuzz PRIVATE prefrank::live prefrank_devices -fsanitize=fuzzer)
  target_compile_options(prefrank_fuzz PRIVATE -fsanitize=fuzzer-no-link)
  prefrank_lint_together(lint_programs prefrank_fuzz)
endif()

function(test_example name expected)
  add_test(NAME example_${name}
    COMMAND bash ${checks}/expect_output.sh "${expected}" $<TARGET_FILE:example_${name}> ${ARGN})
endfunction()
test_example(demo "SRCC with the truth: (0\\.9|1\\.0)")
test_example(rank_votes "^natural 1.09861\nvocoder [^\n]*\nbaseline -1.09861")
test_example(intervals "gap 0.847298, from -0.5052[0-9]* to 2.1998")
test_example(custom_link "^gap 1\n")
test_example(custom_selector "against_anchor 0\\.[78][0-9]*\npair_balanced 0\\.9")
test_example(own_votes "done: opus lyra codec2\nbudget spent: 30 votes")
test_example(own_aggregator "new +3.000 +0.400 ")  # 0.1 sqrt(100 * 0.8 * 0.2)
test_example(own_encoder "^accuracy 1\n")
test_example(certify_rule "error 0.0426837, 49.3415 votes\nthe best is system 1")
test_example(against_baseline "size 0\\.049[0-9]*, power 0\\.80[0-9]*\n[^\n]* is worse\n[^\n]* is better")
test_example(score_pairs "^1.23106 of 2\n2 of 4\n")

test_example(rank_file "^new\nold\n" "system_a,system_b,winner\nold,new,b")
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  if(NOT TEST example_${name} AND NOT TEST live_${name})
    message(FATAL_ERROR "examples/${name}.cpp needs a test_example() in tests/CMakeLists.txt")
  endif()
endforeach()
add_test(NAME example_with_wrong_status COMMAND bash ${checks}/expect_output.sh ok sh "echo ok && exit 1")
add_test(NAME example_with_wrong_output COMMAND bash ${checks}/expect_output.sh ok sh "echo no")
set_tests_properties(example_with_wrong_status example_with_wrong_output PROPERTIES WILL_FAIL ON)

foreach(way find fetch)
  add_test(NAME package_${way}
    COMMAND bash ${checks}/package/check.sh ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
            $<$<BOOL:${PREFRANK_CUDA}>:${CMAKE_CUDA_COMPILER}>)
endforeach()

add_test(NAME include_order COMMAND bash ${checks}/include_order.sh ${PROJECT_SOURCE_DIR})

# These run under our own compiler, and under clang where it is installed.
find_program(PREFRANK_CLANG NAMES clang++-19 clang++)
set(library_folders $<TARGET_PROPERTY:prefrank_tests,INCLUDE_DIRECTORIES>)
set(common_flags -std=c++20 -I${PROJECT_SOURCE_DIR}/include
  "-idirafter$<JOIN:${library_folders},$<SEMICOLON>-idirafter>")
set(speech_macros $<TARGET_PROPERTY:prefrank::live,INTERFACE_COMPILE_DEFINITIONS>)
set(speech_flags -fopenmp "$<$<BOOL:${speech_macros}>:-D$<JOIN:${speech_macros},$<SEMICOLON>-D>>")
file(GLOB bad_sources CONFIGURE_DEPENDS checks/compile_fail/*.cpp)
foreach(compiler ${CMAKE_CXX_COMPILER} ${PREFRANK_CLANG})
  cmake_path(GET compiler FILENAME name)
  if(NOT compiler OR TEST headers_alone_${name})
    continue()
  endif()
  if(compiler STREQUAL CMAKE_CXX_COMPILER AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(flags ${common_flags} ${PREFRANK_GNU_LIMITS})
  else()
    set(flags ${common_flags} ${PREFRANK_CLANG_LIMITS})
  endif()
  # A header of workflow/ or live/ takes 10 s. So two compilers check one of those parts each.
  set(skipped none)
  if(NOT compiler STREQUAL CMAKE_CXX_COMPILER)
    set(skipped live)
  elseif(PREFRANK_CLANG AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(skipped workflow)
  endif()
  add_test(NAME headers_alone_${name} COMMAND_EXPAND_LISTS
    COMMAND bash ${checks}/headers_alone.sh ${PROJECT_SOURCE_DIR}/include ${skipped} ${compiler} "${flags}"
    "${speech_flags}")
  set_tests_properties(headers_alone_${name} PROPERTIES COST 100)
  add_test(NAME static_guarantees_${name} COMMAND_EXPAND_LISTS
    COMMAND ${compiler} "${flags}" -fsyntax-only ${checks}/static_guarantees.cpp)
  foreach(source IN LISTS bad_sources)
    cmake_path(GET source STEM case)
    add_test(NAME rejects_${case}_${name} COMMAND_EXPAND_LISTS
      COMMAND bash ${checks}/must_not_compile.sh ${source} ${compiler} "${flags}")
  endforeach()
endforeach()

# macOS's standard library. Where warnings are errors, as in CI, so is a skip.
add_test(NAME runs_with_libcxx COMMAND_EXPAND_LISTS
  COMMAND bash ${checks}/with_libcxx.sh ${checks}/statistics_and_readers.cpp ${PREFRANK_CLANG}
  "${common_flags}" ${PREFRANK_CSV_LIBRARY} ${PREFRANK_UTF8PROC_LIBRARY})
if(NOT PREFRANK_WERROR)
  set_tests_properties(runs_with_libcxx PROPERTIES SKIP_RETURN_CODE 77)
endif()

# No processor has both of these instruction sets.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT CMAKE_UNITY_BUILD)
  prefrank_program(too_new checks/illegal_at_start.cpp)
  prefrank_check_processor(too_new xop avx512f)
  add_test(NAME refuses_old_processor COMMAND too_new)
  set_tests_properties(refuses_old_processor PROPERTIES
    PASS_REGULAR_EXPRESSION "tuned for a processor with (xop|avx512f), .*--portable")
endif()

add_test(NAME cuda_may_fail COMMAND bash ${checks}/cuda_may_fail.sh ${PROJECT_SOURCE_DIR})
