find_package(benchmark REQUIRED)
file(GLOB timing_sources CONFIGURE_DEPENDS *.cpp)
prefrank_program(prefrank_benchmarks ${timing_sources})
target_link_libraries(prefrank_benchmarks PRIVATE benchmark::benchmark_main prefrank_devices)
add_dependencies(prefrank_benchmarks prefrank)
set(programs prefrank_benchmarks)

# Each of these prints tables of docs/benchmarks.md.
file(GLOB study_sources CONFIGURE_DEPENDS studies/*.cpp)
foreach(source IN LISTS study_sources)
  cmake_path(GET source STEM name)
  prefrank_program(study_${name} ${source})
  list(APPEND programs study_${name})
endforeach()

target_link_libraries(study_encoder PRIVATE prefrank::speech)
target_link_libraries(study_frozen PRIVATE prefrank::speech)
target_link_libraries(study_live PRIVATE prefrank::speech benchmark::benchmark)
add_dependencies(study_live prefrank)
target_link_libraries(study_training PRIVATE prefrank_devices)


foreach(program IN LISTS programs)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(${program} PRIVATE prefrank::io)
  set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()
prefrank_lint_together(lint_benchmarks ${programs})
