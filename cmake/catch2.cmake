# Provides Catch2 v3 and catch_discover_tests: an installed one, else conda-forge's, else a
# download.
set(catch2_minimum 3.16.0)
set(catch2_environment ${PROJECT_BINARY_DIR}/catch2)
find_package(Catch2 ${catch2_minimum} QUIET)

find_program(DECODEKIT_CONDA NAMES micromamba mamba conda)
if(NOT Catch2_FOUND AND DECODEKIT_CONDA)
  message(STATUS "Installing Catch2 from conda-forge")
  execute_process(COMMAND ${DECODEKIT_CONDA} create --yes --quiet --prefix ${catch2_environment}
                          --override-channels --channel conda-forge "catch2>=${catch2_minimum},<4"
                  OUTPUT_QUIET)
  find_package(Catch2 ${catch2_minimum} QUIET PATHS ${catch2_environment} NO_DEFAULT_PATH)
endif()

if(NOT Catch2_FOUND)
  message(STATUS "Downloading Catch2")
  include(FetchContent)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git
                       GIT_TAG v${catch2_minimum} GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(Catch2)
  list(APPEND CMAKE_MODULE_PATH ${catch2_SOURCE_DIR}/extras)
endif()
include(Catch)
