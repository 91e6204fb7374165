# A user's project. It takes prefrank from PREFRANK_GIT if that is set, or else from an install.
cmake_minimum_required(VERSION 3.22)
project(prefrank_user LANGUAGES CXX)

if(PREFRANK_GIT)
  include(FetchContent)
  FetchContent_Declare(prefrank GIT_REPOSITORY ${PREFRANK_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(prefrank)
else()
  find_package(prefrank 0.1 REQUIRED COMPONENTS io)
endif()

add_executable(rank_votes ${PREFRANK_EXAMPLES}/rank_votes.cpp)
target_link_libraries(rank_votes PRIVATE prefrank::prefrank)
add_executable(rank_file ${PREFRANK_EXAMPLES}/rank_file.cpp)
target_link_libraries(rank_file PRIVATE prefrank::io)
add_executable(certify_rule ${PREFRANK_EXAMPLES}/certify_rule.cpp)
target_link_libraries(certify_rule PRIVATE prefrank::certify)
