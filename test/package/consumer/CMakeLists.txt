# A project that depends on decodekit, and checks that it gets nothing else.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(DECODEKIT_SOURCE)
  add_subdirectory(${DECODEKIT_SOURCE} decodekit)
  get_directory_property(extras DIRECTORY ${DECODEKIT_SOURCE} SUBDIRECTORIES)
elseif(DECODEKIT_URL)
  include(FetchContent)
  FetchContent_Declare(decodekit GIT_REPOSITORY ${DECODEKIT_URL} GIT_TAG ${DECODEKIT_COMMIT})
  FetchContent_MakeAvailable(decodekit)
  get_directory_property(extras DIRECTORY ${decodekit_SOURCE_DIR} SUBDIRECTORIES)
else()
  find_package(decodekit 0.1 REQUIRED)
endif()

get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
get_property(flags TARGET decodekit::decodekit PROPERTY INTERFACE_COMPILE_OPTIONS)
if(extras OR flags OR CUDA IN_LIST languages OR DEFINED BUILD_TESTING OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "decodekit brought more than its headers")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE decodekit::decodekit)
